//! `key`, and its verbs `next`, `rotate` and `rename`.

use std::path::PathBuf;

use clap::Subcommand;
use lineage_ledger::Ledger;
use lineage_ledger::error::Result;
use lineage_proof::log::{Digest, KeyStatement};
use lineage_proof::value::Time;
use serde::Serialize;

use super::place::{Data, Remote, upgraded};
use super::token::expiry;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Verb>,
    /// For an auditor: add the hash of the next key, and the earlier keys. Release 0.1.0 and witnesses of other
    /// makes do not read that form
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    data: Data,
}

#[derive(Subcommand)]
enum Verb {
    /// Make the next key, and log its hash. Keep the file away from the servers
    Next {
        /// The file to create. If it holds a key already, that one is taken
        file: PathBuf,
        #[command(flatten)]
        data: Data,
    },
    /// Change to the next key. Running servers follow
    Rotate {
        /// The file that `key next` wrote
        file: PathBuf,
        /// Sign with the old key too for this long, such as 30d, for readers and witnesses that know only that one
        #[arg(long, value_name = "DURATION", value_parser = expiry)]
        both_for: Option<Time>,
        #[command(flatten)]
        data: Data,
    },
    /// Go on under a new origin, as a log must once its witnesses have cosigned a thief's history
    Rename {
        /// A name that the log has never had
        new_origin: String,
        #[command(flatten)]
        data: Data,
    },
}

/// The log's keys after a change.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Changed {
    /// Null if nothing was logged.
    entry: Option<u64>,
    key: String,
    next: Option<Digest>,
    full_key: String,
}

fn tell(remote: &Remote, ledger: &Ledger, statement: Option<&KeyStatement>, words: &str) -> Result<()> {
    let full = ledger.full_key()?;
    let changed = Changed {
        entry: statement.map(|statement| statement.entry),
        key: (*full).to_string(),
        next: full.next(),
        full_key: full.to_string(),
    };
    remote.tell(&changed, format!("{words}\nThe key to give to auditors is now:\n{full}"))
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let Some(verb) = self.verb else {
            let ledger = Ledger::open_as_found(&self.data.location())?;
            let key = if self.full { ledger.full_key()?.to_string() } else { ledger.verifier_key().to_string() };
            return remote.tell_one("key", &key);
        };
        match verb {
            Verb::Next { file, data } => {
                let ledger = upgraded(Ledger::open_existing(&data.location())?.revising_each_write())?;
                let statement = ledger.commit_to_next_key(&file)?;
                let logged = statement.as_ref().map_or("The log already commits".into(), |statement| {
                    format!("Entry {} commits the log", statement.entry)
                });
                let words = format!(
                    "{logged} to the key in {}.\n\
                     Keep that file away from the servers, and keep a copy: the log can change to no other key.",
                    file.display()
                );
                tell(remote, &ledger, statement.as_ref(), &words)
            }
            Verb::Rotate { file, both_for, data } => {
                let location = data.location();
                let ledger = upgraded(Ledger::open_without_secret(&location)?.revising_each_write())?;
                let statement = ledger.rotate_key(&location, &file, both_for)?;
                let old = both_for.map_or("The old key signs no more.".into(), |until| {
                    format!("The old key signs too until {until}.")
                });
                let servers = match location.key {
                    Some(_) => "Add the file's line to LINEAGE_SIGNING_KEY on every server",
                    None => "The key file here has it now. Copy that to any other machine that serves this log",
                };
                let words = format!(
                    "Entry {} changes the log's key. {old}\n\
                     {servers}: a server signs nothing until it has the new key.\n\
                     Then run `lineage key next` again, make a backup, and give each witness the key {}",
                    statement.entry,
                    statement.new_key().unwrap_or(&statement.key)
                );
                tell(remote, &ledger, Some(&statement), &words)
            }
            Verb::Rename { new_origin, data } => {
                let ledger = upgraded(Ledger::open_existing(&data.location())?.revising_each_write())?;
                let statement = ledger.change_origin(&new_origin)?;
                let words = format!(
                    "From entry {}, the log goes on as {new_origin}. Make a backup, and give each witness the key {}",
                    statement.entry,
                    statement.new_key().unwrap_or(&statement.key)
                );
                tell(remote, &ledger, Some(&statement), &words)
            }
        }
    }
}
