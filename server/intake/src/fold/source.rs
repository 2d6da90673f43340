//! Reads a Fold log in any of its three dialects, from JSON, JSON Lines or SQLite.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use lineage_proof::value::{Name, Set, Time};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

use crate::text;

/// The shape of a log, told from its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The `effects` table of `idf.db`.
    Effects,
    /// The `phi_effects` and `phi_rejected` tables of the runtime's `phi.db`.
    Runtime,
    /// The fixtures of specification 0.1.
    Spec,
}

#[derive(Debug)]
pub struct Effect {
    pub id: Name,
    pub intent: Name,
    /// In the source's words.
    pub status: Name,
    pub at: Time,
    pub parent: Option<Name>,
    pub user: Option<Name>,
    pub reason: Option<Name>,
    pub raw: Json,
}

impl Effect {
    pub fn is_confirmed(&self) -> bool {
        self.status == "confirmed"
    }
}

/// An id as JavaScript would use it for a key.
pub fn id_of(json: &Json) -> Option<Name> {
    match json {
        Json::String(text) if !text.is_empty() => Some(text.into()),
        Json::Number(number) => Some(number.as_str().into()),
        _ => None,
    }
}

pub fn read(path: &Path) -> Result<(Shape, Vec<Effect>), String> {
    let mut magic = Vec::new();
    let opened = std::fs::File::open(path).and_then(|file| file.take(16).read_to_end(&mut magic));
    opened.map_err(|error| error.to_string())?;
    let items = match &magic[..] {
        b"SQLite format 3\0" => from_sqlite(path).map_err(|error| error.to_string())?,
        _ => from_json(&text::read(path)?)?,
    };
    let shape = items.first().map_or(Shape::Effects, shape_of);
    let mut ids = Set::default();
    let effects = items.into_iter().zip(1..).map(|(raw, number)| {
        let effect = effect(shape, raw, number).map_err(|message| format!("effect {number}: {message}"))?;
        match ids.insert(effect.id.clone()) {
            true => Ok(effect),
            false => Err(format!("effect {number}: an earlier effect has the id {:?}", effect.id)),
        }
    });
    Ok((shape, effects.collect::<Result<_, _>>()?))
}

fn shape_of(item: &Json) -> Shape {
    match (item.get("entity"), item.get("kind")) {
        (None, _) => Shape::Effects,
        (Some(_), None) => Shape::Runtime,
        (Some(_), Some(_)) => Shape::Spec,
    }
}

fn effect(shape: Shape, raw: Json, number: usize) -> Result<Effect, String> {
    let need = |key: &str| id_of(&raw[key]).ok_or(format!("`{key}` is missing; is this a Fold log?"));
    let context = |key: &str| id_of(&raw["context"][key]);
    let iso = |key: &str, json: &Json| {
        json.as_str().ok_or(format!("`{key}` is missing"))?.parse::<Time>().map_err(|error| format!("`{key}`: {error}"))
    };
    let named = |verb: Name| need("entity").map(|entity| Name::from(format!("{verb} {entity}")));
    let (id, intent, status, at, user) = match shape {
        Shape::Effects => {
            need("alpha").and(need("target"))?;
            let at = raw["created_at"].as_i64().and_then(|millis| Time::from_nanos(i128::from(millis) * 1_000_000));
            let at = at.ok_or("`created_at` must be whole milliseconds since 1970")?;
            // `context.userId` is as often the row's owner as the actor, so it names no proposer.
            (need("id")?, need("intent_id")?, need("status")?, at, None)
        }
        Shape::Runtime => {
            let refused = raw.get("rejectedAt").is_some();
            let (status, key) = if refused { ("rejected", "rejectedAt") } else { ("confirmed", "confirmedAt") };
            let user = context("actor").or(context("viewerId").filter(|_| raw["context"]["source"] == "agent"));
            let intent = context("intent").unwrap_or(named(need("alpha")?)?);
            (need("id")?, intent, status.into(), iso(key, &raw[key])?, user)
        }
        Shape::Spec => {
            let (intent, at) = (context("intentId").unwrap_or(named(need("kind")?)?), &raw["context"]["at"]);
            (
                format!("effect-{number}").into(),
                intent,
                "confirmed".into(),
                iso("context.at", at)?,
                context("initiator"),
            )
        }
    };
    Ok(Effect { id, intent, status, at, user, parent: id_of(&raw["parent_id"]), reason: id_of(&raw["reason"]), raw })
}

/// A bare array, an object of `effects` and `rejected`, or one effect a line.
fn from_json(source: &str) -> Result<Vec<Json>, String> {
    let list = |raw| serde_json::from_str::<Vec<&RawValue>>(raw).map_err(|error| text::json_problem(&error));
    let mut items = Vec::new();
    for document in serde_json::Deserializer::from_str(source).into_iter::<&RawValue>() {
        let document = document.map_err(|error| text::json_problem(&error))?;
        match serde_json::from_str::<BTreeMap<String, &RawValue>>(document.get()) {
            Ok(keys) if keys.contains_key("effects") || keys.contains_key("rejected") => {
                for (key, raw) in ["effects", "rejected"].iter().filter_map(|key| Some((*key, keys.get(*key)?))) {
                    let mut effects = list(raw.get())?;
                    // The runtime's admin routes list the newest first, and ties must keep their true order.
                    if key == "rejected" || keys.contains_key("total") {
                        effects.reverse();
                    }
                    items.extend(effects);
                }
            }
            Ok(_) => items.push(document),
            Err(_) => items.extend(list(document.get())?),
        }
    }
    let parse = |(raw, number): (&RawValue, usize)| {
        serde_json::from_str(raw.get()).map_err(|error| format!("effect {number}: {}", text::json_problem(&error)))
    };
    items.into_iter().zip(1..).map(parse).collect()
}

/// Rows as the same system's HTTP routes would give them.
fn from_sqlite(path: &Path) -> Result<Vec<Json>, Box<dyn std::error::Error>> {
    let mut connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let snapshot = connection.transaction()?;
    let (mut items, mut found) = (Vec::new(), false);
    for table in ["effects", "phi_effects", "phi_rejected"] {
        if !snapshot.table_exists(None, table)? {
            continue;
        }
        found = true;
        let mut statement = snapshot.prepare(&format!("SELECT * FROM {table} ORDER BY rowid"))?;
        let columns: Vec<String> = statement.column_names().map(String::from).collect();
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let mut item = Map::new();
            for (position, column) in columns.iter().enumerate() {
                let (key, value) = cell(column, row.get_ref(position)?)
                    .map_err(|message| format!("effect {}: `{column}`: {message}", items.len() + 1))?;
                item.insert(key.into(), value);
            }
            items.push(item.into());
        }
    }
    if found { Ok(items) } else { Err("this database has neither an `effects` nor a `phi_effects` table".into()) }
}

fn cell<'a>(column: &'a str, value: ValueRef) -> Result<(&'a str, Json), String> {
    let key = match column {
        "confirmed_at" => "confirmedAt",
        "rejected_at" => "rejectedAt",
        other => other.trim_end_matches("_json"),
    };
    let value = match value {
        ValueRef::Null => Json::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) if matches!(key, "value" | "context" | "fields") => {
            serde_json::from_slice(bytes).map_err(|error| text::json_problem(&error))?
        }
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?.into(),
    };
    Ok((key, value))
}
