//! One domain's rows and records of a person. Each record is proved; which are listed is the server's word.

use leptos::prelude::*;
use lineage_api::PersonInDomain;
use lineage_api::parameter::{AFTER, LIMIT, ORDER, PERSON};
use lineage_audit::Page;
use lineage_explain::document::{EventKind, Item, Options};
use lineage_proof::log::Kind;

use crate::components::{Setting, Tone, events, link, notice, time, timeline, verdict};
use crate::pages::context::{App, reactive};
use crate::pages::reviews::files;

const LISTED: usize = 20;

pub fn of_domain(app: App, user: &str, held: &PersonInDomain) -> AnyView {
    let (user, held, domain) = (user.to_owned(), held.clone(), held.domain.clone());
    // Each domain's list turns its own pages.
    let parameter = format!("after.{domain}");
    let name = parameter.clone();
    let after = Memo::new(move |_| app.router.address.with(|address| address.get(&name)));
    let list = reactive(move || {
        let mut pairs = vec![PERSON.is(&user), ORDER.is("newest"), LIMIT.is(LISTED)];
        pairs.extend(after.get().map(|after| AFTER.is(after)));
        let loading = app.read(&held.domain, async move |client| client.list(pairs).await);
        let (held, parameter) = (held.clone(), parameter.clone());
        app.checked(loading, move |page| listed(app, &page, &held, &parameter))
    });
    let name = domain.clone();
    view! { <section class="of-domain" data-domain=name><h2>{move || super::title_of(app, &domain)}</h2>{list}</section> }.into_any()
}

fn listed(app: App, page: &Page, held: &PersonInDomain, parameter: &str) -> AnyView {
    let setting = app.setting(page);
    let document = page.shown.document(Options { recourse: false, ..setting.options() });
    let rows = held.rows.iter().map(|row| view! { <li>{link(setting.row_href(row), setting.row_label(row))}</li> });
    let more = held.row_count.saturating_sub(held.rows.len());
    let erasure =
        page.shown.records().filter(|record| record.kind() == Kind::Erasure).max_by_key(|record| record.index);
    let erasure = erasure.map(|record| {
        let words = view! { "Values of these records were erased on "{time(&setting, record.envelope.at)}"." };
        notice(Tone::Calm, words.into_any())
    });
    let turned = |after: Option<u64>| app.address().with(parameter, after.map(|after| after.to_string())).href();
    let newest = app.address().get(parameter).map(|_| link(Some(turned(None)), "The newest"));
    view! {
        <ul class="person-rows">{rows.collect_view()}{(more > 0).then(|| view! { <li>{format!("and {more} more")}</li> })}</ul>
        {verdict(&page.claims, &document)}
        {erasure}
        {timeline(&setting, &document)}
        {document.lineage.iter().rev().filter_map(|item| casework(app, &setting, page, item)).collect_view()}
        <div class="more">{document.next.map(|next| link(Some(turned(Some(next))), "Older decisions"))}{newest}</div>
    }
    .into_any()
}

/// A decision's messages, files and corrections, which no listing holds. `None` if it has none.
fn casework(app: App, setting: &Setting, page: &Page, item: &Item) -> Option<AnyView> {
    let steps = item.case.iter().filter(|event| matches!(event.kind, EventKind::Message | EventKind::Corrected));
    let steps = events(setting, &steps.cloned().collect::<Vec<_>>())?;
    let decision = link(setting.decision_href(&item.effect_id), item.account.title.clone());
    let saving = files(&app.access.get_untracked(), setting.words(), &page.shown, item);
    let card = view! {
        <section class="card review" data-casework=item.effect_id.to_string()>
            <h3>"Messages, files and corrections: "{decision}</h3>
            {steps}
            {saving}
        </section>
    };
    Some(card.into_any())
}
