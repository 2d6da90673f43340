//! The derived tables, made again from the log in a scratch store, to be compared with the stored ones or to replace them.
//!
//! The scratch store is filled by the code that appends, so the two cannot drift apart.

use std::cell::Cell;

use lineage_audit::commit::{Commit, CommitManifest};
use lineage_proof::log::{self, Checkpoint, Digest, Entry, Kind, VerifierKey, World};
use lineage_proof::record::Record;
use lineage_proof::value::{Set, Value};
use lineage_rules::engine::{Key, Proposal, Side, Tracked, decide};
use lineage_rules::whatif::ReversalRequest;

use super::keyring::Keyring;
use super::scratch::Scratch;
use super::snapshot::stored_checkpoint;
use super::{Batch, Book, Ledger, Location, Stored, heads, key};
use crate::error::{Class, Error, Result, internal};
use crate::store::{Db, Difference, Posting, StoredEntry, Table};

/// Entries to a scratch commit.
const BATCH: u64 = 5_000;
/// These two tables are compared as one, by the postings that they give.
const POSTINGS: &str = "posting_blocks";
const POSTING_LEVELS: &str = "posting_levels";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Check,
    Rebuild,
}

struct Replay<'a> {
    source: &'a Db,
    purpose: Purpose,
    /// The entries whose dependencies an erasure has hidden in part. They may be posted under more keys than the log
    /// now gives, which is harmless: a posting only ever adds a candidate.
    blurred: Set<u64>,
    /// Some index was on a field that became personal, so that the log no longer tells which groups those entries joined.
    has_retired_index: bool,
}

fn broken(message: impl ToString) -> Error {
    Class::Integrity.because(message)
}

fn has_erased(record: &Record) -> bool {
    record.parts.iter().any(|part| part.value == Value::ERASED)
}

/// What deciding a record read, and what its reversal shook.
#[derive(Default)]
struct Dependencies {
    reads: Set<Key>,
    shaken: Set<Key>,
    is_blurred: bool,
}

impl Book<'_> {
    /// The book must stand just before `record`.
    fn dependencies(&self, record: &Record) -> Result<Dependencies> {
        let (version, is_blurred) = (self.domain(), Cell::new(has_erased(record)));
        let (mut reads, mut shaken) = Default::default();
        let intent = record.envelope.intent.as_ref().and_then(|intent| version.intent(intent));
        match (record.kind(), intent, ReversalRequest::of(record)) {
            (Kind::Decision, Some(intent), _) => {
                let tracked = Tracked::new(self, self.versions.indexes());
                let plan = intent.plan_for(record.envelope.role.as_deref().unwrap_or_default());
                decide(version, intent, &tracked, &Proposal::of(record, intent, plan));
                reads = tracked.into_reads();
            }
            (Kind::Reversal, _, Some(request)) => {
                let reversal = self.settle_reversal(record.index, version, &request, |held| {
                    is_blurred.set(is_blurred.get() || held.has_erased());
                })?;
                (reads, shaken) = (Set::from_iter([Key::Effect(request.target)]), reversal.shaken);
            }
            _ => {}
        }
        Ok(Dependencies { reads, shaken, is_blurred: is_blurred.get() })
    }
}

impl<'a> Replay<'a> {
    fn new(source: &'a Db, purpose: Purpose) -> Self {
        Self { source, purpose, blurred: Set::default(), has_retired_index: false }
    }

    fn take(&mut self, batch: &mut Batch, entry: StoredEntry) -> Result<()> {
        let (index, leaf) = (entry.index, entry.leaf.clone());
        match leaf.known_kind() {
            None => return Err(internal(format!("entry {index} is of a kind that this Lineage does not know"))),
            Some(kind) if !kind.is_sealed() => return self.take_commit(batch, &entry, kind),
            Some(_) => {}
        }
        let Stored { record, sealed } = Stored::open(entry)?;
        batch.set_time(record.envelope.logged);
        let mut found =
            batch.book(&leaf.domain).map_or(Ok(Dependencies::default()), |book| book.dependencies(&record))?;
        if found.is_blurred {
            self.blurred.insert(index);
            if self.purpose == Purpose::Check {
                found = Dependencies::default();
            }
        }
        let rules = record.envelope.rules.unwrap_or(record.digest);
        let world = World::of_record(&Entry::of_record(index, batch.db.previous_hash(index)?, record.digest, rules));
        batch.append_entry(&StoredEntry { index, leaf, sealed }, world.reference)?;
        batch.derive(&record, found.reads)?;
        let domain = &record.envelope.domain;
        if record.kind() == Kind::Domain {
            self.has_retired_index |= !batch.logged_book(domain)?.retired_indexes().is_empty();
        }
        found.shaken.iter().try_for_each(|key| batch.db.post(Posting::Need(domain, Side::Writers, key), index))
    }

    /// The new leaf is made from what is stored, so the root tells if any of that was changed.
    fn take_commit(&self, batch: &mut Batch, stored: &StoredEntry, kind: Kind) -> Result<()> {
        let fault = |reason: String| broken(format!("entry {}: {reason}", stored.index));
        let manifest = serde_json::from_slice(&stored.sealed.envelope).map_err(|error| fault(error.to_string()));
        let CommitManifest { entry, world, objects } = manifest?;
        let objects = objects.into_iter().map(|object| {
            let payload = self.source.payload(object.hash)?.filter(|payload| Digest::of(payload) == object.hash);
            let payload = payload.ok_or_else(|| fault(format!("its object {} is missing or changed", object.hash)))?;
            Ok(lineage_audit::commit::StoredObject { object, payload })
        });
        let (objects, observed_head) = (objects.collect::<Result<_>>()?, batch.head(stored.index)?);
        let committed = batch.commit(&Commit { invocation_id: None, observed_head, objects, world, entry }, kind);
        committed.map(drop).map_err(|error| if error.is_refusal() { fault(error.message) } else { error })
    }

    /// Gives `work` the derived tables as the log says they should be.
    fn run(mut self, work: impl FnOnce(&Self, &Db) -> Result<()>) -> Result<Checkpoint> {
        let checkpoint = stored_checkpoint(self.source)?;
        let signer: VerifierKey = self.source.meta("key")?.unwrap_or_default().parse().map_err(broken)?;
        log::Note::parse(&checkpoint.note).and_then(|note| note.verify(&signer)).map_err(broken)?;
        let folder = Scratch::new()?;
        let (store, key) = (Location::folder(&folder.folder()).store()?, key::generate(None)?);
        let keyring = store.write(|db| key::adopt(db, &key).and_then(|()| Keyring::open(db, None, vec![key])))?;
        let scratch = Ledger::over(store, keyring.into());
        for start in (0..checkpoint.size).step_by(BATCH as usize) {
            let mut entries = start..checkpoint.size.min(start + BATCH);
            scratch.write_alone(|batch| {
                batch.unrevised.is_off = true;
                entries.try_for_each(|index| self.take(batch, self.source.entry(index)?))
            })?;
        }
        let revised = heads::revised_size(self.source)?.min(checkpoint.size);
        scratch.write_alone(|batch| batch.make_cells(&mut Default::default(), 0..revised, revised))?;
        if !self.source.leaves(checkpoint.size..checkpoint.size + 1)?.is_empty() {
            return Err(broken(format!("entry {} is stored, but no checkpoint covers it", checkpoint.size)));
        }
        scratch.store.write(|model| {
            if stored_checkpoint(model)?.root != checkpoint.root {
                return Err(broken("the stored entries do not give the checkpoint's root"));
            }
            work(&self, model)
        })?;
        Ok(checkpoint)
    }

    /// Of a difference in the postings.
    fn is_excused(&self, difference: &Difference) -> bool {
        let row = match difference {
            Difference::Missing(_) if !self.has_retired_index => return false,
            Difference::Extra(row) | Difference::Missing(row) => row,
        };
        row.index(1).is_ok_and(|entry| self.blurred.contains(&entry))
    }
}

/// With `objects`, whose labels come from the log and whose payloads the replay has checked.
fn derived_tables() -> Result<impl Iterator<Item = Table>> {
    Ok(Table::all()?.into_iter().filter(|table| table.is_derived || table.name == "objects"))
}

fn compare(source: &Db, table: &Table, model: &Db, report: impl FnMut(Difference) -> Result<()>) -> Result<()> {
    match table.name.as_str() {
        POSTINGS => source.compare_postings(model, report),
        POSTING_LEVELS => Ok(()),
        _ => source.compare(table, model, report),
    }
}

pub(super) fn check(source: &Db) -> Result<Checkpoint> {
    Replay::new(source, Purpose::Check).run(|replay, model| {
        let mut findings = Vec::new();
        for table in derived_tables()? {
            let (mut extra, mut missing) = (0, 0);
            compare(source, &table, model, |difference| {
                match difference {
                    _ if table.name == POSTINGS && replay.is_excused(&difference) => {}
                    Difference::Extra(_) => extra += 1,
                    Difference::Missing(_) => missing += 1,
                }
                Ok(())
            })?;
            findings
                .extend((extra + missing > 0).then(|| format!("{} ({extra} wrong, {missing} missing)", table.name)));
        }
        if findings.is_empty() {
            return Ok(());
        }
        let tables = findings.join(", ");
        Err(broken(format!(
            "the log is whole, but derived tables differ from it: {tables}. `lineage rebuild` mends them"
        )))
    })
}

impl Ledger {
    /// Fails unless every derived table is what the log gives.
    pub fn check_derived(&self) -> Result<Checkpoint> {
        self.store.read(check)
    }

    /// Replaces the derived tables, under the write lock. A log that is itself damaged is left as it is.
    pub fn rebuild(&self) -> Result<Checkpoint> {
        self.store.write(|db| db.check_format().and_then(|()| replace_derived(db)))
    }
}

pub(super) fn replace_derived(source: &Db) -> Result<Checkpoint> {
    source.mend()?;
    Replay::new(source, Purpose::Rebuild).run(|replay, model| {
        let mut kept = Vec::new();
        if !replay.blurred.is_empty() {
            source.compare_postings(model, |difference| {
                if replay.is_excused(&difference) {
                    let (Difference::Extra(row) | Difference::Missing(row)) = difference;
                    kept.push(row);
                }
                Ok(())
            })?;
        }
        derived_tables()?.try_for_each(|table| source.replace_table(&table, model))?;
        source.post_rows(&kept)
    })
}
