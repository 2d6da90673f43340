//! Cells that are read as lists.

use lineage_proof::value::{Type, Value};
use serde_json::Value as Json;

use super::CellReader;
use crate::read_json;
use crate::table::spelling::shown;

impl CellReader<'_> {
    /// A JSON array, an array as PostgreSQL or Python prints it, or items with commas between them.
    pub(super) fn list(&self, text: &str, kind: &Type) -> Result<Value, String> {
        if let Ok(items) = read_json::<Vec<Json>>(text.as_bytes()) {
            return of_json(&items, kind);
        }
        if *kind == Type::list_of(Type::Json) {
            return Err(format!(
                "{} is no JSON array, so it holds only texts; put what is sought in quotes",
                shown(text)
            ));
        }
        let printed = printed(text, ['{', '}'], '"').or_else(|| printed(text, ['[', ']'], '\''));
        match printed {
            Some(items) if self.corrects() => of_json(&items, kind),
            _ => Ok(split(text, ",")),
        }
    }
}

pub fn split(text: &str, separator: &str) -> Value {
    Value::List(text.split(separator).map(|item| Value::text(item.trim())).collect())
}

/// The type as which `len`, `contains` and `in` take these items.
pub fn searchable(items: &[Json]) -> Type {
    match items {
        [_, ..] if items.iter().all(Json::is_string) => Type::List,
        [_, ..] if items.iter().all(Json::is_number) && of_json(items, &Type::list_of(Type::Number)).is_ok() => {
            Type::list_of(Type::Number)
        }
        _ => Type::list_of(Type::Json),
    }
}

pub(super) fn of_json(items: &[Json], kind: &Type) -> Result<Value, String> {
    let kind = kind.item().unwrap_or(&Type::Text);
    let item = |item: &Json| match (item, kind) {
        (Json::Number(_) | Json::Bool(_), Type::Text) => Ok(Value::text(item.to_string())),
        (Json::Null | Json::Array(_) | Json::Object(_), Type::Text) => {
            Err("a list holds texts, and this one has a null, a list or an object; a field of type json takes those"
                .into())
        }
        // In a list of several types, each item compares as what it is.
        (Json::String(text), Type::Json) => Ok(Value::text(text)),
        (Json::Bool(flag), Type::Json) => Ok(Value::Bool(*flag)),
        (Json::Number(_), Type::Json) => {
            Value::from_json(item, &Type::Number).or_else(|_| Value::from_json(item, kind))
        }
        _ => Value::from_json(item, kind),
    };
    items.iter().map(item).collect::<Result<_, String>>().map(Value::List)
}

/// The items of `{a,"b c",NULL}` or `['a', 'b c']`. A backslash in quotes keeps the character after it.
fn printed(text: &str, [open, close]: [char; 2], quote: char) -> Option<Vec<Json>> {
    let mut rest = text.strip_prefix(open)?.strip_suffix(close)?.trim();
    let mut items = Vec::new();
    while !rest.is_empty() {
        // Python takes double quotes for a text that holds a single one.
        let (item, after) = match rest.chars().next().filter(|first| [quote, '"'].contains(first)) {
            Some(quote) => quoted(&rest[1..], quote)?,
            None => {
                let (bare, after) = rest.split_at(rest.find(',').unwrap_or(rest.len()));
                match bare.trim() {
                    "NULL" => (Json::Null, after),
                    bare if bare.contains([open, close]) => (Json::Array(Vec::new()), after),
                    bare => (Json::from(bare), after),
                }
            }
        };
        items.push(item);
        let after = after.trim_start();
        rest = if after.is_empty() { after } else { after.strip_prefix(',')?.trim_start() };
    }
    Some(items)
}

/// The text up to its closing quote, and what follows that.
fn quoted(text: &str, quote: char) -> Option<(Json, &str)> {
    let (mut item, mut characters) = (String::new(), text.chars());
    loop {
        match characters.next()? {
            '\\' => item.push(characters.next()?),
            c if c == quote => return Some((item.into(), characters.as_str())),
            c => item.push(c),
        }
    }
}
