//! Where a walk starts.

use lineage_proof::log::{Digest, go_json};
use serde::Deserialize;
use serde_json::Value as Json;

use super::ShortHash;
use super::pasted::contents;
use super::references::as_ref;

/// The workbench's parameters that say how to look, not where.
const VIEWING: [&str; 9] = ["as", "viewer", "view", "user", "lang", "tamper", "focus", "limit", "before"];

/// What a caller was given for a decision.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub entry_index: u64,
    pub record: Digest,
    pub checkpoint: Option<String>,
    /// All that was pasted with it, itself included.
    #[serde(skip)]
    pub pasted: Vec<Json>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// An index, `head`, a semantic ID, an effect id, the start of a hash, or an `a2a:`, `mcp:` or `rest:` id.
    Words(String),
    /// An object, an entry's hash or a world.
    Ref(Digest),
    Receipt(Receipt),
    /// What a caller got back from a tool.
    Result {
        /// What it may be stored as, then the effect record and plan that it names.
        leads: Vec<Digest>,
        json: Option<Json>,
        /// All that was pasted, out of its wrappers.
        pasted: Vec<Json>,
    },
}

/// The first thing that `read` accepts, looking inside wrappers such as MCP's, which hold JSON as text.
fn search<T>(json: &Json, depth: u8, read: &impl Fn(&Json) -> Option<T>) -> Option<T> {
    let within = |inner: &Json| search(inner, depth.checked_sub(1)?, read);
    read(json).or_else(|| match json {
        Json::Object(fields) => fields.values().find_map(within),
        Json::Array(items) => items.iter().find_map(within),
        Json::String(text) if text.starts_with('{') => within(&serde_json::from_str(text).ok()?),
        _ => None,
    })
}

/// The first text of a tool's result.
pub(super) fn inner_text(json: &Json) -> Option<String> {
    search(json, 8, &|json| json["content"][0]["text"].as_str().map(Into::into))
}

impl Target {
    /// Reads what someone typed or pasted.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.starts_with(['{', '[']) {
            serde_json::from_str::<Json>(text).map_err(|error| format!("this looks like JSON, but is not: {error}"))?;
            return Ok(Self::result(text.as_bytes()));
        }
        let text = text.trim_matches(['"', '\'', '`']);
        let lower = text.to_ascii_lowercase();
        if lower.starts_with("sha256:") && ShortHash::parse(text).is_none() {
            lower.parse().map(Self::Ref)
        } else if let Ok(hash) = format!("sha256:{lower}").parse() {
            Ok(Self::Ref(hash))
        } else if text.is_empty() || text.len() > 1024 {
            Err("give an entry's number, a hash, a name, an effect id, a receipt or a tool's result".into())
        } else {
            Ok(Self::Words(text.strip_prefix('#').unwrap_or(text).into()))
        }
    }

    /// Reads the workbench's query: World's forms, or `q`. `None` if it names nothing.
    pub fn from_query(pairs: &[(String, String)]) -> Result<Option<Self>, String> {
        let mut given: Vec<_> = pairs.iter().filter(|(name, _)| !VIEWING.contains(&name.as_str())).collect();
        given.sort();
        let names: Vec<_> = given.iter().map(|(name, _)| name.as_str()).collect();
        let value = |name: &str| given.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value);
        let hash =
            |name| value(name).parse().map(|hash| Some(Self::Ref(hash))).map_err(|reason| format!("{name}: {reason}"));
        let index = |name| value(name).parse::<u64>().map_err(|_| format!("{name} must be a non-negative integer"));
        let is_object_form = names.contains(&"object")
            && names.is_sorted_by(|a, b| a < b)
            && names.iter().all(|name| ["object", "payload", "refsAfter", "commitsAfter"].contains(name))
            && ["", "0", "1"].contains(&value("payload"));
        match names[..] {
            [] => Ok(None),
            ["q"] => Self::parse(value("q")).map(Some),
            ["world"] => hash("world"),
            ["entry", "from"] => index("from").and(index("entry")).map(|index| Some(Self::Words(index.to_string()))),
            _ if is_object_form => hash("object"),
            _ => {
                Err("the workbench takes q=TARGET, world=REF, from=N&entry=N, or object=REF with payload=0 or 1".into())
            }
        }
    }

    /// Reads a tool's result, or a reply that holds one or a receipt, however it has been laid out since.
    pub fn result(bytes: &[u8]) -> Self {
        let trimmed = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
        let mut leads = vec![Digest::of(bytes), Digest::of(trimmed)];
        let mut json = serde_json::from_slice::<Json>(trimmed).ok();
        let pasted = json.as_ref().map(contents).unwrap_or_default();
        if let Some(whole) = &mut json {
            let stamped = |json: &Json| as_ref(&json["world"]["plan"]).map(|_| json.clone());
            let receipt = |json: &Json| json.get("entryIndex").and_then(|_| Receipt::deserialize(json).ok());
            // A decision repeats its receipt's fields, but only the receipt holds the checkpoint.
            let signed = |json: &Json| receipt(json).filter(|receipt| receipt.checkpoint.is_some());
            if let Some(result) = search(whole, 8, &stamped) {
                *whole = result;
            } else if let Some(receipt) = search(whole, 8, &signed).or_else(|| search(whole, 8, &receipt)) {
                return Self::Receipt(Receipt { pasted, ..receipt });
            }
            leads.push(Digest::of(go_json(whole)));
            whole.sort_all_objects();
            leads.push(Digest::of(go_json(whole)));
            leads.extend(inner_text(whole).map(Digest::of));
            leads.extend(as_ref(&whole["world"]["effects"][0]["record"]));
            leads.extend(as_ref(&whole["world"]["plan"]));
            leads.extend(search(whole, 8, &|json| as_ref(&json["metadata"]["world_ref"])));
        }
        leads.dedup();
        Self::Result { leads, json, pasted }
    }
}

/// The semantic IDs that a typed name may mean: World's prefixes can be left out.
pub fn spellings(name: &str) -> [String; 3] {
    ["", "world/", "world/mission/incident/"].map(|prefix| format!("{prefix}{name}"))
}
