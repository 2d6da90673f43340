//! Reads CSV as spreadsheets save it. The columns that the mapping names tell the header and the delimiter.

use std::cell::Cell;
use std::io::{self, Cursor, Read};
use std::rc::Rc;

use csv::{ByteRecord, ReaderBuilder};
use lineage_ledger::error::bad_request;
use lineage_rules::language::suggest;
use serde_json::Value as Json;

use super::NumberedRow;
use super::formula::{ColumnPath, plain};
use crate::lines::{MAX_LINE, Newlines};

/// The header is sought in this many bytes and rows.
const HEAD: (u64, usize) = (256 << 10, 50);
/// Added after the last line. The parser accepts a quote that is never closed, and then this ends up inside it.
const END: &[u8] = b"\n\x1a\n";

/// What spreadsheets write first in a row of sums, whose other cells are partly empty.
const TOTALS: [&str; 7] = ["total", "totals", "subtotal", "grandtotal", "sum", "summe", "gesamt"];
const NOT_UTF8: &str = "these bytes are not UTF-8; name the file's encoding, as in --encoding windows-1252";

struct HeaderRow {
    delimiter: u8,
    /// How many records stand above it.
    above: usize,
    cells: Vec<String>,
}

fn reader<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text)
}

fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\x1a".contains(c))
}

impl HeaderRow {
    fn matches(&self, column: &ColumnPath) -> Vec<usize> {
        let (name, positions) = (column.name(), 0..self.cells.len());
        let exact: Vec<_> = positions.clone().filter(|at| self.cells[*at] == name).collect();
        let alike = positions.filter(|at| !plain(&name).is_empty() && plain(&self.cells[*at]) == plain(&name));
        if exact.is_empty() { alike.collect() } else { exact }
    }

    /// The first row that has the most of `columns`, and among those the most cells.
    fn find(head: &[u8], delimiter: Option<u8>, columns: &[ColumnPath]) -> Option<Self> {
        let delimiters = delimiter.map_or(b",;\t|".to_vec(), |given| vec![given]);
        let candidates = delimiters.into_iter().flat_map(|delimiter| {
            let records = reader(head, delimiter).into_byte_records().map_while(Result::ok).take(HEAD.1);
            records.enumerate().map(move |(above, record)| {
                let mut cells: Vec<_> =
                    record.iter().map(|cell| trim(&String::from_utf8_lossy(cell)).to_owned()).collect();
                cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
                Self { delimiter, above, cells }
            })
        });
        let found = |header: &Self| columns.iter().filter(|column| !header.matches(column).is_empty()).count();
        let width = |header: &Self| header.cells.iter().filter(|cell| !cell.is_empty()).count();
        candidates
            .filter(|header| width(header) > 0)
            .min_by_key(|header| std::cmp::Reverse((found(header), width(header))))
    }

    fn position(&self, column: &ColumnPath) -> Result<usize, String> {
        let name = column.name();
        match self.matches(column)[..] {
            [position] => Ok(position),
            [first, second, ..] => {
                Err(format!("columns {} and {} are both `{name}`; rename one", first + 1, second + 1))
            }
            [] if self.cells.iter().any(|cell| cell.contains(['\u{fffd}', '\0'])) => {
                Err(format!("the header: {NOT_UTF8}"))
            }
            [] => {
                let cells: Vec<_> = self
                    .cells
                    .iter()
                    .map(|cell| cell.chars().take(60).filter(|c| !c.is_control()).collect::<String>())
                    .collect();
                let nearest = suggest(&name, cells.iter().map(String::as_str)).unwrap_or_default();
                let advice = if cells.len() == 1 {
                    "name the --delimiter".into()
                } else {
                    format!("write fixed text as \"'{name}'\"")
                };
                Err(format!("the header has no column `{name}` ({nearest}); or {advice}"))
            }
        }
    }

    /// `None` for an empty row, and for the header again where files were joined.
    fn row(&self, record: &ByteRecord, wanted: &[(String, usize)], keeps_totals: bool) -> Result<Option<Json>, String> {
        let cells: Vec<_> =
            record.iter().map(|cell| str::from_utf8(cell).map(trim)).collect::<Result<_, _>>().map_err(|_| NOT_UTF8)?;
        let (filled, width) =
            (cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1), self.cells.len());
        if filled == 0 || cells[..filled] == self.cells[..] {
            return Ok(None);
        } else if cells.len() < width || filled > width {
            let advice = if filled > width { "; put quotes around a cell that holds the delimiter" } else { "" };
            return Err(format!("the row has {} cells, and the header {width}{advice}", cells.len()));
        }
        let label = cells.iter().find(|cell| !cell.is_empty()).map(|cell| plain(cell)).unwrap_or_default();
        if !keeps_totals && TOTALS.contains(&label.as_str()) && cells[..width].contains(&"") {
            return Err("this looks like a row of totals; remove it, or pass --keep-totals if it is data".into());
        }
        let cell = |at: usize| Some(cells[at]).filter(|cell| !cell.is_empty()).map_or(Json::Null, Json::from);
        Ok(Some(wanted.iter().map(|(name, at)| (name.clone(), cell(*at))).collect()))
    }
}

/// Fails once more than [`MAX_LINE`] bytes were read for one row.
struct Bounded<R>(R, Rc<Cell<usize>>);

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.get() > MAX_LINE {
            return Err(io::Error::other(format!(
                "the row is over the limit of {MAX_LINE} bytes, as when a quote is never closed"
            )));
        }
        self.0.read(buffer).inspect(|read| self.1.set(self.1.get() + read))
    }
}

/// The delimiter, and each row as an object of `columns`.
pub fn rows<R: Read>(
    text: R,
    delimiter: Option<u8>,
    keeps_totals: bool,
    columns: &[ColumnPath],
) -> Result<(u8, impl Iterator<Item = NumberedRow> + use<R>), String> {
    let (mut text, mut head) = (Newlines::new(text), Vec::new());
    text.by_ref().take(HEAD.0).read_to_end(&mut head).map_err(|error| error.to_string())?;
    if head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err("this is a workbook or an archive; save the sheet as CSV".into());
    }
    let header = HeaderRow::find(&head, delimiter, columns).ok_or("the file is empty")?;
    let wanted = columns.iter().map(|column| header.position(column).map(|position| (column.name(), position)));
    let (wanted, delimiter) = (wanted.collect::<Result<Vec<_>, _>>()?, header.delimiter);
    let spent = Rc::new(Cell::new(0));
    let mut records = reader(Bounded(Cursor::new(head).chain(text).chain(END), spent.clone()), delimiter);
    let (mut record, mut read) = (ByteRecord::new(), 0);
    let next = move || loop {
        spent.set(0);
        let start = records.position().line() as usize;
        match records.read_byte_record(&mut record) {
            Ok(true) => read += 1,
            Ok(false) => return None,
            // The parser gives nothing more after this.
            Err(error) => return Some((start, Err(bad_request(format!("{error}; the rest was not read"))))),
        }
        let (bytes, end) = (record.as_slice(), records.position().line() as usize);
        let line = end.saturating_sub(bytes.iter().filter(|byte| **byte == b'\n').count());
        if bytes.ends_with(END) {
            return Some((
                line,
                Err(bad_request("a quote opens in this row and is never closed; the rest was not read")),
            ));
        } else if read > header.above + 1
            && let Some(row) = header.row(&record, &wanted, keeps_totals).transpose()
        {
            return Some((line - 1, row.map_err(bad_request)));
        }
    };
    Ok((delimiter, std::iter::from_fn(next)))
}
