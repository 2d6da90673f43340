//! `backtest`.

use std::path::PathBuf;

use lineage_api::PagePath;
use lineage_audit::{CheckError, Client, Transport, Trust};
use lineage_explain::spreadsheet;
use lineage_ledger::error::{Result, bad_request, forbidden};
use lineage_ledger::read::Direct;
use lineage_ledger::{instant, zone};
use lineage_proof::value::{Name, Time};
use lineage_rules::domain::Domain;
use lineage_rules::whatif::{Backtest, Backtester, Period};

use super::domain::Source;
use super::output::{say, say_json, show};
use super::place::{Data, Remote};
use super::threads::with_two_threads;

/// How many decisions are named under each rule or value. `--json` and `--csv` have them all.
const LISTED: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The edited domain file
    file: PathBuf,
    #[arg(long)]
    domain: String,
    /// Decide again only from this time on: 2026-01-31T09:00:00Z, or 2026-01-31 in the domain's zone
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// Decide again only before this time
    #[arg(long, value_name = "TIME")]
    before: Option<String>,
    /// Print each flip and each changed value as a line of CSV
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    data: Data,
}

/// A time, or a day or a clock time in the domain's zone.
fn read_time(flag: &str, text: &str, domain: &Domain) -> Result<Time> {
    let zone = zone(domain)?;
    let local = || Some(instant(text.parse::<jiff::civil::DateTime>().ok()?.to_zoned_datetime(zone).ok()?.timestamp()));
    let exact = text.parse::<jiff::Timestamp>().ok().map(instant);
    exact.or_else(local).ok_or_else(|| {
        bad_request(format!("{flag}: {text:?} is not a day such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z"))
    })
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        if self.csv && remote.json {
            return Err(bad_request("--csv cannot go with --json"));
        }
        let rules = Source::read(&self.file)?.parse()?.domain;
        if rules.name != self.domain {
            let file = self.file.display();
            return Err(bad_request(format!("{file} is a version of {}, not of {}", rules.name, self.domain)));
        }
        let period = self.period(&rules)?;
        let test = Backtester::new(rules, period);
        let result = match remote.addr {
            Some(_) => self.stream(remote.server(), test)?,
            None => {
                let ledger = self.data.open_to_read()?;
                ledger.read(|snapshot| snapshot.book(&self.domain).map(drop))?;
                self.stream(Direct(&ledger), test)?
            }
        };
        if self.csv {
            return show(&spreadsheet::backtest(&result)?);
        }
        if remote.json { say_json(&result) } else { self.report(&result, remote.addr.as_deref().unwrap_or_default()) }
    }

    fn period(&self, domain: &Domain) -> Result<Period> {
        let read = |flag, text: &Option<String>| text.as_ref().map(|text| read_time(flag, text, domain)).transpose();
        let period = Period { from: read("--from", &self.from)?, before: read("--before", &self.before)? };
        if period.is_empty() { Err(bad_request("--from must be earlier than --before")) } else { Ok(period) }
    }

    fn stream(&self, transport: impl Transport + Clone + Send, test: Backtester) -> Result<Backtest> {
        let result = with_two_threads(transport, |transport| {
            let mut client = Client::new(transport, &self.domain, Trust::default());
            pollster::block_on(client.backtest(test, |_, _| {}))
        });
        match result {
            Err(CheckError::Refused { status: 403, .. }) => {
                Err(forbidden("a back-test needs the token of a role that audits the domain"))
            }
            result => Ok(result?),
        }
    }

    fn report(&self, result: &Backtest, server: &str) -> Result<()> {
        let link = |id: &Name| {
            format!(
                "{id}  {}{}",
                server.trim_end_matches('/'),
                PagePath::Decision { domain: &self.domain, effect_id: id }
            )
        };
        let links = |heading: &str, effects: &[Name]| list(heading, effects.len(), effects.iter().map(link));
        say(format!("{} of {} decisions would flip.", result.flipped.len(), result.decisions))?;
        for tally in &result.by_rule {
            say(&tally.rule)?;
            links("would now fail", &tally.now_failing)?;
            links("would now be referred, not refused", &tally.now_referred)?;
            links("would now pass", &tally.now_passing)?;
        }
        let undecided: Vec<_> = result.undecided.iter().map(|one| one.effect_id.clone()).collect();
        links("could not be decided under these rules, and stand as logged", &undecided)?;
        if !result.changed.is_empty() {
            say(format!("{} would keep the same verdict with other values.", result.changed.len()))?;
        }
        for tally in &result.by_value {
            say(&tally.name)?;
            let lines = result.changed.iter().flat_map(|decision| {
                let changes = decision.values.iter().filter(|change| change.name == tally.name);
                changes.map(|it| format!("{}  {} to {}", link(&decision.effect_id), it.from.to_json(), it.to.to_json()))
            });
            list(&format!("would change: {} higher, {} lower", tally.higher, tally.lower), tally.changed, lines)?;
        }
        Ok(())
    }
}

/// The first few of `count` lines, under their heading.
fn list(heading: &str, count: usize, lines: impl Iterator<Item = String>) -> Result<()> {
    if count == 0 {
        return Ok(());
    }
    say(format!("  {count} {heading}"))?;
    lines.take(LISTED).try_for_each(|line| say(format!("    {line}")))?;
    if count > LISTED { say(format!("    and {} more", count - LISTED)) } else { Ok(()) }
}
