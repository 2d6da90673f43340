//! An operator who holds the key can log any step in a case, and any erasure. The audit catches each that broke a rule.

use lineage_audit::{Report, Subject};
use lineage_explain::rulebook::Rulebook;
use lineage_proof::log::Digest;
use lineage_proof::record::{Draft, Tag};
use lineage_proof::value::{Name, RowKey, Set, Time, Value};
use lineage_proof::verify::{Claim, Verdict};
use lineage_rules::access::Reader;
use lineage_rules::engine::Origin;
use lineage_rules::erasure::{Hold, Scope};
use lineage_rules::review::{Correction, Message, Outcome, Upload};
use serde_json::json;

use crate::audits::{assert_fails, audit, set, sign, sign_at};
use crate::book::Book;
use crate::relay::Log;

const LENDER: &str = include_str!("../../../tests/scenarios/lender.yaml");
const ANN: (&str, &str) = ("customer", "ann");
const RITA: (&str, &str) = ("reviewer", "rita");
const ROLF: (&str, &str) = ("reviewer", "rolf");

/// Entry 2 is `unscored`, which is referred, and entry 3 `large`, which is refused.
fn lender(keys: &str) -> Book {
    let mut book = Book::new(&format!("{LENDER}\n{keys}"));
    let requests = [
        ("open", "open", json!({"id": "acc", "name": "Ann"})),
        ("unscored", "apply", json!({"account": "acc", "amount": 10})),
        ("large", "apply", json!({"account": "acc", "amount": 7777, "score": 700})),
    ];
    for (id, intent, params) in requests {
        book.take(&json!({"id": id, "user": "ann", "role": "customer", "intent": intent, "params": params}));
    }
    book
}

impl Book {
    fn next(&self, (role, user): (&str, &str)) -> Origin {
        Book::origin(&json!({"id": format!("e{}", self.records.len()), "role": role, "user": user}))
    }

    fn log(&mut self, draft: Draft) {
        self.append(draft, Set::default(), Set::default());
    }

    fn drafts(&self) -> Vec<Draft> {
        self.records.iter().map(|record| record.draft.clone()).collect()
    }

    fn correct(&mut self, target: &str, by: (&str, &str), score: u64) {
        let correction =
            Correction { params: vec![("score".into(), score.into())], waives: false, reason: "Why".into() };
        let draft = self.case(target).correct(&self.versions, self, &self.next(by), Time::default(), &correction);
        self.log(draft.unwrap());
    }

    /// Logs a file, then its message.
    fn write(&mut self, target: &str, by: (&str, &str)) {
        let sha256 = hex::encode(Digest::of("abc").0).into();
        let upload = Upload { name: "a.txt".into(), size: 3, sha256, base64: "YWJj".into() };
        let message = Message { text: "Hello".into(), to: None, uploads: vec![upload] };
        let drafts =
            self.case(target).message(self.versions.newest(), self, &self.next(by), &message, &["file".into()]);
        drafts.unwrap().into_iter().for_each(|draft| self.log(draft));
    }

    fn hold(&mut self, scope: Scope) {
        self.log(Hold::draft(self.versions.newest(), &self.next(RITA), &scope, "Case 7".into()));
    }
}

fn audited(book: &Book) -> Report {
    audit(&sign(book.drafts()))
}

/// The book audits as it is, and fails at `entry` once the record in `changed` is changed.
#[track_caller]
fn assert_caught(book: &Book, changed: usize, lie: impl Fn(&mut Draft), entry: u64, words: &str) {
    assert_eq!(audited(book).claims.fault(), None);
    let mut drafts = book.drafts();
    lie(&mut drafts[changed]);
    assert_fails(&audit(&sign(drafts)).claims, Claim::Replayed, entry, words);
}

fn sent_by(user: &str) -> impl Fn(&mut Draft) {
    move |draft| set(draft, Tag::Proposer, "", Value::text(user))
}

fn in_role(role: &str) -> impl Fn(&mut Draft) {
    move |draft| draft.envelope.role = Some(role.into())
}

fn about(tag: Tag, decision: &str) -> impl Fn(&mut Draft) {
    move |draft| set(draft, tag, "", Value::text(decision))
}

/// The correction is entry 4, its review 5 and the new decision 6.
fn corrected() -> Book {
    let mut book = lender("secondReviewer: true");
    book.correct("unscored", RITA, 654);
    book.review("unscored", ROLF, Outcome::Confirm).unwrap();
    book
}

#[test]
fn a_correction_replays_and_its_decision_must_be_the_corrected_one() {
    let book = corrected();
    assert_eq!(audited(&book).counts.replayed, 4);
    let other = "not the proposal that was reviewed";
    assert_caught(&book, 4, |draft| set(draft, Tag::Corrected, "score", 599.into()), 6, other);
    assert_caught(&book, 4, |draft| draft.parts.retain(|part| part.label.tag != Tag::Corrected), 6, other);
    assert_caught(&book, 6, |draft| set(draft, Tag::Waiver, "", Value::List(vec![Value::text("small")])), 6, other);
    assert_caught(&book, 4, in_role("partner"), 4, "may not review");
    assert_caught(&book, 4, about(Tag::Target, "large"), 4, "may not overturn");
    assert_caught(&book, 4, sent_by("ann"), 6, "its own proposer");
    assert_caught(&book, 5, sent_by("rita"), 5, "second reviewer");
}

#[test]
fn a_page_shows_a_corrected_decision_only_with_its_correction() {
    let (reader, subject) = (Reader::new("customer", "ann"), Subject::Decision("unscored".into()));
    let log = Log::new(corrected());
    assert_eq!(log.open(&reader, &subject, &|_, _| true).unwrap().claims.verdict(), Verdict::Verified);
    let without_it = log.open(&reader, &subject, &|request, bundle| {
        bundle.runs.retain(|run| run.start != 4);
        request == 0
    });
    assert_fails(
        &without_it.map_or_else(|error| error.claims(), |page| page.claims),
        Claim::Replayed,
        6,
        "not the proposal",
    );
}

#[test]
fn nobody_settles_an_appeal_that_they_lodged_and_an_old_log_gets_a_note() {
    let mut book = lender("");
    let lodged = Origin { caller: Some(("rita".into(), "reviewer".into())), ..book.next(ANN) };
    book.log(
        book.case("large").appeal(book.versions.newest(), &book, &lodged, Time::default(), "Please".into()).unwrap(),
    );
    book.correct("large", ROLF, 800);
    book.review("large", ROLF, Outcome::Confirm).unwrap();
    let by_partner = Value::List(vec![Value::text("pat"), Value::text("partner")]);
    assert_caught(&book, 4, |draft| set(draft, Tag::Caller, "", by_partner.clone()), 4, "a role that may not");
    assert_caught(&book, 5, sent_by("rita"), 5, "lodged the appeal corrected");
    assert_caught(&book, 6, sent_by("rita"), 6, "lodged the appeal settled");

    let mut book = crate::reviews::deals();
    book.appeal("e29", ("support", "sue"), "He rang").unwrap();
    book.review("e29", ("support", "sam"), Outcome::Confirm).unwrap();
    assert!(audited(&book).self_settled.is_empty());
    let (mut drafts, review) = (book.drafts(), book.records.len() - 2);
    sent_by("sue")(&mut drafts[review]);
    let report = audit(&sign(drafts));
    assert_eq!((report.verdict, &report.self_settled[..]), (Verdict::Verified, &[review as u64][..]));
    assert!(report.claims.get(Claim::Replayed).reason.contains("settled their own appeal"));
}

#[test]
fn a_review_that_nobody_asked_for_needs_the_right_to_overturn() {
    let mut book = lender("");
    let origin = book.next(("manager", "mia"));
    book.log(book.case("large").overturn(book.versions.newest(), &book, &origin, "Why".into()).unwrap());
    assert_caught(&book, 4, in_role("reviewer"), 4, "may not overturn");
    assert_caught(&book, 4, in_role("partner"), 4, "may not review");
    assert_caught(&book, 4, |draft| draft.envelope.intent = Some("review".into()), 4, "not open");
    assert_caught(&book, 4, |draft| draft.parts.retain(|part| part.label.tag != Tag::Proposer), 4, "no reviewer");
    assert_caught(&book, 4, |draft| draft.parts.retain(|part| part.label.tag != Tag::Target), 4, "no decision");
}

#[test]
fn messages_and_assignments_are_in_an_open_case_and_a_file_is_the_one_described() {
    let mut book = lender("");
    book.write("unscored", RITA);
    book.log(book.case("unscored").claim(book.versions.newest(), &book.next(ROLF), None).unwrap());
    assert_caught(&book, 4, |draft| set(draft, Tag::Content, "", Value::text("eHl6")), 5, "not the file");
    assert_caught(&book, 5, about(Tag::Target, "large"), 5, "not open");
    assert_caught(&book, 5, in_role("partner"), 5, "may not review");
    assert_caught(&book, 6, about(Tag::Case, "large"), 6, "not open");
    assert_caught(&book, 6, in_role("customer"), 6, "may not review");
}

/// [`Book::erase`] heeds no limit, as an operator who went round the server would not.
#[test]
fn an_erasure_that_broke_a_hold_is_reported() {
    let (ann, bob) = (Scope::User("ann".into()), Scope::User("bob".into()));
    for held in [ann.clone(), Scope::Row(RowKey::new("Account", "acc"))] {
        let mut book = lender("");
        book.hold(held.clone());
        assert_caught(&book, 4, in_role("manager"), 4, "may not erase");
        book.erase(Scope::Decision("large".into()));
        assert_fails(&audited(&book).claims, Claim::Replayed, 5, "entry 3, which the hold e4 covered");

        let mut book = lender("");
        book.hold(held);
        let hold = Hold::of(&book.records[4]).unwrap();
        book.log(hold.release(book.versions.newest(), &book.next(RITA), None));
        book.hold(bob.clone());
        book.erase(ann.clone());
        book.hold(ann.clone());
        assert_caught(&book, 5, |draft| set(draft, Tag::Ends, "", Name::new("other").into()), 7, "the hold e4");
    }
}

#[test]
fn an_erasure_within_the_time_to_keep_is_reported() {
    let mut book = lender("retention: {keep: 1 month}");
    book.erase(Scope::Decision("large".into()));
    let logged_at = |time: &str| {
        let times = [Time::default(); 4].into_iter().chain([time.parse().unwrap()]);
        audit(&sign_at(book.drafts().into_iter().zip(times).collect()))
    };
    assert_fails(&logged_at("2026-05-14T23:59:59Z").claims, Claim::Replayed, 4, "kept until 2026-05-14");
    assert_eq!(logged_at("2026-05-15T00:00:00Z").claims.fault(), None);
}

#[test]
fn the_rules_page_tells_what_a_version_changed_about_cases_and_retention() {
    let rulebook = |keys| Rulebook::of(lender(keys).versions.newest(), true, "en");
    let changes =
        rulebook("secondReviewer: true\nretention: {keep: 90 days, erase: 5 years}").changes_since(&rulebook(""));
    let told = changes[0].after.join(" ");
    for words in ["a second reviewer", "at least 90 days", "at most 5 years"] {
        assert!(told.contains(words), "{told}");
    }
}
