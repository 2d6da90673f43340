//! `backup`, `restore`, `upgrade`, `migrate` and `rebuild`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use lineage_audit::Inspection;
use lineage_ledger::error::{Error, Result, bad_request};
use lineage_ledger::store::FORMAT;
use lineage_ledger::{self, Ledger, NewOrigin, Restored};
use lineage_proof::log::{Checkpoint, Digest, KeyStatement};
use serde::Serialize;

use super::place::{Data, Remote, upgraded};

#[derive(Subcommand)]
pub enum Verb {
    /// Copy the log into a new folder, while it is served or not
    Backup {
        /// The folder to create
        folder: PathBuf,
        #[command(flatten)]
        data: Data,
    },
    /// Put a backup in the log's place
    Restore {
        /// The folder that `backup` wrote
        folder: PathBuf,
        /// Accept that all that happened after the backup is undone
        #[arg(long)]
        accept_going_back: bool,
        /// Go on under this name, so that the old one never signs a second history
        #[arg(long, value_name = "ORIGIN")]
        new_origin: Option<String>,
        /// The old log's last checkpoint, from a witness, a report or an evidence file, if its store is lost
        #[arg(long, value_name = "FILE", requires = "new_origin")]
        last: Option<PathBuf>,
        #[command(flatten)]
        data: Data,
    },
    /// Bring a store of an older release up to this one's format. Any verb that writes does so too
    Upgrade(Data),
    /// Move the log in the data folder to the empty PostgreSQL database named by --database
    Migrate(Data),
    /// Make the state and the indexes again from the log
    Rebuild(Data),
}

#[derive(Serialize)]
struct Upgraded {
    from: usize,
    to: usize,
}

fn cost(backup: &Checkpoint, current: Option<&Checkpoint>) -> String {
    let lost = match current {
        Some(current) => format!("The log here has {}", current.size),
        None => "The log may have had more".into(),
    };
    format!(
        "restoring can take the log back in time. The backup has {} entries. {lost}.\n\
         - Later decisions are lost, and the limits that they spent are open again.\n\
         - Whoever holds a later receipt or checkpoint will see a rewritten log, for good, and witnesses will \
         refuse it. With --new-origin NAME, it goes on under a new name and tells readers what was lost.\n\
         - Values erased since the backup, and tokens and keys retired since, come back.\n\
         To go ahead, stop every server on this log and add --accept-going-back",
        backup.size
    )
}

fn read_checkpoint(file: &Path) -> Result<Checkpoint> {
    let mut inspection = Inspection::default();
    let bytes = std::fs::read(file).map_err(|error| bad_request(error).at(file.display()))?;
    inspection.since(&bytes).map_err(|error| Error::from(error).at(file.display()))?;
    Checkpoint::parse(&inspection.trust.checkpoint.unwrap_or_default()).map_err(bad_request)
}

fn tell_of_origin(statement: &KeyStatement) -> String {
    let key = statement.new_key().unwrap_or(&statement.key);
    format!(
        "\nThe log goes on as {}. It says that {} ended at {} entries, so a reader who saw more will see a rewritten log.\n\
         Make a backup, and give each witness the key {key}",
        key.name(),
        statement.key.name(),
        statement.last_size()
    )
}

/// The log that a verb copied or rebuilt.
#[derive(Serialize)]
struct TreeSummary {
    origin: String,
    size: u64,
    root: Digest,
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let tell = |before: &str, Checkpoint { size, origin, root, .. }: Checkpoint, after: &str| {
            let words = format!("{before} {size} entries of {origin}, with root {root}{after}");
            remote.tell(&TreeSummary { origin, size, root }, words)
        };
        match self {
            Self::Backup { folder, data } => {
                let location = data.location();
                let copied = Ledger::open_existing(&location)?.back_up(&folder, location.holds_key());
                let checkpoint = copied.map_err(|error| error.at(folder.display()))?;
                let key = if location.holds_key() { ", and the signing key" } else { ", but not the signing key" };
                tell(&format!("{} holds", folder.display()), checkpoint, key)
            }
            Self::Restore { folder, accept_going_back, new_origin, last, data } => {
                let last = last.as_deref().map(read_checkpoint).transpose()?;
                let asked = new_origin.map(|name| NewOrigin { name, last });
                let confirm = |backup: &Checkpoint, current: Option<&Checkpoint>| {
                    if accept_going_back { Ok(()) } else { Err(bad_request(cost(backup, current))) }
                };
                let Restored { checkpoint, new_origin } =
                    lineage_ledger::restore(&folder, &data.location(), asked.as_ref(), confirm)?;
                let origin = new_origin.as_ref().map(tell_of_origin).unwrap_or_default();
                tell("Restored", checkpoint, &format!(". Repeat each erasure and revocation made since{origin}"))
            }
            Self::Upgrade(data) => {
                let found = Ledger::open_existing(&data.location())?;
                let from = found.pending_upgrade()?.map_or(FORMAT, |upgrade| upgrade.from);
                found.upgraded()?;
                let words = match from {
                    FORMAT => format!("The store has format {FORMAT} already"),
                    _ => format!("Upgraded the store from format {from} to {FORMAT}"),
                };
                remote.tell(&Upgraded { from, to: FORMAT }, words)
            }
            Self::Migrate(data) => {
                let mut location = data.location();
                let url =
                    location.database.take().ok_or_else(|| bad_request("name the database with --database URL"))?;
                let checkpoint = upgraded(Ledger::open_existing(&location)?)?.migrate(&url)?;
                tell("Moved", checkpoint, &format!(". The copy in {} takes no more writes", location.folder.display()))
            }
            Self::Rebuild(data) => {
                tell("Rebuilt from", upgraded(Ledger::open_existing(&data.location())?)?.rebuild()?, "")
            }
        }
    }
}
