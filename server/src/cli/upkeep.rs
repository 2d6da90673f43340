//! `backup`, `restore`, `upgrade`, `migrate` and `rebuild`.

use std::path::PathBuf;

use clap::Subcommand;
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::store::FORMAT;
use lineage_ledger::{self, Ledger};
use lineage_proof::log::{Checkpoint, Digest};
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
         - Whoever holds a later receipt or checkpoint will see a rewritten log, for good.\n\
         - Values erased since the backup, and tokens revoked since, come back.\n\
         To go ahead, stop every server on this log and add --accept-going-back",
        backup.size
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
            Self::Restore { folder, accept_going_back, data } => {
                let checkpoint = lineage_ledger::restore(&folder, &data.location(), |backup, current| {
                    if accept_going_back { Ok(()) } else { Err(bad_request(cost(backup, current))) }
                })?;
                tell("Restored", checkpoint, ". Repeat each erasure and revocation made since")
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
