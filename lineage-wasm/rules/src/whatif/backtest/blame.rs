//! Which rule moves a verdict. The first check that fails may be one that failed all along.

use lineage_proof::record::{Draft, Status};
use lineage_proof::value::Name;

use crate::domain::Versions;
use crate::engine::{Mark, Sheet};

/// How far a step alone would hold a decision back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Hold {
    Passes,
    Refers,
    Refuses,
}

/// One decision's steps by name. One that did not run has no hold.
struct Steps(Vec<(Name, Option<Hold>)>);

impl Hold {
    fn of(status: Status) -> Self {
        match status {
            Status::Rejected => Self::Refuses,
            Status::Referred => Self::Refers,
            _ => Self::Passes,
        }
    }
}

impl Steps {
    fn of(versions: &Versions, draft: &Draft) -> Option<Self> {
        let (_, intent, plan) = versions.plan_of(draft)?;
        let marks = Sheet::of(draft, intent, plan).marks;
        let hold = |position: usize| {
            let mut alone = vec![Mark::Skipped; marks.len()];
            alone[position] = marks[position];
            (marks[position] != Mark::Skipped).then(|| Hold::of(plan.status(&alone)))
        };
        Some(Self(plan.steps.iter().enumerate().map(|(position, step)| (step.name.clone(), hold(position))).collect()))
    }

    /// A rule that a version does not have holds nothing back. An invariant runs once for each row.
    fn hold(&self, name: &Name) -> Option<Hold> {
        let named = self.0.iter().filter(|(own, _)| own == name);
        named.map(|(_, hold)| *hold).max().unwrap_or(Some(Hold::Passes))
    }
}

/// Of the rules that ran in both decisions and moved as the verdict did, the first that holds back the most.
/// Failing that, one that moved the other way: a new referral keeps a later stage from refusing, and the reverse.
pub(super) fn blame(versions: &Versions, logged: &Draft, outcome: &Draft) -> Option<Name> {
    let before = Steps::of(versions, logged)?;
    let after = Steps::of(versions, outcome)?;
    let is_stricter = Hold::of(outcome.envelope.status?) > Hold::of(logged.envelope.status?);
    let moved = after.0.iter().chain(&before.0).filter_map(|(name, _)| {
        let (was, is) = before.hold(name).zip(after.hold(name))?;
        let rank = ((is > was) == is_stricter, was.max(is));
        (was != is).then_some((name, rank))
    });
    moved.min_by_key(|(_, rank)| std::cmp::Reverse(*rank)).map(|(name, _)| name.clone())
}
