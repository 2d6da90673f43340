//! `domain test`.

use annotate_snippets::Level;
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::start_of_day;
use lineage_rules::trial::{self, Target};

use super::domain::Source;
use super::output::{say, say_json};

pub fn run(source: &Source, as_json: bool) -> Result<()> {
    let file = source.parse()?;
    let domain = &file.domain;
    if domain.cases.is_empty() {
        return Err(bad_request(format!("{} has no tests; add some under `tests`", domain.name)));
    }
    let today = |at| start_of_day(domain, at).map_err(|error| error.message);
    let mut report = trial::run(domain, &today).map_err(bad_request)?;
    report.failures = report.failures.into_iter().map(|failure| file.locate(failure)).collect();
    if as_json {
        say_json(&report)?;
    } else {
        report.failures.iter().try_for_each(|failure| say(source.quote(Level::ERROR, failure) + "\n"))?;
        list("No test reached:", &report.unreached)?;
        list("No test made these fail:", &report.never_failed)?;
        say(format!("{} passed, {} failed.", report.passed, report.failed))?;
    }
    if report.failed > 0 { Err(bad_request(format!("{} does not pass its tests", domain.name))) } else { Ok(()) }
}

fn list(heading: &str, targets: &[Target]) -> Result<()> {
    let lines: String = targets.iter().map(|target| format!("\n  {target}")).collect();
    if targets.is_empty() { Ok(()) } else { say(format!("{heading}{lines}")) }
}
