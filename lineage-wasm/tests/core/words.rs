//! Languages, numbers and names.

use lineage_explain::words::{Words, capitalised, humanised, isolated};
use lineage_proof::value::{Value, number};

#[test]
fn the_language_is_the_best_one_offered() {
    let cases = [
        ("de-AT", "de"),
        ("DE", "de"),
        ("fr-CH, de;q=0.8", "fr"),
        ("es_MX", "es"),
        ("it, de;q=0.8, en;q=0.5", "de"),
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
        ("36", Some("months"), "36\u{a0}months", "36\u{a0}Monate"),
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
    assert_eq!(en.value(&Value::Time("1985-03-05T00:00:00Z".parse().unwrap()), None), "5 March 1985");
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
    assert_eq!(
        ["daily", "änderung", "ß", "÷", "", "«łódź»"].map(capitalised),
        ["Daily", "Änderung", "ß", "÷", "", "«Łódź»"]
    );
}

#[test]
fn a_text_cannot_turn_the_sentence_around_it() {
    assert_eq!(isolated("a\u{202e}b\u{2069}\u{1b}c"), "ab c");
    assert_eq!(isolated("שלום"), "\u{2068}שלום\u{2069}");
}
