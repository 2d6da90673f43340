//! `verify`: the audit that the browser runs, natively.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish};
use lineage_core::audit::{Inspection, Reply, Section, Transport, Trust};
use lineage_core::log::VerifierKey;
use lineage_core::verify::Standing;

use super::output::{say, say_json};
use super::place::{Remote, Server};
use crate::error::{Class, Error, Result, bad_request};
use crate::ledger::Ledger;
use crate::read::Direct;

#[derive(clap::Args)]
pub struct Args {
    /// A server's or an export's URL, an evidence file, an export's folder, or a data folder
    target: String,
    /// The log's verifier key. Without it, the target's own is taken on trust
    #[arg(long)]
    key: Option<VerifierKey>,
    /// An earlier evidence file, report or checkpoint, which the log must extend
    #[arg(long, value_name = "FILE")]
    since: Option<PathBuf>,
    /// The key of a witness that must have cosigned the log's checkpoint, or the earlier one; repeatable
    #[arg(long, value_name = "KEY")]
    witness: Vec<VerifierKey>,
    /// Only this domain; repeatable
    #[arg(long)]
    domain: Vec<String>,
}

/// A static export on a disk.
#[derive(Clone)]
struct Folder<'a>(&'a Path);

impl Transport for Folder<'_> {
    async fn send(&self, path: &str, _: Option<String>) -> Result<Reply, String> {
        Ok(Reply { status: 200, body: read(&self.0.join(&path[1..])).map_err(|error| error.message)? })
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| bad_request(error).at(path.display()))
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let trust = self.key.map(Trust::given).unwrap_or_default();
        let mut inspection = Inspection { trust, witnesses: self.witness, domains: self.domain };
        if let Some(path) = &self.since {
            inspection.since(&read(path)?).map_err(|trouble| Error::from(trouble).at(path.display()))?;
        }
        let (path, bar) = (Path::new(&self.target), ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
        let progress = move |done, size| {
            bar.set_length(size);
            bar.set_position(done);
        };
        let sections = if self.target.contains("://") {
            pollster::block_on(inspection.log(Server::new(&self.target, remote.token.clone()), progress))?
        } else if Ledger::exists_in(path) {
            pollster::block_on(inspection.log(Direct(&Ledger::open(path, None)?), progress))?
        } else if path.join("tlog").is_dir() {
            pollster::block_on(inspection.log(Folder(path), progress))?
        } else if path.is_dir() {
            return Err(bad_request(format!("{} is neither a data folder nor an export", self.target)));
        } else {
            vec![inspection.evidence(&read(path)?, progress).map_err(|trouble| Error::from(trouble).at(&self.target))?]
        };
        report(&sections, remote.json)
    }
}

/// Exits 3 if a claim fails, and 1 if a domain could not be checked to its end.
fn report(sections: &[Section], as_json: bool) -> Result<()> {
    if as_json {
        say_json(&Section::report(sections))?;
    }
    for section @ Section { title, detail, .. } in sections.iter().filter(|_| !as_json) {
        say(title)?;
        for finding in section.findings(sections.len() == 1) {
            let word = match finding.standing {
                Standing::Holds => "holds",
                Standing::Fails => "FAILS",
                Standing::NotChecked => "not checked",
            };
            let place = finding.entry.map(|entry| format!("Entry {entry}: ")).unwrap_or_default();
            say(format!("  {:<18}{word:<13}{place}{}", finding.claim.title(), finding.reason))?;
        }
        for name in detail["domainsNotRead"].as_array().into_iter().flatten() {
            say(format!("  The records of the domain {name} were not read."))?;
        }
    }
    if let Some(fault) = Section::fault(sections) {
        return Err(Class::Integrity.because(fault));
    }
    sections
        .iter()
        .find(|section| !section.is_finished())
        .map_or(Ok(()), |section| Err(bad_request(format!("{} was not checked to its end", section.title))))
}
