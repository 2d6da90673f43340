//! The one append path, and consistent snapshots to read from.

mod background;
mod batch;
mod book;
mod budget;
mod calls;
mod casework;
mod catalog;
mod clock;
mod commits;
mod copy;
mod cosigned;
mod deferral;
mod erase;
mod expiry;
mod facets;
#[cfg(test)]
mod faults;
mod heads;
mod holds;
mod journal;
mod key;
mod keyring;
mod location;
mod long;
mod meter;
mod needs;
mod open;
mod past;
mod posting;
mod reads;
mod rebuild;
mod reset;
mod retention;
mod reverse;
mod review;
mod scratch;
mod side_log;
mod snapshot;
mod submit;
mod succession;
pub(crate) mod terms;
mod totals;
mod trail;
#[cfg(test)]
mod upgrade_faults;
mod versions;
mod watch;
mod writer;
#[cfg(test)]
mod writer_tests;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

pub use background::{Background, StopSignal};
pub use batch::{Batch, MIRROR};
pub use book::{Book, too_much};
pub use calls::{CALL_KEY, call_id};
pub use casework::Handover;
use catalog::Catalog;
pub use clock::{instant, now, random, start_of_day, timestamp, zone};
pub use commits::HeadConflict;
pub use copy::{NewOrigin, Restored, restore};
pub use cosigned::PublicLog;
pub use deferral::{Deferred, Tried};
pub use erase::Erased;
pub use heads::LastRevision;
use hmac::{Hmac, KeyInit, Mac};
pub use journal::Journal;
pub use key::save as save_keys;
use keyring::Keyring;
use lineage_proof::log::{Checkpoint, LogKey, VerifierKey};
pub use location::Location;
pub use long::LongWrite;
pub use meter::{MAX_WEIGHT, json_bytes, too_heavy};
pub use open::Upgrade;
pub use past::PastRows;
pub(crate) use reads::blank_entry;
pub use reset::{Ahead, Reset};
pub use retention::RetentionKeeper;
pub use reverse::Undo;
pub use review::{Correcting, Ruling};
pub use scratch::discard_scratch;
pub use side_log::{SideLog, SideTree};
pub use snapshot::{Snapshot, Stored};
pub use submit::{Appended, Sender};
pub use versions::{Added, Author, check_zone, warnings};
pub use watch::{Lookers, Watch, unwatched};
use writer::Writer;

use crate::error::{Result, internal};
use crate::store::Store;

pub struct Ledger {
    store: Arc<Store>,
    keyring: Arc<Keyring>,
    /// What one decision may spend. A scratch ledger has no limit, since it must take whatever was logged.
    max_steps: u64,
    catalog: Arc<Mutex<Arc<Catalog>>>,
    earlier_notes: Arc<heads::EarlierNotes>,
    has_journal_keeper: Arc<AtomicBool>,
    revises_each_write: bool,
    writer: Writer,
}

impl Ledger {
    fn over(store: Store, keyring: Arc<Keyring>) -> Self {
        Self {
            store: store.into(),
            keyring,
            max_steps: u64::MAX,
            catalog: Arc::default(),
            earlier_notes: Arc::default(),
            has_journal_keeper: Arc::default(),
            revises_each_write: false,
            writer: Writer::default(),
        }
    }

    /// The same log, for a thread that works for this ledger. That thread queues no writes itself.
    pub fn for_another_thread(&self) -> Self {
        Self {
            store: self.store.clone(),
            keyring: self.keyring.clone(),
            max_steps: self.max_steps,
            catalog: self.catalog.clone(),
            earlier_notes: self.earlier_notes.clone(),
            has_journal_keeper: self.has_journal_keeper.clone(),
            revises_each_write: self.revises_each_write,
            writer: Writer::default(),
        }
    }

    pub fn refuse_if_moved(&self) -> Result<()> {
        self.store.read(copy::refuse_if_moved)
    }

    /// As this process last saw it.
    pub fn verifier_key(&self) -> VerifierKey {
        self.keyring.last_state().key.clone()
    }

    /// With the commitment to the next key, and the keys before it.
    pub fn full_key(&self) -> Result<LogKey> {
        self.store.read(keyring::KeyState::read)?.full_key()
    }

    /// A hash that only a holder of the signing key can compute, and that outlasts a change of that key. `purpose` holds no NUL.
    pub fn keyed_hash(&self, purpose: &str, bytes: &[u8]) -> Result<[u8; 32]> {
        let secret = self.keyring.hash_secret.ok_or_else(|| internal("the secret behind keyed hashes is missing"))?;
        let mac = Hmac::<sha2::Sha256>::new_from_slice(&secret).map_err(internal)?;
        Ok(mac.chain_update(purpose).chain_update([0]).chain_update(bytes).finalize().into_bytes().into())
    }

    /// The signed note alone. It can be read when the rules cannot, and no snapshot opens.
    pub fn stored_note(&self) -> Result<String> {
        Ok(self.store.read(snapshot::stored_checkpoint)?.note)
    }

    pub fn read<T>(&self, work: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        self.store.read(|db| {
            let snapshot = Snapshot::open(self, db)?;
            let answer = work(&snapshot);
            snapshot.check().and(answer)
        })
    }

    /// Takes the write lock, catches up to the tail, runs `work`, signs and commits. On an error nothing is stored.
    ///
    /// It runs on the caller's thread, as suits a command. A server goes through [`Self::queue`].
    pub fn write_alone<T>(&self, work: impl FnOnce(&mut Batch) -> Result<T>) -> Result<T> {
        self.write_signed(work).map(|(answer, _)| answer)
    }

    /// As [`Self::write_alone`], with the checkpoint that covers the write.
    fn write_signed<T>(&self, work: impl FnOnce(&mut Batch) -> Result<T>) -> Result<(T, Checkpoint)> {
        self.store.write(|db| {
            copy::refuse_if_moved(db)?;
            if self.has_journal_keeper.load(Ordering::Relaxed) {
                db.leave_journal_to_others()?;
            }
            let mut batch = Batch::begin(Snapshot::open(self, db)?)?;
            let answer = work(&mut batch);
            let answer = batch.check().and(answer)?;
            batch.finish().map(|checkpoint| (answer, checkpoint))
        })
    }
}
