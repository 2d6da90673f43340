//! What surrounds every page: the header, and signing in and out.

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_audit::TileHost;

use super::context::{App, load, reactive};
use super::sign_in::{signed_in, ways_in};
use crate::components::{LinkTrouble, backing, contact, disclosure, letterhead, link};
use crate::platform::words::{text, words};
use crate::platform::{Access, Address, Draft, Session, base, browser};

pub fn shell(app: App, page: AnyView) -> AnyView {
    let session = move || app.session.get().and_then(Result::ok).unwrap_or_default();
    let brand = app.brand();
    let name = reactive(move || {
        match brand.get() {
        Some(brand) => letterhead(&brand, app.home()),
        None => view! { <a class="brand" href=base::href(PagePath::Home)><img src=base::href("/icon.svg") alt="" width="24" height="24" />"Lineage"</a> }
            .into_any(),
    }
    });
    let whom_to_ask = reactive(move || brand.get().and_then(|brand| contact(words(), &brand)).into_any());
    view! {
        <header class="top">
            <button type="button" class="skip" on:click=|_| browser::start_reading()>{text("skip")}</button>
            {name}
            {reactive(move || app.is_for_staff().then(|| navigation(app, &session())).into_any())}
            {reactive(move || signed_in(app))}
        </header>
        <main id="main" class="page" tabindex="-1">{page}</main>
        {whom_to_ask}
    }
    .into_any()
}

fn navigation(app: App, session: &Session) -> AnyView {
    let shown = app.router.address.with(|address| [address.get("domain"), address.segments().get(1).cloned()]);
    let known = session.domains.iter().find(|known| shown.contains(&Some(known.name.clone())));
    let domain = known.or(session.domains.first()).map(|known| known.name.clone()).unwrap_or_default();
    let places = [
        (PagePath::Home, "Decisions"),
        (PagePath::Reviews, "Reviews"),
        (PagePath::Outcomes { domain: &domain }, "Outcomes"),
        (PagePath::Workbench, "Workbench"),
        (PagePath::Audit, "Audit"),
    ];
    let is_known = session.demo || session.admin || session.reader.is_some();
    let links = places
        .into_iter()
        .filter(|(path, _)| is_known || matches!(path, PagePath::Workbench | PagePath::Audit))
        .filter(|(path, _)| *path != PagePath::Outcomes { domain: "" })
        .map(|(path, words)| {
            let (href, path) = (base::href(path), path.to_string());
            let current = move || app.router.address.with(|address| address.path == path).then_some("page");
            view! { <a href=href aria-current=current>{words}</a> }
        });
    view! { <nav aria-label="Pages">{links.collect_view()}{super::who_looked::in_navigation(app, session)}</nav> }
        .into_any()
}

/// Why the reader cannot come in. One who came by a link meets the box for a token only if they ask for it.
pub fn shut_out(app: App, trouble: LinkTrouble) -> AnyView {
    let segments = app.address().segments();
    let page = PagePath::parse(&segments.iter().map(String::as_str).collect::<Vec<_>>());
    let is_linked_page = matches!(page, Some(PagePath::Row { .. } | PagePath::Decision { .. }));
    let way_in = match trouble {
        // No link leads to the staff's pages.
        LinkTrouble::Missing if !is_linked_page => {
            return view! { <p class="card" data-verdict="unchecked" role="status">"Sign in to see this page."</p>{ways_in(app)} }.into_any();
        }
        LinkTrouble::UnknownToken | LinkTrouble::SessionEnded => ways_in(app),
        _ => disclosure(text("link-for-staff"), Box::new(move || ways_in(app))),
    };
    let losses = (trouble == LinkTrouble::Dead).then(|| losses(app));
    let unsent = Draft::unsent_words().into_iter().map(|typed| {
        view! {
            <div class="notice unsent" data-tone="warn">
                <p>{text("unsent-kept")}</p>
                <blockquote class="said" dir="auto">{typed}</blockquote>
            </div>
        }
    });
    view! { {trouble.view(words())}{losses}{way_in}{unsent.collect_view()} }.into_any()
}

/// A restore forgets the tokens that were made after its backup. The public checkpoint tells of it under the link's key.
fn losses(app: App) -> AnyView {
    let access = Access { token: None, ..app.access.get_untracked() };
    let found = load(async move {
        let note = TileHost::of_server(&access.fetch()).checkpoint().await?;
        Ok(access.trust()?.losses_since_key(&note))
    });
    reactive(move || {
        let losses = found.get().and_then(Result::ok).unwrap_or_default();
        if losses.is_empty() {
            return ().into_any();
        }
        let restores: String = losses.iter().map(|restore| backing::restored(words(), restore)).collect();
        let said = format!("{} {}", restores.trim_start(), text("link-restored"));
        view! { <p class="card" data-tone="warn" role="status">{said}</p> }.into_any()
    })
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
        app.is_for_staff().then(|| link(Some(home.clone()), title)).into_any()
    });
    view! { <p class="above">{above}</p><h1>{title}</h1> }.into_any()
}

pub fn not_found() -> AnyView {
    browser::set_title(&text("no-such-page"));
    view! { <h1>{text("no-such-page")}</h1><p>{text("no-such-page-next")}" "<a href=base::href(PagePath::Home)>{text("go-to-start")}</a></p> }
        .into_any()
}
