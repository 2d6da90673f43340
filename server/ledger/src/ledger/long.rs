//! Writes that take long to work out. They are planned on a snapshot, and only stored under the write lock.
//!
//! The first attempt holds up nobody. If the domain is written to meanwhile, later attempts reserve it, so that its own
//! writers wait and no others do. A reservation binds only this process, so if other processes overtake every attempt,
//! the last is made under the lock.

use std::ops::Range;
use std::sync::Arc;

use lineage_proof::log::{Digest, Leaf};
use lineage_proof::value::Time;

use super::{Batch, Book, Ledger};
use crate::error::Result;

const ATTEMPTS: usize = 4;
/// The most leaves that are read at once, and so under the lock.
const LEAVES: u64 = 4_096;

pub trait LongWrite: Send + Sync + 'static {
    type Plan: Send;
    type Outcome: Send;

    /// The one domain whose records the plan depends on.
    fn domain(&self) -> &str;

    /// The long part, for a log of `size` entries. It only reads, and may run more than once.
    fn plan(&self, book: &Book, size: u64, now: Time) -> Result<Self::Plan>;

    /// Whether the plan is still right after the entries `written`, some of which are the domain's.
    fn still_holds(&self, _book: &Book, _plan: &Self::Plan, _written: Range<u64>) -> Result<bool> {
        Ok(false)
    }

    /// The short part, under the lock. The plan is right for the log as it stands.
    fn apply(&self, batch: &mut Batch, plan: Self::Plan) -> Result<Self::Outcome>;
}

struct Planned<P> {
    plan: P,
    /// The size of the log for which it is known to be right.
    size: u64,
    /// The version that was in force. Another can come into force with no new entry.
    rules: Digest,
}

enum Attempt<W: LongWrite> {
    Stored(W::Outcome),
    Overtaken(Planned<W::Plan>),
}

impl Book<'_> {
    /// Whether any of the domain's own among `entries` passes `test`.
    pub fn has_leaf(&self, entries: Range<u64>, test: impl Fn(&Leaf) -> bool) -> Result<bool> {
        for start in entries.clone().step_by(LEAVES as usize) {
            let leaves = self.snapshot.db.leaves(start..entries.end.min(start + LEAVES))?;
            if leaves.iter().any(|leaf| leaf.domain == self.name && test(leaf)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A plan for the log at `size`: the earlier one, if that still holds.
fn plan_for<W: LongWrite>(
    write: &W,
    book: &Book,
    size: u64,
    now: Time,
    earlier: Option<Planned<W::Plan>>,
) -> Result<Planned<W::Plan>> {
    let rules = book.domain().digest;
    if let Some(Planned { plan, size: since, .. }) = earlier.filter(|earlier| earlier.rules == rules)
        && (!book.has_leaf(since..size, |_| true)? || write.still_holds(book, &plan, since..size)?)
    {
        return Ok(Planned { plan, size, rules });
    }
    let plan = write.plan(book, size, now)?;
    book.snapshot.check().map(|()| Planned { plan, size, rules })
}

fn attempt<W: LongWrite>(write: &W, batch: &mut Batch, planned: Planned<W::Plan>) -> Result<Attempt<W>> {
    let written = planned.size..batch.size();
    let is_far_behind = written.end.saturating_sub(written.start) > LEAVES;
    let book = batch.book(write.domain())?;
    if is_far_behind || book.domain().digest != planned.rules || book.has_leaf(written, |_| true)? {
        return Ok(Attempt::Overtaken(planned));
    }
    write.apply(batch, planned.plan).map(Attempt::Stored)
}

impl Ledger {
    /// Plans on the caller's thread, and returns once the outcome is durable.
    pub fn write_long<W: LongWrite>(&self, write: W) -> Result<W::Outcome> {
        let write = Arc::new(write);
        let mut earlier = None;
        let mut reservation = None;
        for _ in 0..ATTEMPTS {
            let planned = self.read(|snapshot| {
                let book = snapshot.book(write.domain())?;
                plan_for(&*write, &book, snapshot.checkpoint.size, snapshot.log_time()?, earlier.take())
            })?;
            // With the reservation in hand, it must not wait for the reservation to end.
            let gives_way_in = reservation.is_none().then(|| write.domain());
            let shared = write.clone();
            match pollster::block_on(self.queue(gives_way_in, move |batch| attempt(&*shared, batch, planned)))? {
                Attempt::Stored(outcome) => return Ok(outcome),
                Attempt::Overtaken(planned) => earlier = Some(planned),
            }
            reservation.get_or_insert_with(|| self.writer.reserve(write.domain()));
        }
        self.write(move |batch| {
            let planned = plan_for(&*write, &batch.book(write.domain())?, batch.size(), batch.now, earlier)?;
            write.apply(batch, planned.plan)
        })
    }
}
