//! Outcomes over time, and the commonest reasons for refusal, both counted from the checked records.

use leptos::prelude::*;
use lineage_explain::document::Item;
use lineage_proof::record::Status;
use lineage_proof::value::Name;

use crate::components::{Setting, Tone, counted, link, section, spoken, status};
use crate::pages::context::App;

pub const STATUSES: [Status; 5] =
    [Status::Confirmed, Status::Rejected, Status::Referred, Status::Reversed, Status::Noted];
/// The time from the first decision to the last is cut into this many equal spans.
const BARS: usize = 16;
const HEIGHT: usize = 96;
const MAX_REASONS: usize = 5;

pub fn outcomes(setting: &Setting, items: &[Item]) -> AnyView {
    let times = items.iter().map(|item| item.at);
    let (Some(first), Some(last)) = (times.clone().min(), times.max()) else { return ().into_any() };
    let (span, mut counts) = (last.seconds() - first.seconds() + 1, [[0; STATUSES.len()]; BARS]);
    for item in items {
        let bar = ((item.at.seconds() - first.seconds()) * BARS as i64 / span) as usize;
        counts[bar][STATUSES.iter().position(|status| *status == item.status).unwrap_or_default()] += 1;
    }
    let tallest = counts.iter().map(|bar| bar.iter().sum()).max().unwrap_or(1usize);
    let blocks = counts.iter().enumerate().flat_map(|(bar, counts)| {
        let stacked = STATUSES.into_iter().zip(*counts).filter(|(_, count)| *count > 0);
        stacked.scan(0, move |below, (status, count)| {
            let (bottom, top) = (*below * HEIGHT / tallest, (*below + count) * HEIGHT / tallest);
            *below += count;
            let (tone, height) = (Tone::of(status).0.name(), (top - bottom).max(1));
            Some(view! { <rect data-tone=tone x=bar * 18 y=HEIGHT - bottom - height width="14" height=height /> })
        })
    });
    let totals = STATUSES.into_iter().map(|of| (of, items.iter().filter(|item| item.status == of).count()));
    let totals = totals
        .filter(|(_, count)| *count > 0)
        .map(|(of, count)| view! { <li>{status(setting, of)}<b>{count}</b></li> });
    let words = setting.words();
    let [from, to] = [first, last].map(|time| if span < 3 * 86_400 { words.time(time) } else { words.date(time) });
    let label = format!("Outcomes from {from} to {to}. The tallest bar is {}.", counted(tallest, "decision"));
    let body = view! {
        <svg class="chart" viewBox=format!("0 0 {} {HEIGHT}", BARS * 18 - 4) role="img" aria-label=label>{blocks.collect_view()}</svg>
        <p class="axis"><span>{from}</span><span>{to}</span></p>
        <ul class="tally">{totals.collect_view()}</ul>
    };
    section(format!("Outcomes of the newest {}", counted(items.len(), "decision")), body.into_any())
}

pub fn reasons(app: App, items: &[Item]) -> AnyView {
    let mut counts: Vec<(&Name, usize)> = Vec::new();
    for check in
        items.iter().filter(|item| item.status == Status::Rejected).filter_map(|item| item.failed_check.as_ref())
    {
        match counts.iter_mut().find(|(known, _)| *known == check) {
            Some((_, count)) => *count += 1,
            None => counts.push((check, 1)),
        }
    }
    counts.sort_by_cached_key(|(_, count)| u64::MAX - *count as u64);
    let listed = counts.iter().take(MAX_REASONS).map(|(check, count)| {
        let href = app.address().without(&["after"]).with("check", [check.to_string()]).href();
        view! { <li>{link(Some(href), format!("Failed “{}”", spoken(check)))}<b>{*count}</b></li> }
    });
    let list = view! { <ol class="tally">{listed.collect_view()}</ol> };
    (!counts.is_empty()).then(|| section("Commonest reasons for refusal", list.into_any())).into_any()
}
