//! The postings that let a filter on time, status, intent or reason pass over the records that cannot match.

use std::collections::BTreeSet;

use lineage_explain::document::facets;
use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Record, Status, Tag};
use lineage_proof::value::Name;
use lineage_rules::engine::Sheet;
use lineage_rules::erasure::Erasure;

use super::Book;
use crate::error::Result;
use crate::store::{Clock, Posting};

impl Book<'_> {
    pub(super) fn post_facets(&self, record: &Record) -> Result<()> {
        let (domain, envelope) = (self.name.as_str(), &record.envelope);
        let reasons = self.reasons_in(record, |_| true);
        let mut postings = vec![
            Posting::Status(domain, envelope.status.unwrap_or(Status::Noted)),
            Posting::Second(domain, Clock::At, envelope.at.seconds()),
            Posting::Second(domain, Clock::Logged, envelope.logged.seconds()),
        ];
        postings.extend(envelope.intent.as_deref().map(|intent| Posting::Intent(domain, intent)));
        postings.extend(reasons.iter().map(|reason| Posting::Reason(domain, reason)));
        postings.into_iter().try_for_each(|posting| self.snapshot.db.post(posting, record.index))
    }

    /// Every name that `row.reasons` or `row.failedCheck` can give, from the parts whose position passes `is_meant`.
    fn reasons_in(&self, record: &Record, is_meant: impl Fn(usize) -> bool) -> BTreeSet<Name> {
        let mut names = BTreeSet::new();
        for (_, part) in record.parts.iter().enumerate().filter(|(position, _)| is_meant(*position)) {
            match part.label.tag {
                Tag::Head => {
                    names.extend(record.head().failed_check.cloned());
                    let has_failed = record.head().marks.contains(['f', 'e']);
                    if has_failed && let Some((_, intent, plan)) = self.versions.plan_of(record) {
                        names.extend(plan.failures(&Sheet::of(record, intent, plan).marks));
                    }
                }
                Tag::Factors => {
                    names.extend(part.value.items().iter().filter_map(|factor| factor.item(1).as_text().cloned()));
                }
                Tag::Reasons if record.kind() == Kind::Recorded => {
                    if let Disclosed::Open(given) = facets::reasons(self.versions, record) {
                        names.extend(given);
                    }
                }
                _ => {}
            }
        }
        names
    }

    /// The reasons that their entry no longer gives, once `erasure` is made.
    pub(super) fn erased_reasons(&self, erasure: &Erasure) -> Vec<(Name, u64)> {
        let mut erased = Vec::new();
        for (record, positions) in erasure.parts.values() {
            let kept = self.reasons_in(record, |position| !positions.contains(&position));
            let going = self.reasons_in(record, |position| positions.contains(&position));
            erased.extend(going.difference(&kept).map(|reason| (reason.clone(), record.index)));
        }
        erased
    }
}
