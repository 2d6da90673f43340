//! `erase`, in the data folder or, with `--addr`, through a server.

use clap::{ArgGroup, Args};
use lineage_api::{Id, escape, to_json};
use lineage_intake::people::{self, EraseBody};
use lineage_intake::read_json;
use lineage_ledger::auth::Caller;
use lineage_ledger::error::Result;
use lineage_ledger::read::ErasureReport;
use lineage_proof::value::Name;

use super::output::{say, say_json, warn};
use super::place::{Data, Remote};

#[derive(Args)]
#[command(group = ArgGroup::new("scope").required(true))]
pub struct Erase {
    #[arg(long)]
    domain: String,
    /// Their rows, the decisions about those, and their appeals
    #[arg(long, group = "scope")]
    user: Option<String>,
    /// With --id: one row, and the decisions about it
    #[arg(long, group = "scope", requires = "id")]
    entity: Option<String>,
    #[arg(long, requires = "entity")]
    id: Option<String>,
    /// One decision, with its appeals and reviews
    #[arg(long, group = "scope")]
    effect_id: Option<String>,
    #[command(flatten)]
    erasing: Erasing,
    #[command(flatten)]
    data: Data,
}

/// The flags that `erase` and `person erase` share.
#[derive(Args)]
pub struct Erasing {
    /// It is logged and kept, so give a case number and no name
    #[arg(long)]
    pub reason: String,
    /// Who is logged as having erased
    #[arg(long, value_name = "USER", conflicts_with = "addr")]
    pub by: Option<Name>,
    /// List what would go, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl Erase {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let Erasing { reason, by, dry_run } = self.erasing;
        let id = |text: Option<String>| text.map(|text| Id(text.into()));
        let body = EraseBody {
            reason,
            user: id(self.user),
            entity: self.entity,
            id: id(self.id),
            effect_id: id(self.effect_id),
            dry_run,
        };
        let path = format!("/api/agent/{}/erase", escape(&self.domain));
        let report: ErasureReport = match remote.addr {
            Some(_) => read_json(&remote.server().call(&path, Some(to_json(&body)))?)?,
            None => {
                let ledger = if dry_run { self.data.open_to_read()? } else { self.data.open()? };
                people::erase(&ledger, &Caller::Operator, &self.domain, by, body)?.0
            }
        };
        tell(report, remote)
    }
}

pub fn tell(report: ErasureReport, remote: &Remote) -> Result<()> {
    if report.journal_clean == Some(false) {
        warn(
            "A long read keeps old copies of the values in the journal. A server on this log removes them once \
             that read ends; without one, run this again.",
        );
    }
    if remote.json {
        return say_json(&report);
    }
    for record in &report.records {
        let intent = record.intent_id.as_deref().unwrap_or_default();
        say(format!("{} {intent}: {}", record.effect_id, record.parts.join(", ")))?;
    }
    for rule in &report.failing_rules {
        let (check, intent) = (&rule.check, &rule.intent_id);
        warn(format!(
            "warning: `{check}` of `{intent}` needs one of these values, and refuses other people without it"
        ));
    }
    report.warnings.iter().for_each(|warning| warn(format!("warning: {warning}")));
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let amount = format!("{} in {}", counted(report.part_count, "value"), counted(report.record_count, "record"));
    say(match report.effect_id {
        Some(effect_id) => format!("Erased {amount}. The erasure is logged as {effect_id}."),
        None if report.part_count > 0 => format!("This would erase {amount}. Nothing was changed."),
        None if !report.waits.is_empty() => "Nothing can be erased yet.".into(),
        None => "Nothing erasable was found, so nothing was logged. If you expected more, check the id.".into(),
    })?;
    report.waits.iter().try_for_each(|wait| say(&wait.sentence))?;
    if !report.waits.is_empty() && !report.dry_run {
        say("A server on this log erases those by itself when it may. `lineage hold list` shows what still waits.")?;
    }
    Ok(())
}
