//! The rule language.

mod calendar;
mod edition_two;
mod patterns;
mod sentences;
mod tables;
mod warnings;

use std::cell::Cell;

use lineage_proof::value::{Gap, Life, Row, RowKey, Type, Value, number};
use lineage_rules::domain::{Domain, DomainFile};
use lineage_rules::engine::{MemoryState, StateMut};
use lineage_rules::language::{Inputs, Live, Rule, RuleError, Scope, evaluate};
use proptest::prelude::*;

fn domain() -> Domain {
    DomainFile::parse("{domain: d, entities: {Item: {fields: {kind: text, size: number}}}}").unwrap().domain
}

/// `unset` is a number and `blank` a text, both null.
fn compiled(source: &str) -> Result<Rule, RuleError> {
    let (domain, aggregates) = (domain(), Cell::new(0));
    let params = vec![("unset".into(), Type::Number), ("blank".into(), Type::Text)];
    Scope { params, ..Scope::new(&domain, &aggregates) }.compile(source, None)
}

fn on(state: &MemoryState, rule: &Rule) -> Result<Value, Gap> {
    let now = Value::Time("2026-03-29T00:30:00Z".parse().unwrap());
    let inputs = Inputs { params: vec![Value::Null; 2], now, ..Inputs::default() };
    evaluate(&rule.expr, &Live::new(state, &inputs), &[])
}

fn value(source: &str) -> Result<Value, Gap> {
    on(&MemoryState::default(), &compiled(source).unwrap_or_else(|error| panic!("{source}: {error}")))
}

#[track_caller]
fn assert_all_hold(sources: &[&str]) {
    sources.iter().for_each(|source| assert_eq!(value(source), Ok(Value::Bool(true)), "{source}"));
}

#[test]
fn operators_bind_in_the_stated_order() {
    assert_all_hold(&[
        "1 + 2 * 3 = 7",
        "10 - 4 - 3 = 3",
        "12 / 2 / 3 = 2",
        "-2 + 5 = 3",
        "2 - -2 = 4",
        "true or false and false",
        "not (not false and false)",
        "not 1 = 2",
        "not true or true",
        "1 + 1 in (2, 3)",
        "NOT 'a' IN ('b') And TRUE",
        "'a' not in ('b', 'c')",
    ]);
}

#[test]
fn numbers_texts_and_times_are_exact() {
    assert_all_hold(&[
        "0.1 + 0.2 = 0.3",
        "1.50 = 1.5",
        "1 / 3 = 0.333333333333",
        "round(2.5, 0) = 2 and round(3.5, 0) = 4 and abs(-1) = 1",
        "len('it''s') = 4 and len('é😀') = 2 and len(['a', 'b']) = 2",
        "concat('a', 'b') = 'ab' and starts_with('ab', 'a') and contains('ab', 'b') and not contains(['ab'], 'b')",
        "now + 1 day = '2026-03-30T00:30:00Z' and now - 90 minutes < now - 1 hour",
        "now - (now - 2 days) = 48 hours",
        "sum(i.size for i in Item) = 0 and min(i.size for i in Item) = null and not exists(i for i in Item)",
    ]);
}

#[test]
fn null_is_a_value_only_to_equality() {
    assert_all_hold(&["unset = null", "unset != 0", "blank != ''", "coalesce(unset, 2) = 2"]);
    for source in [
        "unset > 0",
        "not unset > 0",
        "unset + 1",
        "-unset",
        "abs(unset)",
        "len(blank)",
        "blank in ('a')",
        "blank not in ('a')",
    ] {
        assert_eq!(value(source), Err(Gap::Null), "{source}");
    }
}

#[test]
fn only_what_is_needed_is_evaluated_and_an_error_fails_the_whole() {
    assert_all_hold(&[
        "true or 1 / 0 = 1",
        "not (false and unset > 1)",
        "if(true, 1, 1 / 0) = 1",
        "coalesce(1, 1 / 0) = 1",
    ]);
    for source in ["1 / 0 = 1 or true", "not 1 / 0 = 1", "coalesce(1 / 0, 1)"] {
        assert_eq!(value(source), Err(Gap::DivisionByZero), "{source}");
    }
    for source in ["9999999999999999999999999999 + 1", "now + 9999999 days", "now - 99999999999999999999999 days"] {
        assert_eq!(value(source), Err(Gap::Overflow), "{source}");
    }
}

#[test]
fn a_mistake_is_named_at_its_byte() {
    for (source, offset, words) in [
        ("1 < 2 < 3", 6, "cannot be chained"),
        ("1 == 1", 2, "write `=`"),
        ("unset = 'a'", 8, "expected number"),
        ("unst > 1", 0, "did you mean `unset`?"),
        ("now + 3", 6, "give it a unit"),
        ("sum(i.sise for i in Item)", 6, "did you mean `size`?"),
        ("rnd(1)", 0, "no function"),
        ("round(1)", 0, "takes 2 values"),
        ("(1 + 2", 6, "expected `)`"),
    ] {
        let error = compiled(source).unwrap_err();
        assert!(error.offset == offset && error.to_string().contains(words), "{source}: {error} at {}", error.offset);
    }
}

#[test]
fn each_limit_is_an_error_that_names_it() {
    let nested = "count(a for a in Item where exists(b for b in Item where exists(c for c in Item)))";
    for (source, limit) in [
        (format!("{}1{}", "(".repeat(3000), ")".repeat(3000)), "limit of 64"),
        (format!("{}1", "1+".repeat(3000)), "limit of 64"),
        (format!("{}true", "not ".repeat(1500)), "limit of 64"),
        (format!("{}1", "-".repeat(7000)), "limit of 64"),
        (format!("'{}'", "a".repeat(8000)), "limit of 8000"),
        (nested.into(), "limit of 2"),
        ("1".repeat(29), "more than 28 digits"),
    ] {
        assert!(compiled(&source).unwrap_err().message.contains(limit), "{limit}");
    }
}

const SIZES: [&str; 7] = ["null", "-1.5", "0", "1", "1.0", "1.5", "99999999999999999999999"];

fn test() -> impl Strategy<Value = String> {
    let pick = |items: &'static [&'static str]| prop::sample::select(items);
    let size = prop_oneof![pick(&SIZES), pick(&["unset", "1 / 0"])];
    prop_oneof![
        pick(&["'a'", "'b'", "blank"]).prop_map(|kind| format!("i.kind = {kind}")),
        (pick(&["=", "<", "<=", ">", ">=", "!="]), size, any::<bool>()).prop_map(|(operator, size, swapped)| {
            if swapped { format!("{size} {operator} i.size") } else { format!("i.size {operator} {size}") }
        }),
    ]
}

proptest! {
    #[test]
    fn an_index_never_changes_a_result(
        tests in prop::collection::vec(test(), 1..4),
        writes in prop::collection::vec((0..6u64, 0..3usize, 0..SIZES.len(), any::<bool>()), 0..12),
    ) {
        let rule = compiled(&format!("sum(i.size for i in Item where {})", tests.join(" and "))).unwrap();
        let indexes: Vec<_> = rule.expr.aggregate().unwrap().lookup.iter().map(|plan| plan.index.clone()).collect();
        let (mut indexed, mut scanned) = (MemoryState::new(&indexes), MemoryState::default());
        for (id, kind, size, is_removed) in writes {
            let life = if is_removed && id == 0 { Life::Removed } else { Life::Live };
            let mut row = Row { life, born: (id, 0), ..Row::ghost(RowKey::new("Item", id.to_string())) };
            row.set(&"kind".into(), ["a", "b"].get(kind).map(Value::text).into());
            row.set(&"size".into(), number::parse(SIZES[size]).ok().map(Value::Number).into());
            indexed.put(row.clone());
            scanned.put(row);
        }
        prop_assert_eq!(on(&indexed, &rule), on(&scanned, &rule));
    }

    #[test]
    fn no_text_makes_the_compiler_panic(source in "(sum|if|not|in|for|i|Item|days|unset|[-()\\[\\],.'`*/<=é1 ]){0,24}") {
        if let Ok(rule) = compiled(&source) {
            prop_assert_ne!(on(&MemoryState::default(), &rule), Err(Gap::Unloaded));
        }
    }
}
