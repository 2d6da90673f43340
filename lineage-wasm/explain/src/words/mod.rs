//! Words for people: each language's messages, and values as it writes them.
//!
//! The text is in `languages/`, as Fluent files. A native program holds every language. A page holds none until it is
//! given one, already parsed, so that neither the text nor the parser is part of its Wasm.

mod cells;
mod claims;
mod differences;
pub mod files;
mod language;
mod plural;
mod values;
mod wanted;

pub use language::Language;
use lineage_rules::domain::Localised;
pub use values::{PLAIN_UNIT, capitalised, humanised, isolated};
use wanted::Tag;

/// The language that every other falls back on.
pub const ENGLISH: &str = "en";

/// The messages of one language, for one reader.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    language: &'static Language,
    /// The reader's first choice. An author may have written in it, even if there are no messages in it.
    first_choice: Tag,
}

impl Words {
    /// From a language tag, or a list of them as in `Accept-Language`. English if none is installed.
    pub fn new(wanted: &str) -> Self {
        let wanted = wanted::in_order(wanted);
        let language = wanted.iter().find_map(|tag| tag.and_broader().find_map(Language::installed));
        Self {
            language: language.unwrap_or_else(Language::fallback),
            first_choice: wanted.first().copied().unwrap_or_default(),
        }
    }

    pub fn of(language: &'static Language) -> Self {
        Self { language, first_choice: Tag::default() }
    }

    /// The tag of the messages' language.
    pub fn language(self) -> &'static str {
        &self.language.tag
    }

    /// A list of tags from which [`Self::new`] makes these words again, such as `pt-br,en`.
    pub fn preference(self) -> String {
        match self.first_choice.as_str() {
            first if first.is_empty() || first.eq_ignore_ascii_case(self.language()) => self.language().into(),
            first => format!("{first},{}", self.language()),
        }
    }

    /// An author's text, in the language that suits this reader best.
    pub fn pick<T>(self, text: &Localised<T>) -> Option<&T> {
        text.get(&self.preference())
    }

    pub fn has(self, id: &str) -> bool {
        self.language.pattern(id).is_some()
    }

    pub fn text(self, id: &str) -> String {
        self.say(id, &[])
    }

    /// An unknown message reads as its id.
    pub fn say(self, id: &str, values: &[(&str, &str)]) -> String {
        let Some(pattern) = self.language.pattern(id) else { return id.into() };
        let mut text = String::new();
        self.language.fill(pattern, values, &mut text);
        text
    }

    /// A message that selects its plural on `$n` and prints `$count`.
    pub fn count(self, id: &str, n: u64, values: &[(&str, &str)]) -> String {
        self.say(id, &[values, &[("n", &n.to_string()), ("count", &self.number(n.into()))]].concat())
    }
}
