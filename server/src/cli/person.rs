//! `person`, in the data folder or, with `--addr`, through a server. Each verb spans the domains.

use std::io::IsTerminal;

use clap::{Args, Subcommand};
use lineage_api::parameter::{COPY_FORMAT, LANG};
use lineage_api::{ErasePersonBody, PersonReply, SearchBody, SearchHit, SearchReply, escape, query, to_json};
use lineage_documents::CopyFormat;
use lineage_explain::words::Words;
use lineage_intake::person::{self, DomainErased, PersonErased};
use lineage_intake::read_json;
use lineage_ledger::auth::{ActingAs, Caller};
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::read::{self, Query};
use lineage_proof::value::Name;

use super::erase::Erasing;
use super::output::{emit, say, say_json, warn};
use super::place::{Data, Remote};

#[derive(Subcommand)]
pub enum Verb {
    /// Find users, rows and decisions by an id, or by a personal value such as a name
    Find {
        text: String,
        #[command(flatten)]
        data: Data,
    },
    /// Say what each domain holds of a user
    Show(User),
    /// Write a user's copy to standard output: a document, and the evidence for it
    Copy {
        #[command(flatten)]
        user: User,
        /// `zip`, or for the document alone `html` or `pdf`
        #[arg(long, default_value = "zip")]
        format: String,
        /// The language of the document
        #[arg(long, default_value = "en")]
        lang: String,
    },
    /// Destroy a user's personal values in every domain. Every proof still holds
    Erase {
        #[command(flatten)]
        user: User,
        #[command(flatten)]
        erasing: Erasing,
    },
}

#[derive(Args)]
pub struct User {
    /// The user's id
    user: Name,
    #[command(flatten)]
    data: Data,
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        match self {
            Self::Find { text, data } => find(remote, &data, text),
            Self::Show(user) => user.show(remote),
            Self::Copy { user, format, lang } => user.copy(remote, &format, &lang),
            Self::Erase { user, erasing: Erasing { reason, by, dry_run } } => {
                user.erase(remote, by, ErasePersonBody { reason, dry_run })
            }
        }
    }
}

fn find(remote: &Remote, data: &Data, text: String) -> Result<()> {
    let reply: SearchReply = match remote.addr {
        Some(_) => read_json(&remote.server().call("/api/search", Some(to_json(&SearchBody { text })))?)?,
        None => data.open_to_read()?.read(|snapshot| {
            read::search(snapshot, &Caller::Operator, &ActingAs::default(), &text, Words::new("en"))
        })?,
    };
    let mut lines: Vec<_> = reply.hits.iter().map(hit_in_words).collect();
    lines.extend(reply.hits.is_empty().then(|| "Nothing matches.".into()));
    lines.extend(reply.more.then(|| "More may match. Give the whole value.".into()));
    remote.tell(&reply, lines.join("\n"))
}

fn hit_in_words(SearchHit { domain, user, row, effect_id, matched }: &SearchHit) -> String {
    let parts = [
        user.as_ref().map(|user| format!("user {user}")),
        row.as_ref().map(ToString::to_string),
        effect_id.as_ref().map(|effect_id| format!("decision {effect_id}")),
        matched.as_ref().map(|matched| format!("{}: {:?}", matched.label, matched.value)),
    ];
    format!("{domain}: {}", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

impl User {
    fn path(&self, rest: &str) -> String {
        format!("/api/people/{}{rest}", escape(&self.user))
    }

    fn show(&self, remote: &Remote) -> Result<()> {
        let reply: PersonReply = match remote.addr {
            Some(_) => read_json(&remote.server().call(&self.path(""), None)?)?,
            None => {
                let ledger = self.data.open_to_read()?;
                ledger.read(|snapshot| read::person(snapshot, &Caller::Operator, &ActingAs::default(), &self.user))?
            }
        };
        let mut lines = Vec::new();
        for held in &reply.domains {
            lines.push(format!("{}: records {}, rows {}", held.domain, held.record_count, held.row_count));
            lines.extend(held.rows.iter().map(|row| format!("  {row}")));
        }
        warn_of_others(reply.other_domains);
        remote.tell(&reply, lines.join("\n"))
    }

    fn copy(&self, remote: &Remote, format: &str, language: &str) -> Result<()> {
        let asked = query([COPY_FORMAT.is(format), LANG.is(language)]);
        let format = CopyFormat::of(&Query::parse(&asked)?)?;
        if remote.json {
            return Err(bad_request("this verb prints no JSON; leave out --json"));
        } else if std::io::stdout().is_terminal() {
            return Err(bad_request(format!("a copy cannot be shown here; add `> {}`", format.file_name())));
        }
        emit(&match remote.addr {
            Some(_) => remote.server().call(&self.path(&format!("/copy?{asked}")), None)?,
            None => self.data.open_to_read()?.read(|snapshot| {
                let words = Words::new(language);
                lineage_documents::copy(snapshot, &Caller::Operator, &ActingAs::default(), &self.user, format, words)
            })?,
        })
    }

    fn erase(&self, remote: &Remote, by: Option<Name>, body: ErasePersonBody) -> Result<()> {
        let erased: PersonErased = match remote.addr {
            Some(_) => read_json(&remote.server().call(&self.path("/erase"), Some(to_json(&body)))?)?,
            None => {
                let ledger = if body.dry_run { self.data.open_to_read()? } else { self.data.open()? };
                person::erase(&ledger, &Caller::Operator, &self.user, by, body)?
            }
        };
        warn_of_others(erased.other_domains);
        if remote.json {
            return say_json(&erased);
        }
        for DomainErased { domain, erasure } in erased.domains {
            say(format!("{domain}:"))?;
            super::erase::tell(erasure, remote)?;
        }
        Ok(())
    }
}

fn warn_of_others(count: usize) {
    if count > 0 {
        warn(format!("warning: this token does not reach every domain of the log; {count} went unsearched"));
    }
}
