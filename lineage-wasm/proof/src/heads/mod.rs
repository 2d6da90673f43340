//! The index of heads: for each record, whether anything follows it.
//!
//! A link points backwards, so links alone cannot show that a row's last record was not left out. Here each record of
//! a domain has a [`Cell`], each domain a tree of its cells, and a [`Revision`] holds a root over those trees. Revisions
//! are the leaves of a second log. A page proves a cell into the last of them, and a full audit derives them all.

mod carried;
mod cell;
mod domains;
mod effects;
mod memory;
mod revision;
pub mod tree;

pub use carried::{CarriedRevision, CellProof, PageProof, Revisions};
pub use cell::Cell;
pub use domains::{Branch, DomainHead, root_of_domains};
pub use effects::{Effects, IdHash};
pub use memory::MemoryCells;
pub use revision::Revision;

/// The revisions are in the log `ORIGIN/index`.
pub const LOG: &str = "index";
