//! Records an upload of OPA's decision log.

use std::collections::BTreeMap;
use std::io::Read;

use flate2::read::MultiGzDecoder;
use lineage_ledger::Ledger;
use lineage_ledger::error::{Class, Error, Result, bad_request};
use lineage_proof::value::{Time, Type};
use lineage_rules::access::Reader;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::about::{self, About, reason};
use super::requests::record;
use super::table::{Formula, Spelling};
use super::{RecordBody, read_value, text};

/// The most that an upload may unpack to, in bytes.
const MAX_UNPACKED: usize = 16 << 20;
const MAX_EVENTS: usize = 20_000;
/// The events in one commit.
const SLICE: usize = 250;
const MAX_REASONS: usize = 100;

/// Expressions over one event, such as `input.customer`.
#[derive(Debug, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct OpaSettings {
    /// The entity that `subject` names a row of. Default: `Subject`.
    entity: Option<String>,
    /// Gives the row's id. Default: the policy is the subject.
    subject: Option<String>,
    /// Gives the user who owns the row.
    owner: Option<String>,
    /// Gives true for an allowed request and false for a refused one. Default: `result`, or its `allow` or `allowed`.
    outcome: Option<String>,
    /// Gives a text, or a list of texts or of `{name, text}`. Default: `result.reasons`.
    reasons: Option<String>,
    /// Roles, with commas between them, that may see the event's input and result.
    shown_to: Option<String>,
}

/// One event of OPA's decision log, as OPA writes it. Its keys are those of OPA's own manual.
#[derive(utoipa::ToSchema)]
pub struct OpaEvent(pub lineage_proof::schema::Fields);

#[derive(Debug, Default, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Upload {
    taken: usize,
    /// Stored by an earlier upload.
    skipped: usize,
    /// Why each of the others is no decision event.
    set_aside: Vec<String>,
}

/// Any error makes OPA keep the chunk and send it again, which is right for a setting that its owner can mend.
pub fn upload(ledger: &Ledger, recorder: Reader, domain: String, settings: OpaSettings, body: &[u8]) -> Result<Upload> {
    ledger.read(|snapshot| about::require_open(&snapshot.book(&domain)?))?;
    let (mut translator, mut upload, mut bodies) = (Translator::new(settings)?, Upload::default(), Vec::new());
    for (event, number) in events(body)?.iter().zip(1..) {
        match translator.body(event) {
            Ok(body) => bodies.push(read_value::<RecordBody>(&body)?),
            Err(cause) => upload.set_aside.push(format!("event {number}: {cause}")),
        }
    }
    if let Some(first) = upload.set_aside.first() {
        tracing::warn!(count = upload.set_aside.len(), first, "an upload from OPA held items that are no events");
    }
    // Others write between the slices. If a later one fails, OPA sends all again, and those that are stored are skipped.
    let mut bodies = bodies.into_iter().peekable();
    while bodies.peek().is_some() {
        let slice: Vec<_> = bodies.by_ref().take(SLICE).collect();
        let (recorder, domain) = (recorder.clone(), domain.clone());
        upload = ledger.write(move |batch| {
            for body in slice {
                match record(batch, &recorder, &domain, body) {
                    Ok(appended) if !appended.repeated => upload.taken += 1,
                    // The same event reads differently once the settings change.
                    Ok(_) | Err(Error { class: Class::KeyReused, .. }) => upload.skipped += 1,
                    Err(error) => return Err(error),
                }
            }
            Ok(upload)
        })?;
    }
    Ok(upload)
}

/// The upload's events, each as it was written.
fn events(body: &[u8]) -> Result<Vec<Box<RawValue>>> {
    let too_large =
        |what| Class::PayloadTooLarge.because(format!("the upload {what}; lower `upload_size_limit_bytes`"));
    let mut unpacked = Vec::new();
    if body.starts_with(b"\x1f\x8b") {
        let read = MultiGzDecoder::new(body).take(MAX_UNPACKED as u64 + 1).read_to_end(&mut unpacked);
        if read.map_err(|error| bad_request(format!("the upload is not whole gzip: {error}")))? > MAX_UNPACKED {
            return Err(too_large(format!("unpacks to more than {MAX_UNPACKED} bytes")));
        }
    }
    let events: Vec<&RawValue> = serde_json::from_slice(if unpacked.is_empty() { body } else { &unpacked })
        .map_err(|error| bad_request(text::json_problem(&error)).at("the upload must be a JSON array of events"))?;
    if events.len() > MAX_EVENTS {
        return Err(too_large(format!("holds more than {MAX_EVENTS} events")));
    }
    Ok(events.into_iter().map(ToOwned::to_owned).collect())
}

struct Translator {
    about: About,
    outcome: Option<Formula>,
    reasons: Option<Formula>,
    shown_to: Vec<String>,
}

impl Translator {
    fn new(settings: OpaSettings) -> Result<Self> {
        let formula = |name: &str, source: Option<String>, kind: Type| {
            let checked = |source: String| source.parse().and_then(|mut it: Formula| it.prepare(&kind).map(|_| it));
            source.map(checked).transpose().map_err(|message| bad_request(format!("`{name}`: {message}")))
        };
        let about = About {
            entity: settings.entity.unwrap_or("Subject".into()),
            subject: formula("subject", settings.subject, Type::Text)?,
            owner: formula("owner", settings.owner, Type::Text)?,
        };
        Ok(Self {
            about,
            outcome: formula("outcome", settings.outcome, Type::Bool)?,
            reasons: formula("reasons", settings.reasons, Type::Open)?,
            shown_to: settings.shown_to.iter().flat_map(|roles| roles.split(',')).map(String::from).collect(),
        })
    }

    /// OPA sends a refused chunk again for ever, so an odd event is kept as `noted`. Only one without an id is not.
    fn body(&mut self, raw: &RawValue) -> Result<Json, String> {
        super::check_values(raw.get().as_bytes()).map_err(|error| error.message)?;
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(raw.get()).map_err(|_| "it is no object")?;
        let event: Json = members.iter().map(|(key, value)| (key.clone(), about::kept(value.get()))).collect();
        let id = event["decision_id"].as_str().map(|id| format!("opa:{id}")).ok_or("it has no `decision_id`")?;
        lineage_rules::engine::check_id("`decision_id`", &id)?;
        let path = event["path"].as_str().map(|path| path.trim_start_matches('/'));
        let intent = about::name(path, "query");
        let subject = self.about.subject(&event).unwrap_or(json!({"entity": "Policy", "id": intent}));
        let (status, mut reasons) = match (&event["error"], event.get("result"), self.outcome(&event)) {
            (Json::Null, None, _) => ("noted", vec![reason("undefined", "The policy gave no result.")]),
            (Json::Null, _, Some(allowed)) => (if allowed { "confirmed" } else { "rejected" }, Vec::new()),
            (Json::Null, _, None) => ("noted", Vec::new()),
            // Its message may quote the input, which not all who see a reason may see.
            _ => ("noted", vec![reason("error", "The policy could not be evaluated.")]),
        };
        reasons.extend(self.reasons(&event));
        let mut body = json!({
            "id": id, "intent": intent, "status": status, "subject": subject, "reasons": reasons,
            "shownTo": self.shown_to,
        });
        if let Some(at) = event["timestamp"].as_str().filter(|at| at.parse::<Time>().is_ok()) {
            body["at"] = at.into();
        }
        let bundles = event["bundles"].as_object().into_iter().flatten();
        let revisions = bundles.filter_map(|(name, bundle)| Some(format!("{name}@{}", bundle["revision"].as_str()?)));
        let revisions: Vec<_> = revisions.chain(event["revision"].as_str().map(String::from)).collect();
        if !revisions.is_empty() {
            body["ruleVersion"] = about::name(Some(&revisions.join(" ")), "").into();
        }
        body["params"] = about::kept(&event.to_string());
        Ok(body)
    }

    fn outcome(&mut self, event: &Json) -> Option<bool> {
        let result = &event["result"];
        match &mut self.outcome {
            Some(formula) => formula.value(event, &Type::Bool, &Spelling::default()).ok()?.as_bool(),
            None => [result, &result["allow"], &result["allowed"]].into_iter().find_map(Json::as_bool),
        }
    }

    fn reasons(&mut self, event: &Json) -> Vec<Json> {
        let given = match &mut self.reasons {
            Some(formula) => formula.value(event, &Type::Open, &Spelling::default()).unwrap_or_default(),
            None => event["result"]["reasons"].clone(),
        };
        let items = if let Json::Array(items) = given { items } else { vec![given] };
        let reasons = items.iter().filter(|item| !item.is_null()).take(MAX_REASONS).map(|item| {
            let text = ["text", "message", "msg"].into_iter().find_map(|key| item.get(key)).unwrap_or(item);
            reason(&about::name(item["name"].as_str(), "policy"), &words(text))
        });
        reasons.collect()
    }
}

fn words(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), String::from)
}
