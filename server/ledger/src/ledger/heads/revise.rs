//! Making a revision.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lineage_proof::heads::{Effects, Revision, root_of_domains, tree};
use lineage_proof::log::{Digest, Kind, merkle};
use lineage_proof::record::Record;
use lineage_proof::record::bytes::put_bytes;
use lineage_proof::value::{Name, Time};

use super::pages::StoredPages;
use super::{DomainHeads, LastRevision, WHOLE, damaged, revised_size};
use crate::error::Result;
use crate::ledger::{Batch, Ledger, SideLog, Snapshot, Stored, now};

/// A revision is made whenever the log passes a multiple of this, or a batch stores this many bytes. That bounds what
/// any one revision has to read back under the write lock.
const ENTRIES: u64 = 256;
const BYTES: usize = 64 << 10;
/// The cells are brought up by this many entries at a time, which are read this many at a time.
const STRIDE: u64 = 4096;
const READ: u64 = 16;

/// What a batch has appended, as the index needs it.
#[derive(Default)]
pub(in crate::ledger) struct Unrevised {
    /// By entry.
    records: BTreeMap<u64, Noted>,
    pub bytes: usize,
    is_asked: bool,
    /// In a rebuild, which makes the cells by itself.
    pub is_off: bool,
}

/// What this process's earlier batches noted, by entry, so that a revision need not open their records again.
#[derive(Default)]
pub(in crate::ledger) struct EarlierNotes(Mutex<BTreeMap<u64, Noted>>);

struct Noted {
    /// A batch may have failed after its notes were kept, so each is used only for this record.
    record: Digest,
    domain: Name,
    logged: Time,
    effects: Effects,
}

impl Noted {
    fn of(record: &Record) -> Self {
        Self {
            record: record.digest,
            domain: record.envelope.domain.clone(),
            logged: record.envelope.logged,
            effects: Effects::of(record),
        }
    }
}

impl EarlierNotes {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<u64, Noted>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Another process may make the revisions, so only the newest are kept.
    fn keep(&self, notes: BTreeMap<u64, Noted>) {
        let mut kept = self.lock();
        kept.extend(notes);
        while kept.len() as u64 > ENTRIES {
            kept.pop_first();
        }
    }
}

impl Unrevised {
    pub fn note(&mut self, record: &Record) {
        if !self.is_off {
            self.records.insert(record.index, Noted::of(record));
        }
    }

    /// After a job was undone.
    pub fn forget_from(&mut self, entry: u64) {
        self.records.split_off(&entry);
    }
}

impl Batch<'_> {
    /// Has a revision made as this batch commits, if one is due.
    pub fn ask_for_revision(&mut self) -> Result<()> {
        self.unrevised.is_asked |= self.is_revision_due()?;
        Ok(())
    }

    /// Once the batch's checkpoint is signed. `before` is the size that the log had.
    ///
    /// A damaged index is reported, and costs no write: pages then say that they were not checked for newer records.
    pub(in crate::ledger) fn revise_if_due(&mut self, before: u64) -> Result<()> {
        let Unrevised { bytes, is_asked, is_off, .. } = self.unrevised;
        let size = self.checkpoint.size;
        let is_full = before / ENTRIES < size / ENTRIES || bytes >= BYTES;
        let is_due = is_asked || (before < size && (is_full || self.ledger.revises_each_write));
        if is_off || !is_due || self.catalog.schedules.is_empty() {
            self.ledger.earlier_notes.keep(std::mem::take(&mut self.unrevised.records));
            return Ok(());
        }
        let db = self.db;
        let revise =
            || self.revise(before).inspect_err(|error| tracing::error!(%error, "no revision was made")).is_ok();
        db.tentatively(revise).map(drop)
    }

    fn revise(&mut self, noted_from: u64) -> Result<()> {
        let (position, covered, earlier) = match self.last_revision()? {
            Some(last) => (last.checkpoint.size, last.revision.size, self.signed_heads(&last)?),
            None => (0, 0, DomainHeads::new()),
        };
        if covered >= self.checkpoint.size {
            return Ok(());
        }
        let main = self.signed_checkpoint()?;
        let mut heads = earlier.clone();
        self.make_cells(&mut heads, covered..main.size, noted_from)?;
        let mut stored = Vec::new();
        for (domain, head) in &heads {
            if position.is_multiple_of(WHOLE) || earlier.get(domain) != Some(head) {
                put_bytes(&mut stored, domain.as_bytes());
                head.put(&mut stored);
            }
        }
        self.db.insert_revised(position, &stored)?;
        let time = Time::new(now().seconds(), 0).unwrap_or_default();
        let revision = Revision { time, size: main.size, root: main.root, domains: root_of_domains(&heads, "").0 };
        self.append_to(SideLog::Index, &[revision.to_bytes()]).map(drop)
    }

    /// The next revision follows from these, so they must be the ones that were signed.
    fn signed_heads(&self, last: &LastRevision) -> Result<DomainHeads> {
        let size = last.checkpoint.size;
        let proof = self.side_log(SideLog::Index).inclusion(size - 1, size)?;
        if !merkle::verify_inclusion(size - 1, size, &last.revision.hash(), &proof, &last.checkpoint.root) {
            return Err(damaged("the last revision is not the one that was signed"));
        }
        self.last_heads(last)
    }

    /// Brings the cells, and `heads`, through `entries`. Those before `noted_from` are read back from the store.
    pub(in crate::ledger) fn make_cells(
        &mut self,
        heads: &mut DomainHeads,
        entries: Range<u64>,
        noted_from: u64,
    ) -> Result<()> {
        for start in entries.clone().step_by(STRIDE as usize) {
            let end = entries.end.min(start + STRIDE);
            let mut records = self.read_back(start..end.min(noted_from))?;
            records.extend((start..end).filter_map(|entry| self.unrevised.records.remove(&entry)));
            let mut by_domain: BTreeMap<Name, (Time, Vec<Effects>)> = BTreeMap::new();
            for Noted { domain, logged, effects, .. } in records.into_iter().filter(|noted| !noted.domain.is_empty()) {
                let (last_logged, all) = by_domain.entry(domain).or_default();
                *last_logged = logged;
                all.push(effects);
            }
            for (domain, (last_logged, effects)) in by_domain {
                let head = heads.entry(domain.clone()).or_default();
                let mut pages = StoredPages::new(self.db, &domain, *head);
                head.root = tree::update(&mut pages, head.cells, &effects)?;
                head.cells += effects.len() as u64;
                head.rules = self.rules_at(&domain, end, last_logged);
                pages.save()?;
            }
        }
        Ok(())
    }

    fn read_back(&self, mut entries: Range<u64>) -> Result<Vec<Noted>> {
        let mut records = Vec::new();
        let mut notes = self.ledger.earlier_notes.lock();
        if !notes.is_empty() {
            for leaf in self.db.leaves(entries.clone())? {
                let Some(noted) = notes.remove(&entries.start).filter(|noted| noted.record == leaf.record) else {
                    break;
                };
                records.push(noted);
                entries.start += 1;
            }
        }
        for start in entries.clone().step_by(READ as usize) {
            for entry in self.db.entries(start..entries.end.min(start + READ))? {
                if entry.leaf.known_kind().is_some_and(Kind::is_sealed) {
                    records.push(Noted::of(&Stored::open(entry)?.record));
                }
            }
        }
        Ok(records)
    }

    /// The entry of the version in force at `time`, among the log's first `size` entries.
    fn rules_at(&self, domain: &Name, size: u64, time: Time) -> u64 {
        let versions = self.catalog.schedules.get(domain).map_or(&[][..], |schedule| schedule.logged().all());
        versions.iter().rfind(|version| version.index < size && version.is_due(time)).map_or(0, |version| version.index)
    }
}

impl Ledger {
    /// For a command, which does not stay to make a revision later. So a store at rest is covered by its index.
    pub fn revising_each_write(self) -> Self {
        Self { revises_each_write: true, ..self }
    }

    /// Makes a revision now, if there is news. With none, it takes no lock.
    pub fn revise(&self) -> Result<()> {
        let has_news = |snapshot: &Snapshot| {
            Ok(!snapshot.catalog.schedules.is_empty() && revised_size(snapshot.db)? < snapshot.checkpoint.size)
        };
        if !self.read(has_news)? {
            return Ok(());
        }
        self.write_alone(|batch| {
            batch.unrevised.is_asked = true;
            Ok(())
        })
    }
}
