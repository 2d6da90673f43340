//! The app's pages. Each reads the address, fetches through the core's client and draws with the components.

mod audit;
mod backtest;
mod context;
mod decision;
mod demo;
mod downloads;
mod forms;
mod home;
mod outcomes;
mod own;
mod person;
mod requests;
mod reviews;
mod row;
mod rules;
mod shell;
mod sign_in;
mod speaker;
mod viewer;
mod views;
mod what_if;
mod who_looked;
mod work;
mod workbench;

use context::{App, reactive};
use leptos::prelude::*;
use lineage_api::{Bin, PagePath};
use lineage_proof::value::RowKey;
pub use viewer::Viewer;

use crate::components::{Tone, notice};

/// The pages that links lead to, and that a phone must load quickly.
pub fn app() -> AnyView {
    routed(Bin::App, |app, path| match path {
        PagePath::Row { domain, entity, id } => row::page(app, domain.to_string(), RowKey::new(entity, id)),
        PagePath::Decision { domain, effect_id } => decision::page(app, domain.to_string(), effect_id.to_string()),
        _ => shell::not_found(),
    })
}

/// The pages of staff, reviewers and auditors.
pub fn desk() -> AnyView {
    if let Some(has_log) = crate::platform::browser::export() {
        return audit::standalone(has_log);
    }
    routed(Bin::Desk, |app, path| match path {
        PagePath::Home => home::page(app),
        PagePath::Person { user } => person::page(app, user.to_string()),
        PagePath::Outcomes { domain } => outcomes::page(app, domain.to_string()),
        PagePath::Backtest { domain } => backtest::page(app, domain.to_string()),
        PagePath::Rules { domain } => rules::page(app, domain.to_string()),
        PagePath::Audit => audit::page(app.access.get_untracked(), app.language.get_untracked()),
        PagePath::Reviews => reviews::page(app),
        PagePath::WhoLooked { domain } => who_looked::page(app, domain.to_string()),
        _ => shell::not_found(),
    })
}

/// Apart from the other tools, since none of them needs the code that walks.
pub fn workbench() -> AnyView {
    routed(Bin::Workbench, |app, path| match path {
        PagePath::Workbench => workbench::page(app),
        _ => shell::not_found(),
    })
}

fn routed(own: Bin, route: fn(App, PagePath) -> AnyView) -> AnyView {
    let app = App::start(own);
    // A page is drawn again when its path or its reader changes. It follows its own parameters itself.
    let segments = Memo::new(move |_| app.router.address.with(|address| address.segments()));
    let page = move || {
        let segments = segments.get();
        app.track_reader();
        let segments: Vec<_> = segments.iter().map(String::as_str).collect();
        untrack(|| {
            let Some(path) = PagePath::parse(&segments) else { return shell::not_found() };
            let checks_receipt = matches!(path, PagePath::Row { .. } | PagePath::Decision { .. });
            let is_unused = !checks_receipt && app.receipt() != Ok(None);
            let words = crate::platform::words::text("receipt-unchecked");
            view! { {is_unused.then(|| notice(Tone::Warn, words.into_any()))}{route(app, path)} }.into_any()
        })
    };
    shell::shell(app, reactive(page))
}
