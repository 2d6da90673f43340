//! Decides a domain's history again under other rules. Nothing is written.

use lineage_proof::log::{Digest, Kind};
use lineage_proof::record::Record;
use lineage_proof::value::{Name, Set};
use lineage_proof::verify::Verified;
use serde::Serialize;

use super::replay::Replay;
use super::{Flip, Held, Undecided};
use crate::domain::{Domain, Version, Versions};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backtest {
    /// How many decisions were decided again.
    pub decisions: usize,
    pub flipped: Vec<Flip>,
    /// Most flips first.
    pub by_rule: Vec<RuleTally>,
    /// Those whose intent, parameters or values the new rules cannot use. They stand as logged.
    pub undecided: Vec<Undecided>,
    /// The logged versions and the tested one, under which the flips are told.
    #[serde(skip)]
    pub versions: Versions,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleTally {
    pub rule: Name,
    /// Effect ids of the decisions that this rule would now stop.
    pub now_failing: Vec<Name>,
    /// Those that it had stopped, and that would now be confirmed.
    pub now_passing: Vec<Name>,
}

impl Backtest {
    /// `records` are all of the domain's, with every part.
    pub fn run(versions: &Versions, records: impl IntoIterator<Item = Verified<Record>>, rules: Domain) -> Self {
        let versions =
            versions.with(Version { index: u64::MAX, digest: Digest::of(rules.definition.to_string()), domain: rules });
        let held = Held::whole(versions, records);
        let mut replay = Replay { rules: Some(held.versions.newest()), ..Replay::new(&held) };
        replay.run(&held.history(), &Set::default());
        let (flipped, mut by_rule) = (replay.flips(&held.versions), Vec::<RuleTally>::new());
        for flip in &flipped {
            let rule = flip.failed_check.clone().or(flip.was_failing.clone()).unwrap_or_default();
            let at = by_rule.iter().position(|tally| tally.rule == rule).unwrap_or_else(|| {
                by_rule.push(RuleTally { rule, ..RuleTally::default() });
                by_rule.len() - 1
            });
            let list =
                if flip.failed_check.is_some() { &mut by_rule[at].now_failing } else { &mut by_rule[at].now_passing };
            list.push(flip.effect_id.clone());
        }
        by_rule.sort_by_key(|tally| std::cmp::Reverse(tally.now_failing.len() + tally.now_passing.len()));
        let decided = held.records().filter(|record| matches!(record.kind(), Kind::Decision | Kind::Reversal)).count();
        Self {
            decisions: decided.saturating_sub(replay.undecided.len()),
            flipped,
            by_rule,
            undecided: replay.undecided,
            versions: held.versions.clone(),
        }
    }
}
