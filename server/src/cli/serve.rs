//! `serve` and `demo`.

use std::net::TcpListener;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum};
use lineage_ledger::error::{Class, Result};
use lineage_ledger::{Ledger, Location};
use lineage_proof::value::Name;
use tracing_appender::non_blocking::NonBlockingBuilder;

use super::output::say;
use super::place::{Data, read_policy, upgraded};
use crate::http::{self, Limits, PublicUrl, Settings};
use crate::webhooks::Courier;
use crate::witnessing::Submitter;

#[derive(Args)]
pub struct Listening {
    /// The address to serve on; port 0 picks a free one
    #[arg(long, env = "LINEAGE_LISTEN", default_value = "127.0.0.1:7644", value_name = "ADDR")]
    listen: String,
    /// Where links point, if that is not the address served on. It may have a path
    #[arg(long, env = "LINEAGE_PUBLIC_URL", value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// An origin whose pages may call this server; repeatable, or with commas between
    #[arg(long, env = "LINEAGE_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',')]
    allow_origin: Vec<String>,
    /// Let anyone read World objects and envelopes
    #[arg(long, env = "LINEAGE_OPEN_READS", value_parser = BoolishValueParser::new())]
    open_reads: bool,
    /// `off` lifts every rate limit
    #[arg(long, env = "LINEAGE_RATE_LIMIT", default_value = "on")]
    rate_limit: Switch,
    /// How many what-ifs a token may ask of the server in a minute
    #[arg(long, env = "LINEAGE_WHAT_IF_RATE", default_value = "60", value_name = "N")]
    what_if_rate: NonZeroU32,
    /// How many requests a token may make in a minute; an address may make ten times as many
    #[arg(long, env = "LINEAGE_REQUEST_RATE", default_value = "30000", value_name = "N")]
    request_rate: NonZeroU32,
    /// How many connections may be open at once, streams included
    #[arg(long, env = "LINEAGE_MAX_CONNECTIONS", default_value = "2000", value_name = "N")]
    max_connections: NonZeroU32,
    /// How long a client may take over its headers, over its body, or to read on
    #[arg(long, env = "LINEAGE_CLIENT_TIMEOUT", default_value = "60", value_name = "SECONDS")]
    client_timeout: NonZeroU32,
    /// How much of one upload from OPA is read, once it is unpacked
    #[arg(long, env = "LINEAGE_OPA_UPLOAD_MIB", default_value = "2048", value_name = "MIB")]
    opa_upload_mib: NonZeroU32,
    /// `off` leaves only warnings and errors in the log on stderr
    #[arg(long, env = "LINEAGE_REQUEST_LOG", default_value = "on")]
    request_log: Switch,
    /// Let webhooks go to this machine and to private networks
    #[arg(long, env = "LINEAGE_PRIVATE_WEBHOOKS", value_parser = BoolishValueParser::new())]
    private_webhooks: bool,
    #[command(flatten)]
    sign_in: super::sign_in::Flags,
    /// Ask the witnesses of this C2SP tlog-policy file to cosign the log
    #[arg(long, env = "LINEAGE_POLICY", value_name = "FILE")]
    policy: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    listening: Listening,
}

#[derive(Args)]
pub struct Demo {
    /// The demo's own folder
    #[arg(long, default_value = "lineage-demo", value_name = "DIR")]
    data: PathBuf,
    /// The name of a new log
    #[arg(long)]
    origin: Option<String>,
    /// Keep the demo's log in PostgreSQL
    #[arg(long, value_name = "URL")]
    database: Option<String>,
    /// How many invented loan applications a new log gets
    #[arg(long, default_value_t = 2_000, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100_000))]
    applications: u32,
    #[command(flatten)]
    listening: Listening,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let ledger = upgraded(Ledger::open_as_found(&self.data.location())?)?;
        // A folder that was left behind knows nothing of later revocations and erasures.
        ledger.refuse_if_moved()?;
        self.listening.serve(ledger, None)
    }
}

impl Demo {
    pub fn run(self) -> Result<()> {
        let location = Location { origin: self.origin, database: self.database, ..Location::folder(&self.data) };
        let ledger = Ledger::open(&location)?;
        let users = crate::demo::load(&ledger, self.applications)?;
        Listening { open_reads: true, ..self.listening }.serve(ledger, Some(users))
    }
}

impl Listening {
    pub fn serve(self, ledger: Ledger, demo_users: Option<Vec<[Name; 3]>>) -> Result<()> {
        let cannot_listen = |error| {
            Class::Startup.because(format!("cannot listen on {}: {error}; choose another with --listen", self.listen))
        };
        let listener = TcpListener::bind(&self.listen).map_err(cannot_listen)?;
        let address = format!("http://{}", listener.local_addr()?);
        let origins = self.allow_origin.iter().map(|origin| {
            // A browser sends an origin in lower case, with no path.
            let bare = origin.trim_end_matches('/').to_ascii_lowercase();
            let is_origin = bare.split_once("://").is_some_and(|(_, host)| !host.contains(['/', '*', '?', '#', ',']));
            bare.parse().ok().filter(|_| is_origin).ok_or_else(|| {
                Class::Startup
                    .because(format!("--allow-origin {origin:?} is not an origin such as https://shop.example"))
            })
        });
        let limits = Limits {
            requests_per_minute: (self.rate_limit == Switch::On).then_some(self.request_rate),
            connections: self.max_connections,
            patience: Duration::from_secs(self.client_timeout.get().into()),
        };
        let public_url =
            self.public_url.map_or_else(|| address.parse(), Ok).map_err(|why| Class::Startup.because(why))?;
        let settings = Settings {
            sign_in: self.sign_in.check(&ledger, &public_url.whole)?.map(Into::into),
            private_webhooks: self.private_webhooks,
            limits,
            opa_upload_bytes: u64::from(self.opa_upload_mib.get()) << 20,
            logs_requests: self.request_log == Switch::On,
            public_url,
            allowed_origins: origins.collect::<Result<_>>()?,
            open_reads: self.open_reads,
            what_ifs_per_minute: (self.rate_limit == Switch::On).then_some(self.what_if_rate),
            demo_users: demo_users.map(Into::into),
        };
        // If nothing reads stderr, lines past this many are dropped, and no request waits.
        let (log, _flush_on_drop) =
            NonBlockingBuilder::default().buffered_lines_limit(10_000).finish(std::io::stderr());
        tracing_subscriber::fmt().json().flatten_event(true).with_target(false).with_writer(log).init();
        if let Some(warning) = ledger.clock_warning() {
            tracing::warn!("{warning}");
        }
        if !listener.local_addr()?.ip().is_loopback() && !settings.public_url.is_secure() {
            tracing::warn!(
                "serving beyond loopback without TLS, so tokens and records travel in the clear; \
                 put a TLS proxy in front, and name it with --public-url https://…"
            );
        }
        let _courier = Courier::start(&ledger, self.private_webhooks);
        let submit = |file: &PathBuf| {
            let started = Submitter::start(&ledger, &read_policy(file)?);
            started.map_err(|error| error.at(file.display()))
        };
        let _submitter = self.policy.as_ref().map(submit).transpose().map_err(|error| Class::Startup.because(error))?;
        http::listen(listener, http::router(ledger, settings), limits, || say(format!("Lineage is at {address}")))
    }
}
