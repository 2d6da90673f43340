//! Plan, fetch, check: what a reader does to trust nothing that a server says.

mod client;
mod fallen;
#[cfg(feature = "fetch")]
mod fetch;
mod page;
mod pages;
mod replayed;
mod transport;
mod views;

pub use client::{Client, Proved, Trust};
#[cfg(feature = "fetch")]
pub use fetch::Fetch;
pub use page::{GIVEN_KEY, Page};
pub use pages::spellings;
pub use transport::{Reply, Transport, Trouble, escape, query};
pub use views::{MAX_HELD, MAX_VIEWERS};
