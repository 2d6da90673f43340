//! A limit as a bar, filled by its contributors.

use leptos::prelude::*;
use lineage_explain::document::{CheckView, Contributor, Contributors};
use lineage_proof::value::Decimal;

use super::value::amount;
use super::{Setting, link};
use crate::platform::words::{about, text};

fn rows(check: &CheckView) -> &[Contributor] {
    if let Some(Contributors::Rows(rows)) = &check.contributors { rows } else { &[] }
}

/// The rows that a check counted, each leading to the decision that added it.
pub(super) fn contributors(setting: &Setting, check: &CheckView, unit: Option<&str>) -> Option<AnyView> {
    let listed = rows(check).iter().map(|row| {
        let name = row.id.as_text().map_or(setting.entity_label(&row.entity), ToString::to_string);
        let href = row.effect_id.as_text().and_then(|effect_id| setting.decision_href(effect_id));
        view! { <li><span>{link(href, name)}</span>{(!row.value.is_null()).then(|| amount(setting, &row.value, unit))}</li> }
    });
    (!rows(check).is_empty()).then(|| {
        view! { <ul class="contributors" aria-label=text("contributors")>{listed.collect_view()}</ul> }.into_any()
    })
}

pub(super) fn limit(setting: &Setting, check: &CheckView) -> Option<AnyView> {
    let limit = check.limit.as_ref()?;
    let (unit, full) = (limit.unit.as_deref(), limit.limit.max(limit.total).max(limit.counted));
    let percent = |number: Decimal| {
        let share = number.checked_div(full).unwrap_or_default().clamp(Decimal::ZERO, Decimal::ONE);
        format!("{}%", (share * Decimal::ONE_HUNDRED).round_dp(2))
    };
    // A counted row has no value of its own, and counts as one.
    let ends = rows(check).iter().scan(Decimal::ZERO, |end, row| {
        *end = end.saturating_add(row.value.as_number().unwrap_or(Decimal::ONE));
        Some(*end)
    });
    let seams: Vec<_> =
        ends.map(|end| view! { <rect class="seam" x=percent(end) y="4" width="1.5" height="14" /> }).collect();
    let words = |number| setting.words().amount(number, unit);
    let asked = limit.total.saturating_sub(limit.counted);
    let mut legend = vec![("counted", about("limit-counted", &words(limit.counted)))];
    legend.extend((!asked.is_zero()).then(|| ("asked", about("limit-asked", &words(asked)))));
    legend.push(("cap", about("limit-cap", &words(limit.limit))));
    let legend = legend.into_iter().map(|(class, words)| view! { <span class=class>{words}</span> });
    let figure = view! {
        <figure class="limit" class:broken=!check.evaluated>
            <svg aria-hidden="true">
                <rect class="track" y="4" width="100%" height="14" rx="3" />
                <rect class="asked" y="4" width=percent(limit.total) height="14" rx="3" />
                <rect class="counted" y="4" width=percent(limit.counted) height="14" rx="3" />
                {seams}
                <rect class="cap" x=percent(limit.limit) width="2" height="22" />
            </svg>
            {contributors(setting, check, unit)}
            <figcaption>{legend.collect_view()}</figcaption>
        </figure>
    };
    Some(figure.into_any())
}
