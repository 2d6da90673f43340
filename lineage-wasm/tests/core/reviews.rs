//! Appeals, referrals and reviews, and how replay and reversal treat them.

use lineage_proof::record::{Record, Status};
use lineage_proof::value::{RowKey, Set, Time};
use lineage_proof::verify::Verified;
use lineage_rules::access::Reader;
use lineage_rules::engine::{Origin, Tracked, decide};
use lineage_rules::language::State;
use lineage_rules::review::{Case, Outcome, Refusal, due};
use lineage_rules::whatif::{Mode, Question};
use serde_json::{Value as Json, json};

use crate::book::{Book, assert_covers, auditor};

const DEALS: &str = include_str!("../../../public/demo/deals.yaml");

pub fn deals() -> Book {
    let mut book = Book::new(DEALS);
    for line in include_str!("../../../public/demo/deals.proposals.jsonl").lines() {
        book.take(&serde_json::from_str(line).unwrap());
    }
    book
}

fn origin(id: String, (role, user): (&str, &str)) -> Origin {
    Book::origin(&json!({"id": id, "role": role, "user": user, "at": "2027-01-31T10:00:00Z"}))
}

fn today() -> Time {
    "2027-01-31T00:00:00Z".parse().unwrap()
}

impl Book {
    pub fn case(&self, effect_id: &str) -> Case<'_> {
        let decision = self.records.iter().find(|record| record.effect_id() == effect_id).unwrap();
        Case::new(decision, self.records.iter().map(|record| &**record))
    }

    pub fn appeal(&mut self, target: &str, by: (&str, &str), words: &str) -> Result<Verified<Record>, Refusal> {
        let origin = origin(format!("appeal-{target}-{}", by.1), by);
        let draft = self.case(target).appeal(self.versions.newest(), self, &origin, today(), words.into())?;
        Ok(self.append(draft, Set::default(), Set::default()))
    }

    /// A message has an appeal's layout.
    pub fn message_about(&mut self, target: &str, by: (&str, &str)) {
        let origin = origin(format!("message-{}", self.records.len()), by);
        let mut draft =
            self.case(target).appeal(self.versions.newest(), self, &origin, today(), "Hello".into()).unwrap();
        draft.envelope.kind = lineage_proof::log::Kind::Message;
        self.append(draft, Set::default(), Set::default());
    }

    /// Gives the status of the decision that it logs, whose id is `again-` and the target's.
    pub fn review(&mut self, target: &str, by: (&str, &str), outcome: Outcome) -> Result<Option<Status>, Refusal> {
        let (origin, versions) = (origin(format!("review-{}", self.records.len()), by), self.versions.clone());
        let case = self.case(target);
        let draft = case.settle(versions.newest(), self, &origin, outcome, "We looked again".into())?;
        let again = match outcome {
            Outcome::Confirm => {
                case.proposal(&versions, self, format!("again-{target}").into(), (origin.at, today()))?
            }
            Outcome::Reject => None,
        };
        self.append(draft, Set::default(), Set::default());
        let Some((intent, proposal)) = again else { return Ok(None) };
        let tracked = Tracked::new(&self.state, versions.indexes());
        let (draft, _) = decide(versions.newest(), intent, &tracked, &proposal);
        let reads = tracked.into_reads();
        Ok(self.append(draft, reads, Set::default()).envelope.status)
    }
}

const CUSTOMER: (&str, &str) = ("customer", "user_x");
const SAM: (&str, &str) = ("support", "sam");

fn review_of(book: &Book, reader: &Reader, effect_id: &str) -> Json {
    let lineage = book.document(reader, Some(RowKey::new("Deal", "deal_42"))).unwrap().lineage;
    serde_json::to_value(&lineage.iter().find(|item| item.effect_id == effect_id).unwrap().review).unwrap()
}

#[test]
fn an_appeal_is_open_for_a_calendar_month_and_confirming_waives_the_window() {
    let (mut book, customer) = (deals(), Reader::new("customer", "user_x"));
    assert_eq!(review_of(&book, &customer, "e29"), Json::Null);
    assert_eq!(book.review("e29", SAM, Outcome::Confirm), Err(Refusal::NeverOpened));
    book.appeal("e29", CUSTOMER, "I was in hospital").unwrap();
    let open = json!({"state": "open", "due": "2027-02-28", "outcome": null, "waivable": ["refund_window"]});
    assert_covers(&review_of(&book, &customer, "e29"), &open);
    assert_eq!(book.appeal("e29", CUSTOMER, "Again").err(), Some(Refusal::AlreadyAppealed));
    assert_eq!(book.review("e29", SAM, Outcome::Confirm), Ok(Some(Status::Confirmed)));
    let settled = json!({"state": "settled", "due": "2027-02-28", "outcome": "confirm", "reason": "We looked again",
        "reviewer": {"id": {"withheld": true}}, "appeals": [{"statement": "I was in hospital"}],
        "decision": {"status": "confirmed", "concerns": "e29", "proposer": {"id": "user_x"}, "params": {"amount": 50}}});
    assert_covers(&review_of(&book, &customer, "e29"), &settled);
    let hidden = json!({"reason": {"withheld": true}, "appeals": [{"statement": {"withheld": true}}]});
    assert_covers(&review_of(&book, &Reader::new("executor", "erik"), "e29"), &hidden);
    assert_eq!(book.review("e29", ("support", "sue"), Outcome::Confirm), Err(Refusal::Settled));
    assert_eq!(book.appeal("e29", ("executor", "erik"), "Once more").err(), Some(Refusal::Overturned));
    assert_eq!(book.appeal("again-e29", CUSTOMER, "More").err(), Some(Refusal::IsOutcome));
}

#[test]
fn only_what_may_be_waived_is_waived() {
    let mut book = deals();
    // The referral's window has closed since, and 600 no longer fits the price.
    assert_eq!(book.case("e17").waivable(&book.versions), ["small_refund"]);
    assert_eq!(book.review("e17", SAM, Outcome::Confirm), Ok(Some(Status::Rejected)));
    let told = json!({"referred": true, "due": "2026-05-20", "decision": {"failedCheck": "refund_window"}});
    assert_covers(&review_of(&book, &auditor(), "e17"), &told);
    book.appeal("e4", CUSTOMER, "It is worth it").unwrap();
    assert_eq!(book.review("e4", SAM, Outcome::Confirm), Ok(Some(Status::Rejected)));
    book.appeal("e29", CUSTOMER, "Please").unwrap();
    book.add_version(&DEALS.replace("waivable: true", "waivable: false"));
    assert_eq!(book.review("e29", SAM, Outcome::Confirm), Ok(Some(Status::Rejected)));
}

#[test]
fn a_reviews_decision_is_never_referred_again() {
    let mut book = deals();
    book.appeal("e29", CUSTOMER, "Please").unwrap();
    book.add_version(&DEALS.replace("amount <= 500", "amount <= 5"));
    assert_eq!(book.review("e29", SAM, Outcome::Confirm), Ok(Some(Status::Rejected)));
}

#[test]
fn nobody_reviews_their_own_proposal_or_without_the_right() {
    let mut book = deals();
    assert_eq!(book.review("e17", ("support", "user_x"), Outcome::Reject), Err(Refusal::OwnProposal));
    assert_eq!(book.review("e17", ("auditor", "audrey"), Outcome::Reject), Err(Refusal::Role));
    assert_eq!(book.review("e17", SAM, Outcome::Reject), Ok(None));
    book.appeal("e17", CUSTOMER, "You did not hear me").unwrap();
    assert_covers(
        &review_of(&book, &auditor(), "e17"),
        &json!({"state": "open", "due": "2027-02-28", "outcome": null}),
    );
}

#[test]
fn confirming_a_standing_decision_does_not_repeat_it() {
    let mut book = deals();
    book.appeal("e18", CUSTOMER, "Check this").unwrap();
    assert_eq!(book.review("e18", SAM, Outcome::Confirm), Ok(None));
}

const LIMITS: &str = "
domain: limits
entities: {Spend: {fields: {amount: number}}}
roles:
  user: {can: [spend], sees: {Spend: {rows: all, fields: all}}}
  support: {reviews: true, reverses: true}
  auditor: {audits: true}
intents:
  spend:
    params: {amount: number}
    conditions: [{name: limit, check: 'sum(s.amount for s in Spend) + amount <= 100', waivable: true}]
    effects: [{add: Spend, set: {amount: amount}}]
";

/// `a` spends 10 and `b` 80, so `c`, which wants 50, is refused and then waived.
fn waived() -> Book {
    let mut book = Book::new(LIMITS);
    for (id, amount) in [("a", 10), ("b", 80), ("c", 50)] {
        book.take(&json!({"id": id, "user": "u", "role": "user", "intent": "spend", "params": {"amount": amount}}));
    }
    book.appeal("c", ("user", "u"), "Please").unwrap();
    assert_eq!(book.review("c", SAM, Outcome::Confirm), Ok(Some(Status::Confirmed)));
    book
}

#[test]
fn a_replay_keeps_the_waiver_unless_the_original_now_passes() {
    let book = waived();
    let flips = |without: &str| {
        let question = Question { subject: None, without: vec![without.into()], mode: Mode::Replay };
        book.settle(|held| held.replay(&question)).flipped
    };
    assert_covers(&flips("a"), &json!([]));
    let once = json!([{"effectId": "c", "to": "confirmed"}, {"effectId": "again-c", "failedCheck": "review"}]);
    assert_covers(&flips("b"), &once);
}

#[test]
fn a_reversal_leaves_the_refusal_refused_and_the_waiver_standing() {
    let mut book = waived();
    book.take(&json!({"id": "r1", "user": "sam", "role": "support", "reverse": "b"}));
    assert_eq!(["b", "c", "again-c"].map(|id| book.stands(&id.into())), [false, false, true]);
    book.take(&json!({"id": "r2", "user": "sam", "role": "support", "reverse": "again-c"}));
    assert!(!book.row(&RowKey::new("Spend", "again-c")).unwrap().is_live());
}

#[test]
fn the_month_runs_from_the_day_in_the_domains_zone() {
    let book = deals();
    for (zone, midnight, expected) in [
        ("UTC", "2028-01-31T00:00:00Z", "2028-02-29"),
        ("Europe/Berlin", "2027-03-01T00:00:00+01:00", "2027-04-01"),
        ("America/Los_Angeles", "2027-12-31T00:00:00-08:00", "2028-01-31"),
        ("Pacific/Kiritimati", "2027-03-01T00:00:00+14:00", "2027-04-01"),
        ("Pacific/Honolulu", "2027-02-28T00:00:00-10:00", "2027-03-28"),
    ] {
        let (origin, today) = (origin("appeal".into(), CUSTOMER), midnight.parse().unwrap());
        let appeal = book.case("e29").appeal(book.versions.newest(), &book, &origin, today, "Why".into()).unwrap();
        assert_eq!(due(&appeal, zone, Default::default()).to_string(), expected, "{zone}");
    }
}
