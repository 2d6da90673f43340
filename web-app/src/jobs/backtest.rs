//! History decided again under an edited domain file.

use lineage_audit::CheckError;
use lineage_explain::document::{CheckInWords, Options, Shown};
use lineage_explain::spreadsheet;
use lineage_explain::words::Words;
use lineage_proof::record::Status;
use lineage_rules::domain::{Domain, DomainFile};
use lineage_rules::whatif::{Backtest, Backtester, Difference, Period};
use serde::{Deserialize, Serialize};

use super::{JobReader, Told, listed};
use crate::platform::worker::report;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BacktestAnswer {
    pub decisions: usize,
    pub by_rule: Vec<RuleRow>,
    pub flips: Vec<Told>,
    pub by_value: Vec<ValueRow>,
    pub changed: Vec<Changed>,
    /// Effect ids, each with the checks that could not be run again.
    pub undecided: Vec<(String, String)>,
    pub csv: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleRow {
    pub rule: String,
    pub now_failing: usize,
    pub now_referred: usize,
    pub now_passing: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ValueRow {
    pub label: String,
    pub changed: usize,
    pub higher: usize,
    pub lower: usize,
}

/// A decision that keeps its verdict with other values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Changed {
    pub effect_id: String,
    pub title: String,
    pub sentences: Vec<String>,
}

/// The inner error is the file's.
pub(super) async fn run(
    source: &JobReader,
    file: &str,
    period: Period,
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
    let test = client.backtest(Backtester::new(rules, period), |done, size| report(done, Some(size))).await?;
    let shown = Shown { versions: test.versions.clone(), ..page.shown };
    answer(&test, &shown, &source.language).map(Ok)
}

fn answer(test: &Backtest, shown: &Shown, language: &str) -> Result<BacktestAnswer, CheckError> {
    let words = Words::new(language);
    let domain: &Domain = &test.tested;
    let by_rule = test.by_rule.iter().map(|tally| RuleRow {
        rule: tally.rule.to_string(),
        now_failing: tally.now_failing.len(),
        now_referred: tally.now_referred.len(),
        now_passing: tally.now_passing.len(),
    });
    let by_value = test.by_value.iter().map(|tally| ValueRow {
        label: words.value_name(domain, &tally.name),
        changed: tally.changed,
        higher: tally.higher,
        lower: tally.lower,
    });
    let changed = test.changed.iter().map(|difference| Changed {
        effect_id: difference.effect_id.to_string(),
        title: title(domain, difference, words),
        sentences: words.value_changes(domain, difference),
    });
    let flips = test.flipped.iter().enumerate().map(|(position, flip)| {
        let options = Options { language, recourse: false };
        let item = test.examples.get(position).map(|example| shown.flipped_item(example, options));
        let reasons = item.map(|item| item.account.failed.iter().map(CheckInWords::in_full).collect());
        told(domain, flip, reasons, words)
    });
    let csv = spreadsheet::backtest(test).map_err(|error| CheckError::Unusable(error.to_string()))?;
    Ok(BacktestAnswer {
        decisions: test.decisions,
        by_rule: by_rule.collect(),
        flips: flips.collect(),
        by_value: by_value.collect(),
        changed: changed.collect(),
        undecided: listed(&test.undecided),
        csv: String::from_utf8_lossy(&csv).into(),
    })
}

fn title(domain: &Domain, difference: &Difference, words: Words) -> String {
    words.title(domain, difference.intent_id.as_deref().unwrap_or_default())
}

/// Without its `reasons`, a flip names its rule.
fn told(domain: &Domain, flip: &Difference, reasons: Option<Vec<String>>, words: Words) -> Told {
    let rule = flip.rule.as_ref().map(ToString::to_string);
    let is_lifted = flip.to == Status::Confirmed || flip.from == Status::Rejected;
    let named = rule.iter().filter(|_| !is_lifted).map(|rule| format!("The rule “{rule}” moves this verdict."));
    Told {
        effect_id: flip.effect_id.to_string(),
        title: title(domain, flip, words),
        from: flip.from,
        to: flip.to,
        failed_check: flip.failed_check.as_ref().map(ToString::to_string),
        sentences: [reasons.unwrap_or_else(|| named.collect()), words.value_changes(domain, flip)].concat(),
        lifted: rule.filter(|_| is_lifted),
    }
}
