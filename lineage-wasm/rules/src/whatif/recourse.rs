//! Recourse: the nearest values of the adjustable parameters that would have done better.
//!
//! It runs the judge on the reader's own sheet. A comparison with a value that they lack has no result there, so no
//! search can close in on it. An intent may let the server search through its secrets too (`through_secrets`).

use lineage_proof::record::Status;
use lineage_proof::value::{Day, Decimal, Name, Time, Value, number, sort_by_key};
use serde::Serialize;

use super::turns::{Signature, Turns};
use crate::domain::{Param, Test, values_named};
use crate::engine::{Facts, Judgement, Reading, Sheet, judge};
use crate::language::steps::{self, Budget};
use crate::language::{Expr, Root, arithmetic};

/// How many parameters may move together.
const MAX_MOVED: usize = 3;
/// How many values of one parameter are tried as the start of a joint move.
const MAX_STARTS: usize = 4;
/// How many values beside turning points are tried for one parameter, and how many more if cells name it.
const MAX_FOUND: usize = 64;
const MAX_BOUNDS: usize = 128;
/// What one search may spend. No flag sets it, so that a server and a browser find the same.
const MAX_STEPS: u64 = 10_000_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Recourse {
    pub changes: Vec<Adjustment>,
    /// The checks that would still fail.
    pub unresolved: Vec<Name>,
    /// The checks that this reader could not run with the changes. One that had failed is unresolved too.
    pub not_rerun: Vec<Name>,
    /// The parameters that an outside model would have to compute again.
    pub needs_scoring: Vec<Name>,
    /// The server found it with rules that this reader lacks, so it is the server's word.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_server: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Adjustment {
    pub param: Name,
    pub value: Value,
}

impl Recourse {
    /// `None` unless the decision was rejected, and the search ended within its budget.
    pub fn of(reading: &Reading) -> Option<Self> {
        if reading.plan.status(&reading.sheet.marks) != Status::Rejected {
            return None;
        }
        Budget::of(MAX_STEPS).run(|| Search::new(reading).run()).ok()
    }
}

/// Fewest failures, then fewest parameters moved, then nearest, then lowest.
type Rank = (usize, usize, Decimal, Vec<i128>);

struct Search<'a> {
    reading: &'a Reading<'a>,
    failures: Vec<Name>,
    turns: Turns<'a>,
    best: Option<(Rank, Vec<Value>)>,
}

/// A number, a time or a date as a count of its smallest steps.
fn to_steps(value: &Value, places: u32) -> Option<i128> {
    match value {
        Value::Number(n) => {
            arithmetic::multiply(*n, 10u64.pow(places).into()).ok().map(|scaled| scaled.floor().mantissa())
        }
        Value::Time(time) => Some(time.seconds().into()),
        Value::Date(day) => Some(day.number().into()),
        _ => None,
    }
}

fn from_steps(steps: i128, like: &Value, places: u32) -> Option<Value> {
    match like {
        Value::Time(_) => Time::from_nanos(steps.checked_mul(1_000_000_000)?).map(Value::Time),
        Value::Date(_) => Day::from_number(steps.try_into().ok()?).map(Value::Date),
        _ => number::from_parts(steps, places).map(Value::Number),
    }
}

impl<'a> Search<'a> {
    fn new(reading: &'a Reading<'a>) -> Self {
        Self { reading, failures: reading.plan.failures(&reading.sheet.marks), turns: Turns::of(reading), best: None }
    }

    fn original(&self) -> &'a [Value] {
        &self.reading.sheet.inputs.params
    }

    /// Judges with other parameters. `read` also gets, for each named value, whether it may have changed.
    fn with<T>(&self, params: &[Value], read: impl FnOnce(Facts, Judgement, Vec<bool>) -> T) -> T {
        let reading = self.reading;
        let sealed = Facts { writes: &reading.judgement.writes, ..Facts::new(reading.plan, &reading.sheet) };
        let mut sheet: Sheet = reading.sheet.clone();
        sheet.inputs.params = params.to_vec();
        let moved = sheet.move_values(reading.intent, &sealed, None);
        let facts = Facts { sealed_under: Some(&sealed), ..Facts::new(reading.plan, &sheet) };
        read(facts, judge(reading.intent, facts, false), moved)
    }

    fn signature(&self, params: &[Value]) -> Signature {
        self.with(params, |facts, judgement, _| self.turns.signature(facts, &judgement))
    }

    /// The values of one parameter next to where some comparison turns, nearest first.
    fn candidates(&self, params: &[Value], position: usize, param: &Param) -> Vec<Value> {
        let current = &params[position];
        let Some(centre) = to_steps(current, param.places) else { return self.choices(current, position) };
        let at = |steps: i128| {
            let mut moved = params.to_vec();
            moved[position] = from_steps(steps, current, param.places)?;
            Some((steps, self.signature(&moved)))
        };
        let mut bounds: Vec<_> =
            self.turns.bounds(position).filter_map(|bound| to_steps(bound, param.places)).collect();
        sort_by_key(&mut bounds, |steps| ((steps - centre).abs(), *steps));
        bounds.dedup();
        bounds.truncate(MAX_BOUNDS);
        let limit = MAX_FOUND + 2 * bounds.len();
        let beside_bounds = bounds.into_iter().flat_map(|steps| [steps - 1, steps, steps + 1]);
        let reach =
            (0..24).map(|power| 1i128 << (2 * power)).flat_map(|distance| [centre - distance, centre + distance]);
        let mut points: Vec<_> = reach.chain([centre, -1, 0, 1]).chain(beside_bounds).collect();
        sort_by_key(&mut points, |steps| *steps);
        points.dedup();
        let points: Vec<_> = points.into_iter().filter_map(at).collect();
        let (mut spans, mut found): (Vec<_>, _) =
            (points.windows(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(), Vec::new());
        while let Some((low, high)) = spans.pop().filter(|_| found.len() < limit) {
            if low.1 == high.1 {
                continue;
            }
            match at(low.0.midpoint(high.0)).filter(|_| high.0 - low.0 > 1) {
                Some(middle) => spans.extend([(low, middle.clone()), (middle, high)]),
                None => found.extend([low.0, high.0]),
            }
        }
        found.extend(self.turns.listed().iter().filter_map(|value| to_steps(value, param.places)));
        sort_by_key(&mut found, |steps| ((steps - centre).abs(), *steps));
        found.dedup();
        found
            .into_iter()
            .filter_map(|steps| from_steps(steps, current, param.places))
            .filter(|value| value != current)
            .collect()
    }

    fn choices(&self, current: &Value, position: usize) -> Vec<Value> {
        match current {
            Value::Bool(flag) => vec![Value::Bool(!flag)],
            Value::Text(_) => {
                let named =
                    self.turns.listed().into_iter().chain(self.turns.bounds(position).take(MAX_BOUNDS).cloned());
                named.filter(|value| value.as_text().is_some() && value != current).collect()
            }
            _ => Vec::new(),
        }
    }

    /// How many checks still fail; `None` if a new one does.
    fn consider(&mut self, params: &[Value]) -> Option<usize> {
        let failing = self.with(params, |facts, judgement, _| facts.plan.failures(&judgement.marks));
        if failing.iter().any(|name| !self.failures.contains(name)) {
            return None;
        }
        let moved: Vec<_> = params
            .iter()
            .zip(self.original())
            .zip(&self.reading.intent.params)
            .filter(|((new, old), _)| new != old)
            .collect();
        let steps = |value, param: &Param| to_steps(value, param.places).unwrap_or(0);
        let distance = moved.iter().map(|((new, old), param)| {
            let span = number::from_parts((steps(new, param) - steps(old, param)).abs().max(1), 0)?;
            span.checked_div(number::from_parts(steps(old, param).abs().max(1), 0)?)
        });
        let distance = distance.fold(Decimal::ZERO, |sum, one| sum.saturating_add(one.unwrap_or(Decimal::MAX)));
        let rank =
            (failing.len(), moved.len(), distance, moved.iter().map(|((new, _), param)| steps(new, param)).collect());
        if failing.len() < self.failures.len() && self.best.as_ref().is_none_or(|(best, _)| rank < *best) {
            self.best = Some((rank, params.to_vec()));
        }
        Some(failing.len())
    }

    fn run(mut self) -> Recourse {
        let reading = self.reading;
        let movable = reading
            .intent
            .params
            .iter()
            .enumerate()
            .filter(|(at, param)| param.adjustable && !self.original()[*at].is_hidden());
        let movable: Vec<_> = movable.filter(|_| reading.sheet.was_read(reading.plan)).collect();
        let mut starts = vec![self.original().to_vec()];
        for _ in 0..MAX_MOVED.min(movable.len()) {
            let mut next = Vec::new();
            for (start, (position, param)) in
                starts.iter().flat_map(|start| movable.iter().map(move |one| (start, one)))
            {
                if start[*position] != self.original()[*position] || steps::have_run_out() {
                    continue;
                }
                let tried = self.candidates(start, *position, param).into_iter().filter_map(|value| {
                    let mut params = start.clone();
                    params[*position] = value;
                    Some((self.consider(&params)?, params))
                });
                let mut tried: Vec<_> = tried.collect();
                // The farthest value that breaks nothing leaves the most room for the next parameter.
                let farthest = tried.last().cloned();
                sort_by_key(&mut tried, |(failing, _)| *failing);
                next.extend(tried.into_iter().take(MAX_STARTS - 1).chain(farthest).map(|(_, params)| params));
            }
            if self.best.as_ref().is_some_and(|(rank, _)| rank.0 == 0) {
                break;
            }
            next.truncate(MAX_STARTS * MAX_STARTS);
            starts = next;
        }
        self.best.as_ref().map_or_else(
            || Recourse { unresolved: self.failures.clone(), ..Recourse::default() },
            |(_, params)| self.report(params),
        )
    }

    fn report(&self, params: &[Value]) -> Recourse {
        let (intent, plan) = (self.reading.intent, self.reading.plan);
        let moved: Vec<usize> = (0..params.len()).filter(|at| params[*at] != self.original()[*at]).collect();
        let changes: Vec<_> = moved
            .iter()
            .map(|at| Adjustment { param: intent.params[*at].field.name.clone(), value: params[*at].clone() })
            .collect();
        let (judgement, moved_values) = self.with(params, |_, judgement, moved_values| (judgement, moved_values));
        let uses_moved = |expr: &Expr| {
            expr.paths().any(|path| matches!(path.root, Root::Param(at) if moved.contains(&at)))
                || values_named(expr).into_iter().any(|position| moved_values[position])
        };
        let in_doubt = |step: &usize| match &plan.steps[*step].test {
            Test::Check(_) => self.reading.shown_rule(*step).is_none_or(|rule| uses_moved(&rule.expr)),
            Test::Invariant(_) => true,
            _ => false,
        };
        let mut not_rerun: Vec<_> =
            judgement.as_stated().filter(in_doubt).map(|step| plan.steps[step].name.clone()).collect();
        not_rerun.extend(plan.grant.iter().filter(|grant| uses_moved(&grant.filter.expr)).map(|_| Name::from("grant")));
        not_rerun.dedup();
        let scored =
            intent.params.iter().filter(|param| changes.iter().any(|change| param.from.contains(&change.param)));
        Recourse {
            needs_scoring: scored.map(|param| param.field.name.clone()).collect(),
            changes,
            unresolved: plan.failures(&judgement.marks),
            not_rerun,
            by_server: false,
        }
    }
}
