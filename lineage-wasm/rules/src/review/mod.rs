//! A person looks again: appeals and referrals, the work on them, and the reviews that settle them.

mod assignment;
mod case;
mod correction;
mod due;
mod messages;
mod records;
mod refusal;

pub use case::{Case, is_overturn};
pub use correction::{Correction, is_same_proposal};
pub use due::due;
pub use messages::{MAX_FILE, MAX_FILES, MAX_FILES_TOGETHER, Message, Upload};
pub use records::{MAX_STATEMENT, Outcome, check_statement};
pub use refusal::Refusal;
