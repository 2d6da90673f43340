//! The verdict, from a sheet alone.

use lineage_proof::record::Status;
use lineage_proof::value::{Gap, Name, Value};

use super::effects::{self, Change, Write};
use super::{Facts, Mark};
use crate::domain::{Check, Intent, Invariant, InvariantTest, Plan, Test};
use crate::language::{Env, holds, steps};

#[derive(Clone, Debug)]
pub struct Judgement {
    /// By step.
    pub marks: Vec<Mark>,
    /// The steps that met a gap. A withheld or unloaded one keeps its stated mark; any other is an error.
    pub gaps: Vec<(usize, Gap)>,
    /// What the effects write. They take effect only if the decision is confirmed.
    pub writes: Vec<Write>,
}

impl Judgement {
    /// The steps that this reader could not run.
    pub fn as_stated(&self) -> impl Iterator<Item = usize> {
        self.gaps.iter().filter(|(_, gap)| gap.is_hidden()).map(|(step, _)| *step)
    }

    pub fn status(&self, plan: &Plan) -> Status {
        plan.status(&self.marks)
    }
}

impl Check {
    /// Whether it goes to a person when it fails in this way.
    pub fn refers_on(&self, mark: Mark) -> bool {
        if mark == Mark::Error { self.refers_on_error } else { self.refers }
    }
}

impl Plan {
    pub fn status(&self, marks: &[Mark]) -> Status {
        let mut failed = self.steps.iter().zip(marks).filter(|(_, mark)| mark.fails()).peekable();
        let mut ran = self.steps.iter().zip(marks).filter(|(_, mark)| **mark != Mark::Skipped);
        if failed.peek().is_none() {
            Status::Confirmed
        } else if ran.any(|(step, _)| matches!(step.test, Test::Review)) {
            // A person has just looked, so it is not referred again.
            Status::Rejected
        } else if failed.all(|(step, mark)| step.check().is_some_and(|check| check.refers_on(*mark))) {
            Status::Referred
        } else {
            Status::Rejected
        }
    }

    /// The names of the failed steps, each once. The first is `failedCheck`.
    pub fn failures(&self, marks: &[Mark]) -> Vec<Name> {
        let mut names: Vec<Name> = Vec::new();
        for (step, _) in self.steps.iter().zip(marks).filter(|(_, mark)| mark.fails()) {
            if !names.contains(&step.name) {
                names.push(step.name.clone());
            }
        }
        names
    }
}

/// Runs the stages. `erased_is_error` holds when deciding; a reader of an older record lacks an erased value instead.
pub fn judge(intent: &Intent, facts: Facts, erased_is_error: bool) -> Judgement {
    let (plan, sheet) = (facts.plan, facts.sheet);
    let (mut writes, mut outcomes) = (Vec::new(), Vec::new());
    for (position, effect) in intent.effects.iter().enumerate().filter(|_| sheet.was_read(plan)) {
        if sheet.skips(intent, plan, position) {
            outcomes.push(Ok(None));
            continue;
        }
        let made = effects::run(effect, position, &sheet.effect_id, &Facts { writes: &writes, ..facts });
        let lacking = made.iter().flatten().find_map(|write| match (&write.id, &write.change) {
            (Value::Gap(gap), _) | (_, Change::Set(_, Value::Gap(gap))) => Some(*gap),
            _ => None,
        });
        outcomes.push(made.as_ref().map_err(|gap| *gap).and(lacking.map_or(Ok(Some(true)), Err)));
        writes.extend(made.unwrap_or_default());
    }
    let (mut marks, mut gaps) = (vec![Mark::Skipped; plan.steps.len()], Vec::new());
    let (mut failed_stage, mut has_grant) = (u8::MAX, true);
    for (position, step) in plan.steps.iter().enumerate() {
        if step.stage > failed_stage || failed_stage == 5 {
            break;
        }
        let stated = sheet.marks[position];
        let facts = Facts { writes: if step.stage == 6 { &writes } else { &[] }, step: Some(position), ..facts };
        let clear = |at: usize| sheet.obstacles.item(at).clone().known().map(|found| Some(found != Value::Bool(true)));
        let passed = match &step.test {
            Test::Role | Test::RowAccess | Test::Parent | Test::Review | Test::Grant => {
                has_grant &= !stated.fails();
                marks[position] = stated;
                Ok(None)
            }
            Test::Check(_) if step.root.is_some() && !has_grant => Ok(None),
            // The server holds every secret rule, but must not run one on behalf of a reader who does not.
            Test::Check(_) if sheet.secrets.contains(&(position, Value::WITHHELD)) => Err(Gap::Withheld),
            Test::Check(check) => check
                .rule
                .as_ref()
                .map_or(Err(Gap::Withheld), |rule| holds(&rule.expr, &facts, &facts.bound()))
                .map(Some),
            Test::Effect(effect) => outcomes.get(*effect).copied().unwrap_or(Err(Gap::Unloaded)),
            Test::UniqueId(effect) => clear(*effect),
            Test::Invariant(invariant) => holds_after(invariant, &facts, step.root),
            Test::References => clear(intent.effects.len()),
        };
        steps::blame(|| intent.rule_named(&step.name));
        let is_waived =
            step.check().is_some_and(|check| (check.waivable || check.refers) && sheet.waived.contains(&check.name));
        marks[position] = match passed {
            Ok(None) => marks[position],
            Ok(Some(false)) if is_waived => Mark::Waived,
            Ok(Some(passed)) => Mark::of(passed),
            Err(gap) => {
                gaps.push((position, gap));
                if gap.is_hidden() && !(gap == Gap::Erased && erased_is_error) { stated } else { Mark::Error }
            }
        };
        if marks[position].fails() {
            failed_stage = step.stage;
        }
    }
    Judgement { marks, gaps, writes }
}

/// `None` if the decision removed the row.
fn holds_after(invariant: &Invariant, facts: &Facts, root: Option<usize>) -> Result<Option<bool>, Gap> {
    let id = facts.id_in(root.ok_or(Gap::Unloaded)?).known()?;
    let (entity, id) = (&invariant.entity, id.as_text().ok_or(Gap::Null)?);
    let made = |wanted: &dyn Fn(&Change) -> bool| {
        facts.writes.iter().any(|write| write.is_to(entity, id) && wanted(&write.change))
    };
    match &invariant.test {
        _ if made(&|change| *change == Change::Remove) => Ok(None),
        InvariantTest::Check(rule) => holds(&rule.expr, facts, &facts.bound()).map(Some),
        InvariantTest::Transitions { field, allowed } => {
            if made(&|change| *change == Change::Add)
                || !made(&|change| matches!(change, Change::Set(name, _) if name == field))
            {
                return Ok(Some(true));
            }
            let transition = (facts.before(entity, id, field)?, facts.field(entity, id, field)?);
            Ok(Some(transition.0 == transition.1 || allowed.contains(&transition)))
        }
    }
}
