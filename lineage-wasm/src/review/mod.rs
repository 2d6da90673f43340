//! A person looks again: appeals, referrals, and the reviews that settle them.

mod case;
mod due;
mod records;

pub use case::Case;
pub use due::due;
pub use records::{MAX_STATEMENT, Outcome, Refusal, check_statement};
