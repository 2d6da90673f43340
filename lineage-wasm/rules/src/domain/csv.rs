//! Reads a table's rows from CSV, as spreadsheets save it. What could mean two things is refused.

use lineage_proof::value::Type;
use serde_json::Value as Json;

use super::Problem;
use crate::language::{Column, Table, typed};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header may have a title above it.
const HEADER_WITHIN: usize = 20;
/// Columns that are for people, and are not logged.
const NOTES: [&str; 5] = ["note", "comment", "remark", "description", "annotation"];

/// Line and column, from 1.
type Position = (usize, usize);

/// A row as a domain file would hold it, with the place of each cell.
pub(super) struct CsvRow {
    pub cells: Vec<Json>,
    pub positions: Vec<Position>,
}

/// One record of the file that is not blank.
struct Line {
    number: usize,
    fields: Vec<Field>,
}

#[derive(Clone)]
struct Field {
    text: String,
    position: Position,
}

pub(super) fn rows(table: &Table, text: &str) -> Result<Vec<CsvRow>, Problem> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let columns: Vec<_> = table.inputs.iter().chain(&table.outputs).collect();
    let (separator, header_at) = find_header(&text, &columns);
    let mut lines = lines(&text, separator).skip(header_at);
    let header = lines.next().ok_or_else(|| problem((1, 1), "the file is empty", &header_advice(&columns)))?;
    let places = places(&header, &columns)?;
    let has_open_quote = text.matches('"').count() % 2 == 1;
    let mut rows: Vec<Vec<Field>> = Vec::new();
    for line in lines {
        let texts = || line.fields.iter().map(|field| &field.text);
        let is_comment = line.fields[0].text.starts_with('#') && texts().skip(1).all(String::is_empty);
        if !is_comment && !texts().eq(header.fields.iter().map(|field| &field.text)) {
            rows.push(cells_of(&line, &header, &places, has_open_quote)?);
        }
    }
    if rows.is_empty() {
        return Err(problem((header.number, 1), "no row follows the header", "add the table's rows"));
    }
    let marks = Marks::of(&rows, table, separator);
    let read = |row: &Vec<Field>| {
        let fields = row.iter().zip(&columns).enumerate();
        let cells = fields.map(|(at, (field, column))| cell(field, column, at < table.inputs.len(), &marks));
        let positions = row.iter().map(|field| field.position).collect();
        Ok(CsvRow { cells: cells.collect::<Result<_, _>>()?, positions })
    };
    rows.iter().map(read).collect()
}

fn problem(position: Position, message: impl Into<String>, advice: &str) -> Problem {
    Problem::at("", message).advising(advice).at_position(position)
}

fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut number = 1;
    let mut counted = 0;
    // Reading cannot fail: the text is in memory and is UTF-8, and records may differ in length.
    let lines = reader.into_records().flatten().map(move |record| {
        let rest = text.get(record.position().map_or(0, |position| position.byte() as usize)..).unwrap_or_default();
        let rest = rest.trim_start_matches('\n');
        let start = text.len() - rest.len();
        number += text[counted..start].matches('\n').count();
        counted = start;
        let mut rest = rest.lines().next().unwrap_or_default();
        let mut column = 1;
        let fields = record.iter().map(|field| {
            let (before, after) =
                rest.split_once(field.trim().lines().next().unwrap_or_default()).unwrap_or(("", rest));
            let position = (number, column + before.chars().count());
            column += rest[..rest.len() - after.len()].chars().count();
            rest = after;
            Field { text: field.trim().to_owned(), position }
        });
        Line { number, fields: fields.collect() }
    });
    lines.filter(|line| line.fields.iter().any(|field| !field.text.is_empty()))
}

/// A name without its case, spaces and punctuation.
fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a header's field is a column's name, or its label in any language.
fn heads(field: &Field, column: &Column) -> bool {
    let own = plain(&field.text);
    let labels = column.label.0.iter().map(|(_, label)| label.as_str());
    field.text == column.name || labels.chain([column.name.as_str()]).any(|name| !own.is_empty() && plain(name) == own)
}

/// The separator and the line under which the most columns are named.
fn find_header(text: &str, columns: &[&Column]) -> (u8, usize) {
    let mut best = (0, b',', 0);
    for separator in SEPARATORS {
        for (at, line) in lines(text, separator).take(HEADER_WITHIN).enumerate() {
            let named = columns.iter().filter(|column| line.fields.iter().any(|field| heads(field, column))).count();
            if named > best.0 {
                best = (named, separator, at);
            }
        }
    }
    (best.1, best.2)
}

fn header_advice(columns: &[&Column]) -> String {
    let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
    format!("start the file with the line: {}", names.join(","))
}

/// Which field holds each column. An input and an output of one name are taken in that order.
fn places(header: &Line, columns: &[&Column]) -> Result<Vec<usize>, Problem> {
    let mut places = Vec::new();
    for column in columns {
        let mut free = header.fields.iter().enumerate().filter(|(at, _)| !places.contains(at));
        let exact = free.clone().find(|(_, field)| field.text == column.name);
        let Some((at, _)) = exact.or_else(|| free.find(|(_, field)| heads(field, column))) else {
            let message = format!("the header has no column `{}`", column.name);
            return Err(problem((header.number, 1), message, &header_advice(columns)));
        };
        places.push(at);
    }
    let others = header.fields.iter().enumerate().filter(|(at, _)| !places.contains(at));
    match others.map(|(_, field)| field).find(|field| !field.text.is_empty() && !is_note(field)) {
        Some(field) => {
            let is_repeated = columns.iter().any(|column| heads(field, column));
            let fault = if is_repeated { "stands twice" } else { "is no input or output of the table" };
            let advice = "remove it, or start its name with # if it holds notes";
            Err(problem(field.position, format!("the column {:?} {fault}", field.text), advice))
        }
        None => Ok(places),
    }
}

fn is_note(header: &Field) -> bool {
    header.text.starts_with('#') || NOTES.contains(&plain(&header.text).trim_end_matches('s'))
}

/// A line's fields, in the order of the table's columns.
fn cells_of(line: &Line, header: &Line, places: &[usize], has_open_quote: bool) -> Result<Vec<Field>, Problem> {
    for (at, field) in line.fields.iter().enumerate() {
        let is_note = !places.contains(&at) && header.fields.get(at).is_some_and(is_note);
        if field.text.contains('\n') && (has_open_quote || !is_note) {
            return Err(problem(field.position, "this cell runs over several lines", "close its double quote"));
        }
        if let Some(unseen) = field.text.chars().find(|c| c.is_control() && !c.is_whitespace() && !is_note) {
            return Err(problem(
                field.position,
                format!("this cell holds the character {unseen:?}"),
                "retype the cell",
            ));
        }
        if !field.text.is_empty() && !is_note && !places.contains(&at) {
            let advice = "put a cell that holds the separator in double quotes";
            return Err(problem(field.position, "this cell is under no column of the header", advice));
        }
    }
    let cells: Option<_> = places.iter().map(|at| line.fields.get(*at).cloned()).collect();
    cells.ok_or_else(|| {
        let message = format!("expected {} cells in this row, found {}", header.fields.len(), line.fields.len());
        problem((line.number, 1), message, "give every column a cell")
    })
}

/// A point or a comma between two digits.
struct Mark {
    sign: char,
    /// Its byte in the cell.
    at: usize,
    /// Whether it could also separate thousands, or the items of a list.
    is_doubtful: bool,
}

fn marks_in(text: &str, is_input: bool) -> impl Iterator<Item = Mark> {
    let is_digit = |c: char| c.is_ascii_digit();
    text.char_indices().filter(|(_, c)| matches!(c, '.' | ',')).filter_map(move |(at, sign)| {
        let whole = &text[text[..at].trim_end_matches(is_digit).len()..at];
        let places = text[at + 1..].chars().take_while(|c| is_digit(*c)).count();
        let may_group = whole.len() <= 3 && !whole.starts_with('0') && places == 3;
        let may_list = sign == ',' && is_input && !text.contains(['<', '>', '≤', '≥']) && !text.contains("..");
        (!whole.is_empty() && places > 0).then_some(Mark { sign, at, is_doubtful: may_group || may_list })
    })
}

/// The decimal mark of a file: the point if commas separate its cells, or else the first that is beyond doubt.
struct Marks {
    decimal: Option<char>,
}

impl Marks {
    fn of(rows: &[Vec<Field>], table: &Table, separator: u8) -> Self {
        let columns = table.inputs.iter().map(|input| (input, true));
        let columns = columns.chain(table.outputs.iter().map(|output| (output, false)));
        let cells = rows.iter().flat_map(|row| row.iter().zip(columns.clone()));
        let numbers = cells.filter(|(_, (column, _))| column.kind == Type::Number);
        let mut marks = numbers.flat_map(|(field, (_, is_input))| marks_in(&field.text, is_input));
        let decimal = if separator == b',' { Some('.') } else { marks.find(|mark| !mark.is_doubtful).map(|m| m.sign) };
        Self { decimal }
    }

    /// The cell with a point for each decimal mark.
    fn pointed(&self, field: &Field, is_input: bool) -> Result<String, Problem> {
        let mut text = field.text.clone();
        for mark in marks_in(&field.text, is_input) {
            if Some(mark.sign) != self.decimal {
                let sign = if mark.sign == ',' { "comma" } else { "point" };
                let message = format!("the {sign} in {:?} could be read in more than one way", field.text);
                let advice = "write numbers as 1500 and 0.35, with no thousands separator, and a list as 1, 2";
                return Err(problem(field.position, message, advice));
            }
            text.replace_range(mark.at..=mark.at, ".");
        }
        Ok(text)
    }
}

/// An input stays text, to be parsed with the rest of the domain. An output becomes a value.
fn cell(field: &Field, column: &Column, is_input: bool, marks: &Marks) -> Result<Json, Problem> {
    let text = match (&column.kind, field.text.to_lowercase().as_str()) {
        (Type::Number, _) => marks.pointed(field, is_input)?,
        (Type::Bool, "true" | "yes" | "y" | "1") => "true".into(),
        (Type::Bool, "false" | "no" | "n" | "0") => "false".into(),
        _ => field.text.clone(),
    };
    match &column.kind {
        _ if is_input => Ok(text.into()),
        _ if text.is_empty() || text.eq_ignore_ascii_case("null") => Ok(Json::Null),
        Type::List => Ok(text.split(',').map(str::trim).collect()),
        kind => typed(&text, kind).map(|value| value.to_json()).map_err(|message| {
            let advice = format!("write a plain {kind} with no unit, or leave the cell empty for null");
            problem(field.position, format!("`{}`: {message}", column.name), &advice)
        }),
    }
}
