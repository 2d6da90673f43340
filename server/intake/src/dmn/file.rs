//! The domain file that a model becomes, and its text.

use lineage_proof::value::Value;

use super::code::{Code, is_word};
use super::term::Kind;
use super::translator::{fresh, word};
use super::{Refusal, Result};

/// So that a check stays within the length that the language allows.
const DECISIONS_IN_A_CHECK: usize = 25;

#[derive(Default)]
pub struct File {
    pub parameters: Vec<Parameter>,
    tables: Vec<(String, Table)>,
    pub values: Vec<(String, Code)>,
    /// The values that are the model's decisions, and could meet an error.
    pub decisions: Vec<String>,
    /// That values are among those that the model allows.
    pub checks: Vec<(String, Code)>,
}

pub struct Parameter {
    pub name: String,
    /// `None` takes any JSON.
    pub kind: Option<Kind>,
    pub is_read: bool,
}

#[derive(Default, PartialEq)]
pub struct Table {
    pub hit: &'static str,
    pub inputs: Vec<Column>,
    pub outputs: Vec<Column>,
    pub rows: Vec<Row>,
    /// Empty, or a value for each output.
    pub default: Vec<Value>,
}

#[derive(PartialEq)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    pub ranking: Vec<Value>,
}

#[derive(PartialEq)]
pub struct Row {
    pub cells: Vec<String>,
    pub outputs: Vec<Value>,
    pub note: String,
}

impl File {
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// Gives the table's name. A knowledge model that is called twice has one table.
    pub fn add_table(&mut self, owner: &str, table: Table) -> String {
        let owner = word(owner);
        let wanted = if owner.to_lowercase().ends_with("table") { owner } else { format!("{owner}_table") };
        let name = fresh(&wanted, |name| self.tables.iter().any(|(own, known)| own == name && *known != table));
        if self.tables.iter().all(|(own, _)| *own != name) {
            self.tables.push((name.clone(), table));
        }
        name
    }

    /// An untyped input whose fields were read is a structure, and so no parameter itself.
    pub fn settle_structures(mut self) -> Result<Self> {
        let names: Vec<String> = self.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let has_fields = |whole: &Parameter| {
            names.iter().any(|name| name.strip_prefix(&whole.name).is_some_and(|field| field.starts_with('.')))
        };
        if let Some(whole) = self.parameters.iter().find(|parameter| parameter.is_read && has_fields(parameter)) {
            return Err(Refusal::new(format!(
                "`{}` is read both whole and by its fields; declare its type",
                whole.name
            )));
        }
        self.parameters.retain(|parameter| parameter.kind.is_some() || !has_fields(parameter));
        Ok(self)
    }

    pub fn print(&self, domain: &str, title: Option<&str>) -> String {
        let mut lines = vec![
            "# Converted from DMN. Mark the inputs that are `personal` before you log it.".to_owned(),
            format!("domain: {}", scalar(domain)),
            "edition: 2".into(),
        ];
        lines.extend(title.map(|title| format!("title: {}", scalar(title))));
        for (position, (name, table)) in self.tables.iter().enumerate() {
            lines.extend((position == 0).then(|| "\ntables:".into()));
            lines.push(format!("  {}:", scalar(name)));
            lines.extend(table.lines().into_iter().map(|line| format!("    {line}")));
        }
        lines.push("\nroles:\n  caller: {can: [decide], audits: true}\n\nintents:\n  decide:".into());
        let parameter = |parameter: &Parameter| {
            let kind = parameter.kind.as_ref().and_then(Kind::declared).unwrap_or("json");
            format!("{}: {{type: {kind}, optional: true}}", scalar(&parameter.name))
        };
        let value = |(name, code): &(String, Code)| format!("{}: {}", scalar(name), expression(code));
        let sections = [
            ("params", self.parameters.iter().map(parameter).collect()),
            ("values", self.values.iter().map(value).collect()),
            ("conditions", self.conditions()),
        ];
        for (key, entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
            lines.push(format!("    {key}:"));
            lines.extend(entries.into_iter().map(|entry| format!("      {entry}")));
        }
        lines.join("\n") + "\n"
    }

    fn conditions(&self) -> Vec<String> {
        let check =
            |name: &str, code: &Code| [format!("- name: {}", scalar(name)), format!("  check: {}", expression(code))];
        let mut lines: Vec<String> = self.checks.iter().flat_map(|(name, code)| check(name, code)).collect();
        for (position, decisions) in self.decisions.chunks(DECISIONS_IN_A_CHECK).enumerate() {
            let name = if position == 0 { "computed".to_owned() } else { format!("computed_{}", position + 1) };
            let tests = decisions.iter().map(|name| Code::name(name).binary("=", &Code::name(name)));
            lines
                .push("# Fails only if one of these met an error, so that its null is not taken for an answer.".into());
            lines.extend(check(&name, &Code::all(tests)));
        }
        lines
    }
}

impl Table {
    fn lines(&self) -> Vec<String> {
        let columns = |columns: &[Column]| columns.iter().map(Column::entry).collect::<Vec<_>>().join(", ");
        let mut lines = vec![
            format!("hit: {}", self.hit),
            format!("inputs: {{{}}}", columns(&self.inputs)),
            format!("outputs: {{{}}}", columns(&self.outputs)),
            if self.rows.is_empty() { "rows: []" } else { "rows:" }.into(),
        ];
        for row in &self.rows {
            let items = row.cells.iter().map(|cell| quoted(cell)).chain(row.outputs.iter().map(literal));
            let words: Vec<_> = row.note.split(|c: char| c.is_whitespace() || is_unprintable(c)).collect();
            let note = if row.note.is_empty() { String::new() } else { format!("  # {}", words.join(" ")) };
            lines.push(format!("  - [{}]{note}", items.collect::<Vec<_>>().join(", ")));
        }
        let named = |(column, value): (&Column, &Value)| format!("{}: {}", scalar(&column.name), literal(value));
        match &self.default[..] {
            [] => {}
            [only] => lines.push(format!("default: {}", literal(only))),
            all => {
                let entries: Vec<_> = self.outputs.iter().zip(all).map(named).collect();
                lines.push(format!("default: {{{}}}", entries.join(", ")));
            }
        }
        lines
    }
}

impl Column {
    fn entry(&self) -> String {
        let name = scalar(&self.name);
        let kind = self.kind.declared().unwrap_or("json");
        let ranking: Vec<_> = self.ranking.iter().map(literal).collect();
        if ranking.is_empty() {
            return format!("{name}: {kind}");
        }
        format!("{name}: {{type: {kind}, values: [{}]}}", ranking.join(", "))
    }
}

/// What YAML forbids, takes for the end of a line, or a terminal would act on.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if is_unprintable(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// A text, without quotes if it is plain words that every YAML reader takes for a text.
fn scalar(text: &str) -> String {
    let is_typed =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&text.to_lowercase().as_str());
    if text.split([' ', '.', '-']).all(is_word) && !is_typed { text.to_owned() } else { quoted(text) }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Text(text) => quoted(text),
        Value::Date(day) => day.to_string(),
        _ => Code::literal(value).text,
    }
}

fn expression(code: &Code) -> String {
    let text = &code.text;
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.contains(|c: char| matches!(c, ':' | '#') || is_unprintable(c))
        && (!is_word(text) || scalar(text) == *text);
    if is_plain { text.clone() } else { quoted(text) }
}
