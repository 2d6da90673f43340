//! What `domain check` warns of, and how a file acknowledges that.

use lineage_proof::value::{Decimal, Gap, Value};
use lineage_rules::domain::{DomainFile, Problem};
use proptest::prelude::*;
use serde_json::json;

use super::edition_two::seeded;

const FILE: &str = "domain: d
timezone: Europe/Berlin
entities:
  Loan: {fields: {due: time, size: number}}
intents:
  lend:
    params: {n: {type: number, optional: true}, loan: {type: Loan, optional: true}, b: {type: bool, optional: true}}
    conditions:
      - name: rule
        check: CHECK
    effects:
      - {add: Loan, set: {size: SIZE}}
";

fn warnings(file: &str) -> Vec<Problem> {
    DomainFile::parse(file).unwrap_or_else(|problem| panic!("{problem}")).domain.warnings
}

fn codes(check: &str, size: &str) -> Vec<&'static str> {
    warnings(&FILE.replace("CHECK", check).replace("SIZE", size)).iter().filter_map(|warning| warning.code).collect()
}

#[test]
fn an_optional_parameter_needs_a_guard() {
    for guarded in [
        "n = null or n > 0",
        "n != null and n > 0 and n < 9",
        "not (n = null) and n > 0",
        "if(n = null, true, n > 0)",
        "coalesce(n, 0) > 0",
        "n = 5 and n + 1 = 6",
        "(n = null or loan = null) or loan.size > n",
        "b = true",
    ] {
        assert_eq!(codes(guarded, "n"), [""; 0], "{guarded}");
    }
    for unguarded in [
        "n > 0 and n < 9",
        "n != null or n > 0",
        "n > 0 and n != null",
        "(n != null or loan != null) and n > 0",
        "if(n = null, n, 1) > 0",
        "loan.size = 1",
        "n in (1, 2)",
        "b",
    ] {
        assert_eq!(codes(unguarded, "1"), ["unguarded"], "{unguarded}");
    }
    assert_eq!(codes("true", "n + 1"), ["unguarded"]);
    assert_eq!(codes("n != null", "n + 1"), [""; 0]);
    assert_eq!(codes("n != null\n        waivable: true", "n + 1"), ["unguarded"]);
}

#[test]
fn a_named_value_needs_a_guard_unless_its_errors_go_to_a_person() {
    let file = "domain: d
edition: 2
intents:
  lend:
    params: {n: {type: number, optional: true}}
    values:
      copy: n
      double: n * 2
      points: {base: 0, factors: [{name: size, reason: Too small., of: n, points: [['-', 1]]}]}
      total: double + points
    conditions: [{name: rule, check: total > n}]
";
    let lines = |file: &str| warnings(file).iter().map(|warning| warning.position.unwrap().0).collect::<Vec<_>>();
    assert_eq!(lines(file), [11, 8, 9]);
    assert_eq!(lines(&file.replace("> n}", "> n, onError: refer}")), [0; 0]);
}

#[test]
fn days_added_to_today_are_warned_of_outside_utc() {
    let file = FILE.replace("CHECK", "now < today + 14 days").replace("SIZE", "1");
    let [warning] = &warnings(&file)[..] else { panic!("expected one warning") };
    assert!(warning.position == Some((10, 22)) && warning.to_string().contains("date(now) + 14 days"), "{warning}");
    assert_eq!(warnings(&file.replace("Europe/Berlin", "UTC")), []);
    assert_eq!(codes("now + 14 days > today", "1"), [""; 0]);
}

#[test]
fn a_comment_acknowledges_a_warning_and_changes_nothing_that_is_logged() {
    let file = FILE.replace("CHECK", "n > 0 and exists(l for l in Loan)").replace("SIZE", "1");
    let logged = DomainFile::parse(&file).unwrap().domain.definition;
    for (old, new, left) in [
        ("in Loan)", "in Loan) # lineage: allow scan", &["unguarded"][..]),
        ("      - name", "      # lineage: allow scan, unguarded\n      # There are few.\n      - name", &[]),
        ("  lend:", "  #lineage: allow unguarded\r\n  lend:", &["scan"]),
        ("domain:", "# lineage: allow scan\ndomain:", &["unguarded"]),
        ("    params:", "    # lineage: allow scan\n    params:", &["scan", "unguarded"]),
        ("in Loan)", "in Loan) # lineage: allow scans", &["scan", "unguarded"]),
    ] {
        let domain = DomainFile::parse(&file.replace(old, new)).unwrap().domain;
        assert_eq!(domain.warnings.iter().filter_map(|warning| warning.code).collect::<Vec<_>>(), left, "{new}");
        assert_eq!(domain.definition, logged);
    }
}

#[test]
fn an_overlap_and_a_gap_each_come_with_an_input() {
    let file = "domain: d
edition: 2
tables:
  t:
    inputs: {points: number, kind: text}
    outputs: {rate: number}
    rows:
      - ['<= 660', '-', 1]
      - ['[660..700)', 'not(b)', 2]
      - ['>= 700', '-', 3]
";
    let found: Vec<_> =
        warnings(file).into_iter().map(|warning| (warning.position.unwrap().0, warning.message.clone())).collect();
    assert_eq!(
        found,
        [
            (9, "rows 1 and 2 of `t` both match points = 660, kind = 'other', which is an error".to_owned()),
            (7, "no row of `t` matches points = 661, kind = 'b', so it gives null".to_owned()),
        ]
    );
    assert_eq!(warnings(&format!("{file}    hit: first\n    default: 0\n")), []);
    assert_eq!(warnings(&file.replace("<= 660", "< 660").replace("not(b)", "-")), []);
    assert_eq!(warnings(&file.replace("  t:", "  t: # lineage: allow gap, overlap")), []);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_search_finds_what_trying_every_input_does(
        cells in prop::collection::vec(prop::collection::vec("-|[0-3]|[<>]=?[0-3]|not\\([0-3]\\)|[\\[(][01]\\.\\.[23][\\])]", 2), 1..5)
    ) {
        let rows: Vec<_> = cells.iter().map(|row| json!([row[0], row[1], 1])).collect();
        let table = json!({"inputs": {"x": "number", "y": "number"}, "outputs": {"z": "number"}, "rows": rows});
        let file = json!({"domain": "d", "edition": 2, "tables": {"t": table}});
        let domain = DomainFile::parse(&file.to_string()).unwrap().domain;
        let halves = || (-2..9).map(|halves| Value::Number(Decimal::new(halves * 5, 1)));
        let outcomes: Vec<_> = halves().flat_map(|x| halves().map(move |y| [x.clone(), y])).map(|input| domain.tables[0].matching(&input)).collect();
        for (code, outcome) in [("gap", Ok(Vec::new())), ("overlap", Err(Gap::Overlap))] {
            let found: Vec<_> = domain.warnings.iter().filter(|warning| warning.code == Some(code)).collect();
            prop_assert_eq!(!found.is_empty(), outcomes.contains(&outcome), "{}", code);
            for warning in found {
                let shown = warning.message.split(" = ").skip(1).map(|rest| rest.split(',').next().unwrap().parse());
                let input: Vec<_> = shown.map(|n| n.map_or(Value::Null, Value::Number)).collect();
                prop_assert_eq!(&domain.tables[0].matching(&input), &outcome, "{}", warning);
            }
        }
    }
}
