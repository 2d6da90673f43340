//! `import`.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use indicatif::{ProgressBar, ProgressFinish};

use super::output::{say, say_json};
use super::place::{Data, Remote, open_file};
use crate::error::{Result, not_found};
use crate::intake::{Tally, import_proposals};
use crate::ledger::Ledger;

#[derive(Subcommand)]
pub enum Verb {
    /// Decide JSON Lines of proposals and reversals, in order
    Proposals(Input),
}

#[derive(Args)]
pub struct Input {
    pub file: PathBuf,
    #[arg(long)]
    pub domain: String,
    #[command(flatten)]
    pub data: Data,
}

/// Shows how far it has been read, if stderr is a terminal.
pub fn with_progress(path: &Path) -> Result<impl BufRead + use<>> {
    let file = open_file(path)?;
    let bar = ProgressBar::new(file.metadata()?.len()).with_finish(ProgressFinish::AndClear);
    Ok(BufReader::new(bar.wrap_read(file)))
}

impl Input {
    /// The ledger, which must hold the domain.
    pub fn open(&self) -> Result<Ledger> {
        let missing = |_| not_found(format!("there is no domain {:?}; add it with `lineage domain add`", self.domain));
        let ledger = self.data.open()?;
        ledger.read(|snapshot| snapshot.book(&self.domain).map(drop).map_err(missing)).map(|()| ledger)
    }
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        match self {
            Self::Proposals(input) => {
                let (source, mut tally) = (with_progress(&input.file)?, Tally::default());
                let result = import_proposals(&input.open()?, &input.domain, source, &mut tally);
                if remote.json { say_json(&tally) } else { say(format!("{tally}.")) }?;
                result.map_err(|error| error.at(input.file.display()))
            }
        }
    }
}
