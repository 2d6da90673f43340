//! JSON-RPC messages, read no deeper than is needed, so that what is passed on stays as it was written.

use std::collections::BTreeMap;

use lineage_proof::value::number;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;

/// From revision 2026-07-28 there is no handshake, and each request names its revision under this key of `_meta`.
pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

/// An object whose values stay as they were written.
pub type Members = BTreeMap<String, Box<RawValue>>;

pub fn members(raw: &str) -> Option<Members> {
    serde_json::from_str(raw).ok()
}

/// Null if it is absent.
pub fn member(object: &Members, key: &str) -> Json {
    object.get(key).and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

/// Empty unless it is an object.
pub fn inner(object: &Members, key: &str) -> Members {
    object.get(key).and_then(|raw| members(raw.get())).unwrap_or_default()
}

/// A line is one message, or a batch of them.
pub fn messages(line: &str) -> Option<Vec<Members>> {
    members(line).map(|message| vec![message]).or_else(|| serde_json::from_str(line).ok())
}

pub fn is_batch(line: &str) -> bool {
    line.trim_start().starts_with('[')
}

/// A server's own requests have ids too, but neither of these.
pub fn is_response(message: &Members) -> bool {
    message.contains_key("result") || message.contains_key("error")
}

/// `7` is `7.0`, and is not `"7"`.
pub fn request_key(id: &Json) -> String {
    let number = id.as_number().and_then(|id| number::parse(id.as_str()).ok());
    number.map_or_else(|| id.to_string(), |number| number.normalize().to_string())
}

/// The revision that a request names for itself.
pub fn version_of(request: &Members) -> Option<String> {
    member(&inner(&inner(request, "params"), "_meta"), VERSION_KEY).as_str().map(str::to_owned)
}

pub fn error(id: &Json, code: i32, message: &str) -> Json {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

/// The answer to a request that the proxy serves itself.
pub fn answer(request: &Members, mut result: Json) -> Json {
    if version_of(request).is_some() {
        result["resultType"] = "complete".into();
    }
    json!({"jsonrpc": "2.0", "id": member(request, "id"), "result": result})
}

pub fn tool_result(text: &str, is_error: bool) -> Json {
    json!({"content": [{"type": "text", "text": text}], "isError": is_error})
}
