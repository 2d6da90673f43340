//! What a decision is filtered and counted by. A filter and a count both ask here, so a figure and its list agree.

use std::sync::Arc;

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Record, Status, Tag};
use lineage_proof::value::{Life, Name, Row, RowKey, Value};
use lineage_rules::domain::{Field, Versions};
use lineage_rules::engine::Reading;
use lineage_rules::grounds::GivenReason;
use lineage_rules::review::{Case, Outcome};

/// A name longer than this many characters is cut, so that a count's memory is bounded.
const MAX_NAME: usize = 200;

/// Whether it answers a request. A review's decision answers one that was already counted.
pub fn is_request(record: &Draft) -> bool {
    matches!(record.kind(), Kind::Decision | Kind::Recorded) && record.target().is_absent()
}

/// Whether a record can change how an earlier decision counts. A correction does so only through its review.
pub fn follows_up(record: &Draft) -> bool {
    matches!(record.kind(), Kind::Reversal | Kind::Appeal | Kind::Review | Kind::Decision)
        && !record.target().is_absent()
}

fn shortened(text: &str) -> Name {
    text.chars().take(MAX_NAME).collect()
}

/// The name of each reason, once. A recorded reason with no name goes by its text.
pub fn reasons(versions: &Versions, record: &Draft) -> Disclosed<Vec<Name>> {
    let names = match record.kind() {
        Kind::Recorded => match record.part(Tag::Reasons) {
            Disclosed::Absent => Disclosed::Open(Vec::new()),
            given => given.map(|list| list.items().iter().filter_map(given_name).collect()),
        },
        Kind::Decision if record.stands() => Disclosed::Open(Vec::new()),
        Kind::Decision => Disclosed::Open(Reading::of(versions, record).map(failed_names).unwrap_or_default()),
        _ => Disclosed::Open(record.head().failed_check.into_iter().cloned().collect()),
    };
    names.map(|names| {
        let firsts = names.iter().enumerate().filter(|(at, name)| !names[..*at].contains(name));
        firsts.map(|(_, name)| name.clone()).collect()
    })
}

fn given_name(item: &Value) -> Option<Name> {
    let GivenReason { name, text, .. } = GivenReason::of(item);
    name.as_deref().or(text.get("en").map(String::as_str)).map(shortened)
}

/// The checks that could not be evaluated are the reasons only if none was false.
fn failed_names(reading: Reading) -> Vec<Name> {
    let names: Vec<_> = reading.reasons().iter().map(|reason| reason.name.clone()).collect();
    if names.is_empty() { reading.plan.failures(&reading.sheet.marks) } else { names }
}

/// `automated`, `model` or `ruleVersion`, as a recorded decision's source gave it.
pub fn source(record: &Draft, key: &str) -> Disclosed<Name> {
    let source = match record.part(Tag::Source) {
        Disclosed::Open(source) => source.to_json(),
        lacking => return lacking.map(|_| Name::default()),
    };
    match &source[key] {
        serde_json::Value::Null => Disclosed::Absent,
        serde_json::Value::String(text) => Disclosed::Open(shortened(text)),
        other => Disclosed::Open(shortened(&other.to_string())),
    }
}

/// What came of asking a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReviewResult {
    Open,
    /// What the decision did not grant is granted.
    Overturned,
    Upheld,
    /// A reviewer took it up with no appeal.
    Unasked,
}

impl ReviewResult {
    /// `case` holds only what [`follows_up`] its decision. `None` if nobody was asked, and nobody looked.
    pub fn of(case: &Case) -> Option<Self> {
        if case.is_open() {
            return Some(Self::Open);
        }
        let review = case.review()?;
        if case.opening().is_none_or(|opening| opening.index == review.index) {
            return Some(Self::Unasked);
        }
        let is_granted = match case.outcome() {
            Some(decided_again) => decided_again.stands(),
            None => Outcome::of(review) == Some(Outcome::Confirm) && !case.decision.stands(),
        };
        Some(if is_granted { Self::Overturned } else { Self::Upheld })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Overturned => "overturned",
            Self::Upheld => "upheld",
            Self::Unasked => "unasked",
        }
    }
}

/// How a request stands after its reviews and reversals. `is_reversed` is of the [`last_decision`] of its case.
pub fn standing(case: &Case, is_reversed: bool) -> Status {
    let (first, last) = (case.decision, last_decision(case));
    let found = case.of_kind(Kind::Review).next_back().and_then(|review| Outcome::of(review));
    match (first.envelope.status.unwrap_or(Status::Noted), found) {
        _ if is_reversed => Status::Reversed,
        _ if last.index != first.index && last.stands() => Status::Confirmed,
        _ if last.index != first.index => Status::Rejected,
        // No rules run again for what another system decided.
        (_, Some(Outcome::Confirm)) if first.kind() == Kind::Recorded => Status::Confirmed,
        (Status::Referred, Some(Outcome::Reject)) => Status::Rejected,
        (status, _) => status,
    }
}

/// The newest that a review logged, or else the request's own.
pub fn last_decision<'a>(case: &Case<'a>) -> &'a Record {
    case.of_kind(Kind::Decision).next_back().unwrap_or(case.decision)
}

/// What a decision's own record does not say.
#[derive(Clone, Debug, Default)]
pub struct Circumstances {
    pub is_reversed: bool,
    pub review: Option<ReviewResult>,
    /// Of a request.
    pub standing: Option<Status>,
    /// `None` for a reader who does not audit.
    pub groups: Option<Vec<Membership>>,
}

impl Circumstances {
    pub fn status(&self, record: &Draft) -> Status {
        if self.is_reversed { Status::Reversed } else { record.envelope.status.unwrap_or(Status::Noted) }
    }
}

/// A protected parameter, named value or field.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// `sex`, or for a field `Customer.sex`.
    pub name: Name,
    /// Of a field.
    pub entity: Option<Name>,
    pub field: Field,
}

/// The value that one decision has for one attribute.
#[derive(Clone, Debug)]
pub struct Membership {
    pub attribute: Name,
    pub value: Value,
    /// The row that holds the value, or else the decision.
    pub holder: Name,
}

/// Gives a row as it stood just after the record in hand. It need hold only the protected fields.
pub type RowThen<'a> = &'a mut dyn FnMut(&RowKey) -> Option<Arc<Row>>;

impl Attribute {
    /// Those of any version, as the newest that has each declares it.
    pub fn all(versions: &Versions) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for version in versions.all().iter().rev() {
            let params = version.intents.iter().flat_map(|intent| &intent.params).map(|param| (None, &param.field));
            let values = version.intents.iter().flat_map(|intent| &intent.values).map(|value| (None, &value.field));
            let entities = version.entities.iter();
            let fields = entities.flat_map(|entity| entity.fields.iter().map(move |field| (Some(&entity.name), field)));
            for (entity, field) in params.chain(values).chain(fields).filter(|(_, field)| field.protected) {
                let name = entity.map_or(field.name.clone(), |entity| format!("{entity}.{}", field.name).into());
                if all.iter().all(|known| known.name != name) {
                    all.push(Self { name, entity: entity.cloned(), field: field.clone() });
                }
            }
        }
        all
    }

    /// `None` if the decision has no such parameter, and names no such row.
    pub fn of(&self, record: &Draft, row_then: RowThen) -> Option<Membership> {
        let membership =
            |value: &Value, holder| Membership { attribute: self.name.clone(), value: value.clone(), holder };
        let Some(entity) = &self.entity else {
            let mut inputs = record.tagged(Tag::Param).chain(record.tagged(Tag::Computed));
            let part = inputs.find(|part| part.label.name == self.field.name)?;
            return Some(membership(&part.value, record.effect_id()));
        };
        let named = record.parts.iter().filter(|part| part.label.tag.is_identity() && part.label.name == *entity);
        let mut rows = named.filter_map(|part| row_then(&part.row()?));
        if let Some(row) = rows.find(|row| row.life != Life::Ghost) {
            return Some(membership(row.get(&self.field.name), row.key.id.clone()));
        }
        let attempted = record.attempted().find(|row| row.key.entity == *entity)?;
        Some(membership(attempted.get(&self.field.name), record.effect_id()))
    }
}

impl Membership {
    /// The value as text; `None` if there is none, or it was erased.
    pub fn group(&self) -> Option<Name> {
        match &self.value {
            Value::Null | Value::Gap(_) => None,
            Value::Text(text) => Some(shortened(text)),
            Value::Number(number) => Some(number.normalize().to_string().into()),
            Value::Date(day) => Some(day.to_string().into()),
            other => Some(shortened(&other.to_json().to_string())),
        }
    }

    /// As `row.groups` lists it: `sex=f`, or `sex erased`.
    pub fn listed(&self) -> Name {
        let attribute = &self.attribute;
        match self.group() {
            Some(group) => format!("{attribute}={group}"),
            None if self.value == Value::ERASED => format!("{attribute} erased"),
            None => format!("{attribute} unstated"),
        }
        .into()
    }
}
