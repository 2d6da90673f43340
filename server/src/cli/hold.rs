//! `hold`, in the data folder or, with `--addr`, through a server.

use clap::{ArgGroup, Subcommand};
use lineage_api::{HoldBody, HoldView, Holds, Id, ReleaseBody, ReleaseReply, Session, escape, to_json};
use lineage_intake::{holds, read_json};
use lineage_ledger::auth::{ActingAs, Caller};
use lineage_ledger::error::{Class, Result, not_found};
use lineage_ledger::read::View;
use lineage_proof::value::Name;
use serde::Serialize;

use super::output::{say, say_json};
use super::place::{Data, Remote};

#[derive(Subcommand)]
pub enum Verb {
    /// Keep every erasure from a user's or a row's records until the hold is released
    #[command(group = ArgGroup::new("scope").required(true))]
    Add {
        #[arg(long)]
        domain: String,
        #[arg(long, group = "scope")]
        user: Option<Name>,
        /// With --id: one row
        #[arg(long, group = "scope", requires = "id")]
        entity: Option<String>,
        #[arg(long, requires = "entity")]
        id: Option<Name>,
        /// It is logged and kept, so give a case number and no name
        #[arg(long)]
        reason: String,
        /// Who is logged as having placed it
        #[arg(long, value_name = "USER", conflicts_with = "addr")]
        by: Option<Name>,
        #[command(flatten)]
        data: Data,
    },
    /// Print the holds in force, and the erasures that wait
    List {
        /// Only this domain's
        #[arg(long)]
        domain: Option<String>,
        #[command(flatten)]
        data: Data,
    },
    /// End a hold. The erasures that waited for it go on at once
    Release {
        /// As `hold add` and `hold list` print it
        id: Name,
        /// Its domain, which is otherwise looked for
        #[arg(long)]
        domain: Option<String>,
        #[arg(long)]
        reason: Option<String>,
        /// Who is logged as having released it
        #[arg(long, value_name = "USER", conflicts_with = "addr")]
        by: Option<Name>,
        #[command(flatten)]
        data: Data,
    },
}

#[derive(Serialize)]
struct DomainHolds {
    domain: String,
    #[serde(flatten)]
    all: Holds,
}

fn path(domain: &str) -> String {
    format!("/api/agent/{}/holds", escape(domain))
}

/// Of one domain, or of each in which the caller may see them.
fn listed(remote: &Remote, data: &Data, only: Option<String>) -> Result<Vec<DomainHolds>> {
    if remote.addr.is_none() {
        return data.open_to_read()?.read(|snapshot| {
            let every = || snapshot.domains().map(|versions| versions.newest().name.to_string()).collect();
            let mut domains: Vec<String> = only.map_or_else(every, |domain| vec![domain]);
            domains.sort();
            let of = |domain: String| {
                let all = View::open(snapshot, &Caller::Operator, &domain, &ActingAs::default())?.holds(None)?;
                Ok(DomainHolds { domain, all })
            };
            domains.into_iter().map(of).collect()
        });
    }
    let server = remote.server();
    let of = |domain: String| Ok(DomainHolds { all: read_json(&server.call(&path(&domain), None)?)?, domain });
    if let Some(domain) = only {
        return Ok(vec![of(domain)?]);
    }
    let session: Session = read_json(&server.call("/api/session", None)?)?;
    let mut found: Vec<Result<_>> = session.domains.into_iter().map(|domain| of(domain.name)).collect();
    if found.is_empty() {
        return Err(Class::SessionAbsent.because("this needs a token that covers a domain; give --token"));
    }
    if found.iter().any(Result::is_ok) {
        found.retain(|one| !matches!(one, Err(error) if error.class == Class::Forbidden));
    }
    found.into_iter().collect()
}

fn subject(user: &Option<Name>, entity: &Option<Name>, row_id: &Option<Name>) -> Option<String> {
    let row = entity.as_ref().zip(row_id.as_ref()).map(|(entity, id)| format!("{entity} {id}"));
    user.as_ref().map(|user| format!("the user {user}")).or(row)
}

fn print(domains: &[DomainHolds]) -> Result<()> {
    if domains.iter().all(|one| one.all.holds.is_empty() && one.all.waiting.is_empty()) {
        return say("No hold is in force, and no erasure waits.");
    }
    for DomainHolds { domain, all } in domains {
        for hold in &all.holds {
            let held = subject(&hold.user, &hold.entity, &hold.row_id).unwrap_or_default();
            say(format!("{} in {domain} holds {held} since {}: {:?}", hold.id, hold.at.day(), hold.reason))?;
        }
        for erasure in &all.waiting {
            let decision = erasure.effect_id.as_ref().map(|effect_id| format!("the decision {effect_id}"));
            let scope = subject(&erasure.user, &erasure.entity, &erasure.row_id).or(decision);
            let scope = scope.unwrap_or("expired decisions".into());
            say(format!("The erasure of {scope} in {domain} has yet to finish: {:?}", erasure.reason))?;
            erasure.waits.iter().try_for_each(|wait| say(format!("  {}", wait.sentence)))?;
        }
    }
    Ok(())
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        match self {
            Self::Add { domain, user, entity, id, reason, by, data } => {
                let body = HoldBody { reason, user: user.map(Id), entity, id: id.map(Id) };
                let hold: HoldView = match remote.addr {
                    Some(_) => read_json(&remote.server().call(&path(&domain), Some(to_json(&body)))?)?,
                    None => holds::add(&data.open()?, &Caller::Operator, &domain, by, body)?,
                };
                let held = subject(&hold.user, &hold.entity, &hold.row_id).unwrap_or_default();
                remote.tell(
                    &hold,
                    format!("The hold {0} covers {held}. End it with `lineage hold release {0}`.", hold.id),
                )
            }
            Self::List { domain, data } => {
                let domains = listed(remote, &data, domain)?;
                if remote.json { say_json(&domains) } else { print(&domains) }
            }
            Self::Release { id, domain, reason, by, data } => {
                let mut domains = listed(remote, &data, domain)?.into_iter();
                let found = domains.find(|one| one.all.holds.iter().any(|hold| hold.id == id));
                let domain =
                    found.ok_or_else(|| not_found("no such hold is in force; see `lineage hold list`"))?.domain;
                let body = ReleaseBody { id: Id(id), reason };
                let reply: ReleaseReply = match remote.addr {
                    Some(_) => read_json(&remote.server().call(&(path(&domain) + "/release"), Some(to_json(&body)))?)?,
                    None => holds::release(&data.open()?, &Caller::Operator, &domain, by, body)?,
                };
                let then = match reply.part_count {
                    0 => String::new(),
                    1 => " An erasure that had waited then took 1 value.".into(),
                    count => format!(" Erasures that had waited then took {count} values."),
                };
                remote.tell(&reply, format!("The hold is released, which is logged as {}.{then}", reply.effect_id))
            }
        }
    }
}
