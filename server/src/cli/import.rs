//! `import`.

use std::cell::Cell;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lineage_intake::table::{self, BodyLoader, TableFormat};
use lineage_intake::{Import, Tally, fold, import_proposals};
use lineage_ledger::Ledger;
use lineage_ledger::error::{Error, Result, bad_request, internal, not_found};

use super::output::warn;
use super::place::{Data, Remote, open_file};

/// How many wrong rows are named. The rest are only counted.
const NAMED: usize = 20;

#[derive(Subcommand)]
pub enum Verb {
    /// Decide JSON Lines of proposals and reversals, in order
    Proposals(InputArgs),
    /// Record or decide the rows of a CSV file
    Csv(TableArgs),
    /// Record or decide the rows of a sheet in an .xlsx workbook
    Xlsx(TableArgs),
    /// Record or decide the objects of a JSON Lines file, or of one JSON array
    Jsonl(TableArgs),
    /// Record a Fold effect log (JSON, JSON Lines or SQLite), with a domain made from its ontology
    Fold {
        #[command(flatten)]
        input: InputArgs,
        #[command(flatten)]
        options: fold::Options,
    },
}

#[derive(Args)]
pub struct InputArgs {
    /// The file to read
    file: PathBuf,
    /// The domain to log it in
    #[arg(long)]
    domain: String,
    #[command(flatten)]
    data: Data,
}

#[derive(Args)]
pub struct TableArgs {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    options: table::TableOptions,
    /// Check every row and print the first record, but log nothing
    #[arg(long)]
    dry_run: bool,
}

/// The ledger, which must hold the domain.
pub fn open_with(data: &Data, domain: &str) -> Result<Ledger> {
    let missing =
        |_| not_found(format!("there is no domain {domain:?}; add it with `lineage domain add` or `lineage init`"));
    let ledger = data.open()?;
    ledger.read(|snapshot| snapshot.book(domain).map(drop).map_err(missing)).map(|()| ledger)
}

impl InputArgs {
    /// The file, and a bar that shows how far it has been read if stderr is a terminal.
    fn read(&self) -> Result<(impl std::io::Read + use<>, ProgressBar)> {
        let file = open_file(&self.file)?;
        let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left").map_err(internal)?;
        let bar = ProgressBar::new(file.metadata()?.len()).with_style(style).with_finish(ProgressFinish::AndClear);
        Ok((bar.wrap_read(file), bar))
    }

    fn close(&self, remote: &Remote, tally: Tally, result: Result<()>) -> Result<()> {
        remote.tell(&tally, format!("{tally}."))?;
        result.map_err(|error| error.at(self.file.display()))
    }
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let mut tally = Tally::default();
        match self {
            Self::Proposals(input) => {
                let (source, _) = input.read()?;
                let result =
                    import_proposals(&open_with(&input.data, &input.domain)?, &input.domain, source, &mut tally);
                input.close(remote, tally, result)
            }
            Self::Csv(table) => table.run(TableFormat::Csv, remote),
            Self::Xlsx(table) => table.run(TableFormat::Workbook, remote),
            Self::Jsonl(table) => table.run(TableFormat::JsonLines, remote),
            Self::Fold { input, options } => {
                let translation = options.translate(&input.file, &input.domain).map_err(bad_request)?;
                let result = translation.load(&input.data.open()?, &mut tally, |note| warn(format!("note: {note}")));
                input.close(remote, tally, result)
            }
        }
    }
}

impl TableArgs {
    fn run(self, format: TableFormat, remote: &Remote) -> Result<()> {
        let Self { input, options, dry_run } = self;
        let ((source, bar), ledger) = (input.read()?, open_with(&input.data, &input.domain)?);
        let domain = ledger.read(|snapshot| Ok(snapshot.book(&input.domain)?.versions.newest().clone()))?;
        let (decides, path) = (options.decide, input.file.display());
        let format = format.of(&input.file);
        let unit = format.unit();
        let tell = |line: usize, note: String| bar.suspend(|| warn(format!("note: {path}: {unit} {line}: {note}")));
        let rows = options
            .bodies(format, &input.file, source, &domain, &tell)
            .map_err(|cause| bad_request(cause).at(&path))?;
        let (mut tally, mut left_out, mut shows_next, named) = (Tally::default(), 0, dry_run, Cell::new(0));
        let mut guessed = 0;
        let rows = rows.filter_map(|(line, row)| {
            guessed += u64::from(matches!(&row, Ok(Some(row)) if row.has_guess));
            match &row {
                Ok(None) => left_out += 1,
                Ok(Some(row)) if std::mem::take(&mut shows_next) => {
                    bar.suspend(|| warn(format!("A dry run logs nothing. Line {line} gives {:#}", row.body)));
                }
                _ => {}
            }
            Some((line, row.transpose()?))
        });
        let name = |error: Error| {
            if named.replace(named.get() + 1) < NAMED {
                bar.suspend(|| warn(error.at(&path)));
            }
        };
        // A verdict can depend on the rows before it, so deciding never passes over one.
        let import = Import { unit, dry_run, carry_on: (!decides).then_some(&name), ..Import::new(&ledger) };
        let mut loader = BodyLoader::new(&ledger, &input.domain, decides);
        let result = import.run(rows, &mut tally, |batch, row| loader.take(batch, row));
        bar.finish_and_clear();
        let result = result.and(match tally.refused {
            0 => Ok(()),
            count => {
                Err(bad_request(format!("{count} refused; mend them and run this again, which duplicates nothing")))
            }
        });
        input.close(remote, Tally { left_out, guessed, ..tally }, result)
    }
}
