//! One language's messages, parsed, and the languages that this program holds.

use std::sync::{LazyLock, PoisonError, RwLock};

use serde::{Deserialize, Serialize};

use super::{ENGLISH, plural};

/// As JSON, this is what a page downloads.
#[derive(Debug, Serialize, Deserialize)]
pub struct Language {
    pub(super) tag: String,
    /// In the order of their ids, with every fallback filled in.
    pub(super) messages: Vec<(String, Pattern)>,
}

pub(super) type Pattern = Vec<Part>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Part {
    #[serde(rename = "t")]
    Text(String),
    #[serde(rename = "v")]
    Variable(String),
    /// A variable, and a pattern for each key. The default's key starts with [`DEFAULT`].
    #[serde(rename = "s")]
    Selection(String, Vec<(String, Pattern)>),
}

pub(super) const DEFAULT: char = '*';

static INSTALLED: LazyLock<RwLock<Vec<&'static Language>>> = LazyLock::new(|| RwLock::new(built_in()));

#[cfg(not(target_arch = "wasm32"))]
fn built_in() -> Vec<&'static Language> {
    super::files::Files::shipped().languages().into_iter().map(Language::leak).collect()
}

#[cfg(target_arch = "wasm32")]
fn built_in() -> Vec<&'static Language> {
    Vec::new()
}

/// Stands in until one is installed. Each message then reads as its id.
static NONE: Language = Language { tag: String::new(), messages: Vec::new() };

impl Language {
    /// A program holds a few languages, for as long as it runs.
    pub fn leak(self) -> &'static Self {
        Box::leak(Box::new(self))
    }

    /// Makes it one that [`super::Words::new`] can choose, in place of any with the same tag.
    pub fn install(self) {
        let mut installed = INSTALLED.write().unwrap_or_else(PoisonError::into_inner);
        match installed.iter_mut().find(|known| known.tag == self.tag) {
            Some(known) => *known = self.leak(),
            None => installed.push(self.leak()),
        }
    }

    pub fn all() -> Vec<&'static Self> {
        INSTALLED.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn tag(&self) -> &str {
        &self.tag
    }

    pub(super) fn installed(tag: &str) -> Option<&'static Self> {
        let installed = INSTALLED.read().unwrap_or_else(PoisonError::into_inner);
        installed.iter().copied().find(|language| language.tag.eq_ignore_ascii_case(tag))
    }

    /// English, or on a page that was given another language, that one.
    pub(super) fn fallback() -> &'static Self {
        Self::installed(ENGLISH).or_else(|| Self::all().pop()).unwrap_or(&NONE)
    }

    pub(super) fn pattern(&self, id: &str) -> Option<&Pattern> {
        let place = self.messages.binary_search_by(|(own, _)| own.as_str().cmp(id)).ok()?;
        Some(&self.messages[place].1)
    }

    /// As `fluent-bundle` would, which is 40 KB of Wasm. The tests hold this to it.
    pub(super) fn fill(&self, pattern: &Pattern, values: &[(&str, &str)], text: &mut String) {
        let value = |variable: &str| values.iter().rfind(|(name, _)| *name == variable).map(|(_, value)| *value);
        for part in pattern {
            match part {
                Part::Text(words) => text.push_str(words),
                Part::Variable(name) => text.push_str(value(name).unwrap_or("?")),
                Part::Selection(name, variants) => {
                    let given = value(name).unwrap_or_default();
                    let chosen = variants.iter().find(|(key, _)| self.selects(given, key.trim_start_matches(DEFAULT)));
                    if let Some((_, pattern)) = chosen.or(variants.iter().find(|(key, _)| key.starts_with(DEFAULT))) {
                        self.fill(pattern, values, text);
                    }
                }
            }
        }
    }

    fn selects(&self, given: &str, key: &str) -> bool {
        let is_category = |n| plural::CATEGORIES.contains(&key) && plural::category(&self.tag, n) == key;
        given == key || given.parse().is_ok_and(is_category)
    }
}
