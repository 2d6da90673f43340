//! The app's pages. Each reads the address, fetches through the core's client and draws with the components.

mod audit;
mod backtest;
mod context;
mod decision;
mod demo;
mod downloads;
mod forms;
mod home;
mod reviews;
mod row;
mod shell;
mod viewer;
mod views;
mod what_if;
mod work;
mod workbench;

use context::{App, reactive};
use leptos::prelude::*;
use lineage_core::value::RowKey;
pub use viewer::Viewer;

/// The first segment of each page's path. The server answers the same ones with the app.
const PAGES: [&str; 7] = ["", "d", "e", "backtest", "workbench", "audit", "reviews"];

pub fn app() -> AnyView {
    if let Some(has_log) = crate::platform::browser::export() {
        return audit::standalone(has_log);
    }
    let app = App::start(|path| PAGES.contains(&path.split('/').nth(1).unwrap_or_default()));
    // A page is drawn again when its path or its reader changes. It follows its own parameters itself.
    let segments = Memo::new(move |_| app.router.address.with(|address| address.segments()));
    let page = move || {
        let segments = segments.get();
        app.track_reader();
        untrack(|| route(app, &segments.iter().map(String::as_str).collect::<Vec<_>>()))
    };
    shell::shell(app, reactive(page))
}

fn route(app: App, segments: &[&str]) -> AnyView {
    match segments {
        [] => home::page(app),
        ["d", domain, entity, id] => row::page(app, domain.to_string(), RowKey::new(entity, id)),
        ["e", domain, effect_id] => decision::page(app, domain.to_string(), effect_id.to_string()),
        ["workbench"] => workbench::page(app),
        ["backtest", domain] => backtest::page(app, domain.to_string()),
        ["audit"] => audit::page(app.access.get_untracked(), app.language.get_untracked()),
        ["reviews"] => reviews::page(app),
        _ => shell::not_found(),
    }
}
