//! Outcomes counted by an audit, so that no figure rests on the server's word.
//!
//! A decision counts by what became of it, and an audit meets that only later. So the server first lists the reversals,
//! appeals and reviews. Each is proved, and the audit fails if it meets one that the list left out.

use std::sync::{Arc, Mutex, PoisonError};

use lineage_api::parameter::{AFTER, LIMIT, SIZE, WHERE};
use lineage_explain::document::Filter;
use lineage_explain::document::facets::follows_up;
use lineage_explain::outcomes::{Counter, Outcomes};
use lineage_explain::words::Words;
use lineage_proof::record::Record;
use lineage_proof::value::Set;
use lineage_proof::verify::{Claim, Verdict, Verified, check_whole};
use lineage_rules::access::Reader;
use lineage_rules::domain::Versions;
use lineage_rules::language::{RuleError, State};
use serde::{Deserialize, Serialize};

use super::{CheckError, Client, Report, Transport};

/// How many entries the server searches for one reply.
const WINDOW: u64 = 50_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AuditedCount {
    pub report: Report,
    /// Only if the audit's verdict is `verified`.
    pub outcomes: Option<Outcomes>,
}

impl<T: Transport> Client<T> {
    /// `compile` makes the filter from its source. `progress` is told how many entries of how many the audit has done.
    pub async fn count(
        &mut self,
        filter: Option<String>,
        compile: impl FnOnce(&str, &Versions, &Reader) -> Result<Filter, RuleError>,
        words: Words,
        progress: impl FnMut(u64, u64),
    ) -> Result<AuditedCount, CheckError> {
        let first = self.fetch("", vec![LIMIT.is(1)], None).await?;
        let (size, versions) = (first.checkpoint.size, first.versions);
        let reader = Reader::new(&first.cover.role, &first.cover.user);
        let filter =
            filter.map(|source| compile(&source, &versions, &reader).map(|filter| (source, filter))).transpose();
        let filter = filter.map_err(|error| CheckError::Unusable(format!("the filter cannot be read: {error}")))?;
        let mut counter = Counter::new(&versions, filter, true);
        let listed = self.note_follow_ups(&mut counter, size).await?;

        let shared = Arc::new(Mutex::new(Some(counter)));
        let counter = shared.clone();
        let watch = move |record: &Verified<Record>, state: &dyn State| {
            if record.index >= size {
                return Ok(());
            } else if follows_up(record) && !listed.contains(&record.index) {
                return Err(Claim::NoGaps.fails(record.index, "it was left out of the list of reversals and reviews"));
            } else if record.envelope.rules.is_some() && versions.of(record).is_none() {
                return Err(Claim::Complete.fails(record.index, "its domain version was left out of the list"));
            }
            if let Some(counter) = counter.lock().unwrap_or_else(PoisonError::into_inner).as_mut() {
                counter.count(record, &mut |row| state.row(row));
            }
            Ok(())
        };
        let report = self.audit_watched(Some(Box::new(watch)), progress).await?;
        let counter = shared.lock().unwrap_or_else(PoisonError::into_inner).take();
        let counter = counter.filter(|_| report.verdict == Verdict::Verified);
        Ok(AuditedCount { outcomes: counter.map(|counter| counter.finish(size, words)), report })
    }

    /// Gives the entries that it noted.
    async fn note_follow_ups(&mut self, counter: &mut Counter, size: u64) -> Result<Set<u64>, CheckError> {
        let mut listed = Set::default();
        // The first entry of any log is no decision.
        let mut after = 0;
        while after + 1 < size {
            let end = size.min(after + WINDOW);
            let pairs = vec![WHERE.is("row.concerns != null"), AFTER.is(after), SIZE.is(end), LIMIT.is(500)];
            let proved = self.fetch("", pairs, None).await?;
            after = proved.cover.next.filter(|next| (after + 1..end).contains(next)).unwrap_or(end - 1);
            for record in proved.all_items()?.iter().filter(|record| record.index < size) {
                check_whole(record)?;
                if listed.insert(record.index) {
                    counter.note(record);
                }
            }
        }
        Ok(listed)
    }
}
