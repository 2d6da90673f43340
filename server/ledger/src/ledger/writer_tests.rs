//! The writer's queue, and long writes that are overtaken. Channels set the order of events, so nothing is timed.

use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::task::{Context, Waker};

use lineage_proof::value::Time;
use lineage_rules::domain::DomainFile;
use pollster::block_on;
use tempfile::TempDir;

use super::{Batch, Book, Ledger, Location, LongWrite, Sender};
use crate::error::{Class, Result, bad_request};

/// With the domains `here` and `there`.
fn new_log() -> (Arc<Ledger>, TempDir) {
    let folder = TempDir::new().unwrap();
    let ledger = Ledger::open(&Location::folder(folder.path())).unwrap();
    for name in ["here", "there"] {
        let rest = "entities: {Tick: {fields: {by: text}}}, roles: {clerk: {can: [tick]}}, \
            intents: {tick: {effects: [{add: Tick, set: {by: me.id}}]}}";
        let domain = DomainFile::parse(&format!("{{domain: {name}, {rest}}}")).unwrap().domain;
        ledger.write_alone(|batch| batch.add_version(&domain, None, None)).unwrap().unwrap();
    }
    (ledger.into(), folder)
}

/// Gives its entry.
fn tick(batch: &mut Batch, domain: &str) -> Result<u64> {
    let sender = Sender { user: Some("carl".into()), role: Some("clerk".into()), ..Sender::default() };
    Ok(batch.propose(domain, &sender, "tick", &serde_json::json!({}))?.record.index)
}

fn queue_tick(ledger: &Ledger, domain: &'static str) -> impl Future<Output = Result<u64>> + use<> {
    ledger.queue(Some(domain), move |batch| tick(batch, domain))
}

/// A tick in `here`, whose planning calls `meanwhile` with the number of earlier plans.
struct Slow<F> {
    plans: AtomicUsize,
    meanwhile: F,
}

impl<F: Fn(usize) + Send + Sync + 'static> LongWrite for Slow<F> {
    /// The size of the log that it was made for.
    type Plan = u64;
    /// That, and its entry.
    type Outcome = (u64, u64);

    fn domain(&self) -> &str {
        "here"
    }

    fn plan(&self, _book: &Book, size: u64, _now: Time) -> Result<u64> {
        (self.meanwhile)(self.plans.fetch_add(1, Ordering::Relaxed));
        Ok(size)
    }

    fn apply(&self, batch: &mut Batch, planned_for: u64) -> Result<(u64, u64)> {
        Ok((planned_for, tick(batch, "here")?))
    }
}

fn write_slowly(ledger: &Ledger, meanwhile: impl Fn(usize) + Send + Sync + 'static) -> (u64, u64) {
    ledger.write_long(Slow { plans: AtomicUsize::new(0), meanwhile }).unwrap()
}

#[test]
fn a_job_that_fails_or_panics_stores_nothing_and_stops_nobody() {
    let (ledger, _folder) = new_log();
    let refused = ledger.write(|batch| tick(batch, "here").and(Err::<(), _>(bad_request("no"))));
    assert_eq!(refused.unwrap_err().class, Class::BadRequest);
    let panicked = ledger.write(|batch| tick(batch, "here").map(|entry| assert_eq!(entry, 0)));
    assert_eq!(panicked.unwrap_err().class, Class::Internal);
    assert_eq!(block_on(queue_tick(&ledger, "here")).unwrap(), 2);
    assert_eq!(ledger.check_derived().unwrap().size, 3);
}

#[test]
fn work_that_is_queued_is_stored_though_nobody_waits() {
    let (ledger, folder) = new_log();
    (0..3).for_each(|_| drop(queue_tick(&ledger, "here")));
    drop(ledger);
    assert_eq!(Ledger::open(&Location::folder(folder.path())).unwrap().check_derived().unwrap().size, 5);
}

#[test]
fn another_domain_writes_while_a_long_write_is_planned_and_does_not_undo_it() {
    let (ledger, _folder) = new_log();
    let other = ledger.clone();
    let outcome = write_slowly(&ledger, move |_| _ = block_on(queue_tick(&other, "there")).unwrap());
    assert_eq!(outcome, (2, 3));
}

#[test]
fn a_long_write_that_was_overtaken_holds_back_its_own_domain_and_no_other() {
    let (ledger, _folder) = new_log();
    let other = ledger.clone();
    let (held_back, waiting) = mpsc::channel();
    let outcome = write_slowly(&ledger, move |earlier_plans| {
        if earlier_plans == 0 {
            return assert_eq!(block_on(queue_tick(&other, "here")).unwrap(), 2);
        }
        let mut own = Box::pin(queue_tick(&other, "here"));
        assert_eq!(block_on(queue_tick(&other, "there")).unwrap(), 3);
        assert!(pin!(&mut own).poll(&mut Context::from_waker(Waker::noop())).is_pending());
        held_back.send(own).unwrap();
    });
    assert_eq!(outcome, (3, 4));
    assert_eq!(block_on(waiting.recv().unwrap()).unwrap(), 5);
}

#[test]
fn a_long_write_that_another_process_always_overtakes_ends_under_the_lock() {
    let (ledger, folder) = new_log();
    let rival = Ledger::open(&Location::folder(folder.path())).unwrap();
    let caller = std::thread::current().id();
    let outcome = write_slowly(&ledger, move |_| {
        if std::thread::current().id() == caller {
            rival.write_alone(|batch| tick(batch, "here")).unwrap();
        }
    });
    assert_eq!(outcome, (6, 6));
}

#[test]
fn a_batch_gives_way_only_to_someone_who_waits() {
    let (ledger, folder) = new_log();
    let rival = Ledger::open(&Location::folder(folder.path())).unwrap();
    let waiting = ledger.write_alone(|batch| {
        assert!(!batch.db.may_be_awaited());
        let waiting = queue_tick(&rival, "there");
        while !batch.should_give_way() {
            std::thread::yield_now();
        }
        Ok(waiting)
    });
    // The rival is first in line, so to come straight back does not pass it.
    assert_eq!(ledger.write_alone(|batch| tick(batch, "here")).unwrap(), 3);
    assert_eq!(block_on(waiting.unwrap()).unwrap(), 2);
}
