//! Reversing a decision that stands, after seeing what would fall with it.

use std::sync::Arc;

use leptos::prelude::*;
use lineage_api::to_json;
use lineage_explain::document::{Branch, Cascade, Item, Shown};
use lineage_proof::log::Kind;
use lineage_proof::record::Status;
use lineage_proof::value::{Name, Value};
use serde::{Deserialize, Serialize};

use super::asking::{Prepare, Request, Work, text_area, tool};
use crate::components::{Setting, branches, facts};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReverseBody<'a> {
    effect_id: &'a Name,
    reason: &'a str,
    dry_run: bool,
}

/// What is read of a dry run.
#[derive(Deserialize)]
struct Rehearsed {
    status: Status,
    #[serde(default)]
    cascade: Vec<Fallen>,
    account: RehearsedAccount,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fallen {
    effect_id: Name,
    failed_check: serde_json::Value,
    cascade: Vec<Fallen>,
}

#[derive(Deserialize)]
struct RehearsedAccount {
    failed: Vec<Obstacle>,
    notes: Vec<String>,
    changed: Vec<Change>,
}

#[derive(Deserialize)]
struct Obstacle {
    reason: String,
}

#[derive(Deserialize)]
struct Change {
    label: String,
    value: String,
    note: Option<String>,
}

fn grown(fallen: Vec<Fallen>) -> Vec<Cascade> {
    let branch = |fallen: Fallen| Cascade {
        effect_id: fallen.effect_id,
        failed_check: fallen.failed_check.as_str().map(Value::text).into(),
        cascade: grown(fallen.cascade),
    };
    fallen.into_iter().map(branch).collect()
}

fn what_would_fall(setting: &Setting, answer: &[u8]) -> Result<AnyView, String> {
    let Rehearsed { status, cascade, account } = serde_json::from_slice(answer).map_err(|error| error.to_string())?;
    if status != Status::Confirmed {
        let reasons: Vec<_> = account.failed.into_iter().map(|obstacle| obstacle.reason).collect();
        return Err(format!("It cannot be reversed. {}", reasons.join(" ")));
    }
    let fallen = match cascade.is_empty() {
        true => view! { <p>"No other decision that you see would fall with it."</p> }.into_any(),
        false => branches(
            setting,
            "These would fall with it".into(),
            &Branch::grow(&grown(cascade), &[], setting.versions.newest(), setting.words()),
        ),
    };
    let notes = account.notes.into_iter().map(|note| view! { <p class="muted">{note}</p> }).collect_view();
    let changes = account.changed.into_iter().map(|Change { label, value, note }| {
        (label, note.map_or(value.clone(), |note| format!("{value} ({note})")).into_any())
    });
    let told = view! {
        <p class="part-title">"The server expects"</p>
        {fallen}
        {facts(changes.collect())}
        <p class="part-title">"The reversal would read"</p>
        {notes}
    };
    Ok(told.into_any())
}

/// Of the decision that is in force: this one, or the one that its review made. `None` if neither is.
pub fn reversing(work: &Work, shown: &Shown, item: &Item) -> Option<AnyView> {
    let stands = |decision: &&Item| decision.status == Status::Confirmed && decision.kind != Kind::Reversal;
    let target = item.deciding().filter(stands).filter(|_| item.now.status == Status::Confirmed)?.effect_id.clone();
    let reason = work.draft(shown, "reverse");
    let field = text_area("Why you reverse it".into(), "Whoever sees the decision reads this.".into(), &reason);
    let (own, typed) = (work.clone(), reason.clone());
    let prepare: Prepare = Arc::new(move || {
        let reason = own.required(&typed)?;
        let body = |dry_run| to_json(&ReverseBody { effect_id: &target, reason: &reason, dry_run });
        Ok(Request {
            route: "reverse",
            body: body(false),
            preview: Some((body(true), what_would_fall)),
            question: "This undoes the decision and all that falls with it. A reversal cannot be undone.".into(),
            yes: "Yes, reverse it",
        })
    });
    let form = work.form(field, vec![("See what would fall".into(), prepare)], vec![reason]);
    Some(tool("reverse", "Reverse this decision", form))
}
