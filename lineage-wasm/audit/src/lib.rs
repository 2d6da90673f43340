//! Plan, fetch, check: what a reader does to trust nothing that a server says.

mod backtest;
mod client;
pub mod commit;
mod count;
mod fallen;
#[cfg(feature = "fetch")]
mod fetch;
mod full;
mod inspect;
mod page;
mod pages;
mod post_quantum;
mod ranges;
pub mod reads;
mod replayed;
mod settle;
mod subject;
mod survey;
mod sweeping;
mod tile_host;
mod tile_pass;
pub mod tiles;
mod transport;
mod tree;
mod views;
pub mod walk;
mod what_if;

pub use client::{Client, Proved};
pub use count::AuditedCount;
#[cfg(feature = "fetch")]
pub use fetch::Fetch;
pub use full::{Audit, Change, Counts, FaultProof, Monitor, Report, Round, Skipped};
pub use inspect::{EXPORT_VERSION, Excerpt, Inspection, Phase, Section};
pub use lineage_reader::{Backing, CheckError, Signed, Subject, Trust, open_earlier, receipt_of, spellings};
pub use page::Page;
pub use post_quantum::ML_DSA;
pub use ranges::{Piece, Ranges};
pub use settle::MAX_HELD;
pub use subject::subject_pairs;
pub use tile_host::TileHost;
pub use tile_pass::{Leaves, TilePass};
pub use transport::{Reply, Transport, escape, query};
pub use tree::{TreeReport, check_tree};
pub use views::MAX_VIEWERS;
pub use what_if::{WhatIfRecords, answer_what_if};
