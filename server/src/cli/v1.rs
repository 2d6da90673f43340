//! World's plain verbs. Each is one request, and prints its reply.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Subcommand};
use lineage_audit::walk::WalkSource;
use lineage_audit::{CheckError, Transport, escape, query};
use lineage_ledger::error::{Result, bad_request};
use lineage_proof::log::go_json;
use pollster::block_on;

use super::output::say;
use super::place::{Remote, read_file};

const TAIL: u64 = 20;

#[derive(Subcommand)]
pub enum Verb {
    /// Print that the server answers, and its version
    Health,
    /// Print the ref of the newest world
    Head,
    /// Print entries
    #[command(subcommand)]
    Log(LogVerb),
    /// Print a world
    #[command(subcommand)]
    World(Get),
    /// Print an object, or find objects by semantic ID
    #[command(subcommand)]
    Object(ObjectVerb),
    #[command(subcommand, hide = true)]
    Registry(Get),
    /// Send a World commit, with an admin token
    Commit(CommitArgs),
}

#[derive(Subcommand)]
pub enum Get {
    /// Print one
    Get {
        #[arg(value_name = "REF")]
        name: String,
    },
}

#[derive(Subcommand)]
pub enum LogVerb {
    /// Print one entry
    Get { index: String },
    /// Print a page of entries
    Range {
        #[arg(long, value_name = "N")]
        from: String,
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        limit: Option<String>,
    },
    /// Print the last entries, one to a line
    Tail(Tail),
}

#[derive(Subcommand)]
pub enum ObjectVerb {
    /// Print one object
    Get {
        #[arg(value_name = "REF")]
        hash: String,
        /// With its bytes, in base64
        #[arg(long)]
        payload: bool,
    },
    /// Print a page of the objects with this semantic ID
    Find {
        name: String,
        #[arg(long, value_name = "REF")]
        after: Option<String>,
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        limit: Option<String>,
    },
}

#[derive(Args)]
pub struct CommitArgs {
    /// The commit as JSON, or - for standard input
    #[arg(long)]
    file: PathBuf,
    /// The token, or a file that holds it
    #[arg(long, env = "WORLD_SESSION", hide_env_values = true)]
    session: Option<String>,
}

#[derive(Args)]
pub struct Tail {
    /// The first entry; by default the last 20 are printed
    #[arg(long, value_name = "N")]
    from: Option<u64>,
    /// Go on printing new entries
    #[arg(long, short)]
    follow: bool,
    /// How long to wait between looks, such as 500ms
    #[arg(long, default_value = "1s", value_parser = interval)]
    interval: Duration,
    /// Print each entry's JSON
    #[arg(long)]
    raw: bool,
}

pub fn interval(text: &str) -> Result<Duration, String> {
    let duration = text.parse::<jiff::SignedDuration>().ok().filter(jiff::SignedDuration::is_positive);
    duration.map(jiff::SignedDuration::unsigned_abs).ok_or_else(|| "write a time such as 1s or 500ms".into())
}

fn reply(server: &impl Transport, path: &str, body: Option<String>) -> Result<String> {
    match block_on(server.request(path, body)) {
        Err(CheckError::Refused { status, class, message }) => {
            Err(bad_request(format!("{path} returned HTTP {status} {class}: {message}")))
        }
        reply => Ok(String::from_utf8_lossy(&reply?).trim().into()),
    }
}

fn given(pairs: [(&str, Option<String>); 2]) -> String {
    query(pairs.into_iter().filter_map(|(name, value)| Some((name, value?))))
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let kept = |name: &str| escape(name).replace("%2F", "/").replace("%3A", ":");
        let path = match self {
            Self::Health => "/v1/health".into(),
            Self::Head => return remote.tell_one("head", &reply(&remote.server(), "/v1/head", None)?),
            Self::World(Get::Get { name }) => format!("/v1/worlds/{}", kept(&name)),
            Self::Registry(Get::Get { name }) => format!("/v1/registry/{}", kept(&name)),
            Self::Log(LogVerb::Get { index }) => format!("/v1/log/{}", kept(&index)),
            Self::Log(LogVerb::Range { from, limit }) => {
                format!("/v1/log?{}", given([("from", Some(from)), ("limit", limit)]))
            }
            Self::Object(ObjectVerb::Get { hash, payload }) => {
                format!("/v1/objects/{}{}", kept(&hash), if payload { "?payload=true" } else { "" })
            }
            Self::Object(ObjectVerb::Find { name, after, limit }) => {
                format!("/v1/objects/by-semantic-id/{}?{}", kept(&name), given([("after", after), ("limit", limit)]))
            }
            Self::Log(LogVerb::Tail(tail)) => return tail.run(remote),
            Self::Commit(commit) => return commit.run(remote),
        };
        say(reply(&remote.server(), path.trim_end_matches('?'), None)?)
    }
}

impl CommitArgs {
    fn run(self, remote: &Remote) -> Result<()> {
        let text = |path: &Path| {
            String::from_utf8(read_file(path)?).map_err(|_| bad_request("it is not UTF-8").at(path.display()))
        };
        let token = match self.session {
            Some(session) if Path::new(&session).is_file() => Some(text(session.as_ref())?),
            session => session.or(remote.token.clone()),
        };
        let server = Remote { token, addr: remote.addr.clone(), json: false }.server();
        say(reply(&server, "/v1/commit", Some(text(&self.file)?))?)
    }
}

impl Tail {
    fn run(self, remote: &Remote) -> Result<()> {
        let source = WalkSource::new(remote.server());
        let mut from = self.from.map_or_else(|| block_on(source.size()).map(|size| size.saturating_sub(TAIL)), Ok)?;
        loop {
            let entries = block_on(source.entries(from, 500))?;
            for entry in &entries {
                if self.raw || remote.json {
                    say(go_json(entry))?;
                    continue;
                }
                let (header, summary) = (&entry.header, block_on(source.summary(entry))?);
                let writer = header.written_by.replace('\n', " ");
                say(format!("#{} {} {writer} {summary}", header.entry_index, entry.entry_hash.short()).trim_end())?;
            }
            from += entries.len() as u64;
            match (entries.is_empty(), self.follow) {
                (true, false) => return Ok(()),
                (true, true) => std::thread::sleep(self.interval),
                (false, _) => {}
            }
        }
    }
}
