//! What the rules do for everyone else, once one person's values are erased.

use lineage_proof::record::{Closing, Status, Tag};
use lineage_proof::value::{RowKey, Time, Value};
use lineage_proof::verify::{Verdict, Verified};
use lineage_rules::domain::DomainFile;
use lineage_rules::erasure::{Erasure, Scope};
use lineage_rules::language::State;
use lineage_rules::whatif::{Mode, Question};
use serde_json::{Value as Json, json};

use crate::audits::{audit, sign};
use crate::book::Book;

const CLUB: &str = "
domain: club
entities:
  Member: {owner: [userId], fields: {userId: text, email: {type: text, personal: true}}}
  Fund: {fields: {total: {type: number}}}
roles:
  member: {can: [open, join, give], sees: {Member: {rows: own, fields: all}, Fund: {rows: all, fields: all}}}
  staff: {reverses: true}
intents:
  open: {effects: [{add: Fund, id: \"'fund'\", set: {total: 0}}]}
  join:
    params: {email: text}
    conditions: [{name: email_free, check: not exists(m for m in Member where m.email = email)}]
    effects: [{add: Member, id: me.id, set: {userId: me.id, email: email}}]
  give:
    params: {member: Member, fund: Fund, amount: {type: number, personal: true}}
    effects: [{replace: fund.total, with: fund.total + amount}]
";

fn lasting(source: &str) -> String {
    source.replace("total: {type: number}", "total: {type: number, personal: false}")
}

fn status(book: &mut Book, user: &str, intent: &str, params: Json) -> Option<Status> {
    let id = format!("e{}", book.records.len());
    book.take(&json!({"id": id, "user": user, "role": "member", "intent": intent, "params": params})).envelope.status
}

fn join_and_give(book: &mut Book, user: &str, amount: u64) -> [Option<Status>; 2] {
    [
        status(book, user, "join", json!({"email": format!("{user}@example.com")})),
        status(book, user, "give", json!({"member": user, "fund": "fund", "amount": amount})),
    ]
}

/// Ann and Bob have joined and given.
fn club(source: &str) -> Book {
    let mut book = Book::new(source);
    status(&mut book, "ann", "open", json!({}));
    join_and_give(&mut book, "ann", 30);
    join_and_give(&mut book, "bob", 12);
    book
}

fn failing_rules(book: &Book) -> Json {
    json!(Erasure::plan(&book.versions, book, &Scope::User("ann".into())).failing_rules)
}

/// Each with the line that it is on.
fn warnings(source: &str, code: &str) -> Vec<usize> {
    let warnings = DomainFile::parse(source).unwrap().domain.warnings;
    warnings.iter().filter(|warning| warning.code == Some(code)).map(|warning| warning.position.unwrap().0).collect()
}

#[test]
fn in_edition_1_the_rules_that_will_refuse_others_are_named_beforehand() {
    for source in [CLUB.to_owned(), lasting(CLUB)] {
        assert_eq!(warnings(&source, "erasure-refuses-others"), [13, 17]);
        let mut book = club(&source);
        let named = json!([{"intentId": "join", "check": "email_free"}, {"intentId": "give", "check": "effect"}]);
        assert_eq!(failing_rules(&book), named);
        book.erase(Scope::User("ann".into()));
        let gift = json!({"member": "bob", "fund": "fund", "amount": 1});
        assert_eq!(status(&mut book, "bob", "give", gift), Some(Status::Rejected));
        assert_eq!(join_and_give(&mut book, "cy", 1)[0], Some(Status::Rejected));
    }
}

#[test]
fn a_rule_that_keeps_to_one_persons_rows_is_not_named() {
    let source = lasting(CLUB)
        .replace("where m.email", "where m.userId = me.id and m.email")
        .replace("amount: {type: number, personal: true}", "amount: number");
    assert_eq!(warnings(&source, "erasure-refuses-others"), [0; 0]);
    assert_eq!(failing_rules(&club(&source)), json!([]));
}

#[test]
fn in_edition_2_an_erased_value_matches_nothing_and_a_total_can_outlive_it() {
    let source = format!("edition: 2{}", lasting(CLUB));
    assert_eq!(warnings(&source, "erasure-refuses-others"), [0; 0]);
    assert_eq!(warnings(&format!("edition: 2{CLUB}"), "erasure-refuses-others"), [17]);
    let mut book = club(&source);
    assert_eq!(failing_rules(&book), json!([]));
    book.erase(Scope::User("ann".into()));
    book.assert_holds(&["bob@example.com"], &["ann@example.com"]);
    assert_eq!(join_and_give(&mut book, "cy", 100), [Some(Status::Confirmed); 2]);
    assert_eq!(*book.row(&RowKey::new("Fund", "fund")).unwrap().get("total"), Value::from(142));
    assert_eq!(status(&mut book, "dee", "join", json!({"email": "bob@example.com"})), Some(Status::Rejected));
    assert_eq!(status(&mut book, "dee", "join", json!({"email": "ann@example.com"})), Some(Status::Confirmed));
}

#[test]
fn a_source_can_be_erased_only_from_a_record_that_released_readers_pass_over() {
    for (edition, is_allowed) in [("", false), ("edition: 2", true)] {
        let mut draft = club(&format!("{edition}{CLUB}")).records[1].draft.clone();
        draft.note(Tag::Source, Value::Json("{}".into()));
        let source = draft.parts.len() - 1;
        let (_, sealed) = Verified::seal(draft, 1, [7; 16], Time::default());
        let closed = sealed.close(|position| (position == source).then_some(Closing::Erased)).unwrap();
        assert_eq!(closed.open().is_ok(), is_allowed);
    }
}

#[test]
fn a_decision_that_matched_a_value_since_erased_is_not_decided_again() {
    let mut book = club(&format!("edition: 2{}", lasting(CLUB)));
    assert_eq!(status(&mut book, "cy", "join", json!({"email": "ann@example.com"})), Some(Status::Rejected));
    book.erase(Scope::User("ann".into()));
    assert!(book.versions.lost_a_match(&book.records[6]));
    let question = Question { subject: None, without: vec!["e4".into()], mode: Mode::Replay };
    let answer = book.whole().replay(&question).unwrap();
    assert!(answer.flipped.iter().all(|flip| flip.effect_id != "e6"));
    assert!(answer.undecided.iter().any(|undecided| undecided.effect_id == "e6"));
}

#[test]
fn a_plain_copy_into_a_field_that_no_erasure_reaches_is_warned_of() {
    let source = format!("edition: 2{}", lasting(CLUB));
    assert_eq!(warnings(&source, "outlives-erasure"), [0; 0]);
    assert_eq!(warnings(&source.replace("fund.total + amount", "amount"), "outlives-erasure"), [17]);
}

#[test]
fn a_rows_rule_that_no_index_serves_is_warned_of() {
    let warned =
        |rows: &str| !warnings(&CLUB.replace("rows: own", &format!("rows: \"{rows}\"")), "unindexed-rows").is_empty();
    let indexed = ["row.userId = me.id or (row.email != 'x' and me.id = row.userId)", "me.id in [row.userId]"];
    assert_eq!(indexed.map(warned), [false; 2]);
    let scanned = ["row.userId = me.id or row.userId = 'all'", "row.email = me.id", "row.userId != me.id"];
    assert_eq!(scanned.map(warned), [true; 3]);
}

#[test]
fn a_role_that_could_settle_an_appeal_of_its_own_making_is_warned_of() {
    let staff = |rights: &str| warnings(&CLUB.replace("{reverses: true}", rights), "self-review").len();
    let rights = ["{reviews: true}", "{actsFor: [member]}", "{reviews: true, actsFor: [member]}"];
    assert_eq!(rights.map(staff), [0, 0, 1]);
}

const SHOP: &str = "
domain: shop
edition: 2
entities:
  Order: {owner: [by], fields: {by: text, email: {type: text, personal: true}, amount: number}}
  Block: {owner: [by], fields: {by: text, email: {type: text, personal: true}}}
  Box: {fields: {email: {type: text, personal: true}, size: number}}
roles:
  member: {can: [order, block, spend, tally, make, grow], sees: {Box: {rows: row.email = me.id, fields: all}}}
intents:
  order:
    params: {email: text, amount: {type: number, optional: true}}
    effects: [{add: Order, id: me.id, set: {by: me.id, email: email, amount: amount}}]
  block: {params: {email: text}, effects: [{add: Block, set: {by: me.id, email: email}}]}
  spend:
    params: {email: text}
    conditions: [{name: low, check: sum(o.amount + 1 for o in Order where o.email = email) < 9}]
  tally:
    conditions: [{name: none, check: count(o for o in Order where not exists(b for b in Block where b.email = o.email)) = 0}]
  make: {effects: [{add: Box, id: \"'box'\", set: {email: me.id, size: 1}}]}
  grow: {params: {box: Box}, effects: [{replace: box.size, with: box.size + 1}]}
";

#[track_caller]
fn assert_audits_after(mut book: Book, erased: Scope) {
    assert!(book.erase(erased) > 0);
    let report = audit(&sign(book.records.iter().map(|record| record.draft.clone()).collect()));
    assert_eq!(report.verdict, Verdict::Verified, "{:?}", report.claims.fault());
    assert!(report.counts.not_checked > 0);
}

#[test]
fn an_honest_log_audits_once_the_row_that_made_a_total_an_error_is_erased() {
    let mut book = Book::new(SHOP);
    status(&mut book, "ann", "order", json!({"email": "a@example.com"}));
    assert_eq!(status(&mut book, "bob", "spend", json!({"email": "a@example.com"})), Some(Status::Rejected));
    assert_audits_after(book, Scope::User("ann".into()));
}

#[test]
fn an_honest_log_audits_once_an_erasure_gives_a_nested_aggregate_a_match() {
    let mut book = Book::new(SHOP);
    status(&mut book, "ann", "order", json!({"email": "a@example.com", "amount": 1}));
    status(&mut book, "bob", "block", json!({"email": "a@example.com"}));
    assert_eq!(status(&mut book, "cy", "tally", json!({})), Some(Status::Confirmed));
    assert_audits_after(book, Scope::User("ann".into()));
}

#[test]
fn an_honest_log_audits_once_the_field_that_gave_access_to_a_row_is_erased() {
    for source in [SHOP.to_owned(), SHOP.replace("edition: 2", "")] {
        let mut book = Book::new(&source);
        status(&mut book, "ann", "make", json!({}));
        assert_eq!(status(&mut book, "ann", "grow", json!({"box": "box"})), Some(Status::Confirmed));
        assert_audits_after(book, Scope::Row(RowKey::new("Box", "box")));
    }
}
