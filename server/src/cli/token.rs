//! `token new`, `list` and `revoke`.

use clap::Subcommand;
use lineage_api::access::Revoked;
use lineage_ledger::auth::{self, Terms};
use lineage_ledger::error::Result;
use lineage_ledger::tokens::{self, Revoking};
use lineage_ledger::{instant, now, timestamp};
use lineage_proof::value::{Name, Time};

use super::output::{say, say_json};
use super::place::{Data, Remote};

#[derive(Subcommand)]
pub enum Verb {
    /// Print a new token. Only its hash is stored
    New {
        /// Repeatable, for domains that all have the role
        #[arg(long, required_unless_present = "admin")]
        domain: Vec<Name>,
        #[arg(long, required_unless_present = "admin")]
        role: Option<Name>,
        #[arg(long, required_unless_present = "admin")]
        user: Option<Name>,
        /// A token for World commits and objects, metrics and webhooks
        #[arg(long, conflicts_with_all = ["domain", "role"])]
        admin: bool,
        /// Let the admin issue, list and revoke tokens over HTTP, and so read anything
        #[arg(long, requires = "admin")]
        manages_access: bool,
        /// How long it lasts: seconds, or such as 30d, 12h or 15m
        #[arg(long, value_name = "DURATION", value_parser = expiry)]
        expires_in: Option<Time>,
        #[command(flatten)]
        data: Data,
    },
    /// List the tokens by id
    List {
        /// Only this user's
        #[arg(long)]
        user: Option<Name>,
        #[command(flatten)]
        data: Data,
    },
    /// Revoke a token, given as itself or by its id
    Revoke {
        #[arg(required_unless_present = "user")]
        id: Option<String>,
        /// Revoke every token, link and session of this user
        #[arg(long, conflicts_with = "id")]
        user: Option<Name>,
        /// Also revoke every link and token that it made
        #[arg(long)]
        links: bool,
        #[command(flatten)]
        data: Data,
    },
}

pub(super) fn expiry(text: &str) -> Result<Time, String> {
    let span: jiff::Span =
        if text.bytes().all(|byte| byte.is_ascii_digit()) { format!("{text}s").parse() } else { text.parse() }
            .map_err(|_| "write seconds, or such as 30d, 12h or 15m")?;
    let end = timestamp(now())
        .to_zoned_datetime(jiff::tz::TimeZone::UTC)
        .checked_add(span)
        .map_err(|error| error.to_string())?;
    Ok(instant(end.timestamp()))
}

fn describe(terms: &Terms) -> String {
    let holder = if terms.session {
        let roles = terms.roles.iter().map(|given| format!("{} in {}", given.role, given.domain));
        let rights: Vec<_> = roles.chain(terms.admin.then(|| "admin".into())).collect();
        format!("session of {} as {}", terms.user, rights.join(" and "))
    } else if terms.manages_access {
        "admin who manages access".into()
    } else if terms.admin {
        "admin".into()
    } else {
        format!("{} as {} in {}", terms.user, terms.role, terms.domains.join(", "))
    };
    let state = match terms.expires {
        _ if terms.revoked => "revoked".into(),
        Some(expires) if expires <= now() => format!("expired {expires}"),
        Some(expires) => format!("expires {expires}"),
        None => "does not expire".into(),
    };
    format!("{}  {}{holder}, {state}", terms.id(), if terms.link { "link for " } else { "" })
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        match self {
            Self::New { domain, role, user, admin, manages_access, expires_in, data } => {
                let (role, user) = (role.unwrap_or_default(), user.unwrap_or_default());
                let terms = Terms {
                    admin,
                    manages_access,
                    domains: domain,
                    role,
                    user,
                    expires: expires_in,
                    ..Terms::default()
                };
                remote.tell_one("token", &data.open()?.write_alone(|batch| auth::issue(batch, terms))?)
            }
            Self::List { user, data } => {
                let mut all = data.open_to_read()?.read(|snapshot| {
                    Terms::all(snapshot)?
                        .into_iter()
                        .map(|terms| terms.into_present(snapshot))
                        .collect::<Result<Vec<_>>>()
                })?;
                all.retain(|terms| user.as_ref().is_none_or(|user| terms.user == *user));
                all.sort_by_key(|terms| terms.created);
                if !remote.json {
                    return all.iter().try_for_each(|terms| say(describe(terms)));
                }
                say_json(&all.iter().map(Terms::listed).collect::<Vec<_>>())
            }
            Self::Revoke { id, user, links, data } => {
                let revoking = user.map_or(Revoking::Token(id.unwrap_or_default()), Revoking::User);
                let ledger = data.open()?;
                let named = ledger.read(|snapshot| revoking.plan(snapshot, links))?;
                let revoked = ledger.write_alone(|batch| tokens::revoke(batch, &named, None))?;
                match revoking {
                    Revoking::User(_) => remote.tell(&Revoked { revoked }, format!("Tokens revoked: {revoked}")),
                    Revoking::Token(_) => Ok(()),
                }
            }
        }
    }
}
