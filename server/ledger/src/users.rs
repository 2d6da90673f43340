//! Those who sign in through a provider. The logs know each by a random pseudonym, and only the table `users` says who
//! that is.

use lineage_api::access::{DomainRole, User, pseudonym};
use lineage_api::{Colleague, to_json};
use lineage_proof::log::Digest;
use lineage_proof::value::{Name, Time};

use crate::auth::{self, Terms};
use crate::error::{Result, forbidden, internal, not_found};
use crate::ledger::{Batch, Ledger, Snapshot, now, random};
use crate::tokens;

/// Someone for whom the provider has just vouched.
pub struct Identity {
    pub issuer: String,
    pub subject: String,
    pub name: String,
    pub email: Option<String>,
}

/// What someone's groups give them.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Rights {
    /// At most one for each domain.
    pub roles: Vec<DomainRole>,
    pub admin: bool,
}

fn parse(profile: &str) -> Result<User> {
    serde_json::from_str(profile).map_err(internal)
}

pub fn all(snapshot: &Snapshot) -> Result<Vec<User>> {
    let mut users = snapshot.db.users()?.iter().map(|profile| parse(profile)).collect::<Result<Vec<_>>>()?;
    users.sort_by_cached_key(|user| user.name.to_lowercase());
    Ok(users)
}

/// Gives the session's token. Nothing is kept of someone who has no rights.
pub fn sign_in(batch: &mut Batch, identity: Identity, mut rights: Rights, expires: Time) -> Result<String> {
    // A later version of a domain may have dropped the role.
    rights.roles.retain(|given| batch.book(&given.domain).is_ok_and(|book| book.domain().role(&given.role).is_some()));
    if rights == Rights::default() {
        return Err(forbidden("none of your groups has a role here. Ask whoever runs this service for access"));
    }
    let domains: Vec<Name> = rights.roles.iter().map(|given| given.domain.clone()).collect();
    // An issuer is a URL, so it holds no space.
    let subject = Digest::of(format!("{} {}", identity.issuer, identity.subject));
    let (user, mut all_domains) = match batch.db.user_of_subject(subject)?.as_deref().map(parse).transpose()? {
        Some(known) => (known.user, known.domains),
        None => (pseudonym(&hex::encode(random::<8>()?)), Vec::new()),
    };
    all_domains.extend(domains.iter().cloned());
    all_domains.sort();
    all_domains.dedup();
    let Identity { name, email, .. } = identity;
    let profile = User { user: user.clone(), name, email, domains: all_domains, last_sign_in: now() };
    batch.db.put_user(&user, subject, &to_json(&profile))?;
    let terms = Terms {
        session: true,
        admin: rights.admin,
        manages_access: rights.admin,
        domains,
        role: rights.roles.first().map(|given| given.role.clone()).unwrap_or_default(),
        roles: rights.roles,
        user,
        expires: Some(expires),
        ..Terms::default()
    };
    auth::issue(batch, terms)
}

/// Whose session this is.
pub fn account(snapshot: &Snapshot, terms: &Terms) -> Result<Option<Colleague>> {
    let profile = if terms.session { snapshot.db.user(&terms.user)? } else { None };
    Ok(profile.as_deref().map(parse).transpose()?.map(|user| Colleague { user: user.user.into(), name: user.name }))
}

/// The names that a token may be told: of those who have had a role in a domain where its own is one of the staff's.
pub fn colleagues(snapshot: &Snapshot, terms: &Terms) -> Result<Vec<Colleague>> {
    let is_staff_in = |domain: &&Name| {
        let role = snapshot.book(domain).ok().and_then(|book| book.domain().role(terms.role_in(domain)));
        role.is_some_and(|role| role.audits || role.reviews || role.erases || (terms.session && role.sees_proposers))
    };
    let domains: Vec<&Name> = terms.domains.iter().filter(is_staff_in).collect();
    if terms.link || domains.is_empty() {
        return Ok(Vec::new());
    }
    let shared = all(snapshot)?.into_iter().filter(|user| user.domains.iter().any(|domain| domains.contains(&domain)));
    Ok(shared.map(|user| Colleague { user: user.user.into(), name: user.name }).collect())
}

impl Ledger {
    /// Destroys the tie between a pseudonym and a person, and revokes their tokens. Gives how many worked until now.
    pub fn erase_user(&self, user: Name, by: Option<Terms>) -> Result<usize> {
        let held = self.read(|snapshot| tokens::of_user(snapshot, &user))?;
        let revoked = self.write(move |batch| {
            if !batch.db.remove_user(&user)? {
                return Err(not_found("no name is kept for this id; `lineage user list` shows the ids"));
            }
            batch.note_erased_in_journal()?;
            tokens::revoke(batch, &held, by.as_ref())
        })?;
        self.empty_journal();
        Ok(revoked)
    }
}
