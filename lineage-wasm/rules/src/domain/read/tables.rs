//! Reads decision tables.

use std::sync::Arc;

use lineage_proof::value::{Name, Type, Value};
use serde_json::Value as Json;

use super::node::{Node, Read};
use crate::language::{Cell, Column, Edition, Fold, Function, Hit, Table, TableRow};

const MAX_COLUMNS: usize = 64;
const TYPES: [(&str, Type); 6] = [
    ("text", Type::Text),
    ("number", Type::Number),
    ("bool", Type::Bool),
    ("date", Type::Date),
    ("time", Type::Time),
    ("list", Type::List),
];

/// A logged version holds null for a table that only secret rules use, and for the rows of a secret one.
pub(super) fn tables(root: &Node, logged: bool) -> Read<Vec<Arc<Table>>> {
    let nodes = root.get("tables").freely_named()?.into_iter().filter(|(_, node)| !(logged && node.is_absent()));
    nodes.map(|(name, node)| table(name, &node, logged).map(Arc::new)).collect()
}

/// The tables of a definition whose `rows` name a file, each with that name.
#[cfg(feature = "yaml")]
pub(in crate::domain) fn in_files(definition: &Json) -> Read<Vec<(Table, String)>> {
    let root = Node { json: definition, pointer: String::new() };
    super::edition(&root)?;
    let mut tables = Vec::new();
    for (name, node) in root.get("tables").freely_named()? {
        if let Some(file) = node.get("rows").json.as_str() {
            tables.push((heading(name, &node)?, file.to_owned()));
        }
    }
    Ok(tables)
}

fn table(name: Name, node: &Node, logged: bool) -> Read<Table> {
    let mut table = heading(name, node)?;
    if logged && node.get("rows").is_absent() {
        return Ok(table);
    }
    let rows = node.need("rows")?;
    if let Some(file) = rows.json.as_str() {
        let problem = rows.problem(format!("the rows are in the file {file:?}, which is not at hand here"));
        return Err(problem.advising("write the rows out, or use `lineage domain add` where that file is"));
    }
    let rows: Vec<_> = rows.items()?.iter().map(|node| row(&table, node)).collect::<Read<_>>()?;
    table.size = rows.iter().map(|row| 1 + row.cells.iter().map(Cell::size).sum::<usize>()).sum();
    table.rows = Some(rows);
    table.default = default(&table, &node.get("default"))?;
    Ok(table)
}

/// A table without its rows and its default.
fn heading(name: Name, node: &Node) -> Read<Table> {
    node.only(&["label", "hit", "inputs", "outputs", "rows", "default", "secret"])?;
    let is_function = Function::spelled(&name).is_some_and(|function| function.edition() == Edition::One);
    if is_function || Fold::spelled(&name).is_some() {
        return Err(node.problem(format!("`{name}` is a function")).on_key().advising("rename the table"));
    }
    let policies: Vec<_> = Hit::ALL.iter().map(|hit| hit.spelling()).collect();
    let hit = node.get("hit").optional(|node| node.one_of("hit policy", &policies))?;
    let table = Table {
        name,
        label: node.get("label").text()?,
        hit: hit.and_then(|hit| Hit::spelled(&hit)).unwrap_or(Hit::Unique),
        inputs: columns(&node.need("inputs")?, &["type", "label", "unit"])?,
        outputs: columns(&node.need("outputs")?, &["type", "label", "unit", "values"])?,
        rows: None,
        default: Value::Null,
        secret: node.flag("secret")?,
        size: 0,
    };
    if let Some(list) = table.inputs.iter().find(|input| input.kind == Type::List) {
        let problem = node.get("inputs").get(&list.name).problem("an input cannot be a list");
        return Err(problem.advising("pass one item, or a test such as 'a' in list"));
    }
    let kind = table.row_kind();
    let advice = match table.hit {
        _ if table.outputs.is_empty() => "add an output, such as {rate: number}",
        Hit::Sum if kind != Type::Number => "`sum` needs one output, a number",
        Hit::Min | Hit::Max if !matches!(kind, Type::Number | Type::Date | Type::Time | Type::Text) => {
            "`min` and `max` need one output: a number, a date, a time or a text"
        }
        // The ranks are withheld with the rows.
        _ if node.get("rows").is_absent() => return Ok(table),
        Hit::Priority | Hit::OutputOrder if table.outputs.iter().all(|output| output.values.is_empty()) => {
            "rank an output with `values: [first, second, …]`"
        }
        _ => return Ok(table),
    };
    let message = format!("these outputs do not suit the hit policy `{}`", table.hit.spelling());
    Err(node.get("outputs").problem(message).on_key().advising(advice))
}

fn columns(node: &Node, keys: &[&str]) -> Read<Vec<Column>> {
    let nodes = node.freely_named()?;
    if nodes.len() > MAX_COLUMNS {
        let problem = node.problem(format!("there are more columns than the limit of {MAX_COLUMNS}"));
        return Err(problem.on_key().advising("split the table"));
    }
    nodes.into_iter().map(|(name, node)| column(name, &node, keys)).collect()
}

/// A type alone, or a mapping with `keys`.
fn column(name: Name, node: &Node, keys: &[&str]) -> Read<Column> {
    let kind = if node.json.is_string() { node.clone() } else { node.only(keys)?.need("type")? };
    let word = kind.one_of("type of column", &TYPES.map(|(word, _)| word))?;
    let kind = TYPES.into_iter().find(|(known, _)| word == *known).map_or(Type::Text, |(_, kind)| kind);
    Ok(Column {
        name,
        label: node.get("label").text()?,
        unit: node.get("unit").optional(Node::name)?,
        values: node.get("values").items()?.iter().map(|item| item.value(&kind)).collect::<Read<_>>()?,
        kind,
    })
}

fn row(table: &Table, node: &Node) -> Read<TableRow> {
    let items = node.items()?;
    let columns = table.inputs.iter().chain(&table.outputs);
    if items.len() != columns.clone().count() {
        let names: Vec<_> = columns.map(|column| column.name.as_str()).collect();
        let message = format!("expected {} cells in this row, found {}", names.len(), items.len());
        let advice = format!("write [{}], with a cell that holds a comma or a bracket in quotes", names.join(", "));
        return Err(node.problem(message).suggesting(advice));
    }
    let (inputs, outputs) = items.split_at(table.inputs.len());
    let cells = inputs.iter().zip(&table.inputs).map(|(node, input)| node.cell(&input.kind)).collect::<Read<_>>()?;
    let mut values = Vec::new();
    let mut rank = Vec::new();
    for (node, output) in outputs.iter().zip(&table.outputs) {
        let value = node.value(&output.kind)?;
        let position = output.values.iter().position(|listed| *listed == value);
        if position.is_none() && !output.values.is_empty() && !value.is_null() {
            let problem = node.problem(format!("{} is not among the `values` of `{}`", node.json, output.name));
            return Err(problem.advising("correct it, or list it there"));
        }
        rank.push(position.unwrap_or(output.values.len()));
        values.push(value);
    }
    Ok(TableRow { cells, result: result(table, values), rank })
}

/// The one output, or a record of them all.
fn result(table: &Table, mut values: Vec<Value>) -> Value {
    if values.len() == 1 {
        return values.remove(0);
    }
    Value::Record(table.outputs.iter().map(|output| output.name.clone()).zip(values).collect())
}

/// As it is written: under a policy that collects, a list of results is a list, and one result is not.
fn default(table: &Table, node: &Node) -> Read<Value> {
    let is_one = |item: &Json| match &table.outputs[..] {
        [only] => only.kind != Type::List || item.is_array(),
        _ => item.is_array() || item.is_object(),
    };
    match node.json {
        Json::Null => Ok(Value::Null),
        _ if table.hit == Hit::Count => node.value(&Type::Number),
        Json::Array(items) if table.hit.gives_list() && items.iter().all(is_one) => {
            node.items()?.iter().map(|item| one_result(table, item)).collect::<Read<_>>().map(Value::List)
        }
        _ => one_result(table, node),
    }
}

/// A value, or for several outputs a mapping or a list of them.
fn one_result(table: &Table, node: &Node) -> Read<Value> {
    let names: Vec<_> = table.outputs.iter().map(|output| output.name.as_str()).collect();
    let nodes = match node.json {
        _ if names.len() == 1 => vec![node.clone()],
        Json::Object(_) => node.only(&names).map(|node| names.iter().map(|name| node.get(name)).collect())?,
        Json::Array(items) if items.len() == names.len() => node.items()?,
        _ => {
            let problem = node.problem("expected a value for each output");
            return Err(problem.suggesting(format!("write {{{}: …}}", names.join(": …, "))));
        }
    };
    let values = nodes.iter().zip(&table.outputs).map(|(node, output)| node.value(&output.kind));
    Ok(result(table, values.collect::<Read<_>>()?))
}
