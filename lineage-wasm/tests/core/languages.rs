//! The language files that ship, and an operator's over them.

use std::collections::{BTreeMap, BTreeSet};

use fluent_bundle::{FluentArgs, FluentBundle, FluentResource};
use lineage_explain::words::files::{Files, Problem, Readers, SHIPPED, language_tag};
use lineage_explain::words::{Language, Words};
use lineage_proof::value::number;
use lineage_proof::verify::{Claim, Claims, Finding, Standing};

const TRANSLATIONS: [&str; 3] = ["de", "es", "fr"];

struct Message {
    file: &'static str,
    /// Those that it prints or selects on.
    variables: BTreeSet<String>,
    keys: BTreeSet<String>,
}

/// Read line by line, apart from the parser that is tested.
fn messages(language: &str) -> BTreeMap<&'static str, Message> {
    let mut found = BTreeMap::new();
    for (_, file, text) in SHIPPED.iter().filter(|(own, ..)| *own == language) {
        let mut id = "";
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if line.starts_with(char::is_alphabetic) {
                id = line.split([' ', '=']).next().unwrap();
                let earlier = found.insert(id, Message { file, variables: BTreeSet::new(), keys: BTreeSet::new() });
                assert_eq!(earlier.map(|earlier| earlier.file), None, "{language}/{file} repeats `{id}`");
            }
            let message = found.get_mut(id).unwrap();
            let variables = line.split('$').skip(1).filter_map(|rest| rest.split([' ', '}']).next());
            message.variables.extend(variables.map(str::to_owned));
            let key = line.trim_start_matches([' ', '*']).strip_prefix('[').and_then(|rest| rest.split_once(']'));
            message.keys.extend(key.map(|(key, _)| key.to_owned()));
        }
    }
    found
}

fn is_plural(key: &str) -> bool {
    ["zero", "one", "two", "few", "many", "other"].contains(&key)
}

#[test]
fn every_shipped_file_is_sound() {
    let mut files = Files::default();
    for (language, name, text) in SHIPPED {
        assert_eq!(files.add(language, text), Ok(Vec::new()), "{language}/{name}");
    }
}

#[test]
fn every_language_has_every_message_that_a_customer_meets_with_the_same_variables() {
    // Only English chooses between "a" and "an", and a language has plural forms of its own.
    let shape = |message: &Message| {
        let variables = message.variables.iter().filter(|name| *name != "article");
        let keys = message.keys.iter().filter(|key| !is_plural(key));
        variables.chain(keys).cloned().collect::<Vec<_>>()
    };
    let mut faults = Vec::new();
    for language in TRANSLATIONS {
        let own = messages(language);
        for (id, english) in messages("en") {
            match own.get(id) {
                None if Readers::of_file(english.file) == Readers::Staff => {}
                Some(message) if shape(message) == shape(&english) => {}
                other => faults.push(format!("{language}/{} {id}: {:?}", english.file, other.map(shape))),
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn every_message_reads_as_in_fluent_bundle() {
    for language in ["en"].into_iter().chain(TRANSLATIONS) {
        let mut bundle = FluentBundle::new(vec![language.parse().unwrap()]);
        bundle.set_use_isolating(false);
        for (.., text) in SHIPPED.iter().filter(|(own, ..)| *own == language) {
            bundle.add_resource(FluentResource::try_new((*text).into()).unwrap()).unwrap();
        }
        for (id, message) in messages(language) {
            let keys = message.keys.iter().map(String::as_str).chain(["{ $a }"]);
            for (key, n) in keys.flat_map(|key| [0, 1, 2].map(|n| (key, n))) {
                let values: Vec<_> = message.variables.iter().map(|name| (name.as_str(), key)).collect();
                let mut arguments = FluentArgs::new();
                values
                    .iter()
                    .for_each(|(name, value)| arguments.set(*name, fluent_bundle::FluentValue::try_number(value)));
                arguments.set("n", n);
                arguments.set("count", n.to_string());
                let (pattern, mut errors) = (bundle.get_message(id).unwrap().value().unwrap(), Vec::new());
                let theirs = bundle.format_pattern(pattern, Some(&arguments), &mut errors);
                let ours = Words::new(language).count(id, n, &values);
                assert_eq!((ours, errors), (theirs.into(), Vec::new()), "{language}: {id}");
            }
        }
    }
}

fn with(files: &[(&str, &str)], language: &str) -> Words {
    let mut all = Files::shipped();
    for (tag, text) in files {
        assert_eq!(all.add(tag, text), Ok(Vec::new()));
    }
    Words::of(all.language(language).leak())
}

#[test]
fn a_partial_file_falls_back_message_by_message() {
    let files = [("de-AT", "yes = jo"), ("de", "no = nö"), ("pt", "yes = sim"), ("en", "none = nil")];
    let said = |language| ["yes", "no", "none", "erased"].map(|id| with(&files, language).text(id));
    assert_eq!(said("de-AT"), ["jo", "nö", "keine", "gelöscht"]);
    assert_eq!(said("de"), ["ja", "nö", "keine", "gelöscht"]);
    assert_eq!(said("pt"), ["sim", "no", "nil", "erased"]);
}

#[test]
fn plurals_follow_cldr() {
    let file = "days = { $n ->\n [zero] z\n [one] o\n [two] t\n [few] f\n [many] m\n *[other] x\n}";
    for (language, expected) in [("pl", "moffmmfm"), ("ar", "zotffmmx"), ("ja", "xxxxxxxx"), ("pt-BR", "ooxxxxxx")] {
        let words = with(&[(language, file)], language);
        assert_eq!([0, 1, 2, 3, 5, 12, 22, 100].map(|n| words.count("days", n, &[])).concat(), expected, "{language}");
    }
    assert_eq!(["en", "fr"].map(|language| Words::new(language).count("days", 0, &[])), ["0 days", "0 jour"]);
}

#[test]
fn a_file_says_how_numbers_money_and_dates_are_written() {
    let n = |text| number::parse(text).unwrap();
    let time = "2026-03-01T09:05:00Z".parse().unwrap();
    let hindi = with(&[("hi", "number-groups = 3 2")], "hi");
    assert_eq!(hindi.amount(n("123456789.5"), Some("USD")), "$12,34,56,789.50");
    let japanese = with(&[("ja", "date = { $year }年{ $month }月{ $day }日")], "ja");
    assert_eq!(japanese.date(time), "2026年3月1日");
    let (es, fr) = (Words::new("es"), Words::new("fr"));
    assert_eq!(["1234.5", "12345"].map(|text| es.amount(n(text), Some("EUR"))), ["1234,50\u{a0}€", "12.345,00\u{a0}€"]);
    assert_eq!(fr.amount(n("-1234.5"), Some("EUR")), "-1\u{202f}234,50\u{a0}€");
    assert_eq!([es.time(time), fr.time(time)], ["1 de marzo de 2026, 09:05 UTC", "1er mars 2026 à 09:05 UTC"]);
    assert_eq!(with(&[("xx", "number-groups = 0 many")], "xx").number(n("1234567")), "1234567");
}

#[test]
fn a_broken_file_is_refused_at_its_line() {
    let deep = format!("yes = a\nno = {}", "{".repeat(100_000));
    for (text, line, message) in [
        ("yes = sim\n\nno = { $a\nnone = x\n", 3, "not Fluent"),
        ("yes = sim\r\nno não\r\n", 2, "not Fluent"),
        ("# note\ndays = { $n ->\n [one] um\n}\n", 4, "default variant"),
        ("yes = sim\nquoted = «{ $texto }»", 2, "`quoted` has no variable $texto; it has $text"),
        ("yes = sim\nno = não\nyes = sim", 3, "given twice"),
        ("-brand = Acme", 1, "cannot be used"),
        ("yes = a\nno = { yes }", 2, "cannot be used"),
        (&deep, 2, "too many braces"),
    ] {
        let problem = Files::default().add("pt", text).unwrap_err();
        assert!(problem.line == line && problem.message.contains(message), "{problem:?} for {message}");
    }
    let message = "no message is called `quotd`, so it is not used; did you mean `quoted`?".into();
    assert_eq!(Files::default().add("pt", "\nquotd = x"), Ok(vec![Problem { line: 2, message }]));
    assert_eq!(["pt_br", "Deutsch", "zh-hant"].map(language_tag), [Some("pt-BR".into()), None, Some("zh-Hant".into())]);
}

#[test]
fn a_customers_download_holds_no_message_of_staff_or_of_print() {
    let download = |readers| {
        let json = serde_json::to_string(&Files::shipped().language("de").for_readers(readers)).unwrap();
        let words = Words::of(serde_json::from_str::<Language>(&json).unwrap().leak());
        assert_eq!(words.count("days", 1200, &[]), "1.200 Tage");
        ["verified", "rulebook-checks", "gdpr-22"].map(|id| words.has(id))
    };
    assert_eq!(download(Readers::Customers), [true, false, false]);
    assert_eq!(download(Readers::Staff), [true, true, false]);
}

#[test]
fn each_result_of_each_claim_has_a_sentence_of_its_own() {
    for words in TRANSLATIONS.map(Words::new) {
        let mut said = BTreeSet::new();
        for finding in Claims::unchecked("In English.").all() {
            for standing in [Standing::Holds, Standing::Fails, Standing::NotChecked] {
                let sentence = words.finding(&Finding { standing, ..finding.clone() });
                assert!(!sentence.contains("English") && said.insert(sentence.clone()), "{sentence}");
            }
        }
    }
    let failed = Claims::from(Claim::Intact.fails(7, "a byte differs"));
    let said = ["en", "de"].map(|language| Words::new(language).finding(failed.get(Claim::Intact)));
    assert_eq!(
        said,
        ["Entry 7: a byte differs", "Eintrag 7: Der Inhalt eines Eintrags passt nicht zu seinem Hashwert."]
    );
}

#[test]
fn a_language_has_one_word_for_an_appeal() {
    for (language, other) in [("de", "Einspr"), ("es", "pelación"), ("es", "reclamación"), ("fr", " appel ")] {
        let files = SHIPPED.iter().filter(|(own, _, text)| *own == language && text.contains(other));
        assert_eq!(files.map(|(_, name, _)| *name).collect::<Vec<_>>(), [""; 0], "{other}");
    }
}
