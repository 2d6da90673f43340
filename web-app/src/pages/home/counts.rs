//! Home's figures: the server's count of all that the filters match.

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_explain::outcomes::{Outcomes, Share};

use crate::components::{Setting, link, section};
use crate::pages::context::App;
use crate::pages::outcomes::{Figures, filters};

const MAX_REASONS: usize = 5;

pub fn counts(app: App, setting: &Setting, outcomes: &Outcomes) -> AnyView {
    if outcomes.counts.total() == 0 {
        return ().into_any();
    }
    let figures = Figures { setting: setting.clone(), address: app.address(), outcomes: outcomes.clone() };
    let more = filters::carried_to(&app.address(), PagePath::Outcomes { domain: &outcomes.domain }).href();
    let body = view! {
        {figures.totals()}
        <p class="muted remark" data-counted="server">"The server’s count, not checked here. "{link(Some(more), "All the figures")}</p>
    };
    view! { {section(figures.title(), body.into_any())}{reasons(app, outcomes)} }.into_any()
}

fn reasons(app: App, outcomes: &Outcomes) -> Option<AnyView> {
    let mut shares: Vec<&Share> = outcomes.reasons.shares.iter().filter(|share| share.counts.rejected > 0).collect();
    shares.sort_by_cached_key(|share| u64::MAX - share.counts.rejected);
    let listed = shares.iter().take(MAX_REASONS).map(|share| {
        let refusals = app.address().without(&["after"]).with("status", ["rejected".into()]);
        // With another reason chosen already, the figure is of the decisions that have both.
        let href = match refusals.get("reason").is_some_and(|chosen| chosen != share.name) {
            true => filters::listing(&refusals, &outcomes.domain, &format!("{} and row.status = 'rejected'", share.filter)),
            false => refusals.with("reason", [share.name.clone()]).href(),
        };
        view! { <li data-reason=share.name.clone()>{link(Some(href), share.label.clone())}<b>{share.counts.rejected}</b></li> }
    });
    let list = view! { <ol class="tally">{listed.collect_view()}</ol> };
    (!shares.is_empty()).then(|| section("Commonest reasons for refusal", list.into_any()))
}
