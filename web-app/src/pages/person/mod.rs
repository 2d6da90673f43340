//! The Person page: all that concerns one user, across rows and domains, with their copy and their erasure.

mod copy;
mod erase;
mod holds;
mod records;

use leptos::prelude::*;
use lineage_api::{ErasedSummary, PagePath, PersonInDomain, PersonReply, escape};
use lineage_audit::CheckError;

use super::context::{App, load, reactive};
use super::requests::{as_reader, call};
use crate::components::{Tone, counted, link, notice};
use crate::platform::{Address, browser};

/// Setting it has the page read again. It holds what an erasure took, if that was the change.
type Changes = RwSignal<Option<ErasedSummary>>;

pub fn page(app: App, user: String) -> AnyView {
    browser::set_title(&format!("Person {user}"));
    let mut home = Address { path: PagePath::Home.to_string(), ..app.address() };
    home.query.retain(|(name, _)| ["as", "viewer", "lang"].contains(&name.as_str()));
    let changes: Changes = RwSignal::new(None);
    let asked = user.clone();
    let body = reactive(move || {
        let done = changes.get();
        let access = app.access.get_untracked();
        let path = as_reader(&access, &route(&asked, ""), Vec::new());
        let summary = load(call::<PersonReply>(access, path, None));
        // The session has the domains' titles.
        let held = reactive(move || match summary.get().filter(|_| app.session.get().is_some()) {
            None => view! { <p class="muted">"Loading…"</p> }.into_any(),
            Some(Ok(summary)) => untrack(|| person(app, summary, changes)),
            Some(Err(CheckError::Refused { status: 400 | 403 | 422, message, .. })) => {
                notice(Tone::Calm, format!("This person cannot be shown: {message}.").into_any())
            }
            Some(Err(error)) => app.stopped(&error),
        });
        view! { {done.map(|done| untrack(|| erase::done(app, &done)))}{held} }.into_any()
    });
    view! { <p class="above">{link(Some(home.href()), "Decisions")}</p><h1>"Person "<bdi>{user}</bdi></h1>{body} }
        .into_any()
}

fn route(user: &str, rest: &str) -> String {
    format!("/api/people/{}{rest}", escape(user))
}

fn title_of(app: App, domain: &str) -> String {
    let session = app.session.get().and_then(Result::ok).unwrap_or_default();
    session.domains.iter().find(|known| known.name == domain).map_or(domain, |known| known.title()).to_owned()
}

fn person(app: App, summary: PersonReply, changes: Changes) -> AnyView {
    let PersonReply { user, domains, other_domains, languages } = summary;
    let holding: Vec<&PersonInDomain> = domains.iter().filter(|held| held.record_count + held.row_count > 0).collect();
    let records = counted(holding.iter().map(|held| held.record_count).sum(), "record");
    let rows = counted(holding.iter().map(|held| held.row_count).sum(), "row");
    let lead = match holding.len() {
        0 => "Nothing that you may see concerns this user. An id is matched exactly.".into(),
        count => format!(
            "The server finds {records} and {rows} that you may see, in {}. Any messages, files and corrections come on top of those.",
            counted(count, "domain")
        ),
    };
    let unsearched =
        (other_domains > 0).then(|| format!(" Your access leaves out {}.", counted(other_domains, "more domain")));
    let lists = holding.iter().map(|held| records::of_domain(app, &user, held));
    // A hold may be placed before the user has any record.
    let holdable = domains.iter().filter(|held| holding.is_empty() || held.record_count + held.row_count > 0);
    let holds =
        holdable.filter(|held| held.audits || held.may_erase).map(|held| holds::of_domain(app, &user, held, changes));
    let audited = holding.iter().filter(|held| held.audits);
    let looks = audited.map(|held| super::who_looked::section(app, &held.domain, title_of(app, &held.domain), &user));
    let may_erase = domains.iter().any(|held| held.may_erase);
    view! {
        <p class="person-lead">{lead}{unsearched}</p>
        <div class="person">
            <div>{lists.collect_view()}</div>
            <aside aria-label="Their rights">
                {(!holding.is_empty()).then(|| copy::offer(app, &user, &languages, holding.iter().any(|held| held.may_copy)))}
                {may_erase.then(|| erase::form(app, user.clone(), changes))}
                {holds.collect_view()}
                {looks.collect_view()}
            </aside>
        </div>
    }
    .into_any()
}
