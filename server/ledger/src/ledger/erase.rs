//! Erasure: the parts, the rows folded from them and the record that names them change in one commit.
//!
//! The search, the hashing and the folding are done beforehand, outside the write lock.

use std::collections::{BTreeMap, BTreeSet};

use lineage_proof::record::{Closing, Record, Sealed};
use lineage_proof::value::{Name, Row, Set, Time};
use lineage_proof::verify::Verified;
use lineage_rules::engine::{Key, Side, StateMut, fold_rows};
use lineage_rules::erasure::{Erasure, Postponed, Scope, Waiting};
use lineage_rules::language::index::Index;

use super::terms::PostedTerm;
use super::{Batch, Book, Ledger, LongWrite, Sender, Stored};
use crate::error::{Result, internal};
use crate::store::{Posting, StoredEntry};

pub struct Erased {
    pub erasure: Erasure,
    pub waiting: Waiting,
    /// `None` if there was nothing to erase.
    pub record: Option<Verified<Record>>,
    /// Whether the journal has lost its copies of the values too. `None` on PostgreSQL, which keeps its journal itself.
    pub is_journal_clean: Option<bool>,
}

struct Erasing {
    domain: Name,
    scope: Scope,
    sender: Sender,
    reason: Name,
    /// The record of the waiting erasure that it goes on with.
    resumes: Option<Verified<Record>>,
}

/// All that an erasure changes in the store.
#[derive(Default)]
struct Changes {
    erasure: Erasure,
    waiting: Waiting,
    /// What waits from now on, if the log does not say so already.
    postponed: Option<Postponed>,
    /// By entry: its parts once the erased ones are closed.
    parts: BTreeMap<u64, Vec<u8>>,
    /// The erasure's rows, as those parts fold.
    rows: Vec<Row>,
    /// The groups under which an entry must no longer be posted.
    fingerprints: BTreeSet<(Key, u64)>,
    /// What a search must no longer find.
    terms: Vec<PostedTerm>,
    /// The reasons under which an entry must no longer be posted.
    reasons: Vec<(Name, u64)>,
}

/// The postings under a group's key.
fn postings_of<'a>(domain: &'a str, group: &'a Key) -> [Posting<'a>; 3] {
    [
        Posting::Need(domain, Side::Writers, group),
        Posting::Need(domain, Side::Readers, group),
        Posting::Attempted(domain, group),
    ]
}

impl Book<'_> {
    /// Folds the erasure's rows from their chains, reading each record once, with `replaced` in place of its stored
    /// parts. `visit` is shown each state that a row passes through.
    fn refold(
        &self,
        erasure: &Erasure,
        replaced: &BTreeMap<u64, Vec<u8>>,
        mut visit: impl FnMut(&Row),
    ) -> Result<Vec<Row>> {
        let db = self.snapshot.db;
        let mut entries = BTreeSet::new();
        for key in &erasure.rows {
            entries.extend(db.posted(Posting::Need(&self.name, Side::Writers, &Key::Row(key.clone())))?);
        }
        let mut rows: Vec<Row> = erasure.rows.iter().cloned().map(Row::ghost).collect();
        for index in entries {
            let mut entry: StoredEntry = db.entry(index)?;
            if entry.leaf.domain != self.name {
                continue;
            }
            if let Some(parts) = replaced.get(&index) {
                entry.sealed = Sealed { envelope: entry.sealed.envelope.clone(), parts: parts.clone() }.into();
            }
            let record = Stored::open(entry)?.record;
            fold_rows(&mut rows, &record);
            let linked = record.links().filter_map(|link| rows.binary_search_by(|row| row.key.cmp(&link.row)).ok());
            linked.for_each(|position| visit(&rows[position]));
        }
        Ok(rows)
    }

    pub(super) fn retired_indexes(&self) -> Vec<Index> {
        // A version that was replaced while it waited had its indexes too.
        let logged = self.snapshot.logged_book(&self.name).map_or(self.versions, |book| book.versions);
        let indexes = logged.all().iter().flat_map(|version| &version.indexes);
        indexes.filter(|index| !self.domain().may_index(index)).cloned().collect()
    }

    /// An index on a field that became personal later has left hashes of its values among the postings.
    fn fingerprints(&self, erasure: &Erasure) -> Result<BTreeSet<(Key, u64)>> {
        let retired = self.retired_indexes();
        let mut found = BTreeSet::new();
        if retired.is_empty() {
            return Ok(found);
        }
        let mut groups = Set::default();
        let mut note = |row: &Row| groups.extend(Key::around(row, &retired));
        erasure.parts.values().flat_map(|(record, _)| record.attempted()).for_each(|row| note(&row));
        self.refold(erasure, &BTreeMap::new(), note)?;
        for group in groups.iter().filter(|key| matches!(key, Key::Group(..))) {
            for posting in postings_of(&self.name, group) {
                let entries = self.snapshot.db.posted(posting)?.into_iter();
                let erased = entries.filter(|entry| erasure.parts.contains_key(entry));
                found.extend(erased.map(|entry| (group.clone(), entry)));
            }
        }
        Ok(found)
    }

    /// All that is in the scope, whether or not it may go now.
    pub fn plan_erasure(&self, scope: &Scope) -> Result<Erasure> {
        let erasure = Erasure::plan(self.versions, self, scope);
        self.snapshot.check().map(|()| erasure)
    }
}

impl Erasing {
    /// What goes and what waits, with none of the work on the store.
    fn choose(&self, book: &Book, now: Time) -> Result<Changes> {
        let (erasure, waiting) = match &self.resumes {
            None => book.plan_within_limits(&self.scope, now)?,
            // Another server may have finished it meanwhile.
            Some(record) if book.postponed_after(record.index - 1, 1)? != [record.index] => {
                return Ok(Changes::default());
            }
            Some(record) => book.plan_rest(&Postponed::of(record).ok_or_else(|| internal("nothing waits"))?, now)?,
        };
        let leftovers = waiting.leftovers.clone();
        let postponed = Postponed { scope: self.scope.clone(), reason: self.reason.clone(), leftovers };
        let is_news = match self.resumes {
            Some(_) => postponed.leftovers.is_empty() || !erasure.parts.is_empty(),
            None if postponed.leftovers.is_empty() => false,
            None => !book.postponed()?.iter().any(|(_, earlier)| earlier.includes(&postponed)),
        };
        Ok(Changes { erasure, waiting, postponed: is_news.then_some(postponed), ..Changes::default() })
    }
}

impl LongWrite for Erasing {
    type Plan = Changes;
    type Outcome = Erased;

    fn domain(&self) -> &str {
        &self.domain
    }

    fn plan(&self, book: &Book, _size: u64, now: Time) -> Result<Changes> {
        let Changes { erasure, waiting, postponed, .. } = self.choose(book, now)?;
        let mut parts = BTreeMap::new();
        for (entry, (_, positions)) in &erasure.parts {
            let closing = |position| positions.contains(&position).then_some(Closing::Erased);
            let closed = book.snapshot.db.entry(*entry)?.sealed.close(closing).map_err(internal)?;
            parts.insert(*entry, closed.parts);
        }
        let rows = book.refold(&erasure, &parts, |_| {})?;
        let fingerprints = book.fingerprints(&erasure)?;
        let terms = book.erased_terms(&erasure);
        let reasons = book.erased_reasons(&erasure);
        Ok(Changes { erasure, waiting, postponed, parts, rows, fingerprints, terms, reasons })
    }

    fn apply(&self, batch: &mut Batch, changes: Changes) -> Result<Erased> {
        let Changes { erasure, waiting, postponed, parts, rows, fingerprints, terms, reasons } = changes;
        let mut record = None;
        if !parts.is_empty() {
            let mut going = Vec::new();
            for (group, entry) in &fingerprints {
                going.extend(postings_of(&self.domain, group).map(|posting| (posting, *entry)));
            }
            going.extend(reasons.iter().map(|(reason, entry)| (Posting::Reason(&self.domain, reason), *entry)));
            batch.db.unpost(going)?;
            parts.iter().try_for_each(|(entry, parts)| batch.db.replace_parts(*entry, parts))?;
            let mut book = batch.book(&self.domain)?;
            book.unpost_terms(&terms)?;
            rows.into_iter().for_each(|row| book.put(row));
            let draft = erasure.draft(book.domain(), &book, &batch.origin(&self.sender)?, self.reason.clone());
            record = Some(batch.append(draft, Set::default())?);
        }
        if let Some(postponed) = postponed {
            let ends = self.resumes.as_ref().map(|record| record.effect_id());
            let draft = postponed.draft(batch.book(&self.domain)?.domain(), &batch.origin(&self.sender)?, ends);
            batch.append(draft, Set::default())?;
        }
        let is_journal_clean = batch.note_erased_in_journal()?.then_some(false);
        Ok(Erased { erasure, waiting, record, is_journal_clean })
    }
}

impl Ledger {
    /// The journal is emptied even if nothing went, so that running it again completes an erasure that was cut short.
    pub fn erase(&self, domain: &str, scope: &Scope, sender: &Sender, reason: Name) -> Result<Erased> {
        let erasing =
            Erasing { domain: domain.into(), scope: scope.clone(), sender: sender.clone(), reason, resumes: None };
        self.carry_out(erasing)
    }

    /// Goes on with the waiting erasure in `entry`. It writes only if something can go, or nothing is left to wait.
    pub(super) fn resume_erasure(&self, domain: &str, entry: u64) -> Result<Erased> {
        let (erasing, changes) = self.read(|snapshot| {
            let book = snapshot.book(domain)?;
            let found = book.stored(entry)?.and_then(|stored| Some((Postponed::of(&stored.record)?, stored.record)));
            let (Postponed { scope, reason, .. }, record) = found.ok_or_else(|| internal("nothing waits"))?;
            let erasing =
                Erasing { domain: domain.into(), scope, sender: Sender::default(), reason, resumes: Some(record) };
            let changes = erasing.choose(&book, snapshot.log_time()?)?;
            Ok((erasing, changes))
        })?;
        if changes.postponed.is_none() {
            let Changes { erasure, waiting, .. } = changes;
            return Ok(Erased { erasure, waiting, record: None, is_journal_clean: None });
        }
        self.carry_out(erasing)
    }

    fn carry_out(&self, erasing: Erasing) -> Result<Erased> {
        let erased = self.write_long(erasing)?;
        Ok(Erased { is_journal_clean: erased.is_journal_clean.map(|_| self.empty_journal()), ..erased })
    }
}
