//! The bodies of the routes that write.

pub use lineage_api::Id;
use lineage_ledger::Sender;
use lineage_ledger::error::{Class, Result, bad_request};
use lineage_proof::record::Status;
use lineage_proof::schema::{FieldValue, Fields};
use lineage_proof::value::{Name, RowKey, Time, Type, Value};
use lineage_rules::engine::{Origin, RecordedRow, Recording};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};
use utoipa::ToSchema;

use super::grounds::{ReasonBody, ScoreBody};
use super::text::json_problem;

/// A parsed value takes some hundred bytes, however short its text.
const MAX_VALUES: usize = 200_000;

/// An upper bound, from the brackets and commas outside strings.
fn count_values(bytes: &[u8]) -> usize {
    let (mut in_string, mut is_escaped) = (false, false);
    let starts_value = |byte: &&u8| {
        in_string ^= **byte == b'"' && !is_escaped;
        is_escaped = **byte == b'\\' && !is_escaped;
        !in_string && matches!(byte, b',' | b'[' | b'{')
    };
    bytes.iter().filter(starts_value).count()
}

/// serde_json reads an object with such a key as another value, and with no limit on its depth.
fn reserved_key(bytes: &[u8]) -> Option<String> {
    let starts = bytes.split(|byte| matches!(byte, b'{' | b',')).map(<[u8]>::trim_ascii_start);
    let mut strings = starts.filter(|start| start.starts_with(b"\"$") || start.starts_with(b"\"\\u0024"));
    strings.find_map(|start| {
        let key = String::deserialize(&mut serde_json::Deserializer::from_slice(start)).ok()?;
        ["Number", "RawValue"].contains(&key.strip_prefix("$serde_json::private::")?).then_some(key)
    })
}

/// Refuses JSON that cannot be parsed faithfully, or in bounded memory.
pub fn check_values(bytes: &[u8]) -> Result<()> {
    if let Some(key) = reserved_key(bytes) {
        return Err(bad_request(format!("the key {key:?} is reserved")));
    }
    if bytes.len() > MAX_VALUES && count_values(bytes) > MAX_VALUES {
        return Err(Class::PayloadTooLarge.because(format!("the JSON holds more than {MAX_VALUES} values")));
    }
    Ok(())
}

/// The error names the field at fault. Nesting is limited to 128 levels.
pub fn read_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    check_values(bytes)?;
    let mut source = serde_json::Deserializer::from_slice(bytes);
    let value = serde_path_to_error::deserialize(&mut source).map_err(|error| bad_request(json_problem(&error)))?;
    source.end().map(|()| value).map_err(bad_request)
}

/// Serde would also fill a struct from an array, by position.
pub fn read_object<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    if bytes.trim_ascii_start().starts_with(b"[") {
        Err(bad_request("expected an object, not an array"))
    } else {
        read_json(bytes)
    }
}

/// A body that an importer built. It passes through text, where numbers keep every digit.
pub fn read_value<T: DeserializeOwned>(body: &Json) -> Result<T> {
    read_json(body.to_string().as_bytes()).map_err(|error| {
        bad_request(error.message.rsplit_once(" at line ").map_or(&*error.message, |(cause, _)| cause))
    })
}

pub fn name(id: Option<Id>) -> Option<Name> {
    id.map(|id| id.0)
}

#[derive(Clone, Debug, Deserialize, serde::Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Person {
    pub id: Option<Id>,
    pub role: Option<String>,
}

#[derive(Clone, Debug, Deserialize, serde::Serialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ExecBody {
    #[serde(default)]
    #[schema(value_type = Option<Fields>)]
    pub params: Json,
    /// An idempotency key.
    pub id: Option<Id>,
    pub parent: Option<Id>,
    /// Needs `actsFor`.
    pub proposer: Option<Person>,
    /// Decides, and logs nothing. Needs `dryRuns`.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ReverseBody {
    pub effect_id: Id,
    pub reason: String,
    /// A newer invariant that the decision breaks.
    pub invariant: Option<String>,
    /// An idempotency key.
    pub id: Option<Id>,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RecordBody {
    pub intent: String,
    #[schema(schema_with = logged_status_schema)]
    #[serde(deserialize_with = "logged_status")]
    pub status: Status,
    pub subject: SubjectBody,
    pub proposer: Option<Person>,
    #[serde(default)]
    #[schema(value_type = Option<Fields>)]
    pub params: Json,
    pub shown_to: Option<Vec<String>>,
    pub reasons: Option<Vec<ReasonBody>>,
    pub score: Option<ScoreBody>,
    pub automated: Option<Automated>,
    #[schema(value_type = FieldValue, required = false)]
    pub model: Option<Json>,
    #[schema(value_type = FieldValue, required = false)]
    pub rule_version: Option<Json>,
    pub cost: Option<CostBody>,
    pub at: Option<Time>,
    /// An idempotency key.
    pub id: Option<Id>,
    pub parent: Option<Id>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SubjectBody {
    pub entity: String,
    pub id: Id,
    pub owner: Option<Id>,
    /// The row's fields as they stand afterwards.
    #[schema(value_type = Option<Fields>)]
    pub set: Option<Map<String, Json>>,
}

#[derive(Clone, Copy, Debug, Deserialize, serde::Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Automated {
    Solely,
    Assisted,
    Human,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CostBody {
    /// A number, or its digits as text.
    #[schema(value_type = FieldValue)]
    pub amount: Json,
    pub unit: Option<String>,
}

/// `reversed` is never logged.
const LOGGED: [Status; 4] = [Status::Confirmed, Status::Rejected, Status::Referred, Status::Noted];

fn logged_status<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Status, D::Error> {
    let given = String::deserialize(deserializer)?;
    let status = LOGGED.into_iter().find(|status| status.name() == given);
    status.ok_or_else(|| serde::de::Error::custom("it must be confirmed, rejected, referred or noted"))
}

fn logged_status_schema() -> utoipa::openapi::ObjectBuilder {
    let text = utoipa::openapi::ObjectBuilder::new().schema_type(utoipa::openapi::Type::String);
    text.enum_values(Some(LOGGED.map(Status::name)))
}

/// One decision, or an array of at most 1,000.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum RecordBodies {
    One(Box<RecordBody>),
    Many(Vec<RecordBody>),
}

impl RecordBody {
    /// Its `id` becomes the sender's key.
    pub fn split(self) -> Result<(Sender, Recording)> {
        let (user, role) = self.proposer.map_or((None, None), |person| (name(person.id), person.role.map(Name::from)));
        let sender =
            Sender { user, role, at: self.at, key: name(self.id), parent: name(self.parent), ..Sender::default() };
        let cost = self.cost.map(|cost| {
            let amount = Value::from_json(&cost.amount, &Type::Number)
                .and_then(|amount| amount.as_number().ok_or("it is missing".into()));
            amount
                .map(|amount| (amount, cost.unit.map(Name::from)))
                .map_err(|message| bad_request(format!("cost.amount: {message}")))
        });
        let automated = self.automated.map(|automated| serde_json::json!(automated));
        let source = [("automated", automated), ("model", self.model), ("ruleVersion", self.rule_version)];
        let SubjectBody { entity, id, owner, set } = self.subject;
        let creates = set.is_some() || owner.is_some();
        let stated = self.reasons.into_iter().flatten().filter_map(ReasonBody::read);
        let (score, ranked) = self.score.map(ScoreBody::read).transpose()?.unzip();
        let recording = Recording {
            origin: Origin::default(),
            intent: self.intent.into(),
            status: self.status,
            subjects: vec![RecordedRow {
                row: RowKey::new(entity, id.0),
                owner: name(owner),
                set: set.unwrap_or_default(),
                creates,
                removes: false,
            }],
            params: self.params,
            shown_to: self.shown_to.into_iter().flatten().map(Name::from).collect(),
            reasons: stated.chain(ranked.into_iter().flatten()).collect(),
            score,
            source: source.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect(),
            cost: cost.transpose()?,
        };
        Ok((sender, recording))
    }
}
