//! An operator's index of heads over a signed log of one domain. It can be made to lie.

use std::collections::BTreeMap;

use lineage_proof::heads::{self, CarriedRevision, DomainHead, MemoryCells, PageProof, Revision, Revisions};
use lineage_proof::log::{Checkpoint, Digest, Kind, merkle};
use lineage_proof::record::Record;
use lineage_proof::record::bundle::{Bundle, CarriedIndex};
use lineage_proof::value::{Name, Time};
use lineage_proof::verify::{Checked, check_run, leaf_hashes, open_checkpoint};

use crate::audits::key;

/// When every revision is made, in Unix seconds.
pub const MADE: i64 = 1_800_000_000;

pub fn time(seconds: i64) -> Time {
    Time::new(seconds, 0).unwrap()
}

#[derive(Clone)]
pub struct Indexer {
    domain: Name,
    /// The records as the index takes them. A liar changes these.
    pub records: Vec<Record>,
    leaves: Vec<Digest>,
    pub revisions: Vec<Revision>,
    ways: Vec<Vec<heads::Branch>>,
    /// The log's own cosignature.
    pub dated: Option<i64>,
}

fn roots(leaves: &[Digest], spans: Vec<std::ops::Range<u64>>) -> Vec<Digest> {
    spans.into_iter().map(|span| merkle::root(&leaves[span.start as usize..span.end as usize])).collect()
}

impl Indexer {
    /// With no revision yet.
    pub fn new(signed: &Bundle) -> Self {
        let checkpoint = open_checkpoint(&signed.checkpoint, &key().verifier()).unwrap();
        let entries = signed.runs.iter().flat_map(|run| check_run(run, &checkpoint).unwrap());
        let records = entries.map(|entry| match entry {
            Checked::Record(record) => Record::clone(&record),
            other => panic!("{other:?} is no record"),
        });
        Self {
            domain: signed.cover.domain.clone(),
            records: records.collect(),
            leaves: signed.runs.iter().flat_map(leaf_hashes).collect(),
            revisions: Vec::new(),
            ways: Vec::new(),
            dated: None,
        }
    }

    pub fn size(&self) -> u64 {
        self.leaves.len() as u64
    }

    fn cells(&self, size: u64) -> MemoryCells {
        let (mut cells, mut rules) = (MemoryCells::default(), 0);
        for record in &self.records[..size as usize] {
            if record.kind() == Kind::Domain {
                rules = record.index;
            }
            cells.take(record, rules).unwrap();
        }
        cells
    }

    /// Adds a revision of the first `size` entries, beside two other domains. It is dated if it covers them all.
    pub fn revise(mut self, size: u64) -> Self {
        let own = (self.domain.clone(), self.cells(size).head().unwrap());
        let all =
            BTreeMap::from([own, ("other".into(), DomainHead::default()), ("third".into(), DomainHead::default())]);
        let (domains, way) = heads::root_of_domains(&all, &self.domain);
        self.revisions.push(Revision {
            time: time(MADE),
            size,
            root: merkle::root(&self.leaves[..size as usize]),
            domains,
        });
        self.ways.push(way);
        self.dated = (size == self.size()).then_some(MADE + 10);
        self
    }

    pub fn up_to_date(self) -> Self {
        let size = self.size();
        self.revise(size)
    }

    fn hashes(&self) -> Vec<Digest> {
        self.revisions.iter().map(Revision::hash).collect()
    }

    pub fn note(&self) -> String {
        let key = key().for_log(heads::LOG);
        let checkpoint = Checkpoint::sign(&key, self.revisions.len() as u64, merkle::root(&self.hashes()));
        let date = self.dated.map(|seconds| key.cosign(checkpoint.text(), seconds as u64));
        checkpoint.note + &date.unwrap_or_default()
    }

    fn carried(&self, position: usize) -> CarriedRevision {
        CarriedRevision { leaf: self.revisions[position].to_bytes(), way: self.ways[position].clone() }
    }

    /// For a page: the last revision, with the cells of those entries that it covers.
    pub fn for_page(&self, entries: &[u64]) -> CarriedIndex {
        self.for_page_at(self.revisions.len() - 1, entries)
    }

    pub fn for_page_at(&self, position: usize, entries: &[u64]) -> CarriedIndex {
        let size = self.revisions[position].size;
        let mut cells = self.cells(size);
        let leaf = position as u64..position as u64 + 1;
        let proof = PageProof {
            revision: self.carried(position),
            last: roots(&self.hashes(), merkle::inclusion_path(leaf, self.revisions.len() as u64)),
            consistency: roots(&self.leaves, merkle::consistency_path(size, self.size())),
            head: cells.head().unwrap(),
            cells: entries.iter().filter(|entry| **entry < size).map(|entry| cells.prove(*entry).unwrap()).collect(),
        };
        CarriedIndex { checkpoint: self.note(), proof: proof.to_text() }
    }

    /// For an audit: every revision.
    pub fn for_audit(&self) -> CarriedIndex {
        let all = (0..self.revisions.len()).map(|position| self.carried(position)).collect();
        CarriedIndex { checkpoint: self.note(), proof: Revisions { first: 0, all }.to_text() }
    }
}
