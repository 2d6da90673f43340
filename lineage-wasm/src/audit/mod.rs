//! Plan, fetch, check: what a reader does to trust nothing that a server says.

mod client;
mod fallen;
#[cfg(feature = "fetch")]
mod fetch;
mod full;
mod page;
mod pages;
mod replayed;
mod survey;
mod transport;
mod tree;
mod views;

pub use client::{Client, Proved, Trust};
#[cfg(feature = "fetch")]
pub use fetch::Fetch;
pub use full::{Audit, Counts, Report, Skipped};
pub use page::Page;
pub use pages::spellings;
pub use transport::{Reply, Transport, Trouble, escape, query};
pub use tree::{TreeReport, check_tree};
pub use views::{MAX_HELD, MAX_VIEWERS};
