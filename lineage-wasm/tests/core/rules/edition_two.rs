//! What edition 2 adds to expressions, and that edition 1 has none of it.

use std::cell::Cell;

use lineage_proof::record::bytes::{Cursor, put_value};
use lineage_proof::value::{Gap, Type, Value, number};
use lineage_rules::domain::{Domain, DomainFile};
use lineage_rules::engine::MemoryState;
use lineage_rules::language::steps::Budget;
use lineage_rules::language::{Inputs, Live, Rule, RuleError, Scope, evaluate};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FILE: &str = "
domain: d
edition: 2
constants:
  countries: [DE, ES]
  terms: [12, 24]
  maxShare: 0.35
  launch: 2026-01-31
  holidays: [2026-01-01, 2026-12-25]
  fees: {late: 5, Per Day: 0.5}
  postcode: '[0-9]{5}'
tables:
  band: {inputs: {n: number}, outputs: {rate: number, Risk Class: text}, rows: [['< 5', 1.5, low], ['>= 5', 2, high]]}
entities: {Item: {fields: {due: date}}}
";

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() }
}

fn params() -> Vec<(&'static str, Type, Value)> {
    vec![
        ("unset", Type::Number, Value::Null),
        ("months", Type::Number, 3.into()),
        ("date", Type::Date, Value::Date("2008-02-29".parse().unwrap())),
        ("loan.rate", Type::Number, 7.into()),
        ("now", Type::Number, 8.into()),
        ("in", Type::Text, Value::text("x")),
    ]
}

pub fn compiled_in(domain: &Domain, source: &str) -> Result<Rule, RuleError> {
    let aggregates = Cell::new(0);
    let params = params().into_iter().map(|(name, kind, _)| (name.into(), kind)).collect();
    let offer = Type::Record([("apr".into(), Type::Number)].into());
    let values = vec![("offer".into(), offer), ("broken".into(), Type::Number)];
    Scope { params, values, ..Scope::new(domain, &aggregates) }.compile(source, None)
}

pub fn inputs() -> Inputs {
    Inputs {
        params: params().into_iter().map(|(.., value)| value).collect(),
        values: vec![Value::Record([("apr".into(), 6.into())].into()), Value::Gap(Gap::NoMatch)],
        now: Value::Time("2026-02-27T23:30:00Z".parse().unwrap()),
        date: Value::Date("2026-02-28".parse().unwrap()),
        ..Inputs::default()
    }
}

pub fn value_in(domain: &Domain, source: &str) -> Result<Value, Gap> {
    let rule = compiled_in(domain, source).unwrap_or_else(|error| panic!("{source}: {error}"));
    evaluate(&rule.expr, &Live::new(&MemoryState::default(), &inputs()), &[])
}

thread_local!(static DOMAIN: Domain = DomainFile::parse(FILE).unwrap().domain);

fn compiled(source: &str) -> Result<Rule, RuleError> {
    DOMAIN.with(|domain| compiled_in(domain, source))
}

pub fn value(source: &str) -> Result<Value, Gap> {
    DOMAIN.with(|domain| value_in(domain, source))
}

#[track_caller]
fn assert_all_hold(sources: &[&str]) {
    sources.iter().for_each(|source| assert_eq!(value(source), Ok(Value::Bool(true)), "{source}"));
}

#[test]
fn dates_move_by_the_calendar() {
    assert_all_hold(&[
        "2026-01-31 + 1 month = 2026-02-28 and 2024-01-31 + 1 month = '2024-02-29'",
        "date + 18 years = date(now) and years_between(date, date(now)) = 18",
        "years_between(date, date(now) - 1 day) = 17",
        "2026-03-31 - 1 month = date('2026-02-28') and 2 weeks + 2026-03-20 = 2026-04-03",
        "date + months * 1 month = 2008-05-29 and date + (1 year - 1 month) = 2009-01-29",
        "months_between(2026-01-31, 2026-02-28) = 1 and months_between(2026-02-28, 2026-01-31) = -1",
        "days_between(2026-03-01, 2026-02-01) = -28 and 2026-03-01 - 2026-02-01 = 4 weeks",
        "year(date) = 2008 and month(date) = 2 and day(date) = 29 and weekday(2026-03-01) = 7",
        "launch < date(now) and launch + 1 month = date(now) and 2026-12-25 in holidays and date not in holidays",
        "least(date(now), date) = date and max(i.due for i in Item) = null",
        "date(concat('2008-02', '-29')) = date",
    ]);
    for (source, gap) in [
        ("9999-12-31 + 1 day", Gap::Overflow),
        ("0000-01-31 - 1 month", Gap::Overflow),
        ("date + 9999999999999999999999 years", Gap::Overflow),
        ("date + months * 1 hour", Gap::Mismatch),
        ("date + months * 1 month / 2", Gap::Mismatch),
        ("date + unset * 1 day", Gap::Null),
        ("date(`in`)", Gap::Mismatch),
    ] {
        assert_eq!(value(source), Err(gap), "{source}");
    }
}

/// The long answers are from Python's `decimal`, at 200 digits.
#[test]
fn powers_are_right_to_28_digits() {
    for (source, expected) in [
        ("-2 ** 2", "-4"),
        ("(-2) ** 3", "-8"),
        ("2 ** -2", "0.25"),
        ("2 * 3 ** 2", "18"),
        ("2 ** -months * 8", "1"),
        ("0 ** 0", "1"),
        ("10 ** 27", "1000000000000000000000000000"),
        ("0.5 ** -90", "1237940039285380274899124224"),
        ("3 ** -1", "0.3333333333333333333333333333"),
        ("(-1.5) ** -3", "-0.2962962962962962962962962963"),
        ("1.003125 ** -360", "0.3252224591723127419700637978"),
        ("1.0000001 ** 100000000", "22026.45478157730663646942812"),
        ("0.1 ** 2000000000", "0"),
    ] {
        assert_eq!(value(source), Ok(Value::Number(number::parse(expected).unwrap())), "{source}");
    }
    for (source, gap) in [
        ("10 ** 28", Gap::Overflow),
        ("9 ** 2000000000", Gap::Overflow),
        ("0.1 ** -29", Gap::Overflow),
        ("0 ** -1", Gap::DivisionByZero),
        ("2 ** (months / 2)", Gap::Mismatch),
        ("unset ** 2", Gap::Null),
    ] {
        assert_eq!(value(source), Err(gap), "{source}");
    }
}

#[test]
fn the_new_functions() {
    assert_all_hold(&[
        "floor(-1.5) = -2 and ceiling(-1.5) = -1 and ceiling(1.01) = 2 and floor(3) = 3",
        "mod(7, 3) = 1 and mod(-7, 3) = 2 and mod(7, -3) = -2 and mod(5.5, 2) = 1.5",
        "mod(9999999999999999999999999999, 0.0000000000000000000000000002) = 0",
        "least(3, 1, 2) = 1 and greatest('a', 'b') = 'b' and greatest(1 day, 2 hours) = 24 hours",
        "round_half_up(2.345, 2) = 2.35 and round_half_up(-2.5, 0) = -3 and round(2.345, 2) = 2.34",
        "lower('ÉA') = 'éa' and upper('straße') = 'STRASSE' and trim('\u{a0}a b \t') = 'a b'",
        "ends_with('ab', 'b') and matches('28013', postcode) and not matches('280134', postcode)",
    ]);
    assert_eq!(value("ceiling(-0.5)").unwrap().to_json().to_string(), "0");
    assert_eq!(value("mod(1, 0)"), Err(Gap::DivisionByZero));
    assert_eq!(value("least(1, unset)"), Err(Gap::Null));
}

#[test]
fn names_constants_lists_and_records() {
    assert_all_hold(&[
        "`loan.rate` = 7 and `now` = 8 and now > '2026-01-01T00:00:00Z' and `in` = 'x'",
        "'DE' in countries and 24 in terms and 25 not in (terms) and contains(terms, 12) and len(terms) = 2",
        "maxShare * 100 = 35 and fees.late + fees.`Per Day` = 5.5",
        "offer.apr = 6 and offer != null and offer = {apr: 6.0}",
        "band(7).rate = 2 and band(months).`Risk Class` = 'low' and band(unset) = null",
        "{a: {b: [1, 2]}}.a.b = [1, 2] and len([{a: null}, {a: 1}]) = 2",
        "if(false, {a: null}, {a: 1}).a = 1 and if(true, null, terms) = null",
    ]);
    assert_eq!(value("broken + 1"), Err(Gap::NoMatch));
    assert_eq!(value("band(unset).rate"), Err(Gap::Null));
}

#[test]
fn a_mistake_says_what_to_write() {
    for (source, offset, words) in [
        ("2 ** 3 ** 2", 7, "cannot be chained"),
        ("2 ** -3 ** 2", 8, "cannot be chained"),
        ("2 ** 0.5", 5, "whole number"),
        ("2 ^ 2", 2, "write **"),
        ("date(today)", 5, "no time but `now`"),
        ("now + 1 month", 0, "use date(now)"),
        ("years_between(date, now)", 20, "write date(now)"),
        ("date + 2 hours", 7, "whole days"),
        ("date + 3", 7, "give it a unit"),
        ("date < 2026-02-30", 7, "the calendar has no 2026-02-30"),
        ("date < '31/01/2026'", 7, "expected a date"),
        ("1 month + 1 day", 10, "months differ in length"),
        ("loan.rate", 0, "with the backticks"),
        ("offer.apt", 5, "did you mean `apr`?"),
        ("bnad(1)", 0, "did you mean `band`?"),
        ("band(1, 2)", 0, "write band(n)"),
        ("band", 0, "is called with its inputs"),
        ("min(1, 2)", 5, "least(a, b)"),
        ("months in countries", 0, "expected text"),
        ("[1, 'a']", 4, "expected number"),
        ("matches('a', `in`)", 13, "fixed text"),
        ("matches('a', 'it''s(')", 19, "never closed"),
        ("{a: 1, a: 2}", 7, "twice"),
        ("[[[[[1]]]]]", 0, "limit of 4 levels"),
    ] {
        let error = compiled(source).unwrap_err();
        assert!(error.offset == offset && error.to_string().contains(words), "{source}: {error} at {}", error.offset);
    }
}

#[test]
fn edition_one_is_told_what_needs_edition_two() {
    for source in ["now - 18 years", "2 ** 2", "floor(1.5)", "now + 1 week"] {
        assert!(super::compiled(source).unwrap_err().to_string().contains("add `edition: 2`"), "{source}");
    }
    assert!(super::compiled("now - 18 years").unwrap_err().to_string().contains("born + 18 years <= date(now)"));
    assert_eq!(super::value("2026-01-31"), Ok(1994.into()));
    assert!(super::compiled("len([1, 2])").is_err());
    for (file, words) in [
        ("{domain: d, constants: {a: 1}}", "add `edition: 2`"),
        ("{domain: d, entities: {A: {fields: {b: date}}}}", "add `edition: 2`"),
        ("{domain: d, edition: 3}", "knows no edition 3"),
        ("{domain: d, edition: 2, constants: {a: [1, b]}}", "a list holds one type"),
        ("{domain: d, edition: 2, constants: {a: 1}, intents: {i: {params: {a: text}}}}", "is also a constant"),
    ] {
        let problem = DomainFile::parse(file).err().unwrap();
        assert!(problem.to_string().contains(words), "{file}: {problem}");
    }
    let logged = |file| DomainFile::parse(file).unwrap().domain.definition.to_string();
    assert_eq!(logged("{edition: 1, domain: d, title: t, open: true}"), logged("{domain: d, title: t, open: true}"));
    let named_date = DomainFile::parse("{domain: d, edition: 2, entities: {date: {fields: {next: date}}}}").unwrap();
    assert_eq!(named_date.domain.entities[0].fields[0].kind, Type::Reference("date".into()));
}

#[test]
fn dates_and_records_survive_bytes_and_json() {
    let source = "[{on: 1969-12-31, `a b`: [1.50]}, {on: 9999-12-31, `a b`: null}]";
    let (list, kind) = (value(source).unwrap(), compiled(source).unwrap().expr.kind);
    let mut bytes = Vec::new();
    put_value(&mut bytes, &list);
    assert_eq!(Cursor(&bytes).whole_value().as_ref(), Ok(&list));
    assert_eq!(list.to_json().to_string(), r#"[{"on":"1969-12-31","a b":[1.50]},{"on":"9999-12-31","a b":null}]"#);
    assert_eq!(Value::from_json(&list.to_json(), &kind), Ok(list));
    let name_twice = [10, 2, 1, b'a', 0, 1, b'a', 1];
    let before_the_year_0 = [9, 0xff, 0xff, 0x7f];
    assert!(Cursor(&name_twice).whole_value().is_err() && Cursor(&before_the_year_0).whole_value().is_err());
}

#[test]
fn powers_and_patterns_count_against_the_budget() {
    let spent = |source: &str| {
        let budget = Budget::unlimited();
        budget.run(|| value(source)).unwrap().unwrap();
        budget.spent()
    };
    assert!(spent("1 ** 1000000000") > spent("1 ** 1") + 200);
    let text = "a".repeat(500);
    let slow = format!("matches('{text}', '(a*){{200}}')");
    assert!(spent(&slow) > 50 * spent(&format!("matches('{text}', 'a*')")));
    assert!(Budget::of(10_000).run(|| value(&slow)).is_err());
}

proptest! {
    #![proptest_config(seeded(3_000))]

    #[test]
    fn no_text_makes_edition_two_panic(
        source in "(date|now|band|matches|offer|apr|terms|launch|2026-01-31| years|least|\\*\\*|[-+(){}:\\[\\],.'`<=é1 ]){0,12}"
    ) {
        match compiled(&source) {
            Ok(_) => prop_assert_ne!(value(&source), Err(Gap::Unloaded)),
            Err(error) => prop_assert!(error.offset <= source.len()),
        }
    }
}
