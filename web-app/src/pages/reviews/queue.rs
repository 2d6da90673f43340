//! The Reviews page: open appeals and referrals, soonest due first.

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_audit::{CheckError, Page, escape};
use lineage_explain::document::{Item, Options};
use lineage_explain::words::Words;

use super::super::context::{App, reactive};
use super::super::forms::select;
use super::super::{demo, shell};
use super::{waiving, words};
use crate::components::{Setting, Tone, due, events, link, notice, time, verdict};
use crate::platform::{Session, browser};

const LISTED: usize = 25;

pub fn page(app: App) -> AnyView {
    let words = words(&app.language.get_untracked());
    browser::set_title(&words.text("reviews"));
    let (chosen, after) = (app.router.param("domain"), app.router.param("after"));
    let body = reactive(move || match (app.session.get(), chosen.get(), after.get()) {
        (None, ..) => view! { <p class="muted">{words.text("loading")}</p> }.into_any(),
        (Some(Ok(session)), chosen, after) => untrack(|| of_domain(app, words, &session, chosen, after)),
        (Some(Err(error)), ..) => app.stopped(&error),
    });
    view! { <div class="narrow" lang=words.language()><h1>{words.text("reviews")}</h1>{body}</div> }.into_any()
}

fn of_domain(app: App, words: Words, session: &Session, chosen: Option<String>, after: Option<String>) -> AnyView {
    let Some(domain) = chosen.or(session.domains.first().map(|domain| domain.name.clone())) else {
        return view! { <p>{words.text("sign-in")}</p>{shell::sign_in(app)} }.into_any();
    };
    let (names, current) =
        (session.domains.iter().map(|known| (known.name.clone(), known.title().into())), domain.clone());
    let switch = (session.domains.len() > 1).then(|| {
        let choose = move |domain| app.router.go(&app.address().without(&["as", "after"]).with("domain", [domain]).href());
        view! { <div class="toolbar">{select("Domain", names.collect(), Memo::new(move |_| Some(current.clone())), choose)}</div> }
    });
    let pairs = [("limit", LISTED.to_string())].into_iter().chain(after.map(|after| ("after", after))).collect();
    let loading = app.read(&domain, async move |client| match client.fetch("/reviews", pairs, None).await {
        Err(CheckError::Refused { status: 403, .. }) => Ok(None),
        proved => Ok(Some(Page::of(proved?, None, client.trust.key_source())?)),
    });
    let is_visitor = session.is_visitor();
    let draw = move |page: Option<Page>| match page {
        Some(page) => waiting(app, words, &page, is_visitor),
        None => notice(Tone::Calm, words.text("not-a-reviewer").into_any()),
    };
    view! { {demo::bar(app, domain)}{switch}{app.checked(loading, draw)} }.into_any()
}

fn waiting(app: App, words: Words, page: &Page, is_visitor: bool) -> AnyView {
    let (setting, domain) = (app.setting(page), page.shown.versions.newest());
    let document = page.shown.document(Options { recourse: false, ..setting.options() }).soonest_due_first();
    let settles = domain.role(&page.shown.reader.role).is_some_and(|role| role.reviews);
    let reviewer = domain.roles.iter().find(|role| role.reviews).filter(|_| is_visitor).map(|role| {
        let href = format!("{}?domain={}&as={}", PagePath::Reviews, domain.name, escape(&role.name));
        link(Some(href), words.say("continue-as", &[("role", &role.name)]))
    });
    let read_only = (!settles).then(|| notice(Tone::Calm, view! { {words.text("read-only")}" "{reviewer} }.into_any()));
    if document.lineage.is_empty() {
        return view! { <p class="card" data-queue="empty">{words.text("none-waiting")}</p> }.into_any();
    }
    let later = document.next.map(|next| app.address().with("after", [next.to_string()]).href());
    let cases = document.lineage.iter().map(|item| case(&setting, words, item, settles));
    view! {
        {verdict(&page.claims, &document)}
        {read_only}
        <ol class="queue">{cases.collect_view()}</ol>
        {later.map(|href| view! { <p class="more">{link(Some(href), words.text("later"))}</p> })}
    }
    .into_any()
}

fn case(setting: &Setting, words: Words, item: &Item, settles: bool) -> AnyView {
    let Some(review) = &item.review else { return ().into_any() };
    let rows = item.rows.iter().map(|row| view! { <span>{setting.row_label(row)}</span> });
    let (href, action) = (setting.decision_href(&item.effect_id), words.text(if settles { "look" } else { "open-it" }));
    view! {
        <li class="card review" data-effect=item.effect_id.to_string()>
            <div class="entry-head"><h2>{item.account.title.clone()}</h2>{due(words, review)}</div>
            <p class="meta">{rows.collect_view()}{time(setting, item.at)}</p>
            {item.case.is_empty().then(|| view! { <p class="step">{words.text("referred")}</p> })}
            {events(setting, &item.case)}
            {waiving(words, item, review)}
            <p class="step"><a class="button" href=href>{action}</a></p>
        </li>
    }
    .into_any()
}
