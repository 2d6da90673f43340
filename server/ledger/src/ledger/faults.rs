//! The append path, with a failure at each of its statements. On PostgreSQL if `LINEAGE_TEST_POSTGRES` names a server.

use std::sync::Arc;

use lineage_audit::commit::{Commit, StoredObject};
use lineage_proof::log::{Digest, Entry, Kind, World};
use lineage_proof::record::Status;
use lineage_proof::value::Time;
use lineage_rules::domain::DomainFile;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::{Appended, Ledger, Location, Sender, Undo, now, random};
use crate::error::{Class, Result};
use crate::store::Store;
use crate::store::faulty::{Fuse, InjectedFault};

const INVEST: &str = include_str!("../../../../public/demo/invest.yaml");

struct Bench {
    location: Location,
    /// Its store fails when the fuse says so.
    ledger: Ledger,
    fuse: Fuse,
    _folder: TempDir,
}

fn sender(user: &str, role: &str, key: Option<&str>) -> Sender {
    Sender { user: Some(user.into()), role: Some(role.into()), key: key.map(Into::into), ..Sender::default() }
}

fn propose(ledger: &Ledger, sender: Sender, intent: &'static str, params: Json) -> Result<Appended> {
    ledger.write(move |batch| batch.propose("invest", &sender, intent, &params))
}

fn order(ledger: &Ledger, key: &str, amount: u32) -> Result<Appended> {
    let params = json!({"account": "acc", "asset": "bond", "amount": amount});
    propose(ledger, sender("bot", "agent", Some(key)), "agent_execute_preapproved_order", params)
}

fn add_version(ledger: &Ledger, source: &str) -> Result<()> {
    let domain = DomainFile::parse(source).unwrap().domain;
    ledger.write_alone(|batch| batch.add_version(&domain, None, None)).map(|added| assert!(added.is_ok()))
}

pub(super) fn new_database(server: &str) -> String {
    let name = format!("faults_{}", hex::encode(random::<8>().unwrap()));
    Store::open_postgres(&format!("{server}/postgres")).unwrap().run_script(&format!("CREATE DATABASE {name}"));
    format!("{server}/{name}")
}

impl Bench {
    fn new() -> Self {
        Self::on(std::env::var("LINEAGE_TEST_POSTGRES").ok().as_deref().map(new_database))
    }

    /// An account with a million in it, and an agent who may spend a thousand a day.
    fn on(database: Option<String>) -> Self {
        let (folder, fuse) = (TempDir::new().unwrap(), Fuse::default());
        let location = Location { database, ..Location::folder(folder.path()) };
        let Ledger { store, keyring, .. } = Ledger::open(&location).unwrap();
        let ledger = Ledger::over(Arc::into_inner(store).unwrap().with_fuse(fuse.clone()), keyring);
        add_version(&ledger, INVEST).unwrap();
        let mandate = json!({"account": "acc", "agentId": "bot", "maxAmount": 1000, "dailyLimit": 1000,
            "assets": ["bond"], "expiresAt": "2200-01-01T00:00:00Z"});
        for (intent, params) in [
            ("open_account", json!({"accountId": "acc", "name": "Anna"})),
            ("deposit", json!({"account": "acc", "amount": 1_000_000})),
            ("delegate_to_agent", mandate),
        ] {
            assert!(propose(&ledger, sender("anna", "investor", None), intent, params).unwrap().record.stands());
        }
        Self { location, ledger, fuse, _folder: folder }
    }

    /// Opens the store anew, checks all of it, and gives the log's size.
    fn audit(&self) -> u64 {
        Ledger::open(&self.location).unwrap().check_derived().unwrap().size
    }

    /// Fails each statement of `append` in each way. `append` adds one entry, once for each round that it is told.
    fn sweep(&self, append: impl Fn(&Ledger, usize) -> Result<()>, has_landed: impl Fn(usize) -> Option<bool>) {
        let (mut round, mut size) = (0, self.audit());
        for fault in [InjectedFault::Lost, InjectedFault::Landed, InjectedFault::Aborted] {
            let mut was_uncertain = false;
            for step in 0.. {
                *self.fuse.lock().unwrap() = Some((step, fault));
                let class = append(&self.ledger, round).err().map(|error| error.class);
                let has_struck = self.fuse.lock().unwrap().take().is_none();
                let is_uncertain = class == Some(Class::CommitUncertain);
                assert!(
                    is_uncertain || matches!(class, None | Some(Class::Internal)),
                    "{fault:?} at {step}: {class:?}"
                );
                let is_stored = class.is_none() || (is_uncertain && fault == InjectedFault::Landed);
                assert_eq!(self.audit(), size + u64::from(is_stored), "{fault:?} at {step}: {class:?}");
                assert!(has_landed(round).is_none_or(|landed| landed == is_stored), "{fault:?} at {step}");
                if is_uncertain {
                    append(&self.ledger, round).unwrap();
                    assert_eq!(self.audit(), size + 1, "a retry after {fault:?} at the commit");
                }
                was_uncertain |= is_uncertain;
                if is_stored || is_uncertain {
                    (round, size) = (round + 1, size + 1);
                }
                if !has_struck {
                    assert!(class.is_none() && was_uncertain && step > 10, "{fault:?} ended at {step}");
                    break;
                }
            }
        }
    }
}

#[test]
fn a_decision_is_stored_whole_or_not_at_all() {
    Bench::new().sweep(|ledger, round| order(ledger, &format!("order {round}"), 1).map(drop), |_| None);
}

#[test]
fn a_reversal_is_stored_whole_or_not_at_all() {
    let bench = Bench::new();
    let open = |number| {
        let params = json!({"accountId": format!("acc{number}"), "name": "Ben"});
        propose(&bench.ledger, sender("ben", "investor", None), "open_account", params).unwrap().record.effect_id()
    };
    let targets: Vec<_> = (0..16).map(open).collect();
    let reverse = |ledger: &Ledger, round: usize| {
        let sender = sender("olga", "operations", Some(&format!("undo {round}")));
        let undo = Undo { sender, target: targets[round].clone(), reason: "a mistake".into(), invariant: None };
        ledger.reverse("invest", &undo).map(drop)
    };
    bench.sweep(reverse, |_| None);
}

#[test]
fn a_domain_version_is_stored_whole_or_not_at_all() {
    let version = |round| INVEST.replace("Example Broker Ltd", &format!("Broker {round}"));
    Bench::new().sweep(|ledger, round| add_version(ledger, &version(round)), |_| None);
}

/// The receipt is read as a client would after any reply, or none: resolved if and only if the commit is stored.
#[test]
fn a_commit_receipt_tells_the_truth() {
    let (bench, id) = (Bench::new(), |round| format!("rest:{round}"));
    let first = bench.audit();
    let commit = |ledger: &Ledger, round: usize| {
        let (index, object) = (first + round as u64, StoredObject::new("note", "test", id(round).into()));
        let entry = Entry::of_record(index, Digest::default(), object.object.hash, Digest::default());
        let observed_head = Ledger::open(&bench.location)?.read(|snapshot| snapshot.head(index))?;
        let world = World::of_record(&entry);
        let commit = Commit { invocation_id: Some(id(round)), observed_head, objects: vec![object], world, entry };
        ledger.write(move |batch| batch.commit(&commit, Kind::World)).map(|head| assert!(head.is_ok()))
    };
    bench.sweep(commit, |round| {
        let receipt = bench.ledger.read(|snapshot| crate::read::entries::receipt(snapshot, &id(round))).unwrap();
        let state = json!(receipt)["state"].take();
        assert!(state == "resolved" || state == "not-started", "{state}");
        Some(state == "resolved")
    });
}

#[test]
fn a_full_disk_refuses_writes_and_loses_none() {
    let bench = Bench::on(None);
    let before = bench.audit();
    // SQLite answers this cap as it does a full disk. It lasts as long as the connection.
    bench.ledger.store.write(|db| db.run_script("PRAGMA max_page_count = 1")).unwrap();
    let (stored, error) =
        (0..500).find_map(|round| Some((round, order(&bench.ledger, &round.to_string(), 1).err()?))).unwrap();
    assert!(error.message.contains("disk is full"), "{error}");
    assert_eq!(bench.audit(), before + stored);
    assert!(!order(&bench.ledger, &stored.to_string(), 1).unwrap().repeated);
    assert_eq!(bench.audit(), before + stored + 1);
}

#[test]
fn a_clock_that_steps_back_reopens_no_limit() {
    let bench = Bench::new();
    assert!(order(&bench.ledger, "today", 1000).unwrap().record.stands());
    // The last batch was logged while the clock ran two days ahead.
    let ahead = Time::from_nanos(i128::from(now().seconds() + 2 * 86_400) * 1_000_000_000).unwrap();
    bench.ledger.store.write(|db| db.set_meta("time", &ahead.to_string())).unwrap();
    let first = order(&bench.ledger, "first", 1000).unwrap().record;
    let second = order(&bench.ledger, "second", 1).unwrap().record;
    assert!(first.stands());
    assert_eq!((first.envelope.at, second.envelope.at), (ahead, ahead));
    assert_eq!(second.envelope.status, Some(Status::Rejected));
    bench.audit();
}
