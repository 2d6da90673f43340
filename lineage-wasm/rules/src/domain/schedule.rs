//! Which version of a domain is in force at a time.
//!
//! It is the last one logged that is due: one with no `effective`, or whose `effective` is not after that time. So a
//! version replaces every earlier one that would have taken effect no sooner.

use std::sync::Arc;

use lineage_proof::value::Time;

use super::{Domain, Problem, Version, Versions};

/// Every version that a log holds of one domain, whether or not it is in force.
#[derive(Clone, Debug)]
pub struct Schedule {
    logged: Versions,
    /// The envelope's `at` of each.
    added: Vec<Time>,
}

impl Domain {
    pub fn is_due(&self, time: Time) -> bool {
        self.effective.is_none_or(|effective| effective <= time)
    }

    /// The same rules, in force from when they are logged.
    pub fn without_effective(&self) -> Result<Self, Problem> {
        let mut definition = self.definition.clone();
        definition.as_object_mut().and_then(|keys| keys.shift_remove("effective"));
        Self::read(definition, false)?.with_public()
    }
}

impl Schedule {
    /// `earlier` with one more version, which was added at the time `at`.
    pub fn extended(earlier: Option<&Self>, version: Version, at: Time) -> Self {
        match earlier {
            Some(Self { logged, added }) => Self { logged: logged.with(version), added: [added, &[at][..]].concat() },
            None => Self { logged: Versions::new(version), added: vec![at] },
        }
    }

    /// As if each had been in force. The store keeps indexes for all of them, since nothing is written when one takes effect.
    pub fn logged(&self) -> &Versions {
        &self.logged
    }

    /// The version in force at `time`. `None` while the first still waits.
    pub fn current(&self, time: Time) -> Option<&Arc<Version>> {
        self.logged.all().iter().rfind(|version| version.is_due(time))
    }

    /// The version in force at `time`, after those that were before it. Any that waits, or never took effect, is left out.
    pub fn in_force(&self, time: Time) -> Option<Versions> {
        let all = self.logged.all();
        let current = all.iter().rposition(|version| version.is_due(time))?;
        let earlier = (0..current).filter(|position| self.took_effect(*position, current));
        self.logged.keeping(earlier.chain([current]).map(|position| all[position].clone()).collect())
    }

    /// Those that will take effect after `time`, in their order.
    pub fn waiting(&self, time: Time) -> Vec<&Arc<Version>> {
        let mut waiting: Vec<&Arc<Version>> = Vec::new();
        for version in self.logged.all() {
            waiting.retain(|earlier| earlier.effective < version.effective);
            waiting.extend(Some(version).filter(|version| !version.is_due(time)));
        }
        waiting
    }

    /// Whether a version took effect before any of those up to `last` replaced it.
    fn took_effect(&self, position: usize, last: usize) -> bool {
        let all = self.logged.all();
        let Some(effective) = all[position].effective else { return true };
        // It is enough that one later version was added once this one was due, since the clock may be reset after it.
        let mut unreached = (position + 1..=last).take_while(|later| self.added[*later] < effective);
        unreached.all(|later| all[later].effective > Some(effective))
    }

    /// Refuses a version that is to wait, if rows written meanwhile or the indexes kept meanwhile could not fit it.
    pub fn admits_waiting(&self, next: &Domain, now: Time) -> Result<(), Problem> {
        const ADVICE: &str = "make that change in a version with no `effective`";
        let refusal = |message: String| Problem::at("/effective", message).advising(ADVICE);
        let shares_indexes = |previous: &Domain| next.indexes.iter().all(|index| previous.may_index(index));
        let personal = || refusal("a version that waits cannot change whether an indexed field is personal".into());
        if !self.logged.indexes().iter().all(|index| next.may_index(index)) {
            return Err(personal());
        }
        if let Some(current) = self.current(now) {
            next.keeps_fields(current, &|_, _| true).map_err(|problem| {
                let message =
                    "rows may be written while this version waits, so it cannot drop, retype or declare what they hold";
                Problem::at(&problem.pointer, message).on_key().advising(ADVICE)
            })?;
            shares_indexes(current).then_some(()).ok_or_else(personal)?;
        }
        // The problem does not quote a waiting version, which its reader may not be allowed to see.
        let mut before = self.waiting(now).into_iter().filter(|earlier| earlier.effective < next.effective);
        match before.find(|earlier| next.keeps_fields(earlier, &|_, _| true).is_err() || !shares_indexes(earlier)) {
            Some(earlier) => Err(refusal(format!(
                "it drops or changes a field of the version that waits in entry {}",
                earlier.index
            ))),
            None => Ok(()),
        }
    }
}
