//! What is asked for, and by whom.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Envelope, Status, Tag};
use lineage_proof::value::{Name, Time, Value};
use serde_json::Value as Json;

use crate::domain::{Intent, Param, Plan, Source, Version};
use crate::language::suggest;

const MAX_ID: usize = 512;

/// Who sent a record, and when: what every kind with an effect id has in common.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub effect_id: Name,
    /// `None` if a recorded decision's source names nobody.
    pub user: Option<Name>,
    pub role: Option<Name>,
    pub at: Time,
    /// The idempotency key.
    pub key: Option<Name>,
    /// User and role of whoever sent it in the proposer's name.
    pub caller: Option<(Name, Name)>,
    pub parent: Option<Name>,
}

/// Makes a proposal a review's decision.
#[derive(Clone, Debug)]
pub struct Waiver {
    /// The decision under review.
    pub target: Name,
    pub checks: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Proposal {
    pub origin: Origin,
    /// In the intent's order. An absent one is null.
    pub params: Vec<Value>,
    /// The start of the day in the domain's zone.
    pub today: Time,
    pub waiver: Option<Waiver>,
}

/// Ids of rows, users and decisions stand in URLs and indexes.
pub fn check_id(what: &str, id: &str) -> Result<(), String> {
    if id.is_empty() || id.len() > MAX_ID || id.contains(char::is_control) {
        return Err(format!("{what} must be 1 to {MAX_ID} bytes of text with no control character"));
    }
    Ok(())
}

impl Origin {
    /// A draft with the parts that say who sent it. `verdict` follows the effect id in the head.
    pub fn draft(&self, kind: Kind, version: &Version, status: Status, verdict: Vec<Value>) -> Draft {
        let envelope = version.envelope(kind, Some(version.digest), self.at);
        let mut draft = Draft::new(Envelope { status: Some(status), role: self.role.clone(), ..envelope });
        draft.parts.reserve(32);
        draft.note(Tag::Head, Value::List(std::iter::once(self.effect_id.clone().into()).chain(verdict).collect()));
        draft.note(Tag::Key, self.key.clone());
        draft.note(Tag::Proposer, self.user.clone());
        draft.note(Tag::Caller, self.caller.clone().map(|(user, role)| Value::List(vec![user.into(), role.into()])));
        draft.note(Tag::Parent, self.parent.clone());
        draft
    }

    pub fn is_proposer_of(&self, draft: &Draft) -> bool {
        draft.proposer() == self.user.as_ref().map_or(Disclosed::Absent, Disclosed::Open)
    }

    /// For a reader of all the record's parts.
    pub fn of(draft: &Draft) -> Self {
        let caller = match draft.caller() {
            Disclosed::Open(caller) => Some((caller.user.clone(), caller.role.clone())),
            _ => None,
        };
        Self {
            effect_id: draft.effect_id(),
            user: asked(draft.proposer()),
            role: draft.envelope.role.clone(),
            at: draft.envelope.at,
            key: asked(draft.idempotency_key()),
            caller,
            parent: asked(draft.parent()),
        }
    }
}

/// What to propose again. A hidden part is left out, so the new record differs from the logged one and cannot vouch for it.
fn asked(part: Disclosed<&Name>) -> Option<Name> {
    if let Disclosed::Open(name) = part { Some(name.clone()) } else { None }
}

impl Intent {
    /// Reads a caller's parameters, refusing an unknown one, a missing one and a wrong type.
    pub fn read_params(&self, params: &Json) -> Result<Vec<Value>, String> {
        let values = self.read_given_params(params)?;
        self.missing_param(&values).map_or(Ok(values), |name| Err(format!("the parameter `{name}` is missing")))
    }

    pub fn missing_param(&self, values: &[Value]) -> Option<&Name> {
        self.params
            .iter()
            .zip(values)
            .find(|(param, value)| value.is_null() && !param.optional)
            .map(|(param, _)| &param.field.name)
    }

    /// The values of another version's parameters, in this one's order. One that is new or retyped is null.
    pub fn carry_params(&self, logged: &Intent, values: &[Value]) -> Vec<Value> {
        let carried = |param: &Param| {
            let is_same = |old: &Param| (&old.field.name, &old.field.kind) == (&param.field.name, &param.field.kind);
            logged.params.iter().zip(values).find(|(old, _)| is_same(old)).map(|(_, value)| value.clone())
        };
        self.params.iter().map(|param| carried(param).unwrap_or_default()).collect()
    }

    pub(crate) fn read_given_params(&self, params: &Json) -> Result<Vec<Value>, String> {
        if !params.is_object() && !params.is_null() {
            return Err("`params` must be an object".into());
        }
        if let Some(unknown) =
            params.as_object().into_iter().flat_map(|map| map.keys()).find(|key| self.param(key).is_none())
        {
            let suggestion = suggest(unknown, self.params.iter().map(|param| param.field.name.as_str()));
            let unknown: String = unknown.chars().take(80).collect();
            return Err(format!(
                "{} has no parameter {unknown:?} ({})",
                self.name,
                suggestion.as_deref().unwrap_or("it takes none")
            ));
        }
        let values = self.params.iter().map(|param| {
            let name = param.field.name.as_str();
            match Value::from_json(&params[name], &param.field.kind) {
                Ok(Value::Text(id)) if param.field.kind.entity().is_some() => {
                    check_id(&format!("the parameter `{name}`"), &id).map(|()| id.into())
                }
                read => read.map_err(|message| format!("the parameter `{name}`: {message}")),
            }
        });
        values.collect()
    }
}

impl Proposal {
    /// The parameters that a record holds, in its intent's order.
    pub fn params_of(draft: &Draft, intent: &Intent, plan: &Plan) -> Vec<Value> {
        let params =
            intent.params.iter().enumerate().map(|(position, param)| match plan.slot_of(&Source::Param(position)) {
                Some(slot) => draft.identity(slot as u32).map(|part| part.id().clone()),
                None => draft
                    .tagged(Tag::Param)
                    .find(|part| part.label.name == param.field.name)
                    .map(|part| part.value.clone()),
            });
        params.map(Option::unwrap_or_default).collect()
    }

    /// What a logged decision proposed, for a reader of all its parts.
    pub fn of(draft: &Draft, intent: &Intent, plan: &Plan) -> Self {
        let checks = if let Disclosed::Open(checks) = draft.waiver() { checks } else { Vec::new() };
        Self {
            origin: Origin::of(draft),
            params: Self::params_of(draft, intent, plan),
            today: draft.head().today.unwrap_or_default(),
            waiver: asked(draft.target())
                .map(|target| Waiver { target, checks: checks.into_iter().cloned().collect() }),
        }
    }
}
