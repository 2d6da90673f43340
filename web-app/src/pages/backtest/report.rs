//! A back-test's answer: the counts first, then each decision that differs, a page at a time.

use std::ops::Range;

use leptos::prelude::*;

use crate::components::{Setting, counted, link, paragraphs, section};
use crate::jobs::{BacktestAnswer, Changed};
use crate::pages::context::{App, reactive};
use crate::pages::forms::button;
use crate::pages::work;
use crate::platform::browser;

/// The parameters that hold the page of each list.
pub const PAGES: [&str; 2] = [FLIPS, CHANGES];
const FLIPS: &str = "flips";
const CHANGES: &str = "changes";
const PER_PAGE: usize = 50;

pub fn report(app: App, setting: &Setting, answer: BacktestAnswer) -> AnyView {
    let BacktestAnswer { decisions, by_rule, flips, by_value, changed, undecided, csv } = answer;
    let outcome = format!("{} of {} would come out differently.", flips.len(), counted(decisions, "decision"));
    let others = (!changed.is_empty())
        .then(|| format!("{} would keep the same verdict with other values.", counted(changed.len(), "decision")));
    let has_lines = !(flips.is_empty() && changed.is_empty() && undecided.is_empty());
    let name = format!("{}-backtest.csv", setting.versions.newest().name);
    let download = has_lines.then(|| button("Download as CSV", move || _ = browser::save(&name, csv.as_bytes())));

    let rules = by_rule.into_iter().map(|it| (it.rule, [it.now_failing, it.now_referred, it.now_passing]));
    let rules =
        counts("By rule", ["Rule", "Would now stop", "Referred, not refused", "Would now pass"], rules.collect());
    let values = by_value.into_iter().map(|it| (it.label, [it.changed, it.higher, it.lower]));
    let values = counts("By value", ["Value", "Changes", "Higher", "Lower"], values.collect());

    let own = setting.clone();
    let flips = paged(app, "Verdicts that flip", FLIPS, flips.len(), move |range| {
        flips[range].iter().map(|told| work::flip(&own, told)).collect()
    });
    let own = setting.clone();
    let changed = paged(app, "Values that change", CHANGES, changed.len(), move |range| {
        changed[range].iter().map(|one| change(&own, one)).collect()
    });
    view! {
        <div data-answer="backtest">
            <div role="status"><p class="outcome">{outcome}</p>{others.map(|others| view! { <p>{others}</p> })}</div>
            <div class="toolbar">{download}</div>
            {work::undecided(setting, &undecided)}
            {rules}{values}{flips}{changed}
        </div>
    }
    .into_any()
}

/// Nothing, if there are no rows.
fn counts(title: &str, headings: [&'static str; 4], rows: Vec<(String, [usize; 3])>) -> AnyView {
    if rows.is_empty() {
        return ().into_any();
    }
    let headings = headings.map(|heading| view! { <th scope="col">{heading}</th> });
    let rows = rows.into_iter().map(|(name, counts)| {
        view! { <tr><th scope="row">{name}</th>{counts.map(|count| view! { <td>{count}</td> })}</tr> }
    });
    let table =
        view! { <table class="counts"><thead><tr>{headings}</tr></thead><tbody>{rows.collect_view()}</tbody></table> };
    section(title, table.into_any())
}

/// One page of a list of `count` items, with its number in the address's `parameter`. Nothing, if there are none.
fn paged(
    app: App,
    title: &'static str,
    parameter: &'static str,
    count: usize,
    items: impl Fn(Range<usize>) -> Vec<AnyView> + Send + Sync + 'static,
) -> AnyView {
    if count == 0 {
        return ().into_any();
    }
    let (asked, last) = (app.router.param(parameter), count.div_ceil(PER_PAGE));
    let page = Memo::new(move |_| asked.get().and_then(|page| page.parse().ok()).unwrap_or(1usize).clamp(1, last));
    let range = move || (page.get() - 1) * PER_PAGE..count.min(page.get() * PER_PAGE);
    // These stay in place from page to page, and so keep the keyboard's focus.
    let step = move |label: &'static str, to: fn(usize) -> usize| {
        let is_there = move || (1..=last).contains(&to(page.get()));
        let go = move |_| app.router.set(parameter, to(page.get_untracked()).to_string());
        view! { <button type="button" class="button" disabled=move || !is_there() on:click=go>{label}</button> }
    };
    let pager = (last > 1).then(|| {
        let place = move || format!("{} to {} of {count}", range().start + 1, range().end);
        view! {
            <nav class="pager" aria-label=title>
                <p aria-live="polite">{place}</p>{step("Previous", |page| page - 1)}{step("Next", |page| page + 1)}
            </nav>
        }
    });
    let list = reactive(move || view! { <ul class="flips">{items(range())}</ul> }.into_any());
    section(title, view! { {pager}{list} }.into_any())
}

fn change(setting: &Setting, changed: &Changed) -> AnyView {
    let name = format!("{} ({})", changed.title, changed.effect_id);
    view! {
        <li data-changed=changed.effect_id.clone()>
            <p class="entry-head"><strong>{link(setting.decision_href(&changed.effect_id), name)}</strong></p>
            <div class="sentences">{paragraphs(&changed.sentences)}</div>
        </li>
    }
    .into_any()
}
