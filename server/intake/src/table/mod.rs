//! Maps the rows of a CSV file, a workbook or a JSON Lines file to `record` bodies or proposals, one row at a time.

mod cell;
mod column;
mod formula;
mod header;
mod load;
mod mapping;
mod moment;
mod numeral;
mod operand;
mod quotes;
mod repeats;
mod sheet;
mod shell;
mod source;
mod spelling;
mod survey;
mod workbook;

use std::io::Read;
use std::path::Path;

use cell::CellReader;
pub use column::ColumnPath;
pub(crate) use column::plain;
pub use formula::Formula;
use lineage_ledger::error::{Result, bad_request};
use lineage_rules::domain::Domain;
pub use load::{BodyLoader, MappedRow};
use mapping::{Assignment, Mapping};
use serde_json::Value as Json;
pub use source::TableFormat;
use source::{FileOptions, Source};
pub use spelling::Spelling;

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
    #[command(flatten)]
    file_options: FileOptions,
    #[command(flatten)]
    spelling: Spelling,
}

/// A line's number, and its row or what is wrong with it.
type NumberedRow = (usize, Result<Json>);
type Rows<'a> = Box<dyn Iterator<Item = NumberedRow> + 'a>;

impl TableOptions {
    /// `bytes` is the file, which the caller may be counting. A row is `None` if `--where` leaves it out.
    /// `tell` hears of each guess and each loss, with the first line that it concerns.
    pub fn bodies<'a, R: Read + 'a>(
        self,
        format: TableFormat,
        file: &Path,
        bytes: R,
        domain: &'a Domain,
        tell: &'a dyn Fn(usize, String),
    ) -> Result<impl Iterator<Item = (usize, Result<Option<MappedRow>>)> + use<'a, R>, String> {
        let mut mapping = Mapping::new(self.map, self.filter, self.decide)?;
        let source = Source::new(format, file, self.file_options, mapping.columns())?;
        let opened = source.open(bytes, tell)?;
        let reader = CellReader::new(self.spelling, opened.has_semicolons, opened.survey);
        Ok(opened.rows.map(move |(line, row)| {
            let mapped = row.and_then(|mut row| {
                let members = row.as_object_mut().filter(|_| format == TableFormat::Csv);
                let misread = members.and_then(|members| members.remove(sheet::MISREAD));
                let (body, earlier) =
                    reader.both_readings(&row, misread.as_ref(), |row| mapping.body(row, domain, &reader));
                let earlier = earlier.and_then(|earlier| earlier.ok()?);
                Ok(body.map_err(bad_request)?.map(|body| MappedRow::new(body, earlier, reader.has_guessed())))
            });
            reader.take_notes().into_iter().for_each(|note| tell(line, note));
            (line, mapped)
        }))
    }
}
