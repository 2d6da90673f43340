//! `verify`: the audit that the browser runs, natively.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish};
use lineage_audit::{Inspection, ML_DSA, Phase, Reply, Section, Transport, Trust};
use lineage_ledger::error::{Class, Error, Result, bad_request, not_found};
use lineage_ledger::read::Direct;
use lineage_ledger::{Ledger, Location};
use lineage_proof::log::{LogKey, VerifierKey};
use lineage_proof::verify::{Claim, Standing, Verdict};

use super::client::Server;
use super::follow::Following;
use super::output::{say, say_json, warn};
use super::place::{Elsewhere, Remote, read_policy, readable};
use super::threads::with_two_threads;

#[derive(clap::Args)]
pub struct Args {
    /// A server's or an export's URL, an evidence or fault file, an export's folder, a data folder, or a forked checkpoint
    pub target: String,
    /// The log's verifier key. Without it, the target's own is taken on trust
    #[arg(long)]
    key: Option<LogKey>,
    /// An earlier evidence file, report or checkpoint, which the log must extend
    #[arg(long, value_name = "FILE")]
    since: Option<PathBuf>,
    /// The key of a witness that must have cosigned the log's checkpoint, or the earlier one; repeatable
    #[arg(long, value_name = "KEY")]
    witness: Vec<VerifierKey>,
    /// A C2SP tlog-policy file, whose quorum of witnesses must have cosigned the log
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Only this domain; repeatable
    #[arg(long)]
    domain: Vec<String>,
    /// For a data folder: leave out the check of the state and the indexes, which takes as long as a rebuild
    #[arg(long)]
    log_only: bool,
    #[command(flatten)]
    following: Following,
    #[command(flatten)]
    elsewhere: Elsewhere,
}

/// A static export on a disk.
#[derive(Clone)]
struct ExportFolder<'a>(&'a Path);

impl Transport for ExportFolder<'_> {
    async fn send(&self, path: &str, _: Option<String>) -> Result<Reply, String> {
        let file = self.0.join(&path[1..]);
        if !file.exists() {
            let error = not_found(format!("the export lacks {}", file.display()));
            return Ok(Reply { status: 404, body: error.envelope().to_string().into() });
        }
        Ok(Reply { status: 200, body: read(&file).map_err(|error| error.message)? })
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| bad_request(error).at(path.display()))
}

/// A folder that holds a log, as a backup does, is checked itself, whatever database is named.
/// A misspelt file's name must not pass for the database's folder.
fn open_folder(mut location: Location) -> Result<Option<Ledger>> {
    if Ledger::lives_in(&location.folder)? {
        location.database = None;
    }
    let is_log = Ledger::exists_in(&location.folder) || (location.database.is_some() && location.folder.is_dir());
    is_log.then(|| Ledger::open_without_secret(&location)).transpose()
}

/// It runs after a failed audit too, since a damaged index makes a whole log look broken.
fn check_derived(ledger: &Ledger, audited: Result<()>, as_json: bool) -> Result<()> {
    match (audited, ledger.check_derived()) {
        (Ok(()), Ok(_)) if !as_json => say("The stored state and indexes are what the log gives."),
        (Err(first), Err(second)) => Err(second.class.because(format!("{first}\n{second}"))),
        (audited, derived) => audited.and(derived.map(drop)),
    }
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let mut trust = Trust { ml_dsa: Some(ML_DSA), ..self.key.map(Trust::given).unwrap_or_default() };
        if let Some(path) = &self.policy {
            trust = trust.with_policy(&read_policy(path)?).map_err(|error| Error::from(error).at(path.display()))?;
        }
        if self.following.follow {
            return self.following.run(&self.target, trust, self.domain, remote);
        }
        let needs_witnesses = !self.witness.is_empty();
        let finish = |sections: &[Section]| {
            report(sections, remote.json)?;
            if needs_witnesses { check_witnessed(sections) } else { Ok(()) }
        };
        let mut inspection = Inspection { trust, witnesses: self.witness, domains: self.domain };
        if let Some(path) = &self.since {
            inspection.since(&read(path)?).map_err(|error| Error::from(error).at(path.display()))?;
        }
        let (path, bar) = (Path::new(&self.target), ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
        let progress = move |_, done, size| {
            bar.set_length(size);
            bar.set_position(done);
        };
        let sections = if self.target.contains("://") {
            let server = Server::new(self.target.trim_end_matches("/index.html"), remote.token.clone());
            with_two_threads(server, |server| pollster::block_on(inspection.log(server, progress)))?
        } else if path.join("tlog").is_dir() {
            pollster::block_on(inspection.log(ExportFolder(path), progress))?
        } else if let Some(found) = open_folder(self.elsewhere.beside(path))? {
            // The copy of such a store has derived tables of its own, whose check would say nothing of the stored ones.
            let is_rederived = found.pending_upgrade()?.is_some_and(|upgrade| upgrade.rederives);
            let ledger = readable(found)?;
            if is_rederived {
                warn("note: the stored state and indexes are not checked, since the upgrade replaces them");
            }
            let audited =
                with_two_threads(Direct(&ledger), |store| pollster::block_on(inspection.log(store, progress)));
            let audited = audited.map_err(Error::from).and_then(|sections| finish(&sections));
            return if self.log_only || is_rederived { audited } else { check_derived(&ledger, audited, remote.json) };
        } else if path.is_dir() {
            return Err(bad_request(format!("{} is neither a data folder nor an export", self.target)));
        } else if !path.exists() {
            return Err(
                bad_request("no such file or folder; an address starts with https:// or http://").at(&self.target)
            );
        } else {
            let progress = |done, size| progress(Phase::Records, done, size);
            vec![inspection.evidence(&read(path)?, progress).map_err(|error| Error::from(error).at(&self.target))?]
        };
        finish(&sections)
    }
}

/// With `--witness`, success means that each has cosigned the checkpoint, or the one of `--since`.
fn check_witnessed(sections: &[Section]) -> Result<()> {
    match sections.first().is_some_and(|section| section.claims.holds(Claim::NotRewritten)) {
        true => Ok(()),
        false => Err(bad_request(
            "a witness has not cosigned the newest entries. Try again, or give --since the checkpoint that it serves",
        )),
    }
}

/// Exits 3 if a claim fails, and 1 if a domain could not be checked to its end.
fn report(sections: &[Section], as_json: bool) -> Result<()> {
    if as_json {
        say_json(&Section::report(sections, lineage_ledger::now()))?;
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
        for name in detail.domains_not_read.iter().flatten() {
            say(format!("  The records of the domain {name:?} were not read."))?;
        }
    }
    if !as_json {
        let verdict = Section::verdict(sections);
        let lacks_index = |section: &Section| section.detail.domain.is_some() && section.claims.as_of().is_none();
        if verdict == Verdict::Verified && sections.iter().any(lacks_index) {
            say("Whether newer records were left out was not checked.")?;
        }
        say(format!("Verdict: {}", verdict.name()))?;
    }
    if let Some(fault) = Section::fault(sections) {
        return Err(Class::Integrity.because(fault));
    }
    sections
        .iter()
        .find(|section| !section.is_finished())
        .map_or(Ok(()), |section| Err(bad_request(format!("{} was not checked to its end", section.title))))
}
