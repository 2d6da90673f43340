//! A domain: entities, roles, intents and invariants, and the versions of it that a log holds.

mod calendar;
mod cases;
#[cfg(feature = "yaml")]
mod csv;
mod evolution;
mod flow;
mod hazards;
mod lint;
mod model;
mod plan;
mod problem;
mod read;
mod schedule;
mod secrets;
mod text;
mod values;
mod versions;
mod ways;
#[cfg(feature = "yaml")]
mod yaml;

pub use calendar::{Calendar, Retention, Term};
pub use cases::{CaseProposal, Expectation, TestCase};
pub use hazards::{ErasedFields, FailingRule};
pub use lint::CLOCK_CHANGE;
pub use model::{
    Check, Controller, Cost, Domain, Effect, Entity, Field, Grant, Intent, Invariant, InvariantTest, Irreversible,
    Param, Role, Rows, Sees,
};
pub use plan::{Plan, Slot, Source, Step, Test, Total};
pub use problem::Problem;
pub use schedule::Schedule;
pub use text::{Localised, Piece, Template, Text};
pub use values::{Factor, Formula, NamedValue, Scale, Scorecard, values_named};
pub use versions::{Version, Versions};
pub use ways::Way;
#[cfg(feature = "yaml")]
pub use yaml::{Beside, DomainFile, MAX_FILE};
