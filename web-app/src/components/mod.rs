//! A document in, DOM out. Nothing here knows the router or the page, so the widget draws with the same parts.
//!
//! Each is a function that returns an `AnyView`: erasing its type keeps the Wasm small and the build quick.

mod cascade;
mod checks;
mod decision;
mod limit;
mod marks;
mod setting;
mod state;
mod timeline;
mod value;
mod verdict;

pub use cascade::{branches, cascade, inferred_cascade};
pub use decision::{account, details, paragraphs, summary};
pub use marks::{Icon, Tone, disclosure, facts, hash, icon, link, notice, section, status};
pub use setting::{Links, Setting, counted, spoken};
pub use state::state;
pub use timeline::{lineage, timeline};
pub use value::{json, time, value};
pub use verdict::{checking, error, findings, verdict, verdict_line};
