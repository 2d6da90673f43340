//! How a matter stands after each turn of its case, and who reads the reviewer's reason.

use lineage_explain::document::{EventKind, Item, NowState};
use lineage_proof::record::Status;
use lineage_proof::value::{RowKey, Value};
use lineage_rules::access::Reader;
use lineage_rules::review::Outcome;
use serde_json::json;

use crate::book::Book;
use crate::reviews::deals;

const CUSTOMER: (&str, &str) = ("customer", "user_x");
const ERIK: (&str, &str) = ("executor", "erik");
const SAM: (&str, &str) = ("support", "sam");
const SUE: (&str, &str) = ("support", "sue");

fn lineage(book: &Book, (role, user): (&str, &str)) -> Vec<Item> {
    book.document(&Reader::new(role, user), Some(RowKey::new("Deal", "deal_42"))).unwrap().lineage
}

fn item(book: &Book, reader: (&str, &str), effect_id: &str) -> Item {
    lineage(book, reader).into_iter().find(|item| item.effect_id == effect_id).unwrap()
}

fn kinds(item: &Item) -> Vec<EventKind> {
    item.case.iter().map(|event| event.kind).collect()
}

fn reasons(book: &Book, reader: (&str, &str), effect_id: &str) -> Vec<Value> {
    let reviews = item(book, reader, effect_id).case.into_iter().filter(|event| event.kind == EventKind::Reviewed);
    reviews.map(|review| review.said).collect()
}

#[test]
fn a_refusal_is_appealed_overturned_and_reversed() {
    let mut book = deals();
    let now = |book: &Book| {
        let now = item(book, CUSTOMER, "e29").now;
        (now.state, now.status, now.may_appeal)
    };
    assert_eq!(now(&book), (NowState::AsDecided, Status::Rejected, true));
    assert!(item(&book, CUSTOMER, "e29").case.is_empty());

    book.appeal("e29", CUSTOMER, "I was ill").unwrap();
    assert_eq!(now(&book), (NowState::UnderReview, Status::Rejected, false));
    assert!(item(&book, CUSTOMER, "e29").now.line.ends_with("The answer is due by 28 February 2027."));

    book.review("e29", SAM, Outcome::Confirm).unwrap();
    assert_eq!(now(&book), (NowState::Overturned, Status::Confirmed, false));
    let overturned = item(&book, CUSTOMER, "e29");
    let start = ["A person reviewed this request, and it is now confirmed.", "At first it was refused."];
    assert_eq!(overturned.explanation[..2], start);
    assert_eq!(overturned.deciding().unwrap().effect_id, "again-e29");
    assert!(overturned.case[0].notes[0].starts_with("Refunds are open for 14 days"));

    book.take(
        &json!({"id": "undo", "role": "support", "user": "sue", "reverse": "again-e29", "at": "2027-02-01T10:00:00Z"}),
    );
    assert_eq!(now(&book), (NowState::Reversed, Status::Reversed, false));
    let reversed = item(&book, CUSTOMER, "e29");
    assert_eq!((reversed.status, reversed.now.word.as_str()), (Status::Rejected, "Reversed"));
    use EventKind::*;
    assert_eq!(kinds(&reversed), [Decided, Appealed, Reviewed, DecidedAgain, Reversed]);
}

#[test]
fn a_review_that_ends_in_a_refusal_is_never_called_a_win() {
    let mut book = deals();
    book.review("e17", SAM, Outcome::Confirm).unwrap();
    let referral = item(&book, CUSTOMER, "e17");
    assert_eq!((referral.now.state, referral.now.status), (NowState::RefusedAgain, Status::Rejected));
    assert_eq!(referral.deciding().unwrap().failed_check.as_deref(), Some("refund_window"));
    let everything = serde_json::to_string(&lineage(&book, CUSTOMER)).unwrap();
    assert!(everything.contains("had it decided again") && !everything.contains("found for"));
}

#[test]
fn a_won_appeal_is_not_merely_noted() {
    let mut book = deals();
    book.appeal("e29", CUSTOMER, "I was ill").unwrap();
    book.review("e29", SAM, Outcome::Confirm).unwrap();
    let review = lineage(&book, CUSTOMER).into_iter().find(|item| item.outcome.is_some()).unwrap();
    assert_eq!((review.now.status, review.account.status.as_str()), (Status::Confirmed, "Successful"));
}

#[test]
fn a_second_appeal_keeps_the_first_reviews_outcome() {
    let mut book = deals();
    book.review("e17", SAM, Outcome::Reject).unwrap();
    assert_eq!(item(&book, CUSTOMER, "e17").now.line, "A person reviewed this request and refused it.");
    book.appeal("e17", CUSTOMER, "You did not hear me").unwrap();
    for reader in [CUSTOMER, SUE] {
        let again = item(&book, reader, "e17");
        assert_eq!((again.now.state, again.now.status), (NowState::UnderReview, Status::Rejected));
        assert_eq!(kinds(&again), [EventKind::Referred, EventKind::Reviewed, EventKind::Appealed]);
        assert_eq!(reasons(&book, reader, "e17"), [Value::text("We looked again")]);
        assert!(again.account.review[0].contains("found against the request"));
    }
}

#[test]
fn a_review_of_a_standing_decision_leaves_it_standing() {
    let mut book = deals();
    book.appeal("e18", CUSTOMER, "Check this").unwrap();
    book.review("e18", SAM, Outcome::Reject).unwrap();
    let now = item(&book, CUSTOMER, "e18").now;
    assert_eq!((now.state, now.status), (NowState::Reviewed, Status::Confirmed));
}

#[test]
fn the_customer_reads_the_answer_to_supports_appeal_but_not_to_another_partys() {
    let mut book = deals();
    book.appeal("e29", SUE, "She rang us").unwrap();
    book.review("e29", SAM, Outcome::Reject).unwrap();
    book.appeal("e29", ERIK, "This is about me").unwrap();
    book.review("e29", SAM, Outcome::Reject).unwrap();
    let reason = Value::text("We looked again");
    assert_eq!(reasons(&book, CUSTOMER, "e29"), [reason.clone(), Value::WITHHELD]);
    assert_eq!(reasons(&book, ERIK, "e29"), [Value::WITHHELD, reason]);
    assert_eq!(item(&book, CUSTOMER, "e29").case[1].said, Value::WITHHELD);
}
