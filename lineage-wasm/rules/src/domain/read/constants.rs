//! Reads `constants`, each typed as YAML reads it.

use std::sync::Arc;

use lineage_proof::value::{MAX_MEMBERS, Name, Type, Value};
use serde_json::Value as Json;

use super::node::{Node, Read};
use crate::language::{Constant, joined, shallow};

/// A logged version holds null for a constant that only secret rules use.
pub(super) fn constants(root: &Node, logged: bool) -> Read<Vec<Arc<Constant>>> {
    let mut constants = Vec::new();
    for (name, node) in root.get("constants").freely_named()? {
        if node.is_absent() && logged {
            continue;
        }
        if node.is_absent() {
            return Err(node.problem(format!("`{name}` has no value")).on_key().advising("give it one, or remove it"));
        }
        if ["me", "now", "today"].contains(&name.as_str()) {
            return Err(node.problem(format!("`{name}` has a meaning in rules")).on_key().advising("rename it"));
        }
        let (value, kind) = typed(&node)?;
        let kind = shallow(kind, 0).map_err(|error| node.problem(&error.message).advising("split the constant"))?;
        constants.push(Constant { name, value, kind }.into());
    }
    Ok(constants)
}

fn typed(node: &Node) -> Read<(Value, Type)> {
    let kind = match node.json {
        Json::Null => Type::Null,
        Json::Bool(_) => Type::Bool,
        Json::Number(_) => Type::Number,
        Json::String(_) => Type::Text,
        Json::Array(_) => return list(node),
        Json::Object(_) => return record(node),
    };
    Ok((node.value(&kind)?, kind))
}

fn list(node: &Node) -> Read<(Value, Type)> {
    let mut values = Vec::new();
    let mut kind = Type::Null;
    for item in node.items()? {
        let (value, own) = typed(&item)?;
        let mixed = || {
            let problem = item.problem(format!("expected {kind}, as before it in this list, found {own}"));
            problem.advising("a list holds one type; put a text that looks like a number in double quotes")
        };
        kind = joined(&kind, &own).ok_or_else(mixed)?;
        values.push(value);
    }
    Ok((Value::List(values), Type::list_of(kind)))
}

fn record(node: &Node) -> Read<(Value, Type)> {
    let mut values: Vec<(Name, Value)> = Vec::new();
    let mut kinds = Vec::new();
    for (name, member) in node.freely_named()? {
        if values.len() == MAX_MEMBERS {
            let problem = member.problem(format!("the record is over the limit of {MAX_MEMBERS} members"));
            return Err(problem.on_key().advising("use a table"));
        }
        let (value, kind) = typed(&member)?;
        values.push((name.clone(), value));
        kinds.push((name, kind));
    }
    Ok((Value::Record(values.into()), Type::Record(kinds.into())))
}
