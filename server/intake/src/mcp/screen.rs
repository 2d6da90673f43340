//! What may pass a gate. The server must not be able to read a message otherwise than the gate did.

use serde_json::Value as Json;

use super::message::{INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR, error, member, members};
use crate::read_json;

/// Some parsers match keys in any case, so `Method` could stand in for `method`.
const MESSAGE_KEYS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];
const CALL_KEYS: [&str; 6] = ["name", "arguments", "_meta", "task", "inputResponses", "requestState"];
/// A server's own method might do a tool's work, so only those of the protocol pass.
const METHODS: [&str; 20] = [
    "initialize",
    "server/discover",
    "ping",
    "tools/list",
    "tools/call",
    "resources/list",
    "resources/templates/list",
    "resources/read",
    "resources/subscribe",
    "resources/unsubscribe",
    "prompts/list",
    "prompts/get",
    "completion/complete",
    "logging/setLevel",
    "subscriptions/listen",
    "tasks/get",
    "tasks/result",
    "tasks/list",
    "tasks/cancel",
    "tasks/update",
];

fn has_only(object: &Json, keys: &[&str]) -> bool {
    object.as_object().is_some_and(|object| object.keys().all(|key| keys.contains(&key.as_str())))
}

/// Gives the message written anew, with each key once and no line break. The error is the answer, if one is owed.
pub(super) fn screen(line: &str) -> Result<String, Option<Json>> {
    if line.trim().is_empty() {
        return Err(None);
    }
    let message: Json = read_json(line.as_bytes()).map_err(|cause| {
        let id = members(line).map(|message| member(&message, "id"));
        Some(error(&id.unwrap_or_default(), PARSE_ERROR, &format!("Lineage cannot read this message: {cause}")))
    })?;
    if let Some(batch) = message.as_array() {
        let requests = batch.iter().filter(|message| message.get("id").is_some() && message.get("method").is_some());
        let text = "Lineage takes no batches; send each message alone";
        let answers: Vec<_> = requests.map(|request| error(&request["id"], INVALID_REQUEST, text)).collect();
        return Err((!answers.is_empty()).then(|| answers.into()));
    }
    match problem(&message) {
        None => Ok(message.to_string()),
        Some((code, text)) => Err(message.get("id").map(|id| error(id, code, text))),
    }
}

fn problem(message: &Json) -> Option<(i32, &'static str)> {
    if !has_only(message, &MESSAGE_KEYS) {
        return Some((INVALID_REQUEST, "Lineage passes on only the members that JSON-RPC defines"));
    }
    let method = message.get("method")?.as_str().unwrap_or_default();
    let Some(id) = message.get("id") else {
        return (!method.starts_with("notifications/")).then_some((INVALID_REQUEST, "a request needs an id"));
    };
    let params = &message["params"];
    let is_call = has_only(params, &CALL_KEYS)
        && params["name"].is_string()
        && (params["arguments"].is_object() || params["arguments"].is_null());
    if !id.is_string() && !id.is_i64() {
        Some((INVALID_REQUEST, "an id is a text or a whole number"))
    } else if !METHODS.contains(&method) {
        Some((METHOD_NOT_FOUND, "Lineage passes on only the methods that MCP defines"))
    } else if method == "tools/call" && !is_call {
        Some((INVALID_PARAMS, "a call has a `name`, an object of `arguments`, and nothing that MCP does not define"))
    } else {
        None
    }
}
