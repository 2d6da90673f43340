//! The core, driven through its public interface with no server.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod book;
mod erasure;
mod explanations;
mod histories;
mod recourse;
mod reviews;
mod sample;
mod scenarios;
mod transparency;
mod words;
