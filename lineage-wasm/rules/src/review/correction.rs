//! Corrections: a reviewer's new values for a decision's parameters, with which the rules run again.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Record, Status, Tag};
use lineage_proof::value::{Name, Time, Value};
use serde_json::Value as Json;

use super::records::{address, later, reviewer};
use super::{Case, Refusal};
use crate::domain::{Intent, Version, Versions};
use crate::engine::{Origin, Proposal};
use crate::language::State;

/// All that differs from the original proposal. A later correction replaces an earlier one whole.
#[derive(Clone, Debug)]
pub struct Correction {
    pub params: Vec<(Name, Value)>,
    /// Whether the checks that a review may waive are waived too. Otherwise they run on the new values.
    pub waives: bool,
    pub reason: Name,
}

impl Intent {
    /// Reads the parameters that a reviewer corrects. Null empties an optional one.
    pub fn read_corrected(&self, given: &Json) -> Result<Vec<(Name, Value)>, String> {
        let values = self.read_given_params(given)?;
        let mut corrected = Vec::new();
        for (param, value) in self.params.iter().zip(values) {
            let name = &param.field.name;
            if given.get(name.as_str()).is_none() {
                continue;
            }
            if param.field.kind.entity().is_some() {
                return Err(format!("`{name}` names a row, and a request about another row is a new request"));
            }
            if value.is_null() && !param.optional {
                return Err(format!("the parameter `{name}` cannot be empty"));
            }
            corrected.push((name.clone(), value));
        }
        if corrected.is_empty() { Err("`params` names nothing to correct".into()) } else { Ok(corrected) }
    }
}

/// Puts the corrected values in their places among the intent's parameters.
pub(super) fn apply(intent: &Intent, correction: &Draft, params: &mut [Value]) {
    for (param, value) in intent.params.iter().zip(params).filter(|(param, _)| param.field.kind.entity().is_none()) {
        if let Some(part) = correction.tagged(Tag::Corrected).find(|part| part.label.name == param.field.name) {
            *value = part.value.clone();
        }
    }
}

/// Whether each corrected parameter still has the type that it had when it was corrected.
pub(super) fn fits(versions: &Versions, intent: &Intent, correction: &Draft) -> bool {
    let then = versions.of(correction).and_then(|version| version.intent(&intent.name));
    correction.tagged(Tag::Corrected).all(|part| {
        let kind = |intent: &Intent| intent.param(&part.label.name).map(|param| param.field.kind.clone());
        kind(intent) == then.and_then(kind)
    })
}

pub(super) fn waives(correction: &Draft, check: &Name) -> bool {
    matches!(correction.waiver(), Disclosed::Open(checks) if checks.contains(&check))
}

/// Whether a review's decision repeats the original as corrected, in all that the reader holds of the three.
pub fn is_same_proposal(versions: &Versions, original: &Draft, correction: Option<&Record>, again: &Draft) -> bool {
    let (Some((_, logged, old_plan)), Some((_, intent, plan))) = (versions.plan_of(original), versions.plan_of(again))
    else {
        return false;
    };
    let mut asked = intent.carry_params(logged, &Proposal::params_of(original, logged, old_plan));
    if let Some(correction) = correction {
        apply(intent, correction, &mut asked);
        if matches!(again.waiver(), Disclosed::Open(checks) if checks.iter().any(|check| !waives(correction, check))) {
            return false;
        }
    }
    let params = Proposal::params_of(again, intent, plan);
    let proposers: [Value; 2] = [original.proposer().into(), again.proposer().into()];
    let mut pairs = asked.iter().zip(&params).chain([(&proposers[0], &proposers[1])]);
    (&original.envelope.intent, &original.envelope.role) == (&again.envelope.intent, &again.envelope.role)
        && pairs.all(|(old, new)| old == new || old.is_hidden() || new.is_hidden())
}

impl<'a> Case<'a> {
    /// The correction that the next review would confirm.
    pub fn correction(&self) -> Option<&'a Record> {
        self.unsettled().iter().copied().rfind(|record| record.kind() == Kind::Correction)
    }

    /// The correction that a review's decision was made with: the last one in the round that this review ended.
    pub fn correction_for(&self, outcome: &Record) -> Option<&'a Record> {
        let before = &self.later[..self.later.partition_point(|record| record.index < outcome.index)];
        let round = before.rsplit(|record| record.kind() == Kind::Review).nth(1)?;
        round.iter().copied().rfind(|record| record.kind() == Kind::Correction)
    }

    /// A reviewer confirms the very correction that they read, and none that they were not told of.
    pub fn expects_correction(&self, named: Option<&Name>) -> Result<(), Refusal> {
        match (self.correction().map(|correction| correction.effect_id()), named) {
            (waiting, _) if waiting.as_ref() == named => Ok(()),
            (Some(waiting), None) => Err(Refusal::CorrectionWaits(waiting)),
            _ => Err(Refusal::CorrectionGone),
        }
    }

    /// The intent whose parameters a correction names, as the newest version has it.
    pub fn correctable<'v>(&self, versions: &'v Versions) -> Option<&'v Intent> {
        let is_refused = self.decision.kind() == Kind::Decision && !self.decision.stands();
        versions.newest().intent(self.decision.envelope.intent.as_ref().filter(|_| is_refused)?)
    }

    /// It opens the case if that is not open, which takes the right to overturn.
    pub fn correct(
        &self,
        versions: &Versions,
        state: &dyn State,
        origin: &Origin,
        today: Time,
        correction: &Correction,
    ) -> Result<Draft, Refusal> {
        let version: &Version = versions.newest();
        let (user, role) = reviewer(version, origin)?;
        self.is_impartial(user)?;
        self.correctable(versions).ok_or(Refusal::NothingToCorrect)?;
        if !self.is_open() {
            self.may_overturn(role)?;
        }
        let mut draft = origin.draft(Kind::Correction, version, Status::Noted, vec![Value::Null, Value::Time(today)]);
        address(&mut draft, self.parties());
        for (name, value) in &correction.params {
            draft.push(Tag::Corrected, 0, name, value.clone());
        }
        let waived = if correction.waives { self.waivable(versions) } else { Vec::new() };
        draft.note(Tag::Waiver, Value::List(waived.into_iter().map(Value::Text).collect()));
        Ok(later(self.concern(draft, state, correction.reason.clone())))
    }
}
