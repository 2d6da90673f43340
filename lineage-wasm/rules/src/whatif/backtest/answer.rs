//! What a back-test found.

use std::cmp::Reverse;
use std::sync::Arc;

use lineage_proof::record::{Draft, Record, Status};
use lineage_proof::value::{Name, Time};
use serde::Serialize;

use super::blame::blame;
use super::values::{self, ValueChange, ValueName};
use crate::domain::{Version, Versions};
use crate::whatif::{Flip, Undecided};

/// How many flips are kept whole, so that their reasons can be told.
const MAX_EXAMPLES: usize = 1_000;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backtest {
    /// How many decisions were decided again.
    pub decisions: usize,
    /// Those whose verdict differs, in log order.
    pub flipped: Vec<Difference>,
    /// Most flips first.
    pub by_rule: Vec<RuleTally>,
    /// Those that keep their verdict with other values, in log order.
    pub changed: Vec<Difference>,
    /// Over `changed`, most changes first.
    pub by_value: Vec<ValueTally>,
    /// Those whose intent, parameters or values the new rules cannot use. They stand as logged.
    pub undecided: Vec<Undecided>,
    /// The first of `flipped`, each with the decision that would have been sealed.
    #[serde(skip)]
    pub examples: Vec<Flip>,
    /// The logged versions and the tested one, under which the flips are told.
    #[serde(skip)]
    pub versions: Versions,
    #[serde(skip)]
    pub tested: Arc<Version>,
}

/// A decision that comes out differently.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    pub effect_id: Name,
    pub intent_id: Option<Name>,
    pub entry_index: u64,
    pub at: Time,
    pub from: Status,
    pub to: Status,
    pub failed_check: Option<Name>,
    /// The check that had failed.
    pub was_failing: Option<Name>,
    /// The rule that moves the verdict, if it moves.
    pub rule: Option<Name>,
    pub values: Vec<ValueChange>,
}

/// Effect ids. Each flip is in one list.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleTally {
    pub rule: Name,
    /// This rule would now stop them: it refers what was confirmed, or refuses what was not refused.
    pub now_failing: Vec<Name>,
    /// It had stopped them, and they would now be confirmed.
    pub now_passing: Vec<Name>,
    /// It had refused them, and they would now go to a person.
    pub now_referred: Vec<Name>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ValueTally {
    pub name: ValueName,
    pub changed: usize,
    /// Of those, how many are numbers that rise, and that fall.
    pub higher: usize,
    pub lower: usize,
}

/// The first item that matches, added if there is none.
fn entry<T>(list: &mut Vec<T>, matches: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> &mut T {
    let position = list.iter().position(matches).unwrap_or_else(|| {
        list.push(new());
        list.len() - 1
    });
    &mut list[position]
}

impl Backtest {
    pub(super) fn empty(tested: Arc<Version>) -> Self {
        Self {
            decisions: 0,
            flipped: Vec::new(),
            by_rule: Vec::new(),
            changed: Vec::new(),
            by_value: Vec::new(),
            undecided: Vec::new(),
            examples: Vec::new(),
            versions: Versions::new(tested.clone()),
            tested,
        }
    }

    /// Counts one decision, and notes how `outcome` differs from it.
    pub(super) fn compare(&mut self, logged: &Record, outcome: &Draft) {
        let Some((from, to)) = logged.envelope.status.zip(outcome.envelope.status) else { return };
        self.decisions += 1;
        let values = values::changes(&self.versions, logged, outcome);
        if from == to && values.is_empty() {
            return;
        }
        let mut difference = Difference {
            effect_id: logged.effect_id(),
            intent_id: logged.envelope.intent.clone(),
            entry_index: logged.index,
            at: logged.envelope.at,
            from,
            to,
            failed_check: self.versions.failed_check(outcome),
            was_failing: self.versions.failed_check(logged),
            rule: None,
            values,
        };
        if from == to {
            difference.values.iter().for_each(|change| self.count_value(change));
            self.changed.push(difference);
            return;
        }
        let first_failed = difference.failed_check.as_ref().or(difference.was_failing.as_ref());
        difference.rule = blame(&self.versions, logged, outcome).or(first_failed.cloned());
        self.count_flip(&difference);
        self.flipped.push(difference);
        if self.examples.len() < MAX_EXAMPLES {
            self.examples.extend(Flip::between(&self.versions, logged.index, logged, outcome));
        }
    }

    fn count_flip(&mut self, flip: &Difference) {
        let rule = flip.rule.clone().unwrap_or_default();
        let new = || RuleTally { rule: rule.clone(), ..RuleTally::default() };
        let tally = entry(&mut self.by_rule, |tally| tally.rule == rule, new);
        let list = match (flip.from, flip.to) {
            (_, Status::Confirmed) => &mut tally.now_passing,
            (Status::Rejected, Status::Referred) => &mut tally.now_referred,
            _ => &mut tally.now_failing,
        };
        list.push(flip.effect_id.clone());
    }

    fn count_value(&mut self, change: &ValueChange) {
        let new = || ValueTally { name: change.name.clone(), changed: 0, higher: 0, lower: 0 };
        let tally = entry(&mut self.by_value, |tally| tally.name == change.name, new);
        tally.changed += 1;
        if let Some((from, to)) = change.from.as_number().zip(change.to.as_number()) {
            tally.higher += usize::from(to > from);
            tally.lower += usize::from(to < from);
        }
    }

    pub(super) fn sorted(mut self) -> Self {
        let flips = |tally: &RuleTally| tally.now_failing.len() + tally.now_passing.len() + tally.now_referred.len();
        self.by_rule.sort_by_key(|tally| Reverse(flips(tally)));
        self.by_value.sort_by_key(|tally| Reverse(tally.changed));
        self
    }
}
