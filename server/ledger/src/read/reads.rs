//! The log of who looked, as one domain's auditor may read it.

use std::collections::BTreeSet;

use lineage_api::parameter::{AFTER, FROM, PERSON, READER};
use lineage_api::reads::{ReadEntry, ReadFilter, ReadLeaf, ReadList, ReadRange};
use lineage_audit::reads::LeafOfRead;
use lineage_proof::value::Name;

use super::{Query, View};
use crate::error::{Class, Result};
use crate::ledger::SideLog;
use crate::store::ReadPosting;

/// A page ends once its entries are past this many bytes.
const PAGE_BYTES: usize = 4 << 20;
const LEAVES: u64 = 4096;
/// With two filters, a page may pass over this many entries and so end short, or empty.
const CANDIDATES: usize = 2_000;

impl Query {
    pub fn read_filter(&self) -> Result<ReadFilter> {
        self.check()?;
        let user = |parameter| self.get(parameter).map(Name::new);
        Ok(ReadFilter { reader: user(READER), person: user(PERSON), row: self.row.clone() })
    }
}

impl View<'_> {
    /// Newest first.
    pub fn reads(&self, query: &Query) -> Result<ReadList> {
        self.require_auditor()?;
        let filter = query.read_filter()?;
        let candidates = self.candidate_reads(&filter, query.number(AFTER)?.unwrap_or(u64::MAX))?;
        let mut list = ReadList { reads: Vec::new(), next: None };
        let mut bytes = 0;
        let mut last = None;
        for (position, entry) in candidates.into_iter().rev().enumerate() {
            if list.reads.len() == query.limit || bytes > PAGE_BYTES || position == CANDIDATES {
                list.next = last;
                break;
            }
            let damaged = || Class::Integrity.because(format!("entry {entry} of the log of reads cannot be read"));
            let body = self.book.snapshot.db.read_body(entry)?.ok_or_else(damaged)?;
            let read: ReadEntry = serde_json::from_str(&body).map_err(|_| damaged())?;
            bytes += body.len();
            last = Some(entry);
            if (read.domain.is_empty() || read.domain == self.book.name) && filter.matches(&read) {
                list.reads.push(read);
            }
        }
        Ok(list)
    }

    /// At least the newest [`CANDIDATES`] and one more, if there are as many.
    fn candidate_reads(&self, filter: &ReadFilter, before: u64) -> Result<BTreeSet<u64>> {
        let postings = match (&filter.person, &filter.row, &filter.reader) {
            (Some(person), ..) => vec![ReadPosting::Person(person), ReadPosting::Everyone],
            (None, Some(row), _) => vec![ReadPosting::Row(row), ReadPosting::Everyone],
            (None, None, Some(reader)) => vec![ReadPosting::Reader(reader)],
            (None, None, None) => vec![ReadPosting::All],
        };
        let mut entries = BTreeSet::new();
        for posting in postings {
            for domain in [self.book.name.as_str(), ""] {
                entries.extend(self.book.snapshot.db.reads_posted(posting.key(domain), before, CANDIDATES + 1)?);
            }
        }
        Ok(entries)
    }

    /// Every leaf from `from` on, with the entries of this domain.
    pub fn read_range(&self, query: &Query) -> Result<ReadRange> {
        self.require_auditor()?;
        let log = self.book.snapshot.side_log(SideLog::Reads);
        let from: u64 = query.number(FROM)?.unwrap_or(0);
        let mut range = ReadRange { checkpoint: log.checkpoint()?.note, leaves: Vec::new() };
        let mut bytes = 0;
        for (leaf, entry) in log.leaves(from..from.saturating_add(LEAVES))?.into_iter().zip(from..u64::MAX) {
            if bytes > PAGE_BYTES {
                break;
            }
            let is_shown = LeafOfRead::from_bytes(&leaf).is_some_and(|leaf| leaf.is_for(&self.book.name));
            let body = if is_shown { self.book.snapshot.db.read_body(entry)? } else { None };
            bytes += body.as_ref().map_or(0, String::len);
            range.leaves.push(ReadLeaf { leaf: hex::encode(leaf), body });
        }
        Ok(range)
    }
}
