//! Reads a cell as the type that its use needs. What could mean two things is settled by its column, or refused.

mod list;
mod number;
mod time;

use std::cell::{Cell, LazyCell, RefCell};

use lineage_proof::value::{Set, Type, Value};
pub use list::{searchable, split};
use serde_json::Value as Json;

use super::column::{ColumnPath, label};
use super::spelling::{Spelling, shown};
use super::survey::{Habits, Survey};

/// How databases and data tools write an absent value. Only in a text can these mean anything else.
const NULLS: [&str; 9] = ["", "\\N", "NULL", "null", "NA", "N/A", "n/a", "0000-00-00", "0000-00-00 00:00:00"];
/// Access writes true as -1, and a spreadsheet writes it in its user's language.
const TRUE: &str = "true t yes y on 1 1.0 -1 wahr ja vrai oui verdadero sí vero verdadeiro sim waar";
const FALSE: &str = "false f no n off 0 0.0 falsch nein faux non falso não onwaar nee";

/// Reads the cells of one file.
pub struct CellReader<'a> {
    spelling: Spelling,
    /// Spreadsheets put semicolons between cells where the decimal mark is a comma.
    has_semicolons: bool,
    /// Taken when the first cell needs it.
    survey: LazyCell<Survey, Box<dyn FnOnce() -> Survey + 'a>>,
    noted: RefCell<Set<(String, &'static str)>>,
    notes: RefCell<Vec<String>>,
    reads_as_first_release: Cell<bool>,
    has_corrected: Cell<bool>,
    has_guessed: Cell<bool>,
}

impl<'a> CellReader<'a> {
    pub fn new(spelling: Spelling, has_semicolons: bool, survey: Box<dyn FnOnce() -> Survey + 'a>) -> Self {
        Self {
            spelling,
            has_semicolons,
            survey: LazyCell::new(survey),
            noted: RefCell::default(),
            notes: RefCell::default(),
            reads_as_first_release: Cell::new(false),
            has_corrected: Cell::new(false),
            has_guessed: Cell::new(false),
        }
    }

    /// `source` is the cell's column, or those that it was made from.
    pub fn read(&self, cell: &Json, kind: &Type, source: &[ColumnPath]) -> Result<Value, String> {
        let value = match (cell, kind) {
            (Json::Null, _) => Ok(Value::Null),
            (Json::String(text), _) => self.text(text, kind, source),
            (Json::Number(digits), Type::Number | Type::Duration) => {
                self.decimal(digits.as_str(), source).map(Value::Number)
            }
            (Json::Number(digits), Type::Text | Type::Reference(_) | Type::Time | Type::Date | Type::Bool) => {
                self.text(digits.as_str(), kind, source)
            }
            (Json::Bool(flag), Type::Text) => Ok(Value::text(flag.to_string())),
            (Json::Array(items), _) if kind.item().is_some() => list::of_json(items, kind),
            (_, Type::Open) => Value::from_json(cell, &Type::Json),
            _ => Value::from_json(cell, kind),
        };
        value.map_err(|message| format!("{}: {message}", label(source)))
    }

    fn text(&self, text: &str, kind: &Type, source: &[ColumnPath]) -> Result<Value, String> {
        let trimmed = text.trim();
        match kind {
            Type::Number | Type::Duration | Type::Bool | Type::Time | Type::Date if NULLS.contains(&trimmed) => {
                Ok(Value::Null)
            }
            Type::Number => self.number(trimmed, source).map(Value::Number),
            Type::Duration => self.duration(trimmed, source).map(Value::Number),
            Type::Time => self.time(trimmed, source).map(Value::Time),
            Type::Date => self.date(trimmed, source).map(Value::Date),
            Type::Bool => boolean(trimmed).map(Value::Bool),
            _ => {
                self.doubt(text, source);
                if kind.item().is_some() { self.list(text, kind) } else { Ok(Value::text(text)) }
            }
        }
    }

    /// Tells of a text that its writer may not have meant as one.
    fn doubt(&self, text: &str, source: &[ColumnPath]) {
        if matches!(text, "NULL" | "\\N") {
            self.note(source, "null", || format!("{text} is kept as text; if it means no value, pass --null '{text}'"));
        } else if text.len() > 1 && text.starts_with('"') && text.ends_with('"') {
            let cause = "in CSV, they are text after a space, or if a quote between them is not doubled";
            self.note(source, "quotes", || format!("{} is kept with its quotes; {cause}", shown(text)));
        } else if text.contains("E+") && text.replace(',', ".").parse::<f64>().is_ok() {
            let cause = "a spreadsheet shortens a long number so, and its last digits are then lost";
            self.note(source, "exponent", || format!("{} is kept as text; {cause}", shown(text)));
        }
    }

    fn habits(&self, source: &[ColumnPath]) -> Habits {
        self.survey.habits(source)
    }

    /// Tells the user of a guess or a loss, once for each column and topic.
    pub fn note(&self, source: &[ColumnPath], topic: &'static str, words: impl FnOnce() -> String) {
        let label = label(source);
        if !self.reads_as_first_release.get() && self.noted.borrow_mut().insert((label.clone(), topic)) {
            self.notes.borrow_mut().push(format!("{label}: {}", words()));
        }
    }

    pub fn take_notes(&self) -> Vec<String> {
        self.notes.take()
    }

    /// Asked where release 0.1.0 misread a cell. False while its reading is being rebuilt.
    pub fn corrects(&self) -> bool {
        self.has_corrected.set(true);
        !self.reads_as_first_release.get()
    }

    /// Whether a decimal mark was guessed in the latest row.
    pub fn has_guessed(&self) -> bool {
        self.has_guessed.get()
    }

    /// What `read` gives, and what it gave in release 0.1.0 if that may differ. `misread` is the row as that release split it.
    pub fn both_readings<T>(
        &self,
        row: &Json,
        misread: Option<&Json>,
        mut read: impl FnMut(&Json) -> T,
    ) -> (T, Option<T>) {
        self.has_corrected.set(misread.is_some());
        self.has_guessed.set(false);
        let current = read(row);
        self.reads_as_first_release.set(true);
        let earlier = self.has_corrected.get().then(|| read(misread.unwrap_or(row)));
        self.reads_as_first_release.set(false);
        (current, earlier)
    }
}

fn boolean(text: &str) -> Result<bool, String> {
    let word = text.to_lowercase();
    let found =
        [(TRUE, true), (FALSE, false)].into_iter().find(|(words, _)| words.split(' ').any(|known| known == word));
    found.map(|(_, flag)| flag).ok_or_else(|| format!("expected true, false, yes, no, 1 or 0, found {}", shown(text)))
}
