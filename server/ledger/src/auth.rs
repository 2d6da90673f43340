//! From a token to a [`Reader`].

use lineage_api::access::DomainRole;
use lineage_api::reads::{Actor, LoggedToken, ReadAction, ReadEntry};
use lineage_proof::log::Digest;
use lineage_proof::value::{Name, Time};
use lineage_rules::access::{Confinement, Reader};
use lineage_rules::domain::Role;
use serde::{Deserialize, Serialize};

use crate::error::{Class, Result, bad_request, forbidden, internal, not_found};
use crate::ledger::{Batch, Book, Lookers, Snapshot, blank_entry, now, random};

/// What a token allows. The token itself is never stored. A term of a later release may be a restriction, so it is refused.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Terms {
    /// The token's SHA-256.
    pub digest: Digest,
    /// It may commit to the World routes, read their objects, and set webhooks. That gives it no role.
    pub admin: bool,
    pub domains: Vec<Name>,
    pub role: Name,
    pub user: Name,
    /// It can only read, appeal, and write in its own case.
    pub link: bool,
    /// The digest of the token that made this one.
    pub issuer: Option<Digest>,
    pub within: Option<Confinement>,
    pub created: Time,
    pub expires: Option<Time>,
    /// Of a link of the default length: it works past `expires` while a case that it reaches is open.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outlasts_cases: bool,
    pub revoked: bool,
    /// It was given at a sign-in, and travels in a cookie.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub session: bool,
    /// Of a session: its role in each of `domains`. `role` is the first of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<DomainRole>,
    /// It may issue a token of any role, and so read anything. Being an admin is not enough: Prometheus is one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub manages_access: bool,
}

/// Gives the new token, and logs the grant.
pub fn issue(batch: &mut Batch, terms: Terms) -> Result<String> {
    for domain in &terms.domains {
        check_role(batch, domain, terms.role_in(domain))?;
        lineage_rules::engine::check_id("the user", &terms.user).map_err(bad_request)?;
    }
    let token = hex::encode(random::<32>()?);
    let terms = Terms { digest: Digest::of(&token), created: now(), ..terms };
    terms.save(batch)?;
    let issuer = terms.issuer.map(|digest| Terms::stored(batch, digest)).transpose()?.flatten();
    let by = if terms.session { Some(&terms) } else { issuer.as_ref() };
    batch.log_reads(terms.logged(ReadAction::Grant, by)).map(|()| token)
}

/// The id of a token that has just been issued.
pub fn id_of(token: &str) -> String {
    Terms { digest: Digest::of(token), ..Terms::default() }.id()
}

/// A token may be made ready for a role that the domain's last version will bring.
pub fn check_role(snapshot: &Snapshot, domain: &str, role: &str) -> Result<()> {
    let last = snapshot
        .logged_book(domain)
        .map_err(|_| not_found(format!("there is no domain {domain:?}; add it with `lineage domain add`")))?;
    let book = snapshot.book(domain).unwrap_or(last.clone());
    if [&book, &last].iter().any(|book| book.domain().role(role).is_some()) {
        return Ok(());
    }
    let suggestion = lineage_rules::language::suggest(role, book.domain().roles.iter().map(|role| role.name.as_str()));
    Err(bad_request(format!("{domain} has no role {role:?} ({})", suggestion.as_deref().unwrap_or("it has none"))))
}

impl Terms {
    /// What listings and the log of reads call it.
    pub fn id(&self) -> String {
        hex::encode(&self.digest.0[..6])
    }

    pub fn role_in(&self, domain: &str) -> &Name {
        self.roles.iter().find(|given| given.domain == domain).map_or(&self.role, |given| &given.role)
    }

    pub fn has_role(&self, role: &str) -> bool {
        self.role == role || self.roles.iter().any(|given| given.role == role)
    }

    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= now())
    }

    fn actor(&self, domain: &str) -> Actor {
        let role = self.domains.iter().any(|covered| covered == domain).then(|| self.role_in(domain).clone());
        Actor { user: self.user.clone(), role: role.unwrap_or_default(), token: Some(self.id()) }
    }

    pub fn lookers(&self) -> Lookers {
        self.domains.iter().map(|domain| (domain.clone(), self.actor(domain))).collect()
    }

    /// The entries that say that this token was granted or revoked: one for each domain. `by` is `None` for the operator.
    pub(crate) fn logged(&self, action: ReadAction, by: Option<&Terms>) -> Vec<ReadEntry> {
        let via = match by {
            None => "command",
            Some(by) if by.digest == self.digest && self.session => "sign-in",
            Some(_) if self.link && action == ReadAction::Grant => "link",
            Some(_) => "http",
        };
        let domains = self.domains.iter().map(Name::as_str).chain(self.admin.then_some(""));
        let entries = domains.map(|domain| {
            let actor = by.map_or_else(Actor::operator, |by| by.actor(domain));
            let role = self.actor(domain).role;
            let mut entry = blank_entry(domain, action, actor, via);
            entry.token = Some(LoggedToken { id: self.id(), role, link: self.link, expires: self.expires });
            entry.people.extend(Some(self.user.clone()).filter(|user| !user.is_empty()));
            if let Some(Confinement::Row(row)) = &self.within {
                entry.rows.push(row.clone());
            }
            entry
        });
        entries.collect()
    }

    pub(crate) fn stored(snapshot: &Snapshot, digest: Digest) -> Result<Option<Self>> {
        snapshot.db.token(digest)?.map(|terms| serde_json::from_str(&terms).map_err(internal)).transpose()
    }

    pub fn save(&self, batch: &Batch) -> Result<()> {
        batch.db.put_token(self.digest, &serde_json::to_string(self).map_err(internal)?)
    }

    pub fn all(snapshot: &Snapshot) -> Result<Vec<Self>> {
        snapshot.db.tokens()?.iter().map(|terms| serde_json::from_str(terms).map_err(internal)).collect()
    }

    /// The terms of a token that is known, not revoked and not expired.
    pub fn of(snapshot: &Snapshot, token: &str) -> Result<Self> {
        if token.len() != 64 || !token.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(
                Class::InvalidSession.because("a token is 64 hex digits, sent as `Authorization: Bearer TOKEN`")
            );
        }
        match Self::stored(snapshot, Digest::of(token.to_ascii_lowercase()))? {
            Some(terms) if terms.has_ended(snapshot)? => Err(Class::SessionExpired.because("the token has expired")),
            Some(terms) if !terms.revoked => Ok(terms),
            _ => Err(Class::SessionUnknown.because("the token is not known, or was revoked")),
        }
    }
}

/// Who is asking.
#[derive(Clone, Debug)]
pub enum Caller {
    Anonymous,
    /// No token, under `demo`. It holds each role's user, as domain, role and user.
    Visitor(std::sync::Arc<[[Name; 3]]>),
    Token(Box<Terms>),
    /// Someone who can open the store itself.
    Operator,
}

/// `as` and `viewer`.
#[derive(Clone, Debug, Default)]
pub struct ActingAs {
    pub role: Option<Name>,
    pub viewer: Option<Name>,
}

pub fn no_token() -> crate::error::Error {
    Class::SessionAbsent.because("this needs a token, sent as `Authorization: Bearer TOKEN`")
}

/// Fails unless `other` is the sender, or of a role that the sender's acts for.
pub fn check_acts_for((own, role): &(Reader, &Role), other: &Reader) -> Result<()> {
    if other == own || role.acts_for.contains(&other.role) {
        return Ok(());
    }
    Err(forbidden(format!("the role {} does not act for {:?}", own.role, other.role)))
}

impl Caller {
    pub fn terms(&self) -> Option<&Terms> {
        if let Self::Token(terms) = self { Some(terms) } else { None }
    }

    /// A domain that the caller's token does not cover answers as one that does not exist.
    pub fn book<'a>(&self, snapshot: &'a Snapshot, domain: &str) -> Result<Book<'a>> {
        match self {
            Self::Anonymous => Err(no_token()),
            Self::Token(terms) if !terms.domains.iter().any(|covered| covered == domain) => {
                Err(not_found("domain not found"))
            }
            _ => snapshot.book(domain),
        }
    }

    /// Only an auditor may name another role or user.
    pub fn reader(&self, book: &Book, acting_as: &ActingAs) -> Result<Reader> {
        let domain = book.domain();
        let own = match self {
            Self::Anonymous => return Err(no_token()),
            Self::Token(terms) => Reader {
                role: terms.role_in(&book.name).clone(),
                user: terms.user.clone(),
                within: terms.within.clone(),
            },
            Self::Operator => Reader::operator(),
            Self::Visitor(users) => {
                let role = acting_as
                    .role
                    .clone()
                    .or_else(|| domain.roles.iter().find(|role| role.audits).map(|role| role.name.clone()));
                let user = users
                    .iter()
                    .find(|[of, name, _]| *of == book.name && Some(name) == role.as_ref())
                    .map(|[.., user]| user);
                Reader::new(role.as_deref().unwrap_or_default(), user.or(role.as_ref()).map_or("", Name::as_str))
            }
        };
        let audits = self.terms().is_none() || domain.role(&own.role).is_some_and(|role| role.audits);
        let role = acting_as.role.clone().unwrap_or(own.role.clone());
        let user =
            acting_as.viewer.clone().unwrap_or(if role == own.role { own.user.clone() } else { Name::default() });
        if !audits && (role != own.role || user != own.user) {
            return Err(forbidden("only an auditor may read as another role or user"));
        }
        if acting_as.role.is_none() && user != own.user {
            return Err(bad_request("`viewer` needs `as`: an auditor's role sees everything, whoever its user"));
        }
        if domain.role(&role).is_none() && !(matches!(self, Self::Operator) && acting_as.role.is_none()) {
            return Err(forbidden(format!("{} has no role {role:?}", book.name)));
        }
        Ok(Reader { role, user, within: own.within })
    }

    /// The reader and role of a token that may write, which a link may not.
    pub fn writer<'a>(&self, book: &Book<'a>) -> Result<(Reader, &'a Role)> {
        if self.terms().ok_or_else(no_token)?.link {
            return Err(forbidden("a link can only read and appeal"));
        }
        let reader = self.reader(book, &ActingAs::default())?;
        let role = book.domain().role(&reader.role).ok_or_else(|| forbidden("the token's role is gone"))?;
        Ok((reader, role))
    }
}
