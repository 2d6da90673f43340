//! All that someone pasted, beside what was logged. Nothing that came with a receipt may pass for checked.

use lineage_explain::document::{Options, Shown};
use lineage_explain::words::Language;
use lineage_proof::log::Digest;
use lineage_proof::value::{Value, number};
use serde_json::Value as Json;

use super::{Receipt, WalkLink};

/// Where `lineage mcp` puts the receipt in a result's `_meta`.
pub const RECEIPT_KEY: &str = "lineage/receipt";
/// Wrappers nest, since MCP holds JSON as text within JSON.
const MAX_WRAPPERS: u8 = 8;
/// The fields of a decision that are sealed. The rest are put into words for one reader at one time.
const SEALED: &[&str] = &[
    "reason",
    "concerns",
    "effectId",
    "intentId",
    "status",
    "origin",
    "kind",
    "at",
    "loggedAt",
    "proposer",
    "params",
    "failedCheck",
    "changes",
    "cost",
    "values",
    "domain",
    "entryIndex",
    "record",
];

/// From best to worst. Each names the first place at which it arose.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Comparison {
    Same,
    NotCompared(String),
    Differs(String),
}

fn has_only(json: &Json, keys: &[&str]) -> bool {
    json.as_object().is_some_and(|fields| fields.keys().all(|key| keys.contains(&key.as_str())))
}

/// What a paste says, less the JSON-RPC and MCP wrappers that say nothing. A wrapper may hold its content twice.
pub(super) fn contents(json: &Json) -> Vec<Json> {
    unwrapped(json, MAX_WRAPPERS)
}

fn unwrapped(json: &Json, depth: u8) -> Vec<Json> {
    let is_tool_result = json["content"].is_array() && has_only(json, &["content", "structuredContent", "isError"]);
    let inner: Vec<Json> = match json {
        _ if depth == 0 => Vec::new(),
        _ if has_only(json, &["jsonrpc", "id", "result"]) => json.get("result").cloned().into_iter().collect(),
        _ if is_tool_result => {
            json["content"].as_array().into_iter().flatten().chain(json.get("structuredContent")).cloned().collect()
        }
        _ if has_only(json, &["type", "text"]) => json.get("text").cloned().into_iter().collect(),
        Json::String(text) if text.starts_with('{') => serde_json::from_str(text).into_iter().collect(),
        _ => Vec::new(),
    };
    match inner.is_empty() {
        true => vec![json.clone()],
        false => inner.iter().flat_map(|inner| unwrapped(inner, depth - 1)).collect(),
    }
}

/// The link for whatever came with a receipt; `None` if nothing did. `page` is the decision's, if the reader sees it.
pub(super) fn with_receipt(receipt: &Receipt, page: Option<&Shown>, record: Digest) -> Option<WalkLink> {
    let contents = receipt.pasted.iter().filter(|content| !is_receipt(content, receipt));
    let comparison = contents.map(|content| compare_content(content, receipt, page)).max()?;
    let name = "your result";
    Some(match comparison {
        Comparison::Same => WalkLink::holds(name, record, "All that you pasted is what was logged."),
        Comparison::NotCompared(place) => {
            WalkLink::open(name, record, format!("What you pasted could not all be compared with the log: {place}."))
        }
        Comparison::Differs(place) => {
            WalkLink::fails(name, record, format!("What you pasted differs from what was logged, at {place}."))
        }
    })
}

/// Whether `json` is this receipt and nothing more. Its origin is the first line of its checkpoint.
fn is_receipt(json: &Json, receipt: &Receipt) -> bool {
    let origin = receipt.checkpoint.as_ref().and_then(|note| note.lines().next());
    has_only(json, &["origin", "entryIndex", "record", "checkpoint"])
        && json["entryIndex"] == receipt.entry_index
        && json["record"] == receipt.record.to_string()
        && json["checkpoint"].as_str() == receipt.checkpoint.as_deref()
        && json.get("origin").is_none_or(|named| named.as_str() == origin)
}

fn compare_content(content: &Json, receipt: &Receipt, page: Option<&Shown>) -> Comparison {
    let Some(page) = page else {
        return Comparison::NotCompared("the record's values need a token that sees them".into());
    };
    let mut content = content.clone();
    let stamp = content.get_mut("_meta").and_then(Json::as_object_mut).and_then(|meta| meta.remove(RECEIPT_KEY));
    let attached = content.as_object_mut().filter(|_| stamp.is_none()).and_then(|fields| fields.remove("receipt"));
    if stamp.iter().chain(&attached).any(|copy| !is_receipt(copy, receipt)) {
        return Comparison::Differs("its receipt".into());
    }
    let decisions = as_it_may_have_read(page);
    let compare = |decision: &Json| match stamp {
        Some(_) => compare_result(content.clone(), &decision["params"]),
        None => compare_decision(&content, decision),
    };
    decisions.iter().map(compare).min().unwrap_or(Comparison::NotCompared("the decision".into()))
}

/// The decision when it was new and as it is now, in each language that a reply can have.
fn as_it_may_have_read(page: &Shown) -> Vec<Json> {
    let now = Shown { doubts: Vec::new(), ..page.clone() };
    let new = Shown { related: Vec::new(), ..now.clone() };
    let documents = Language::all().into_iter().flat_map(|language| {
        [&new, &now].map(|shown| shown.document(Options { language: language.tag(), recourse: true }))
    });
    documents.flat_map(|document| document.lineage).filter_map(|item| serde_json::to_value(item).ok()).collect()
}

/// A result that came through `lineage mcp`, less its receipt, is the `result` parameter of its record.
fn compare_result(mut result: Json, params: &Json) -> Comparison {
    let mut logged = params.get("result").unwrap_or(params).clone();
    for json in [&mut result, &mut logged] {
        if let Some(fields) =
            json.as_object_mut().filter(|fields| fields.get("_meta").is_some_and(|meta| has_only(meta, &[])))
        {
            fields.remove("_meta");
        }
    }
    match logged.get("unparsed") {
        Some(_) if has_only(&logged, &["unparsed", "bytes"]) => {
            Comparison::NotCompared("only its start was logged".into())
        }
        _ => compare(&result, &logged, "the result"),
    }
}

/// A reply of `exec` or `record`, whole or in part.
fn compare_decision(reply: &Json, decision: &Json) -> Comparison {
    let Some(fields) = reply.as_object() else { return Comparison::NotCompared("text beside the receipt".into()) };
    let compare_field = |(name, pasted): (&String, &Json)| match compare(pasted, &decision[name], name) {
        Comparison::Differs(place) if !SEALED.contains(&name.as_str()) => Comparison::NotCompared(place),
        comparison => comparison,
    };
    fields.iter().map(compare_field).max().unwrap_or(Comparison::Same)
}

fn is_hidden(json: &Json) -> bool {
    [Value::WITHHELD, Value::ERASED].iter().any(|gap| gap.to_json() == *json)
}

fn compare(pasted: &Json, logged: &Json, place: &str) -> Comparison {
    let within = |pasted, logged, key: &dyn std::fmt::Display| compare(pasted, logged, &format!("{place}.{key}"));
    let worst = match (pasted, logged) {
        _ if pasted == logged => None,
        _ if Value::ERASED.to_json() == *logged => Some(Comparison::NotCompared(format!("{place}, which was erased"))),
        _ if is_hidden(logged) => Some(Comparison::NotCompared(format!("{place}, which you are not shown"))),
        // The paste was made for a reader who saw less.
        _ if is_hidden(pasted) => Some(Comparison::NotCompared(format!("{place}, which it leaves out"))),
        (Json::Object(own), Json::Object(other))
            if own.len() == other.len() && own.keys().all(|key| other.contains_key(key)) =>
        {
            own.iter().map(|(key, pasted)| within(pasted, &logged[key], key)).max()
        }
        (Json::Array(own), Json::Array(other)) if own.len() == other.len() => own
            .iter()
            .zip(other)
            .enumerate()
            .map(|(position, (pasted, logged))| within(pasted, logged, &position))
            .max(),
        (Json::Number(own), Json::Number(other))
            if number::parse(own.as_str()).is_ok_and(|own| number::parse(other.as_str()) == Ok(own)) =>
        {
            None
        }
        _ => Some(Comparison::Differs(place.into())),
    };
    worst.unwrap_or(Comparison::Same)
}
