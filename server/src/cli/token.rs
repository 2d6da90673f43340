//! `token new`, `list` and `revoke`.

use clap::Subcommand;
use lineage_ledger::auth::{self, Terms};
use lineage_ledger::error::{Result, bad_request, not_found};
use lineage_ledger::{instant, now, timestamp};
use lineage_proof::log::Digest;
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
        /// A token for World commits and objects
        #[arg(long, conflicts_with_all = ["domain", "role"])]
        admin: bool,
        /// How long it lasts: seconds, or such as 30d, 12h or 15m
        #[arg(long, value_name = "DURATION", value_parser = expiry)]
        expires_in: Option<Time>,
        #[command(flatten)]
        data: Data,
    },
    /// List the tokens by id
    List(Data),
    /// Revoke a token, given as itself or by its id
    Revoke {
        id: String,
        /// Also revoke every link that it made
        #[arg(long)]
        links: bool,
        #[command(flatten)]
        data: Data,
    },
}

fn expiry(text: &str) -> Result<Time, String> {
    let span: jiff::Span =
        if text.bytes().all(|byte| byte.is_ascii_digit()) { format!("{text}s").parse() } else { text.parse() }
            .map_err(|_| "write seconds, or such as 30d, 12h or 15m")?;
    let end = timestamp(now())
        .to_zoned_datetime(jiff::tz::TimeZone::UTC)
        .checked_add(span)
        .map_err(|error| error.to_string())?;
    Ok(instant(end.timestamp()))
}

fn id_of(terms: &Terms) -> String {
    hex::encode(&terms.digest.0[..6])
}

fn describe(terms: &Terms) -> String {
    let holder = if terms.admin {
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
    format!("{}  {}{holder}, {state}", id_of(terms), if terms.link { "link for " } else { "" })
}

/// What `--json` prints. It is apart from [`Terms`], so that those can change without a script's noticing.
#[derive(serde::Serialize)]
struct ListedToken<'a> {
    id: String,
    admin: bool,
    domains: &'a [Name],
    role: &'a str,
    user: &'a str,
    link: bool,
    created: Time,
    expires: Option<Time>,
    revoked: bool,
}

fn listed(terms: &Terms) -> ListedToken<'_> {
    ListedToken {
        id: id_of(terms),
        admin: terms.admin,
        domains: &terms.domains,
        role: &terms.role,
        user: &terms.user,
        link: terms.link,
        created: terms.created,
        expires: terms.expires,
        revoked: terms.revoked,
    }
}

impl Verb {
    pub fn run(self, remote: &Remote) -> Result<()> {
        match self {
            Self::New { domain, role, user, admin, expires_in, data } => {
                let (role, user) = (role.unwrap_or_default(), user.unwrap_or_default());
                let terms = Terms { admin, domains: domain, role, user, expires: expires_in, ..Terms::default() };
                remote.tell_one("token", &data.open()?.write_alone(|batch| auth::issue(batch, terms))?)
            }
            Self::List(data) => {
                let mut all = data.open_to_read()?.read(Terms::all)?;
                all.sort_by_key(|terms| terms.created);
                if !remote.json {
                    return all.iter().try_for_each(|terms| say(describe(terms)));
                }
                say_json(&all.iter().map(listed).collect::<Vec<_>>())
            }
            Self::Revoke { id, links, data } => data.open()?.write_alone(|batch| {
                let all = Terms::all(batch)?;
                let named: Vec<_> =
                    all.iter().filter(|terms| id_of(terms) == id || terms.digest == Digest::of(&id)).collect();
                match named[..] {
                    [named] => {
                        let made = all.iter().filter(|terms| links && terms.issuer == Some(named.digest));
                        made.chain([named]).try_for_each(|terms| Terms { revoked: true, ..terms.clone() }.save(batch))
                    }
                    [] => Err(not_found("there is no such token; `lineage token list` shows their ids")),
                    _ => Err(bad_request("several tokens have this id; give the token itself")),
                }
            }),
        }
    }
}
