//! Ways in: request bodies, files and other systems' logs.

mod about;
mod bodies;
pub mod cases;
mod confirm;
pub mod dmn;
pub mod fold;
pub mod grounds;
pub mod holds;
mod import;
mod lines;
pub mod links;
pub mod mcp;
mod mirror;
pub mod opa;
mod open;
pub mod people;
pub mod person;
mod proposals;
mod requests;
pub mod rules;
mod scan;
pub mod table;
pub mod text;

pub use bodies::{
    ExecBody, Person, RecordBodies, RecordBody, ReverseBody, check_values, read_json, read_object, read_value,
};
pub use confirm::confirm;
pub use import::{Import, Importable, Tally};
pub use mirror::Mirror;
pub use open::{Tokens, open_domain};
pub use proposals::{ProposalLine, import_proposals};
pub use requests::{dry_run, exec, record_all, recorder, undo};
