//! Rows that a refusal adds too, by which a rule counts attempts.

use lineage_proof::record::{Draft, Status, Tag};
use lineage_proof::value::{RowKey, Value};
use lineage_proof::verify::Verified;
use lineage_rules::access::{Reader, Sight};
use lineage_rules::domain::DomainFile;
use lineage_rules::erasure::Scope;
use lineage_rules::language::State;
use lineage_rules::review::Outcome;
use lineage_rules::whatif::{Mode, Question, replay_shown};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use crate::book::{Book, assert_covers, replays};

const LENDER: &str = "
domain: lender
edition: 2
entities:
  Application:
    owner: [by]
    fields: {by: text, at: time, shop: text, email: {type: text, personal: true}}
  Loan: {owner: [borrower], fields: {borrower: text, amount: number, note: text}}
roles:
  applicant: {can: [apply], sees: {Application: {rows: own, fields: all}, Loan: {rows: own, fields: all}}}
  stranger: {}
  clerk: {reviews: true, reverses: true, sees: {Application: {rows: all, fields: all}, Loan: {rows: all, fields: all}}}
  auditor: {audits: true}
intents:
  apply:
    params:
      amount: number
      shop: {type: text, optional: true}
      borrower: {type: text, optional: true}
      email: {type: text, personal: true, optional: true}
      note: {type: text, personal: true, optional: true}
    conditions:
      - {name: three_in_30_days, check: count(a for a in Application where a.by = me.id and a.at > now - 30 days) < 3}
      - {name: busy_shop, check: shop = null or count(a for a in Application where a.shop = shop) < 4}
      - {name: positive, check: amount > 0}
      - {name: small, check: amount < 100, otherwise: refer}
    effects:
      - {add: Application, always: true, set: {by: me.id, at: now, shop: shop, email: email}}
      - {add: Loan, set: {borrower: 'coalesce(borrower, me.id)', amount: amount, note: note}}
";
const CLERK: (&str, &str) = ("clerk", "carl");

/// The ids are `e1`, `e2` and so on. Reviews are made on 31 January.
fn apply(book: &mut Book, user: &str, params: Json) -> Option<String> {
    let id = format!("e{}", book.records.len());
    let line = json!({"id": id, "at": "2027-01-20T00:00:00Z", "user": user, "role": "applicant", "intent": "apply", "params": params});
    let record = book.take(&line);
    book.versions.failed_check(&record).map(String::from)
}

pub fn after(amounts: &[i32]) -> Book {
    let mut book = Book::new(LENDER);
    amounts.iter().for_each(|amount| _ = apply(&mut book, "ann", json!({"amount": amount})));
    book
}

fn attempts(book: &Book) -> Vec<String> {
    let mut rows = book.scan(&"Application".into(), None);
    rows.sort_by_key(|row| row.born);
    rows.iter().filter(|row| row.is_live()).map(|row| row.key.id.to_string()).collect()
}

#[test]
fn refusals_and_referrals_count_until_the_window_has_passed() {
    assert_eq!(DomainFile::parse(LENDER).unwrap().domain.warnings, []);
    let mut book = after(&[-1, 500, 5]);
    assert_eq!(apply(&mut book, "ann", json!({"amount": 5})).as_deref(), Some("three_in_30_days"));
    assert_eq!(apply(&mut book, "bob", json!({"amount": 5})), None);
    let later = |id, role| json!({"id": id, "at": "2027-02-19T00:00:00Z", "user": "ann", "role": role, "intent": "apply", "params": {"amount": 5}});
    assert!(!book.take(&later("turned-away", "stranger")).stands());
    assert!(book.take(&later("in-time", "applicant")).stands());
    assert_eq!(attempts(&book), ["e1", "e2", "e3", "e4", "e5", "in-time"]);
    assert_eq!(book.scan(&"Loan".into(), None).len(), 3);
}

#[test]
fn a_refusal_that_hides_its_attempt_or_keeps_more_contradicts_its_rules() {
    let book = after(&[-1]);
    let honest = &book.records[1].draft;
    let contradicts = |draft: &Draft| {
        replays(&book.versions, &Verified::seal(draft.clone(), 1, [1; 16], Default::default()).0).is_err()
    };
    let (mut hidden, mut backdated, mut lent) = (honest.clone(), honest.clone(), honest.clone());
    hidden.parts.retain(|part| !matches!(part.label.tag, Tag::Put | Tag::After));
    let at = backdated.parts.iter_mut().find(|part| part.label.tag == Tag::After && part.label.name == "at");
    at.unwrap().value = Value::Time(Default::default());
    lent.push(Tag::Put, 1, "Loan", Value::List(vec![Value::text("e1"), Value::Null]));
    assert_eq!([honest, &hidden, &backdated, &lent].map(contradicts), [false, true, true, true]);
}

#[test]
fn a_review_is_no_new_attempt_and_counts_only_those_before_the_original() {
    let mut book = after(&[-1, -1, 500, 500]);
    assert_eq!(book.review("e3", CLERK, Outcome::Confirm), Ok(Some(Status::Confirmed)));
    book.appeal("e4", ("applicant", "ann"), "Please").unwrap();
    assert_eq!(book.review("e4", CLERK, Outcome::Confirm), Ok(Some(Status::Rejected)));
    assert_eq!(attempts(&book), ["e1", "e2", "e3", "e4"]);
}

#[test]
fn a_what_if_without_a_refusal_frees_its_place() {
    let book = after(&[-1, 5, -1, 5, 5]);
    let question = Question { subject: None, without: vec!["e1".into()], mode: Mode::Replay };
    let flips = json!([{"effectId": "e4", "from": "rejected", "to": "confirmed"}]);
    assert_covers(&book.settle(|held| held.replay(&question)).flipped, &flips);
    let shown = book.shown(&Reader::new("applicant", "ann"), None).unwrap();
    assert_covers(&replay_shown(&book.versions, &shown.history(), &question).flipped, &flips);
}

#[test]
fn a_reversal_takes_back_its_own_attempt_and_leaves_the_refusals() {
    let mut book = after(&[-1, 5, 5, 5]);
    book.take(&json!({"id": "r", "user": "carl", "role": "clerk", "reverse": "e2"}));
    assert_eq!(attempts(&book), ["e1", "e3", "e4"]);
}

#[test]
fn a_reader_learns_nothing_of_the_attempts_of_others() {
    let mut book = Book::new(LENDER);
    apply(&mut book, "bob", json!({"amount": -1, "shop": "north", "email": "bob@example.com"}));
    apply(&mut book, "ann", json!({"amount": -1, "shop": "north"}));
    let ann = Reader::new("applicant", "ann");
    assert!(!Sight::new(&book.versions, &book, &ann).sees(&book.records[1]));
    let shown = book.shown(&ann, None).unwrap();
    let [own] = &shown.items[..] else { panic!("she sees {} decisions", shown.items.len()) };
    assert_eq!(own.tagged(Tag::Total).map(|part| part.value.is_hidden()).collect::<Vec<_>>(), [false, true]);
    assert!(!format!("{:?}", own.parts).contains("\"e1\""));
}

#[test]
fn erasure_takes_the_personal_values_of_an_attempt_and_leaves_the_count() {
    let mut book = Book::new(LENDER);
    apply(&mut book, "ann", json!({"amount": -1, "email": "EMAIL-1", "note": "NOTE-1"}));
    apply(&mut book, "ann", json!({"amount": 500, "email": "EMAIL-2", "note": "NOTE-2", "borrower": "cy"}));
    book.review("e2", CLERK, Outcome::Confirm).unwrap();
    apply(&mut book, "ann", json!({"amount": -1}));
    apply(&mut book, "bob", json!({"amount": -1, "email": "EMAIL-3", "borrower": "dee"}));
    book.erase(Scope::User("ann".into()));
    book.assert_holds(&["EMAIL-3"], &["EMAIL-1", "NOTE-1", "EMAIL-2", "NOTE-2"]);
    assert_eq!(*book.row(&RowKey::new("Loan", "again-e2")).unwrap().get("amount"), 500.into());
    assert_eq!(apply(&mut book, "ann", json!({"amount": 5})).as_deref(), Some("three_in_30_days"));
    // The attempt is Bob's, but what he asked for was Dee's.
    book.erase(Scope::User("dee".into()));
    book.assert_holds(&[], &["EMAIL-3"]);
}

#[test]
fn erasure_reaches_a_turned_away_proposal_that_another_made_for_the_user() {
    // Whom such a proposal was for is known only from a field that is set straight from a parameter.
    let mut book = Book::new(&LENDER.replace("'coalesce(borrower, me.id)'", "borrower"));
    let params = json!({"amount": 5, "email": "EMAIL-4", "borrower": "dee"});
    book.take(&json!({"id": "turned-away", "user": "bob", "role": "stranger", "intent": "apply", "params": params}));
    book.erase(Scope::User("dee".into()));
    book.assert_holds(&[], &["EMAIL-4"]);
}

#[test]
fn an_attempt_that_could_fail_or_escape_erasure_is_an_error_of_the_file() {
    let always = "      - {add: Application, always: true, set: {by: me.id, at: now, shop: shop, email: email}}\n";
    let cases = [
        (LENDER.replace("edition: 2\n", ""), "edition 1 has no `always`"),
        (LENDER.replace("shop: shop,", "shop: lower(shop),"), "holds only a parameter"),
        (LENDER.replace("always: true,", "always: true, id: me.id,"), "takes its decision's id"),
        (LENDER.replace("{by: me.id, at", "{at"), "needs an owner"),
        (LENDER.replace(always, "") + always, "comes before"),
        (LENDER.replace(always, &always.repeat(2)), "twice"),
        (LENDER.replace("at: time, shop: text", "at: time, shop: Loan"), "cannot refer to a row"),
        (format!("{LENDER}invariants: [{{name: n, each: Application, check: 'true'}}]"), "cannot have an invariant"),
        (format!("{LENDER}  other: {{effects: [{{add: Application}}]}}"), "only with `always: true`"),
    ];
    for (source, message) in cases {
        let problem = DomainFile::parse(&source).err().unwrap_or_else(|| panic!("{message}")).to_string();
        assert!(problem.contains(message), "{problem}");
    }
    let unseen = LENDER.replace("  apply:\n", "  apply:\n    shownTo: [stranger]\n");
    assert!(DomainFile::parse(&unseen).unwrap().domain.warnings[0].message.contains("`stranger` sees no Application"));
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(7644), failure_persistence: None, ..Config::default() })]

    /// `Book::take` holds each reversal to the plain replay as well.
    #[test]
    fn following_dependencies_equals_the_plain_replay(moves in prop::collection::vec((0..8usize, 0..24usize), 5..25), pick in 1..12) {
        let mut book = Book::new(LENDER);
        for (kind, n) in moves {
            let earlier = format!("e{}", 1 + n % book.records.len());
            let is_logged = book.records.iter().any(|record| record.effect_id() == earlier);
            match kind {
                0 => _ = book.take(&json!({"id": format!("r{}", book.records.len()), "user": "carl", "role": "clerk", "reverse": earlier})),
                1 | 2 if is_logged => {
                    _ = book.appeal(&earlier, ("applicant", "ann"), "Please");
                    _ = book.review(&earlier, CLERK, Outcome::Confirm);
                }
                _ => _ = apply(&mut book, ["ann", "bob", "cy"][n % 3], json!({"amount": ([-1, 5, 5, 500][n / 6]), "shop": (["north", "south"][n % 2])})),
            }
        }
        let question = Question { subject: None, without: vec![format!("e{pick}").into()], mode: Mode::Replay };
        let [followed, plain] = [book.settle(|held| held.replay(&question)), book.whole().replay(&question).unwrap()];
        prop_assert_eq!(json!(followed.flipped), json!(plain.flipped));
        for record in &book.records {
            prop_assert!(replays(&book.versions, record).is_ok());
        }
    }
}
