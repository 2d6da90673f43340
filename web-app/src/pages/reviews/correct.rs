//! Correcting a decision's inputs, with a preview of what the rules would make of them.

use std::sync::Arc;

use leptos::prelude::*;
use lineage_api::{CorrectBody, to_json};
use lineage_explain::document::Shown;
use lineage_proof::record::{Record, Tag};
use lineage_proof::value::{Name, Type, Value};
use lineage_rules::domain::Param;
use lineage_rules::review::Case;
use serde_json::Value as Json;

use super::asking::{Prepare, Request, Work, choice, line, text_area, tool};
use super::settle::foretold;
use crate::platform::Draft;

/// One parameter's field.
struct Input {
    name: Name,
    kind: Type,
    /// As the decision had it.
    original: String,
    /// What the field starts with: the waiting correction's value, or else the original.
    first: String,
    draft: Draft,
}

fn value_in<'a>(record: &'a Record, tag: Tag, name: &Name) -> Option<&'a Value> {
    record.tagged(tag).find(|part| part.label.name == *name).map(|part| &part.value)
}

/// A value as it would be typed.
fn typed(value: &Value) -> String {
    match value {
        Value::Null | Value::Gap(_) => String::new(),
        Value::Json(text) | Value::Text(text) => text.to_string(),
        Value::List(items) => items.iter().map(typed).collect::<Vec<_>>().join(", "),
        other => other.to_json().to_string().trim_matches('"').into(),
    }
}

impl Input {
    /// `None` for a row, and for what the reader is not shown.
    fn of(work: &Work, shown: &Shown, case: &Case, param: &Param) -> Option<Self> {
        let name = &param.field.name;
        let original = value_in(case.decision, Tag::Param, name);
        let is_shown = original.map_or(param.shown_to.contains(&shown.reader.role), |value| *value != Value::WITHHELD);
        let corrected = case.correction().and_then(|correction| value_in(correction, Tag::Corrected, name));
        (is_shown && param.field.kind.entity().is_none()).then(|| Self {
            name: name.clone(),
            kind: param.field.kind.clone(),
            original: original.map(typed).unwrap_or_default(),
            first: corrected.or(original).map(typed).unwrap_or_default(),
            draft: work.draft(shown, &format!("correct/{name}")),
        })
    }

    fn control(&self, work: &Work, param: &Param) -> AnyView {
        let hint = match self.kind {
            Type::Time => Some("such as 2026-01-31T09:00:00Z"),
            Type::List => Some("with commas between"),
            Type::Json => Some("JSON"),
            _ => param.field.unit.as_deref(),
        };
        let label = work.setting.label(Some(&param.field), &self.name);
        let label = hint.map_or(label.clone(), |hint| format!("{label} ({hint})"));
        match self.kind {
            Type::Bool => {
                let options = [("", "Not given"), ("true", "Yes"), ("false", "No")];
                choice(
                    label,
                    options.map(|(value, words)| (value.into(), words.into())).into(),
                    &self.first,
                    &self.draft,
                )
            }
            Type::Date => line(label, "date", &self.first, &self.draft),
            _ => line(label, "text", &self.first, &self.draft),
        }
    }

    /// `None` if it is as it was. A number goes as text, so that the server names what is wrong with it.
    fn corrected(&self) -> Option<Result<(String, Json), String>> {
        let text = self.draft.text().unwrap_or(self.first.clone());
        let given = Some(text.trim()).filter(|given| *given != self.original.trim())?;
        let json = match self.kind {
            _ if given.is_empty() => Ok(Json::Null),
            Type::Bool | Type::Json => serde_json::from_str(given).map_err(|error| format!("{}: {error}.", self.name)),
            Type::List => Ok(given.split(',').map(str::trim).collect()),
            _ => Ok(given.into()),
        };
        Some(json.map(|json| (self.name.to_string(), json)))
    }
}

/// `None` if the decision has no inputs that could be corrected.
pub fn correcting(work: &Work, shown: &Shown, case: &Case) -> Option<AnyView> {
    const TITLE: &str = "Correct an input";
    let params = case.correctable(&shown.versions)?.params.iter();
    let inputs = params.filter_map(|param| Input::of(work, shown, case, param).map(|input| (param, input)));
    let (controls, inputs): (Vec<_>, Vec<_>) = inputs.map(|(param, input)| (input.control(work, param), input)).unzip();
    if inputs.is_empty() {
        let why = "Your role is shown no input that could be corrected. The intent’s shownTo says who is.";
        return Some(tool("correct", TITLE, view! { <p class="muted">{why}</p> }.into_any()));
    }
    let (reason, waive) = (work.draft(shown, "correct"), work.draft(shown, "correct-waive"));
    let drafts = inputs.iter().map(|input| &input.draft).chain([&reason, &waive]).cloned().collect();
    let waiving = (!case.waivable(&shown.versions).is_empty()).then(|| {
        let options = vec![(String::new(), "Check them again".into()), ("waive".into(), "Waive them".into())];
        choice("Failed checks that a review may waive".into(), options, "", &waive)
    });
    let fields = view! {
        <div class="inputs">{controls}{waiving}</div>
        {text_area("Why you correct it".into(), "The customer reads this.".into(), &reason)}
    };
    let (question, yes) = match shown.versions.newest().second_reviewer {
        true => {
            ("This logs your correction. It takes effect only once a second reviewer confirms it.", "Yes, pass it on")
        }
        false => ("This closes the case, and the rules decide the request again with these values.", "Yes, correct it"),
    };
    let own = work.clone();
    let prepare: Prepare = Arc::new(move || {
        let params: serde_json::Map<_, _> = inputs.iter().filter_map(Input::corrected).collect::<Result<_, _>>()?;
        if params.is_empty() {
            return Err("Change at least one value.".into());
        }
        let waive = waive.text().is_some_and(|chosen| !chosen.is_empty());
        let reason = own.required(&reason)?;
        let body = CorrectBody { effect_id: own.id(), params: params.into(), reason, waive, dry_run: false };
        Ok(Request {
            route: "correct",
            body: to_json(&body),
            preview: Some((to_json(&CorrectBody { dry_run: true, ..body }), foretold)),
            question: question.into(),
            yes,
        })
    });
    Some(tool("correct", TITLE, work.form(fields.into_any(), vec![("Preview the correction".into(), prepare)], drafts)))
}
