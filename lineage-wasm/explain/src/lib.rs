//! Decisions in words: sentences in each language, the one view model, and what HTML and PDF hold.
//!
//! Each module uses only those listed before it.

pub mod words;

pub mod document;

pub mod outcomes;

pub mod report;

pub mod rulebook;

pub mod spreadsheet;
