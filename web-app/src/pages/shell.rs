//! What surrounds every page: the header, and signing in and out.

use leptos::prelude::*;
use lineage_api::PagePath;

use super::context::{App, reactive};
use super::forms::{ask, button};
use crate::platform::words::text;
use crate::platform::{Address, Given, Session, browser};

pub fn shell(app: App, page: AnyView) -> AnyView {
    let session = move || app.session.get().and_then(Result::ok).unwrap_or_default();
    view! {
        <header class="top">
            <button type="button" class="skip" on:click=|_| browser::start_reading()>{text("skip")}</button>
            <a class="brand" href="/"><img src="/icon.svg" alt="" width="24" height="24" />"Lineage"</a>
            {reactive(move || navigation(app, &session()))}
        </header>
        <main id="main" class="page" tabindex="-1">{page}</main>
    }
    .into_any()
}

fn navigation(app: App, session: &Session) -> AnyView {
    let is_confined = session.reader.as_ref().is_some_and(|reader| reader.within.is_some());
    let places = [
        (PagePath::Home, "Decisions"),
        (PagePath::Reviews, "Reviews"),
        (PagePath::Workbench, "Workbench"),
        (PagePath::Audit, "Audit"),
    ];
    let is_known = session.demo || session.admin || session.reader.is_some();
    let links = places
        .into_iter()
        .filter(|(path, _)| !is_confined && (is_known || matches!(path, PagePath::Workbench | PagePath::Audit)))
        .map(|(path, words)| {
            let current = move || app.router.address.with(|address| address.path == path.to_string()).then_some("page");
            view! { <a href=path.to_string() aria-current=current>{words}</a> }
        });
    let who = session.reader.as_ref().map(|it| format!("{}, {}", it.user, it.role));
    let who = who.or(session.admin.then(|| "admin".into())).map(|who| {
        let sign_out = move || app.router.give(Given { token: None, ..app.router.given.get_untracked() });
        view! { <div class="who"><bdi>{who}</bdi>{button(text("sign-out"), sign_out)}</div> }
    });
    view! { <nav aria-label="Pages">{links.collect_view()}</nav>{who} }.into_any()
}

pub fn sign_in(app: App) -> AnyView {
    let give = move |token| app.router.give(Given { token: Some(token), ..app.router.given.get_untracked() });
    ask("Your token", "64 hex digits", "password", "Sign in", Box::new(give))
}

/// A page's heading, under the way back to its domain. It also names the tab.
pub fn heading(app: App, domain: &str, title: String) -> AnyView {
    browser::set_title(&title);
    let mut home = Address { path: "/".into(), ..app.address() };
    home.query.retain(|(name, _)| ["as", "viewer", "lang"].contains(&name.as_str()));
    let (home, domain) = (home.with("domain", [domain.into()]).href(), domain.to_owned());
    let above = reactive(move || {
        let session = app.session.get().and_then(Result::ok).unwrap_or_default();
        let title =
            session.domains.iter().find(|known| known.name == domain).map_or(domain.as_str(), |known| known.title());
        let is_free = session.reader.as_ref().is_none_or(|reader| reader.within.is_none());
        crate::components::link(is_free.then(|| home.clone()), title)
    });
    view! { <p class="above">{above}</p><h1>{title}</h1> }.into_any()
}

pub fn not_found() -> AnyView {
    browser::set_title("No such page");
    view! { <h1>"No such page"</h1><p>"Check the address, or go to "<a href="/">"the start"</a>"."</p> }.into_any()
}
