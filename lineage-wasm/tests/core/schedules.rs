//! Versions that take effect at a set time: which is in force, who is shown which, and what readers check.

use lineage_audit::{Page, Trust};
use lineage_proof::log::Digest;
use lineage_proof::record::Draft;
use lineage_proof::value::Time;
use lineage_proof::verify::{Claim, Claims, KeySource, Verdict, Verified};
use lineage_rules::domain::{Domain, DomainFile, Schedule, Version};
use lineage_rules::engine::{MemoryState, Origin, Proposal, decide};

use crate::audits::{audit, key, sign_at};

fn time(second: u64) -> Time {
    Time::from_nanos(i128::from(second) * 1_000_000_000).unwrap()
}

fn source(limit: u64, effective: Option<u64>) -> String {
    let effective = effective.map(|second| format!("effective: {}", time(second))).unwrap_or_default();
    format!(
        "domain: shop\nedition: 2\n{effective}
entities:
  Order: {{fields: {{amount: number, buyer: text}}}}
roles:
  clerk: {{can: [order]}}
  auditor: {{audits: true}}
intents:
  order:
    params: {{amount: number, buyer: text}}
    conditions:
      - {{name: small, check: amount <= {limit}}}
      - {{name: first, check: 'count(o for o in Order where o.buyer = buyer) = 0'}}
"
    )
}

fn domain(source: &str) -> Domain {
    DomainFile::parse(source).unwrap_or_else(|problem| panic!("{problem}")).domain
}

/// Each version is the second at which it was added, and its `effective`.
fn schedule(versions: &[(u64, Option<u64>)]) -> Schedule {
    let mut schedule = None;
    for (index, (added, effective)) in (0..).zip(versions) {
        let version = Version {
            index,
            digest: Digest::default(),
            logged: Default::default(),
            domain: domain(&source(index, *effective)),
        };
        schedule = Some(Schedule::extended(schedule.as_ref(), version, time(*added)));
    }
    schedule.unwrap()
}

/// Every schedule of three versions on a small grid, against a walk through its seconds.
#[test]
fn a_version_is_shown_if_and_only_if_it_has_been_in_force() {
    let choices = [None, Some(3), Some(5), Some(7)];
    for code in 0..64 {
        let versions: Vec<_> = (0..3).map(|at| (2 * at as u64, choices[(code >> (2 * at)) & 3])).collect();
        let in_force_at = |second: u64| {
            let is_due = |(added, effective): &(u64, Option<u64>)| *added.max(&effective.unwrap_or(0)) <= second;
            versions.iter().rposition(is_due).map(|position| position as u64)
        };
        let walk = |seconds: std::ops::RangeInclusive<u64>| {
            let mut seen: Vec<_> = seconds.filter_map(in_force_at).collect();
            seen.dedup();
            seen
        };
        let schedule = schedule(&versions);
        for now in 4..9 {
            let shown = schedule.in_force(time(now));
            let shown: Vec<_> = shown.iter().flat_map(|shown| shown.all()).map(|version| version.index).collect();
            assert_eq!(shown, walk(0..=now), "{versions:?} at {now}");
            let waiting = schedule.waiting(time(now)).into_iter().map(|version| version.index);
            assert_eq!(shown.into_iter().chain(waiting).collect::<Vec<_>>(), walk(0..=9), "{versions:?} at {now}");
        }
    }
}

#[test]
fn a_version_that_waits_must_fit_any_rows() {
    let problem = |schedule: &Schedule, source: String| schedule.admits_waiting(&domain(&source), time(1)).err();
    let plain = schedule(&[(0, None)]);
    let later = source(1, Some(9));
    let wider = source(1, Some(5)).replace("fields: {", "fields: {note: text, ");
    assert_eq!(problem(&plain, wider.clone()), None);
    let dropped = problem(&plain, later.replace("fields: {amount: number, ", "fields: {")).unwrap();
    assert_eq!(dropped.pointer, "/entities/Order/fields/amount");
    let personal = later.replace("buyer: text}}", "buyer: {type: text, personal: true}}}");
    assert!(problem(&plain, personal).unwrap().message.contains("indexed field"));

    let waiting = Version { index: 1, digest: Digest::default(), logged: Default::default(), domain: domain(&wider) };
    let both = Schedule::extended(Some(&plain), waiting, time(0));
    let narrower = problem(&both, later).unwrap().to_string();
    assert!(narrower.contains("waits in entry 1") && !narrower.contains("note"), "{narrower}");
    assert_eq!(problem(&both, source(1, Some(5))), None, "it replaces the one that waits");
}

#[test]
fn edition_1_has_neither_key_and_a_time_needs_its_zone() {
    let refusal = |source: String| DomainFile::parse(&source).err().unwrap().to_string();
    assert!(refusal(source(1, Some(5)).replace("edition: 2", "")).contains("edition 1 has no `effective`"));
    let adding = source(1, None).replace("audits: true", "addsRules: true");
    assert!(domain(&adding).role("auditor").unwrap().adds_rules);
    assert!(refusal(adding.replace("edition: 2", "")).contains("edition 1 has no `addsRules`"));
    let date = refusal(source(1, Some(0)).replace("T00:00:00Z", ""));
    assert!(date.starts_with("line 3") && date.contains("with a zone"), "{date}");
}

/// Entry 0 is a version, entry 1 one that takes effect at second 10, and entry 2 an order that `used` one of them.
fn log(used: usize, second: u64) -> Vec<(Draft, Time)> {
    let drafts = [source(100, None), source(50, Some(10))].map(|source| domain(&source).draft(time(0), None, None));
    let (record, _) = Verified::seal(drafts[used].clone(), used as u64, [used as u8; 16], time(0));
    let version = Version::of(&record).unwrap();
    let intent = version.intent("order").unwrap();
    let origin = Origin { effect_id: "e2".into(), role: Some("clerk".into()), at: time(1), ..Origin::default() };
    let params = intent.read_params(&serde_json::json!({"amount": 70, "buyer": "ann"})).unwrap();
    let proposal = Proposal { origin, params, today: time(0), waiver: None };
    let (order, _) = decide(&version, intent, &MemoryState::new(&version.indexes), &proposal);
    drafts.into_iter().map(|draft| (draft, time(0))).chain([(order, time(second))]).collect()
}

fn page(log: Vec<(Draft, Time)>, withheld: Option<u64>) -> Claims {
    let mut bundle = sign_at(log);
    bundle.cover.items = vec![2];
    bundle.runs.retain(|run| Some(run.start) != withheld);
    let proved = lineage_audit::Proved::of(&mut Trust::given(key().verifier()), &bundle, "shop", None).unwrap();
    Page::of(proved, None, KeySource::Given).map_or_else(Claims::from, |page| page.claims)
}

#[test]
fn a_record_must_use_the_version_in_force_when_it_was_logged() {
    for (used, second) in [(0, 9), (1, 10)] {
        assert_eq!(audit(&sign_at(log(used, second))).verdict, Verdict::Verified);
        assert!(page(log(used, second), None).holds(Claim::Replayed));
    }
    for (used, second) in [(1, 9), (0, 10)] {
        for claims in [audit(&sign_at(log(used, second))).claims, page(log(used, second), None)] {
            let fault = claims.fault().expect("nothing failed");
            assert_eq!((fault.claim, fault.entry), (Claim::Replayed, Some(2)));
            assert!(fault.reason.contains("not in force"), "{fault}");
        }
    }
}

#[test]
fn a_page_says_that_a_version_could_have_been_withheld() {
    let fooled = page(log(0, 10), Some(1));
    assert!(
        fooled.get(Claim::Replayed).reason.contains("no other version of the rules was in force is the server's word")
    );
    assert!(
        fooled.get(Claim::Complete).reason.contains("rules of entry 0. That those are in force is the server's word")
    );
    assert!(page(log(1, 9), Some(0)).fault().is_some(), "a version's own time needs no other version");
}
