//! `why` and `confirm`.

use std::path::{Path, PathBuf};

use clap::Args;
use lineage_api::to_json;
use lineage_api::world::ConfirmationReply;
use lineage_audit::Trust;
use lineage_audit::walk::{DEFAULT_LIMIT, OutsideCheck, OutsideResult, Target, Walk, Walker};
use lineage_intake::{confirm, read_json};
use lineage_ledger::auth::Caller;
use lineage_ledger::error::{Class, Result, bad_request};
use lineage_proof::log::{Digest, LogKey};

use super::output::{say, say_json};
use super::place::{Data, Remote, read_file};

#[derive(Args)]
pub struct Why {
    /// An entry's index, `head`, a ref, a semantic ID, an `a2a:`, `mcp:` or `rest:` id, an effect id, a receipt,
    /// or - for a result on standard input
    #[arg(required_unless_present = "result", conflicts_with = "result")]
    target: Option<String>,
    /// A file that holds a tool's result, or a receipt
    #[arg(long, value_name = "FILE")]
    result: Option<PathBuf>,
    /// The domain of an effect id
    #[arg(long)]
    domain: Option<String>,
    /// Read as this role
    #[arg(long = "as", value_name = "ROLE")]
    role: Option<String>,
    /// The log's verifier key; without it the server's own is used
    #[arg(long)]
    key: Option<LogKey>,
    /// The most objects to fetch
    #[arg(long, default_value_t = DEFAULT_LIMIT, value_name = "N")]
    limit: usize,
    /// World's bound on its scan. Nothing is scanned here.
    #[arg(long = "scan", hide = true)]
    _scan: Option<u64>,
}

#[derive(Args)]
pub struct Confirm {
    /// The object, record, entry or world that was checked
    #[arg(value_name = "REF", required_unless_present = "named")]
    reference: Option<Digest>,
    /// The same, named as in the route
    #[arg(long = "ref", value_name = "REF", conflicts_with = "reference")]
    named: Option<Digest>,
    /// What it was checked against
    #[arg(long)]
    source: String,
    /// What was found there
    #[arg(long)]
    finding: String,
    #[arg(long, value_parser = ["confirmed", "contradicted"])]
    result: String,
    #[command(flatten)]
    data: Data,
}

fn print(walk: &Walk) -> Result<()> {
    // A line of someone's text must not pass for a line of ours.
    let indented = |text: &str, by: usize| text.replace('\n', &format!("\n{:by$}", ""));
    if let Some(answer) = &walk.answer {
        say(format!("  {}", indented(&answer.headline, 2)))?;
        answer.lines.iter().try_for_each(|line| say(format!("  {}", indented(line, 2))))?;
        say("")?;
    }
    for link in &walk.links {
        let mark = link.ok.map_or('·', |ok| if ok { '✓' } else { '✗' });
        let name = format!("{}{}", "  ".repeat(link.depth.min(4)), link.name);
        say(format!("{mark} {name:16} {}  {}", link.reference.short(), indented(&link.detail, 29)))?;
    }
    say(format!("\n{}\n{}: {}", indented(&walk.note, 2), walk.outside_word(), walk.outside_sentence()))?;
    walk.confirmations
        .iter()
        .try_for_each(|confirmation| say(format!("  {}", indented(&confirmation.sentence(), 2))))?;
    say(format!("The record: {}", walk.subject))?;
    if !walk.also.is_empty() {
        let entries: Vec<_> =
            walk.also.iter().map(|other| format!("{} ({})", other.entry, other.via.words())).collect();
        say(format!("Other entries that match: {}", entries.join(", ")))?;
    }
    if walk.truncated { say("Raise --limit to follow more references.") } else { Ok(()) }
}

impl Why {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let target = match (self.target.as_deref(), &self.result) {
            (None | Some("-"), file) => Target::result(&read_file(file.as_deref().unwrap_or(Path::new("-")))?),
            (Some(words), _) => match (Target::parse(words).map_err(bad_request)?, self.domain) {
                (Target::Words(effect_id), Some(domain)) => Target::Words(format!("{domain}/{effect_id}")),
                (target, _) => target,
            },
        };
        let mut walker = Walker {
            limit: self.limit,
            ..Walker::new(remote.server(), self.key.map(Trust::given).unwrap_or_default())
        };
        walker.source.reading_as.extend(self.role.map(|role| ("as", role)));
        let walk = pollster::block_on(walker.walk(&target))?;
        if remote.json { say_json(&walk) } else { print(&walk) }?;
        if walk.ok { Ok(()) } else { Err(Class::Integrity.because(&walk.note)) }
    }
}

impl Confirm {
    /// With an address it goes to a server, and otherwise to the data folder.
    pub fn run(self, remote: &Remote) -> Result<()> {
        let result = if self.result == OutsideResult::Confirmed.name() {
            OutsideResult::Confirmed
        } else {
            OutsideResult::Contradicted
        };
        let reference = self.reference.or(self.named).unwrap_or_default();
        let finding = OutsideCheck { reference, source: self.source, finding: self.finding, result, once: false };
        let reply: ConfirmationReply = if remote.addr.is_some() {
            read_json(&remote.server().call("/v1/confirmations", Some(to_json(&finding)))?)?
        } else {
            let record = self.data.open()?.write_alone(|batch| confirm(batch, &Caller::Operator, &finding))?;
            ConfirmationReply { entry_index: record.index, record: record.digest }
        };
        remote.tell(&reply, format!("Logged as entry {}.", reply.entry_index))
    }
}
