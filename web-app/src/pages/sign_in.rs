//! Signing in and out. A token belongs to one tab. A sign-in through the provider is a cookie, and serves them all.

use std::time::Duration;

use leptos::prelude::*;
use lineage_api::escape;
use lineage_audit::Transport;

use super::context::{App, load, reactive};
use super::forms::{ask, button};
use crate::components::disclosure;
use crate::platform::words::{text, words};
use crate::platform::{Access, Draft, Given, Session, browser, forget_typed};

/// A browser tells no page that a cookie has changed.
const COOKIE_POLL: Duration = Duration::from_secs(1);

/// Draws the page again when a sign-in begins or ends, in any tab. A tab that has a token is not concerned.
pub(super) fn follow_other_tabs(app: App) {
    set_interval(move || note_sign_in(app), COOKIE_POLL);
}

fn note_sign_in(app: App) {
    let now = browser::sign_in_id();
    if now != app.sign_in_id.get_untracked() {
        app.was_signed_in.set(true);
        app.sign_in_id.set(now);
        if app.access.with_untracked(|access| access.token.is_none()) {
            // Drafts belong to their user, and so wait for one whose session has only expired.
            forget_typed();
            app.reload();
        }
    }
}

/// The provider, if the server has one, and the box for a token.
pub fn ways_in(app: App) -> AnyView {
    // Asked anew and with no token, since the reader's own may have been refused.
    let offered = load(async { Access::own().session().await });
    reactive(move || {
        let Some(answer) = offered.get() else { return ().into_any() };
        let Some(provider) = answer.ok().and_then(|session| session.sign_in) else { return token_box(app) };
        let href = format!("{provider}?next={}", escape(&app.address().within_app()));
        // The tab's token would come before the cookie. The key that a link pinned is still the log's.
        let drop_token = move |_| {
            let given = app.router.given.get_untracked();
            let kept = if given.is_cut_short() { Given::default() } else { given };
            Given { token: None, is_link: false, receipt: None, ..kept }.store();
        };
        view! {
            <p class="provider">
                <a class="button primary" data-sign-in href=href on:click=drop_token>{text("sign-in-provider")}</a>
            </p>
            {disclosure(text("sign-in-token"), Box::new(move || token_box(app)))}
        }
        .into_any()
    })
}

fn token_box(app: App) -> AnyView {
    let give = move |token| {
        let given = app.router.given.get_untracked();
        // What a broken link left behind would stop a good token too.
        let kept = if given.is_cut_short() { Given::default() } else { given };
        app.router.give(Given { token: Some(token), is_link: false, ..kept });
    };
    ask("Your token", "64 hex digits", "password", "Sign in", Box::new(give))
}

/// Who is reading, and the way out. A link has no account to leave. A token that was refused can be left too.
pub(super) fn signed_in(app: App) -> AnyView {
    let has_token = app.router.given.with(|given| given.token.is_some());
    let who = match app.session.get() {
        Some(Ok(Session { account: Some(account), .. })) if !has_token => return account_of(app, account.name),
        Some(Ok(Session { reader: Some(reader), .. })) if !reader.link => format!("{}, {}", reader.user, reader.role),
        Some(Ok(Session { admin: true, .. })) => "admin".into(),
        Some(Err(_)) if has_token && app.router.given.with(|given| !given.is_link) => String::new(),
        _ => return ().into_any(),
    };
    let sign_out = move || app.router.give(Given { token: None, ..app.router.given.get_untracked() });
    view! { <div class="who"><bdi>{who}</bdi>{button(text("sign-out"), sign_out)}</div> }.into_any()
}

/// Only the server can end a session, so a sign-out that fails must not look like one that worked.
fn account_of(app: App, name: String) -> AnyView {
    let (has_failed, words) = (RwSignal::new(false), words());
    let sign_out = move || {
        wasm_bindgen_futures::spawn_local(async move {
            if Access::own().fetch().request("/auth/sign-out", Some("{}".into())).await.is_err() {
                has_failed.try_set(true);
                return;
            }
            Draft::forget_all();
            note_sign_in(app);
        });
    };
    let failure = move || has_failed.get().then(|| view! { <b role="alert">{words.text("sign-out-failed")}</b> });
    view! { <div class="who">{failure}<bdi>{name}</bdi>{button(text("sign-out"), sign_out)}</div> }.into_any()
}
