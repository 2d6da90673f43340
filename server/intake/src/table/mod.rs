//! Maps the rows of a CSV or JSON Lines file to `record` bodies or proposals, one row at a time.

mod cell;
mod formula;
mod load;
mod mapping;
mod repeats;
mod sheet;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use cell::DecimalMark;
pub use cell::Spelling;
use encoding_rs::Encoding;
use formula::ColumnPath;
pub use formula::Formula;
use lineage_ledger::error::{Result, bad_request};
use lineage_rules::domain::Domain;
use lineage_rules::language::suggest;
pub use load::BodyLoader;
use mapping::{Assignment, Mapping};
use serde_json::Value as Json;

use super::lines::json_lines;
use super::text;

#[derive(Clone, Copy, Debug)]
pub enum TableFormat {
    Csv,
    JsonLines,
}

#[derive(Debug, clap::Args)]
pub struct TableOptions {
    /// A field of the record, and the expression over columns that gives it
    #[arg(long, value_name = "FIELD=EXPR", required = true, num_args = 1..)]
    map: Vec<Assignment>,
    /// Take only the rows for which this holds
    #[arg(long = "where", value_name = "EXPR")]
    filter: Option<Formula>,
    /// Build proposals, and let the domain's rules decide them
    #[arg(long)]
    pub decide: bool,
    /// The character between cells, or `tab` [default: whichever of , ; | and tab splits the header]
    #[arg(long, value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The encoding of a file with no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_parser = |label: &str| Encoding::for_label_no_replacement(label.as_bytes()).ok_or("try windows-1252, utf-16le or shift_jis"))]
    encoding: Option<&'static Encoding>,
    /// Take a row that starts with a word such as Total and has empty cells
    #[arg(long)]
    keep_totals: bool,
    #[command(flatten)]
    spelling: Spelling,
}

fn delimiter(typed: &str) -> Result<u8, &'static str> {
    match typed.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] if !b"\"\r\n".contains(byte) => Ok(*byte),
        _ => Err("write one ASCII character, or `tab`"),
    }
}

/// A line's number, and its row or what is wrong with it.
type NumberedRow = (usize, Result<Json>);

impl TableOptions {
    /// `bytes` is the file, which the caller may be counting. A body is `None` if `--where` leaves its row out.
    pub fn bodies<'a, R: Read + 'a>(
        self,
        format: TableFormat,
        file: &Path,
        bytes: R,
        domain: &'a Domain,
    ) -> Result<impl Iterator<Item = (usize, Result<Option<Json>>)> + use<'a, R>, String> {
        let Self { map, filter, decide, delimiter, encoding, keep_totals, mut spelling } = self;
        if matches!(format, TableFormat::JsonLines) && (delimiter.is_some() || keep_totals) {
            return Err("--delimiter and --keep-totals are for `import csv`".into());
        }
        let mut mapping = Mapping::new(map, filter, decide)?;
        let (text, columns) = (text::decoded(bytes, encoding), mapping.columns());
        if columns.is_empty() {
            return Err("no --map names a column; a column's name has no quotes, or `backticks`".into());
        }
        let rows: Box<dyn Iterator<Item = NumberedRow>> = match format {
            TableFormat::Csv => {
                let (delimiter, rows) = sheet::rows(text, delimiter, keep_totals, &columns)?;
                spelling.decimal = spelling.decimal.or((delimiter == b';').then_some(DecimalMark::Comma));
                Box::new(rows)
            }
            // A pipe can be read only once.
            TableFormat::JsonLines if !file.is_file() => Box::new(json_lines(text)),
            TableFormat::JsonLines => {
                let again = File::open(file).map_err(|error| error.to_string())?;
                find_keys(json_lines(text::decoded(again, encoding)), columns)?;
                Box::new(json_lines(text))
            }
        };
        Ok(rows.map(move |(line, row)| {
            (line, row.and_then(|row| mapping.body(&row, domain, &spelling).map_err(bad_request)))
        }))
    }
}

/// A mistyped key would read as null on every line, and a log cannot take its records back.
fn find_keys(rows: impl Iterator<Item = NumberedRow>, mut missing: Vec<ColumnPath>) -> Result<(), String> {
    missing.retain(|column| !column.optional);
    let mut first = None;
    for row in rows.filter_map(|(_, row)| row.ok()) {
        missing.retain(|column| column.within(&row).is_none());
        if missing.is_empty() {
            break;
        }
        first.get_or_insert(row);
    }
    let Some((column, first)) = missing.first().zip(first) else { return Ok(()) };
    let keys = first.as_object().into_iter().flat_map(|row| row.keys().map(String::as_str));
    let (name, nearest) = (column.name(), suggest(&column.name(), keys).unwrap_or_default());
    Err(format!(
        "no line has the key `{name}` ({}); write fixed text as \"'{name}'\", or coalesce({name}) if it may be absent",
        nearest.escape_debug()
    ))
}
