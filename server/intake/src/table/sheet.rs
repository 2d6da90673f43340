//! Reads CSV as spreadsheets and databases save it. The columns that the mapping names tell the header and the delimiter.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};

use csv::{ByteRecord, ReaderBuilder};
use lineage_ledger::error::bad_request;
use serde_json::Value as Json;

use super::NumberedRow;
use super::column::ColumnPath;
use super::header::{HEAD_ROWS, Header, Layout, NOT_UTF8, Picker, filled, trim};
use super::quotes::{self, AS_TEXT, Quotes};
use super::shell::{self, PsqlColumns};
use crate::lines::{MAX_LINE, Newlines};

/// The header is sought in this many bytes.
const HEAD_BYTES: u64 = 256 << 10;
const DELIMITERS: &[u8] = b",;\t|";
/// Added after the last line. The parser accepts a quote that is never closed, and then this ends up inside it.
const END: &[u8] = b"\n\x1a\n";
/// Under this key, which is no column's name, a row holds what release 0.1.0 made of it, if that differs.
pub const MISREAD: &str = "\0";

fn reader<R: Read>(text: R, delimiter: u8, quotes: Option<Quotes>) -> csv::Reader<R> {
    let is_quoting = quotes != Some(Quotes::Text);
    ReaderBuilder::new().has_headers(false).flexible(true).quoting(is_quoting).delimiter(delimiter).from_reader(text)
}

fn first_rows(head: &[u8], delimiter: u8, quotes: Option<Quotes>) -> impl Iterator<Item = Vec<String>> {
    let records = reader(head, delimiter, quotes).into_byte_records().map_while(Result::ok).take(HEAD_ROWS);
    records.map(|record| record.iter().map(|cell| trim(&String::from_utf8_lossy(cell)).to_owned()).collect())
}

fn find_header(
    head: &[u8],
    delimiters: &[u8],
    quotes: Option<Quotes>,
    columns: &[ColumnPath],
) -> Result<(u8, Header), String> {
    let found =
        delimiters.iter().filter_map(|mark| Some((*mark, Header::find(first_rows(head, *mark, quotes), columns)?)));
    found.min_by_key(|(_, header)| std::cmp::Reverse(header.fit(columns))).ok_or_else(|| "the file is empty".into())
}

/// With no header, the delimiter is the one that splits the first rows alike, and far enough for `columns`.
fn number_columns(
    head: &[u8],
    delimiters: &[u8],
    quotes: Option<Quotes>,
    columns: &[ColumnPath],
) -> Result<(u8, Header), String> {
    let candidates = delimiters.iter().filter_map(|mark| {
        let mut widths = first_rows(head, *mark, quotes).filter(|cells| filled(cells) > 0).map(|cells| cells.len());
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

/// Keeps what the parser has been given and has not yet made a record of.
struct Tapped<R> {
    text: R,
    unparsed: VecDeque<u8>,
}

impl<R: Read> Read for Tapped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unparsed.len() > MAX_LINE {
            return Err(io::Error::other(format!(
                "the row is over the limit of {MAX_LINE} bytes, as when a quote is never closed"
            )));
        }
        let read = self.text.read(buffer)?;
        self.unparsed.extend(&buffer[..read]);
        Ok(read)
    }
}

struct Sheet<'a, R> {
    parser: csv::Reader<Tapped<R>>,
    delimiter: u8,
    quotes: Option<Quotes>,
    picker: Picker,
    psql: Option<PsqlColumns>,
    /// Taken by the first note.
    tell: Option<&'a dyn Fn(usize, String)>,
    /// The latest record: as parsed, as written, the line on which it starts, and which it is from 1.
    record: ByteRecord,
    written: Vec<u8>,
    line: usize,
    number: usize,
}

impl<R: Read> Sheet<'_, R> {
    /// False at the end. The parser gives nothing more after an error.
    fn advance(&mut self) -> Result<bool, String> {
        let start = self.parser.position().clone();
        self.line = start.line() as usize;
        let parsed = self.parser.read_byte_record(&mut self.record);
        if !parsed.map_err(|error| format!("{error}; the rest was not read"))? {
            return Ok(false);
        }
        let length = (self.parser.position().byte() - start.byte()) as usize;
        let unparsed = &mut self.parser.get_mut().unparsed;
        self.written.clear();
        self.written.extend(unparsed.drain(..length.min(unparsed.len())));
        let empty_lines = self.written.iter().take_while(|byte| **byte == b'\n').count();
        self.written.drain(..empty_lines);
        self.written.pop_if(|byte| *byte == b'\n');
        self.line += empty_lines;
        self.number += 1;
        if self.record.as_slice().ends_with(END) {
            return Err(format!("a quote opens in this row and is never closed; the rest was not read; {AS_TEXT}"));
        }
        Ok(true)
    }

    fn has_csv_quotes(&self) -> bool {
        self.quotes != Some(Quotes::Text) && self.written.contains(&b'"')
    }

    /// The latest record as its writer meant it, if the parser read it otherwise.
    fn requoted(&mut self) -> Result<Option<ByteRecord>, String> {
        if !self.has_csv_quotes() {
            return Ok(None);
        }
        let restored = quotes::restored(&self.record, &self.written, self.delimiter);
        let last = self.line + self.written.iter().filter(|byte| **byte == b'\n').count();
        if self.quotes.is_some() || last == self.line {
            return Ok(restored);
        }
        let may_join = quotes::may_join_rows(&self.written, self.delimiter, self.picker.header.names.len());
        let doubt = || format!("quotes join lines {} to {last} into one row; {AS_TEXT}, else --quotes csv", self.line);
        let has_broken_cell =
            restored.iter().flatten().zip(&self.record).any(|(cell, parsed)| cell != parsed && cell.contains(&b'\n'));
        // Between commas or semicolons, quotes are the rule, and prose has those marks too.
        if has_broken_cell || (may_join && !b",;".contains(&self.delimiter)) {
            return Err(doubt());
        }
        if may_join && let Some(tell) = self.tell {
            tell(self.line, doubt());
            self.tell = None;
        }
        Ok(restored)
    }

    /// The latest record and those that go on with it, as one. It leaves the first as the latest.
    fn continued(&mut self) -> Result<Option<ByteRecord>, String> {
        let Some(psql) = self.psql.clone().filter(|_| self.written.contains(&b'+')) else { return Ok(None) };
        if !psql.goes_on(&self.record) {
            return Ok(None);
        }
        let (first, line, mut bytes) = (self.record.clone(), self.line, self.written.len());
        let mut lines = vec![first.clone()];
        while psql.goes_on(&self.record) && self.advance()? {
            bytes += self.written.len();
            if bytes <= MAX_LINE {
                lines.push(self.record.clone());
            }
        }
        (self.record, self.line) = (first, line);
        psql.joined(&lines).map(Some)
    }

    /// `None` for a record that holds no data.
    fn row(&self, record: &ByteRecord) -> Result<Option<Json>, String> {
        let cells: Vec<_> =
            record.iter().map(|cell| str::from_utf8(cell).map(trim)).collect::<Result<_, _>>().map_err(|_| NOT_UTF8)?;
        let width = self.picker.header.names.len();
        if self.picker.is_blank(&cells) || (width > 1 && shell::is_decoration(&cells, self.is_under_header())) {
            return Ok(None);
        }
        let is_too_wide = filled(&cells) > width;
        if is_too_wide
            && self.has_csv_quotes()
            && let Some(mended) = rejoined(record, self.delimiter).filter(|mended| mended.len() == width)
        {
            return self.row(&mended);
        }
        if is_too_wide || cells.len() < width {
            let model = if self.picker.header.rows == 0 { "first row" } else { "header" };
            let advice = match is_too_wide {
                true => "; put quotes around a cell that holds the delimiter".into(),
                false if self.has_csv_quotes() => format!("; {AS_TEXT}"),
                false => String::new(),
            };
            return Err(format!("the row has {} cells, and the {model} {width}{advice}", cells.len()));
        }
        self.picker.row(&cells, |at| Ok(cells[at].into())).map(Some)
    }

    fn is_under_header(&self) -> bool {
        self.number == self.picker.header.rows + 1
    }

    fn next_row(&mut self) -> Result<Option<Json>, String> {
        while self.advance()? {
            if self.number <= self.picker.header.rows {
                continue;
            }
            if self.is_under_header() && self.delimiter == b'|' {
                self.psql = PsqlColumns::of(&self.written);
            }
            let mended = match self.continued()? {
                None => self.requoted()?,
                joined => joined,
            };
            let Some(mut row) = self.row(mended.as_ref().unwrap_or(&self.record))? else { continue };
            if mended.is_some()
                && let Ok(Some(misread)) = self.row(&self.record)
            {
                row[MISREAD] = misread;
            }
            return Ok(Some(row));
        }
        Ok(None)
    }
}

/// The delimiter, and each row as an object of `columns`.
pub fn rows<'a, R: Read>(
    text: R,
    delimiter: Option<u8>,
    quotes: Option<Quotes>,
    layout: &Layout,
    columns: &[ColumnPath],
    tell: &'a dyn Fn(usize, String),
) -> Result<(u8, impl Iterator<Item = NumberedRow> + use<'a, R>), String> {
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
        true => number_columns(&head, &delimiters, quotes, columns)?,
        false => find_header(&head, &delimiters, quotes, columns)?,
    };
    if delimiter == b'|' {
        shell::check_unwrapped(&head)?;
    }
    let text = Tapped { text: Cursor::new(head).chain(text).chain(END), unparsed: VecDeque::new() };
    let mut sheet = Sheet {
        parser: reader(text, delimiter, quotes),
        delimiter,
        quotes,
        picker: Picker::new(header, columns, layout.clone())?,
        psql: None,
        tell: Some(tell),
        record: ByteRecord::new(),
        written: Vec::new(),
        line: 0,
        number: 0,
    };
    let next = move || {
        let row = sheet.next_row().transpose()?;
        Some((sheet.line, row.map_err(bad_request)))
    };
    Ok((delimiter, std::iter::from_fn(next)))
}
