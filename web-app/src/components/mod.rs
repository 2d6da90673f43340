//! A document in, DOM out. Nothing here knows the router or the page, so the widget draws with the same parts.
//!
//! Each is a function that returns an `AnyView`: erasing its type keeps the Wasm small and the build quick.

mod brand;
mod cascade;
mod case;
mod checks;
mod decision;
mod decision_page;
mod limit;
mod link_trouble;
mod marks;
mod setting;
mod staff;
mod state;
mod timeline;
mod value;
mod verdict;

pub use crate::backing;
pub use brand::{contact, letterhead};
pub use cascade::{branches, cascade, inferred_cascade};
pub use case::{case, due, events};
pub use decision::{account, details, paragraphs, standing, summary};
pub use decision_page::{Extras, decision_page};
pub use link_trouble::LinkTrouble;
pub use marks::{Icon, Tone, disclosure, facts, hash, icon, link, notice, now_badge, section, status};
pub use setting::{Links, Reach, Setting, counted, spoken};
pub use staff::{Colleagues, drawn_for, user};
pub use state::state;
pub use timeline::{OpenedDecision, lineage, timeline};
pub use value::{json, time, value};
pub use verdict::{checking, error, findings, verdict, verdict_line, with_verdict};
