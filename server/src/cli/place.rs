//! Where a verb finds its log: a data folder, or a server.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::{Ledger, Location, Upgrade};
use lineage_rules::language::steps;
use serde::Serialize;

use super::client::Server;
use super::output::{say, say_json, warn};
use crate::http::MAX_BODY;

const DEFAULT_ADDRESS: &str = "http://127.0.0.1:7644";

#[derive(Args)]
pub struct Data {
    /// The data folder, which is created on first use
    #[arg(long, env = "LINEAGE_DATA", default_value = "lineage-data", value_name = "DIR")]
    pub data: PathBuf,
    /// The name of a new log, such as decisions.example.com; random if not given
    #[arg(long, env = "LINEAGE_ORIGIN")]
    pub origin: Option<String>,
    /// How many steps of work the rules of one decision may take
    #[arg(long, env = "LINEAGE_MAX_STEPS", default_value_t = steps::DEFAULT_LIMIT, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    pub max_steps: u64,
    #[command(flatten)]
    pub elsewhere: Elsewhere,
}

/// What may be kept outside the data folder.
#[derive(Args)]
pub struct Elsewhere {
    /// Keep the log in PostgreSQL: postgres://USER:PASSWORD@HOST/NAME
    #[arg(long, env = "LINEAGE_DATABASE", hide_env_values = true, value_name = "URL")]
    pub database: Option<String>,
    /// The signing key, if it is not in the data folder. LINEAGE_SIGNING_KEY may hold the key itself
    #[arg(long, env = "LINEAGE_KEY_FILE", value_name = "FILE")]
    pub key_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct Remote {
    /// The server to read from
    #[arg(long, global = true, value_name = "URL")]
    pub addr: Option<String>,
    /// The token to send to it
    #[arg(long, global = true, env = "LINEAGE_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

pub fn upgraded(found: Ledger) -> Result<Ledger> {
    if let Some(Upgrade { from, to, .. }) = found.pending_upgrade()? {
        warn(format!("note: upgrading the store from format {from} to {to}, which older releases do not open"));
    }
    found.upgraded()
}

pub fn readable(found: Ledger) -> Result<Ledger> {
    if let Some(Upgrade { from, .. }) = found.pending_upgrade()? {
        warn(format!("note: the store has the older format {from}, so a copy is read; `lineage upgrade` spares that"));
    }
    found.readable().inspect(warn_if_ahead)
}

fn warn_if_ahead(ledger: &Ledger) {
    if let Some(warning) = ledger.clock_warning() {
        warn(format!("warning: {warning}"));
    }
}

impl Data {
    /// For a verb that writes, which upgrades an older store.
    pub fn open(&self) -> Result<Ledger> {
        upgraded(Ledger::open_as_found(&self.location())?.revising_each_write()).inspect(warn_if_ahead)
    }

    /// For a verb that only reads, which leaves an older store as it is.
    pub fn open_to_read(&self) -> Result<Ledger> {
        readable(Ledger::open_as_found(&self.location())?)
    }

    pub fn location(&self) -> Location {
        Location { origin: self.origin.clone(), max_steps: Some(self.max_steps), ..self.elsewhere.beside(&self.data) }
    }
}

impl Elsewhere {
    pub fn beside(&self, folder: &Path) -> Location {
        Location {
            folder: folder.to_owned(),
            database: self.database.clone().filter(|url| !url.is_empty()),
            key_file: self.key_file.clone(),
            // It has no flag, since other users of the machine can read a command line.
            key: std::env::var("LINEAGE_SIGNING_KEY").ok().filter(|key| !key.is_empty()),
            origin: None,
            max_steps: None,
        }
    }
}

impl Remote {
    /// Prints one or the other, as `--json` says.
    pub fn tell(&self, json: &impl Serialize, words: impl Display) -> Result<()> {
        if self.json { say_json(json) } else { say(words) }
    }

    pub fn tell_one(&self, name: &str, value: &str) -> Result<()> {
        self.tell(&std::collections::BTreeMap::from([(name, value)]), value)
    }

    /// The server named by `--addr`, or the default one.
    pub fn server(&self) -> Server {
        Server::new(self.addr.as_deref().unwrap_or(DEFAULT_ADDRESS), self.token.clone())
    }
}

pub fn open_file(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| bad_request(error).at(path.display()))
}

/// A witness policy, as text.
pub fn read_policy(path: &Path) -> Result<String> {
    let bytes = read_file(path)?;
    // A byte order mark tells UTF-16, which Windows PowerShell writes.
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The whole of a small file, or of standard input for `-`.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if path == Path::new("-") { Box::new(std::io::stdin()) } else { Box::new(open_file(path)?) };
    let mut bytes = Vec::new();
    match source.take(MAX_BODY as u64 + 1).read_to_end(&mut bytes) {
        Ok(0..=MAX_BODY) => Ok(bytes),
        Ok(_) => Err(bad_request(format!("it is over the limit of {MAX_BODY} bytes")).at(path.display())),
        Err(error) => Err(bad_request(error).at(path.display())),
    }
}
