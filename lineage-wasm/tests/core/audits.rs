//! An operator who holds the key can sign anything. Each such lie is caught by the audit, and by a row's page.

use lineage_audit::{Audit, Page, Report, Trust};
use lineage_proof::log::{Checkpoint, Entry, Kind, Leaf, SigningKey, genesis, merkle};
use lineage_proof::record::bundle::{Bundle, Cover, Run, RunItem};
use lineage_proof::record::{Closing, Draft, Status, Tag};
use lineage_proof::value::{Gap, RowKey, Time, Value};
use lineage_proof::verify::{Claim, Claims, KeySource, Standing, Verdict, Verified};

use crate::scenarios::{read, story};

pub fn key() -> SigningKey {
    SigningKey::new("test.example", &[7; 32]).unwrap()
}

/// Signs any drafts, each as a run of its own. A part that was erased is closed again.
pub fn sign(drafts: Vec<Draft>) -> Bundle {
    sign_at(drafts.into_iter().map(|draft| (draft, Time::default())).collect())
}

/// As [`sign`], with the time at which each is logged.
pub fn sign_at(drafts: Vec<(Draft, Time)>) -> Bundle {
    let domain = drafts[0].0.envelope.domain.clone();
    let (mut previous, mut leaves, mut runs) = (genesis(), Vec::new(), Vec::new());
    for (index, (draft, logged)) in (0..).zip(drafts) {
        let (record, sealed) = Verified::seal(draft, index, [index as u8; 16], logged);
        let sealed = sealed.close(|position| record.parts[position].closed).unwrap();
        let entry = Entry::of_record(index, previous, record.digest, record.envelope.rules.unwrap_or(record.digest));
        leaves.push(Leaf::new(record.kind(), record.envelope.domain.clone(), record.digest, entry.entry_hash).hash());
        runs.push(Run { start: index, height: 0, previous, proof: Vec::new(), items: vec![RunItem::Record(sealed)] });
        previous = entry.entry_hash;
    }
    let size = leaves.len() as u64;
    for run in &mut runs {
        let path = merkle::inclusion_path(run.start..run.start + 1, size);
        run.proof =
            path.into_iter().map(|range| merkle::root(&leaves[range.start as usize..range.end as usize])).collect();
    }
    let cover = Cover { domain, role: "auditor".into(), ..Cover::default() };
    Bundle {
        checkpoint: Checkpoint::sign(&key(), size, merkle::root(&leaves)).note,
        cover,
        consistency: Vec::new(),
        runs,
    }
}

/// Entry `n` is the decision `e{n}`.
pub fn invest() -> Vec<Draft> {
    story("invest").records.iter().map(|record| record.draft.clone()).collect()
}

pub fn set(draft: &mut Draft, tag: Tag, name: &str, value: Value) {
    draft.parts.iter_mut().find(|part| part.label.tag == tag && part.label.name == name).unwrap().value = value;
}

pub fn audit(bundle: &Bundle) -> Report {
    let mut audit =
        Audit::new(&bundle.cover.domain, Trust::given(key().verifier()).admit(bundle).unwrap(), KeySource::Given);
    let stopped = audit.take(bundle).err();
    audit.finish(stopped.map(Into::into))
}

pub fn page(drafts: Vec<Draft>, account: &str) -> Claims {
    let row = RowKey::new("Account", account);
    let items = (0..)
        .zip(&drafts)
        .filter(|(_, draft)| draft.links().any(|link| link.row == row))
        .map(|(index, _)| index)
        .collect();
    let mut bundle = sign(drafts);
    bundle.cover.items = items;
    let proved = lineage_audit::Proved::of(&mut Trust::given(key().verifier()), &bundle, "invest", None).unwrap();
    Page::of(proved, Some(row), KeySource::Given).map_or_else(Claims::from, |page| page.claims)
}

#[track_caller]
pub fn assert_fails(claims: &Claims, claim: Claim, entry: u64, words: &str) {
    let fault = claims.fault().expect("nothing failed");
    assert_eq!((fault.claim, fault.entry), (claim, Some(entry)), "{fault}");
    assert!(fault.reason.contains(words), "{fault}");
}

#[track_caller]
fn assert_caught(entry: u64, words: &str, lie: impl Fn(&mut Vec<Draft>)) {
    let mut drafts = invest();
    lie(&mut drafts);
    assert_fails(&audit(&sign(drafts.clone())).claims, Claim::Replayed, entry, words);
    assert_fails(&page(drafts, "acc_anna"), Claim::Replayed, entry, words);
}

#[test]
fn an_honest_log_is_replayed_whole() {
    let report = audit(&sign(invest()));
    assert_eq!((report.verdict, report.counts.replayed, report.counts.reversals), (Verdict::Verified, 34, 3));
    assert_eq!(page(invest(), "acc_anna").get(Claim::Replayed).standing, Standing::Holds);
}

#[test]
fn a_false_verdict() {
    assert_caught(11, "verdict", |drafts| drafts[11].envelope.status = Some(Status::Confirmed));
    assert_caught(19, "verdict", |drafts| set(&mut drafts[19], Tag::Param, "amount", 5.into()));
}

#[test]
fn a_false_value_read() {
    assert_caught(19, "cash", |drafts| set(&mut drafts[19], Tag::Read, "cash", 1.into()));
}

#[test]
fn a_false_change() {
    assert_caught(2, "cash", |drafts| set(&mut drafts[2], Tag::After, "cash", 9_000.into()));
    assert_caught(2, "change", |drafts| drafts[2].push(Tag::After, 0, "status", Value::text("closed")));
}

#[test]
fn a_stale_domain_version() {
    assert_caught(35, "not in force", |drafts| {
        let mut book = story("invest");
        book.add_version(&read("public/demo/invest.yaml").replace("< 80", "< 70"));
        drafts.insert(34, book.records[35].draft.clone());
    });
}

#[test]
fn lies_that_only_the_whole_log_shows() {
    let caught = |claim, entry, words, lie: &dyn Fn(&mut Draft)| {
        let mut drafts = invest();
        lie(&mut drafts[entry as usize]);
        assert_fails(&audit(&sign(drafts)).claims, claim, entry, words);
    };
    let total = Value::List(vec![999.into(), 0.into(), Value::List(Vec::new())]);
    caught(Claim::Replayed, 11, "aggregate", &|draft| set(draft, Tag::Total, "", total.clone()));
    caught(Claim::Replayed, 29, "its rules give", &|draft| draft.parts.retain(|part| part.label.tag != Tag::Fallen));
    caught(Claim::NoGaps, 12, "link", &|draft| {
        set(draft, Tag::Row, "Account", Value::List(vec![Value::text("acc_anna"), 10.into()]))
    });
    caught(Claim::Replayed, 2, "no erasure", &|draft| set(draft, Tag::Param, "amount", Value::ERASED));
    let nameless = Value::List(vec![Value::ERASED, Value::Null]);
    caught(Claim::Replayed, 1, "no erasure", &|draft| set(draft, Tag::Put, "Account", nameless.clone()));
    caught(Claim::Replayed, 2, "already has its id", &|draft| {
        draft.parts[0].value = Value::List([&[Value::text("e1")], &draft.parts[0].value.items()[1..]].concat());
    });
    caught(Claim::Replayed, 16, "no review", &|draft| draft.note(Tag::Target, Value::text("e11")));
    caught(Claim::Replayed, 15, "of its kind", &|draft| draft.envelope.kind = Kind::Appeal);
    caught(Claim::Replayed, 12, "the day", &|draft| draft.envelope.at = "2026-04-18T09:00:00Z".parse().unwrap());
}

#[test]
fn what_is_owed_must_be_sent() {
    let closed = |tag, closing| {
        let at = invest()[5].parts.iter().position(|part| part.label.tag == tag).unwrap();
        let mut bundle = sign(invest());
        let RunItem::Record(sealed) = &mut bundle.runs[5].items[0] else { panic!() };
        *sealed = sealed.close(|position| (position == at).then_some(closing)).unwrap();
        audit(&bundle).claims
    };
    assert_fails(&closed(Tag::Param, Closing::Withheld), Claim::Complete, 5, "owed");
    assert_fails(&closed(Tag::Param, Closing::Erased), Claim::Complete, 5, "no logged erasure");
    assert_fails(&closed(Tag::Proposer, Closing::Erased), Claim::Intact, 5, "no erasure may take");

    let mut drafts = invest();
    set(&mut drafts[2], Tag::After, "cash", Value::Gap(Gap::Unloaded));
    assert_fails(&page(drafts, "acc_anna"), Claim::Complete, 2, "owed");

    let mut bundle = sign(invest());
    let RunItem::Record(sealed) = &bundle.runs[31].items[0] else { panic!() };
    let leaf = Leaf::new(Kind::Decision, "invest".into(), sealed.digest(), bundle.runs[32].previous);
    bundle.runs[31].items[0] = RunItem::Leaf(leaf);
    assert_fails(&audit(&bundle).claims, Claim::NoGaps, 31, "not sent");
    bundle.runs.truncate(20);
    assert_fails(&audit(&bundle).claims, Claim::NoGaps, 20, "not sent");
    bundle.runs.remove(7);
    assert_fails(&audit(&bundle).claims, Claim::NoGaps, 7, "in its place");
}

#[test]
fn a_newer_record_is_not_checked_and_not_tampered() {
    let mut drafts = invest();
    drafts[20].envelope.v = 3;
    assert_eq!(audit(&sign(drafts)).verdict, Verdict::Unchecked);

    let mut drafts = invest();
    let later = drafts[0].envelope.definition.as_ref().unwrap().get().replacen('{', r#"{"later":1,"#, 1);
    drafts[0].envelope.definition = serde_json::value::RawValue::from_string(later).ok();
    assert_eq!(audit(&sign(drafts)).verdict, Verdict::Unchecked);

    let mut drafts = invest();
    drafts[0].envelope.v = 3;
    let error =
        lineage_audit::Proved::of(&mut Trust::given(key().verifier()), &sign(drafts), "invest", None).unwrap_err();
    assert_eq!(error.claims().verdict(), Verdict::Unchecked, "{error}");
}

#[test]
fn a_false_review() {
    let mut book = story("deals");
    book.appeal("e29", ("customer", "user_x"), "I was away").unwrap();
    book.review("e29", ("support", "sam"), lineage_rules::review::Outcome::Confirm).unwrap();
    let signed = |entry: usize, lie: &dyn Fn(&mut Draft)| {
        let mut drafts: Vec<_> = book.records.iter().map(|record| record.draft.clone()).collect();
        lie(&mut drafts[entry]);
        let mut bundle = sign(drafts);
        bundle.cover.items = vec![29];
        bundle
    };
    let page = |bundle: Bundle| {
        let proved = lineage_audit::Proved::of(&mut Trust::given(key().verifier()), &bundle, "deals", None).unwrap();
        Page::of(proved, None, KeySource::Given).map_or_else(Claims::from, |page| page.claims)
    };
    assert_eq!(audit(&signed(33, &|_| {})).verdict, Verdict::Verified);
    assert!(page(signed(33, &|_| {})).fault().is_none());
    let by_executor = signed(33, &|draft| draft.envelope.role = Some("executor".into()));
    assert_fails(&audit(&by_executor).claims, Claim::Replayed, 33, "may not review");
    let by_proposer = signed(33, &|draft| set(draft, Tag::Proposer, "", Value::text("user_x")));
    assert_fails(&audit(&by_proposer).claims, Claim::Replayed, 34, "own proposer");
    let paid_more = signed(34, &|draft| set(draft, Tag::After, "amount", 60.into()));
    assert_fails(&page(paid_more), Claim::Replayed, 34, "change");
    let asked_more =
        signed(34, &|draft| [Tag::Param, Tag::After].into_iter().for_each(|tag| set(draft, tag, "amount", 60.into())));
    assert_fails(&audit(&asked_more).claims, Claim::Replayed, 34, "not the proposal");
    assert_fails(&page(asked_more), Claim::Replayed, 34, "not the proposal");
    let other_deal = signed(34, &|draft| {
        let deal = draft.parts.iter_mut().find(|part| part.label.tag.is_identity() && part.label.slot == 0).unwrap();
        deal.value = Value::List([&[Value::text("deal_other")], &deal.value.items()[1..]].concat());
        set(draft, Tag::After, "deal", Value::text("deal_other"));
    });
    assert_fails(&page(other_deal), Claim::Replayed, 34, "not the proposal");
}
