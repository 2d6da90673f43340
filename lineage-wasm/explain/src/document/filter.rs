//! A filter over decisions, in the rule language.

use std::cell::Cell;
use std::sync::Arc;

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Record, Tag};
use lineage_proof::value::{Gap, Name, Row, RowKey, Time, Type, Value};
use lineage_rules::access::Reader;
use lineage_rules::domain::Versions;
use lineage_rules::language::{
    Aggregate, Bound, Edition, Env, Expr, Inputs, Node, Rule, RuleError, Schema, Scope, evaluate, holds, parse,
};
use serde_json::Value as Json;

use super::facets::{self, Circumstances};
use crate::document::Explainer;

static FIELDS: [(&str, Type); 24] = [
    ("effectId", Type::Text),
    ("intentId", Type::Text),
    ("intent", Type::Text),
    ("domain", Type::Text),
    ("status", Type::Text),
    ("origin", Type::Text),
    ("kind", Type::Text),
    ("isRequest", Type::Bool),
    ("failedCheck", Type::Text),
    ("reasons", Type::List),
    ("role", Type::Text),
    ("parent", Type::Text),
    ("concerns", Type::Text),
    ("review", Type::Text),
    ("standing", Type::Text),
    ("groups", Type::List),
    ("rules", Type::Text),
    ("automated", Type::Text),
    ("model", Type::Text),
    ("ruleVersion", Type::Text),
    ("at", Type::Time),
    ("loggedAt", Type::Time),
    ("entryIndex", Type::Number),
    ("cost", Type::Number),
];
const PARAMS: &str = "params";

/// An expression over `row`, a built-in `Decision`. A record for which it is an error or reads a gap does not match.
pub struct Filter {
    rule: Rule,
    versions: Versions,
    inputs: Inputs,
}

struct Decisions<'a> {
    versions: &'a Versions,
    /// `proposer` and `params`, which have fields of their own.
    nested: [(&'static str, Type); 2],
    undeclared: Vec<Undeclared>,
    local_time: &'a dyn Fn(&str) -> Option<Time>,
}

/// A name after `row.params`, which a recorded decision may have though no intent declares it.
struct Undeclared {
    /// `params`, or `params.card` for a member of that object.
    within: Name,
    name: Name,
    kind: Type,
}

impl Undeclared {
    /// Each takes the type that its use needs.
    fn named_in(expr: &Expr) -> Vec<Self> {
        let mut found = Vec::new();
        for node in expr.all() {
            let Node::Name { parts, .. } = &node.node else { continue };
            if parts.get(1).is_none_or(|field| field != PARAMS) {
                continue;
            }
            for end in 2..parts.len() {
                let is_object = end + 1 < parts.len();
                let kind = if is_object { Type::Reference(parts[1..=end].join(".").into()) } else { Type::Open };
                found.push(Self { within: parts[1..end].join(".").into(), name: parts[end].clone(), kind });
            }
        }
        // Where a name is used both ways, as in `row.params.card != null`, it is the object.
        found.sort_by_key(|name| name.kind == Type::Open);
        found
    }
}

impl Schema for Decisions<'_> {
    fn entity_names(&self) -> Vec<&str> {
        Vec::new()
    }

    fn fields_of(&self, entity: &str) -> Vec<(&str, &Type)> {
        let undeclared = self.undeclared.iter().filter(|name| name.within == entity);
        let undeclared = undeclared.map(|name| (name.name.as_str(), &name.kind));
        match entity {
            "Decision" => FIELDS.iter().chain(&self.nested).map(|(name, kind)| (*name, kind)).collect(),
            "proposer" => vec![("role", &Type::Text)],
            PARAMS => {
                let intents = self.versions.all().iter().rev().flat_map(|version| &version.intents);
                let fields = intents.flat_map(|intent| &intent.params).map(|param| &param.field);
                let declared =
                    fields.map(|field| (field.name.as_str(), field.kind.entity().map_or(&field.kind, |_| &Type::Text)));
                declared.chain(undeclared).collect()
            }
            _ => undeclared.collect(),
        }
    }

    fn edition(&self) -> Edition {
        Edition::Two
    }

    fn time(&self, text: &str) -> Result<Time, String> {
        text.parse().or_else(|message| (self.local_time)(text).ok_or(message))
    }
}

/// Elsewhere a parameter that no intent declares is a typing slip.
fn takes_recorded(versions: &Versions) -> bool {
    let mut versions = versions.all().iter();
    versions.any(|version| version.open || version.intents.is_empty() || version.roles.iter().any(|role| role.records))
}

impl Filter {
    /// `local_time` reads a date or a time that has no zone, in the domain's.
    pub fn compile(
        source: &str,
        versions: &Versions,
        reader: &Reader,
        (now, today): (Time, Time),
        local_time: &dyn Fn(&str) -> Option<Time>,
    ) -> Result<Self, RuleError> {
        let nested = ["proposer", PARAMS].map(|name| (name, Type::Reference(name.into())));
        let undeclared = match takes_recorded(versions) {
            true => Undeclared::named_in(&parse(source, Edition::Two)?),
            false => Vec::new(),
        };
        let schema = Decisions { versions, nested, undeclared, local_time };
        let aggregates = Cell::new(0);
        let rule = Scope::new(&schema, &aggregates).binding("row", "Decision").compile(source, Some(&Type::Bool))?;
        let (user, role) = (reader.user.clone().into(), reader.role.clone().into());
        // In any zone, the local date is within a day of the one in UTC.
        let mut near = [0, 1, -1].into_iter().filter_map(|days| today.day().plus_days(days).ok());
        let date = Value::Date(near.find(|day| local_time(&day.to_string()) == Some(today)).unwrap_or(today.day()));
        let (now, today) = (Value::Time(now), Value::Time(today));
        let inputs = Inputs { user, role, now, today, date, ..Inputs::default() };
        Ok(Self { rule, versions: versions.clone(), inputs })
    }

    /// Whether it tests this field of `row`. Of the [`Circumstances`], it needs only those that it tests.
    pub fn reads(&self, field: &str) -> bool {
        self.rule.expr.paths().any(|path| path.hops.first().is_some_and(|hop| hop.field == field))
    }

    pub fn expr(&self) -> &Expr {
        &self.rule.expr
    }

    /// The value of a part of the expression, if it is the same for every record.
    pub fn constant(&self, part: &Expr) -> Option<Value> {
        if part.paths().next().is_some() {
            return None;
        }
        evaluate(part, self, &[]).ok()
    }

    /// `record` is as the reader is shown it.
    pub fn matches(&self, record: &Record, circumstances: &Circumstances) -> bool {
        let needs_reading = self.reads(PARAMS) || self.reads("cost");
        let reading = needs_reading.then(|| Explainer::of(&self.versions, record)).flatten();
        let subject = Subject { filter: self, record, reading, circumstances };
        let tested = self.rule.expr.paths().filter_map(|path| path.hops.first());
        let fields = tested.map(|hop| (hop.field.clone(), subject.own(&hop.field)));
        let row = Row { fields: fields.collect(), ..Row::ghost(RowKey::new("Decision", record.effect_id())) };
        holds(&self.rule.expr, &subject, &[Bound::Row(Arc::new(row))]) == Ok(true)
    }
}

/// With no record.
impl Env for Filter {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn field(&self, _entity: &Name, _id: &Name, _field: &Name) -> Result<Value, Gap> {
        Err(Gap::Unloaded)
    }

    fn total(&self, _aggregate: &Aggregate, _bound: &[Bound]) -> Result<Value, Gap> {
        Err(Gap::Unloaded)
    }
}

/// `text` as the rule language writes it.
pub fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

struct Subject<'a> {
    filter: &'a Filter,
    record: &'a Record,
    reading: Option<Explainer<'a>>,
    circumstances: &'a Circumstances,
}

fn list(names: impl IntoIterator<Item = Name>) -> Value {
    Value::List(names.into_iter().map(Value::Text).collect())
}

impl Subject<'_> {
    fn own(&self, field: &str) -> Value {
        let (record, envelope) = (self.record, &self.record.envelope);
        match field {
            "effectId" | PARAMS => record.effect_id().into(),
            "intentId" | "intent" => envelope.intent.clone().into(),
            "domain" => envelope.domain.clone().into(),
            "status" => Value::text(self.circumstances.status(record).name()),
            "origin" => Value::text(if record.kind() == Kind::Recorded { "recorded" } else { "decided" }),
            "kind" => Value::text(record.kind().name()),
            "isRequest" => Value::Bool(facets::is_request(record)),
            "failedCheck" => self.filter.versions.failed_check(record).into(),
            "reasons" => facets::reasons(&self.filter.versions, record).map(list).into(),
            "role" => envelope.role.clone().into(),
            "parent" => record.parent().into(),
            "concerns" => record.target().into(),
            "review" => self.circumstances.review.map(|result| Value::text(result.name())).into(),
            "standing" => self.circumstances.standing.map(|status| Value::text(status.name())).into(),
            "groups" => match &self.circumstances.groups {
                Some(groups) => list(groups.iter().map(facets::Membership::listed)),
                None => Value::WITHHELD,
            },
            "rules" => envelope.rules.map(|digest| Value::text(digest.to_string())).into(),
            "automated" | "model" | "ruleVersion" => facets::source(record, field).into(),
            "at" => Value::Time(envelope.at),
            "loggedAt" => Value::Time(envelope.logged),
            "entryIndex" => record.index.into(),
            "cost" => super::itemise::cost(record, self.reading.as_ref()).map(|cost| cost.amount).into(),
            _ => record.proposer().into(),
        }
    }

    /// A parameter that the record's intent declares.
    fn declared(&self, name: &Name) -> Option<Value> {
        if let Some(reading) = &self.reading {
            let position = reading.intent.params.iter().position(|param| param.field.name == *name)?;
            return Some(reading.sheet.inputs.params[position].clone());
        }
        if let Some(part) = self.record.tagged(Tag::Param).find(|part| part.label.name == *name) {
            return Some(part.value.clone());
        }
        // A recorded decision seals each row that a parameter names as a `Seen`, in their order.
        let intent = self.filter.versions.of(self.record)?.intent(self.record.envelope.intent.as_ref()?)?;
        let rows = intent.params.iter().filter(|param| param.field.kind.entity().is_some());
        let (_, part) = rows.zip(self.record.tagged(Tag::Seen)).find(|(param, _)| param.field.name == *name)?;
        Some(part.id().clone())
    }
}

/// A member of a recorded decision's parameters, as the type that its use needs.
fn typed(json: &Json, kind: &Type) -> Value {
    let kind = match (kind, json) {
        (Type::Open, Json::Bool(_)) => &Type::Bool,
        (Type::Open, Json::Number(_)) => &Type::Number,
        (Type::Open, Json::String(_)) => &Type::Text,
        (Type::Open | Type::Reference(_), _) => &Type::Json,
        _ => kind,
    };
    Value::from_json(json, kind).unwrap_or(Value::Gap(Gap::Mismatch))
}

impl Env for Subject<'_> {
    fn inputs(&self) -> &Inputs {
        &self.filter.inputs
    }

    fn given(&self, probe: &Expr) -> Option<Value> {
        let (first, names) = probe.path()?.hops.split_first()?;
        if first.field != PARAMS || names.is_empty() {
            return None;
        }
        let member = |params: &Value| {
            let params = params.to_json();
            typed(names.iter().fold(&params, |object, hop| &object[hop.field.as_str()]), &probe.kind)
        };
        match self.record.part(Tag::Params) {
            Disclosed::Absent if names.len() == 1 => Some(self.declared(&names[0].field).into()),
            params => Some(params.map(member).into()),
        }
    }

    /// Only `proposer.role` comes here.
    fn field(&self, _entity: &Name, _id: &Name, field: &Name) -> Result<Value, Gap> {
        self.own(field).known()
    }

    fn total(&self, _aggregate: &Aggregate, _bound: &[Bound]) -> Result<Value, Gap> {
        Err(Gap::Unloaded)
    }
}
