//! Plan, fetch, check: what a reader does to trust nothing that a server says.

mod backing;
mod backtest;
mod client;
pub mod commit;
mod fallen;
#[cfg(feature = "fetch")]
mod fetch;
mod full;
mod inspect;
mod keys;
mod newer;
mod page;
mod pages;
#[cfg(not(target_arch = "wasm32"))]
mod post_quantum;
pub mod reads;
mod replayed;
mod settle;
mod subject;
mod survey;
mod tile_host;
pub mod tiles;
mod transport;
mod tree;
mod views;
pub mod walk;
mod what_if;

pub use backing::Backing;
pub use client::{Client, Proved, Trust};
#[cfg(feature = "fetch")]
pub use fetch::Fetch;
pub use full::{Audit, Change, Counts, FaultProof, Monitor, Report, Round, Skipped};
pub use inspect::{EXPORT_VERSION, Excerpt, Inspection, Phase, Section};
pub use keys::{Signed, open_earlier};
pub use page::Page;
pub use pages::spellings;
#[cfg(not(target_arch = "wasm32"))]
pub use post_quantum::ML_DSA;
pub use settle::MAX_HELD;
pub use subject::{Subject, receipt_of};
pub use tile_host::TileHost;
pub use transport::{CheckError, Reply, Transport, escape, query};
pub use tree::{TreeReport, check_tree};
pub use views::MAX_VIEWERS;
pub use what_if::{WhatIfRecords, answer_what_if};

/// Smaller than the default, and quicker with an audit's many small values.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
