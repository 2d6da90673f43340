//! A log whose time has run ahead of the machine's: noticing it, and going back.

use std::sync::atomic::{AtomicI64, Ordering};

use lineage_proof::record::ClockReset;
use lineage_proof::value::{Name, Set, Time};

use super::clock::log_time;
use super::{Batch, Ledger, MIRROR, Snapshot, now};
use crate::auth::Terms;
use crate::error::{Result, internal};
use crate::store::Db;

/// Servers' clocks may differ by this many seconds before anyone is warned, and a warning is repeated this seldom.
const TOLERATED: i64 = 60;

/// The log's time, and the machine's earlier one.
#[derive(Clone, Copy, Debug)]
pub struct Ahead {
    log: Time,
    machine: Time,
}

pub struct Reset {
    pub record: ClockReset,
    /// The domains in which a version took effect early, and stays in force.
    pub early: Vec<Name>,
}

impl Ahead {
    fn of(log: Time) -> Option<Self> {
        let machine = now();
        (log > machine).then_some(Self { log, machine })
    }

    /// A mirror has no time of its own.
    fn of_log(db: &Db) -> Result<Option<Self>> {
        Ok(if db.meta(MIRROR)?.is_some() { None } else { Self::of(log_time(db)?) })
    }

    pub fn seconds(self) -> i64 {
        self.log.seconds() - self.machine.seconds()
    }

    /// `None` if it is too little to matter.
    pub fn warning(self) -> Option<String> {
        (self.seconds() > TOLERATED).then(|| {
            format!(
                "the log's time stands still at {}, ahead of this machine's {}, so no daily limit reopens; \
                 if this machine's clock is right, run `lineage clock reset`",
                self.log, self.machine
            )
        })
    }
}

/// For a server's own log. `time` is that of a batch.
pub(super) fn warn_if_ahead(time: Time) {
    static WARNED: AtomicI64 = AtomicI64::new(0);
    let Some(ahead) = Ahead::of(time) else { return };
    let period = ahead.machine.seconds() / TOLERATED;
    if let Some(warning) = ahead.warning().filter(|_| WARNED.swap(period, Ordering::Relaxed) != period) {
        tracing::warn!("{warning}");
    }
}

impl Snapshot<'_> {
    pub fn ahead(&self) -> Result<Option<Ahead>> {
        Ahead::of_log(self.db)
    }
}

impl Batch<'_> {
    /// A link or a session made while the clock ran ahead gets no more than its own life from now.
    fn shorten_links(&self) -> Result<()> {
        for terms in
            Terms::all(self)?.into_iter().filter(|terms| (terms.link || terms.session) && terms.created > self.now)
        {
            let Some(expires) = terms.expires.filter(|expires| *expires > terms.created) else { continue };
            let expires = Time::from_nanos(self.now.nanos() + expires.nanos() - terms.created.nanos());
            Terms { created: self.now, expires: expires.or(Some(self.now)), ..terms }.save(self)?;
        }
        Ok(())
    }
}

impl Ledger {
    /// `None` too if the store cannot be read, which the work that follows will report.
    pub fn clock_warning(&self) -> Option<String> {
        self.store.read(Ahead::of_log).ok()??.warning()
    }

    /// Logs that the log's time had run ahead, and goes on from the machine's. `None` if it is not ahead.
    pub fn reset_clock(&self, by: Option<Name>, reason: Name) -> Result<Option<Reset>> {
        self.write_alone(|batch| {
            let Some(Ahead { log, machine }) = batch.ahead()? else { return Ok(None) };
            batch.set_time(machine);
            let record = batch.append(ClockReset::draft(log, by.clone(), reason), Set::default())?;
            let record =
                ClockReset::of(record.index, &record).ok_or_else(|| internal("the reset cannot be read back"))?;
            batch.shorten_links()?;
            Ok(Some(Reset { record, early: batch.keep_in_force(log, by)? }))
        })
    }
}
