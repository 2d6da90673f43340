//! Outcomes over time, by the day, week, month or year.

use leptos::prelude::*;
use lineage_explain::outcomes::{OutcomeCounts, Outcomes};
use lineage_proof::value::Day;

use crate::components::{Setting, Tone};

const WIDTH: f64 = 288.0;
const HEIGHT: u64 = 96;
/// The shortest unit is taken that needs no more bars than this.
const MAX_BARS: i64 = 36;
/// With fewer, a bar would be as wide as the chart.
const MIN_BARS: i64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Day,
    Week,
    Month,
    Year,
}

/// One that has a decision.
pub struct Period {
    pub start: Day,
    /// The start of the next, if the calendar has one.
    pub end: Option<Day>,
    pub counts: OutcomeCounts,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "Day",
            Self::Week => "Week from",
            Self::Month => "Month from",
            Self::Year => "Year from",
        }
    }

    /// The number of the period that holds `day`. Weeks start on Monday, and 1970 began on a Thursday.
    fn number(self, day: Day) -> i64 {
        match self {
            Self::Day => day.number(),
            Self::Week => (day.number() + 3).div_euclid(7),
            Self::Month => (i64::from(day.0.year()) - 1970) * 12 + i64::from(day.0.month()) - 1,
            Self::Year => i64::from(day.0.year()) - 1970,
        }
    }

    fn start(self, number: i64) -> Option<Day> {
        match self {
            Self::Day => Day::from_number(number),
            Self::Week => Day::from_number(number * 7 - 3),
            Self::Month => Day::from_number(0)?.plus_months(number).ok(),
            Self::Year => Day::from_number(0)?.plus_months(number * 12).ok(),
        }
    }
}

pub fn periods(outcomes: &Outcomes) -> (Unit, Vec<Period>) {
    let days: Vec<(Day, _)> = outcomes.days.iter().filter_map(|it| Some((it.day.parse().ok()?, it.counts))).collect();
    let ends = days.first().zip(days.last());
    let fits = |unit: &Unit| ends.is_none_or(|(first, last)| unit.number(last.0) - unit.number(first.0) < MAX_BARS);
    let unit = [Unit::Day, Unit::Week, Unit::Month].into_iter().find(fits).unwrap_or(Unit::Year);
    let periods = days.chunk_by(|a, b| unit.number(a.0) == unit.number(b.0)).map(|within| {
        let (first, mut counts) = (within[0].0, OutcomeCounts::default());
        within.iter().for_each(|(_, more)| counts.absorb(*more));
        let number = unit.number(first);
        Period { start: unit.start(number).unwrap_or(first), end: unit.start(number + 1), counts }
    });
    (unit, periods.collect())
}

pub fn chart(setting: &Setting, outcomes: &Outcomes) -> AnyView {
    let (unit, periods) = periods(outcomes);
    let Some((first, last)) = periods.first().zip(periods.last()) else { return ().into_any() };
    let place = |period: &Period| unit.number(period.start) - unit.number(first.start);
    let bars = place(last) + 1;
    let step = WIDTH / bars as f64;
    let width = WIDTH / bars.max(MIN_BARS) as f64 * 0.8;
    let tallest = periods.iter().map(|period| period.counts.total()).max().unwrap_or(1).max(1);
    let mut blocks = Vec::new();
    for period in &periods {
        let x = format!("{:.1}", (place(period) as f64 + 0.5) * step - width / 2.0);
        let mut below = 0;
        for status in OutcomeCounts::STATUSES.into_iter().filter(|status| period.counts.of(*status) > 0) {
            let bottom = below * HEIGHT / tallest;
            below += period.counts.of(status);
            let height = (below * HEIGHT / tallest - bottom).max(1);
            let (tone, y) = (Tone::of(status).0.name(), HEIGHT.saturating_sub(bottom + height));
            blocks.push(view! { <rect data-tone=tone x=x.clone() y=y width=format!("{width:.1}") height=height /> });
        }
    }
    let [from, to] = [first, last].map(|period| setting.words().day(period.start));
    let label = format!("Outcomes from {from} to {to}. The tallest bar is {tallest}.");
    view! {
        <svg class="chart" viewBox=format!("0 0 {WIDTH} {HEIGHT}") preserveAspectRatio="none" role="img" aria-label=label>
            {blocks}
        </svg>
        <p class="axis"><span>{from}</span><span>{(bars > 1).then_some(to)}</span></p>
    }
    .into_any()
}
