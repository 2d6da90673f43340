//! `serve` and `demo`.

use std::net::TcpListener;
use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use lineage_core::value::Name;

use super::output::say;
use super::place::Data;
use crate::error::{Class, Result};
use crate::http::{self, Settings};
use crate::ledger::Ledger;

#[derive(Args)]
pub struct Listening {
    /// The address to serve on; port 0 picks a free one
    #[arg(long, default_value = "127.0.0.1:7644", value_name = "ADDR")]
    listen: String,
    /// Where links point, if that is not the address served on
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// An origin whose pages may call this server; repeatable
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// Let anyone read World objects and envelopes
    #[arg(long)]
    open_reads: bool,
    /// `off` lifts every rate limit
    #[arg(long, default_value = "on")]
    rate_limit: Switch,
    /// How many what-ifs a token may ask of the server in a minute
    #[arg(long, default_value = "60", value_name = "N")]
    what_if_rate: NonZeroU32,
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
    #[command(flatten)]
    listening: Listening,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        self.listening.serve(self.data.open()?, None)
    }
}

impl Demo {
    pub fn run(self) -> Result<()> {
        let ledger = Ledger::open(&self.data, self.origin.as_deref())?;
        let users = crate::demo::load(&ledger)?;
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
            let parsed = origin.trim_end_matches('/').parse().ok().filter(|_| origin.contains("://"));
            parsed.ok_or_else(|| {
                Class::Startup
                    .because(format!("--allow-origin {origin:?} is not an origin such as https://shop.example"))
            })
        });
        let settings = Settings {
            public_url: self.public_url.as_deref().unwrap_or(&address).trim_end_matches('/').to_owned(),
            allowed_origins: origins.collect::<Result<_>>()?,
            open_reads: self.open_reads,
            what_ifs_per_minute: (self.rate_limit == Switch::On).then_some(self.what_if_rate),
            demo_users: demo_users.map(Into::into),
        };
        tracing_subscriber::fmt().json().with_writer(std::io::stderr).init();
        listener.set_nonblocking(true)?;
        let router = http::router(ledger, settings);
        tokio::runtime::Runtime::new()?.block_on(async {
            let listener = axum::serve::ListenerExt::tap_io(tokio::net::TcpListener::from_std(listener)?, |stream| {
                drop(stream.set_nodelay(true))
            });
            say(format!("Lineage is at {address}"))?;
            Ok(axum::serve(listener, router).await?)
        })
    }
}
