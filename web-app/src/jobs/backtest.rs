//! History decided again under an edited domain file.

use lineage_audit::CheckError;
use lineage_explain::document::Shown;
use lineage_rules::domain::DomainFile;
use lineage_rules::whatif::Backtest;
use serde::{Deserialize, Serialize};

use super::{Flips, Source};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BacktestAnswer {
    pub decisions: usize,
    pub by_rule: Vec<Tally>,
    pub flips: Flips,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tally {
    pub rule: String,
    pub now_failing: usize,
    pub now_passing: usize,
}

/// The inner error is the file's.
pub(super) async fn run(
    source: &Source,
    file: &str,
    progress: impl FnMut(usize),
) -> Result<Result<BacktestAnswer, String>, CheckError> {
    let rules = match DomainFile::parse(file) {
        Ok(file) => file.domain,
        Err(problem) => return Ok(Err(problem.to_string())),
    };
    if rules.name != source.domain {
        return Ok(Err(format!("it describes the domain {}, and this is {}", rules.name, source.domain)));
    }
    let mut client = source.client();
    let page = client.list(vec![("limit", "1".into())]).await?;
    if !page.audits() {
        return Err(CheckError::Unusable("a back-test needs every record, which only an auditor sees".into()));
    }
    let records = client.everything(page.shown.size, progress).await?;
    let test = Backtest::run(&page.shown.versions, records, rules);
    let shown = Shown { versions: test.versions.clone(), ..page.shown };
    let by_rule = test.by_rule.iter().map(|tally| Tally {
        rule: tally.rule.to_string(),
        now_failing: tally.now_failing.len(),
        now_passing: tally.now_passing.len(),
    });
    let (flips, _) = Flips::of(&shown, &source.language, &test.flipped, &test.undecided);
    Ok(Ok(BacktestAnswer { decisions: test.decisions, by_rule: by_rule.collect(), flips }))
}
