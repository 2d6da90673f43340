//! The checks that need earlier records themselves, and not only the state that they left.

use std::sync::Arc;

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Record};
use lineage_proof::verify::Verified;
use lineage_rules::review::is_same_proposal;
use lineage_rules::whatif::{DecidedReversal, Held, Missing, ReversalRequest};

pub(super) enum Earlier {
    /// A logged reversal, decided again. `None` if it names no decision.
    Reversed(Option<Box<DecidedReversal>>),
    /// A review's decision, beside the one that was reviewed.
    Reviewed { is_same: bool },
}

/// A record whose check must wait until earlier ones can be fetched.
pub(super) struct Deferred {
    pub record: Verified<Record>,
    /// A reversal as the state and the last few records give it, in case its rows' whole past cannot be fetched.
    pub from_recent: Option<DecidedReversal>,
    /// What a review's decision was made with.
    pub correction: Option<Arc<Record>>,
}

impl Earlier {
    pub fn matters_to(record: &Record) -> bool {
        record.kind() == Kind::Reversal || (record.kind() == Kind::Decision && !record.target().is_absent())
    }

    pub fn of(held: &Held, record: &Record, correction: Option<&Record>) -> Result<Self, Missing> {
        if record.kind() == Kind::Decision {
            let Disclosed::Open(target) = record.target() else { return Ok(Self::Reviewed { is_same: false }) };
            let original = held.with_archive(|archive| archive.decision(target))?;
            let is_same =
                original.is_some_and(|original| is_same_proposal(&held.versions, &original, correction, record));
            return Ok(Self::Reviewed { is_same });
        }
        let asked = ReversalRequest::of(record).zip(held.versions.of(record));
        asked.map(|(request, version)| held.reverse(version, &request).map(Box::new)).transpose().map(Self::Reversed)
    }
}
