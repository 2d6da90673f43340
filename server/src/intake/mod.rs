//! Ways in: request bodies, files and other systems' logs.

mod bodies;
mod import;
mod proposals;
mod requests;

pub use bodies::{ExecBody, RecordBody, ReverseBody, read_json};
pub use import::{Tally, import, json_lines};
pub use proposals::{ProposalLine, import_proposals};
pub use requests::{exec, record, recorder, undo};
