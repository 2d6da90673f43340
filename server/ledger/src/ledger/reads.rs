//! Appending to the log of who looked.

use lineage_api::reads::{Actor, ReadAction, ReadEntry};
use lineage_api::to_json;
use lineage_audit::reads::LeafOfRead;
use lineage_proof::log::Digest;

use super::{Batch, SideLog, now, random};
use crate::error::Result;
use crate::store::ReadPosting;

/// About nobody yet. Its place and its salt are filled in when it is appended.
pub(crate) fn blank_entry(domain: &str, action: ReadAction, by: Actor, via: &str) -> ReadEntry {
    ReadEntry {
        entry: 0,
        salt: String::new(),
        at: now(),
        domain: domain.into(),
        action,
        by,
        via: via.into(),
        people: Vec::new(),
        rows: Vec::new(),
        everyone: false,
        token: None,
    }
}

fn postings_of(read: &ReadEntry) -> Vec<ReadPosting<'_>> {
    let mut postings = vec![ReadPosting::All, ReadPosting::Reader(&read.by.user)];
    postings.extend(read.everyone.then_some(ReadPosting::Everyone));
    postings.extend(read.people.iter().map(|person| ReadPosting::Person(person)));
    postings.extend(read.rows.iter().map(ReadPosting::Row));
    postings
}

impl Batch<'_> {
    /// They are durable with the batch, and take no place in the main log.
    pub fn log_reads(&mut self, reads: Vec<ReadEntry>) -> Result<()> {
        if reads.is_empty() {
            return Ok(());
        }
        let size = self.side_log(SideLog::Reads).checkpoint()?.size;
        let mut leaves = Vec::new();
        for (read, entry) in reads.into_iter().zip(size..) {
            let read = ReadEntry { entry, salt: hex::encode(random::<16>()?), ..read };
            let body = to_json(&read);
            self.db.insert_read(entry, &body)?;
            for posting in postings_of(&read) {
                self.db.post_read(posting.key(&read.domain), entry)?;
            }
            leaves.push(LeafOfRead { digest: Digest::of(&body), domain: &read.domain }.to_bytes());
        }
        self.append_to(SideLog::Reads, &leaves).map(drop)
    }
}
