//! The fold, and the six stages of deciding.
//!
//! Deciding has two halves. `observe` reads from the state all that the rules could need, onto a [`Sheet`]. `judge`
//! gives the verdict from the sheet alone. The sheet is what gets sealed, so an explanation, a reader's replay and a
//! recourse run the same `judge` on the same values.

mod always;
mod blame;
mod decide;
mod effects;
mod facts;
mod fold;
mod judge;
mod keys;
mod lost;
mod memory;
mod observe;
mod proposal;
mod reading;
mod reasons;
mod recorded;
mod repeat;
mod sheet;
mod unfold;
mod values;

pub use decide::decide;
pub use effects::{Change, Write};
pub use facts::{Facts, Overrides};
pub(crate) use fold::apply;
pub use fold::{StateMut, fold, fold_row, fold_rows, link};
pub use judge::{Judgement, judge};
pub use keys::{Key, Need, Side, Tracked, postings};
pub use memory::MemoryState;
pub use proposal::{Origin, Proposal, Waiver, check_id};
pub use reading::Reading;
pub use reasons::Reason;
pub use recorded::{RecordedRow, Recording};
pub use sheet::{Mark, Sheet};
pub use unfold::unfold_row;

/// Room that is made at once for a new row's fields. Growing by steps would take a thirtieth of an audit.
const USUAL_FIELDS: usize = 8;
