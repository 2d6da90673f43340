//! A decision's checks, each with its rule and the values that it read.

use leptos::prelude::*;
use lineage_explain::document::{CheckView, Item};

use super::limit::{contributors, limit};
use super::value::amount;
use super::{Icon, Setting, Tone, facts, spoken};
use crate::platform::words::{about, text};

/// In the order in which they ran.
pub(super) fn all_checks(item: &Item) -> impl Iterator<Item = &CheckView> {
    let granted = item.preapproval.iter().flat_map(|preapproval| &preapproval.checks);
    granted.chain(&item.conditions).chain(item.invariants_checked.iter().map(|invariant| &invariant.check))
}

pub(super) fn checks(setting: &Setting, item: &Item) -> AnyView {
    let grant = item.preapproval.as_ref().map(|preapproval| match preapproval.grant.is_null() {
        true => view! { <p class="muted">{text("no-grant")}</p> }.into_any(),
        false => view! { <p class="muted">{text("under-grant")}" "{amount(setting, &preapproval.grant, None)}</p> }
            .into_any(),
    });
    view! { {grant}<ul class="checks">{all_checks(item).map(|ran| check(setting, ran)).collect_view()}</ul> }.into_any()
}

fn check(setting: &Setting, check: &CheckView) -> AnyView {
    let outcome = match check {
        CheckView { waived: true, .. } => Tone::Warn.badge(Icon::Person, text("check-waived")),
        CheckView { evaluated: true, .. } => Tone::Good.badge(Icon::Tick, text("check-passed")),
        CheckView { error: Some(_), .. } => Tone::Bad.badge(Icon::Alert, text("check-error")),
        _ => Tone::Bad.badge(Icon::Cross, text("check-failed")),
    };
    let rule = match check.expression.as_text() {
        Some(rule) => Some(view! { <code>{rule.to_string()}</code> }.into_any()),
        None => check.expression.is_hidden().then(|| view! { <p class="muted">{text("rule-withheld")}</p> }.into_any()),
    };
    let values = check.values.iter().map(|read| {
        let label = match &read.label {
            Some(label) => lineage_explain::words::capitalised(label),
            None if read.expression.contains('(') => spoken(read.expression.split('(').next().unwrap_or_default()),
            None => spoken(&read.expression.trim_start_matches("row.").replace('.', " ")),
        };
        (label, amount(setting, &read.value, read.unit.as_deref()))
    });
    // A broken limit is already drawn beneath the sentences.
    let counted = match limit(setting, check) {
        Some(bar) => check.evaluated.then_some(bar),
        None => contributors(setting, check, None),
    };
    view! {
        <li data-check=check.name.to_string()>
            <p class="entry-head"><strong>{check.title.clone()}</strong>{outcome}</p>
            {rule}
            {(!check.values.is_empty()).then(|| facts(values.collect()))}
            {check.error.as_ref().map(|error| view! { <p class="muted">{about("rule-error", error)}</p> })}
            {check.as_stated.then(|| view! { <p class="muted">{text("as-stated")}</p> })}
            {counted}
        </li>
    }
    .into_any()
}
