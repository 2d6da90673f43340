//! Decisions that another system made. We keep what it said, and add nothing.

use lineage_proof::log::Kind;
use lineage_proof::record::{Draft, LATER_VERSION, Status, Tag};
use lineage_proof::value::{Decimal, Name, RowKey, Type, Value};
use serde_json::Value as Json;

use super::{Origin, check_id, link};
use crate::domain::Version;
use crate::grounds::{GivenReason, Score};
use crate::language::{Schema, State, suggest};

const MAX_NAME: usize = 128;
const MAX_FIELDS: usize = 1_000;

#[derive(Clone, Debug)]
pub struct Recording {
    pub origin: Origin,
    pub intent: Name,
    pub status: Status,
    pub subjects: Vec<RecordedRow>,
    /// An object, or null.
    pub params: Json,
    pub shown_to: Vec<Name>,
    pub reasons: Vec<GivenReason>,
    pub score: Option<Score>,
    /// How it was decided, such as `automated`, `model` and `ruleVersion`. All who see the decision see this.
    pub source: serde_json::Map<String, Json>,
    pub cost: Option<(Decimal, Option<Name>)>,
}

#[derive(Clone, Debug)]
pub struct RecordedRow {
    pub row: RowKey,
    pub owner: Option<Name>,
    /// The fields as they stand afterwards.
    pub set: serde_json::Map<String, Json>,
    /// Whether a row that is not live is created. If not, a change to it does nothing.
    pub creates: bool,
    pub removes: bool,
}

fn check_name(what: &str, name: &str) -> Result<(), String> {
    check_id(what, name)
        .ok()
        .filter(|()| name.len() <= MAX_NAME)
        .ok_or(format!("{what} must be 1 to {MAX_NAME} bytes of plain text"))
}

impl Recording {
    /// The error names the field at fault.
    pub fn draft(&self, version: &Version, state: &dyn State) -> Result<Draft, String> {
        check_name("`intent`", &self.intent)?;
        self.origin.role.iter().try_for_each(|role| check_name("the proposer's role", role))?;
        if self.status == Status::Reversed {
            return Err("`status` must be confirmed, rejected, referred or noted".into());
        }
        let mut draft = self.origin.draft(Kind::Recorded, version, self.status, Vec::new());
        draft.envelope.intent = Some(self.intent.clone());
        self.params(&mut draft, version)?;
        for (slot, subject) in self.subjects.iter().enumerate() {
            subject.lay_out(&mut draft, slot, version, state)?;
        }
        let list = |items: Vec<Value>| Some(items).filter(|items| !items.is_empty()).map(Value::List);
        draft.note(Tag::ShownTo, list(self.shown_to.iter().cloned().map(Value::Text).collect()));
        draft.note(Tag::Reasons, list(self.reasons.iter().map(GivenReason::to_value).collect()));
        if let Some(score) = &self.score {
            if let Some(unknown) = score.shown_to.iter().find(|role| version.role(role).is_none()) {
                let nearest = suggest(unknown, version.roles.iter().map(|role| role.name.as_str()));
                let unknown: String = unknown.chars().take(80).collect();
                let advice = nearest.unwrap_or("the domain has none".into());
                return Err(format!("`score.shownTo`: there is no role {unknown:?} ({advice})"));
            }
            draft.envelope.v = LATER_VERSION;
            draft.note(Tag::Score, score.to_value());
        }
        if !self.source.is_empty() {
            draft.note(Tag::Source, Value::from_json(&self.source.clone().into(), &Type::Json)?);
        }
        draft.note(
            Tag::Cost,
            self.cost.clone().map(|(amount, unit)| Value::List(vec![Value::Number(amount), unit.into()])),
        );
        Ok(draft)
    }

    fn params(&self, draft: &mut Draft, version: &Version) -> Result<(), String> {
        let Some(intent) = version.intent(&self.intent) else {
            if !self.params.is_object() && !self.params.is_null() {
                return Err("`params` must be an object".into());
            }
            draft.note(
                Tag::Params,
                Value::from_json(&self.params, &Type::Json).map_err(|message| format!("`params`: {message}"))?,
            );
            return Ok(());
        };
        // A row that a parameter names is not linked, but its id is shown only to those who see it.
        let (values, first_free) = (intent.read_given_params(&self.params)?, self.subjects.len());
        for (position, (param, value)) in intent.params.iter().zip(values).enumerate() {
            match param.field.kind.entity() {
                Some(entity) => draft.push(Tag::Seen, first_free + position, entity, Value::List(vec![value])),
                None => draft.push(Tag::Param, 0, &param.field.name, value),
            }
        }
        Ok(())
    }
}

impl RecordedRow {
    fn lay_out(&self, draft: &mut Draft, slot: usize, version: &Version, state: &dyn State) -> Result<(), String> {
        let name = &self.row.entity;
        check_name("`subject.entity`", name)?;
        check_id("`subject.id`", &self.row.id)?;
        self.owner.iter().try_for_each(|owner| check_id("`subject.owner`", owner))?;
        let entity = version.entity(name);
        if entity.is_none() && (!version.open || name == "*") {
            let suggestion = suggest(name, version.entity_names()).unwrap_or("set `open: true` to record any".into());
            return Err(format!("{} has no entity {name:?} ({suggestion})", version.name));
        }
        let mut set = self.set.clone();
        let differs = |given: &Json, id: &Name| given.as_str().map_or(given.to_string(), str::to_owned) != *id;
        if set.remove("id").is_some_and(|id| differs(&id, &self.row.id)) {
            return Err("`subject.set.id` differs from `subject.id`".into());
        }
        match (entity, &self.owner) {
            (Some(entity), Some(owner)) => {
                let field =
                    entity.owners.first().ok_or(format!("`subject.owner` is given, but {name} declares no owner"))?;
                if differs(set.entry(field.as_str()).or_insert(owner.as_str().into()), owner) {
                    return Err(format!("`subject.set.{field}` differs from `subject.owner`"));
                }
            }
            _ if set.len() > MAX_FIELDS => return Err(format!("`subject.set` has more than {MAX_FIELDS} fields")),
            _ => {}
        }
        draft.push(if self.creates { Tag::Put } else { Tag::Row }, slot, name, link(state, &self.row));
        if let (None, Some(owner)) = (entity, &self.owner) {
            draft.push(Tag::Owner, slot, "", owner.clone().into());
        }
        let row = state.row(&self.row).filter(|row| row.is_live());
        for (key, json) in &set {
            let before = row.as_ref().map_or(Value::Null, |row| row.get(key).clone());
            let place =
                |message| format!("`subject.set` field {:?}: {message}", key.chars().take(80).collect::<String>());
            let Some(entity) = entity else {
                let after = Value::from_json(json, &Type::Json).map_err(place)?;
                draft.push(Tag::OpenRead, slot, "", Value::List(vec![Value::text(key), before]));
                draft.push(Tag::OpenAfter, slot, "", Value::List(vec![Value::text(key), after]));
                continue;
            };
            let nearest =
                || suggest(key, entity.fields.iter().map(|field| field.name.as_str())).unwrap_or("it has none".into());
            let field = entity.field(key).ok_or_else(|| place(format!("{name} has no such field ({})", nearest())))?;
            draft.push(Tag::Read, slot, key, before);
            draft.push(Tag::After, slot, key, Value::from_json(json, &field.kind).map_err(place)?);
        }
        if self.removes {
            draft.push(Tag::Remove, slot, "", Value::Null);
        }
        Ok(())
    }
}
