//! The words of the view that is being drawn. Two widgets on one page each have their own.

use leptos::prelude::{provide_context, use_context};
use lineage_explain::words::Words;

/// For the calling view, and all that it holds.
pub fn provide(words: Words) {
    provide_context(words);
}

/// A future belongs to no view, so call this before spawning one, and move the words into it.
pub fn words() -> Words {
    use_context().unwrap_or_else(|| Words::new(&super::browser::language()))
}

pub fn text(id: &str) -> String {
    words().text(id)
}

/// A message with one value, `$a`.
pub fn about(id: &str, value: &str) -> String {
    words().say(id, &[("a", value)])
}
