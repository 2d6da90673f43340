//! Languages, numbers and names.

use std::collections::{BTreeMap, BTreeSet};

use lineage_explain::words::{Messages, Words, capitalised, humanised, isolated};
use lineage_proof::value::{Value, number};

use crate::scenarios::read;

#[test]
fn the_language_is_the_best_one_offered() {
    let cases = [
        ("de-AT", "de"),
        ("DE", "de"),
        ("fr, de;q=0.8, en;q=0.5", "de"),
        ("de;q=0.5, en-GB", "en"),
        ("de, en", "de"),
        ("de;q=0", "en"),
        ("den", "en"),
        (";;,=q,\u{0}", "en"),
        ("", "en"),
    ];
    cases.iter().for_each(|(wanted, chosen)| assert_eq!(Words::new(wanted).language(), *chosen, "{wanted}"));
}

#[test]
fn numbers_money_and_times_are_local_and_keep_every_digit() {
    let (en, de) = (Words::new("en"), Words::new("de"));
    for (n, unit, english, german) in [
        ("1234567.5", Some("EUR"), "€1,234,567.50", "1.234.567,50\u{a0}€"),
        ("-0.12345", Some("USD"), "-$0.12345", "-0,12345\u{a0}$"),
        ("100", Some("JPY"), "¥100", "100\u{a0}¥"),
        ("12.5", Some("%"), "12.5%", "12,5\u{a0}%"),
        ("1985.5", Some("plain"), "1985.5", "1985,5"),
        ("3", Some("kg"), "3\u{a0}kg", "3\u{a0}kg"),
        (
            "-123456789012345678901234.5678",
            None,
            "-123,456,789,012,345,678,901,234.5678",
            "-123.456.789.012.345.678.901.234,5678",
        ),
    ] {
        let n = number::parse(n).unwrap();
        assert_eq!((&*en.amount(n, unit), &*de.amount(n, unit)), (english, german));
    }
    let time = "2026-03-05T23:07:00-02:00".parse().unwrap();
    assert_eq!((&*en.time(time), &*de.time(time)), ("6 March 2026, 01:07 UTC", "6. März 2026, 01:07 UTC"));
    let (text, list) = (Value::Json(r#""a \"b\"""#.into()), Value::Json(r#"["a"]"#.into()));
    assert_eq!(
        [en.value(&text, None), en.mention(&text, None), en.value(&list, None)],
        ["a \"b\"", "“a \"b\"”", "[\"a\"]"]
    );
    assert_eq!(en.duration(93_630.into()), "1 day 2 hours 30\u{a0}s");
    assert_eq!((&*en.value(&Value::WITHHELD, None), &*de.value(&Value::ERASED, None)), ("withheld", "gelöscht"));
}

#[test]
fn names_become_words() {
    for (name, words) in
        [("dailyLimit", "daily limit"), ("row_access", "row access"), ("HTTPStatus", "HTTP status"), ("Deal", "deal")]
    {
        assert_eq!(humanised(name), words);
    }
    assert_eq!(["daily", "änderung", "ß", "÷", ""].map(capitalised), ["Daily", "Änderung", "ß", "÷", ""]);
}

#[test]
fn a_text_cannot_turn_the_sentence_around_it() {
    assert_eq!(isolated("a\u{202e}b\u{2069}\u{1b}c"), "ab c");
    assert_eq!(isolated("שלום"), "\u{2068}שלום\u{2069}");
}

/// Each message's id, with the variables that it prints or selects on.
fn messages(path: &str) -> BTreeMap<String, BTreeSet<String>> {
    let (source, mut found, mut id) = (read(path), BTreeMap::<_, BTreeSet<_>>::new(), "");
    assert!(fluent_bundle::FluentResource::try_new(source.clone()).is_ok(), "{path} is not valid Fluent");
    for line in source.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with(char::is_alphabetic) {
            id = line.split(' ').next().unwrap();
        }
        let variables = line.split('$').skip(1).filter_map(|rest| rest.split(' ').next());
        found.entry(id.to_owned()).or_default().extend(variables.filter(|name| *name != "article").map(str::to_owned));
    }
    found
}

const SETS: [&str; 5] = [
    "lineage-wasm/explain/src/rulebook",
    "lineage-wasm/explain/src/words",
    "lineage-wasm/explain/src/report",
    "web-app/src/platform/words",
    "web-app/src/pages/reviews",
];

#[test]
fn german_has_every_message_that_english_has() {
    SETS.iter().for_each(|set| assert_eq!(messages(&format!("{set}/en.ftl")), messages(&format!("{set}/de.ftl"))));
}

#[test]
fn every_message_reads_as_in_fluent_bundle() {
    for (set, language) in SETS.iter().flat_map(|set| [(set, "en"), (set, "de")]) {
        let path = format!("{set}/{language}.ftl");
        let source: &str = read(&path).leak();
        let words = Words::new(language).using(Box::leak(Box::new(Messages { en: source, de: source })));
        let mut bundle = fluent_bundle::FluentBundle::new(vec![language.parse().unwrap()]);
        bundle.set_use_isolating(false);
        bundle.add_resource(fluent_bundle::FluentResource::try_new(source.into()).unwrap()).unwrap();
        let keys = source
            .split('[')
            .filter_map(|rest| Some(rest.split_once(']')?.0))
            .filter(|key| !["one", "0"].contains(key));
        for (id, names) in messages(&path) {
            for (n, key) in (0..3).flat_map(|n| keys.clone().chain(["{ $a }"]).map(move |key| (n, key))) {
                let mut values: Vec<_> = names.iter().map(|name| (name.as_str(), key)).collect();
                values.push(("article", key));
                let (mut arguments, mut errors) =
                    (values.iter().copied().collect::<fluent_bundle::FluentArgs>(), Vec::new());
                arguments.set("n", n);
                arguments.set("count", n.to_string());
                let pattern = bundle.get_message(&id).unwrap().value().unwrap();
                let theirs = bundle.format_pattern(pattern, Some(&arguments), &mut errors);
                assert_eq!((words.count(&id, n, &values), errors), (theirs.into(), Vec::new()), "{path}: {id}");
            }
        }
    }
}
