//! A person looks again: appeals, referrals, and the reviews that settle them.

mod case;
mod due;
mod records;

pub use case::{Case, is_same_proposal};
pub use due::due;
pub use records::{MAX_STATEMENT, Outcome, Refusal, check_statement};
