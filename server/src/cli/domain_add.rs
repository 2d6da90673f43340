//! `domain add`: to a data folder, or through a server.

use std::path::PathBuf;

use lineage_api::{RulesBody, RulesReply, escape, to_json};
use lineage_intake::{read_json, rules};
use lineage_ledger::Author;
use lineage_ledger::error::{Result, bad_request};
use lineage_proof::value::Name;

use super::domain::Source;
use super::place::{Data, Remote};

#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// Who made the change. With --addr it is the token's user
    #[arg(long)]
    by: Option<Name>,
    /// Why
    #[arg(long)]
    reason: Option<Name>,
    #[command(flatten)]
    data: Data,
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let source = Source::read(&self.file)?;
        let reply = if remote.addr.is_some() { self.send(&source, remote)? } else { self.append(&source)? };
        remote.tell(&reply, describe(&reply))
    }

    fn append(&self, source: &Source) -> Result<RulesReply> {
        let file = source.parse()?;
        let ledger = self.data.open()?;
        let author = Author { user: self.by.clone(), role: None, reason: self.reason.clone() };
        let added = ledger.write_alone(|batch| batch.add_version_by(&file.domain, author))?;
        let added = added.map_err(|problem| source.refusal(&file.locate(problem)))?;
        rules::reply(&ledger, &file.domain, added, true)
    }

    fn send(&self, source: &Source, remote: &Remote) -> Result<RulesReply> {
        if self.by.is_some() {
            return Err(bad_request("a server logs the token's user as the author; leave out --by"));
        }
        let (file, files) = source.parse_with_files()?;
        let body = RulesBody { source: source.text().into(), files, reason: self.reason.as_deref().map(Into::into) };
        let path = format!("/api/agent/{}/rules", escape(&file.domain.name));
        read_json(&remote.server().call(&path, Some(to_json(&body)))?)
    }
}

fn describe(reply: &RulesReply) -> String {
    let name = &reply.domain;
    let Some(entry) = reply.entry_index else { return format!("{name} is unchanged.") };
    let mut lines = vec![format!("Logged a version of {name} as entry {entry}.")];
    lines.extend(reply.waits_until.map(|time| format!("It takes effect at {time}. Until then only auditors see it.")));
    for replaced in &reply.replaces {
        lines
            .push(format!("It replaces the version that was waiting in entry {replaced}, which will not take effect."));
    }
    for breach in reply.breaches.iter().flatten() {
        let cause = breach.effect_id.as_ref().map(|effect_id| format!(", since decision {effect_id}"));
        lines.push(format!(
            "{} breaks the new invariant {}{}.",
            breach.row,
            breach.invariant,
            cause.unwrap_or_default()
        ));
    }
    lines.join("\n")
}
