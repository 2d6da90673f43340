//! Reads one sheet of an .xlsx workbook, a row at a time.

use std::fs::File;
use std::io::{BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc::sync_channel;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use jiff::civil;
use lineage_ledger::error::bad_request;
use lineage_rules::language::suggest;
use serde_json::Value as Json;

use super::header::{HEAD_ROWS, Header, Layout, Picker, trim};
use super::moment::{SerialEpoch, from_serial, serial_span};
use super::{ColumnPath, Rows};

/// A workbook keeps its distinct texts in one table, which is held in memory. So are its styles.
const MAX_HELD_BYTES: u64 = 256 << 20;
/// The format's own limit.
const MAX_COLUMNS: usize = 16_384;
const ROWS_AHEAD: usize = 64;
/// A spreadsheet keeps 15 digits of a number.
const FIRST_INEXACT: f64 = 1e15;

type Workbook = Xlsx<BufReader<File>>;

#[derive(Clone, Default)]
struct Cell {
    text: String,
    kind: CellKind,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum CellKind {
    #[default]
    Text,
    /// A number or a bool, whose text is JSON.
    Plain,
    LongNumber,
    /// With what is wrong.
    Unreadable(&'static str),
}

enum Message {
    Row(usize, Vec<Cell>),
    End(Result<(), String>),
}

pub fn is_archive(file: &Path) -> bool {
    let mut start = [0; 4];
    file.is_file()
        && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"PK\x03\x04"
}

/// Each row that holds data, as an object of `columns`. Numbers and bools keep their types, and dates become ISO 8601.
pub fn rows<'a>(
    file: &Path,
    sheet: Option<&str>,
    layout: &Layout,
    columns: &[ColumnPath],
    tell: &'a dyn Fn(usize, String),
) -> Result<Rows<'a>, String> {
    let mut workbook = open(file)?;
    let (sheet, header) = choose_sheet(&mut workbook, sheet, layout, columns)?;
    let picker =
        Picker::new(header, columns, layout.clone()).map_err(|problem| format!("sheet {sheet:?}: {problem}"))?;
    // The reader of cells borrows its workbook, so both live on a thread. It ends when its rows are no longer wanted.
    let (sender, messages) = sync_channel(ROWS_AHEAD);
    std::thread::spawn(move || {
        let outcome = each_row(&mut workbook, &sheet, |number, cells| match sender.send(Message::Row(number, cells)) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        });
        _ = sender.send(Message::End(outcome));
    });
    let (mut read, mut last, mut has_ended) = (0, 0, false);
    let has_told = std::cell::Cell::new(false);
    Ok(Box::new(std::iter::from_fn(move || {
        while !has_ended {
            let (number, mut cells) = match messages.recv().unwrap_or(Message::End(Err("the sheet is damaged".into())))
            {
                Message::Row(number, cells) => (number, cells),
                Message::End(outcome) => {
                    has_ended = true;
                    return outcome
                        .err()
                        .map(|cause| (last + 1, Err(bad_request(format!("{cause}; the rest was not read")))));
                }
            };
            (read, last) = (read + 1, number);
            // What stands beside the table is no part of it.
            cells.resize(picker.header.names.len(), Cell::default());
            let texts: Vec<_> = cells.iter().map(|cell| cell.text.as_str()).collect();
            if read <= picker.header.rows || picker.is_blank(&texts) {
                continue;
            }
            let row = picker.row(&texts, |at| {
                if cells[at].kind == CellKind::LongNumber && !has_told.replace(true) {
                    tell(number, format!("{} may have lost its last digits, since a spreadsheet keeps 15", texts[at]));
                }
                cells[at].value()
            });
            return Some((number, row.map_err(bad_request)));
        }
        None
    })))
}

fn open(file: &Path) -> Result<Workbook, String> {
    let advice = "save it as .xlsx with no password, or as CSV";
    if !is_archive(file) {
        return Err(format!("this is no .xlsx file; {advice}"));
    }
    let unreadable = |cause: String| format!("the workbook cannot be read ({}); {advice}", cause.escape_debug());
    let held = held_bytes(file).map_err(|error| unreadable(error.to_string()))?;
    if held > MAX_HELD_BYTES {
        return Err(format!(
            "the workbook's texts and styles take {held} bytes, and the limit is {MAX_HELD_BYTES}; save the sheet as CSV"
        ));
    }
    calamine::open_workbook(file).map_err(|error: XlsxError| unreadable(error.to_string()))
}

fn held_bytes(file: &Path) -> zip::result::ZipResult<u64> {
    let (mut archive, mut held) = (zip::ZipArchive::new(BufReader::new(File::open(file)?))?, 0u64);
    for position in 0..archive.len() {
        let part = archive.by_index_raw(position)?;
        let name = part.name()?.to_lowercase();
        if name.ends_with("sharedstrings.xml") || name.ends_with("styles.xml") {
            held = held.saturating_add(part.size());
        }
    }
    Ok(held)
}

/// The sheet that was named, or else the one visible sheet that has `columns`.
fn choose_sheet(
    workbook: &mut Workbook,
    named: Option<&str>,
    layout: &Layout,
    columns: &[ColumnPath],
) -> Result<(String, Header), String> {
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    if let Some(name) = named.filter(|name| !sheets.iter().any(|sheet| sheet.name == *name)) {
        let nearest = suggest(name, sheets.iter().map(|sheet| sheet.name.as_str())).unwrap_or_default();
        return Err(format!("there is no sheet {name:?} ({})", nearest.replace(char::is_control, " ")));
    }
    sheets.retain(|sheet| named.map_or(sheet.visible == SheetVisible::Visible, |name| sheet.name == name));
    let mut found: Vec<(String, Header)> = Vec::new();
    for sheet in sheets {
        let mut head: Vec<Vec<String>> = Vec::new();
        each_row(workbook, &sheet.name, |_, cells| {
            head.push(cells.into_iter().map(|cell| cell.text).collect());
            if head.len() < HEAD_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        let header = match layout.no_header {
            // A sheet stores no empty cell, so its rows tell nothing of its width.
            true => head.first().map(|_| Header::numbered(columns.iter().filter_map(column_number).max().unwrap_or(1))),
            false => Header::find(head.into_iter(), columns),
        };
        found.extend(header.map(|header| (sheet.name, header)));
    }
    let has_all = |header: &Header| header.fit(columns).0 == columns.len();
    let fitting: Vec<_> =
        found.iter().filter(|(_, header)| has_all(header)).map(|(name, _)| format!("{name:?}")).collect();
    if fitting.len() > 1 {
        return Err(format!("the sheets {} all have the mapped columns; name one with --sheet", fitting.join(", ")));
    }
    found
        .into_iter()
        .min_by_key(|(_, header)| std::cmp::Reverse(header.fit(columns).0))
        .ok_or_else(|| "the workbook is empty".into())
}

fn column_number(column: &ColumnPath) -> Option<usize> {
    super::plain(&column.name()).strip_prefix("column")?.parse().ok().filter(|number| *number <= MAX_COLUMNS)
}

/// Gives `take` each row that has a value, with its number as a spreadsheet shows it.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    mut take: impl FnMut(usize, Vec<Cell>) -> ControlFlow<()>,
) -> Result<(), String> {
    let damaged = |error: XlsxError| format!("sheet {sheet:?} cannot be read: {}", error.to_string().escape_debug());
    let epoch = if workbook.has_1904_epoch() { SerialEpoch::Mac1904 } else { SerialEpoch::Usual };
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut number, mut cells) = (0, Vec::new());
    while let Some(found) = reader.next_cell_with_formula().map_err(damaged)? {
        let (row, column) = (found.pos.0 as usize + 1, found.pos.1 as usize);
        let cell = Cell::new(found.value, found.formula, epoch);
        if cell.text.is_empty() || column >= MAX_COLUMNS {
            continue;
        }
        if row != number && !cells.is_empty() && take(number, std::mem::take(&mut cells)).is_break() {
            return Ok(());
        }
        number = row;
        cells.resize(cells.len().max(column + 1), Cell::default());
        cells[column] = cell;
    }
    if !cells.is_empty() {
        _ = take(number, cells);
    }
    Ok(())
}

impl Cell {
    fn new(value: DataRef, formula: Option<String>, epoch: SerialEpoch) -> Self {
        let (text, kind) = match value {
            DataRef::Empty => match formula {
                Some(formula) => {
                    let cause = "is a formula with no saved result; open the workbook in a spreadsheet and save it";
                    (format!("={formula}"), CellKind::Unreadable(cause))
                }
                None => return Self::default(),
            },
            DataRef::Int(number) => (number.to_string(), CellKind::Plain),
            DataRef::Float(number) if number.abs() >= FIRST_INEXACT => (number.to_string(), CellKind::LongNumber),
            DataRef::Float(number) => (number.to_string(), CellKind::Plain),
            DataRef::Bool(flag) => (flag.to_string(), CellKind::Plain),
            DataRef::SharedString(text) => (trim(text).to_owned(), CellKind::Text),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                (trim(&text).to_owned(), CellKind::Text)
            }
            DataRef::DateTime(when) => match iso(&when, epoch) {
                Some(text) => (text, CellKind::Text),
                None => (
                    when.as_f64().to_string(),
                    CellKind::Unreadable("is no day from March 1900 to 9999; write the date as text"),
                ),
            },
            DataRef::Error(error) => (
                error.to_string(),
                CellKind::Unreadable("is an error of the spreadsheet; mend it, or name it with --null"),
            ),
        };
        Self { text, kind }
    }

    fn value(&self) -> Result<Json, String> {
        match self.kind {
            CellKind::Text => Ok(self.text.as_str().into()),
            CellKind::Plain | CellKind::LongNumber => {
                self.text.parse().map_err(|_| format!("{} is no number", self.text))
            }
            CellKind::Unreadable(cause) => Err(format!("{} {cause}", super::spelling::shown(&self.text))),
        }
    }
}

/// A date, a date with its time of day, or a clock or a duration alone.
fn iso(when: &ExcelDateTime, epoch: SerialEpoch) -> Option<String> {
    let days = when.as_f64().to_string();
    if when.is_duration() || (0.0..1.0).contains(&when.as_f64()) {
        let span = serial_span(&days)?;
        let (sign, seconds) = (if span.is_negative() { "-" } else { "" }, span.as_secs().abs());
        let fraction = format!(".{:09}", span.subsec_nanos().abs());
        let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
        return Some(format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60));
    }
    let local = from_serial(&days, epoch)?;
    Some(if local.time() == civil::Time::midnight() { local.date().to_string() } else { local.to_string() })
}
