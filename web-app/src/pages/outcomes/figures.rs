//! A count as tables. Each figure leads to the decisions behind it.

use leptos::prelude::*;
use lineage_explain::outcomes::{Breakdown, Comparison, GroupRate, MIN_GROUP, OutcomeCounts, Outcomes, ReviewCounts};
use lineage_proof::record::Status;

use super::chart::{chart, periods};
use super::filters::{listing, midnight};
use crate::components::{Setting, Tone, disclosure, link, notice, section, status};
use crate::platform::Address;

#[derive(Clone)]
pub struct Figures {
    pub setting: Setting,
    /// Links keep its reader.
    pub address: Address,
    pub outcomes: Outcomes,
}

fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

fn span(seconds: u64) -> String {
    match seconds {
        0..60 => "under a minute".into(),
        60..7_200 => format!("{} min", seconds / 60),
        7_200..172_800 => format!("{} hours", seconds / 3_600),
        _ => format!("{:.1} days", seconds as f64 / 86_400.0),
    }
}

/// The first cell of each row is its heading.
fn table(label: &str, columns: Vec<String>, rows: Vec<(String, Vec<AnyView>)>) -> AnyView {
    let columns = columns.into_iter().map(|title| view! { <th scope="col">{title}</th> });
    let rows = rows.into_iter().map(|(title, cells)| {
        let cells = cells.into_iter().map(|cell| view! { <td>{cell}</td> });
        view! { <tr><th scope="row"><bdi>{title}</bdi></th>{cells.collect_view()}</tr> }
    });
    view! {
        <div class="figure-table" tabindex="0" role="group" aria-label=label.to_owned()>
            <table class="counts"><thead><tr>{columns.collect_view()}</tr></thead><tbody>{rows.collect_view()}</tbody></table>
        </div>
    }
    .into_any()
}

fn remark(sentences: Vec<String>) -> Option<AnyView> {
    (!sentences.is_empty()).then(|| view! { <p class="muted remark">{sentences.join(" ")}</p> }.into_any())
}

impl Figures {
    fn number(&self, count: u64) -> String {
        self.setting.words().number(count.into())
    }

    /// A count, as a link to what `filter` lists.
    fn figure(&self, count: u64, filter: &str) -> AnyView {
        link((count > 0).then(|| listing(&self.address, &self.outcomes.domain, filter)), self.number(count))
    }

    fn with_status(&self, counts: OutcomeCounts, status: Status, filter: &str) -> AnyView {
        self.figure(counts.of(status), &format!("{filter} and row.status = '{}'", status.name()))
    }

    fn statuses(&self) -> Vec<Status> {
        OutcomeCounts::STATUSES.into_iter().filter(|status| self.outcomes.counts.of(*status) > 0).collect()
    }

    /// The chart, and the totals beneath it.
    pub fn totals(&self) -> AnyView {
        let Outcomes { counts, filter, .. } = &self.outcomes;
        let totals = self.statuses().into_iter().map(|of| {
            view! { <li data-count=of.name()>{status(&self.setting, of)}<b>{self.with_status(*counts, of, filter)}</b></li> }
        });
        view! { {chart(&self.setting, &self.outcomes)}<ul class="tally">{totals.collect_view()}</ul> }.into_any()
    }

    /// `None` if no review has changed a total.
    fn standing(&self) -> Option<AnyView> {
        let Outcomes { counts, standing, filter, .. } = &self.outcomes;
        let totals = OutcomeCounts::STATUSES.into_iter().filter(|of| standing.of(*of) > 0).map(|of| {
            let figure = self.figure(standing.of(of), &format!("{filter} and row.standing = '{}'", of.name()));
            view! { <li data-standing=of.name()>{status(&self.setting, of)}<b>{figure}</b></li> }
        });
        let words = "Those count each first decision. After reviews, the same requests stand as follows.";
        let totals = totals.collect_view();
        (standing != counts)
            .then(|| view! { <p class="muted remark">{words}</p><ul class="tally apart">{totals}</ul> }.into_any())
    }

    pub fn title(&self) -> String {
        let total = self.outcomes.counts.total();
        format!("Outcomes of {} decision{}", self.number(total), if total == 1 { "" } else { "s" })
    }

    pub fn all(&self) -> AnyView {
        let outcomes = &self.outcomes;
        if outcomes.counts.total() == 0 {
            return notice(Tone::Calm, "No decisions match.".into_any());
        }
        let own = self.clone();
        let by_period = disclosure("Rates over time".into(), Box::new(move || own.by_period()));
        let groups = outcomes.groups.iter().flatten().filter_map(|comparison| self.comparison(comparison));
        view! {
            {section(self.title(), view! { <div class="totals">{self.totals()}</div>{self.standing()}{by_period} }.into_any())}
            {self.breakdown("By reason", "Reason", &outcomes.reasons, false)}
            {groups.collect_view()}
            {self.reviews()}
            {self.breakdown("By request", "Request", &outcomes.intents, true)}
            {self.breakdown("By version of the rules", "Logged on", &outcomes.rules, true)}
            {self.breakdown("By model", "Model", &outcomes.models, true)}
            {self.breakdown("By the source’s rule version", "Version", &outcomes.rule_versions, true)}
        }
        .into_any()
    }

    /// `rows` are each a title, its counts, and the filter that lists them.
    fn by_outcome(
        &self,
        label: &str,
        first: &str,
        rows: Vec<(String, OutcomeCounts, String)>,
        has_rate: bool,
    ) -> AnyView {
        let mut statuses = self.statuses();
        statuses.retain(|status| rows.iter().any(|(_, counts, _)| counts.of(*status) > 0));
        let names = statuses.iter().map(|status| self.setting.words().say("status", &[("status", status.name())]));
        let rate = has_rate.then(|| "Share confirmed".to_owned());
        let columns = [first.to_owned(), "All".into()].into_iter().chain(names).chain(rate);
        let rows = rows.into_iter().map(|(title, counts, filter)| {
            let mut cells = vec![self.figure(counts.total(), &filter)];
            cells.extend(statuses.iter().map(|status| self.with_status(counts, *status, &filter)));
            let rate = (counts.verdicts() > 0).then(|| percent(counts.confirmed as f64 / counts.verdicts() as f64));
            cells.extend(has_rate.then(|| rate.into_any()));
            (title, cells)
        });
        table(label, columns.collect(), rows.collect())
    }

    fn by_period(&self) -> AnyView {
        let (unit, periods) = periods(&self.outcomes);
        let rows = periods.iter().map(|period| {
            let end = period.end.map(|end| format!(" and row.at < {}", midnight(&end.to_string())));
            let start = midnight(&period.start.to_string());
            let filter = format!("{} and row.at >= {start}{}", self.outcomes.filter, end.unwrap_or_default());
            (self.setting.words().day(period.start), period.counts, filter)
        });
        self.by_outcome("Rates over time", &format!("{} (UTC)", unit.name()), rows.collect(), true)
    }

    fn breakdown(&self, title: &str, first: &str, breakdown: &Breakdown, has_rate: bool) -> Option<AnyView> {
        let Breakdown { shares, unlisted, erased } = breakdown;
        let rows = shares.iter().map(|share| (share.label.clone(), share.counts, share.filter.clone()));
        let mut notes = Vec::new();
        notes.extend((!has_rate).then(|| "A decision counts under each of its reasons.".to_owned()));
        notes.extend((*unlisted > 0).then(|| format!("Rarer ones add up to {}.", self.number(*unlisted))));
        notes.extend((*erased > 0).then(|| format!("Erased, and counted apart: {}.", self.number(*erased))));
        let listed = (!shares.is_empty()).then(|| self.by_outcome(title, first, rows.collect(), has_rate));
        (listed.is_some() || *erased > 0).then(|| section(title, view! { {listed}{remark(notes)} }.into_any()))
    }

    fn reviews(&self) -> Option<AnyView> {
        let row = |title: &str, counts: &ReviewCounts, test: &str| {
            let filter = format!("{} and row.status {test} 'referred' and row.review =", self.outcomes.filter);
            let figures = [("open", counts.open), ("overturned", counts.overturned), ("upheld", counts.upheld)];
            let mut cells = Vec::from(figures.map(|(name, count)| self.figure(count, &format!("{filter} '{name}'"))));
            let times = counts.seconds_to_answer;
            let rest =
                [counts.overturn_rate.map(percent), times.map(|it| span(it.median)), times.map(|it| span(it.p90))];
            cells.extend(rest.map(|words| words.into_any()));
            (counts.open + counts.overturned + counts.upheld > 0).then(|| (title.to_owned(), cells))
        };
        let rows = [row("Appeals", &self.outcomes.appeals, "!="), row("Referrals", &self.outcomes.referrals, "=")];
        let rows: Vec<_> = rows.into_iter().flatten().collect();
        let columns = ["Cases", "Open", "Overturned", "Upheld", "Overturn rate", "Half answered in", "90% answered in"];
        let note = "Overturned means that a person granted what the decision did not. The other tables count the first decision.";
        let listed = (!rows.is_empty()).then(|| table("Review by a person", columns.map(String::from).into(), rows));
        let unasked = Some(self.outcomes.reviewed_unasked).filter(|count| *count > 0).map(|count| {
            let figure = self.figure(count, &format!("{} and row.review = 'unasked'", self.outcomes.filter));
            view! { <ul class="tally apart"><li>"Taken up with no appeal"<b>{figure}</b></li></ul> }
        });
        (listed.is_some() || unasked.is_some())
            .then(|| section("Review by a person", view! { {listed}{unasked}{remark(vec![note.into()])} }.into_any()))
    }

    fn group(&self, group: &GroupRate) -> (String, Vec<AnyView>) {
        let (ratio, interval) = match group.ratio {
            Some(ratio) => (format!("{:.2}", ratio.value), format!("{:.2} to {:.2}", ratio.low, ratio.high)),
            None if group.confirmed > 0 => ("highest".into(), String::new()),
            None => Default::default(),
        };
        let cells = vec![
            self.figure(group.decisions, &group.filter),
            self.figure(group.confirmed, &format!("{} and row.status = 'confirmed'", group.filter)),
            percent(group.rate).into_any(),
            ratio.into_any(),
            interval.into_any(),
        ];
        let title = match group.value.as_str() {
            "true" => "Yes",
            "false" => "No",
            value => value,
        };
        (title.into(), cells)
    }

    fn comparison(&self, comparison: &Comparison) -> Option<AnyView> {
        let Comparison { name, label, groups, suppressed, erased, unstated } = comparison;
        let title = format!("By protected group: {label}");
        let columns = ["Group", "Decisions", "Confirmed", "Rate", "Ratio to the highest", "95% interval"];
        let rows = groups.iter().map(|group| self.group(group)).collect();
        let listed = (!groups.is_empty()).then(|| table(&title, columns.map(String::from).into(), rows));
        let apart = |words: &'static str, count: u64, listed_as: &str| {
            let member = lineage_explain::document::literal(&format!("{name} {listed_as}"));
            let filter = format!("{} and row.status != 'noted' and {member} in row.groups", self.outcomes.filter);
            (count > 0).then(|| view! { <li>{words}<b>{self.figure(count, &filter)}</b></li> })
        };
        let hidden = (*suppressed > 0).then(|| view! { <li>"Suppressed"<b>{self.number(*suppressed)}</b></li> });
        let mut notes = Vec::new();
        notes.extend((*suppressed > 0).then(|| {
            format!(
                "A group of under {MIN_GROUP} is suppressed, with enough others that the totals do not give it away."
            )
        }));
        notes.extend((groups.len() > 1).then(|| "A difference in rates does not by itself show its cause.".to_owned()));
        let body = view! {
            <div data-attribute=name.clone()>
                {listed}
                <ul class="tally apart">{hidden}{apart("Erased", *erased, "erased")}{apart("Not stated", *unstated, "unstated")}</ul>
                {remark(notes)}
            </div>
        };
        (!groups.is_empty() || suppressed + erased > 0).then(|| section(title, body.into_any()))
    }
}
