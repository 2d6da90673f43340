//! Runs a domain file's `tests`, each on a state of its own.

mod coverage;
mod sandbox;

use coverage::Coverage;
pub use coverage::Target;
use lineage_proof::value::{Name, Time, Value};
pub use sandbox::{Outcome, Sandbox};
use serde::Serialize;
use serde_json::Value as Json;

use crate::domain::{CaseProposal, Domain, Expectation, Intent, Problem, TestCase};
use crate::engine::{Origin, Proposal};
use crate::language::steps::{Budget, DEFAULT_LIMIT};

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub passed: usize,
    pub failed: usize,
    /// One for each expectation that was not met, with its place in the file.
    pub failures: Vec<Problem>,
    /// The checks that no test ran, and the table rows that applied in none.
    pub unreached: Vec<Target>,
    /// The checks that ran, but that no test made fail.
    pub never_failed: Vec<Target>,
}

/// The start of the day of a time, in the domain's zone.
pub type StartOfDay<'a> = &'a dyn Fn(Time) -> Result<Time, String>;

pub fn run(domain: &Domain, start_of_day: StartOfDay) -> Result<Report, Problem> {
    let mut trial = Trial { empty: Sandbox::new(domain)?, start_of_day, coverage: Coverage::default() };
    let mut report = Report::default();
    for case in &domain.cases {
        let failures = trial.case(case).unwrap_or_else(|problem| vec![problem]);
        *(if failures.is_empty() { &mut report.passed } else { &mut report.failed }) += 1;
        let named = |mut problem: Problem| {
            problem.message = format!("{}: {}", case.name, problem.message);
            problem
        };
        report.failures.extend(failures.into_iter().map(named));
    }
    report.unreached = trial.coverage.unreached(domain);
    report.never_failed = trial.coverage.never_failed(domain);
    Ok(report)
}

struct Trial<'a> {
    empty: Sandbox,
    start_of_day: StartOfDay<'a>,
    coverage: Coverage,
}

impl Trial<'_> {
    /// It stops at the first proposal that comes out otherwise, since the rest would run on the wrong state.
    fn case(&mut self, case: &TestCase) -> Result<Vec<Problem>, Problem> {
        let mut sandbox = self.empty.clone();
        for step in &case.proposals {
            let problem = |message: String| Problem::at(&step.pointer, message);
            let intent =
                self.empty.domain().intent(&step.intent).ok_or_else(|| problem("there is no such intent".into()))?;
            let proposal = self.proposal(intent, step)?;
            let outcome = Budget::of(DEFAULT_LIMIT).run(|| sandbox.try_out(intent, &proposal));
            let outcome = outcome.map_err(|error| problem(error.to_string()))?;
            sandbox.reading(&outcome.draft).iter().for_each(|reading| self.coverage.add(reading));
            let unmet = |(expectation, pointer): &(Expectation, String)| {
                let problem = Problem::at(pointer, difference(expectation, intent, &outcome)?);
                Some(problem.on_key().suggesting(cause(&outcome)))
            };
            let failures: Vec<_> = step.expects.iter().filter_map(unmet).collect();
            if !failures.is_empty() {
                return Ok(failures);
            }
            sandbox.keep(&outcome);
        }
        Ok(Vec::new())
    }

    fn proposal(&self, intent: &Intent, step: &CaseProposal) -> Result<Proposal, Problem> {
        let problem = |key: &str, message: String| Problem::at(format!("{}/{key}", step.pointer), message).on_key();
        let origin = Origin {
            effect_id: step.id.clone(),
            user: Some(step.user.clone()),
            role: Some(step.role.clone()),
            at: step.at,
            parent: step.parent.clone(),
            ..Origin::default()
        };
        let params = intent.read_params(&step.params).map_err(|message| problem("params", message))?;
        let today = (self.start_of_day)(step.at).map_err(|message| problem("at", message))?;
        Ok(Proposal { origin, params, today, waiver: None })
    }
}

/// What was expected and what came; `None` if they agree.
fn difference(expectation: &Expectation, intent: &Intent, outcome: &Outcome) -> Option<String> {
    let check = |name: &Option<Name>| name.as_deref().unwrap_or("null").to_owned();
    let list = |names: &[Name]| format!("[{}]", names.join(", "));
    let (what, expected, found) = match expectation {
        Expectation::Status(status) => ("the status".into(), status.name().into(), outcome.status.name().into()),
        Expectation::FailedCheck(name) => ("`failedCheck`".into(), check(name), check(&outcome.failed_check)),
        Expectation::Reasons(names) => ("the reasons".into(), list(names), list(&outcome.reasons)),
        Expectation::Value(name, expected) => {
            let found = outcome.values.get(name.as_str()).unwrap_or(&Json::Null);
            // Read as the value's type, so that 1.5 is 1.50, and a time is the same in any offset.
            let typed = |json| Value::from_json(json, &intent.value(name)?.kind).ok();
            if typed(expected).is_some_and(|expected| Some(expected) == typed(found)) {
                return None;
            }
            (format!("the value `{name}`"), expected.to_string(), found.to_string())
        }
    };
    (expected != found).then(|| format!("expected {what} to be {expected}, but got {found}"))
}

/// Why a decision came out as it did, in a few words.
fn cause(outcome: &Outcome) -> Option<String> {
    let failed = outcome.failed_check.iter().map(|name| format!("`{name}` failed"));
    let error = outcome.errors.first().map(|(name, gap)| format!("in `{name}`, {gap}"));
    Some(failed.chain(error).collect::<Vec<_>>().join("; ")).filter(|words| !words.is_empty())
}
