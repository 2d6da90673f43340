//! Signing in and out. These are addresses for a browser, and so not in the OpenAPI description.

use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{AppendHeaders, Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64_URL, Engine};
use lineage_api::{Bin, escape, to_json};
use lineage_ledger::auth::{self, Terms};
use lineage_ledger::error::{Class, Error, Result, bad_request, forbidden, internal, not_found};
use lineage_ledger::{Batch, now, tokens, users};
use tokio::sync::{Semaphore, oneshot};

use super::call::Call;
use super::{Routes, Settings, cookies};
use crate::sign_in::{Attempt, SignIn};

const SIGN_IN: &str = "/auth/sign-in";
/// How long someone may take at the provider.
const ATTEMPT_SECONDS: u64 = 900;
/// The page to go on to must fit in a cookie.
const MAX_NEXT: usize = 1024;
const POLICY: &str =
    "default-src 'none'; style-src 'self'; font-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'";

/// The sign-ins that wait on the provider at once. Each has a thread of its own, so no other request waits with them.
static ASKING: Semaphore = Semaphore::const_new(16);
const PATIENCE: Duration = Duration::from_secs(10);

pub fn routes() -> Routes {
    Routes::new()
        .route(SIGN_IN, get(start))
        .route("/auth/callback", get(callback))
        .route("/auth/sign-out", post(sign_out))
}

/// It names the public host, since the cookie that is set there must come back with the provider's answer.
pub fn address(settings: &Settings) -> Option<String> {
    settings.sign_in.as_ref().map(|_| format!("{}{SIGN_IN}", settings.public_url.whole))
}

fn provider_of(call: &Call) -> Result<Arc<SignIn>> {
    call.app.settings.sign_in.clone().ok_or_else(|| not_found("this server has no sign-in provider"))
}

/// One of the app's own pages; else its first.
fn own_page(asked: Option<&str>) -> &str {
    let is_plain = |path: &str| path.bytes().all(|byte| byte.is_ascii_graphic() && !b"\\#".contains(&byte));
    let is_page = |path: &str| path.starts_with('/') && !path.starts_with("//") && Bin::drawing(path).is_some();
    asked.filter(|path| path.len() <= MAX_NEXT && is_plain(path) && is_page(path)).unwrap_or("/")
}

/// Each attempt has a cookie of its own, so that two tabs can sign in at once.
fn attempt_cookie(state: &str) -> String {
    format!("lineage-attempt-{state}")
}

async fn ask_provider<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let busy = |_| Class::Unavailable.because("the sign-in provider is slow to answer. Try again in a moment");
    let place = tokio::time::timeout(PATIENCE, ASKING.acquire()).await.map_err(busy)?.map_err(internal)?;
    let (sender, answer) = oneshot::channel();
    std::thread::Builder::new().spawn(move || {
        drop(sender.send(work()));
        drop(place);
    })?;
    answer.await.map_err(internal)?
}

async fn start(call: Call) -> Response {
    let next = own_page(call.query.get("next"));
    leave_for_provider(&call, next.into()).await.unwrap_or_else(|error| failure(&call, &error, next))
}

async fn leave_for_provider(call: &Call, next: String) -> Result<Response> {
    let sign_in = provider_of(call)?;
    let (url, attempt) = ask_provider(move || sign_in.provider.start(next)).await?;
    let kept = BASE64_URL.encode(to_json(&attempt));
    let cookie = cookies::set(&call.app.settings, &attempt_cookie(&attempt.state), &kept, ATTEMPT_SECONDS);
    Ok(([cookie], Redirect::to(&url)).into_response())
}

/// Only the browser that began a sign-in has its cookie, so nobody can be signed in as someone else by a link.
fn attempt_of(call: &Call, headers: &HeaderMap) -> Option<Attempt> {
    let state = call.query.get("state")?;
    let kept = cookies::get(&call.app.settings, headers, &attempt_cookie(state))?;
    let attempt: Attempt = serde_json::from_slice(&BASE64_URL.decode(kept).ok()?).ok()?;
    (attempt.state == state).then_some(attempt)
}

async fn callback(call: Call, headers: HeaderMap) -> Response {
    let Some(attempt) = attempt_of(&call, &headers) else {
        let why = "this sign-in was begun in another browser, took too long or is already over. It also needs cookies";
        return failure(&call, &bad_request(why), "/");
    };
    let spent = cookies::set(&call.app.settings, &attempt_cookie(&attempt.state), "", 0);
    let next = own_page(Some(&attempt.next)).to_owned();
    let reply =
        begin_session(&call, &headers, attempt, &next).await.unwrap_or_else(|error| failure(&call, &error, &next));
    (AppendHeaders([spent]), reply).into_response()
}

async fn begin_session(call: &Call, headers: &HeaderMap, attempt: Attempt, next: &str) -> Result<Response> {
    let (sign_in, settings) = (provider_of(call)?, &call.app.settings);
    let Some(code) = call.query.get("code").map(str::to_owned) else {
        tracing::warn!(cause = call.query.get("error"), "the provider refused a sign-in");
        return Err(forbidden("the sign-in was cancelled, or the provider refused it"));
    };
    let asking = sign_in.clone();
    let (identity, groups) = ask_provider(move || asking.provider.finish(&attempt, code)).await?;
    let rights = sign_in.groups.rights(&groups);
    let expires = now().plus_seconds(sign_in.session_seconds.into()).map_err(internal)?;
    let earlier = cookies::get(settings, headers, cookies::SESSION).map(str::to_owned);
    let begun = call.app.ledger.queue(None, move |batch| {
        end_session(batch, earlier.as_deref())?;
        users::sign_in(batch, identity, rights, expires)
    });
    let token = begun.await?;
    let set = |name, value: &str| cookies::set(settings, name, value, sign_in.session_seconds);
    let both = AppendHeaders([set(cookies::SESSION, &token), set(cookies::SIGNED_IN, &auth::id_of(&token))]);
    Ok((both, Redirect::to(&format!("{}{next}", settings.public_url.whole))).into_response())
}

/// One that has ended already is no error.
fn end_session(batch: &mut Batch, token: Option<&str>) -> Result<()> {
    match token.map(|token| Terms::of(batch, token)) {
        Some(Ok(terms)) if terms.session => tokens::revoke(batch, std::slice::from_ref(&terms), Some(&terms)).map(drop),
        Some(Err(error)) if !error.is_refusal() => Err(error),
        _ => Ok(()),
    }
}

async fn sign_out(call: Call, headers: HeaderMap) -> Result<Response> {
    let settings = &call.app.settings;
    if !cookies::is_from_our_page(settings, &Method::POST, &headers) {
        return Err(forbidden("only this server's own pages may sign out"));
    }
    if let Some(token) = cookies::get(settings, &headers, cookies::SESSION).map(str::to_owned) {
        call.app.ledger.queue(None, move |batch| end_session(batch, Some(&token))).await?;
    }
    let removed = [cookies::SESSION, cookies::SIGNED_IN].map(|name| cookies::set(settings, name, "", 0));
    Ok((StatusCode::NO_CONTENT, AppendHeaders(removed)).into_response())
}

/// A page, since a person is looking. It repeats nothing that the provider or the address said.
fn failure(call: &Call, error: &Error, next: &str) -> Response {
    if error.class.status() == 500 {
        tracing::error!(%error, "a sign-in failed");
    }
    let mut why = error.envelope().error.message.replace('&', "&amp;").replace('<', "&lt;");
    why.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    let page =
        format!(include_str!("sign_in.html"), why = why, again = format_args!("{SIGN_IN}?next={}", escape(next)));
    let status = StatusCode::from_u16(error.class.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (status, [(header::CONTENT_SECURITY_POLICY, POLICY)], Html(call.app.settings.public_url.rebase(&page)))
        .into_response()
}

#[cfg(test)]
mod tests {
    use super::own_page;

    #[test]
    fn a_sign_in_leads_only_to_our_own_pages() {
        for page in ["/", "/reviews?domain=loans", "/e/loans/a%2Fb"] {
            assert_eq!(own_page(Some(page)), page);
        }
        let others =
            ["//a.example", "/\\a.example", "https://a.example", "@a.example", "/\t/a.example", "/api/session"];
        for other in others.into_iter().chain(["/#key=other", "/e/x\r\nSet-Cookie: a=b", ""]) {
            assert_eq!(own_page(Some(other)), "/", "{other:?}");
        }
    }
}
