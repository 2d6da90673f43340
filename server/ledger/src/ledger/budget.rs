//! How many steps a request may spend on rules.

use lineage_proof::record::Draft;
use lineage_proof::value::Set;
use lineage_rules::domain::Intent;
use lineage_rules::engine::{Key, MemoryState, Proposal, Tracked, decide};
use lineage_rules::language::steps::{Budget, OutOfSteps};

use super::Book;
use crate::error::{Class, Error};

/// A reversal, a what-if or a list runs rules on many records, so it may spend as much as this many decisions.
const MANY: u64 = 50;

impl From<OutOfSteps> for Error {
    fn from(out: OutOfSteps) -> Self {
        Class::TooMuchWork.because(format!("{out} (set by --max-steps)"))
    }
}

impl Book<'_> {
    /// What one decision may spend.
    pub fn max_steps(&self) -> u64 {
        self.snapshot.ledger.max_steps
    }

    /// For a request that runs rules on many records.
    pub fn long_budget(&self) -> Budget {
        Budget::of(self.snapshot.at_most_brief(self.max_steps().saturating_mul(MANY)))
    }

    /// Decides under the newest version, within `steps`. Gives the decision, and what deciding it read.
    pub fn decide(&self, intent: &Intent, proposal: &Proposal, steps: u64) -> Result<(Draft, Set<Key>), OutOfSteps> {
        let tracked = Tracked::new(self, self.versions.indexes());
        let (draft, _) = Budget::of(steps).run(|| decide(self.domain(), intent, &tracked, proposal))?;
        Ok((draft, tracked.into_reads()))
    }

    /// A draft that says what was asked, for comparing with a logged one. It is decided on no rows, so never log it.
    pub(super) fn as_asked(&self, intent: &Intent, proposal: &Proposal) -> Draft {
        decide(self.domain(), intent, &MemoryState::default(), proposal).0
    }
}
