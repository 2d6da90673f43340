//! The core of Lineage. It has no IO, clock or randomness, so the server, the CLI and the browser all run it.
//!
//! Each module uses only those listed before it.

pub mod value;

pub mod log;

pub mod record;

pub mod rules;

pub mod domain;

pub mod access;

pub mod verify;

pub mod engine;

pub mod whatif;

pub mod review;

pub mod erasure;

pub mod words;

pub mod document;

pub mod report;

pub mod audit;

pub mod walk;

#[cfg(feature = "js")]
pub mod js;

/// Smaller than the default, and quicker with an audit's many small values.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
