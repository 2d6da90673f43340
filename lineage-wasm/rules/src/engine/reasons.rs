//! A decision's reasons: the checks that were false, and in place of one that names a scorecard, the card's factors.

use lineage_proof::record::{Draft, Tag};
use lineage_proof::value::{Decimal, Gap, Name, Value, sort_by_key};

use super::{Facts, Mark, Reading};
use crate::domain::{Factor, Formula, Intent, values_named};
use crate::language::arithmetic;

#[derive(Clone, Copy, Debug)]
pub struct Reason<'a> {
    pub name: &'a Name,
    pub code: Option<&'a Name>,
    /// The position of the check that was false.
    pub step: usize,
    /// If it is a factor that stands for that check.
    pub factor: Option<&'a Factor>,
}

/// What a `Factors` part holds for a step: `[scorecard, factor]` for each factor that lost points, most first, and ties
/// in the order of the file. `None` if the step's check names no scorecard.
pub(super) fn rank_factors(intent: &Intent, facts: Facts, step: usize) -> Result<Option<Value>, Gap> {
    let Some(check) = facts.plan.steps[step].check() else { return Ok(None) };
    let mut cards = values_named(&check.rule.as_ref().ok_or(Gap::Withheld)?.expr);
    cards.retain(|position| !intent.values[*position].factors.is_empty());
    if cards.is_empty() {
        return Ok(None);
    }
    let mut losses: Vec<(Decimal, Value)> = Vec::new();
    for position in cards {
        let value = &intent.values[position];
        let Formula::Scorecard(card) = &value.formula else { return Err(Gap::Withheld) };
        // A check can be false before it comes to a card that could not be scored. That card gives no reasons.
        match facts.sheet.inputs.values[position] {
            Value::Gap(gap) if gap.is_hidden() => return Err(gap),
            Value::Gap(_) => continue,
            _ => {}
        }
        for (scale, factor) in card.scales.iter().zip(&value.factors) {
            let lost = arithmetic::subtract(scale.best(), scale.score(&facts.computing(position, value))?)?;
            let names = Value::List(vec![value.name.clone().into(), factor.name.clone().into()]);
            losses.extend((!lost.is_zero()).then_some((lost, names)));
        }
    }
    sort_by_key(&mut losses, |(lost, _)| std::cmp::Reverse(*lost));
    Ok(Some(Value::List(losses.into_iter().map(|(_, names)| names).collect())))
}

impl<'a> Reading<'a> {
    /// The steps that were false, as opposed to those that met an error or were waived.
    fn false_steps(&self) -> impl Iterator<Item = usize> {
        (0..self.sheet.marks.len()).filter(|step| self.sheet.marks[*step] == Mark::Failed)
    }

    fn stated_factors(&self, step: usize) -> Option<&Value> {
        self.sheet.factors.iter().find(|(of, _)| *of == step).map(|(_, factors)| factors)
    }

    /// The factors that stand for a step that was false, most costly first.
    pub fn factors(&self, step: usize) -> Vec<&'a Factor> {
        let intent = self.intent;
        let factor = |names: &Value| {
            let card = intent.value(names.item(0).as_text()?)?;
            card.factors.iter().find(|factor| Some(&factor.name) == names.item(1).as_text())
        };
        let stated = self.stated_factors(step).filter(|_| self.sheet.marks[step] == Mark::Failed);
        stated.into_iter().flat_map(Value::items).filter_map(factor).collect()
    }

    /// Each once, in order. A check stands for itself if none of its card's factors lost points, or they were erased.
    pub fn reasons(&self) -> Vec<Reason<'a>> {
        let mut reasons: Vec<Reason> = Vec::new();
        for step in self.false_steps() {
            let (own, factors) = (&self.plan.steps[step], self.factors(step));
            if factors.is_empty() && reasons.iter().all(|known| known.factor.is_some() || *known.name != own.name) {
                let code = own.check().and_then(|check| check.code.as_ref());
                reasons.push(Reason { name: &own.name, code, step, factor: None });
            }
            for factor in factors {
                if reasons.iter().all(|known| !known.factor.is_some_and(|other| std::ptr::eq(other, factor))) {
                    reasons.push(Reason { name: &factor.name, code: factor.code.as_ref(), step, factor: Some(factor) });
                }
            }
        }
        reasons
    }

    /// Whether it gives factors that this reader could not rank again.
    pub fn has_stated_factors(&self) -> bool {
        let is_stated = |step: usize| rank_factors(self.intent, self.facts(None), step).is_err();
        self.false_steps().any(|step| !self.factors(step).is_empty() && is_stated(step))
    }

    /// Adds the `Factors` parts as this reader ranks them, and those of `logged` where they cannot.
    pub(super) fn lay_factors(&self, own: &mut Draft, logged: &Draft) {
        for step in self.false_steps() {
            match rank_factors(self.intent, self.facts(None), step) {
                Ok(Some(ranked)) => own.push(Tag::Factors, step, "", ranked),
                Ok(None) => {}
                Err(_) => {
                    own.parts.extend(logged.tagged(Tag::Factors).find(|part| part.label.slot as usize == step).cloned())
                }
            }
        }
    }
}
