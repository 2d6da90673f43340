//! The log of who looked: storing what a request was shown, and the auditor's routes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use lineage_api::reads::{ReadEntry, ReadList, ReadRange};
use lineage_ledger::error::{Class, Result};
use tokio::sync::Semaphore;
use utoipa_axum::routes;

use super::call::Call;
use super::{App, Routes};

/// How long a reply waits for its entry to be durable. After that it leaves, and the entry follows.
const PATIENCE: Duration = Duration::from_millis(250);
const RETRY: Duration = Duration::from_secs(1);
/// What may wait in memory, counted in ids. Past it, whatever would be logged is refused.
const MAX_UNSTORED: usize = 200_000;
/// What an entry weighs, in ids, before it names anyone.
const ENTRY_WEIGHT: usize = 8;

/// The entries that are not durable yet.
pub struct Unstored {
    room: Arc<Semaphore>,
    /// A reply has waited in vain, and nothing was stored since. The next ones do not wait.
    is_stalled: AtomicBool,
}

impl Default for Unstored {
    fn default() -> Self {
        Self { room: Arc::new(Semaphore::new(MAX_UNSTORED)), is_stalled: AtomicBool::new(false) }
    }
}

impl App {
    /// The entries share the writer's next commit. A stop waits for that; a crash loses those that were overdue.
    pub(super) async fn log_reads(self: &Arc<Self>, reads: Vec<ReadEntry>) -> Result<()> {
        if reads.is_empty() {
            return Ok(());
        }
        let weight: usize = reads.iter().map(|read| ENTRY_WEIGHT + read.rows.len() + read.people.len()).sum();
        let room = self.unstored_reads.room.clone().try_acquire_many_owned(weight.min(MAX_UNSTORED) as u32);
        let full = |_| Class::Unavailable.because("reads cannot be logged just now, so this one is refused; try again");
        let room = room.map_err(full)?;
        let app = self.clone();
        let queue = move |app: &App| {
            let reads = reads.clone();
            app.ledger.queue(None, move |batch| batch.log_reads(reads))
        };
        let mut attempt = queue(&app);
        let stored = tokio::spawn(async move {
            while let Err(error) = attempt.await {
                tracing::error!(%error, "a read is not logged yet");
                tokio::time::sleep(RETRY).await;
                attempt = queue(&app);
            }
            app.unstored_reads.is_stalled.store(false, Ordering::Relaxed);
            drop(room);
        });
        let is_stalled = &self.unstored_reads.is_stalled;
        if !is_stalled.load(Ordering::Relaxed) && tokio::time::timeout(PATIENCE, stored).await.is_err() {
            is_stalled.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list)).routes(routes!(range))
}

/// For an auditor: who read whose records, and who granted or revoked which token. Newest first.
#[utoipa::path(get, path = "/api/agent/{domain}/reads", responses((status = 200, body = ReadList)))]
async fn list(call: Call, Path(domain): Path<String>) -> Result<Json<ReadList>> {
    call.view(domain, |call, view| view.reads(&call.query).map(Json)).await
}

/// For an auditor: the leaves of that log from entry `from`, with this domain's entries and the signed checkpoint.
#[utoipa::path(get, path = "/api/sealed/{domain}/reads", responses((status = 200, body = ReadRange)))]
async fn range(call: Call, Path(domain): Path<String>) -> Result<Json<ReadRange>> {
    call.view(domain, |call, view| view.read_range(&call.query).map(Json)).await
}
