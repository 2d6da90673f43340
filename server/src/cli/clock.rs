//! `clock reset`.

use clap::Subcommand;
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::{Ledger, Reset};
use lineage_proof::record::ClockReset;
use lineage_proof::value::Name;
use lineage_rules::review::check_statement;
use serde::Serialize;

use super::place::{Data, Remote, upgraded};

#[derive(Subcommand)]
pub enum Verb {
    /// Log that the log's time had run ahead, and go on from this machine's. Running servers follow
    Reset {
        /// Why. The auditors of every domain read it, and it cannot be erased
        #[arg(long)]
        reason: String,
        /// Who did it
        #[arg(long)]
        by: Option<Name>,
        #[command(flatten)]
        data: Data,
    },
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    /// `None` if the log was not ahead.
    reset: Option<ClockReset>,
    took_effect_early: Vec<Name>,
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let Self::Reset { reason, by, data } = self;
        let reason = check_statement("--reason", &reason).map_err(bad_request)?;
        let ledger = upgraded(Ledger::open_existing(&data.location())?.revising_each_write())?;
        let Some(Reset { record, early }) = ledger.reset_clock(by, reason)? else {
            return remote
                .tell(&Outcome::default(), "The log's time is not ahead of this machine's. Nothing was logged.");
        };
        let mut words = format!(
            "Entry {} sets the log's time back from {} to {}.\n\
             Decisions that were dated ahead keep their dates, and a daily limit may go on counting them until they are reversed.",
            record.entry, record.from, record.to
        );
        for domain in &early {
            words += &format!(
                "\nA version of {domain} took effect early, and stays in force. To go back, add the one before it again."
            );
        }
        remote.tell(&Outcome { reset: Some(record), took_effect_early: early }, words)
    }
}
