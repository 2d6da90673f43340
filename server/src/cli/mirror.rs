//! `mirror`.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use clap::Args;
use lineage_intake::Mirror;
use lineage_ledger::error::{Class, Result, internal};
use lineage_ledger::{Ledger, Location};

use super::client::Server;
use super::output::{say, warn};
use super::place::Remote;
use super::serve::Listening;
use super::v1::interval;

const GAP: &str =
    "the source's head is not among the entries that it lists; it may have skipped an index, which cannot be copied";

#[derive(Args)]
pub struct Follow {
    /// The World daemon to follow. It serves on 127.0.0.1:7644 by default too, so give one of the two another address
    url: String,
    /// The mirror's own folder
    #[arg(long, default_value = "lineage-mirror", value_name = "DIR")]
    data: PathBuf,
    /// The name of a new log
    #[arg(long)]
    origin: Option<String>,
    /// Copy what is there and stop, without serving
    #[arg(long)]
    once: bool,
    /// How long to wait between looks, such as 500ms
    #[arg(long, default_value = "1s", value_parser = interval)]
    interval: Duration,
    #[command(flatten)]
    listening: Listening,
}

fn catch_up(mirror: &Mirror<Server>) -> Result<()> {
    if mirror.catch_up()? { Ok(()) } else { Err(Class::BadRequest.because(GAP)) }
}

/// Ends only when the source contradicts the copy. Other error is told once, and tried again.
fn follow(mut mirror: Mirror<Server>, mut compared: bool, interval: Duration) -> Result<()> {
    let mut told = None;
    loop {
        std::thread::sleep(interval);
        let past = if compared { mirror.compare_some() } else { mirror.compare_all() };
        compared |= past.is_ok();
        match past.and_then(|()| catch_up(&mirror)) {
            Err(error) if error.class == Class::Integrity => return Err(error),
            Err(error) if told.as_ref() != Some(&error.message) => {
                warn(format!("lineage: {error}; trying again"));
                told = Some(error.message);
            }
            Err(_) => {}
            Ok(()) => told = None,
        }
    }
}

impl Follow {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let location = Location { origin: self.origin.clone(), ..Location::folder(&self.data) };
        let open = || Ledger::open(&location);
        let mirror = Mirror::open(open()?, Server::new(&self.url, remote.token.clone()))?;
        let first = mirror.compare_all().and_then(|()| catch_up(&mirror));
        // A copy that holds something is still served while its source is away.
        if let Err(error) = &first
            && (self.once || error.class == Class::Integrity || mirror.size()? == 0)
        {
            return first;
        }
        let copied = format!("The mirror holds {} entries.", mirror.size()?);
        if self.once {
            return say(copied);
        }
        warn(copied);
        let ((ended, end), ledger) = (mpsc::channel(), open()?);
        let stopped = ended.clone();
        std::thread::spawn(move || stopped.send(self.listening.serve(ledger, None)));
        std::thread::spawn(move || ended.send(follow(mirror, first.is_ok(), self.interval)));
        end.recv().map_err(internal)?
    }
}
