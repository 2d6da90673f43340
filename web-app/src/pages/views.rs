//! An auditor's switch to any role's view, computed from the records that the page holds.

use std::sync::Arc;

use leptos::prelude::*;
use lineage_audit::{CheckError, Page};
use lineage_explain::document::Shown;
use lineage_rules::access::Reader;

use super::context::{App, Loading, reactive};
use super::forms::select;
use crate::components::{Tone, notice, spoken};

type Draw = Arc<dyn Fn(&Shown) -> AnyView + Send + Sync>;

/// What other views of `loading`'s page read, fetched once its verdict is shown. A fault in them fails the page.
pub fn prepare(app: App, loading: Loading<Page>, page: &Page) -> Option<Loading<Page>> {
    let mut page = page.audits().then(|| page.clone())?;
    let domain = page.shown.versions.newest().name.clone();
    Some(app.read(&domain, async move |client| {
        let prepared = client.prepare_views(&mut page).await;
        prepared.map(|()| page).inspect_err(|error| {
            if matches!(error, CheckError::Fault(_)) {
                loading.try_set(Some(Err(error.clone())));
            }
        })
    }))
}

/// Draws the page as its reader sees it or, for an auditor, as the role in `view` and the user in `user` would.
pub fn viewed(app: App, page: &Page, prepared: Option<Loading<Page>>, draw: Draw) -> AnyView {
    let Some(prepared) = prepared else { return draw(&page.shown) };
    let (role, user, own) = (app.router.param("view"), app.router.param("user"), page.shown.clone());
    let body = reactive(move || {
        let Some(role) = role.get() else { return untrack(|| draw(&own)) };
        let (user, draw) = (user.get(), draw.clone());
        match prepared.get() {
            None => view! { <p class="muted">"Fetching what this view depends on…"</p> }.into_any(),
            Some(Err(error)) => unavailable(&error),
            Some(Ok(page)) => untrack(|| as_another(app, page, role, user, draw)),
        }
    });
    let roles = page.shown.versions.newest().roles.iter().filter(|role| !role.audits);
    let roles = roles.map(|role| (role.name.to_string(), spoken(&role.name)));
    let roles = [(String::new(), "Yourself: everything".into())].into_iter().chain(roles).collect();
    let users = reactive(move || {
        let Some((role, Ok(page))) = role.get().and_then(|role| Some((role, prepared.get()?))) else {
            return ().into_any();
        };
        let users = page.viewers_in(&role).into_iter().filter(|user| !user.is_empty());
        let users = users.map(|user| (user.to_string(), user.to_string()));
        let users = [(String::new(), "The first who sees it".into())].into_iter().chain(users).collect();
        select("User", users, user, move |user| app.router.set("user", user))
    });
    let choose = move |role| app.router.go(&app.address().without(&["user"]).with("view", [role]).href());
    view! {
        <div class="toolbar" aria-busy=move || prepared.with(Option::is_none).to_string()>
            {select("View as", roles, role, choose)}
            {users}
        </div>
        {body}
    }
    .into_any()
}

fn unavailable(error: &CheckError) -> AnyView {
    notice(Tone::Calm, format!("This view could not be computed: {error}.").into_any())
}

fn as_another(app: App, mut page: Page, role: String, user: Option<String>, draw: Draw) -> AnyView {
    let domain = page.shown.versions.newest().clone();
    if domain.role(&role).is_none() {
        return notice(Tone::Calm, format!("This domain has no role {role}.").into_any());
    }
    let nobody = format!("{} would not see this as {role}.", user.as_deref().unwrap_or("The users named here"));
    let mut users = user.map_or_else(|| page.viewers_in(&role), |user| vec![user.into()]);
    users.truncate(lineage_audit::MAX_VIEWERS);
    let shown = app.read(&domain.name, async move |client| {
        for user in users {
            let shown = client.view_as(&mut page, &Reader::new(&role, user)).await?;
            if let Some(shown) = shown.filter(|shown| !shown.items.is_empty()) {
                return Ok(Some(shown));
            }
        }
        Ok(None)
    });
    reactive(move || match shown.get() {
        None => ().into_any(),
        Some(Err(error)) => unavailable(&error),
        Some(Ok(None)) => {
            view! { <p class="notice" data-tone="calm" data-view="unseen">{nobody.clone()}</p> }.into_any()
        }
        Some(Ok(Some(shown))) => {
            let Reader { role, user, .. } = &shown.reader;
            let words = format!(
                "This is what {} sees as {role}, worked out in this browser by the server's own filter.",
                if user.is_empty() { "anyone" } else { user }
            );
            view! { <p class="notice" data-tone="calm" data-view=role.to_string()>{words}</p>{untrack(|| draw(&shown))} }.into_any()
        }
    })
}
