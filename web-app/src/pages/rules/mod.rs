//! The Rules page: the rules in words, what each version changed, and a proposal to try.

mod book;
mod history;
mod trial;

use leptos::prelude::*;
use lineage_api::PagePath;
use lineage_audit::Page;
use lineage_explain::rulebook::Rulebook;
use lineage_proof::verify::{Claim, Verdict};

use super::context::{App, reactive};
use super::demo;
use super::shell::heading;
use crate::components::{Setting, Tone, hash, link, notice, verdict_line};
use crate::platform::base;

pub fn page(app: App, domain: String) -> AnyView {
    // A list comes with every version, even for a reader who sees no decision.
    let loading = app.read(&domain, async |client| {
        client.spares_versions = false;
        client.list(vec![("limit", "1".into())]).await
    });
    view! {
        {demo::bar(app, domain.clone())}
        {heading(app, &domain, "The rules".into())}
        {app.checked(loading, move |page| checked(app, &page))}
    }
    .into_any()
}

fn checked(app: App, page: &Page) -> AnyView {
    let (setting, audits) = (app.setting(page), page.audits());
    let backtest = audits.then(|| {
        let href = base::href(PagePath::Backtest { domain: &setting.versions.newest().name });
        view! { <p class="onward">{link(Some(href), "Back-test a change")}</p> }
    });
    let (asked, own) = (app.router.param("version"), setting.clone());
    let rules = reactive(move || version(app, &own, audits, asked.get()));
    view! {
        {proof(page)}
        <div class="rules">
            <div>{rules}</div>
            <aside>{trial::card(app, page, &setting)}{history::card(app, &setting, audits)}{backtest}</aside>
        </div>
    }
    .into_any()
}

/// Each version that was sent is proved. Nothing here proves that none was left out.
fn proof(page: &Page) -> AnyView {
    if !page.claims.holds(Claim::Intact) || !page.claims.holds(Claim::Logged) {
        return verdict_line(Verdict::Unchecked, "Not checked.", page.claims.get(Claim::Intact).reason.clone());
    }
    let key =
        if page.claims.has_given_key() { "the key that you were given" } else { "the key first seen from this server" };
    let rest = format!("Each version here is in the log signed by {key}. That there is no other is the server’s word.");
    verdict_line(Verdict::Unchecked, "Found in the log.", rest)
}

/// `asked` counts from 1. Without it, the version in force.
fn version(app: App, setting: &Setting, audits: bool, asked: Option<String>) -> AnyView {
    let all = setting.versions.all();
    let number = asked.map_or(Some(all.len()), |asked| asked.parse().ok()).filter(|it| (1..=all.len()).contains(it));
    let in_force = link(Some(app.address().without(&["version"]).href()), "See the rules in force");
    let Some(number) = number else {
        return notice(Tone::Calm, view! { "There is no such version. "{in_force}"." }.into_any());
    };
    let version = &all[number - 1];
    let rulebook = Rulebook::of(version, audits, &setting.language);
    let older = (number < all.len())
        .then(|| notice(Tone::Warn, view! { "This version is no longer in force. "{in_force}"." }.into_any()));
    let secrets = rulebook.withholds.then_some("Some rules are secret, and only an auditor sees them.");
    view! {
        {older}
        <p class="meta lead">
            <span>{format!("Version {number} of {}", all.len())}</span>{hash(version.digest)}<span>{secrets}</span>
        </p>
        {book::chapters(&rulebook, setting.words().language())}
    }
    .into_any()
}
