//! The log as a server holds it: its store, the one append path, and what each reader may read.
//!
//! Each module uses only those listed before it.

pub mod error;

pub mod store;

mod ledger;

pub mod auth;

pub mod tokens;

pub mod users;

mod link_life;

pub mod brand;

pub mod read;

pub mod webhooks;

pub use ledger::*;
