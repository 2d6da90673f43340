//! Opens a file of any format as rows, and reads it a second time if a column must be surveyed.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use lineage_ledger::json_bytes;
use lineage_rules::language::suggest;

use super::header::Layout;
use super::quotes::Quotes;
use super::survey::Survey;
use super::{ColumnPath, NumberedRow, Rows, sheet, workbook};
use crate::lines::{MAX_LINE, json_objects};
use crate::text;

/// A pipe can be read only once, so this many of its rows are held and stand for the rest.
const PIPE_SAMPLE: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    Csv,
    JsonLines,
    Workbook,
}

impl TableFormat {
    /// A workbook is read as one under `import csv` too.
    pub fn of(self, file: &Path) -> Self {
        let is_workbook =
            file.extension().is_some_and(|end| end.eq_ignore_ascii_case("xlsx")) && workbook::is_archive(file);
        if self == Self::Csv && is_workbook { Self::Workbook } else { self }
    }

    /// What the numbers of its rows count.
    pub fn unit(self) -> &'static str {
        if self == Self::Workbook { "row" } else { "line" }
    }
}

#[derive(Clone, Debug, clap::Args)]
pub struct FileOptions {
    /// The character between cells, or `tab` [default: whichever of , ; | and tab splits the header]
    #[arg(long, value_parser = delimiter)]
    delimiter: Option<u8>,
    /// What the file's double quotes are [default: csv, but a row in which that is doubtful is refused or noted]
    #[arg(long, value_name = "KIND")]
    quotes: Option<Quotes>,
    /// The encoding of a file with no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_parser = |label: &str| Encoding::for_label_no_replacement(label.as_bytes()).ok_or("try windows-1252, utf-16le or shift_jis"))]
    encoding: Option<&'static Encoding>,
    /// The sheet of a workbook [default: the one that has the mapped columns]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    #[command(flatten)]
    layout: Layout,
}

fn delimiter(typed: &str) -> Result<u8, &'static str> {
    match typed.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] if !b"\"\r\n".contains(byte) => Ok(*byte),
        _ => Err("write one ASCII character, or `tab`"),
    }
}

pub struct Source {
    format: TableFormat,
    file: PathBuf,
    options: FileOptions,
    columns: Vec<ColumnPath>,
}

pub struct Opened<'a> {
    pub rows: Rows<'a>,
    pub has_semicolons: bool,
    pub survey: Box<dyn FnOnce() -> Survey + 'a>,
}

impl Source {
    pub fn new(
        format: TableFormat,
        file: &Path,
        options: FileOptions,
        columns: Vec<ColumnPath>,
    ) -> Result<Self, String> {
        let problem = match format {
            TableFormat::JsonLines if options.delimiter.is_some() || options.layout != Layout::default() => {
                "--delimiter, --no-header, --null and --keep-totals are for `import csv`"
            }
            TableFormat::Workbook if options.delimiter.is_some() || options.encoding.is_some() => {
                "a workbook needs no --delimiter and no --encoding"
            }
            TableFormat::JsonLines | TableFormat::Workbook if options.quotes.is_some() => "--quotes is for CSV files",
            TableFormat::Csv | TableFormat::JsonLines if options.sheet.is_some() => "--sheet is for `import xlsx`",
            _ if columns.is_empty() => "no --map names a column; a column's name has no quotes, or `backticks`",
            _ => return Ok(Self { format, file: file.into(), options, columns }),
        };
        Err(problem.into())
    }

    pub fn open<'a>(self, bytes: impl Read + 'a, tell: &'a dyn Fn(usize, String)) -> Result<Opened<'a>, String> {
        if self.format == TableFormat::JsonLines && self.file.is_file() {
            find_keys(self.reopen()?, self.columns.clone())?;
        }
        let (mut rows, has_semicolons) = self.rows(bytes, tell)?;
        if self.file.is_file() {
            // If this fails, nothing is settled and the ambiguous cells say so.
            let survey = move || {
                let rows = self.reopen().into_iter().flatten();
                Survey::of(rows.filter_map(|(_, row)| row.ok()), &self.columns)
            };
            return Ok(Opened { rows, has_semicolons, survey: Box::new(survey) });
        }
        let (mut sample, mut held): (Vec<NumberedRow>, usize) = (Vec::new(), 0);
        while sample.len() < PIPE_SAMPLE
            && held < MAX_LINE
            && let Some(row) = rows.next()
        {
            held += row.1.as_ref().map_or(0, json_bytes);
            sample.push(row);
        }
        let survey = Survey::of(sample.iter().filter_map(|(_, row)| row.clone().ok()), &self.columns);
        Ok(Opened { rows: Box::new(sample.into_iter().chain(rows)), has_semicolons, survey: Box::new(move || survey) })
    }

    fn reopen(&self) -> Result<Rows<'static>, String> {
        fn ignore(_: usize, _: String) {}
        let again = File::open(&self.file).map_err(|error| error.to_string())?;
        self.rows(again, &ignore).map(|(rows, _)| rows)
    }

    /// With whether semicolons stand between the cells.
    fn rows<'a>(&self, bytes: impl Read + 'a, tell: &'a dyn Fn(usize, String)) -> Result<(Rows<'a>, bool), String> {
        let FileOptions { delimiter, quotes, encoding, sheet, layout } = &self.options;
        let text = text::decoded(bytes, *encoding);
        match self.format {
            TableFormat::Csv => {
                let (delimiter, rows) = sheet::rows(text, *delimiter, *quotes, layout, &self.columns, tell)?;
                Ok((Box::new(rows.fuse()), delimiter == b';'))
            }
            TableFormat::JsonLines => {
                Ok((Box::new(json_objects(text).map_err(|error| error.to_string())?.fuse()), false))
            }
            TableFormat::Workbook => {
                Ok((workbook::rows(&self.file, sheet.as_deref(), layout, &self.columns, tell)?, false))
            }
        }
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
