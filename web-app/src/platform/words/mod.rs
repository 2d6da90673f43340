//! The pages' own words, in the reader's language.

use std::cell::Cell;

use lineage_explain::words::{Messages, Words};

static PAGES: Messages = Messages { en: include_str!("en.ftl"), de: include_str!("de.ftl") };

thread_local! {
    static CHOSEN: Cell<Words> = Cell::new(Words::new(&super::browser::language()));
}

/// Replaces the browser's choice.
pub fn choose(language: &str) {
    CHOSEN.set(Words::new(language));
}

pub fn words() -> Words {
    CHOSEN.get().using(&PAGES)
}

pub fn text(id: &str) -> String {
    words().text(id)
}

/// A message with one value, `$a`.
pub fn about(id: &str, value: &str) -> String {
    words().say(id, &[("a", value)])
}
