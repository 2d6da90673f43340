//! The writer: one thread that takes the write lock for all who wait, so that they share a commit.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use futures_channel::oneshot;
use lineage_proof::log::Checkpoint;
use lineage_proof::value::{Name, Set};

use super::{Batch, Ledger};
use crate::error::{Result, internal};

/// How long one holder of the write lock goes on taking up work while others wait.
pub const SLICE: Duration = Duration::from_millis(25);

/// A commit costs as much as ten decisions. So after one that was shared, the writer waits while more writes keep coming:
/// until there are this many, or a pause brings none, or it has paused this often.
const GATHERED: usize = 32;
const PAUSE: Duration = Duration::from_micros(300);
const MAX_PAUSES: usize = 10;

/// Runs in a batch. Says whether it succeeded, and how to answer once the batch's fate is known.
type Work = Box<dyn FnOnce(Result<&mut Batch>) -> (bool, Completion) + Send>;
type Completion = Box<dyn FnOnce(Result<Arc<Checkpoint>>)>;

struct QueuedWrite {
    /// It waits while this domain is reserved.
    domain: Option<Name>,
    work: Work,
}

#[derive(Default)]
struct QueueState {
    waiting: VecDeque<QueuedWrite>,
    reserved: Set<Name>,
    /// The domains of the batch under way.
    writing: Set<Name>,
    /// The writer is waiting for its first job. Otherwise a new one need not wake it.
    is_idle: bool,
    is_closed: bool,
}

#[derive(Default)]
struct Queue {
    state: Mutex<QueueState>,
    changed: Condvar,
}

/// Its thread starts with the first job. Dropping it waits for the jobs that are queued.
#[derive(Default)]
pub(super) struct Writer {
    queue: Arc<Queue>,
    thread: OnceLock<JoinHandle<()>>,
}

/// While it lasts, this process's queued writes to one domain wait. Those to other domains go on.
pub(super) struct Reservation<'a> {
    queue: &'a Queue,
    domain: Name,
}

impl Ledger {
    /// Queues `work` for the writer. The future ends once it is durable, or has failed and stored nothing.
    /// Dropping the future does not take the work back.
    ///
    /// `work` runs under the write lock, so it must be short; see [`super::LongWrite`] for what is not.
    /// Name the `domain` that it appends to, so that it gives way to a long write there.
    pub fn queue<T, W>(&self, domain: Option<&str>, work: W) -> impl Future<Output = Result<T>> + use<T, W>
    where
        T: Send + 'static,
        W: FnOnce(&mut Batch) -> Result<T> + Send + 'static,
    {
        let signed = self.queue_signed(domain, work);
        async { signed.await.map(|(answer, _)| answer) }
    }

    /// As [`Self::queue`], with the checkpoint that covers the write.
    pub fn queue_signed<T, W>(
        &self,
        domain: Option<&str>,
        work: W,
    ) -> impl Future<Output = Result<(T, Arc<Checkpoint>)>> + use<T, W>
    where
        T: Send + 'static,
        W: FnOnce(&mut Batch) -> Result<T> + Send + 'static,
    {
        let (sender, receiver) = oneshot::channel();
        let work: Work = Box::new(move |batch| {
            let result = batch.and_then(work);
            let has_succeeded = result.is_ok();
            let complete = move |committed: Result<Arc<Checkpoint>>| {
                drop(sender.send(committed.and_then(|checkpoint| result.map(|answer| (answer, checkpoint)))));
            };
            (has_succeeded, Box::new(complete))
        });
        self.writer.thread.get_or_init(|| {
            let (ledger, queue) = (self.for_another_thread(), self.writer.queue.clone());
            std::thread::spawn(move || drain(&ledger, &queue))
        });
        self.writer.queue.push(QueuedWrite { domain: domain.map(Name::new), work });
        async { receiver.await.map_err(|_| internal("a write panicked"))? }
    }

    /// As [`Self::queue`], for a caller that has a thread to wait on.
    pub fn write<T: Send + 'static>(&self, work: impl FnOnce(&mut Batch) -> Result<T> + Send + 'static) -> Result<T> {
        pollster::block_on(self.queue(None, work))
    }
}

impl Writer {
    /// Returns once no queued write to the domain is under way.
    pub fn reserve(&self, domain: &str) -> Reservation<'_> {
        let domain = Name::new(domain);
        self.queue.wait_while(|state| state.reserved.contains(&domain)).reserved.insert(domain.clone());
        drop(self.queue.wait_while(|state| state.writing.contains(&domain)));
        Reservation { queue: &self.queue, domain }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.queue.change(|state| _ = state.reserved.remove(&self.domain));
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.queue.change(|state| state.is_closed = true);
        // A job may have been the ledger's last owner, and no thread can wait for itself.
        if let Some(thread) = self.thread.take().filter(|thread| thread.thread().id() != std::thread::current().id()) {
            drop(thread.join());
        }
    }
}

impl QueueState {
    fn may_run(&self, job: &QueuedWrite) -> bool {
        job.domain.as_ref().is_none_or(|domain| !self.reserved.contains(domain))
    }
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut QueueState)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }

    fn wait_while(&self, condition: impl FnMut(&mut QueueState) -> bool) -> MutexGuard<'_, QueueState> {
        self.changed.wait_while(self.lock(), condition).unwrap_or_else(PoisonError::into_inner)
    }

    fn push(&self, job: QueuedWrite) {
        let mut state = self.lock();
        state.waiting.push_back(job);
        let is_idle = std::mem::take(&mut state.is_idle);
        drop(state);
        if is_idle {
            self.changed.notify_all();
        }
    }

    /// Waits while jobs keep coming.
    fn gather(&self) {
        let mut before = None;
        for _ in 0..MAX_PAUSES {
            let count = self.lock().waiting.len();
            if count >= GATHERED || before.replace(count) == Some(count) {
                return;
            }
            std::thread::sleep(PAUSE);
        }
    }

    /// Waits for jobs that may run, and takes them all. Empty once the queue is closed.
    fn take(&self) -> VecDeque<QueuedWrite> {
        let mut state = self.wait_while(|state| {
            state.is_idle = !state.is_closed && !state.waiting.iter().any(|job| state.may_run(job));
            state.is_idle
        });
        let waiting = std::mem::take(&mut state.waiting);
        let (ready, parked): (VecDeque<_>, _) = waiting.into_iter().partition(|job| state.may_run(job));
        state.waiting = parked;
        state.writing = ready.iter().filter_map(|job| job.domain.clone()).collect();
        ready
    }

    /// Ends a batch. The jobs that it did not reach keep their places.
    fn put_back(&self, mut left: VecDeque<QueuedWrite>) {
        self.change(|state| {
            left.append(&mut state.waiting);
            state.waiting = left;
            state.writing.clear();
        });
    }
}

fn drain(ledger: &Ledger, queue: &Queue) {
    loop {
        let mut jobs = queue.take();
        if jobs.is_empty() {
            return;
        }
        let was_shared = jobs.len() > 1;
        commit_some(ledger, &mut jobs);
        let is_done = jobs.is_empty();
        queue.put_back(jobs);
        if was_shared && is_done {
            queue.gather();
        }
    }
}

/// Runs jobs from the front for one slice, commits them together, and answers them.
fn commit_some(ledger: &Ledger, jobs: &mut VecDeque<QueuedWrite>) {
    let mut answers = Vec::new();
    let fill = |batch: &mut Batch| {
        let started = Instant::now();
        while !jobs.is_empty() && (answers.is_empty() || started.elapsed() < SLICE) {
            batch.tentatively(|batch| {
                let Some(job) = jobs.pop_front() else { return false };
                let (succeeded, answer) = (job.work)(Ok(batch));
                answers.push(answer);
                succeeded
            })?;
        }
        Ok(())
    };
    // Unwinding drops the connection, which rolls the batch back.
    let committed = catch_unwind(AssertUnwindSafe(|| ledger.write_signed(fill)));
    if let Ok(Err(error)) = &committed
        && answers.is_empty()
    {
        // The store cannot be reached. Each job would otherwise take its own time to find that out.
        answers.extend(jobs.drain(..).map(|job| (job.work)(Err(error.clone())).1));
    }
    let committed = committed.unwrap_or_else(|_| Err(internal("a write panicked")));
    let committed = committed.map(|((), checkpoint)| Arc::new(checkpoint));
    answers.into_iter().for_each(|answer| answer(committed.clone()));
}
