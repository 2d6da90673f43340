//! The expressions of edition 2, in words.

use lineage_explain::words::Words;
use lineage_rules::language::Function;
use serde_json::json;

use crate::book::{Book, auditor};

const FILE: &str = "
domain: d
edition: 2
constants: {countries: [DE, ES], maxShare: 0.35, open: false}
tables:
  pricing:
    inputs: {amount: number}
    outputs: {apr: {type: number, label: yearly rate, unit: '%'}, limit: {type: number, unit: EUR}}
    rows: [['<= 5000', 17.9, 8000], ['(5000..9000]', 19.9, 5500]]
  fee:
    label: Fees
    hit: sum
    inputs: {amount: number}
    outputs: {fee: {type: number, unit: EUR}}
    rows: [['> 0', 10], ['> 5000', 15]]
  allowed: {inputs: {country: text}, outputs: {ok: bool}, rows: [[DE, true]], default: false}
roles:
  applicant: {can: [apply]}
  auditor: {audits: true}
intents:
  apply:
    params:
      born: {type: date, label: {en: date of birth, de: Geburtsdatum}}
      country: text
      amount: {type: number, unit: EUR}
    values:
      age: {is: 'years_between(born, date(now))', label: {en: age, de: Alter}}
      offer: pricing(amount)
      adult: age >= 18
      wait: 3 months
    conditions:
      - name: rule
        check: CHECK
";

fn sentence(rule: &str, language: &str) -> String {
    let mut book = Book::new(&FILE.replace("CHECK", &json!(rule).to_string()));
    let params = json!({"born": "2008-04-15", "country": "PT", "amount": 6000});
    book.take(&json!({"id": "a", "user": "ada", "role": "applicant", "intent": "apply", "params": params}));
    book.told(&auditor(), "a", language).account.failed[0].reason.clone()
}

#[test]
fn each_new_form_becomes_a_sentence() {
    for (rule, expected) in [
        (
            "years_between(born, date(now)) >= 18",
            "The number of full years from the date of birth (15 April 2008) to the date of the decision (14 April 2026), which makes 17, is less than 18.",
        ),
        (
            "born + 18 years <= date(now)",
            "15 April 2026, which is 18 years after the date of birth (15 April 2008), is later than the date of the decision (14 April 2026).",
        ),
        ("year(born) < 1985", "The year of the date of birth (15 April 2008), which makes 2008, is at least 1985."),
        ("country in countries", "The country (“PT”) is not among the countries (“DE”, “ES”)."),
        (
            "amount <= 10000 * maxShare",
            "The amount (€6,000.00) is more than 10,000 times the max share (0.35), which makes €3,500.00.",
        ),
        ("open or adult", "“open” does not apply and “adult” does not apply."),
        ("age >= 18 or wait > 1 year", "The age (17) is less than 18 and the wait (3 months) is not more than 1 year."),
        ("amount <= offer.limit", "The amount (€6,000.00) is more than the limit (€5,500.00)."),
        ("offer = {apr: 1, limit: 2}", "The offer ([apr: 19.9, limit: 5,500]) is not [apr: 1, limit: 2]."),
        (
            "pricing(amount).apr < 10",
            "The yearly rate in what row 2 of the table “pricing” gives for the amount (€6,000.00), which makes 19.9%, is at least 10%.",
        ),
        (
            "fee(amount) < 20",
            "What rows 1 and 2 of the table “Fees” give for the amount (€6,000.00), which makes €25.00, is at least €20.00.",
        ),
        ("allowed(country)", "What the table “allowed” gives where no row fits the country (“PT”) is no."),
        ("age ** 2 < 100", "The age (17) to the power of 2, which makes 289, is at least 100."),
        ("matches(country, '[A-Z]{3}')", "The country (“PT”) does not have the form “[A-Z]{3}”."),
        (
            "ends_with(lower(country), 'e')",
            "The country (“PT”) in lower case, which makes “pt”, does not end with “e”.",
        ),
    ] {
        assert_eq!(sentence(rule, "en"), expected);
    }
}

#[test]
fn an_aside_is_closed_once() {
    for (rule, expected) in [
        (
            "amount > least(amount * 2, 7000)",
            "The amount (€6,000.00) is not more than the least of the amount (€6,000.00) times 2, which makes €12,000.00, and €7,000.00, which makes €7,000.00.",
        ),
        (
            "amount in [amount * 2, amount * 3, amount * 4]",
            "The amount (€6,000.00) is not among the amount (€6,000.00) times 2, which makes €12,000.00, the amount (€6,000.00) times 3, which makes €18,000.00, and the amount (€6,000.00) times 4, which makes €24,000.00.",
        ),
    ] {
        assert_eq!(sentence(rule, "en"), expected);
    }
}

#[test]
fn a_count_of_days_reads_as_days() {
    let rule = "born + age * 1 day > date(now)";
    assert_eq!(
        sentence(rule, "en"),
        "2 May 2008, which is 17 days (the age) after the date of birth (15 April 2008), is no later than the date of the decision (14 April 2026)."
    );
    assert!(sentence(rule, "fr").starts_with("Le 2 mai 2008, soit 17 jours ("));
}

#[test]
fn in_german_too() {
    for (rule, expected) in [
        (
            "born + 18 years <= date(now)",
            "15. April 2026, also 18 Jahre nach „Geburtsdatum“ (15. April 2008), ist später als Entscheidungsdatum (14. April 2026).",
        ),
        ("mod(age, 2) = 0", "Der Rest von „Alter“ (17) geteilt durch 2, also 1, ist nicht 0."),
        ("adult", "„adult“ trifft nicht zu."),
    ] {
        assert_eq!(sentence(rule, "de"), expected);
    }
}

#[test]
fn every_function_has_its_words() {
    let missing = |id: &str| !Words::new("en").has(&format!("rule-{id}"));
    let ids = Function::ALL.iter().map(|function| match function {
        Function::Date => "as-date".to_owned(),
        _ => function.spelling().replace('_', "-"),
    });
    assert_eq!(ids.filter(|id| missing(id)).collect::<Vec<_>>(), [""; 0]);
}
