//! The log at one checkpoint.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use lineage_api::Damage;
use lineage_proof::log::{Checkpoint, Kind, LogKey, SigningKey, VerifierKey, merkle};
use lineage_proof::record::Record;
use lineage_proof::value::{Map, Name, Row, RowKey, Time};
use lineage_proof::verify::{Verified, open_checkpoint};
use lineage_rules::domain::Versions;

use super::catalog::Catalog;
use super::keyring::KeyState;
use super::meter::Meter;
use super::{Book, Ledger};
use crate::error::{Class, Error, Result, not_found};
use crate::store::{Db, StoredEntry, Whole};

/// By domain and key, with absence remembered too.
type RowCache = Map<(Name, RowKey), Option<Arc<Row>>>;

/// A record with the bytes that it was verified from.
#[derive(Clone)]
pub struct Stored {
    pub record: Verified<Record>,
    pub sealed: Whole,
}

pub struct Snapshot<'a> {
    pub db: &'a Db,
    /// The newest that is committed.
    pub checkpoint: Checkpoint,
    pub(super) ledger: &'a Ledger,
    pub(super) keys: Arc<KeyState>,
    pub(super) catalog: Arc<Catalog>,
    pub(super) rows: RefCell<RowCache>,
    pub(super) meter: RefCell<Option<Meter>>,
    /// The work under way is put off if it proves long.
    pub(super) is_brief: Cell<bool>,
    /// The first failure beneath an interface of the core that cannot return one.
    failure: RefCell<Option<Error>>,
}

impl Stored {
    pub fn open(entry: StoredEntry) -> Result<Self> {
        let record = Verified::stored(&entry.sealed, entry.index, entry.leaf.record);
        let damage = Damage { entry: (entry.leaf.known_kind() == Some(Kind::Domain)).then_some(entry.index) };
        let record =
            record.map_err(|error| Class::Damaged(damage).because(format!("entry {}: {error}", entry.index)))?;
        Ok(Self { record, sealed: entry.sealed })
    }
}

pub(super) fn tiles_differ() -> Error {
    Class::Integrity.because("the stored tiles do not match the checkpoint")
}

pub(super) fn stored_checkpoint(db: &Db) -> Result<Checkpoint> {
    Checkpoint::parse(&db.meta("checkpoint")?.unwrap_or_default()).map_err(|error| Class::Integrity.because(error))
}

impl<'a> Snapshot<'a> {
    pub(super) fn open(ledger: &'a Ledger, db: &'a Db) -> Result<Self> {
        db.check_format()?;
        let checkpoint = stored_checkpoint(db)?;
        Ok(Self {
            db,
            keys: ledger.keyring.state(db, &checkpoint)?,
            checkpoint,
            ledger,
            catalog: Catalog::current(ledger, db)?,
            rows: RefCell::default(),
            meter: RefCell::default(),
            is_brief: Cell::new(false),
            failure: RefCell::default(),
        })
    }

    /// The time of a record logged now.
    pub fn log_time(&self) -> Result<Time> {
        super::clock::log_time(self.db)
    }

    pub fn key(&self) -> VerifierKey {
        self.keys.key.clone()
    }

    /// With the commitment to the next key, and the keys before it.
    pub fn full_key(&self) -> Result<LogKey> {
        self.keys.full_key()
    }

    /// The checkpoint of the log's first `size` entries. Ed25519 is deterministic, so one that was served comes out the same.
    pub fn checkpoint_at(&self, size: u64) -> Result<Checkpoint> {
        if size >= self.checkpoint.size {
            return Ok(self.checkpoint.clone());
        }
        let mut tree = self.db.tree();
        let (root, proof) =
            (tree.frontier(size)?.root(), tree.roots(merkle::consistency_path(size, self.checkpoint.size))?);
        let newest = self.signed_checkpoint()?;
        if size > 0 && !merkle::verify_consistency((size, &root), (newest.size, &newest.root), &proof) {
            return Err(tiles_differ());
        }
        Ok(match self.signer() {
            Ok(signer) => self.keys.sign(&signer, size, root),
            // An audit proves every run into the first checkpoint that it was sent, so it can do without this one's note.
            Err(_) => Checkpoint { size, root, ..self.checkpoint.clone() },
        })
    }

    /// All that is signed must follow from this, or whoever can write to the store could have a fork signed.
    pub(super) fn signed_checkpoint(&self) -> Result<Verified<Checkpoint>> {
        open_checkpoint(&self.checkpoint.note, &self.key())
            .map_err(|error| Class::Integrity.because(format!("the stored checkpoint: {error}")))
    }

    /// Fails if this process lacks today's key. Any text that it signs but a checkpoint must not read as one.
    pub fn signer(&self) -> Result<SigningKey> {
        self.ledger.keyring.signer(&self.keys)
    }

    pub fn domains(&self) -> impl Iterator<Item = &Versions> {
        self.catalog.domains.values()
    }

    pub fn book(&self, domain: &str) -> Result<Book<'_>> {
        let versions = self.catalog.domains.get(domain).ok_or_else(|| not_found("domain not found"))?;
        Ok(Book { snapshot: self, name: versions.newest().name.clone(), versions })
    }

    pub(crate) fn or_note<T: Default>(&self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            // Whatever ran past its meter is thrown away whole.
            if !self.is_past_meter() {
                self.failure.borrow_mut().get_or_insert(error);
            }
            T::default()
        })
    }

    /// Forgets that the core ran out of steps, for a caller that throws its answer away. Gives whether it did.
    pub(super) fn forget_running_out(&self) -> bool {
        self.failure.borrow_mut().take_if(|error| error.class == Class::TooMuchWork).is_some()
    }

    /// Fails if the core was ever given an empty answer in place of an error.
    pub fn check(&self) -> Result<()> {
        self.failure.borrow().clone().map_or(Ok(()), Err)
    }
}
