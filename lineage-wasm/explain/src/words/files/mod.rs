//! Language files: those that ship, and an operator's, laid over them message by message.

mod fluent;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use fluent::{Message, variables};
use lineage_rules::language::suggest;

use super::language::Pattern;
use super::wanted::and_broader;
use super::{ENGLISH, Language};

/// Each file's language, name and text.
pub const SHIPPED: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

/// Who meets a message. The name of its English file says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Readers {
    Customers,
    /// `staff-*.ftl`
    Staff,
    /// `print*.ftl`: the documents that the server makes, for anyone.
    Print,
}

impl Readers {
    pub fn of_file(name: &str) -> Self {
        match name {
            _ if name.starts_with("staff-") => Self::Staff,
            _ if name.starts_with("print") => Self::Print,
            _ => Self::Customers,
        }
    }
}

/// What is wrong in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub line: usize,
    pub message: String,
}

/// What every translation of a message must keep to.
struct Original {
    readers: Readers,
    variables: BTreeSet<String>,
}

static ORIGINALS: LazyLock<BTreeMap<String, Original>> = LazyLock::new(|| {
    let mut originals = BTreeMap::new();
    for (_, name, text) in SHIPPED.iter().filter(|(language, ..)| *language == ENGLISH) {
        for Message { id, pattern, .. } in fluent::parse(text).unwrap_or_default() {
            let mut variables = variables(&pattern);
            // `Words::count` gives both.
            if variables.contains("n") || variables.contains("count") {
                variables.extend(["n".into(), "count".into()]);
            }
            originals.insert(id, Original { readers: Readers::of_file(name), variables });
        }
    }
    originals
});

type Messages = BTreeMap<String, Pattern>;

/// The messages that were written for each language, before any fallback.
#[derive(Default)]
pub struct Files {
    shipped: BTreeMap<String, Messages>,
    added: BTreeMap<String, Messages>,
}

impl Files {
    /// The tests prove that each of these files is sound.
    pub fn shipped() -> Self {
        let mut files = Self::default();
        for (language, _, text) in SHIPPED {
            let messages = fluent::parse(text).unwrap_or_default().into_iter();
            let own = files.shipped.entry((*language).into()).or_default();
            own.extend(messages.map(|message| (message.id, message.pattern)));
        }
        files
    }

    /// Lays an operator's file over the others. `language` is as [`language_tag`] gives it.
    ///
    /// A message that Lineage does not use is only warned of, so that one which a release drops stops no server.
    pub fn add(&mut self, language: &str, text: &str) -> Result<Vec<Problem>, Problem> {
        let own = self.added.entry(language.into()).or_default();
        let mut warnings = Vec::new();
        for Message { id, pattern, line } in fluent::parse(text)? {
            let Some(original) = ORIGINALS.get(&id) else {
                let nearest = suggest(&id, ORIGINALS.keys().map(String::as_str)).filter(|hint| hint.ends_with('?'));
                let hint = nearest.map(|hint| format!("; {hint}")).unwrap_or_default();
                warnings
                    .push(Problem { line, message: format!("no message is called `{id}`, so it is not used{hint}") });
                continue;
            };
            if let Some(unknown) = variables(&pattern).difference(&original.variables).next() {
                let known: Vec<_> = original.variables.iter().map(|name| format!("${name}")).collect();
                let known = if known.is_empty() { "none".into() } else { known.join(", ") };
                return Err(Problem { line, message: format!("`{id}` has no variable ${unknown}; it has {known}") });
            }
            if own.insert(id.clone(), pattern).is_some() {
                return Err(Problem { line, message: format!("`{id}` is given twice for this language") });
            }
        }
        Ok(warnings)
    }

    /// The languages that an operator added or reworded.
    pub fn added(&self) -> impl Iterator<Item = &str> {
        self.added.keys().map(String::as_str)
    }

    /// What was written for a tag or a broader one. The narrowest comes first, and the operator's before ours.
    fn written<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Messages> {
        and_broader(tag).flat_map(|tag| [self.added.get(tag), self.shipped.get(tag)]).flatten()
    }

    /// The ids of the messages that a customer of this language would meet in English.
    pub fn untranslated(&self, tag: &str) -> Vec<&'static str> {
        let met = ORIGINALS.iter().filter(|(_, original)| original.readers != Readers::Staff);
        let ids = met.map(|(id, _)| id.as_str());
        ids.filter(|id| !self.written(tag).any(|messages| messages.contains_key(*id))).collect()
    }

    pub fn language(&self, tag: &str) -> Language {
        let mut merged = BTreeMap::new();
        for (id, pattern) in self.written(tag).chain(self.written(ENGLISH)).flatten() {
            merged.entry(id).or_insert(pattern);
        }
        let messages = merged.into_iter().map(|(id, pattern)| (id.clone(), pattern.clone()));
        Language { tag: tag.into(), messages: messages.collect() }
    }

    pub fn languages(&self) -> Vec<Language> {
        let tags: BTreeSet<_> = self.shipped.keys().chain(self.added.keys()).collect();
        tags.into_iter().map(|tag| self.language(tag)).collect()
    }

    pub fn install(&self) {
        self.languages().into_iter().for_each(Language::install);
    }
}

impl Language {
    /// Only what the pages of `readers` need. Staff also meet all that customers do.
    pub fn for_readers(&self, readers: Readers) -> Self {
        let is_needed = |id: &String| ORIGINALS.get(id).is_some_and(|original| original.readers <= readers);
        let messages = self.messages.iter().filter(|(id, _)| is_needed(id));
        Self { tag: self.tag.clone(), messages: messages.cloned().collect() }
    }
}

/// `pt_br` as `pt-BR`. `None` unless it is a language with at most a script and a region.
#[cfg(not(target_arch = "wasm32"))]
pub fn language_tag(name: &str) -> Option<String> {
    let tag: unic_langid::LanguageIdentifier = name.parse().ok()?;
    let is_plain = !tag.language.is_empty() && tag.language.as_str().len() <= 3 && tag.variants().len() == 0;
    is_plain.then(|| tag.to_string())
}
