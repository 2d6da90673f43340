//! Whose turn it is to do long work. It waits without a thread, so short requests always find one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use lineage_api::parameter::{FORMAT, PROFILE};
use lineage_ledger::error::{Class, Result, internal};
use lineage_ledger::read::Query;
use tokio::sync::{OwnedRwLockReadGuard, OwnedRwLockWriteGuard, OwnedSemaphorePermit, RwLock, Semaphore};

/// With the streams' readers, the first three add up to fewer than the server's workers.
const SCANS: usize = 3;
const HOLDERS: usize = 2;
const LONG_WRITES: usize = 4;
const LARGE_BODIES: usize = 2;
const RETRY_SECONDS: u64 = 5;

/// What a piece of work may cost.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Load {
    /// It reads about as much as it answers with.
    Light,
    /// It may read a whole domain, a record at a time.
    Scan,
    /// It may hold as many records as a what-if may.
    Holding,
    /// It plans a write to this domain.
    LongWrite(String),
    /// Its body, for this domain, takes many times its size once parsed.
    LargeBody(String),
}

pub struct Turns {
    scans: Arc<Semaphore>,
    holders: Arc<Semaphore>,
    long_writes: Arc<Semaphore>,
    large_bodies: Arc<Semaphore>,
    /// Of each kind of write, a domain makes one at a time, so that it cannot take the places of all others.
    domains: Mutex<HashMap<Load, Weak<Semaphore>>>,
    /// Shared by the long reads under way.
    reading: Arc<RwLock<()>>,
    patience: Duration,
}

/// The turn lasts until this is dropped.
#[derive(Default)]
pub struct Turn {
    _places: Vec<OwnedSemaphorePermit>,
    _reading: Option<OwnedRwLockReadGuard<()>>,
}

impl Load {
    /// A dry run holds as much as the write would, and stores nothing.
    pub fn of_long_write(domain: &str, is_dry_run: bool) -> Self {
        if is_dry_run { Self::Holding } else { Self::LongWrite(domain.into()) }
    }

    pub fn of(query: &Query) -> Self {
        let is_format = |name| query.get(FORMAT).is_some_and(|format| format.eq_ignore_ascii_case(name));
        let is_document = is_format("csv") || is_format("html") || query.get(PROFILE).is_some();
        if !query.without.is_empty() || is_format("evidence") || is_format("pdf") {
            Self::Holding
        } else if query.filter.is_some() || query.person.is_some() || query.sample.is_some() || is_document {
            Self::Scan
        } else {
            Self::Light
        }
    }
}

impl Turns {
    /// Work that has waited for `patience` is refused.
    pub fn new(patience: Duration) -> Self {
        let places = |count| Arc::new(Semaphore::new(count));
        Self {
            scans: places(SCANS),
            holders: places(HOLDERS),
            long_writes: places(LONG_WRITES),
            large_bodies: places(LARGE_BODIES),
            domains: Mutex::default(),
            reading: Arc::default(),
            patience,
        }
    }

    /// Turns are given in the order asked.
    pub async fn take(&self, load: &Load) -> Result<Turn> {
        let queues = match load {
            Load::Light => return Ok(Turn::default()),
            Load::Scan => vec![self.scans.clone()],
            Load::Holding => vec![self.holders.clone()],
            Load::LongWrite(_) => vec![self.of_domain(load), self.long_writes.clone()],
            Load::LargeBody(_) => vec![self.of_domain(load), self.large_bodies.clone()],
        };
        let wait = async {
            let mut places = Vec::new();
            for queue in queues {
                places.push(queue.acquire_owned().await.map_err(internal)?);
            }
            // No write waits for the journal to be emptied.
            let is_read = matches!(load, Load::Scan | Load::Holding);
            let reading = if is_read { Some(self.reading.clone().read_owned().await) } else { None };
            Ok(Turn { _places: places, _reading: reading })
        };
        let busy = format!("too many long requests are under way; try again in {RETRY_SECONDS} s");
        tokio::time::timeout(self.patience, wait).await.map_err(|_| Class::RateLimited(RETRY_SECONDS).because(busy))?
    }

    /// A function that blocks until the long reads under way have ended, and holds new ones back while its result lasts.
    pub fn pause(&self) -> impl Fn() -> OwnedRwLockWriteGuard<()> + use<> {
        let reading = self.reading.clone();
        move || pollster::block_on(reading.clone().write_owned())
    }

    fn of_domain(&self, load: &Load) -> Arc<Semaphore> {
        let mut domains = self.domains.lock().unwrap_or_else(PoisonError::into_inner);
        domains.retain(|_, queue| queue.strong_count() > 0);
        domains.get(load).and_then(Weak::upgrade).unwrap_or_else(|| {
            let queue = Arc::new(Semaphore::new(1));
            domains.insert(load.clone(), Arc::downgrade(&queue));
            queue
        })
    }
}
