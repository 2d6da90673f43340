//! What a reader checks of a bundle or an evidence file, with no rule and no IO: every claim but Replayed.
//!
//! It calls `lineage-proof`'s checks in order, and words what they find. `lineage-audit` adds the fetching and the rules.

mod answer;
mod backing;
mod error;
mod file;
mod keys;
mod newer;
mod received;
mod records;
mod subject;
mod trust;

pub use answer::{Answer, Expected, check_file};
pub use backing::Backing;
pub use error::CheckError;
pub use file::OpenedFile;
pub use keys::{Signed, open_earlier};
pub use newer::{FRESH, staleness};
pub use received::Received;
pub use records::{Records, counted, swept_claims, unknown_entry};
pub use subject::{Subject, receipt_of, spellings};
pub use trust::Trust;

/// Smaller than the default, and quicker with an audit's many small values.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
