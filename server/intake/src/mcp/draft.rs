//! A first domain file for a server's tools.

use serde_json::Value as Json;

/// An argument whose name ends so, whatever its case and punctuation, is taken for a secret.
const SECRET_ENDINGS: [&str; 7] = ["apikey", "accesskey", "privatekey", "token", "secret", "password", "passphrase"];
const MAX_NAME: usize = 128;

const OPENING: &str = r#"edition: 2

entities:
  # One for each confirmed call, so that a rule can count them.
  Call:
    owner: [agentId]
    fields: {agentId: text, tool: text, at: time}

roles:
  # For the token of a proxy that is started with --addr.
  proxy: {records: true, actsFor: [agent]}
  reviewer:
    reviews: true
    overturns: true
    reverses: true
    seesProposers: true
    sees:
      Call: {rows: all, fields: all}
  auditor: {audits: true}
  agent:
    sees:
      Call: {rows: own, fields: all}"#;

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    Json::from(text).to_string().replace(['\u{85}', '\u{2028}', '\u{2029}'], " ")
}

fn can_name_intent(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
        && name.len() <= MAX_NAME
}

fn can_name_param(name: &str) -> bool {
    (1..=MAX_NAME).contains(&name.len()) && !name.contains(|c: char| c == '`' || c.is_control())
}

fn is_secret(name: &str) -> bool {
    let letters = name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    // A page's token is a place in a list.
    SECRET_ENDINGS.iter().any(|ending| letters.ends_with(ending)) && !letters.contains("page")
}

/// The schemas that a value may meet, from `anyOf`, `oneOf` or a list of types.
fn alternatives(schema: &Json) -> Vec<Json> {
    let of_type = |kind: &Json| serde_json::json!({"type": kind, "items": schema["items"]});
    match (schema["anyOf"].as_array().or(schema["oneOf"].as_array()), schema["type"].as_array()) {
        (Some(schemas), _) => schemas.clone(),
        (None, Some(kinds)) => kinds.iter().map(of_type).collect(),
        (None, None) => vec![schema.clone()],
    }
}

fn param(name: &str, schema: &Json, is_required: bool) -> String {
    if is_secret(name) || !can_name_param(name) {
        let cause = if is_secret(name) { "looks like a secret" } else { "cannot name a parameter" };
        return format!("      # {} {cause}. Give its name to `lineage mcp --omit`.", quoted(name));
    }
    let (nulls, others): (Vec<_>, Vec<_>) = alternatives(schema).into_iter().partition(|one| one["type"] == "null");
    let kind = match &others[..] {
        [only] if only["type"] == "string" => "text, personal: true",
        [only] if only["type"] == "integer" => "number, adjustable: true, places: 0",
        [only] if only["type"] == "number" => "number, adjustable: true",
        [only] if only["type"] == "boolean" => "bool",
        [only] if only["type"] == "array" && only["items"]["type"] == "string" => "list, personal: true",
        _ => "json, personal: true",
    };
    let optional = if is_required && nulls.is_empty() { "" } else { ", optional: true" };
    format!("      {}: {{type: {kind}{optional}}}", quoted(name))
}

fn intent(name: &str, tool: &Json) -> Vec<String> {
    let mut lines = vec![format!("  {}:", quoted(name))];
    let title = tool["title"].as_str().or(tool["annotations"]["title"].as_str());
    lines.extend(title.filter(|title| !title.trim().is_empty()).map(|title| format!("    title: {}", quoted(title))));
    lines.push("    shownTo: [reviewer]".into());
    let schema = &tool["inputSchema"];
    let is_required = |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&name.into()));
    let properties = schema["properties"].as_object().into_iter().flatten();
    let params: Vec<_> = properties.map(|(name, schema)| param(name, schema, is_required(name))).collect();
    if params.iter().any(|line| !line.trim_start().starts_with('#')) {
        lines.push("    params:".into());
    }
    lines.extend(params);
    if tool["annotations"]["readOnlyHint"] == true {
        lines.push("    # The server says that this tool only reads, so every call passes.".into());
    } else {
        lines.push("    conditions:".into());
        lines.push("      # Say here which calls need no person.".into());
        lines.push(
            r#"      - {name: approved, check: "false", otherwise: refer, reason: A person approves each call.}"#
                .into(),
        );
    }
    lines.push("    effects:".into());
    lines.push(format!(r#"      - {{add: Call, set: {{agentId: me.id, tool: "'{name}'", at: now}}}}"#));
    lines
}

/// `tools` are the items of `tools/list`.
pub fn domain_file(domain: &str, tools: &[Json]) -> String {
    let mut lines = vec![
        "# Drafted from an MCP server's list of tools. Read it before you add it.".to_owned(),
        format!("domain: {domain}"),
        OPENING.to_owned(),
    ];
    let (mut names, mut intents) = (Vec::new(), Vec::new());
    for tool in tools {
        let name = tool["name"].as_str().unwrap_or_default();
        if !can_name_intent(name) {
            intents.push(format!("  # The tool {} is left out: that cannot name an intent.", quoted(name)));
        } else if !names.contains(&quoted(name)) {
            names.push(quoted(name));
            intents.extend(intent(name, tool));
        }
    }
    lines.push(if names.is_empty() { "    can: []" } else { "    can:" }.to_owned());
    lines.extend(names.iter().map(|name| format!("      - {name}")));
    lines.push(if names.is_empty() { "\nintents: {}" } else { "\nintents:" }.to_owned());
    lines.extend(intents);
    lines.join("\n")
}
