//! Whose turn it is to do long work. It waits without a thread, so short requests always find one.

use std::sync::Arc;
use std::time::Duration;

use lineage_ledger::error::{Class, Result, internal};
use lineage_ledger::read::Query;
use tokio::sync::{OwnedRwLockReadGuard, OwnedRwLockWriteGuard, OwnedSemaphorePermit, RwLock, Semaphore};

/// With the streams' readers, these add up to fewer than the server's workers.
const SCANS: usize = 3;
const HOLDERS: usize = 2;
const RETRY_SECONDS: u64 = 5;

/// What a piece of work may cost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Load {
    /// It reads about as much as it answers with.
    Light,
    /// It may read a whole domain, a record at a time.
    Scan,
    /// It may hold as many records as a what-if may.
    Holding,
}

pub struct Turns {
    scans: Arc<Semaphore>,
    holders: Arc<Semaphore>,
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
    pub fn of(query: &Query) -> Self {
        let is_format = |name| query.get("format").is_some_and(|format| format.eq_ignore_ascii_case(name));
        let is_document = is_format("csv") || is_format("html") || query.get("profile").is_some();
        if !query.without.is_empty() || is_format("evidence") || is_format("pdf") {
            Self::Holding
        } else if query.filter.is_some() || query.sample.is_some() || is_document {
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
        Self { scans: places(SCANS), holders: places(HOLDERS), reading: Arc::default(), patience }
    }

    /// Turns are given in the order asked.
    pub async fn take(&self, load: &Load) -> Result<Turn> {
        let queues = match load {
            Load::Light => return Ok(Turn::default()),
            Load::Scan => vec![self.scans.clone()],
            Load::Holding => vec![self.holders.clone()],
        };
        let wait = async {
            let mut places = Vec::new();
            for queue in queues {
                places.push(queue.acquire_owned().await.map_err(internal)?);
            }
            let reading = Some(self.reading.clone().read_owned().await);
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
}
