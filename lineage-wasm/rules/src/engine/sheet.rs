//! All that a decision's rules could read, laid out by its plan.

use lineage_proof::record::{Draft, Tag};
use lineage_proof::value::{Gap, Name, Value};

use super::Proposal;
use crate::domain::{Intent, Plan, Source, Test};
use crate::language::Inputs;

/// What one step came to. The letters are stored, one per step of the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Mark {
    Passed = b'p',
    Failed = b'f',
    /// It could not be evaluated, which fails it too.
    Error = b'e',
    /// It failed, and a review waived it.
    Waived = b'w',
    /// It did not run, or did not apply.
    Skipped = b'-',
}

impl Mark {
    pub fn of(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }

    pub fn fails(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }

    fn from_letter(letter: u8) -> Self {
        [Self::Passed, Self::Failed, Self::Error, Self::Waived]
            .into_iter()
            .find(|mark| *mark as u8 == letter)
            .unwrap_or(Self::Skipped)
    }

    pub fn spell(marks: &[Self]) -> Name {
        marks.iter().map(|mark| char::from(*mark as u8)).collect()
    }
}

const UNLOADED: Value = Value::Gap(Gap::Unloaded);

/// What a reader lacks is a gap here.
#[derive(Clone, Debug)]
pub struct Sheet {
    pub inputs: Inputs,
    pub effect_id: Name,
    /// The marks as stated. Those of stages 1 to 3 and of the grant rest on state that is not sealed.
    pub marks: Vec<Mark>,
    /// By slot.
    pub ids: Vec<Value>,
    pub reads: Vec<Value>,
    /// As `Total` parts hold them.
    pub totals: Vec<Value>,
    /// By step: the readings of a secret check.
    pub secrets: Vec<(usize, Value)>,
    /// By named value: the readings of a secret one.
    pub workings: Value,
    /// By step: the factors that stand for a false check, as stated.
    pub factors: Vec<(usize, Value)>,
    /// As the `Obstacles` part holds it; null if there are none.
    pub obstacles: Value,
    pub waived: Vec<Name>,
    /// The values written, as stated.
    pub afters: Vec<Value>,
}

impl Sheet {
    pub(super) fn blank(plan: &Plan, effect_id: Name, inputs: Inputs) -> Self {
        Self {
            inputs,
            effect_id,
            marks: vec![Mark::Skipped; plan.steps.len()],
            ids: vec![UNLOADED; plan.slots.len()],
            reads: vec![UNLOADED; plan.reads.len()],
            totals: vec![UNLOADED; plan.totals.len()],
            secrets: Vec::new(),
            workings: Value::List(Vec::new()),
            factors: Vec::new(),
            obstacles: Value::Null,
            waived: Vec::new(),
            afters: Vec::new(),
        }
    }

    /// The sheet that a record seals. Its named values are as stated; a [`super::Reading`] computes them again.
    pub fn of(draft: &Draft, intent: &Intent, plan: &Plan) -> Self {
        let head = draft.head();
        let inputs = Inputs {
            params: Proposal::params_of(draft, intent, plan),
            user: draft.proposer().into(),
            role: draft.envelope.role.clone().into(),
            now: Value::Time(draft.envelope.at),
            today: head.today.map(Value::Time).into(),
            date: head.today.map(|today| Value::Date(intent.calendar.date(today))).into(),
            values: vec![UNLOADED; intent.values.len()],
        };
        let mut sheet = Self::blank(plan, draft.effect_id(), inputs);
        let letters = head.marks.bytes();
        sheet.marks.iter_mut().zip(letters).for_each(|(mark, letter)| *mark = Mark::from_letter(letter));
        for part in &draft.parts {
            let (slot, value) = (part.label.slot as usize, part.value.clone());
            let read = || plan.reads.iter().position(|(of, field)| *of == slot && *field == part.label.name);
            match part.label.tag {
                Tag::Row | Tag::Put | Tag::Seen if slot < sheet.ids.len() => sheet.ids[slot] = part.id().clone(),
                Tag::Total if slot < sheet.totals.len() => sheet.totals[slot] = value,
                Tag::Read => _ = read().map(|at| sheet.reads[at] = value),
                Tag::Secret => sheet.secrets.push((slot, value)),
                Tag::Computed if slot < intent.values.len() => sheet.inputs.values[slot] = value,
                Tag::Workings => sheet.workings = value,
                Tag::Factors => sheet.factors.push((slot, value)),
                Tag::Obstacles => sheet.obstacles = value,
                Tag::Waiver => sheet.waived = value.items().iter().filter_map(Value::as_text).cloned().collect(),
                Tag::After => sheet.afters.push(value),
                _ => {}
            }
        }
        // Only a review's decision waives anything, or has the step that checks the review.
        if draft.target().is_absent() {
            sheet.waived.clear();
            let reviews = plan.steps.iter().zip(&mut sheet.marks).filter(|(step, _)| matches!(step.test, Test::Review));
            reviews.for_each(|(_, mark)| *mark = Mark::Skipped);
        }
        if !sheet.was_read(plan) {
            sheet.inputs.values.fill(Value::Null);
        }
        sheet
    }

    /// Whether its record has no part at all for something that its rules read. A withheld part still has its label.
    pub fn omits_readings(&self, plan: &Plan) -> bool {
        let ids = plan.slots.iter().zip(&self.ids).filter(|(slot, _)| !matches!(slot.source, Source::Added(_)));
        let mut readings = ids.map(|(_, id)| id).chain(&self.reads).chain(&self.totals);
        self.was_read(plan) && readings.any(|value| *value == UNLOADED)
    }

    /// Whether stages 1 to 3 passed, so that the rules' readings were taken.
    pub fn was_read(&self, plan: &Plan) -> bool {
        plan.steps.iter().zip(&self.marks).all(|(step, mark)| step.stage > 3 || !mark.fails())
    }
}
