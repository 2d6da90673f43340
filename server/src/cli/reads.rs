//! `reads list` and `verify`, from the data folder or, with `--addr`, from a server.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use lineage_api::parameter::{AFTER, ENTITY, FROM, ID, LIMIT, PERSON, READER};
use lineage_api::reads::{ReadAction, ReadEntry, ReadList, ReadRange};
use lineage_api::{Session, escape, query};
use lineage_audit::reads::ReadsCheck;
use lineage_intake::read_json;
use lineage_ledger::auth::{ActingAs, Caller};
use lineage_ledger::error::{Class, Result, bad_request};
use lineage_ledger::read::{Query, View};
use lineage_ledger::{Ledger, users};
use lineage_proof::log::{Checkpoint, LogKey, Succession, VerifierKey};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::client::Server;
use super::output::{say, say_json};
use super::place::{Data, Remote, read_file};

/// A line names this many people, and counts the rest.
const NAMED: usize = 5;

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "a process has one")]
pub enum Verb {
    /// List who read whose records, and who granted or revoked which token, newest first
    List {
        #[command(flatten)]
        choice: Choice,
        /// The `next` of the page before
        #[arg(long)]
        after: Option<u64>,
        #[arg(long, value_name = "N")]
        limit: Option<u64>,
    },
    /// Check the whole log against its signed checkpoint. With --reader, --person or a row, list all that matches too
    Verify {
        #[command(flatten)]
        choice: Choice,
        /// The main log's verifier key. Without it, the log's own is taken on trust
        #[arg(long)]
        key: Option<LogKey>,
        /// A checkpoint that --save wrote, which the log must extend
        #[arg(long, value_name = "FILE")]
        since: Option<PathBuf>,
        /// Write the checkpoint that was proved
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct Choice {
    #[arg(long)]
    domain: String,
    /// Only what this user did
    #[arg(long, value_name = "USER")]
    reader: Option<String>,
    /// Only what concerns this user
    #[arg(long, value_name = "USER")]
    person: Option<String>,
    /// With --id: only the reads of one row
    #[arg(long, requires = "id")]
    entity: Option<String>,
    #[arg(long, requires = "entity")]
    id: Option<String>,
    #[command(flatten)]
    data: Data,
}

enum Source {
    Folder(Box<Ledger>),
    Server(Server),
}

/// What `verify --json` prints.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Proved {
    checkpoint: String,
    size: u64,
    /// How many of the entries are for this domain's auditors.
    in_domain: u64,
    key_given: bool,
    extends: Option<u64>,
    reads: Vec<ReadEntry>,
}

impl Choice {
    fn source(&self, remote: &Remote) -> Result<Source> {
        Ok(if remote.addr.is_some() {
            Source::Server(remote.server())
        } else {
            Source::Folder(self.data.open_to_read()?.into())
        })
    }

    fn pairs(&self) -> Vec<(&'static str, String)> {
        let all = [(READER, &self.reader), (PERSON, &self.person), (ENTITY, &self.entity), (ID, &self.id)];
        all.into_iter().filter_map(|(parameter, value)| Some(parameter.is(value.as_ref()?))).collect()
    }
}

impl Source {
    /// `routes` is `agent` or `sealed`, and `local` what that route does.
    fn get<T: DeserializeOwned>(
        &self,
        routes: &str,
        domain: &str,
        query: &str,
        local: impl FnOnce(&View, &Query) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Server(server) => {
                read_json(&server.call(&format!("/api/{routes}/{}/reads?{query}", escape(domain)), None)?)
            }
            Self::Folder(ledger) => ledger.read(|snapshot| {
                local(&View::open(snapshot, &Caller::Operator, domain, &ActingAs::default())?, &Query::parse(query)?)
            }),
        }
    }

    fn range(&self, domain: &str, from: u64) -> Result<ReadRange> {
        self.get("sealed", domain, &query([FROM.is(from)]), |view, query| view.read_range(query))
    }

    fn own_key(&self) -> Result<VerifierKey> {
        match self {
            Self::Folder(ledger) => ledger.read(|snapshot| Ok(snapshot.key())),
            Self::Server(server) => {
                read_json::<Session>(&server.call("/api/session", None)?)?.key.parse().map_err(bad_request)
            }
        }
    }

    /// Today's key, by the changes that the main log's checkpoint states.
    fn follow(&self, mut key: LogKey) -> Result<LogKey> {
        let note = match self {
            Self::Folder(ledger) => ledger.read(|snapshot| Ok(snapshot.checkpoint.note.clone()))?,
            Self::Server(server) => String::from_utf8_lossy(&server.call("/tlog/checkpoint", None)?).into(),
        };
        key.follow(&note).map_err(|error| Class::Integrity.because(error))?;
        Ok(key)
    }

    /// By pseudonym.
    fn names(&self) -> Result<HashMap<String, String>> {
        Ok(match self {
            Self::Folder(ledger) => ledger.read(users::all)?.into_iter().map(|it| (it.user.into(), it.name)).collect(),
            Self::Server(server) => {
                let session: Session = read_json(&server.call("/api/session", None)?)?;
                session.colleagues.into_iter().map(|it| (it.user, it.name)).collect()
            }
        })
    }

    fn print(&self, reads: &[ReadEntry]) -> Result<()> {
        let names = self.names()?;
        reads.iter().try_for_each(|read| say(describe(read, &names)))
    }
}

fn describe(read: &ReadEntry, names: &HashMap<String, String>) -> String {
    let named = |user: &str| names.get(user).map_or(user.to_owned(), |name| format!("{name} ({user})"));
    let who = match (read.by.user.as_str(), read.by.role.as_str()) {
        _ if read.by.is_operator() => "the operator".into(),
        ("", _) => "an admin".into(),
        (user, "") => format!("{}, admin,", named(user)),
        (user, role) => format!("{}, {role},", named(user)),
    };
    let mut subjects: Vec<String> = read.people.iter().map(|person| named(person)).collect();
    if subjects.is_empty() {
        subjects.extend(read.rows.iter().map(ToString::to_string));
    }
    let more = subjects.len().saturating_sub(NAMED);
    subjects.truncate(NAMED);
    let whose = subjects.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() };
    let what = match &read.token {
        None if read.everyone => "read in bulk, which may include anyone".into(),
        None => format!("read the records of {whose}"),
        Some(token) => {
            let verb = if read.action == ReadAction::Grant { "granted" } else { "revoked" };
            let role = if token.role.is_empty() { "admin" } else { token.role.as_str() };
            let holder = if whose.is_empty() { whose } else { format!(" of {whose}") };
            format!("{verb} the {role} {} {}{holder}", if token.link { "link" } else { "token" }, token.id)
        }
    };
    format!("{}  {}  {who} {what} ({})", read.entry, read.at, read.via)
}

fn saved_checkpoint(path: &Path) -> Result<Checkpoint> {
    let bytes = read_file(path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Checkpoint::parse_saved(&text).map_err(|error| bad_request(error).at(path.display()))
}

fn verify(source: &Source, choice: &Choice, key: Option<LogKey>, earlier: Option<Checkpoint>) -> Result<Proved> {
    let filter = Query::parse(&query(choice.pairs()))?.read_filter()?;
    let lists = !choice.pairs().is_empty();
    let extends = earlier.as_ref().map(|earlier| earlier.size);
    let key = key.map(|key| source.follow(key)).transpose()?;
    let key_given = key.as_ref().is_some_and(|key| !matches!(key.succession(), Succession::Unconfirmed(_)));
    let key = key.map_or_else(|| source.own_key().map(LogKey::from), Ok)?;
    let first = source.range(&choice.domain, 0)?;
    let mut check = ReadsCheck::start(&choice.domain, &first.checkpoint, &key, earlier)?;
    let mut leaves = first.leaves.into_iter();
    let mut in_domain = 0;
    let mut reads = Vec::new();
    while let Some(place) = check.wanted() {
        if leaves.as_slice().is_empty() {
            leaves = source.range(&choice.domain, place)?.leaves.into_iter();
        }
        let leaf = leaves.next().ok_or_else(|| Class::Integrity.because(format!("leaf {place} is missing")))?;
        let Some(read) = check.add(&leaf)? else { continue };
        in_domain += 1;
        if lists && filter.matches(&read) {
            reads.push(read);
        }
    }
    let Checkpoint { note, size, .. } = check.finish()?;
    reads.reverse();
    Ok(Proved { checkpoint: note, size, in_domain, key_given, extends, reads })
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        match self {
            Self::List { choice, after, limit } => {
                let source = choice.source(remote)?;
                let paging = [after.map(|after| AFTER.is(after)), limit.map(|limit| LIMIT.is(limit))];
                let asked = query(choice.pairs().into_iter().chain(paging.into_iter().flatten()));
                let list: ReadList = source.get("agent", &choice.domain, &asked, |view, query| view.reads(query))?;
                if remote.json {
                    return say_json(&list);
                }
                source.print(&list.reads)?;
                match list.next {
                    Some(next) => say(format!("Older ones follow with --after {next}.")),
                    None if list.reads.is_empty() => say("No entry matches."),
                    None => Ok(()),
                }
            }
            Self::Verify { choice, key, since, save } => {
                let source = choice.source(remote)?;
                let proved = verify(&source, &choice, key, since.as_deref().map(saved_checkpoint).transpose()?)?;
                if let Some(path) = save {
                    std::fs::write(&path, &proved.checkpoint).map_err(|error| bad_request(error).at(path.display()))?;
                }
                if remote.json {
                    return say_json(&proved);
                }
                source.print(&proved.reads)?;
                let Proved { size, in_domain, .. } = proved;
                let key = if proved.key_given { "the given key" } else { "the log's own key, taken on trust" };
                say(format!("The log of reads has {size} entries, signed with {key}."))?;
                say(format!("All {in_domain} that concern {} are here, unaltered.", choice.domain))?;
                say(proved
                    .extends
                    .map_or("Whether it was rewritten is not checked; that needs --since.".into(), |size| {
                        format!("It extends the {size} entries that were seen before.")
                    }))
            }
        }
    }
}
