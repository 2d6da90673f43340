//! Counts the work of running rules, so that a limit is a fact about a request and not about a machine.
//!
//! Evaluation calls [`spend`] as it goes. Outside [`Budget::run`] that never fails, which is how an audit replays any
//! record that was ever logged. Inside, it fails once the budget is used up, and `run` then throws the answer away: no
//! verdict is ever made of running out.
//!
//! The count belongs to the thread, because evaluation never waits, and is reached through too many callers to be
//! handed down.

use std::cell::{Cell, RefCell};

use lineage_proof::value::{Gap, Row, Value};

/// What one decision may spend, unless the operator says otherwise.
pub const DEFAULT_LIMIT: u64 = 2_000_000;
/// Finding a row by its id, or a group by its key. An operator or a name in a rule costs 1.
pub const LOOKUP: u64 = 50;
/// Taking one more row from a scan.
pub const ROW: u64 = 10;
const BYTES_PER_STEP: usize = 64;

thread_local! {
    /// `None` once a budget is used up.
    static LEFT: Cell<Option<u64>> = const { Cell::new(Some(u64::MAX)) };
    static CULPRIT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Call it before work whose cost is not constant, and pass its error on.
pub fn spend(steps: u64) -> Result<(), Gap> {
    let left = LEFT.get().and_then(|left| left.checked_sub(steps));
    LEFT.set(left);
    left.map(drop).ok_or(Gap::Overflow)
}

/// How many more steps may be spent.
pub fn left() -> u64 {
    LEFT.get().unwrap_or(0)
}

pub fn have_run_out() -> bool {
    LEFT.get().is_none()
}

/// Says what has just run, in case that was what ran out. The first to be named is the culprit.
pub fn blame(culprit: impl FnOnce() -> String) {
    if have_run_out() {
        CULPRIT.with_borrow_mut(|named| _ = named.get_or_insert_with(culprit));
    }
}

/// What it costs to copy, compare or search a value, beyond the one step of the operator.
pub fn weight(value: &Value) -> u64 {
    match value {
        Value::Text(text) | Value::Json(text) => (text.len() / BYTES_PER_STEP) as u64,
        Value::List(items) => items.iter().map(|item| 1 + weight(item)).sum(),
        Value::Record(members) => members.iter().map(|(_, member)| 1 + weight(member)).sum(),
        _ => 0,
    }
}

/// What it costs to take this row from a scan.
pub fn weight_of_row(row: &Row) -> u64 {
    ROW + row.fields.iter().map(|(_, value)| weight(value)).sum::<u64>()
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} needs more than {limit} steps, which is the limit", culprit.as_deref().unwrap_or("this"))]
pub struct OutOfSteps {
    pub limit: u64,
    /// Such as "the rule `no_twins` of `audit_stock`".
    pub culprit: Option<String>,
}

/// The steps that one request may spend, over any number of runs.
#[derive(Debug)]
pub struct Budget {
    limit: u64,
    left: Cell<u64>,
}

impl Budget {
    pub fn of(limit: u64) -> Self {
        Self { limit, left: Cell::new(limit) }
    }

    /// For counting only.
    pub fn unlimited() -> Self {
        Self::of(u64::MAX)
    }

    pub fn spent(&self) -> u64 {
        self.limit - self.left.get()
    }

    pub fn is_used_up(&self) -> bool {
        self.left.get() == 0
    }

    /// `work` must change nothing that outlives it, since what it computes after running out is wrong.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, OutOfSteps> {
        let _outer = Outer(LEFT.replace(Some(self.left.get())));
        let answer = work();
        self.left.set(left());
        if have_run_out() { Err(OutOfSteps { limit: self.limit, culprit: CULPRIT.take() }) } else { Ok(answer) }
    }
}

/// Puts the enclosing count back, even after a panic, since a server's threads are used again.
struct Outer(Option<u64>);

impl Drop for Outer {
    fn drop(&mut self) {
        LEFT.set(self.0);
    }
}
