//! Home: one search box and the recent decisions. In the demo, its questions come first.

mod chart;
mod filters;
mod search;

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_audit::{CheckError, Page, escape};
use lineage_explain::document::{Document, Options};

use super::context::{App, reactive};
use super::forms::select;
use super::{demo, shell};
use crate::components::{Tone, link, notice, timeline, verdict};
use crate::platform::{Session, SessionDomain, browser};

/// The chart and the reasons are drawn from this many decisions, of which the newest are listed.
const FETCHED: usize = 200;
const LISTED: usize = 20;

pub fn page(app: App) -> AnyView {
    browser::set_title("Decisions");
    reactive(move || {
        match app.session.get() {
        None => view! { <h1>"Decisions"</h1><p class="muted">"Loading…"</p> }.into_any(),
        Some(Ok(session)) if !session.domains.is_empty() => untrack(|| staff(app, session)),
        Some(Ok(session)) if session.admin => view! {
            <h1>"Decisions"</h1>
            <p>"Decisions are read with a token for one role of a domain. An admin token opens "<a href={PagePath::Workbench.to_string()}>"the workbench"</a>"."</p>
        }
        .into_any(),
        Some(Ok(_)) => signed_out(app),
        Some(Err(CheckError::Refused { status: 401, .. })) if app.access.get_untracked().token.is_none() => signed_out(app),
        Some(Err(error)) => view! { <h1>"Decisions"</h1>{app.stopped(&error)} }.into_any(),
    }
    })
}

fn signed_out(app: App) -> AnyView {
    view! {
        <div class="narrow">
            <h1>"Sign in"</h1>
            <p>"Open the link that you were sent, or paste a token. It stays in this tab and goes only to this server."</p>
            {shell::sign_in(app)}
        </div>
    }
    .into_any()
}

fn staff(app: App, session: Session) -> AnyView {
    if let Some(within) = session.reader.as_ref().and_then(|reader| Some((&reader.domain, reader.within.as_ref()?))) {
        let links = crate::components::Links { domain: within.0.clone(), ..Default::default() };
        let href = match within.1 {
            lineage_rules::access::Confinement::Row(row) => links.row(row),
            lineage_rules::access::Confinement::Decision(effect_id) => links.decision(effect_id),
        };
        return view! { <h1>"Your link"</h1><p>"It reaches one record. "{link(Some(href), "Open it")}"."</p> }
            .into_any();
    }
    let (asked, is_visitor, domains) = (app.router.param("domain"), session.is_visitor(), session.domains);
    let options: Vec<_> = domains.iter().map(|domain| (domain.name.clone(), domain.title().to_owned())).collect();
    let title = match is_visitor {
        true => view! { {demo::questions()}<h2 class="question">"Or look through the log"</h2> }.into_any(),
        false => view! { <h1>{options.first().map(|(_, title)| title.clone())}</h1> }.into_any(),
    };
    let current = Memo::new(move |_| {
        domains.iter().find(|domain| Some(&domain.name) == asked.get().as_ref()).or(domains.first()).cloned()
    });
    let name = Memo::new(move |_| current.get().map(|domain| domain.name));
    let switch = (options.len() > 1).then(|| {
        let choose = move |domain: String| app.router.go(&format!("/?domain={}", escape(&domain)));
        view! { <div class="toolbar">{select("Domain", options, name, choose)}</div> }
    });
    let body = reactive(move || current.get().map(|domain| untrack(|| of_domain(app, domain))).into_any());
    view! { {title}{switch}{body} }.into_any()
}

fn of_domain(app: App, domain: SessionDomain) -> AnyView {
    let (name, setting) = (domain.name, RwSignal::new(None));
    let asked =
        Memo::new(move |_| app.router.address.with(|address| (filters::expression(address), address.get("after"))));
    let (bar, search) = (demo::bar(app, name.clone()), search::search(app, name.clone()));
    let list = reactive(move || {
        let (filter, after) = asked.get();
        let pairs = [
            ("order", Some("newest".into())),
            ("limit", Some(FETCHED.to_string())),
            ("where", filter),
            ("after", after),
        ];
        let pairs = pairs.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        let loading = app.read(&name, async move |client| client.list(pairs).await);
        app.checked(loading, move |page| {
            if setting.with_untracked(Option::is_none) {
                setting.set(Some((app.setting(&page), page.audits())));
            }
            recent(app, &page)
        })
    });
    let filters =
        reactive(move || setting.get().map(|(setting, audits)| filters::filters(app, &setting, audits)).into_any());
    view! { {bar}{search}{filters}{list} }.into_any()
}

fn recent(app: App, page: &Page) -> AnyView {
    let setting = app.setting(page);
    let mut document = page.shown.document(Options { recourse: false, ..setting.options() });
    let line = verdict(&page.claims, &document);
    if document.lineage.is_empty() {
        let words = "No decisions match. Those that you may see appear here as they are logged.";
        return notice(Tone::Calm, words.into_any());
    }
    let figures = view! { {chart::outcomes(&setting, &document.lineage)}{chart::reasons(app, &document.lineage)} };
    let listed = document.lineage.split_off(document.lineage.len().saturating_sub(LISTED));
    let oldest = listed.first().filter(|_| !document.lineage.is_empty() || document.next.is_some());
    let older = oldest
        .map(|item| link(Some(app.address().with("after", [item.entry_index.to_string()]).href()), "Older decisions"));
    view! {
        {line}
        <div class="lineage">
            <div class="figures">{figures}</div>
            <section>
                <h2>"Recent decisions"</h2>
                {timeline(&setting, &Document { lineage: listed, ..document })}
                <div class="more">{older}</div>
            </section>
        </div>
    }
    .into_any()
}
