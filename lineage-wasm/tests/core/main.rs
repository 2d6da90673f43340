//! The core, driven through its public interface with no server.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod book;
mod erasure;
mod histories;
mod reviews;
mod scenarios;
mod transparency;
