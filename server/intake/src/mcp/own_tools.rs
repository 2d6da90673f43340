//! The tools that Lineage adds to a server's, with which an agent asks about its own decisions.

use lineage_ledger::error::{Result, bad_request};
use serde::Deserialize;
use serde_json::value::to_raw_value;
use serde_json::{Value as Json, json};

use super::message::{Members, member, tool_result};
use super::proxy::Proxy;
use super::told::Decision;
use crate::read_value;

const WHY: &str = "lineage_why";
const DECISIONS: &str = "lineage_decisions";
const USUAL_LIMIT: u64 = 20;
const MAX_LIMIT: u64 = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct WhyArguments {
    effect_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DecisionsArguments {
    limit: Option<u64>,
    after: Option<u64>,
}

fn descriptions() -> [Json; 2] {
    let tool = |name: &str, description: &str, properties: Json| {
        json!({
            "name": name,
            "description": description,
            "inputSchema": {"type": "object", "properties": properties, "additionalProperties": false},
            "annotations": {"readOnlyHint": true, "openWorldHint": false},
        })
    };
    [
        tool(
            WHY,
            "Explains a decision about one of your tool calls: why it was refused or referred to a person, \
             what would have passed, and whether a person has answered.",
            json!({"effectId": {"type": "string", "description": "The decision's id. By default, your latest decision."}}),
        ),
        tool(
            DECISIONS,
            "Lists the decisions about your tool calls, newest first, each with how it stands now.",
            json!({
                "limit": {"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": USUAL_LIMIT},
                "after": {"type": "integer", "description": "The `next` of the page before."},
            }),
        ),
    ]
}

pub(super) fn is_own(name: &Json) -> bool {
    *name == WHY || *name == DECISIONS
}

/// Adds ours to the last page of a server's list. They take the place of any that it has under the same names.
pub(super) fn add_to(list: &mut Members) -> Option<()> {
    let mut tools: Vec<Members> = serde_json::from_str(list.get("tools")?.get()).ok()?;
    tools.retain(|tool| !is_own(&member(tool, "name")));
    if member(list, "nextCursor").is_null() {
        tools.extend(descriptions().iter().filter_map(|tool| super::message::members(&tool.to_string())));
    }
    list.insert("tools".into(), to_raw_value(&tools).ok()?).map(drop)
}

pub(super) fn call(proxy: &Proxy, name: &Json, arguments: Json) -> Json {
    let arguments = if arguments.is_null() { json!({}) } else { arguments };
    let text = if *name == WHY { why(proxy, &arguments) } else { decisions(proxy, &arguments) };
    match text {
        Ok(text) => tool_result(&text, false),
        Err(cause) => tool_result(&format!("Lineage could not answer: {}.", Proxy::for_agent(&cause)), true),
    }
}

fn why(proxy: &Proxy, arguments: &Json) -> Result<String> {
    let WhyArguments { effect_id } = read_value(arguments)?;
    let page = proxy.history(effect_id, None, 1)?;
    Ok(page.lineage.last().map_or("You have no decisions yet.".into(), Decision::in_full))
}

fn decisions(proxy: &Proxy, arguments: &Json) -> Result<String> {
    let DecisionsArguments { limit, after } = read_value(arguments)?;
    let limit = limit.unwrap_or(USUAL_LIMIT);
    if !(1..=MAX_LIMIT).contains(&limit) {
        return Err(bad_request(format!("`limit` must be from 1 to {MAX_LIMIT}")));
    }
    let page = proxy.history(None, after, limit)?;
    let decisions: Vec<_> = page.lineage.iter().rev().map(Decision::in_brief).collect();
    Ok(json!({"decisions": decisions, "next": page.next}).to_string())
}
