//! The one append path, and consistent snapshots to read from.

mod batch;
mod book;
mod budget;
mod catalog;
mod clock;
mod commits;
mod copy;
mod erase;
#[cfg(test)]
mod faults;
mod key;
mod location;
mod open;
mod posting;
mod rebuild;
mod reverse;
mod review;
mod scratch;
mod snapshot;
mod submit;
#[cfg(test)]
mod upgrade_faults;
mod versions;

use std::sync::{Arc, Mutex, PoisonError, mpsc};

pub use batch::{Batch, MIRROR};
pub use book::{Book, too_much};
use catalog::Catalog;
pub use clock::{instant, now, random, start_of_day, timestamp, zone};
pub use commits::HeadConflict;
pub use copy::restore;
use hmac::{Hmac, KeyInit, Mac};
use lineage_proof::log::{Checkpoint, SigningKey, VerifierKey};
pub use location::Location;
pub use open::Upgrade;
pub use reverse::Undo;
pub use review::Ruling;
pub use scratch::discard_scratch;
pub use snapshot::{Snapshot, Stored};
pub use submit::{Appended, Sender};
pub use versions::{check_zone, warnings};

use crate::error::{Result, internal};
use crate::store::Store;

/// Runs in a batch. Says whether it succeeded, and how to answer once the batch's fate is known.
type Job = Box<dyn FnOnce(Result<&mut Batch>) -> (bool, Answer) + Send>;
type Answer = Box<dyn FnOnce(Result<()>)>;

pub struct Ledger {
    store: Store,
    key: SigningKey,
    /// What one decision may spend. A scratch ledger has no limit, since it must take whatever was logged.
    max_steps: u64,
    catalog: Mutex<Arc<Catalog>>,
    waiting: Mutex<Vec<Job>>,
    turn: Mutex<()>,
}

impl Ledger {
    fn over(store: Store, key: SigningKey) -> Self {
        Self {
            store,
            key,
            max_steps: u64::MAX,
            catalog: Mutex::default(),
            waiting: Mutex::default(),
            turn: Mutex::default(),
        }
    }

    pub fn refuse_if_moved(&self) -> Result<()> {
        self.store.read(copy::refuse_if_moved)
    }

    pub fn verifier_key(&self) -> VerifierKey {
        self.key.verifier()
    }

    /// A hash that only a holder of the signing key can compute. `purpose` holds no NUL.
    pub fn keyed_hash(&self, purpose: &str, bytes: &[u8]) -> Result<[u8; 32]> {
        let mac = Hmac::<sha2::Sha256>::new_from_slice(self.key.reveal().as_bytes()).map_err(internal)?;
        Ok(mac.chain_update(purpose).chain_update([0]).chain_update(bytes).finalize().into_bytes().into())
    }

    pub fn read<T>(&self, work: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        self.store.read(|db| {
            let snapshot = Snapshot::open(self, db)?;
            let answer = work(&snapshot);
            snapshot.check().and(answer)
        })
    }

    /// Takes the write lock, catches up to the tail, runs `work`, signs and commits. On an error nothing is stored.
    pub fn write_alone<T>(&self, work: impl FnOnce(&mut Batch) -> Result<T>) -> Result<T> {
        self.store.write(|db| {
            copy::refuse_if_moved(db)?;
            let mut batch = Batch::begin(Snapshot::open(self, db)?)?;
            let answer = work(&mut batch);
            let answer = batch.check().and(answer)?;
            batch.sign().map(|_: Checkpoint| answer)
        })
    }

    /// As [`Self::write_alone`], but it shares one commit with whatever else is waiting.
    pub fn write<T: Send + 'static>(&self, work: impl FnOnce(&mut Batch) -> Result<T> + Send + 'static) -> Result<T> {
        let (sender, receiver) = mpsc::channel();
        let job: Job = Box::new(move |batch| {
            let result = batch.and_then(work);
            (result.is_ok(), Box::new(move |committed: Result<()>| drop(sender.send(committed.and(result)))))
        });
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).push(job);
        let turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        if let Ok(result) = receiver.try_recv() {
            return result;
        }
        let mut jobs = std::mem::take(&mut *self.waiting.lock().unwrap_or_else(PoisonError::into_inner)).into_iter();
        let mut answers = Vec::new();
        let committed = self.write_alone(|batch| {
            jobs.try_for_each(|job| {
                batch.tentatively(|batch| {
                    let (succeeded, answer) = job(Ok(batch));
                    answers.push(answer);
                    succeeded
                })
            })
        });
        answers.extend(jobs.filter_map(|job| committed.clone().err().map(|error| job(Err(error)).1)));
        answers.into_iter().for_each(|answer| answer(committed.clone()));
        drop(turn);
        receiver.try_recv().map_err(internal)?
    }
}
