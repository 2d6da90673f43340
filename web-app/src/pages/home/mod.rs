//! Home: one search box and the recent decisions. In the demo, its questions come first.

mod counts;
mod search;

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_api::parameter::{AFTER, LIMIT, ORDER, WHERE};
use lineage_audit::{CheckError, Page, escape};
use lineage_explain::document::Options;

use super::context::{App, reactive};
use super::forms::select;
use super::outcomes::{ServerCount, filters};
use super::{demo, sign_in};
use crate::components::{Setting, Tone, link, notice, timeline, verdict};
use crate::platform::{Session, base, browser};

const LISTED: usize = 20;

pub fn page(app: App) -> AnyView {
    browser::set_title("Decisions");
    reactive(move || {
        match app.session.get() {
        None => view! { <h1>"Decisions"</h1><p class="muted">"Loading…"</p> }.into_any(),
        Some(Ok(Session { reader: Some(reader), .. })) if reader.link => untrack(|| super::own::page(app, reader.domain)),
        Some(Ok(session)) if !session.domains.is_empty() => untrack(|| staff(app, session)),
        Some(Ok(session)) if session.admin => view! {
            <h1>"Decisions"</h1>
            <p>"Decisions are read with a token for one role of a domain. An admin token opens "<a href=base::href(PagePath::Workbench)>"the workbench"</a>"."</p>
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
            <p>"Open the link that you were sent, or sign in. A token stays in this tab and goes only to this server."</p>
            {sign_in::ways_in(app)}
        </div>
    }
    .into_any()
}

fn staff(app: App, session: Session) -> AnyView {
    if let Some(within) = session.reader.as_ref().and_then(|reader| Some((&reader.domain, reader.within.as_ref()?))) {
        let links = crate::components::Links { base: base::path(), domain: within.0.clone(), ..Default::default() };
        let href = match within.1 {
            lineage_rules::access::Confinement::Row(row) => links.row(row),
            lineage_rules::access::Confinement::Decision(effect_id) => links.decision(effect_id),
        };
        return view! { <h1>"Your link"</h1><p>"It reaches one record. "{link(Some(href), "Open it")}"."</p> }
            .into_any();
    }
    let (asked, is_visitor, domains) = (app.router.param("domain"), session.is_visitor(), session.domains);
    let options: Vec<_> = domains.iter().map(|domain| (domain.name.clone(), domain.title().to_owned())).collect();
    let current = Memo::new(move |_| {
        domains.iter().find(|domain| Some(&domain.name) == asked.get().as_ref()).or(domains.first()).cloned()
    });
    let name = Memo::new(move |_| current.get().map(|domain| domain.name));
    let title = match is_visitor {
        true => view! { {demo::questions()}<h2 class="question">"Or look through the log"</h2> }.into_any(),
        false => view! { <h1>{move || current.get().map(|domain| domain.title().to_owned())}</h1> }.into_any(),
    };
    let switch = (options.len() > 1).then(|| {
        let choose = move |domain: String| app.router.go(&base::href(format!("/?domain={}", escape(&domain))));
        view! { <div class="toolbar">{select("Domain", options, name, choose)}</div> }
    });
    let body = reactive(move || name.get().map(|name| untrack(|| of_domain(app, name))).into_any());
    view! { {title}{search::search(app, name)}{switch}{body} }.into_any()
}

fn of_domain(app: App, domain: String) -> AnyView {
    let setting = RwSignal::new(None);
    let filter = Memo::new(move |_| app.router.address.with(filters::expression));
    let after = app.router.param("after");
    let bar = demo::bar(app, domain.clone());
    let list = reactive(move || {
        let (filter, domain) = (filter.get(), domain.clone());
        // It outlasts a turn of the page, since it counts them all.
        let count = untrack(|| ServerCount::start(app, &domain, filter.clone()));
        reactive(move || {
            let mut pairs = vec![ORDER.is("newest"), LIMIT.is(LISTED)];
            pairs.extend(filter.iter().map(|filter| WHERE.is(filter)).chain(after.get().map(|after| AFTER.is(after))));
            let loading = app.read(&domain, async move |client| match client.list(pairs).await {
                // The controls need the rules, even if the filter that they are to mend is refused.
                Err(error @ CheckError::Refused { status: 400, .. }) => {
                    let page = client.list(vec![LIMIT.is(1)]).await?;
                    Ok((page, Some(error)))
                }
                page => Ok((page?, None)),
            });
            app.checked(loading, move |(page, refusal)| {
                if setting.with_untracked(Option::is_none) {
                    setting.set(Some((app.setting(&page), page.audits())));
                }
                refusal.map_or_else(|| recent(app, &page, count), |refusal| super::work::unanswered(&refusal))
            })
        })
    });
    let controls = reactive(move || setting.get().map(|(setting, audits)| controls(app, &setting, audits)).into_any());
    view! { {bar}{controls}{list} }.into_any()
}

fn controls(app: App, setting: &Setting, audits: bool) -> AnyView {
    let domain = &setting.versions.newest().name;
    let links = view! {
        {link(setting.links.as_ref().map(|links| links.rules()), "Read the rules")}
        {audits.then(|| link(Some(base::href(PagePath::Backtest { domain })), "Back-test the rules"))}
    };
    filters::filters(app, setting, links.into_any())
}

fn recent(app: App, page: &Page, count: ServerCount) -> AnyView {
    let setting = app.setting(page);
    let document = page.shown.document(Options { recourse: false, ..setting.options() });
    if document.lineage.is_empty() {
        let words = "No decisions match. Those that you may see appear here as they are logged.";
        return notice(Tone::Calm, words.into_any());
    }
    let older =
        document.next.map(|next| link(Some(app.address().with("after", [next.to_string()]).href()), "Older decisions"));
    let list = timeline(&setting, &document);
    view! {
        {verdict(&page.claims, &document)}
        <div class="lineage">
            <div class="figures">{count.view(move |outcomes| counts::counts(app, &setting, outcomes))}</div>
            <section>
                <h2>"Recent decisions"</h2>
                {list}
                <div class="more">{older}</div>
            </section>
        </div>
    }
    .into_any()
}
