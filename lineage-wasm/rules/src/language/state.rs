//! The state as rules read it.

use std::sync::Arc;

use lineage_proof::value::{Gap, Life, Name, Row, RowKey, Value};

use super::index::Lookup;
use super::running::{Kept, RunningTotal};
use super::{Aggregate, Bound, Env, Inputs, steps};

/// The rows of one domain. A store that cannot read answers as if empty, and reports that before its answer is used.
pub trait State {
    /// The row, in whatever life it is.
    fn row(&self, key: &RowKey) -> Option<Arc<Row>>;

    /// At least the rows of `entity` that `lookup` matches, in any order and any life. Callers test each again.
    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>>;

    /// The running total of `lookup`'s group, with at least its `first` earliest rows. `None` sends the caller to a scan.
    fn kept(&self, _total: &Arc<RunningTotal>, _lookup: &Lookup, _first: usize) -> Option<Kept> {
        None
    }

    /// Whether the decision is confirmed and not reversed.
    fn stands(&self, effect_id: &Name) -> bool;
}

/// Evaluates on a state.
#[derive(Clone, Copy)]
pub struct Live<'a> {
    pub state: &'a dyn State,
    pub inputs: &'a Inputs,
    /// Whether a dot reaches a removed row's last values, as it does in a role's `rows`.
    pub reaches_removed: bool,
}

impl<'a> Live<'a> {
    pub fn new(state: &'a dyn State, inputs: &'a Inputs) -> Self {
        Self { state, inputs, reaches_removed: false }
    }
}

impl Env for Live<'_> {
    fn inputs(&self) -> &Inputs {
        self.inputs
    }

    fn field(&self, entity: &Name, id: &Name, field: &Name) -> Result<Value, Gap> {
        steps::spend(steps::LOOKUP)?;
        let row = self.state.row(&RowKey { entity: entity.clone(), id: id.clone() });
        let row = row.filter(|row| row.is_live() || (self.reaches_removed && row.life == Life::Removed));
        row.ok_or(Gap::MissingRow)?.get(field).clone().known()
    }

    fn total(&self, aggregate: &Aggregate, bound: &[Bound]) -> Result<Value, Gap> {
        self.tally_listing(aggregate, bound, 0).map(|tally| tally.value)
    }
}
