//! Reads CSV as spreadsheets and databases save it. The columns that the mapping names tell the header and the delimiter.

use std::cell::Cell;
use std::io::{self, Cursor, Read};
use std::rc::Rc;

use csv::{ByteRecord, ReaderBuilder};
use lineage_ledger::error::bad_request;
use serde_json::Value as Json;

use super::NumberedRow;
use super::column::ColumnPath;
use super::header::{HEAD_ROWS, Header, Layout, NOT_UTF8, Picker, filled, trim};
use crate::lines::{MAX_LINE, Newlines};

/// The header is sought in this many bytes.
const HEAD_BYTES: u64 = 256 << 10;
const DELIMITERS: &[u8] = b",;\t|";
/// Added after the last line. The parser accepts a quote that is never closed, and then this ends up inside it.
const END: &[u8] = b"\n\x1a\n";

fn reader<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text)
}

fn first_rows(head: &[u8], delimiter: u8) -> impl Iterator<Item = Vec<String>> {
    let records = reader(head, delimiter).into_byte_records().map_while(Result::ok).take(HEAD_ROWS);
    records.map(|record| record.iter().map(|cell| trim(&String::from_utf8_lossy(cell)).to_owned()).collect())
}

fn find_header(head: &[u8], delimiters: &[u8], columns: &[ColumnPath]) -> Result<(u8, Header), String> {
    let found = delimiters.iter().filter_map(|mark| Some((*mark, Header::find(first_rows(head, *mark), columns)?)));
    found.min_by_key(|(_, header)| std::cmp::Reverse(header.fit(columns))).ok_or_else(|| "the file is empty".into())
}

/// With no header, the delimiter is the one that splits the first rows alike, and far enough for `columns`.
fn number_columns(head: &[u8], delimiters: &[u8], columns: &[ColumnPath]) -> Result<(u8, Header), String> {
    let candidates = delimiters.iter().filter_map(|mark| {
        let mut widths = first_rows(head, *mark).filter(|cells| filled(cells) > 0).map(|cells| cells.len());
        let header = Header::numbered(widths.next()?);
        let alike = widths.take_while(|width| *width == header.names.len()).count();
        let rank = (header.fit(columns).0, header.names.len() > 1, alike);
        Some((rank, *mark, header))
    });
    let mut candidates: Vec<_> = candidates.collect();
    candidates.sort_by_key(|(rank, ..)| std::cmp::Reverse(*rank));
    match &candidates[..] {
        [] => Err("the file is empty".into()),
        [(rank, one, header), (next_rank, another, _), ..] if rank == next_rank && header.names.len() > 1 => {
            let (one, another) = (char::from(*one), char::from(*another));
            Err(format!("both {one:?} and {another:?} split the rows evenly; name the --delimiter"))
        }
        [(_, mark, header), ..] => Ok((*mark, header.clone())),
    }
}

/// What the shells of databases print around a result, and the fence of a table that was copied from Markdown.
fn is_decoration(cells: &[&str], is_under_header: bool) -> bool {
    let is_count = |cell: &str| {
        let words = cell.strip_prefix('(').unwrap_or_default().trim_start_matches(|c: char| c.is_ascii_digit());
        [" row)", " rows)", " row affected)", " rows affected)"].contains(&words)
    };
    let is_rule = |cell: &&str| cell.bytes().all(|byte| b"-+".contains(&byte));
    match cells {
        [only] if is_count(only) || *only == "```" => true,
        _ => is_under_header && cells.iter().all(is_rule) && cells.iter().any(|cell| cell.len() > 1),
    }
}

/// The parser takes a quote after a space for text, and so splits `, "a, b"`. This joins such cells again.
fn rejoined(record: &ByteRecord, delimiter: u8) -> Option<ByteRecord> {
    let (mut mended, mut cells) = (ByteRecord::new(), record.iter());
    while let Some(cell) = cells.next() {
        if !cell.starts_with(b" \"") {
            mended.push_field(cell);
            continue;
        }
        let mut joined = cell[1..].to_vec();
        let mut quotes = joined.iter().filter(|byte| **byte == b'"').count();
        while !quotes.is_multiple_of(2) {
            let next = cells.next()?;
            quotes += next.iter().filter(|byte| **byte == b'"').count();
            joined.push(delimiter);
            joined.extend_from_slice(next);
        }
        let inner = str::from_utf8(&joined).ok()?.trim_end().strip_prefix('"')?.strip_suffix('"')?;
        mended.push_field(inner.replace("\"\"", "\"").as_bytes());
    }
    Some(mended)
}

/// `None` for a record that holds no data. `number` counts the records from 1.
fn row(picker: &Picker, record: &ByteRecord, delimiter: u8, number: usize) -> Result<Option<Json>, String> {
    let cells: Vec<_> =
        record.iter().map(|cell| str::from_utf8(cell).map(trim)).collect::<Result<_, _>>().map_err(|_| NOT_UTF8)?;
    let width = picker.header.names.len();
    if picker.is_blank(&cells) || (width > 1 && is_decoration(&cells, number == picker.header.rows + 1)) {
        return Ok(None);
    }
    let is_too_wide = filled(&cells) > width;
    if is_too_wide && let Some(mended) = rejoined(record, delimiter).filter(|mended| mended.len() == width) {
        return row(picker, &mended, delimiter, number);
    }
    if is_too_wide || cells.len() < width {
        let model = if picker.header.rows == 0 { "first row" } else { "header" };
        let advice = if is_too_wide { "; put quotes around a cell that holds the delimiter" } else { "" };
        return Err(format!("the row has {} cells, and the {model} {width}{advice}", cells.len()));
    }
    picker.row(&cells, |at| Ok(cells[at].into())).map(Some)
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
    layout: &Layout,
    columns: &[ColumnPath],
) -> Result<(u8, impl Iterator<Item = NumberedRow> + use<R>), String> {
    let (mut text, mut head) = (Newlines::new(text), Vec::new());
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| error.to_string())?;
    if head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(
            "this is a workbook or an archive; `import xlsx` reads .xlsx files, and any other must be saved as CSV"
                .into(),
        );
    }
    let delimiters = delimiter.map_or(DELIMITERS.to_vec(), |given| vec![given]);
    let (delimiter, header) = match layout.no_header {
        true => number_columns(&head, &delimiters, columns)?,
        false => find_header(&head, &delimiters, columns)?,
    };
    let picker = Picker::new(header, columns, layout.clone())?;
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
        } else if read > picker.header.rows
            && let Some(row) = row(&picker, &record, delimiter, read).transpose()
        {
            return Some((line - 1, row.map_err(bad_request)));
        }
    };
    Ok((delimiter, std::iter::from_fn(next)))
}
