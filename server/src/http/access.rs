//! Tokens and users, for an admin who manages access.

use axum::Json;
use lineage_api::access::{EraseUserBody, IssuedToken, RevokeBody, Revoked, TokenBody, TokenList, UserList};
use lineage_ledger::auth::{self, Terms, no_token};
use lineage_ledger::error::{Result, bad_request, forbidden};
use lineage_ledger::tokens::{self, Revoking};
use lineage_ledger::{Snapshot, now, users};
use lineage_rules::engine::check_id;
use utoipa_axum::routes;

use super::Routes;
use super::call::{Body, Call};
use super::turns::Load;

pub fn routes() -> Routes {
    let tokens = Routes::new().routes(routes!(list, issue)).routes(routes!(revoke));
    tokens.routes(routes!(list_users)).routes(routes!(erase_user))
}

impl Call {
    pub(super) fn admin(&self, snapshot: &Snapshot) -> Result<Terms> {
        let terms = self.caller(snapshot)?.terms().cloned().ok_or_else(no_token)?;
        if terms.admin { Ok(terms) } else { Err(forbidden("this takes an admin's token")) }
    }

    fn access_manager(&self, snapshot: &Snapshot) -> Result<Terms> {
        let refusal = || forbidden("this takes a token made with `lineage token new --admin --manages-access`");
        Some(self.admin(snapshot)?).filter(|terms| terms.manages_access).ok_or_else(refusal)
    }
}

fn terms_of(body: TokenBody, issuer: &Terms) -> Result<Terms> {
    let TokenBody { mut domains, role, user, admin, expires_in } = body;
    let is_role_token = !admin && !domains.is_empty() && role.is_some() && user.is_some();
    let is_admin_token = admin && domains.is_empty() && role.is_none();
    if !is_role_token && !is_admin_token {
        return Err(bad_request("give `domains`, `role` and `user`; or `admin: true`, with no domain and no role"));
    }
    if expires_in == Some(0) {
        return Err(bad_request("`expiresIn` must be 1 second or more"));
    }
    user.iter().try_for_each(|user| check_id("`user`", &user.0)).map_err(bad_request)?;
    let mut seen = std::collections::HashSet::new();
    domains.retain(|domain| seen.insert(domain.clone()));
    Ok(Terms {
        admin,
        domains,
        role: role.unwrap_or_default(),
        user: user.map(|user| user.0).unwrap_or_default(),
        issuer: Some(issuer.digest),
        expires: expires_in.map(|seconds| now().plus_seconds(seconds.into())).transpose().map_err(bad_request)?,
        ..Terms::default()
    })
}

/// Issues a token. One that manages access is made only by the command.
#[utoipa::path(post, path = "/api/tokens", request_body = TokenBody, responses((status = 200, body = IssuedToken)))]
async fn issue(call: Call, body: Body) -> Result<Json<IssuedToken>> {
    let asked = call.clone().read(move |call, snapshot| {
        let issuer = call.access_manager(snapshot)?;
        terms_of(body.json()?, &issuer)
    });
    let terms = asked.await?;
    let issued = call.app.ledger.queue(None, move |batch| {
        let expires = terms.expires;
        let token = auth::issue(batch, terms)?;
        Ok(IssuedToken { id: auth::id_of(&token), token, expires })
    });
    issued.await.map(Json)
}

/// A page of the tokens, links and sessions, of everyone or of one user.
#[utoipa::path(get, path = "/api/tokens", params(("user" = Option<String>, Query), ("after" = Option<String>, Query), ("limit" = Option<u64>, Query)), responses((status = 200, body = TokenList)))]
async fn list(call: Call) -> Result<Json<TokenList>> {
    let page = call.with_load(Load::Scan).read(|call, snapshot| {
        call.access_manager(snapshot)?;
        let query = &call.query;
        if let Some((name, _)) =
            query.pairs.iter().find(|(name, _)| !["user", "after", "limit"].contains(&name.as_str()))
        {
            return Err(bad_request(format!("there is no parameter {name:?} here (use one of: user, after, limit)")));
        }
        tokens::list(snapshot, query.get("user"), query.get("after"), query.limit)
    });
    page.await.map(Json)
}

/// Revokes one token, or all of a user's. It holds at once on every server.
#[utoipa::path(post, path = "/api/tokens/revoke", request_body = RevokeBody, responses((status = 200, body = Revoked)))]
async fn revoke(call: Call, body: Body) -> Result<Json<Revoked>> {
    let planned = call.clone().read(move |call, snapshot| {
        let by = call.access_manager(snapshot)?;
        let RevokeBody { id, user, links } = body.json()?;
        let revoking = match (id, user) {
            (Some(id), None) => Revoking::Token(id),
            (None, Some(user)) => Revoking::User(user.0),
            _ => return Err(bad_request("give one of `id` and `user`")),
        };
        Ok((revoking.plan(snapshot, links)?, by))
    });
    let (named, by) = planned.await?;
    let revoked = call.app.ledger.queue(None, move |batch| tokens::revoke(batch, &named, Some(&by))).await?;
    Ok(Json(Revoked { revoked }))
}

/// Those who have signed in, with their pseudonyms.
#[utoipa::path(get, path = "/api/users", responses((status = 200, body = UserList)))]
async fn list_users(call: Call) -> Result<Json<UserList>> {
    call.read(|call, snapshot| {
        call.access_manager(snapshot)?;
        Ok(Json(UserList { users: users::all(snapshot)? }))
    })
    .await
}

/// Destroys the name behind a pseudonym, and revokes that user's tokens.
#[utoipa::path(post, path = "/api/users/erase", request_body = EraseUserBody, responses((status = 200, body = Revoked)))]
async fn erase_user(call: Call, body: Body) -> Result<Json<Revoked>> {
    call.run(move |call| {
        let ledger = &call.app.ledger;
        let by = ledger.read(|snapshot| call.access_manager(snapshot))?;
        let EraseUserBody { user } = body.json()?;
        Ok(Json(Revoked { revoked: ledger.erase_user(user, Some(by))? }))
    })
    .await
}
