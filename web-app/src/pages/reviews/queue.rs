//! The Reviews page: the reader's own cases and the unclaimed ones, soonest due first.

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_api::parameter::{AFTER, ASSIGNED, LIMIT};
use lineage_audit::{CheckError, Page, escape};
use lineage_explain::document::{Item, Options};
use lineage_explain::words::Words;
use lineage_proof::value::Name;

use super::super::context::{App, reactive};
use super::super::forms::select;
use super::super::{demo, sign_in};
use super::{assign, waiving, words};
use crate::components::{Setting, Tone, due, events, link, notice, time, verdict};
use crate::platform::{Session, base, browser};

const LISTED: usize = 25;
/// The values of `assigned`. Without one, the page has the first two.
const LISTS: [&str; 3] = ["me", "nobody", "others"];

/// Which list is asked for, and from where.
#[derive(Clone)]
struct Place {
    list: Option<String>,
    after: Option<String>,
}

pub fn page(app: App) -> AnyView {
    let words = words(&app.language.get_untracked());
    browser::set_title(&words.text("reviews"));
    let (chosen, after) = (app.router.param("domain"), app.router.param("after"));
    let list = app.router.param("assigned");
    let body =
        reactive(move || match (app.session.get(), chosen.get(), Place { list: list.get(), after: after.get() }) {
            (None, ..) => view! { <p class="muted">{words.text("loading")}</p> }.into_any(),
            (Some(Ok(session)), chosen, place) => untrack(|| of_domain(app, words, &session, chosen, place)),
            (Some(Err(error)), ..) => app.stopped(&error),
        });
    view! { <div class="narrow" lang=words.language()><h1>{words.text("reviews")}</h1>{body}</div> }.into_any()
}

fn of_domain(app: App, words: Words, session: &Session, chosen: Option<String>, place: Place) -> AnyView {
    let Some(domain) = chosen.or(session.domains.first().map(|domain| domain.name.clone())) else {
        return view! { <p>{words.text("sign-in")}</p>{sign_in::ways_in(app)} }.into_any();
    };
    let (names, current) =
        (session.domains.iter().map(|known| (known.name.clone(), known.title().into())), domain.clone());
    let switch = (session.domains.len() > 1).then(|| {
        let choose = move |domain| app.router.go(&app.address().without(&["as", "after"]).with("domain", [domain]).href());
        view! { <div class="toolbar">{select("Domain", names.collect(), Memo::new(move |_| Some(current.clone())), choose)}</div> }
    });
    let only = LISTS.into_iter().find(|list| Some(*list) == place.list.as_deref());
    let loading = app.read(&domain, async move |client| {
        let mut pages = Vec::new();
        for list in only.map_or(LISTS[..2].to_vec(), |only| vec![only]) {
            let after = place.after.iter().filter(|_| only.is_some()).map(|after| AFTER.is(after));
            let pairs = [LIMIT.is(LISTED), ASSIGNED.is(list)].into_iter().chain(after).collect();
            match client.fetch("/reviews", pairs, None).await {
                Err(CheckError::Refused { status: 403, .. }) => break,
                proved => pages.push((list, Page::of(proved?, None, client.trust.key_source())?)),
            }
        }
        Ok(pages)
    });
    let is_visitor = session.is_visitor();
    let draw = move |pages: Vec<(&'static str, Page)>| match pages.first() {
        Some((_, first)) => {
            view! { {read_only(words, first, is_visitor)}{lists(app, words, &pages, only.is_some())} }.into_any()
        }
        None => notice(Tone::Calm, words.text("not-a-reviewer").into_any()),
    };
    view! { {demo::bar(app, domain)}{switch}{app.checked(loading, draw)} }.into_any()
}

fn settles(page: &Page) -> bool {
    page.shown.versions.newest().role(&page.shown.reader.role).is_some_and(|role| role.reviews)
}

fn read_only(words: Words, page: &Page, is_visitor: bool) -> Option<AnyView> {
    let domain = page.shown.versions.newest();
    let reviewer = domain.roles.iter().find(|role| role.reviews).filter(|_| is_visitor).map(|role| {
        let href = format!("{}?domain={}&as={}", base::href(PagePath::Reviews), domain.name, escape(&role.name));
        link(Some(href), words.say("continue-as", &[("role", &role.name)]))
    });
    (!settles(page)).then(|| notice(Tone::Calm, view! { {words.text("read-only")}" "{reviewer} }.into_any()))
}

fn lists(app: App, words: Words, pages: &[(&'static str, Page)], is_one: bool) -> AnyView {
    let drawn: Vec<_> = pages.iter().filter_map(|(name, page)| list(app, words, name, page)).collect();
    let start = app.address().without(&["after", "assigned"]);
    let (none, elsewhere) = match is_one {
        true => ("list-empty", link(Some(start.href()), words.text("back"))),
        false => {
            let others = start.with("assigned", ["others".to_owned()]).href();
            ("none-waiting", link(Some(others), words.say("list-of", &[("whose", "others")])))
        }
    };
    let empty = drawn.is_empty().then(|| view! { <p class="card" data-queue="empty">{words.text(none)}</p> });
    view! { {drawn}{empty}<p class="more">{elsewhere}</p> }.into_any()
}

/// `None` if it is empty.
fn list(app: App, words: Words, name: &'static str, page: &Page) -> Option<AnyView> {
    let setting = app.setting(page);
    let document = page.shown.document(Options { recourse: false, ..setting.options() }).soonest_due_first();
    document.lineage.first()?;
    let own = app.address().with("assigned", [name.to_owned()]);
    let later = document.next.map(|next| own.with("after", [next.to_string()]).href());
    let cases = document.lineage.iter().map(|item| case(&setting, item, &page.shown.reader.user, settles(page)));
    let drawn = view! {
        <section class="cases" data-assigned=name>
            <h2>{words.say("list-of", &[("whose", name)])}</h2>
            {verdict(&page.claims, &document)}
            <ol class="queue">{cases.collect_view()}</ol>
            {later.map(|href| view! { <p class="more">{link(Some(href), words.text("later"))}</p> })}
        </section>
    };
    Some(drawn.into_any())
}

/// With its latest event, which tells whose turn it is.
fn case(setting: &Setting, item: &Item, user: &Name, settles: bool) -> AnyView {
    let Some(review) = &item.review else { return ().into_any() };
    let words = setting.words();
    let rows = item.rows.iter().map(|row| view! { <span>{setting.row_label(row)}</span> });
    let (href, action) = (setting.decision_href(&item.effect_id), words.text(if settles { "look" } else { "open-it" }));
    view! {
        <li class="card review" data-effect=item.effect_id.to_string()>
            <div class="entry-head"><h3>{item.account.title.clone()}</h3>{due(words, review)}</div>
            <p class="meta">{rows.collect_view()}{time(setting, item.at)}</p>
            {review.assignment.is_some().then(|| view! { <p class="step">{assign::holder(review, user)}</p> })}
            {item.case.is_empty().then(|| view! { <p class="step">{words.text("referred")}</p> })}
            {events(setting, &item.case[item.case.len().saturating_sub(1)..])}
            {review.correction.is_none().then(|| waiving(words, item, review))}
            <p class="step"><a class="button" href=href>{action}</a></p>
        </li>
    }
    .into_any()
}
