//! `outcomes`, from the data folder or, with `--addr`, from a server.

use lineage_api::parameter::{SIZE, WHERE};
use lineage_explain::outcomes::{Breakdown, Comparison, OutcomeCounts, Outcomes, ReviewCounts};
use lineage_explain::words::Words;
use lineage_intake::read_json;
use lineage_ledger::auth::Caller;
use lineage_ledger::error::Result;
use lineage_ledger::read::{Query, View};

use super::decisions::ReaderArgs;
use super::output::{say, say_json};
use super::place::Remote;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    reading: ReaderArgs,
    /// An expression over `row`, such as "row.at >= '2026-01-01'"
    #[arg(long = "where", value_name = "EXPR")]
    filter: Option<String>,
    /// Count the log as it was at this many entries
    #[arg(long, value_name = "N")]
    size: Option<String>,
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let query = self.reading.query([(WHERE, self.filter), (SIZE, self.size)]);
        let outcomes: Outcomes = match remote.addr {
            Some(_) => read_json(&self.reading.fetch(remote, "outcomes", &query)?)?,
            None => count(&self.reading, &Query::parse(&query)?)?,
        };
        if remote.json { say_json(&outcomes) } else { say(in_words(&outcomes).join("\n")) }
    }
}

fn count(reading: &ReaderArgs, query: &Query) -> Result<Outcomes> {
    reading.data.open_to_read()?.read(|snapshot| {
        let view = View::open(snapshot, &Caller::Operator, &reading.domain, &query.acting_as)?;
        let mut count = view.start_count(query)?;
        while !count.is_done() {
            view.count_slice(&mut count)?;
        }
        Ok(count.finish(Words::new("en")))
    })
}

fn in_words(outcomes: &Outcomes) -> Vec<String> {
    let mut lines = vec![format!("{} in the first {} entries", told(outcomes.counts), outcomes.size)];
    if outcomes.standing != outcomes.counts {
        lines.push(format!("After reviews: {}", told(outcomes.standing)));
    }
    let breakdowns = [
        ("By reason", &outcomes.reasons),
        ("By request", &outcomes.intents),
        ("By version of the rules", &outcomes.rules),
        ("By model", &outcomes.models),
        ("By the source's rule version", &outcomes.rule_versions),
    ];
    for (title, Breakdown { shares, unlisted, erased }) in breakdowns {
        let listed = shares.iter().map(|share| format!("{}: {}", share.label, told(share.counts)));
        lines.extend(under(title, listed.chain(apart([("Others", *unlisted), ("Erased", *erased)]))));
    }
    let reviews = [("Appeals", &outcomes.appeals), ("Referrals", &outcomes.referrals)];
    let reviews = reviews.into_iter().filter_map(|(title, counts)| reviewed(title, counts));
    lines.extend(under("Reviews", reviews.chain(apart([("With no appeal", outcomes.reviewed_unasked)]))));
    lines.extend(outcomes.groups.iter().flatten().flat_map(compared));
    lines
}

fn told(counts: OutcomeCounts) -> String {
    let statuses = OutcomeCounts::STATUSES.into_iter().filter(|status| counts.of(*status) > 0);
    let each: Vec<_> = statuses.map(|status| format!("{} {}", counts.of(status), status.name())).collect();
    if each.is_empty() { "No decisions".into() } else { each.join(", ") }
}

fn apart<const N: usize>(counts: [(&str, u64); N]) -> impl Iterator<Item = String> {
    counts.into_iter().filter(|(_, count)| *count > 0).map(|(title, count)| format!("{title}: {count}"))
}

/// Nothing, if there are no lines.
fn under(title: &str, lines: impl Iterator<Item = String>) -> Option<String> {
    let lines: Vec<_> = lines.map(|line| format!("  {}", line.replace('\n', " "))).collect();
    (!lines.is_empty()).then(|| format!("\n{title}\n{}", lines.join("\n")))
}

fn reviewed(
    title: &str,
    ReviewCounts { open, overturned, upheld, seconds_to_answer, .. }: &ReviewCounts,
) -> Option<String> {
    let hours = seconds_to_answer.map(|times| format!("; half were answered within {} h", times.median.div_ceil(3600)));
    let counts = format!("{title}: {open} open, {overturned} overturned, {upheld} upheld{}", hours.unwrap_or_default());
    (open + overturned + upheld > 0).then_some(counts)
}

fn compared(comparison: &Comparison) -> Option<String> {
    let groups = comparison.groups.iter().map(|group| {
        let ratio = group.ratio.map(|it| format!("; ratio {:.2} (95%: {:.2} to {:.2})", it.value, it.low, it.high));
        let rate = format!("{} of {} confirmed, {:.1}%", group.confirmed, group.decisions, group.rate * 100.0);
        format!("{}: {rate}{}", group.value, ratio.unwrap_or_default())
    });
    let Comparison { suppressed, erased, unstated, .. } = *comparison;
    let rest = apart([("Suppressed", suppressed), ("Erased", erased), ("Not stated", unstated)]);
    under(&format!("By {}", comparison.name), groups.chain(rest))
}
