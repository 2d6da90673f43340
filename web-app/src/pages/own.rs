//! Where a link that is not confined leads: the decisions that its reader sees, newest first, and how each stands.

use leptos::prelude::*;
use lineage_api::parameter::{AFTER, LIMIT, ORDER};
use lineage_audit::Page;
use lineage_explain::document::{Item, Options};
use lineage_proof::log::Kind;

use super::context::{App, reactive};
use crate::components::{Setting, link, now_badge, time, verdict};
use crate::platform::browser;
use crate::platform::words::text;

const LISTED: usize = 50;

pub fn page(app: App, domain: String) -> AnyView {
    browser::set_title(&text("own-decisions"));
    let after = app.router.param("after");
    let list = reactive(move || {
        let mut pairs = vec![ORDER.is("newest"), LIMIT.is(LISTED)];
        pairs.extend(after.get().map(|after| AFTER.is(after)));
        let loading = app.read(&domain, async move |client| client.list(pairs).await);
        app.checked(loading, move |page| listed(app, &page))
    });
    view! { <div class="narrow"><h1>{text("own-decisions")}</h1>{list}</div> }.into_any()
}

fn listed(app: App, page: &Page) -> AnyView {
    let setting = app.setting(page);
    let document = page.shown.document(Options { recourse: false, ..setting.options() });
    // Appeals, reviews, their decisions and reversals are told within the case of the request that they concern.
    let is_request = |item: &&Item| matches!(item.kind, Kind::Decision | Kind::Recorded) && item.concerns.is_null();
    let requests = document.lineage.iter().rev().filter(is_request).map(|item| request(&setting, item));
    let none = document.lineage.is_empty().then(|| view! { <p class="card">{text("own-none")}</p> });
    let older = document.next.map(|next| app.address().with("after", [next.to_string()]).href());
    view! {
        {none}
        <ol class="queue">{requests.collect_view()}</ol>
        {older.map(|href| view! { <p class="more">{link(Some(href), text("own-older"))}</p> })}
        {app.link_life(setting.words(), None)}
        <div class="link-life">{verdict(&page.claims, &document)}</div>
    }
    .into_any()
}

fn request(setting: &Setting, item: &Item) -> AnyView {
    let rows = item.rows.iter().take(1).map(|row| view! { <span>{setting.row_label(row)}</span> });
    view! {
        <li class="card review" data-effect=item.effect_id.to_string()>
            <div class="entry-head">
                <h2>{link(setting.decision_href(&item.effect_id), item.account.title.clone())}</h2>
                {now_badge(item)}
            </div>
            <p class="meta">{time(setting, item.at)}{rows.collect_view()}</p>
            {item.review.is_some().then(|| view! { <p>{item.now.line.clone()}</p> })}
        </li>
    }
    .into_any()
}
