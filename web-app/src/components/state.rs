//! A row's fields.

use leptos::prelude::*;
use lineage_proof::value::{Gap, Value};
use serde_json::Value as Json;

use super::{Setting, json};
use crate::platform::words::text;

/// `state` is `None` for a row that does not exist. The fields that differ in `other` are marked.
pub fn state(setting: &Setting, entity: &str, state: Option<&Json>, other: Option<&Json>) -> AnyView {
    let Some(Json::Object(fields)) = state else {
        return view! { <p class="muted" data-state="absent">{text("no-row")}</p> }.into_any();
    };
    if fields.keys().all(|name| name == "id") {
        return view! { <p class="muted" data-state="present">{text("no-fields")}</p> }.into_any();
    }
    let unknown = Value::Gap(Gap::Unloaded).to_json();
    let rows = fields.iter().filter(|(name, _)| *name != "id").map(|(name, held)| {
        let field = setting.field(entity, name);
        let differs = other.is_some_and(|other| other[name] != *held && other[name] != unknown && *held != unknown);
        view! {
            <div data-field=name.clone() data-value=held.to_string() class:differs=differs>
                <dt>{setting.label(field, name)}</dt>
                <dd>{json(setting, held, field)}{differs.then(|| view! { <span class="tag">{text("if-field-differs")}</span> })}</dd>
            </div>
        }
    });
    view! { <dl class="facts" data-state="present">{rows.collect_view()}</dl> }.into_any()
}
