//! Provenance walks: from a result, an entry or a name to all that stands behind it, with every step checked.

mod call;
mod decision;
mod entry;
mod follow;
mod graph;
mod mirror;
mod outside;
mod pasted;
mod payload;
mod references;
mod report;
mod shapes;
mod short;
mod source;
mod summary;
mod target;
mod tie;
mod walker;
pub mod wire;

pub use graph::{Edge, Node};
pub use mirror::{Step, next_commit};
pub use outside::{Confirmation, Outside, OutsideCheck, OutsideResult};
pub use pasted::RECEIPT_KEY;
pub use payload::{Form, Payload};
pub use references::{Reference, Via};
pub use report::{Answer, Walk, WalkLink};
pub use short::ShortHash;
pub use source::WalkSource;
pub use target::{Receipt, Target, spellings};
pub use walker::{DEFAULT_LIMIT, Walker};
