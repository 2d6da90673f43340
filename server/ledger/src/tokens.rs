//! Listing and revoking tokens.

use lineage_api::access::{ListedToken, TokenList};
use lineage_api::reads::ReadAction;
use lineage_proof::log::Digest;
use lineage_proof::value::{Name, Set};

use crate::auth::Terms;
use crate::error::{Result, bad_request, internal, not_found};
use crate::ledger::{Batch, Snapshot};

/// There is a token for every link, so the table is read a page at a time.
const PAGE: usize = 512;

/// The tokens that a revocation means.
pub enum Revoking {
    /// By its id, or given as itself.
    Token(String),
    User(Name),
}

impl Terms {
    pub fn listed(&self) -> ListedToken {
        ListedToken {
            id: self.id(),
            admin: self.admin,
            domains: self.domains.clone(),
            role: self.role.clone(),
            user: self.user.clone(),
            link: self.link,
            created: self.created,
            expires: self.expires,
            revoked: self.revoked,
            session: self.session,
            roles: self.roles.clone(),
            manages_access: self.manages_access,
        }
    }
}

/// The first `limit` tokens that `keeps`, in the order of their digests, from the first after `after`.
fn find(snapshot: &Snapshot, after: &[u8], limit: usize, keeps: impl Fn(&Terms) -> bool) -> Result<Vec<Terms>> {
    let mut found = Vec::new();
    let mut after = after.to_vec();
    loop {
        let page = snapshot.db.tokens_after(&after, PAGE)?;
        for stored in &page {
            let terms: Terms = serde_json::from_str(stored).map_err(internal)?;
            after = terms.digest.0.to_vec();
            found.extend(Some(terms).filter(&keeps));
            if found.len() == limit {
                return Ok(found);
            }
        }
        if page.len() < PAGE {
            return Ok(found);
        }
    }
}

/// `after` is the `next` of the page before.
pub fn list(snapshot: &Snapshot, user: Option<&str>, after: Option<&str>, limit: usize) -> Result<TokenList> {
    let after =
        hex::decode(after.unwrap_or_default()).map_err(|_| bad_request("`after` must be the `next` of a page"))?;
    let mut found = find(snapshot, &after, limit + 1, |terms| user.is_none_or(|user| terms.user == user))?;
    let has_more = found.len() > limit;
    found.truncate(limit);
    let next = found.last().filter(|_| has_more).map(|last| hex::encode(last.digest.0));
    let tokens = found.into_iter().map(|terms| Ok(terms.into_present(snapshot)?.listed()));
    Ok(TokenList { tokens: tokens.collect::<Result<_>>()?, next })
}

pub(crate) fn of_user(snapshot: &Snapshot, user: &Name) -> Result<Vec<Terms>> {
    find(snapshot, &[], usize::MAX, |terms| terms.user == *user && !user.is_empty())
}

impl Revoking {
    /// It reads every token, so a server does this outside the write lock. `links` adds the tokens that these made.
    pub fn plan(&self, snapshot: &Snapshot, links: bool) -> Result<Vec<Terms>> {
        let mut named = match self {
            Self::User(user) => of_user(snapshot, user)?,
            Self::Token(id) => {
                let digest = Digest::of(id.to_ascii_lowercase());
                find(snapshot, &[], 2, |terms| terms.id() == *id || terms.digest == digest)?
            }
        };
        match (self, named.len()) {
            (Self::User(_), 0) => return Err(not_found("this user has no token; `lineage token list` shows who has")),
            (Self::Token(_), 0) => {
                return Err(not_found("there is no such token; `lineage token list` shows their ids"));
            }
            (Self::Token(_), 2) => return Err(bad_request("several tokens have this id; give the token itself")),
            _ => {}
        }
        if links {
            let makers: Set<Digest> = named.iter().map(|terms| terms.digest).collect();
            let is_made = |terms: &Terms| terms.issuer.is_some_and(|issuer| makers.contains(&issuer));
            named.extend(find(snapshot, &[], usize::MAX, |terms| is_made(terms) && !makers.contains(&terms.digest))?);
        }
        Ok(named)
    }
}

/// Gives how many worked until now. `by` is `None` for the operator.
pub fn revoke(batch: &mut Batch, tokens: &[Terms], by: Option<&Terms>) -> Result<usize> {
    let mut reads = Vec::new();
    let mut ended = 0;
    for terms in tokens.iter().filter(|terms| !terms.revoked) {
        Terms { revoked: true, ..terms.clone() }.save(batch)?;
        if !terms.has_ended(batch)? {
            reads.extend(terms.logged(ReadAction::Revoke, by));
            ended += 1;
        }
    }
    batch.log_reads(reads).map(|()| ended)
}
