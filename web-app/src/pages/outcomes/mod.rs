//! The Outcomes page: counts over a whole filter, by the server or by an audit in this browser. It says which.

mod chart;
mod figures;
pub mod filters;
mod served;

pub use figures::Figures;
use leptos::prelude::*;
use lineage_api::parameter::LIMIT;
use lineage_audit::{AuditedCount, CheckError, Page};
use lineage_proof::verify::{Claim, Verdict};
pub use served::ServerCount;

use super::context::{App, reactive};
use super::shell::heading;
use super::{demo, work};
use crate::components::{Setting, Tone, disclosure, error, findings, link, notice, verdict_line};
use crate::jobs::{Job, JobReader};

/// The parameter that asks for a count in the browser.
const COUNTED: &str = "counted";

pub fn page(app: App, domain: String) -> AnyView {
    let loading = app.read(&domain, async |client| client.list(vec![LIMIT.is(1)]).await);
    view! {
        {demo::bar(app, domain.clone())}
        {heading(app, &domain, "Outcomes".into())}
        {app.checked(loading, move |page| counted(app, &page))}
    }
    .into_any()
}

fn counted(app: App, page: &Page) -> AnyView {
    let (setting, audits) = (app.setting(page), page.audits());
    let controls = filters::filters(app, &setting, ().into_any());
    let asked = Memo::new(move |_| {
        app.router.address.with(|address| (filters::expression(address), address.get(COUNTED).is_some()))
    });
    let answer = reactive(move || {
        let (filter, in_browser) = asked.get();
        untrack(|| match in_browser && audits {
            true => by_audit(app, setting.clone(), filter),
            false => by_server(app, setting.clone(), filter, audits),
        })
    });
    view! { {controls}{answer} }.into_any()
}

fn by_server(app: App, setting: Setting, filter: Option<String>, audits: bool) -> AnyView {
    let count = ServerCount::start(app, &setting.versions.newest().name, filter);
    count.view(move |outcomes| {
        let last = outcomes.size.saturating_sub(1);
        let rest = format!("It counted the decisions that you may see, up to entry {last}. This browser checked none.");
        let here = app.address().with(COUNTED, ["browser".into()]).href();
        let other = match audits {
            true => link(Some(here), "Audit the log and count in this browser"),
            false => "To count in the browser takes every record, which only an auditor sees.".into_any(),
        };
        let figures = Figures { setting: setting.clone(), address: app.address(), outcomes: outcomes.clone() };
        view! {
            <div data-counted="server">
                {verdict_line(Verdict::Unchecked, "These figures are the server’s word.", rest)}
                <p class="muted other-count">{other}</p>
                {figures.all()}
            </div>
        }
        .into_any()
    })
}

fn by_audit(app: App, setting: Setting, filter: Option<String>) -> AnyView {
    let source = JobReader::new(app.access.get_untracked(), &setting.versions.newest().name, &setting.language);
    let counted = work::run(Job::Count { source, filter }, move |AuditedCount { report, outcomes }| {
        let claims = report.claims;
        let Some(outcomes) = outcomes else {
            return match claims.fault() {
                Some(fault) => error(&CheckError::from(fault)),
                None => {
                    notice(Tone::Calm, format!("Nothing was counted. {}", claims.get(Claim::Intact).reason).into_any())
                }
            };
        };
        let last = outcomes.size.saturating_sub(1);
        let rest = format!("An audit proved every record of the domain up to entry {last}, and that none is missing.");
        let figures = Figures { setting: setting.clone(), address: app.address(), outcomes };
        view! {
            <div data-counted="browser">
                {verdict_line(report.verdict, "Counted in this browser.", rest)}
                <div class="other-count">
                    {disclosure("What the audit found".into(), Box::new(move || findings(claims.all().iter())))}
                </div>
                {figures.all()}
            </div>
        }
        .into_any()
    });
    let other = link(Some(app.address().without(&[COUNTED]).href()), "Take the server’s count instead");
    view! { {counted}<p class="muted other-count">{other}</p> }.into_any()
}
