//! Lies in which a part that was not sent could pass for a fact that is not so.

mod newer;

use lineage_audit::{CheckError, Page, Subject};
use lineage_explain::document::Options;
use lineage_proof::record::bundle::Bundle;
use lineage_proof::record::{Closing, Draft, Status, Tag};
use lineage_proof::value::{RowKey, Value};
use lineage_proof::verify::{Claim, Claims, Standing, Verdict, Verified};
use lineage_rules::access::{Confinement, Reader};
use lineage_rules::erasure::Scope;
use lineage_rules::review::Outcome;
use serde_json::json;

use crate::audits::{assert_fails, audit, page, set, sign};
use crate::book::{Book, auditor};
use crate::relay::{Log, close};
use crate::scenarios::story;

fn ben() -> Reader {
    Reader::new("investor", "ben")
}

fn withhold(bundle: &mut Bundle, tags: &[Tag]) -> bool {
    bundle.runs.iter_mut().for_each(|run| close(run, Closing::Withheld, |_, part| tags.contains(&part.label.tag)));
    true
}

fn claims(opened: Result<Page, CheckError>) -> Claims {
    opened.map_or_else(|error| error.claims(), |page| page.claims)
}

#[test]
fn a_reversal_with_its_target_withheld_leaves_no_decision_plainly_confirmed() {
    let log = Log::new(story("invest"));
    for subject in [Subject::Row(RowKey::new("Account", "acc_ben")), Subject::Decision("e24".into())] {
        let honest = log.open(&ben(), &subject, &|_, _| true).unwrap().shown.document(Options::default());
        let relayed = log.open(&ben(), &subject, &|_, bundle| withhold(bundle, &[Tag::Target, Tag::Fallen])).unwrap();
        let relayed = relayed.shown.document(Options::default());
        let pairs = honest.lineage.iter().zip(&relayed.lineage);
        let hidden: Vec<_> =
            pairs.filter(|(honest, _)| honest.status == Status::Reversed).map(|(_, item)| item).collect();
        assert!(!hidden.is_empty());
        for item in hidden {
            assert!(item.may_be_reversed_by.is_some(), "{}", item.effect_id);
            assert_eq!(item.explanation[1], "A reversal that you are not shown in full may concern this.");
        }
        assert!(honest.lineage.iter().all(|item| item.may_be_reversed_by.is_none()));
        let of_auditor = claims(log.open(&auditor(), &subject, &|_, bundle| withhold(bundle, &[Tag::Fallen])));
        assert_eq!(of_auditor.fault().unwrap().claim, Claim::Complete);
    }
}

#[test]
fn an_appeal_with_its_target_withheld_fails_the_row() {
    let mut book = story("invest");
    let appeal = book.appeal("e19", ("investor", "anna"), "Please look again").unwrap();
    let (log, account) = (Log::new(book), Subject::Row(RowKey::new("Account", "acc_anna")));
    let only_appeal = |_, bundle: &mut Bundle| {
        let runs = bundle.runs.iter_mut().filter(|run| run.start == appeal.index);
        runs.for_each(|run| close(run, Closing::Withheld, |_, part| part.label.tag == Tag::Target));
        true
    };
    let claims = claims(log.open(&Reader::new("investor", "anna"), &account, &only_appeal));
    assert_fails(&claims, Claim::Complete, appeal.index, "owed");
}

/// Ben is erased, and then Anna withdraws. Gives the records, of which her withdrawal is the last.
fn after_an_erasure() -> Vec<Draft> {
    let mut book = story("invest");
    assert!(book.erase(Scope::User("ben".into())) > 0);
    withdraw(&mut book, "anna");
    book.records.iter().map(|record| record.draft.clone()).collect()
}

fn withdraw(book: &mut Book, user: &str) {
    let (id, params) = (format!("late-{}", book.records.len()), json!({"account": format!("acc_{user}"), "amount": 1}));
    let at = "2026-06-01T09:00:00Z";
    book.take(&json!({"id": id, "user": user, "role": "investor", "intent": "withdraw", "params": params, "at": at}));
}

#[test]
fn a_value_sealed_as_erased_needs_the_erasure_that_took_it() {
    assert_eq!(audit(&sign(after_an_erasure())).verdict, Verdict::Verified);
    for tag in [Tag::Read, Tag::After] {
        let mut drafts = after_an_erasure();
        let last = drafts.len() - 1;
        set(&mut drafts[last], tag, "cash", Value::ERASED);
        assert_fails(&audit(&sign(drafts.clone())).claims, Claim::Replayed, last as u64, "no erasure destroyed it");
        assert_fails(&page(drafts, "acc_anna"), Claim::Replayed, last as u64, "no erasure destroyed it");
    }
}

#[test]
fn a_total_sealed_as_erased_fails_an_audit_and_is_not_replayed_on_a_page() {
    let mut book = story("invest");
    book.erase(Scope::User("ben".into()));
    let grant = json!({"account": "acc_anna", "agentId": "bot_9", "maxAmount": 9, "dailyLimit": 9, "assets": ["stock"], "expiresAt": "2027-01-01T00:00:00Z"});
    book.take(
        &json!({"id": "grant", "user": "anna", "role": "investor", "intent": "delegate_to_agent", "params": grant}),
    );
    let params = json!({"account": "acc_anna", "asset": "stock", "amount": 1});
    let intent = "agent_execute_preapproved_order";
    book.take(&json!({"id": "late", "user": "bot_9", "role": "agent", "intent": intent, "params": params}));
    let mut drafts: Vec<_> = book.records.iter().map(|record| record.draft.clone()).collect();
    let last = drafts.len() - 1;
    set(&mut drafts[last], Tag::Total, "", Value::ERASED);
    assert_fails(&audit(&sign(drafts.clone())).claims, Claim::Replayed, last as u64, "aggregate");
    let replayed = page(drafts, "acc_anna").get(Claim::Replayed).clone();
    assert_eq!(replayed.standing, Standing::NotChecked);
    assert!(replayed.reason.contains("says that a value had been erased"), "{}", replayed.reason);
}

#[test]
fn an_erasure_excuses_only_the_records_that_come_after_it() {
    let mut book = crate::law::wallets();
    book.erase(Scope::User("bob".into()));
    crate::law::pay(&mut book, "late", "bob", "bob");
    let mut drafts: Vec<_> = book.records.iter().map(|record| record.draft.clone()).collect();
    let last = drafts.len() - 1;
    assert!(drafts[last].tagged(Tag::Read).any(|part| part.value == Value::ERASED));
    assert_eq!(audit(&sign(drafts.clone())).verdict, Verdict::Verified);
    let wallet = RowKey::new("Wallet", "bob");
    let honest = Log::new(book).open(&auditor(), &Subject::Row(wallet.clone()), &|_, _| true).unwrap();
    assert!(honest.claims.holds(Claim::Replayed) && honest.shown.doubts.is_empty());

    // The same reading, logged while the value was still there.
    drafts.swap(last - 1, last);
    let link = drafts[last].parts.iter().find(|part| part.row().as_ref() == Some(&wallet)).unwrap().value.clone();
    set(&mut drafts[last - 1], Tag::Row, "Wallet", link);
    assert_fails(&audit(&sign(drafts)).claims, Claim::Replayed, last as u64 - 1, "no erasure destroyed it");
}

#[test]
fn no_gaps_does_not_hold_with_no_link_checked() {
    let (log, decision) = (Log::new(story("invest")), Subject::Decision("e19".into()));
    let anna = Reader::new("investor", "anna");
    assert!(claims(log.open(&anna, &decision, &|_, _| true)).holds(Claim::NoGaps));

    let said_confined = |request, bundle: &mut Bundle| {
        bundle.cover.confined = true;
        request == 0
    };
    let confined = Reader { within: Some(Confinement::Decision("e19".into())), ..anna.clone() };
    let no_rows = |_, bundle: &mut Bundle| withhold(bundle, &[Tag::Row, Tag::Put]);
    for opened in [
        log.open(&anna, &decision, &said_confined),
        log.open(&confined, &decision, &|_, _| true),
        log.open(&anna, &decision, &no_rows),
    ] {
        let links = claims(opened).get(Claim::NoGaps).clone();
        assert_eq!(links.standing, Standing::NotChecked);
        assert!(links.reason.contains("no link was checked"), "{}", links.reason);
    }
    assert_fails(&claims(log.open(&auditor(), &decision, &no_rows)), Claim::Complete, 19, "owed");
    // Anna did not send e4, so only one of its rows can be the reason why she is shown it.
    assert_fails(
        &claims(log.open(&anna, &Subject::Decision("e4".into()), &no_rows)),
        Claim::Complete,
        4,
        "tie it to a row",
    );
}

#[test]
fn the_role_is_named_as_the_servers_word_and_must_stay_the_same() {
    let (log, decision) = (Log::new(story("invest")), Subject::Decision("e19".into()));
    let as_agent = |only: Option<usize>| {
        claims(log.open(&auditor(), &decision, &|request, bundle| {
            if only.is_none_or(|only| only == request) {
                bundle.cover.role = "agent".into();
            }
            true
        }))
    };
    assert!(as_agent(None).get(Claim::Complete).reason.ends_with("That agent is your role is the server's word."));
    assert_fails(&as_agent(Some(1)), Claim::Complete, 19, "different readers");
}

#[test]
fn a_decision_that_leaves_out_its_readings_is_not_taken_as_stated() {
    let mut drafts = after_an_erasure();
    let last = drafts.len() - 1;
    drafts[last].parts.retain(|part| part.label.tag != Tag::Read);
    set(&mut drafts[last], Tag::After, "cash", 999_999.into());
    assert_fails(&page(drafts, "acc_anna"), Claim::Replayed, last as u64, "leaves out");
}

#[test]
fn a_waiver_needs_a_review() {
    let mut book = story("deals");
    book.appeal("e29", ("customer", "user_x"), "I was away").unwrap();
    book.review("e29", ("support", "sam"), Outcome::Confirm).unwrap();
    let mut again = book.records.last().unwrap().draft.clone();
    again.parts.retain(|part| part.label.tag != Tag::Target);
    let (unreviewed, _) = Verified::seal(again, 99, [1; 16], Default::default());
    assert_eq!(crate::book::replays(&book.versions, &unreviewed).unwrap_err().claim, Claim::Replayed);
}
