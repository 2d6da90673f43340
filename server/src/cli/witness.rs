//! `witness`.

use std::net::TcpListener;
use std::path::PathBuf;

use lineage_ledger::error::{Class, Result};
use lineage_proof::log::{LogKey, VerifierKey};
use tracing_appender::non_blocking::NonBlockingBuilder;

use super::output::say;
use crate::http::{self, Limits};
use crate::witnessing::{self, WitnessFolder};

#[derive(clap::Args)]
pub struct Args {
    /// The verifier key of a log to witness, as `lineage key` prints it; repeatable. It covers that log's index too
    #[arg(long, value_name = "KEY", required_unless_present = "print_key")]
    log: Vec<LogKey>,
    /// The witness's own folder, which is created with its key on first use
    #[arg(long, default_value = "lineage-witness", value_name = "DIR")]
    data: PathBuf,
    /// The name of a new witness, such as witness.example.org; random if not given
    #[arg(long)]
    name: Option<String>,
    /// The address to serve on; port 0 picks a free one
    #[arg(long, default_value = "127.0.0.1:7645", value_name = "ADDR")]
    listen: String,
    /// Print the witness's verifier key, and do not serve
    #[arg(long)]
    print_key: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let folder = WitnessFolder::open(&self.data, self.name.as_deref());
        let folder = folder.map_err(|error| Class::Startup.because(error.at(self.data.display())))?;
        let key = folder.key.verifier().as_cosigner();
        if self.print_key {
            return say(key);
        }
        let listener = TcpListener::bind(&self.listen).map_err(|error| {
            Class::Startup.because(format!("cannot listen on {}: {error}; choose another with --listen", self.listen))
        })?;
        let address = format!("http://{}", listener.local_addr()?);
        let (log, _flush_on_drop) =
            NonBlockingBuilder::default().buffered_lines_limit(10_000).finish(std::io::stderr());
        tracing_subscriber::fmt().json().flatten_event(true).with_target(false).with_writer(log).init();
        let logs: Vec<_> = self.log.iter().map(|key| VerifierKey::clone(key)).collect();
        let ready = || say(format!("For a policy: witness {} {key} {address}\nLineage is at {address}", key.name()));
        http::listen(listener, witnessing::router(folder, &logs), Limits::FIXED, ready)
    }
}
