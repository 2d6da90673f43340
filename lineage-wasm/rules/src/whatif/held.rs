//! Some of a domain's records, and what is known to be complete among them.
//!
//! Work on them runs to its end, and then either answers or names what it lacked. The caller fetches that and runs it
//! again. The server and the browser share this loop, and only the fetching differs.

use std::collections::BTreeMap;
use std::sync::Arc;

use lineage_proof::record::Record;
use lineage_proof::value::{Map, Name, Row, RowKey, Set, Value};
use lineage_proof::verify::Verified;

use crate::access::Archive;
use crate::domain::Versions;
use crate::engine::{Key, MemoryState, Need, Side, StateMut, Tracked, fold};
use crate::language::State;
use crate::language::index::Lookup;

/// What must be fetched before there is an answer.
pub type Missing = Vec<Need>;

#[derive(Clone, Debug)]
pub struct Held {
    pub versions: Versions,
    records: BTreeMap<u64, Verified<Record>>,
    by_effect: Map<Name, u64>,
    /// The records that were fetched as readers of something that differs.
    suspects: Set<u64>,
    loaded: Set<Need>,
    /// It holds the whole domain, and every decision is a suspect.
    whole: bool,
    /// The records before this entry are taken as they were logged.
    pub(super) start: u64,
    /// Rows as they stood at `start`, in place of the records that made them so.
    starting_rows: Vec<Row>,
}

impl Held {
    pub fn new(versions: Versions) -> Self {
        Self {
            versions,
            records: BTreeMap::new(),
            by_effect: Map::default(),
            suspects: Set::default(),
            loaded: Set::default(),
            whole: false,
            start: 0,
            starting_rows: Vec::new(),
        }
    }

    /// For a reversal that undoes nothing before entry `start`, and meets no later reversal that does. It needs no
    /// readers from before then.
    pub fn since(versions: Versions, start: u64) -> Self {
        Self { start, ..Self::new(versions) }
    }

    /// Takes a row as it stood at the start. Its lineage is then needed only from there on.
    pub fn start_with(&mut self, row: Row) {
        self.starting_rows.push(row);
    }

    /// Call it when a fold reaches the start, to replace whatever a part of their past has made of those rows.
    pub(super) fn put_starting_rows(&self, state: &mut MemoryState) {
        self.starting_rows.iter().for_each(|row| state.put(row.clone()));
    }

    /// The state that the held records fold to.
    pub(super) fn folded(&self) -> MemoryState {
        let mut state = MemoryState::new(self.versions.indexes());
        self.records.range(..self.start).for_each(|(_, record)| fold(&mut state, record));
        self.put_starting_rows(&mut state);
        self.records.range(self.start..).for_each(|(_, record)| fold(&mut state, record));
        state
    }

    /// Every record of a domain. A replay on it is the plain full replay.
    pub fn whole(versions: Versions, records: impl IntoIterator<Item = Verified<Record>>) -> Self {
        let mut held = Self { whole: true, ..Self::new(versions) };
        held.add(Side::Writers, &[], records);
        held
    }

    /// Takes in all the records on one side of `keys`.
    pub fn add(&mut self, side: Side, keys: &[Key], records: impl IntoIterator<Item = Verified<Record>>) {
        for record in records {
            if side == Side::Readers {
                self.suspects.insert(record.index);
            }
            self.by_effect.insert(record.effect_id(), record.index);
            self.records.insert(record.index, record);
        }
        self.loaded.extend(keys.iter().map(|key| (side, key.clone())));
    }

    /// The missing keys of each side that has any.
    pub fn by_side(missing: Missing) -> impl Iterator<Item = (Side, Vec<Key>)> {
        let keys =
            move |side| missing.iter().filter(|(of, _)| *of == side).map(|(_, key)| key.clone()).collect::<Vec<_>>();
        [Side::Writers, Side::Readers].map(|side| (side, keys(side))).into_iter().filter(|(_, keys)| !keys.is_empty())
    }

    pub fn count(&self) -> usize {
        self.records.len()
    }

    /// Whether an erasure has taken a value from any of it.
    pub fn has_erased(&self) -> bool {
        let parts = self.records().flat_map(|record| &record.parts).map(|part| &part.value);
        let fields = self.starting_rows.iter().flat_map(|row| &row.fields).map(|(_, value)| value);
        parts.chain(fields).any(|value| *value == Value::ERASED)
    }

    pub fn records(&self) -> impl Iterator<Item = &Verified<Record>> {
        self.records.values()
    }

    pub fn effect(&self, effect_id: &Name) -> Option<&Verified<Record>> {
        self.records.get(self.by_effect.get(effect_id).filter(|_| !effect_id.is_empty())?)
    }

    pub(super) fn is_suspect(&self, index: u64) -> bool {
        self.whole || self.suspects.contains(&index)
    }

    /// `answer`, unless it rests on something that is not held.
    pub(super) fn settle<T>(&self, needs: impl IntoIterator<Item = Need>, answer: T) -> Result<T, Missing> {
        let mut missing: Missing =
            needs.into_iter().filter(|need| !self.whole && !self.loaded.contains(need)).collect();
        missing.sort();
        missing.dedup();
        if missing.is_empty() { Ok(answer) } else { Err(missing) }
    }

    /// Runs `work` on the state that the held records fold to, and sees that all it read was held in full.
    pub fn with_archive<T>(&self, work: impl FnOnce(&dyn Archive) -> T) -> Result<T, Missing> {
        let state = self.folded();
        let archive = HeldArchive { held: self, state: Tracked::new(&state, self.versions.indexes()) };
        let answer = work(&archive);
        self.settle(archive.state.into_reads().into_iter().map(|key| (Side::Writers, key)), answer)
    }
}

struct HeldArchive<'a> {
    held: &'a Held,
    state: Tracked<'a>,
}

impl State for HeldArchive<'_> {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        self.state.row(key)
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        self.state.scan(entity, lookup)
    }

    fn stands(&self, effect_id: &Name) -> bool {
        self.state.stands(effect_id)
    }
}

impl Archive for HeldArchive<'_> {
    fn decision(&self, effect_id: &Name) -> Option<Arc<Record>> {
        let found = self.held.effect(effect_id).map(Verified::shared);
        if found.is_none() {
            self.state.stands(effect_id);
        }
        found
    }

    fn concerning(&self, effect_id: &Name) -> Vec<Arc<Record>> {
        // Reading this makes them needed.
        self.state.stands(effect_id);
        self.held.records().filter(|record| record.target().is(effect_id)).map(Verified::shared).collect()
    }
}
