//! One decision: its sentences first, then what it asked, checked and changed, and its proof.

use leptos::prelude::*;
use lineage_explain::document::{CheckInWords, FieldChange, Item, Proposer};
use lineage_proof::log::Kind;
use lineage_proof::value::{RowKey, Value};

use super::checks::{all_checks, checks};
use super::limit::limit;
use super::value::amount;
use super::{Setting, Tone, cascade, facts, hash, json, link, spoken, time, value};
use crate::platform::words::{about, text};

pub fn paragraphs(sentences: &[String]) -> AnyView {
    sentences.iter().map(|sentence| view! { <p>{sentence.clone()}</p> }).collect_view().into_any()
}

/// What this browser's check could not rule out. It stands beside the outcome, which it qualifies.
fn doubts(item: &Item) -> AnyView {
    let doubts = item.account.doubts.iter().cloned();
    doubts.map(|doubt| view! { <p class="doubt" data-tone="warn">{doubt}</p> }).collect_view().into_any()
}

/// Where a limit's bar gives the numbers, the author's words are enough.
fn reasons_above_figures(item: &Item) -> AnyView {
    let is_drawn =
        |failed: &CheckInWords| all_checks(item).any(|check| check.name == failed.name && check.limit.is_some());
    let told = |failed: &CheckInWords| {
        let sentence = if is_drawn(failed) { failed.reason.clone() } else { failed.in_full() };
        let factors = failed.factors.iter().map(|factor| view! { <li>{factor.reason.clone()}</li> });
        let ranked = (!failed.factors.is_empty()).then(|| view! { <ol class="factors">{factors.collect_view()}</ol> });
        view! { <p>{sentence}</p>{ranked} }
    };
    item.account.failed.iter().map(told).collect_view().into_any()
}

/// Any limit that it broke, and what fell with it. `others` lend their titles to a cascade.
fn figures(setting: &Setting, item: &Item, others: &[Item]) -> AnyView {
    let broken = all_checks(item).filter(|check| !check.evaluated).filter_map(|check| limit(setting, check));
    let fallen = item.cascade.as_ref().filter(|fallen| !fallen.is_empty() || item.invariant.is_some());
    view! { {broken.collect_view()}{fallen.map(|fallen| cascade(setting, item, fallen, others))} }.into_any()
}

/// A decision within a list: its reasons, and the first changes to `subject` or else to the first row that it changed.
pub fn summary(setting: &Setting, item: &Item, subject: Option<&RowKey>, others: &[Item]) -> AnyView {
    const MAX_CHANGES: usize = 5;
    let told = &item.account;
    // A request's badge says what its outcome would. That of a reversal, a review or a reviewed request says more.
    let says_more = matches!(item.kind, Kind::Reversal | Kind::Review) || item.review.is_some();
    let outcome = says_more.then(|| item.now.line.clone());
    let at_first = item.at_first(setting.words());
    let is_outdated = at_first.is_some();
    let outcome: Vec<_> = outcome.into_iter().chain(at_first).collect();
    let afterwards = [if is_outdated { Vec::new() } else { told.recourse.clone() }, told.notes.clone()].concat();
    let row_of = |change: &FieldChange| Some(RowKey::new(&change.entity, change.id.as_text()?));
    let rows = || item.changes.iter().filter_map(row_of);
    let row = rows().find(|row| Some(row) == subject).or_else(|| rows().next());
    let changes =
        item.changes.iter().filter(|change| row.is_some() && row_of(change) == row && !change.after.is_hidden());
    let changes = changes.filter_map(|change| Some((change, change.field.as_text()?))).take(MAX_CHANGES);
    let changes: Vec<_> = changes
        .map(|(change, name)| {
            let field = setting.field(&change.entity, name);
            view! { <li>{setting.label(field, name)}" "<b>{value(setting, &change.after, field)}</b></li> }
        })
        .collect();
    let named = row.as_ref().filter(|row| Some(*row) != subject && !changes.is_empty());
    view! {
        {doubts(item)}
        <div class="sentences">{paragraphs(&outcome)}{reasons_above_figures(item)}{paragraphs(&afterwards)}</div>
        <ul class="changed">{named.map(|row| view! { <li><b>{setting.row_label(row)}":"</b></li> })}{changes}</ul>
        {figures(setting, item, others)}
    }
    .into_any()
}

/// A decision as it was made: the outcome, the reasons, and what would have passed.
pub fn account(setting: &Setting, item: &Item, others: &[Item]) -> AnyView {
    let body = view! { {doubts(item)}{grounds(setting, item, others)} };
    headed(item, Tone::of(item.status).0, &item.account.outcome, body.into_any())
}

/// How a decision stands now, with the reasons that hold now.
pub fn standing(setting: &Setting, item: &Item) -> AnyView {
    let later_doubts = item.decided_again().map(doubts);
    let grounds = item.grounds().map(|deciding| grounds(setting, deciding, &[]));
    headed(item, Tone::now(item).0, &item.now.line, view! { {doubts(item)}{later_doubts}{grounds} }.into_any())
}

fn headed(item: &Item, tone: Tone, line: &str, body: AnyView) -> AnyView {
    view! {
        <div class="account" data-tone=tone.name() data-effect=item.effect_id.to_string() data-status=item.status.name() data-now=item.now.state.name()>
            <p class="outcome">{line.to_owned()}</p>
            {body}
        </div>
    }
    .into_any()
}

fn grounds(setting: &Setting, item: &Item, others: &[Item]) -> AnyView {
    let remedies = item.account.failed.iter().filter_map(|failed| failed.remedy.clone());
    let advice: Vec<_> = item.account.recourse.iter().cloned().chain(remedies).collect();
    view! {
        <div class="sentences">{reasons_above_figures(item)}{paragraphs(&item.account.notes)}</div>
        {figures(setting, item, others)}
        {(!advice.is_empty()).then(|| view! { <div class="recourse">{paragraphs(&advice)}</div> })}
    }
    .into_any()
}

fn part(title: &str, body: AnyView) -> AnyView {
    view! { <div class="part"><p class="part-title">{text(title)}</p>{body}</div> }.into_any()
}

pub fn details(setting: &Setting, item: &Item) -> AnyView {
    let params = item.params.as_object().into_iter().flatten().map(|(name, given)| {
        let field = setting.param(item, name);
        (setting.label(field, name), json(setting, given, field))
    });
    let lacks_role = item.kind == Kind::Recorded && item.params == Value::WITHHELD.to_json();
    let remedy = lacks_role.then(|| view! { <p class="muted">{text("inputs-need-shown-to")}</p> });
    let params = match [Value::WITHHELD, Value::ERASED].iter().any(|gap| gap.to_json() == item.params) {
        true => vec![(text("parameters"), view! { {json(setting, &item.params, None)}{remedy} }.into_any())],
        false => params.collect(),
    };
    let source: Vec<_> = item.source.iter().map(|(name, given)| (spoken(name), json(setting, given, None))).collect();
    let changes: Vec<_> = item.changes.iter().map(|made| change(setting, made)).collect();
    let parts = [
        (!params.is_empty()).then(|| part("asked", facts(params))),
        all_checks(item).next().map(|_| part("checks", checks(setting, item))),
        (!source.is_empty()).then(|| part("source", facts(source))),
        (!changes.is_empty()).then(|| part("changes", facts(changes))),
        Some(part("proof", facts(proof(setting, item)))),
    ];
    view! { <div class="details">{parts.into_iter().flatten().collect_view()}</div> }.into_any()
}

fn change(setting: &Setting, change: &FieldChange) -> (String, AnyView) {
    let row = match change.id.as_text() {
        Some(id) => setting.row_label(&RowKey::new(&change.entity, id)),
        None => setting.entity_label(&change.entity),
    };
    let Some(name) = change.field.as_text() else {
        let what =
            if change.field.is_null() { text("removed").into_any() } else { value(setting, &change.field, None) };
        return (row, what);
    };
    let field = setting.field(&change.entity, name);
    let adds_nothing = change.before.is_null() || (change.before.is_hidden() && change.before == change.after);
    let before =
        (!adds_nothing).then(|| view! { <span class="muted">{value(setting, &change.before, field)}" → "</span> });
    let shown = view! { {before}{value(setting, &change.after, field)} };
    (format!("{row}: {}", setting.label(field, name)), shown.into_any())
}

fn proof(setting: &Setting, item: &Item) -> Vec<(String, AnyView)> {
    let person = |person: &Proposer| {
        let role = person.role.as_text().map(|role| format!(" ({role})"));
        let id = match person.id.as_text() {
            Some(id) => super::user(id).or_else(|| Some(value(setting, &Value::WITHHELD, None))),
            None => (!person.id.is_null()).then(|| value(setting, &person.id, None)),
        };
        view! { {id}{role} }.into_any()
    };
    let effect = |id: &Value| match id.as_text() {
        Some(id) => Some(link(setting.decision_href(id), id.as_str())),
        None => id.is_hidden().then(|| value(setting, id, None)),
    };
    let walk = setting.links.as_ref().and_then(|links| links.walk(item.record));
    let irreversible = item.irreversibility.as_ref().filter(|_| item.kind != Kind::Reversal);
    let rows = [
        ("proposer", item.proposer.as_ref().map(person)),
        ("caller", item.caller.as_ref().map(person)),
        ("parent", effect(&item.parent)),
        ("concerns", effect(&item.concerns)),
        ("blocker", effect(&item.blocked_by)),
        ("reversal", effect(&item.reversed_by.clone().into())),
        (
            "irreversible",
            irreversible.map(|mark| {
                link(None, mark.reason.get(&setting.language).cloned().unwrap_or_else(|| setting.words().text("yes")))
            }),
        ),
        (
            "cost",
            item.cost.as_ref().map(|cost| amount(setting, &cost.amount, cost.unit.as_text().map(|unit| unit.as_str()))),
        ),
        (
            "logged",
            Some(
                view! { {about("entry", &item.entry_index.to_string())}", "{time(setting, item.logged_at)} }.into_any(),
            ),
        ),
        ("record", Some(view! { {hash(item.record)}" "{walk.map(|href| link(Some(href), text("walk")))} }.into_any())),
        ("rules", item.rules.map(hash)),
    ];
    rows.into_iter().filter_map(|(label, value)| Some((text(label), value?))).collect()
}
