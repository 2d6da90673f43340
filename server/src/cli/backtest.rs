//! `backtest`.

use std::path::PathBuf;

use lineage_audit::{Client, Trust, escape};
use lineage_ledger::error::{Result, bad_request, forbidden};
use lineage_proof::value::Name;
use lineage_rules::whatif::Backtest;

use super::domain::Source;
use super::output::{say, say_json};
use super::place::{Data, Remote};

/// How many decisions are named under each rule. `--json` has them all.
const LISTED: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The edited domain file
    file: PathBuf,
    #[arg(long)]
    domain: String,
    #[command(flatten)]
    data: Data,
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let rules = Source::read(&self.file)?.parse()?.domain;
        if rules.name != self.domain {
            return Err(bad_request(format!(
                "{} is a version of {}, not of {}",
                self.file.display(),
                rules.name,
                self.domain
            )));
        }
        let (versions, records) = if remote.addr.is_some() {
            let mut client = Client::new(remote.server(), &self.domain, Trust::default());
            let page = pollster::block_on(client.list(vec![("limit", "1".into())]))?;
            page.audits()
                .then_some(())
                .ok_or_else(|| forbidden("a back-test needs the token of a role that audits the domain"))?;
            (page.shown.versions, pollster::block_on(client.everything(page.shown.size, |_| {}))?)
        } else {
            self.data.open_to_read()?.read(|snapshot| {
                let book = snapshot.book(&self.domain)?;
                Ok((book.versions.clone(), book.listed()?.into_iter().map(|stored| stored.record).collect()))
            })?
        };
        let result = Backtest::run(&versions, records, rules);
        if remote.json { say_json(&result) } else { self.report(&result, remote.addr.as_deref().unwrap_or_default()) }
    }

    fn report(&self, result: &Backtest, server: &str) -> Result<()> {
        let list = |heading: &str, effects: &[Name]| {
            if effects.is_empty() {
                return Ok(());
            }
            say(format!("  {} {heading}", effects.len()))?;
            let link = |effect_id: &Name| {
                format!("    {effect_id}  {}/e/{}/{}", server.trim_end_matches('/'), self.domain, escape(effect_id))
            };
            effects.iter().take(LISTED).try_for_each(|effect_id| say(link(effect_id)))?;
            if effects.len() > LISTED { say(format!("    and {} more", effects.len() - LISTED)) } else { Ok(()) }
        };
        say(format!("{} of {} decisions would flip.", result.flipped.len(), result.decisions))?;
        for tally in &result.by_rule {
            say(&tally.rule)?;
            list("would now fail", &tally.now_failing)?;
            list("would now pass", &tally.now_passing)?;
        }
        let undecided: Vec<_> = result.undecided.iter().map(|one| one.effect_id.clone()).collect();
        list("could not be decided under these rules, and stand as logged", &undecided)
    }
}
