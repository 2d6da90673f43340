//! A domain file on its way into the editor: from the log, or from a disk.

use lineage_rules::domain::MAX_FILE;
use serde_json::Value as Json;

/// The log holds JSON, and people edit YAML.
pub fn as_yaml(definition: &Json) -> String {
    let mut lines = Vec::new();
    block(definition, "", &mut lines);
    lines.join("\n") + "\n"
}

/// Quoted unless YAML is sure to read it as the same text.
fn scalar(text: &str) -> String {
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || " _.,'<>=!()+*/-".contains(letter);
    let is_word = ["true", "false", "null"].iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && !text.ends_with(' ')
        && text.chars().all(is_safe);
    if is_plain && !is_word { text.into() } else { Json::from(text).to_string() }
}

/// `None` for what takes several lines.
fn inline(json: &Json) -> Option<String> {
    let is_name =
        |item: &Json| item.as_str().is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    match json {
        Json::String(text) => Some(scalar(text)),
        Json::Array(items) if items.iter().all(is_name) => {
            Some(format!("[{}]", items.iter().filter_map(inline).collect::<Vec<_>>().join(", ")))
        }
        // A table's row stays on one line.
        Json::Array(cells) if cells.iter().all(|cell| !cell.is_array() && !cell.is_object()) => {
            Some(format!("[{}]", cells.iter().map(Json::to_string).collect::<Vec<_>>().join(", ")))
        }
        Json::Array(_) => None,
        Json::Object(fields) if !fields.is_empty() => None,
        _ => Some(json.to_string()),
    }
}

fn block(json: &Json, indent: &str, lines: &mut Vec<String>) {
    let fields = json.as_object().into_iter().flatten().map(|(key, value)| (format!("{}:", scalar(key)), value));
    for (lead, value) in fields.chain(json.as_array().into_iter().flatten().map(|item| ("-".into(), item))) {
        if let Some(text) = inline(value) {
            lines.push(format!("{indent}{lead} {text}"));
            continue;
        }
        lines.extend((lead != "-").then(|| format!("{indent}{lead}")));
        let first = lines.len();
        block(value, &format!("{indent}  "), lines);
        if lead == "-" {
            lines[first].replace_range(indent.len()..=indent.len(), "-");
        }
    }
}

/// UTF-8, or UTF-16 with a byte order mark, as Windows editors save it.
pub async fn read(file: &web_sys::File) -> Result<String, String> {
    if file.size() > MAX_FILE as f64 {
        return Err(format!("{} is larger than the limit of {MAX_FILE} bytes", file.name()));
    }
    let buffer = wasm_bindgen_futures::JsFuture::from(file.array_buffer()).await;
    let bytes = js_sys::Uint8Array::new(&buffer.map_err(|_| format!("{} could not be opened", file.name()))?).to_vec();
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok().filter(|_| odd.is_empty())
    };
    let text = match &bytes[..] {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8(rest.into()).ok(),
    };
    text.ok_or_else(|| format!("{} is not UTF-8 or UTF-16 text; save it as UTF-8", file.name()))
}
