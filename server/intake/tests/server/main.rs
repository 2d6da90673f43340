//! The server's libraries over a real SQLite store, with no binary and no HTTP.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod auth;
mod broker;
mod intake;
mod read;
