//! One value, as its field declares it.

use leptos::prelude::*;
use lineage_explain::words::PLAIN_UNIT;
use lineage_proof::value::{Gap, RowKey, Time, Type, Value, number};
use lineage_rules::domain::Field;
use serde_json::Value as Json;

use super::{Icon, Setting, icon, link};

/// As sentences and documents write it, so that a page has one time zone.
pub fn time(setting: &Setting, time: Time) -> AnyView {
    marked_time(time, setting.words().time(time))
}

fn marked_time(time: Time, words: String) -> AnyView {
    view! { <time datetime=time.to_string()>{words}</time> }.into_any()
}

pub(super) fn amount(setting: &Setting, value: &Value, unit: Option<&str>) -> AnyView {
    let words = setting.words().value(value, unit);
    match value {
        Value::Time(at) => marked_time(*at, words),
        Value::Null | Value::Gap(_) => {
            view! { <span class="absent">{(*value == Value::WITHHELD).then(|| icon(Icon::Lock))}{words}</span> }
                .into_any()
        }
        _ => words.into_any(),
    }
}

pub fn value(setting: &Setting, value: &Value, field: Option<&Field>) -> AnyView {
    match (field.and_then(|field| field.kind.entity()), value) {
        (Some(entity), Value::Text(id)) => link(setting.row_href(&RowKey::new(entity, id)), id.as_str()),
        // An undeclared number may be a year or a postcode.
        _ => amount(setting, value, field.map_or(Some(PLAIN_UNIT), |field| field.unit.as_deref())),
    }
}

/// A value of a document's state or parameters.
pub fn json(setting: &Setting, json: &Json, field: Option<&Field>) -> AnyView {
    let kind = field.map(|field| &field.kind).filter(|kind| **kind != Type::Json).unwrap_or(match json {
        Json::Bool(_) => &Type::Bool,
        // One that does not fit is shown with all its digits, and not rounded as input would be.
        Json::Number(digits) if number::parse(digits.as_str()).is_ok() => &Type::Number,
        Json::String(_) => &Type::Text,
        _ => &Type::Json,
    });
    let gaps = [Gap::Withheld, Gap::Erased, Gap::Unloaded].map(Value::Gap);
    let read = gaps.into_iter().find(|gap| gap.to_json() == *json).or_else(|| Value::from_json(json, kind).ok());
    value(setting, &read.unwrap_or_else(|| Value::Json(json.to_string().into())), field)
}
