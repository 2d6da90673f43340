//! A filter over decisions, in the rule language.

use std::cell::Cell;
use std::sync::Arc;

use lineage_proof::log::Kind;
use lineage_proof::record::{Record, Status, Tag};
use lineage_proof::value::{Gap, Name, Row, RowKey, Time, Type, Value};
use lineage_rules::access::Reader;
use lineage_rules::domain::Versions;
use lineage_rules::language::{Aggregate, Bound, Edition, Env, Inputs, Rule, RuleError, Schema, Scope, holds};

use crate::document::Explainer;

const FIELDS: [(&str, Type); 14] = [
    ("effectId", Type::Text),
    ("intentId", Type::Text),
    ("intent", Type::Text),
    ("domain", Type::Text),
    ("status", Type::Text),
    ("origin", Type::Text),
    ("kind", Type::Text),
    ("failedCheck", Type::Text),
    ("role", Type::Text),
    ("parent", Type::Text),
    ("at", Type::Time),
    ("loggedAt", Type::Time),
    ("entryIndex", Type::Number),
    ("cost", Type::Number),
];

/// An expression over `row`, a built-in `Decision`. A record for which it is an error or reads a gap does not match.
pub struct Filter<'a> {
    rule: Rule,
    versions: &'a Versions,
    inputs: Inputs,
}

struct Decisions<'a> {
    versions: &'a Versions,
    /// `proposer` and `params`, which have fields of their own.
    nested: [(&'static str, Type); 2],
    local_time: &'a dyn Fn(&str) -> Option<Time>,
}

impl Schema for Decisions<'_> {
    fn entity_names(&self) -> Vec<&str> {
        Vec::new()
    }

    fn fields_of(&self, entity: &str) -> Vec<(&str, &Type)> {
        static OWN: [(&str, Type); 14] = FIELDS;
        let params =
            self.versions.all().iter().rev().flat_map(|version| &version.intents).flat_map(|intent| &intent.params);
        match entity {
            "Decision" => OWN.iter().chain(&self.nested).map(|(name, kind)| (*name, kind)).collect(),
            "proposer" => vec![("role", &Type::Text)],
            _ => params
                .map(|param| {
                    (param.field.name.as_str(), param.field.kind.entity().map_or(&param.field.kind, |_| &Type::Text))
                })
                .collect(),
        }
    }

    fn edition(&self) -> Edition {
        Edition::Two
    }

    fn time(&self, text: &str) -> Result<Time, String> {
        text.parse().or_else(|message| (self.local_time)(text).ok_or(message))
    }
}

impl<'a> Filter<'a> {
    /// `local_time` reads a date or a time that has no zone, in the domain's.
    pub fn compile(
        source: &str,
        versions: &'a Versions,
        reader: &Reader,
        (now, today): (Time, Time),
        local_time: &dyn Fn(&str) -> Option<Time>,
    ) -> Result<Self, RuleError> {
        let nested = ["proposer", "params"].map(|name| (name, Type::Reference(name.into())));
        let (schema, aggregates) = (Decisions { versions, nested, local_time }, Cell::new(0));
        let rule = Scope::new(&schema, &aggregates).binding("row", "Decision").compile(source, Some(&Type::Bool))?;
        let (user, role) = (reader.user.clone().into(), reader.role.clone().into());
        // In any zone, the local date is within a day of the one in UTC.
        let mut near = [0, 1, -1].into_iter().filter_map(|days| today.day().plus_days(days).ok());
        let date = Value::Date(near.find(|day| local_time(&day.to_string()) == Some(today)).unwrap_or(today.day()));
        let (now, today) = (Value::Time(now), Value::Time(today));
        Ok(Self { rule, versions, inputs: Inputs { user, role, now, today, date, ..Inputs::default() } })
    }

    fn reads(&self, field: &str) -> bool {
        self.rule.expr.paths().any(|path| path.hops.first().is_some_and(|hop| hop.field == field))
    }

    /// Whether it matters that a decision was reversed.
    pub fn reads_status(&self) -> bool {
        self.reads("status")
    }

    /// `record` is as the reader is shown it.
    pub fn matches(&self, record: &Record, is_reversed: bool) -> bool {
        let reading =
            (self.reads("params") || self.reads("cost")).then(|| Explainer::of(self.versions, record)).flatten();
        let subject = Subject { filter: self, record, reading, is_reversed };
        let fields = self
            .rule
            .expr
            .paths()
            .filter_map(|path| path.hops.first())
            .map(|hop| (hop.field.clone(), subject.own(&hop.field)));
        let row = Row { fields: fields.collect(), ..Row::ghost(RowKey::new("Decision", record.effect_id())) };
        holds(&self.rule.expr, &subject, &[Bound::Row(Arc::new(row))]) == Ok(true)
    }
}

struct Subject<'a> {
    filter: &'a Filter<'a>,
    record: &'a Record,
    reading: Option<Explainer<'a>>,
    is_reversed: bool,
}

impl Subject<'_> {
    fn own(&self, field: &str) -> Value {
        let (record, envelope) = (self.record, &self.record.envelope);
        match field {
            "effectId" | "params" => record.effect_id().into(),
            "intentId" | "intent" => envelope.intent.clone().into(),
            "domain" => envelope.domain.clone().into(),
            "status" => Value::text(
                if self.is_reversed { Status::Reversed } else { envelope.status.unwrap_or(Status::Noted) }.name(),
            ),
            "origin" => Value::text(if record.kind() == Kind::Recorded { "recorded" } else { "decided" }),
            "kind" => Value::text(record.kind().name()),
            "failedCheck" => self.filter.versions.failed_check(record).into(),
            "role" => envelope.role.clone().into(),
            "parent" => record.parent().into(),
            "at" => Value::Time(envelope.at),
            "loggedAt" => Value::Time(envelope.logged),
            "entryIndex" => record.index.into(),
            "cost" => super::item::cost(record, self.reading.as_ref()).map(|cost| cost.amount).into(),
            _ => record.proposer().into(),
        }
    }
}

impl Env for Subject<'_> {
    fn inputs(&self) -> &Inputs {
        &self.filter.inputs
    }

    fn field(&self, entity: &Name, _id: &Name, field: &Name) -> Result<Value, Gap> {
        let named =
            || self.record.tagged(Tag::Param).find(|part| part.label.name == *field).map(|part| part.value.clone());
        let declared = self.reading.as_ref().and_then(|reading| {
            let position = reading.intent.params.iter().position(|param| param.field.name == *field)?;
            Some(reading.sheet.inputs.params[position].clone())
        });
        if entity == "proposer" { self.own("role") } else { declared.or_else(named).into() }.known()
    }

    fn total(&self, _aggregate: &Aggregate, _bound: &[Bound]) -> Result<Value, Gap> {
        Err(Gap::Unloaded)
    }
}
