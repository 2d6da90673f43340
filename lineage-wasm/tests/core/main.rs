//! The core, driven through its public interface with no server.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod access;
mod attempts;
mod audits;
mod backtests;
mod book;
mod cases;
mod domain_files;
mod erased_values;
mod erasure;
mod evidence;
mod explanations;
mod fuzz;
mod histories;
mod indexer;
mod languages;
mod law;
mod lies;
mod policies;
mod recourse;
mod relay;
mod reviews;
mod rulebooks;
mod rules;
mod sample;
mod scenarios;
mod schedules;
mod standing;
mod succession;
mod transparency;
mod trials;
mod vectors;
mod verifier;
mod witnesses;
mod words;
mod work;
