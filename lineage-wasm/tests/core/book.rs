//! A log of one domain in memory, with the postings that a store keeps.

use std::collections::BTreeSet;
use std::sync::Arc;

use lineage_explain::document::{Document, Options, Shown};
use lineage_proof::record::{Draft, Record};
use lineage_proof::value::*;
use lineage_proof::verify::{Fault, Verified, check_replay};
use lineage_rules::access::{Archive, Reader, Sight};
use lineage_rules::domain::{DomainFile, Version, Versions};
use lineage_rules::engine::*;
use lineage_rules::language::State;
use lineage_rules::language::index::Lookup;
use lineage_rules::whatif::{Held, Missing, Recent, RecordIndex, Recourse, ReversalRequest};
use serde_json::Value as Json;

pub struct Book {
    pub versions: Versions,
    pub state: MemoryState,
    pub records: Vec<Verified<Record>>,
    shelf: RecordIndex,
    /// Seconds by which the domain's day starts before UTC's.
    pub offset: i64,
}

fn version(source: &str, index: u64) -> (Verified<Record>, Version) {
    let draft = DomainFile::parse(source).unwrap_or_else(|problem| panic!("{problem}")).domain.draft(
        Time::default(),
        None,
        None,
    );
    let (record, _) = Verified::seal(draft, index, [index as u8; 16], Time::default());
    let version = Version::of(&record).unwrap();
    (record, version)
}

impl Book {
    pub fn new(source: &str) -> Self {
        let (record, version) = version(source, 0);
        let offset = if version.timezone == "Europe/Berlin" { 7200 } else { 0 };
        let versions = Versions::new(version);
        Self {
            state: MemoryState::new(versions.indexes()),
            versions,
            records: vec![record],
            shelf: RecordIndex::default(),
            offset,
        }
    }

    pub fn add_version(&mut self, source: &str) {
        let (record, version) = version(source, self.records.len() as u64);
        self.versions = self.versions.with(version);
        self.records.push(record);
        self.state.reindex(self.versions.indexes());
        self.state.rows().for_each(|row| self.shelf.place(&row, &self.versions));
    }

    pub fn origin(line: &Json) -> Origin {
        let name = |key: &str| line[key].as_str().map(Name::new);
        let at = line["at"].as_str().unwrap_or("2026-04-14T09:00:00Z").parse().unwrap();
        Origin {
            effect_id: name("id").unwrap(),
            user: name("user"),
            role: name("role"),
            at,
            parent: name("parent"),
            ..Origin::default()
        }
    }

    /// Takes a line of `import proposals`.
    pub fn take(&mut self, line: &Json) -> Verified<Record> {
        let (origin, version) = (Self::origin(line), self.versions.newest().clone());
        if let Some(target) = line["reverse"].as_str() {
            let request =
                ReversalRequest { origin, target: target.into(), reason: Value::text("a reason"), invariant: None };
            let reversal = self.settle(|held| held.reverse(&version, &request));
            let plain = self.whole().reverse(&version, &request).unwrap();
            assert_eq!(reversal.draft.parts, plain.draft.parts, "a reversal differs from the plain replay's");
            let mut recent = Recent::default();
            self.records.iter().for_each(|record| recent.push(record));
            if let Some(own) = recent.reverse(&self.versions, &self.state, &request) {
                assert_eq!(own.draft.parts, plain.draft.parts, "a reversal from the present state differs");
            }
            return self.append(reversal.draft, Set::default(), reversal.shaken);
        }
        let intent = version.intent(line["intent"].as_str().unwrap()).unwrap();
        let day = (origin.at.seconds() + self.offset).div_euclid(86_400) * 86_400 - self.offset;
        let today = Time::from_nanos(i128::from(day) * 1_000_000_000).unwrap();
        let proposal = Proposal { origin, params: intent.read_params(&line["params"]).unwrap(), today, waiver: None };
        let tracked = Tracked::new(&self.state, self.versions.indexes());
        let (draft, _) = decide(&version, intent, &tracked, &proposal);
        let reads = tracked.into_reads();
        self.append(draft, reads, Set::default())
    }

    pub fn append(&mut self, draft: Draft, reads: Set<Key>, shaken: Set<Key>) -> Verified<Record> {
        let index = self.records.len();
        let (record, sealed) = Verified::seal(draft, index as u64, [index as u8; 16], Time::default());
        assert_eq!(sealed.open().unwrap().parts, record.parts);
        fold(&mut self.state, &record);
        self.shelf.add(&record, reads, shaken);
        record
            .links()
            .filter_map(|link| self.state.row(&link.row))
            .for_each(|row| self.shelf.place(&row, &self.versions));
        self.records.push(record.clone());
        record
    }

    pub fn posted(&self, side: Side, key: &Key) -> BTreeSet<usize> {
        self.shelf.posted(side, key).into_iter().map(|entry| entry as usize).collect()
    }

    /// Runs `work` on only the records that it asks for.
    pub fn settle<T>(&self, work: impl Fn(&Held) -> Result<T, Missing>) -> T {
        self.shelf.settle(&self.versions, work)
    }

    pub fn whole(&self) -> Held {
        Held::whole(self.versions.clone(), self.records.clone())
    }

    /// A row's lineage, or the whole domain, as `reader` is sent it.
    pub fn shown(&self, reader: &Reader, subject: Option<RowKey>) -> Option<Shown> {
        let sight = Sight::new(&self.versions, self, reader);
        let joins = |record: &&Verified<Record>| match &subject {
            Some(row) => record.links().any(|link| link.row == *row),
            None => record.kind().is_decision() && sight.sees(record),
        };
        let items = self.records.iter().filter(joins).map(|record| sight.masked(record)).collect();
        let server_recourses = Recourse::all_through_secrets(&self.versions, &sight, self.records.iter().filter(joins));
        let current = subject.as_ref().and_then(|row| self.state.row(row)).map(|row| sight.masked_row(&row));
        let (versions, size) = (self.versions.clone(), self.records.len() as u64);
        let sees = subject.as_ref().is_none_or(|row| sight.sees_row(row));
        sees.then(|| Shown {
            doubts: Vec::new(),
            versions,
            reader: reader.clone(),
            subject,
            items,
            related: Vec::new(),
            current,
            server_recourses,
            next: None,
            size,
        })
    }

    pub fn document(&self, reader: &Reader, subject: Option<RowKey>) -> Option<Document> {
        self.shown(reader, subject).map(|shown| shown.document(Options::default()))
    }

    /// One decision as `reader` gets it; null if they do not see it.
    pub fn item(&self, reader: &Reader, effect_id: &str) -> Json {
        let lineage = self.document(reader, None).unwrap().lineage;
        serde_json::to_value(lineage.iter().find(|item| item.effect_id == effect_id)).unwrap()
    }
}

impl State for Book {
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

impl Archive for Book {
    fn decision(&self, effect_id: &Name) -> Option<Arc<Record>> {
        self.records.iter().find(|record| record.effect_id() == *effect_id).map(Verified::shared)
    }

    fn concerning(&self, effect_id: &Name) -> Vec<Arc<Record>> {
        self.records.iter().filter(|record| record.target().is(effect_id)).map(Verified::shared).collect()
    }
}

pub fn auditor() -> Reader {
    Reader::new("auditor", "audrey")
}

/// Whether `actual` holds all that `expected` does. Numbers compare as exact decimals.
pub fn covers(actual: &Json, expected: &Json) -> bool {
    match (actual, expected) {
        (Json::Number(a), Json::Number(b)) => number::parse(a.as_str()) == number::parse(b.as_str()),
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| covers(a, b)),
        (Json::Object(a), Json::Object(b)) => b.iter().all(|(key, b)| a.get(key).is_some_and(|a| covers(a, b))),
        _ => actual == expected,
    }
}

#[track_caller]
pub fn assert_covers(actual: &impl serde::Serialize, expected: &Json) {
    let actual = serde_json::to_value(actual).unwrap();
    assert!(covers(&actual, expected), "expected {expected}\n   found {actual}");
}

/// Runs a decision's rules on its own parts, as a page does.
pub fn replays(versions: &Versions, record: &Verified<Record>) -> Result<(), Fault> {
    let reading = Reading::of(versions, record);
    reading.map_or(Ok(()), |reading| check_replay(record, &reading.replayed(record), false).map(drop))
}
