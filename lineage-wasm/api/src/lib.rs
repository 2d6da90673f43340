//! What passes between the server and its clients: the app, the command line and the audit.
//!
//! The server's OpenAPI description is derived from these types, so their comments are its descriptions. Fields are
//! written in the order in which they are declared. Nothing here is checked: a reply is the server's word.

pub mod access;
mod brand;
mod cases;
mod count;
mod decisions;
mod error;
mod pages;
pub mod parameter;
mod people;
mod person;
pub mod reads;
mod retention;
mod rules;
mod sealed;
mod session;
mod url;
pub mod webhooks;
pub mod world;

pub use brand::{Accent, Brand, Shades};
pub use cases::{AssignBody, AttachmentBody, CorrectBody, MessageBody};
pub use count::CountProgress;
pub use decisions::{
    DecisionReply, MinimalReply, MinimalResult, MinimalResults, Receipt, RecordReply, RecordResult, StateReply,
};
pub use error::{Damage, ErrorDetail, ErrorReply};
pub use pages::{Bin, PagePath};
pub use people::{AppealBody, Appellant, Id, ReviewBody, ReviewConflict, ReviewReply, ReviewSummary, ReviewedRecord};
pub use person::{
    ErasePersonBody, ErasedSummary, ErasureSummary, MatchedValue, PersonInDomain, PersonReply, SearchBody, SearchHit,
    SearchReply,
};
pub use retention::{HoldBody, HoldView, Holds, ReleaseBody, ReleaseReply, Wait, WaitCause, WaitingErasure};
pub use rules::{RulesBody, RulesReply};
pub use sealed::NeedsBody;
pub use session::{Colleague, ExportedDomain, LogInfo, Session, SessionDomain, SessionReader, SessionRole};
pub use url::{escape, query};

/// Writing JSON fails only for a map whose keys are not text, and no request or reply holds one.
pub fn to_json(message: &impl serde::Serialize) -> String {
    serde_json::to_string(message).unwrap_or_default()
}
