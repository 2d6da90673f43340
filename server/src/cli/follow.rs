//! `verify --follow`: a monitor, which keeps its state and audits only what is new.

use std::path::PathBuf;
use std::time::Duration;

use lineage_api::{LogInfo, to_json};
use lineage_audit::{Change, CheckError, FaultProof, Monitor, Round, Trust, escape};
use lineage_ledger::error::{Class, Error, Result, bad_request, internal};
use lineage_ledger::store::MonitorStore;
use lineage_proof::log::{KeyChange, KeyStatement};
use lineage_proof::verify::{Claim, Fault};
use serde::Serialize;

use super::client::Server;
use super::output::{say, warn};
use super::place::Remote;

#[derive(clap::Args)]
pub struct Following {
    /// Keep auditing a server: check what is new, save the state, and wait for more. It needs an auditor's token
    #[arg(long, conflicts_with_all = ["since", "witness", "log_only"])]
    pub follow: bool,
    /// The monitor's folder. It holds the rows of the domain, as an auditor sees them
    #[arg(long, default_value = "lineage-monitor", value_name = "DIR", requires = "follow")]
    state: PathBuf,
    /// How long the monitor waits between rounds
    #[arg(long, default_value_t = 60, value_name = "SECONDS", requires = "follow")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// Stop after one round, as suits a scheduled job
    #[arg(long, requires = "follow", conflicts_with = "every")]
    once: bool,
    /// With --policy: how long an entry may wait for the quorum before the monitor complains
    #[arg(long, default_value_t = 3600, value_name = "SECONDS", requires_all = ["follow", "policy"])]
    witnessed_within: u32,
    /// After a restore that lost entries, audit the log anew and go on, if this is its new origin
    #[arg(long, value_name = "ORIGIN", requires = "follow")]
    accept_loss: Option<String>,
}

/// One line of `--json`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    #[serde(flatten)]
    round: &'a Round,
    bytes_saved: usize,
}

struct Run<'a> {
    options: &'a Following,
    server: Server,
    trust: Trust,
    store: MonitorStore,
    as_json: bool,
    has_doubt: bool,
}

impl Following {
    /// With no `domains`, it follows each that the token reaches.
    pub fn run(&self, address: &str, trust: Trust, mut domains: Vec<String>, remote: &Remote) -> Result<()> {
        if !address.contains("://") {
            return Err(bad_request("--follow takes a server's address, which starts with https:// or http://"));
        }
        let server = Server::new(address, remote.token.clone());
        if domains.is_empty() {
            let info = serde_json::from_slice::<LogInfo>(&server.call("/api/session", None)?);
            let info = info.map_err(|_| bad_request("no Lineage server is at this address"))?;
            domains.extend(info.domains.into_iter().map(|domain| domain.name).filter(|_| info.export.is_none()));
        }
        if domains.is_empty() {
            return Err(bad_request("--follow needs a running server, and the --token of a role that audits a domain"));
        }
        let store = MonitorStore::open(&self.state).map_err(|error| error.at(self.state.display()))?;
        let mut run = Run { options: self, server, trust, store, as_json: remote.json, has_doubt: false };
        let mut monitors = domains.iter().map(|domain| run.restore(domain)).collect::<Result<Vec<_>>>()?;
        for is_first in std::iter::once(true).chain(std::iter::repeat(false)) {
            for (domain, monitor) in domains.iter().zip(&mut monitors) {
                run.round(domain, monitor, is_first)?;
            }
            if self.once {
                break;
            }
            std::thread::sleep(Duration::from_secs(self.every));
        }
        match run.has_doubt {
            true => Err(bad_request("what was sent checks out, but it may not be the log that others see now")),
            false => Ok(()),
        }
    }
}

impl Run<'_> {
    fn restore(&self, domain: &str) -> Result<Monitor> {
        let mut monitor = Monitor::new(domain, self.trust.clone());
        let unreadable =
            |problem| bad_request(format!("the state cannot be read: {problem}. Name a new folder to start again"));
        let loaded = self.store.load(domain, |key, value| monitor.restore(key, value).map_err(unreadable));
        loaded.map(|()| monitor).map_err(|error| error.at(self.options.state.display()))
    }

    fn round(&mut self, domain: &str, monitor: &mut Monitor, is_first: bool) -> Result<()> {
        let mut checked = pollster::block_on(monitor.check(&self.server));
        let mut changes = Vec::new();
        if let Err(CheckError::Fault(fault)) = &checked
            && let Some((origin, anew)) = monitor.after_loss()
        {
            let error = self.prove(domain, monitor, fault);
            if self.options.accept_loss.as_ref() != Some(&origin) {
                let advice = format!("To audit the restored log anew and go on, add --accept-loss {origin}");
                return Err(Class::Integrity.because(format!("{error}\n{advice}")));
            }
            warn(format!("warning: {error}\nThe loss is accepted, and {origin} is audited from its first entry."));
            changes = self.removals(domain)?;
            *monitor = anew;
            checked = pollster::block_on(monitor.check(&self.server));
        }
        let starts_anew = !changes.is_empty();
        let round = match checked {
            Ok(round) => round,
            Err(CheckError::Fault(fault)) => return Err(self.prove(domain, monitor, &fault)),
            Err(error) if error.may_pass() && !self.options.once => {
                warn(format!("warning: {domain} was not checked, and is tried again: {error}"));
                if monitor.is_spoiled() || starts_anew {
                    *monitor = self.restore(domain)?;
                }
                return Ok(());
            }
            Err(error) => return Err(Error::from(error).at(domain)),
        };
        changes.extend(monitor.changes().map_err(internal)?);
        let leaves_no_trace = round.has_erased || starts_anew;
        self.store.save(domain, &changes, leaves_no_trace).map_err(|error| error.at(self.options.state.display()))?;
        if round.from < round.report.size || is_first {
            let bytes_saved = changes.iter().map(|(key, value)| key.len() + value.as_ref().map_or(0, Vec::len)).sum();
            say(if self.as_json { to_json(&Line { round: &round, bytes_saved }) } else { in_words(&round) })?;
        }
        if let Some(doubt) = self.doubt(&round) {
            self.has_doubt = true;
            warn(format!("warning: {domain}: {doubt}"));
        }
        Ok(())
    }

    /// The changes that remove all that is saved of a domain.
    fn removals(&self, domain: &str) -> Result<Vec<Change>> {
        let mut removals = Vec::new();
        self.store.load(domain, |key, _| {
            removals.push((key.to_vec(), None));
            Ok(())
        })?;
        Ok(removals)
    }

    /// What a relay that serves an old log, or an operator who serves a fork, would cause. So would an outage.
    fn doubt(&self, round: &Round) -> Option<String> {
        if round.is_stale {
            return Some(round.report.claims.get(Claim::NothingNewer).reason.clone());
        }
        let awaited = round.awaited?;
        let waited = lineage_ledger::now().seconds() - awaited.since.seconds();
        (waited >= i64::from(self.options.witnessed_within)).then(|| {
            format!(
                "no quorum has cosigned the {} entries that were seen at {}. The witnesses are down, lack the log's \
                 new key, or are shown another history.",
                awaited.size, awaited.since
            )
        })
    }

    /// Writes the file, and gives the error that names it.
    fn prove(&self, domain: &str, monitor: &Monitor, fault: &Fault) -> Error {
        let (bytes, extension, advice) = match pollster::block_on(monitor.prove(&self.server, fault)) {
            FaultProof::Fork(bytes) => (bytes, "json", "proves it to anyone, and holds nobody's data"),
            FaultProof::Succession(bytes) => {
                (bytes, "json", "proves it to anyone who gives the key with its commitment, and holds nobody's data")
            }
            FaultProof::Evidence(bytes) => {
                (bytes, "evidence", "proves it to anyone. It holds records as an auditor sees them")
            }
            FaultProof::Unproved(bytes) => {
                (bytes, "json", "is only this monitor's word: it found nothing under the log's signature that shows it")
            }
        };
        let path = self.options.state.join(format!("fault-{}.{extension}", escape(domain)));
        Class::Integrity.because(match std::fs::write(&path, bytes) {
            Ok(()) => format!("{domain}: {fault}\n{} {advice}. `lineage verify` checks that file.", path.display()),
            Err(error) => format!("{domain}: {fault}\n{} could not be written: {error}", path.display()),
        })
    }
}

fn in_words(Round { from, report, key_statements, .. }: &Round) -> String {
    let (domain, counts) = (&report.domain, report.counts);
    let mut words = match report.size - from {
        0 => format!("{domain}: nothing new since entry {}.", from.saturating_sub(1)),
        _ => format!(
            "{domain}: entries {from} to {} check out. Records: {}. Decided again: {}.",
            report.size - 1,
            counts.records,
            counts.replayed
        ),
    };
    if counts.not_checked > 0 {
        words += &format!(" Could not be decided again: {}.", counts.not_checked);
    }
    for reset in &report.clock_resets {
        words += &format!(" Entry {} set the log's clock back to {}.", reset.entry, reset.to);
    }
    for KeyStatement { entry, change, .. } in key_statements {
        words += &match change {
            KeyChange::Next(commitment) => {
                format!(" Entry {entry} names the log's next key, by its hash {commitment}.")
            }
            KeyChange::Rotate(key) => format!(" Entry {entry} changes the log's key to {key}."),
            KeyChange::Origin { key, .. } => format!(" Entry {entry} changes the log's origin to {}.", key.name()),
        };
    }
    if !key_statements.is_empty() {
        words += &format!(" {}", report.claims.get(Claim::Logged).reason);
    }
    if report.claims.get(Claim::Witnessed).vouched.is_some() {
        words += &format!(" {}", report.claims.get(Claim::Witnessed).reason);
    }
    match report.claims.as_of() {
        Some(as_of) => format!("{words} The index is true as of {as_of}."),
        None => format!("{words} {}", report.claims.get(Claim::NothingNewer).reason),
    }
}
