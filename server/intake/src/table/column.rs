//! Finds a named column in a row, or a key in a JSON object.

use lineage_proof::value::Name;
use serde_json::Value as Json;

/// A column, or a way into an object.
#[derive(Clone, Debug)]
pub struct ColumnPath {
    pub path: Vec<Name>,
    /// Whether it stands in a `coalesce`, which says that it may be absent.
    pub optional: bool,
}

/// A name without its case, spaces and punctuation: `Order ID` is `order_id`.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn member<'a>(json: &'a Json, name: &str) -> Option<&'a Json> {
    match json {
        Json::Array(items) => items.get(name.parse::<usize>().ok()?),
        _ => json.get(name).or_else(|| {
            let name = Some(plain(name)).filter(|name| !name.is_empty())?;
            let mut alike = json.as_object()?.iter().filter(|(key, _)| plain(key) == name);
            alike.next().filter(|_| alike.next().is_none()).map(|(_, value)| value)
        }),
    }
}

impl ColumnPath {
    pub fn name(&self) -> String {
        self.path.join(".")
    }

    pub fn within<'a>(&self, row: &'a Json) -> Option<&'a Json> {
        row.get(self.name()).or_else(|| self.path.iter().try_fold(row, |json, name| member(json, name)))
    }
}

/// How a message names a value that was made from these columns.
pub fn label(columns: &[ColumnPath]) -> String {
    let names: Vec<_> = columns.iter().map(|column| format!("`{}`", column.name())).collect();
    if names.is_empty() { "fixed text".into() } else { names.join(" and ") }
}
