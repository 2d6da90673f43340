//! A domain file's own `tests`.

use lineage_proof::value::Time;
use lineage_rules::domain::DomainFile;
use lineage_rules::trial::{self, Report};

const RULES: &str = "
domain: club
edition: 2
tables:
  dues: {inputs: {age: number}, outputs: {fee: number}, rows: [['< 18', 5], ['[18..65)', 20], ['>= 65', 10]]}
  locker: {hit: first, inputs: {age: number}, outputs: {size: text}, rows: [['< 12', small], ['-', large]]}
entities:
  Member: {fields: {user: text, locker: text}}
roles:
  guest: {can: [join, leave]}
  stranger: {}
intents:
  join:
    params: {age: {type: number, optional: true}}
    values: {fee: dues(age), share: 100 / age}
    conditions:
      - {name: once, check: not exists(m for m in Member where m.user = me.id)}
      - {name: old_enough, check: age >= 6, otherwise: refer}
    effects: [{add: Member, set: {user: me.id, locker: locker(age)}}]
  leave:
    conditions: [{name: paid_up, check: 'true'}]
invariants: [{name: named, each: Member, check: row.user != ''}]
tests:
";
const FIRST_LINE: usize = 24;

fn run(tests: &str) -> Report {
    let file = DomainFile::parse(&format!("{RULES}{tests}")).unwrap_or_else(|problem| panic!("{problem}"));
    let mut report = trial::run(&file.domain, &|at: Time| Ok(at)).unwrap();
    report.failures = report.failures.into_iter().map(|failure| file.locate(failure)).collect();
    report
}

fn words<T: ToString>(items: &[T]) -> Vec<String> {
    items.iter().map(T::to_string).collect()
}

#[test]
fn each_case_starts_afresh_and_coverage_adds_up() {
    let report = run("
- given: [{intent: join, params: {age: 30}}]
  propose: {intent: join, params: {age: 3}}
  expect: {status: rejected, failedCheck: once, reasons: [once, old_enough], values: {fee: 5.00}}
- {propose: {intent: join, params: {age: 3}}, expect: {status: referred}}
- {propose: {intent: leave, role: stranger}, expect: {failedCheck: role}}");
    assert_eq!((report.passed, report.failed), (3, 0), "{:?}", report.failures);
    let unreached = ["the check `paid_up` of `leave`", "row 3 of the table `dues`", "row 1 of the table `locker`"];
    assert_eq!(words(&report.unreached), unreached);
    assert_eq!(words(&report.never_failed), ["the invariant `named`"]);
}

#[test]
fn each_kind_of_expectation_can_fail() {
    let cases = [
        ("status: confirmed", "expected the status to be confirmed, but got referred"),
        ("failedCheck: null", "expected `failedCheck` to be null, but got old_enough"),
        ("reasons: []", "expected the reasons to be [], but got [old_enough]"),
        ("values: {fee: 20}", "expected the value `fee` to be 20, but got 5"),
        ("values: {fee: five}", "expected the value `fee` to be \"five\", but got 5"),
        ("values: {share: 1}", "expected the value `share` to be 1, but got null"),
    ];
    for (expectation, message) in cases {
        let report = run(&format!(
            "- name: A baby\n  propose: {{intent: join, params: {{age: 0}}}}\n  expect:\n    {expectation}"
        ));
        let [failure] = &report.failures[..] else { panic!("{expectation} gave {report:?}") };
        assert_eq!((report.passed, report.failed), (0, 1));
        assert_eq!(failure.message, format!("A baby: {message}"));
        assert_eq!(failure.position.unwrap().0, FIRST_LINE + 3);
        assert_eq!(
            failure.suggestion.as_deref(),
            Some("`old_enough` failed; in `share`, a number was divided by zero")
        );
    }
}

#[test]
fn a_case_fails_if_its_earlier_proposals_do_not_go_as_it_says() {
    let case = |given: &str| {
        run(&format!("- given: [{given}]\n  propose: {{intent: leave}}\n  expect: {{status: confirmed}}"))
    };
    assert_eq!(case("{intent: join, params: {age: 3}, status: referred}").passed, 1);
    for (given, message) in
        [("{intent: join, params: {age: 3}}", "but got referred"), ("{intent: join, params: {aeg: 3}}", "`age`")]
    {
        let failures = words(&case(given).failures);
        assert!(
            failures[0].starts_with(&format!("line {FIRST_LINE},")) && failures[0].contains(message),
            "{failures:?}"
        );
    }
}

#[test]
fn a_test_that_could_not_fail_or_names_nothing_is_an_error_of_the_file() {
    let cases = [
        ("{propose: {intent: join}, expect: {}}", "this test expects nothing"),
        ("{propose: {intent: join}, expect: {values: {}}}", "this test expects nothing"),
        ("{propose: {intent: join}}", "`expect` is missing"),
        ("{propose: {intent: joyn}, expect: {status: rejected}}", "did you mean `join`?"),
        ("{propose: {intent: join}, expect: {values: {fees: null}}}", "did you mean `fee`?"),
        ("{propose: {intent: join}, expect: {failedCheck: onse}}", "did you mean `once`?"),
        (
            "{given: [{intent: leave}], propose: {intent: leave, at: '2020-01-01T00:00:00Z'}, expect: {reasons: []}}",
            "earlier",
        ),
    ];
    for (case, message) in cases {
        let problem = DomainFile::parse(&format!("{RULES}- {case}")).err().unwrap().to_string();
        assert!(problem.starts_with(&format!("line {FIRST_LINE},")) && problem.contains(message), "{problem}");
    }
}

#[test]
fn tests_are_no_part_of_what_is_logged() {
    let source = format!("{RULES}- {{name: SECRET, propose: {{intent: leave}}, expect: {{status: confirmed}}}}");
    let domain = DomainFile::parse(&source).unwrap().domain;
    assert_eq!(domain.cases.len(), 1);
    assert!(!format!("{:?}{}", domain.draft(Time::default(), None, None), domain.definition).contains("SECRET"));
}
