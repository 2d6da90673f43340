//! Decides proposals on a state in memory, with no log.

use lineage_proof::log::Digest;
use lineage_proof::record::{Draft, Status};
use lineage_proof::value::{Gap, Name, Value};
use serde_json::{Map, Value as Json};

use crate::domain::{Domain, Intent, Problem, Version, Versions};
use crate::engine::{MemoryState, Proposal, Reading, apply, decide};

#[derive(Clone)]
pub struct Sandbox {
    versions: Versions,
    state: MemoryState,
    /// How many entries a log would hold.
    size: u64,
}

/// What came of a proposal, as an auditor would be told.
#[derive(Debug)]
pub struct Outcome {
    pub status: Status,
    pub failed_check: Option<Name>,
    /// Null for one that could not be computed.
    pub values: Map<String, Json>,
    /// The names of its reasons, in order.
    pub reasons: Vec<Name>,
    /// The values and checks that met an error.
    pub errors: Vec<(Name, Gap)>,
    pub draft: Draft,
}

impl Sandbox {
    /// It starts with no rows.
    pub fn new(domain: &Domain) -> Result<Self, Problem> {
        let domain = Domain::from_definition(domain.definition.clone())?;
        let versions = Versions::new(Version { index: 0, digest: Digest::of(b""), logged: Default::default(), domain });
        Ok(Self { state: MemoryState::new(versions.indexes()), versions, size: 1 })
    }

    pub fn domain(&self) -> &Version {
        self.versions.newest()
    }

    pub(super) fn reading(&self, draft: &Draft) -> Option<Reading<'_>> {
        Reading::of(&self.versions, draft)
    }

    /// Changes nothing.
    pub fn try_out(&self, intent: &Intent, proposal: &Proposal) -> Outcome {
        let (draft, judgement) = decide(self.domain(), intent, &self.state, proposal);
        let plan = intent.plan_for(proposal.origin.role.as_deref().unwrap_or_default());
        let reading = self.reading(&draft);
        let (mut values, mut errors) = (Map::new(), Vec::new());
        for (named, value) in reading.iter().flat_map(Reading::values) {
            errors.extend(value.clone().known().err().map(|gap| (named.name.clone(), gap)));
            values.insert(named.name.to_string(), if let Value::Gap(_) = value { Json::Null } else { value.to_json() });
        }
        errors.extend(judgement.gaps.iter().map(|(step, gap)| (plan.steps[*step].name.clone(), *gap)));
        Outcome {
            status: judgement.status(plan),
            failed_check: plan.failures(&judgement.marks).into_iter().next(),
            values,
            reasons: reading.iter().flat_map(Reading::reasons).map(|reason| reason.name.clone()).collect(),
            errors,
            draft,
        }
    }

    /// Folds a decision, as logging it would.
    pub fn keep(&mut self, outcome: &Outcome) {
        apply(&mut self.state, self.size, &outcome.draft);
        self.size += 1;
    }
}
