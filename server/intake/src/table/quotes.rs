//! Finds quotes that were meant as text. The CSV parser drops them, or joins the rows between two, and says nothing.

use csv::ByteRecord;

use super::header::{filled, trim};

pub const AS_TEXT: &str = "if this file's quotes are part of its text, pass --quotes text";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Quotes {
    /// They enclose a cell
    Csv,
    /// They are characters like any other
    Text,
}

/// The length of the quoted part that `text` starts with; 0 if there is none.
fn quoted_length(text: &[u8]) -> usize {
    let mut length = 0;
    // A doubled quote ends one part and starts the next.
    while let Some(inside) = text[length..].strip_prefix(b"\"") {
        length = inside.iter().position(|byte| *byte == b'"').map_or(text.len(), |end| length + end + 2);
    }
    length
}

/// `record` with each cell such as `"Blue" bike` as it stands in `written`; `None` if it has no such cell.
pub fn restored(record: &ByteRecord, written: &[u8], delimiter: u8) -> Option<ByteRecord> {
    let (mut mended, mut rest) = (ByteRecord::new(), written);
    for parsed in record {
        let (quoted, after) = rest.split_at(quoted_length(rest));
        let tail = after.split(|byte| *byte == delimiter).next().unwrap_or_default();
        let length = quoted.len() + tail.len();
        let is_text = !quoted.is_empty() && !trim(&String::from_utf8_lossy(tail)).is_empty();
        mended.push_field(if is_text { &rest[..length] } else { parsed });
        rest = rest.get(length + 1..).unwrap_or_default();
    }
    (mended != *record).then_some(mended)
}

/// Whether a record of several lines starts and ends with what would be a whole row if quotes were text.
pub fn may_join_rows(written: &[u8], delimiter: u8, width: usize) -> bool {
    let is_row = |line: &[u8]| {
        let line = String::from_utf8_lossy(line);
        let cells: Vec<_> = line.split(char::from(delimiter)).map(trim).collect();
        cells.len() >= width && filled(&cells) <= width
    };
    let mut lines = written.split(|byte| *byte == b'\n');
    width > 1 && lines.next().zip(lines.next_back()).is_some_and(|(first, last)| is_row(first) && is_row(last))
}
