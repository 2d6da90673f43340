//! The versions, newest first, each with what it changed.

use leptos::prelude::*;
use lineage_explain::rulebook::{Change, Changed, Rulebook};

use crate::components::{Setting, disclosure, link, section, time};
use crate::pages::context::App;

pub fn card(app: App, setting: &Setting, audits: bool) -> AnyView {
    let all = setting.versions.all();
    let versions = all.iter().enumerate().rev().map(|(position, version)| {
        let href = app.address().with("version", [(position + 1).to_string()]).href();
        let own = setting.clone();
        let changed = (position > 0)
            .then(|| disclosure("What it changed".into(), Box::new(move || changes(&own, audits, position))));
        view! {
            <li data-version=(position + 1).to_string()>
                <p class="entry-head">
                    <strong>{link(Some(href), format!("Version {}", position + 1))}</strong>
                    {(position + 1 == all.len()).then(|| view! { <span class="tag">"In force"</span> })}
                    <span class="muted">{time(setting, version.effective.map_or(version.logged, |effective| effective.max(version.logged)))}</span>
                </p>
                {changed}
            </li>
        }
    });
    section("Versions", view! { <ul class="flips">{versions.collect_view()}</ul> }.into_any())
}

/// `position` is not the first.
fn changes(setting: &Setting, audits: bool, position: usize) -> AnyView {
    let rulebook = |position: usize| Rulebook::of(&setting.versions.all()[position], audits, &setting.language);
    let (older, newer) = (rulebook(position - 1), rulebook(position));
    let changes = newer.changes_since(&older);
    let nothing = changes.is_empty().then_some("Nothing that this page shows has changed.");
    let unseen = (older.withholds || newer.withholds).then_some("A change within a secret rule is not shown.");
    let notes = nothing.into_iter().chain(unseen).map(|note| view! { <p class="muted">{note}</p> });
    view! { <ul class="changes">{changes.iter().map(change).collect_view()}</ul>{notes.collect_view()} }.into_any()
}

fn change(change: &Change) -> AnyView {
    let how = match change.how {
        Changed::Added => "Added",
        Changed::Removed => "Removed",
        Changed::Altered => "Changed",
        Changed::Reordered => "Checks reordered",
    };
    let before =
        change.before.iter().map(|line| view! { <p><span class="muted">"Was: "</span><del>{line.clone()}</del></p> });
    let after =
        change.after.iter().map(|line| view! { <p><span class="muted">"Now: "</span><ins>{line.clone()}</ins></p> });
    view! {
        <li data-change=how>
            <p><strong>{change.title.clone()}</strong>" "<span class="tag">{how}</span></p>
            {before.collect_view()}{after.collect_view()}
        </li>
    }
    .into_any()
}
