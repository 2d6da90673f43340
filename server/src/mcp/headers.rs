//! The HTTP headers of MCP. From revision 2026-07-28 some repeat a part of the message, for those who route it.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use lineage_intake::mcp::message::{Members, inner, member};
use serde_json::Value as Json;

pub const SESSION: &str = "mcp-session-id";
pub const VERSION: &str = "mcp-protocol-version";
pub const METHOD: &str = "mcp-method";
pub const NAME: &str = "mcp-name";

/// A value as a header can carry it.
fn encoded(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    if is_plain { text.to_owned() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) }
}

/// `Mcp-Method`, and `Mcp-Name` for a method that has one.
pub fn of_request(request: &Members) -> Vec<(String, String)> {
    let (method, params) = (member(request, "method"), inner(request, "params"));
    let name = match method.as_str() {
        Some("tools/call" | "prompts/get") => member(&params, "name"),
        Some("resources/read") => member(&params, "uri"),
        Some("tasks/get" | "tasks/update" | "tasks/cancel") => member(&params, "taskId"),
        _ => Json::Null,
    };
    let pairs = [(METHOD, method), (NAME, name)].into_iter();
    pairs.filter_map(|(header, value)| Some((header.to_owned(), encoded(value.as_str()?)))).collect()
}

/// The input schemas that a server has listed, by tool. They say which arguments it wants in headers too.
#[derive(Default)]
pub struct Schemas(BTreeMap<String, Json>);

impl Schemas {
    pub fn learn(&mut self, list: &Members) {
        for tool in member(list, "tools").as_array().into_iter().flatten() {
            self.0.insert(tool["name"].as_str().unwrap_or_default().to_owned(), tool["inputSchema"].clone());
        }
    }

    /// `Mcp-Param-…`.
    pub fn of_call(&self, params: &Members) -> Vec<(String, String)> {
        let schema = member(params, "name").as_str().and_then(|name| self.0.get(name));
        schema.map(|schema| mirrored(schema, &member(params, "arguments"))).unwrap_or_default()
    }
}

fn mirrored(schema: &Json, value: &Json) -> Vec<(String, String)> {
    let text = match value {
        Json::Object(members) => {
            return members.iter().flat_map(|(name, member)| mirrored(&schema["properties"][name], member)).collect();
        }
        Json::String(text) => text.clone(),
        Json::Bool(_) | Json::Number(_) => value.to_string(),
        Json::Null | Json::Array(_) => return Vec::new(),
    };
    schema["x-mcp-header"].as_str().map(|name| (format!("mcp-param-{name}"), encoded(&text))).into_iter().collect()
}
