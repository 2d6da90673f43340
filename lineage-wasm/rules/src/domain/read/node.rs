//! A value in the definition that knows its place, so that every refusal can name it.

use lineage_proof::value::{Name, Type, Value};
use serde_json::Value as Json;

use crate::domain::{Localised, Piece, Problem, Template, Text};
use crate::language::{Cell, Rule, RuleError, Scope, suggest};

pub type Read<T> = Result<T, Problem>;

const MAX_NAME: usize = 128;

pub fn pointer_to(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

#[derive(Clone)]
pub struct Node<'a> {
    pub json: &'a Json,
    pub pointer: String,
}

impl<'a> Node<'a> {
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::at(&self.pointer, message)
    }

    pub fn is_absent(&self) -> bool {
        self.json.is_null()
    }

    /// A missing key reads as null.
    pub fn get(&self, key: &str) -> Self {
        Self { json: self.json.get(key).unwrap_or(&Json::Null), pointer: pointer_to(&self.pointer, key) }
    }

    pub fn need(&self, key: &str) -> Read<Self> {
        let missing = || self.problem(format!("`{key}` is missing")).advising(&format!("add `{key}: …` here"));
        Some(self.get(key)).filter(|node| !node.is_absent()).ok_or_else(missing)
    }

    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Read<T>) -> Read<Option<T>> {
        if self.is_absent() { Ok(None) } else { read(self).map(Some) }
    }

    pub fn entries(&self) -> Read<Vec<(&'a str, Self)>> {
        match self.json {
            Json::Null => Ok(Vec::new()),
            Json::Object(map) => Ok(map.keys().map(|key| (key.as_str(), self.get(key))).collect()),
            _ => Err(self.problem("expected keys with values").advising("write `key: value` lines, or {key: value}")),
        }
    }

    /// The entries of a mapping whose keys are names that rules can use.
    pub fn named(&self) -> Read<Vec<(Name, Self)>> {
        self.named_with("_-")
    }

    /// `marks` may stand in a name, besides letters and digits.
    pub fn named_with(&self, marks: &str) -> Read<Vec<(Name, Self)>> {
        let named = self.entries()?.into_iter().map(|(key, node)| {
            let word = key.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && key.chars().all(|c| c.is_alphanumeric() || marks.contains(c));
            if word && key.len() <= MAX_NAME {
                return Ok((key.into(), node));
            }
            Err(node
                .problem(format!("{key:?} cannot be a name"))
                .on_key()
                .advising("use letters, digits and _, and start with a letter"))
        });
        named.collect()
    }

    /// The entries of a mapping whose keys are any names that backticks can quote.
    pub fn freely_named(&self) -> Read<Vec<(Name, Self)>> {
        let named = self.entries()?.into_iter().map(|(key, node)| {
            let is_unquotable = |c: char| c == '`' || c.is_control();
            if key.trim().is_empty() || key.len() > MAX_NAME || key.contains(is_unquotable) {
                let advice = format!("use 1 to {MAX_NAME} bytes, with no backtick or control character");
                return Err(node.problem(format!("{key:?} cannot be a name")).on_key().suggesting(advice));
            }
            Ok((key.into(), node))
        });
        named.collect()
    }

    /// Refuses any key but these.
    pub fn only(&self, known: &[&str]) -> Read<&Self> {
        match self.entries()?.into_iter().find(|(key, _)| !known.contains(key)) {
            Some((key, node)) if node.is_absent() && key.contains(' ') => Err(node
                .problem(format!("unknown key `{key}`"))
                .on_key()
                .advising("inside {…}, quote a value that holds a comma")),
            Some((key, node)) => Err(node
                .problem(format!("unknown key `{key}`"))
                .on_key()
                .suggesting(suggest(key, known.iter().copied()))),
            None => Ok(self),
        }
    }

    pub fn items(&self) -> Read<Vec<Self>> {
        match self.json {
            Json::Null => Ok(Vec::new()),
            Json::Array(items) => Ok(items
                .iter()
                .zip(0..)
                .map(|(json, at)| Self { json, pointer: format!("{}/{at}", self.pointer) })
                .collect()),
            _ => Err(self.problem("expected a list").advising("write [a, b], or a line starting with `- ` for each")),
        }
    }

    pub fn string(&self) -> Read<String> {
        match self.json {
            Json::String(text) => Ok(text.clone()),
            Json::Number(number) => Ok(number.to_string()),
            _ => Err(self.problem("expected text").advising("put it in double quotes")),
        }
    }

    pub fn name(&self) -> Read<Name> {
        let name = self.string()?;
        if name.is_empty() || name.len() > MAX_NAME || name.contains(char::is_control) {
            return Err(self
                .problem(format!("expected a name of 1 to {MAX_NAME} bytes"))
                .advising("use one short word"));
        }
        Ok(name.into())
    }

    /// A name that must be among `known`.
    pub fn one_of(&self, what: &str, known: &[&str]) -> Read<Name> {
        let name = self.name()?;
        if known.contains(&name.as_str()) {
            return Ok(name);
        }
        let suggestion = suggest(&name, known.iter().copied()).unwrap_or_else(|| format!("declare the {what} first"));
        Err(self.problem(format!("there is no {what} `{name}`")).suggesting(suggestion))
    }

    pub fn some_of(&self, what: &str, known: &[&str]) -> Read<Vec<Name>> {
        self.items()?.iter().map(|item| item.one_of(what, known)).collect()
    }

    pub fn flag(&self, key: &str) -> Read<bool> {
        let node = self.get(key);
        let flag = node.json.as_bool().or(node.is_absent().then_some(false));
        flag.ok_or_else(|| {
            node.problem(format!("`{key}` is neither true nor false")).advising("write true or false, without quotes")
        })
    }

    fn localised<T>(&self, read: impl Fn(&Self) -> Read<T>) -> Read<Localised<T>> {
        if !self.json.is_object() {
            return Ok(Localised(self.optional(read)?.map(|words| (Name::default(), words)).into_iter().collect()));
        }
        let languages = self.entries()?.into_iter().map(|(tag, node)| {
            let primary = tag.split('-').next().unwrap_or_default();
            if node.is_absent()
                || !(2..=3).contains(&primary.len())
                || !primary.bytes().all(|byte| byte.is_ascii_lowercase())
            {
                let advice = "write {en: …, de: …}, or quote a text that starts with a brace";
                return Err(node.problem(format!("`{tag}` is not a language with a text")).on_key().advising(advice));
            }
            Ok((tag.into(), read(&node)?))
        });
        languages.collect::<Read<_>>().map(Localised)
    }

    pub fn text(&self) -> Read<Text> {
        self.localised(Self::string)
    }

    fn rule_problem(&self, start: usize, error: RuleError) -> Problem {
        let advice = error.suggestion.as_deref().unwrap_or("see docs/domains.md for the forms of an expression");
        self.problem(&error.message).advising(advice).at_byte(start + error.offset)
    }

    pub fn rule(&self, scope: &Scope, expected: &Type) -> Read<Rule> {
        let source = match self.json {
            Json::String(source) => source.clone(),
            Json::Array(_) | Json::Object(_) => {
                return Err(self.problem("expected an expression").advising("quote it; a list reads \"['a', 'b']\""));
            }
            scalar => scalar.to_string(),
        };
        scope.compile(source.trim_end(), Some(expected)).map_err(|error| self.rule_problem(0, error))
    }

    /// A value that stands as it is, and is no expression.
    pub fn value(&self, kind: &Type) -> Read<Value> {
        match (self.json, kind) {
            (Json::Number(_) | Json::Bool(_), Type::Text) => Ok(Value::text(self.json.to_string())),
            _ => Value::from_json(self.json, kind)
                .map_err(|message| self.problem(message).suggesting(format!("write a value of type {kind}"))),
        }
    }

    /// An input cell of a table or a scorecard.
    pub fn cell(&self, kind: &Type) -> Read<Cell> {
        let spelled = |json: &Json| json.as_str().map_or_else(|| json.to_string(), str::to_owned);
        let source = match self.json {
            Json::Object(_) => return Err(self.problem("expected a cell").advising("put it in double quotes")),
            Json::Array(items) if items.iter().any(|item| item.is_array() || item.is_object()) => {
                return Err(self.problem("expected a cell").advising("put it in double quotes"));
            }
            Json::Array(items) => match &items[..] {
                // Without quotes, YAML reads [5..10] as a list of one text.
                [Json::String(range)] if range.contains("..") => format!("[{range}]"),
                _ => {
                    let quoted = |item: &Json| match item {
                        Json::String(text) if *kind == Type::Text && text.contains(',') => {
                            format!("'{}'", text.replace('\'', "''"))
                        }
                        _ => spelled(item),
                    };
                    items.iter().map(quoted).collect::<Vec<_>>().join(", ")
                }
            },
            scalar => spelled(scalar),
        };
        Cell::parse(&source, kind).map_err(|error| self.rule_problem(0, error))
    }

    /// `{{` and `}}` stand for braces.
    pub fn template(&self, scope: &Scope) -> Read<Template> {
        self.localised(|node| {
            let (text, mut pieces) = (node.string()?, Vec::new());
            let mut rest = text.trim_end();
            while let Some((words, after)) = rest.split_once('{') {
                pieces.push(Piece::Words(words.replace("}}", "}")));
                if let Some(after) = after.strip_prefix('{') {
                    pieces.push(Piece::Words("{".into()));
                    rest = after;
                    continue;
                }
                let start = text.trim_end().len() - after.len();
                let unclosed = || {
                    node.problem("this { is never closed").advising("add }, or write {{ for a brace").at_byte(start - 1)
                };
                let (source, after) = after.split_once('}').ok_or_else(unclosed)?;
                pieces.push(Piece::Hole(scope.compile(source, None).map_err(|error| node.rule_problem(start, error))?));
                rest = after;
            }
            pieces.push(Piece::Words(rest.replace("}}", "}")));
            Ok(pieces)
        })
    }
}
