//! Turns an event into a `record` body. Whatever the event fails to say is said in a reason, and to the operator.

use lineage_ledger::error::{Result, bad_request};
use lineage_proof::value::{Name, Time, Type};
use lineage_rules::engine::check_id;
use serde_json::{Value as Json, json};

use super::OpaSettings;
use super::event::Event;
use super::masks::Masks;
use crate::about::{self, reason};
use crate::table::{Formula, Spelling};

const MAX_REASONS: usize = 100;
/// A rule with such a name is true when the request is refused.
const REFUSING: [&str; 8] = ["deny", "denied", "reject", "rejected", "forbid", "forbidden", "violation", "violations"];

/// Something that the operator should know about an event. No text here quotes an event, since no erasure reaches a
/// server's log and not all who see a reason may see the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Warning {
    Shortened,
    OutcomeMasked,
    ReasonsMasked,
    SubjectMasked,
    OwnerMasked,
    NoOutcome,
    NoReasons,
    NoSubject,
    NoOwner,
    TrueMeansRefused,
    Refiled,
    Differs,
}

impl Warning {
    /// For the server's log and the answer.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Shortened => "a part was too large, too deep or not text, and is kept as an excerpt",
            Self::OutcomeMasked => "the outcome was masked, so the decision is `noted`",
            Self::ReasonsMasked => "the reasons were masked",
            Self::SubjectMasked => "the subject was masked, so the event has a row of its own; see `pseudonyms`",
            Self::OwnerMasked => "the owner was masked, so none is named; see `pseudonyms`",
            Self::NoOutcome => "`outcome` gave neither true nor false, so the decision is `noted`",
            Self::NoReasons => "the reasons could not be read",
            Self::NoSubject => "`subject` gave no id, so the event is filed under its policy, with no owner",
            Self::NoOwner => "`owner` gave no user, or there is no `subject` to own",
            Self::TrueMeansRefused => {
                "a rule named like `deny` is logged as confirmed when it is true; set `outcome=not(result)`"
            }
            Self::Refiled => {
                "the domain refused the event as it was, so it is filed under another intent or under its policy"
            }
            Self::Differs => "the `decision_id` is already stored, with other content or under other settings",
        }
    }

    /// For whoever reads the decision.
    pub fn reason(self) -> Option<Json> {
        let (name, text) = match self {
            Self::OutcomeMasked => ("masked", "The result was masked before it was logged."),
            Self::ReasonsMasked => ("masked", "The reasons were masked before they were logged."),
            Self::SubjectMasked => ("masked", "What this concerns was masked before it was logged."),
            Self::OwnerMasked => ("masked", "Whom this concerns was masked before it was logged."),
            Self::NoOutcome => ("no outcome", "The result did not say whether this was allowed."),
            Self::NoReasons => ("no reasons", "The reasons could not be read."),
            Self::NoSubject => ("no subject", "The event did not say what it concerns."),
            Self::NoOwner => ("no owner", "The event did not say whom it concerns."),
            Self::Refiled => ("no subject", "The event could not be filed under what it concerns."),
            Self::Shortened | Self::TrueMeansRefused | Self::Differs => return None,
        };
        Some(reason(name, text))
    }
}

pub struct Translated {
    pub body: Json,
    pub warnings: Vec<Warning>,
}

pub struct Translator {
    entity: String,
    subject: Option<Formula>,
    owner: Option<Formula>,
    outcome: Option<Formula>,
    reasons: Formula,
    shown_to: Vec<String>,
    has_pseudonyms: bool,
}

/// An event while it is translated.
struct Reading {
    event: Json,
    masks: Masks,
    warnings: Vec<Warning>,
}

fn default_outcomes() -> [Vec<Name>; 2] {
    ["allow", "allowed"].map(|member| vec![Name::from("result"), Name::from(member)])
}

fn paths(formula: &Formula) -> impl Iterator<Item = &[Name]> {
    formula.columns.iter().map(|column| &column.path[..])
}

impl Translator {
    pub fn new(settings: OpaSettings) -> Result<Self> {
        let formula = |name: &str, source: &str, kind: Type| {
            let checked = source.parse().and_then(|mut it: Formula| it.prepare(&kind).map(|()| it));
            checked.map_err(|message| bad_request(format!("`{name}`: {message}; is the setting percent-encoded?")))
        };
        let roles = settings.shown_to.iter().flat_map(|roles| roles.split(','));
        Ok(Self {
            shown_to: roles.map(|role| role.trim().to_owned()).collect(),
            entity: settings.entity.unwrap_or("Subject".into()),
            subject: settings.subject.map(|source| formula("subject", &source, Type::Text)).transpose()?,
            owner: settings.owner.map(|source| formula("owner", &source, Type::Text)).transpose()?,
            outcome: settings.outcome.map(|source| formula("outcome", &source, Type::Bool)).transpose()?,
            reasons: formula("reasons", settings.reasons.as_deref().unwrap_or("result.reasons"), Type::Open)?,
            has_pseudonyms: settings.pseudonyms.unwrap_or(false),
        })
    }

    /// The ways into an event that translating it may take.
    pub fn wanted(&self) -> Vec<Vec<Name>> {
        let formulas = [&self.subject, &self.owner, &self.outcome].into_iter().flatten().chain([&self.reasons]);
        formulas.flat_map(paths).map(<[Name]>::to_vec).chain(default_outcomes()).collect()
    }

    /// Only an event without a usable id is refused, since it could not be told from its retry.
    pub fn translate(&mut self, event: Event) -> Result<Translated, String> {
        let view = event.view();
        let id = view["decision_id"].as_str().map(|id| format!("opa:{id}")).ok_or("it has no `decision_id`")?;
        check_id("`decision_id`", &id)?;
        let intent = about::name(view["path"].as_str().map(|path| path.trim_start_matches('/')), "query");
        let warnings = event.is_shortened.then_some(Warning::Shortened).into_iter().collect();
        let mut reading = Reading { masks: Masks::of(&view), event: view, warnings };
        let (status, cause) = self.status(&mut reading, &intent);
        let given = self.reasons(&mut reading);
        let subject = self.subject(&mut reading, &id).unwrap_or_else(|| json!({"entity": "Policy", "id": intent}));
        let ours = reading.warnings.iter().filter_map(|warning| warning.reason());
        let reasons: Vec<_> = cause.into_iter().chain(given).chain(ours).collect();
        let mut body = json!({
            "id": id, "intent": intent, "status": status, "subject": subject, "reasons": reasons,
            "shownTo": self.shown_to,
        });
        if let Some(at) = reading.event["timestamp"].as_str().filter(|at| at.parse::<Time>().is_ok()) {
            body["at"] = at.into();
        }
        if let Some(revisions) = revisions(&reading.event) {
            body["ruleVersion"] = revisions.into();
        }
        body["params"] = Json::Object(event.kept);
        Ok(Translated { body, warnings: reading.warnings })
    }

    /// With the reason why there is no outcome, if OPA gave none.
    fn status(&mut self, reading: &mut Reading, intent: &str) -> (&'static str, Option<Json>) {
        let Reading { event, masks, warnings } = reading;
        let is_masked = match &self.outcome {
            Some(formula) => paths(formula).any(|path| masks.touches(path)),
            None => default_outcomes().iter().any(|path| masks.touches(path)),
        };
        if !event["error"].is_null() {
            // Its message may quote the input.
            return ("noted", Some(reason("error", "The policy could not be evaluated.")));
        }
        if is_masked {
            warnings.push(Warning::OutcomeMasked);
            return ("noted", None);
        }
        let Some(result) = event.get("result") else {
            return ("noted", Some(reason("undefined", "The policy gave no result.")));
        };
        let allowed = match &mut self.outcome {
            Some(formula) => {
                formula.value(event, &Type::Bool, &Spelling::default()).ok().and_then(|value| value.as_bool())
            }
            None => [result, &result["allow"], &result["allowed"]].into_iter().find_map(Json::as_bool),
        };
        let rule = intent.rsplit('/').next().unwrap_or_default().to_lowercase();
        match &self.outcome {
            Some(_) if allowed.is_none() => warnings.push(Warning::NoOutcome),
            None if result.is_boolean() && rule.split('_').any(|word| REFUSING.contains(&word)) => {
                warnings.push(Warning::TrueMeansRefused);
            }
            _ => {}
        }
        (allowed.map_or("noted", |allowed| if allowed { "confirmed" } else { "rejected" }), None)
    }

    fn reasons(&mut self, reading: &mut Reading) -> Vec<Json> {
        if paths(&self.reasons).any(|path| reading.masks.touches(path)) {
            if !reading.warnings.contains(&Warning::OutcomeMasked) {
                reading.warnings.push(Warning::ReasonsMasked);
            }
            return Vec::new();
        }
        let is_shortened = reading.warnings.contains(&Warning::Shortened);
        let items = match self.reasons.value(&reading.event, &Type::Open, &Spelling::default()) {
            Ok(Json::Array(items)) => items,
            // An outline stands in for reasons that were too large.
            Ok(item) if !(is_shortened && item == json!({})) => vec![item],
            _ => {
                reading.warnings.push(Warning::NoReasons);
                Vec::new()
            }
        };
        let reasons = items.iter().filter(|item| !item.is_null()).take(MAX_REASONS).map(|item| {
            let text = ["text", "message", "msg"].into_iter().find_map(|key| item.get(key)).unwrap_or(item);
            let text = text.as_str().map_or_else(|| text.to_string(), String::from);
            reason(&about::name(item["name"].as_str(), "policy"), &text)
        });
        reasons.collect()
    }

    /// `None` files the event under its policy. That row is shared, so it never has an owner.
    fn subject(&mut self, reading: &mut Reading, event_id: &str) -> Option<Json> {
        let id = match self.subject.as_mut().map(|formula| reading.id(formula, self.has_pseudonyms)) {
            Some(Found::Id(id)) => id,
            // A mask is the same in every event, and would merge their rows.
            Some(Found::Masked) => {
                reading.warnings.push(Warning::SubjectMasked);
                event_id.to_owned()
            }
            Some(Found::Nothing) => {
                reading.warnings.push(Warning::NoSubject);
                return None;
            }
            None => {
                reading.warnings.extend(self.owner.is_some().then_some(Warning::NoOwner));
                return None;
            }
        };
        let mut subject = json!({"entity": self.entity, "id": id});
        match self.owner.as_mut().map(|formula| reading.id(formula, self.has_pseudonyms)) {
            Some(Found::Id(owner)) => subject["owner"] = owner.into(),
            Some(Found::Masked) => reading.warnings.push(Warning::OwnerMasked),
            Some(Found::Nothing) => reading.warnings.push(Warning::NoOwner),
            None => {}
        }
        Some(subject)
    }
}

enum Found {
    Id(String),
    Masked,
    Nothing,
}

impl Reading {
    fn id(&self, formula: &mut Formula, has_pseudonyms: bool) -> Found {
        if paths(formula).any(|path| if has_pseudonyms { self.masks.erases(path) } else { self.masks.touches(path) }) {
            return Found::Masked;
        }
        match formula.value(&self.event, &Type::Text, &Spelling::default()) {
            Ok(Json::String(id)) if check_id("", &id).is_ok() => Found::Id(id),
            _ => Found::Nothing,
        }
    }
}

fn revisions(event: &Json) -> Option<String> {
    let bundles = event["bundles"].as_object().into_iter().flatten();
    let revisions = bundles.filter_map(|(name, bundle)| Some(format!("{name}@{}", bundle["revision"].as_str()?)));
    let revisions: Vec<_> = revisions.chain(event["revision"].as_str().map(String::from)).collect();
    (!revisions.is_empty()).then(|| about::name(Some(&revisions.join(" ")), ""))
}
