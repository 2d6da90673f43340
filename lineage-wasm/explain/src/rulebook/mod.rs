//! A version of a domain in words, and what changed from one version to the next.

mod changes;
mod intents;
mod roles;
mod tables;

pub use changes::{Change, Changed};
use lineage_proof::value::Name;
use lineage_rules::domain::{Domain, Field, Piece, Template};

use crate::words::{Words, capitalised};

#[derive(Clone, Debug)]
pub struct Rulebook {
    /// One for each intent, then those that hold for the whole domain.
    pub chapters: Vec<Chapter>,
    /// Whether there is a secret that this reader is not shown.
    pub withholds: bool,
}

#[derive(Clone, Debug)]
pub struct Chapter {
    /// The intent that it describes, if it describes one.
    pub intent: Option<Name>,
    pub title: String,
    pub sentences: Vec<String>,
    /// None is empty.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub topic: Topic,
    pub title: String,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Checks,
    Values,
    Effects,
    Parameters,
    Tables,
    Constants,
    Invariants,
    Roles,
}

/// One check, value, table or the like.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// It tells the entry from the others of its part, in every version.
    pub name: Name,
    pub title: String,
    pub secret: bool,
    pub sentences: Vec<String>,
    /// Its expressions as their author wrote them.
    pub sources: Vec<String>,
    pub grid: Option<Grid>,
}

/// A decision table or a scorecard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    pub headings: Vec<String>,
    /// How many of the columns are tested. The rest are results.
    pub inputs: usize,
    pub rows: Vec<Vec<String>>,
}

impl Topic {
    pub fn name(self) -> &'static str {
        match self {
            Self::Checks => "checks",
            Self::Values => "values",
            Self::Effects => "effects",
            Self::Parameters => "parameters",
            Self::Tables => "tables",
            Self::Constants => "constants",
            Self::Invariants => "invariants",
            Self::Roles => "roles",
        }
    }
}

/// Puts one version into words for one reader.
#[derive(Clone, Copy)]
struct Writer<'a> {
    domain: &'a Domain,
    shows_secrets: bool,
    words: Words,
}

impl Rulebook {
    /// Unless `shows_secrets`, it leaves out any secret that `domain` holds.
    pub fn of(domain: &Domain, shows_secrets: bool, language: &str) -> Self {
        let domain = if shows_secrets { domain } else { domain.public() };
        let writer = Writer { domain, shows_secrets, words: Words::new(language) };
        let mut chapters: Vec<_> = domain.intents.iter().map(|intent| writer.intent(intent)).collect();
        let shared = [
            (Topic::Tables, domain.tables.iter().map(|table| writer.table(table)).collect()),
            (Topic::Constants, domain.constants.iter().map(|constant| writer.constant(constant)).collect()),
            (Topic::Invariants, domain.invariants.iter().map(|invariant| writer.invariant(invariant)).collect()),
            (Topic::Roles, domain.roles.iter().map(|role| writer.role(role)).collect()),
        ];
        for part in writer.parts(shared) {
            chapters.push(Chapter {
                intent: None,
                title: part.title.clone(),
                sentences: Vec::new(),
                parts: vec![part],
            });
        }
        let has_secret = chapters.iter().flat_map(|it| &it.parts).flat_map(|it| &it.entries).any(|entry| entry.secret);
        Self { chapters, withholds: has_secret && !shows_secrets }
    }
}

impl Writer<'_> {
    fn say(self, id: &str, a: &str) -> String {
        self.say_both(id, a, "")
    }

    fn say_both(self, id: &str, a: &str, b: &str) -> String {
        self.words.say(&format!("rulebook-{id}"), &[("a", a), ("b", b)])
    }

    fn text(self, id: &str) -> String {
        self.say(id, "")
    }

    /// The message of each flag that is set.
    fn flagged<const N: usize>(self, flags: [(bool, &'static str); N]) -> impl Iterator<Item = String> {
        flags.into_iter().filter(|(is_set, _)| *is_set).map(move |(_, id)| self.text(id))
    }

    fn parts(self, topics: [(Topic, Vec<Entry>); 4]) -> Vec<Part> {
        let filled = topics.into_iter().filter(|(_, entries)| !entries.is_empty());
        filled.map(|(topic, entries)| Part { topic, title: self.text(topic.name()), entries }).collect()
    }

    fn title(self, field: &Field) -> String {
        capitalised(&self.words.label(field))
    }

    /// An author's text in quotes, with each expression in it left in its braces.
    fn template(self, template: &Template) -> Option<String> {
        let pieces = self.words.pick(template)?.iter().map(|piece| match piece {
            Piece::Words(text) => text.clone(),
            Piece::Hole(rule) => format!("{{{}}}", rule.source),
        });
        Some(pieces.collect::<String>()).filter(|text| !text.is_empty()).map(|text| self.words.quoted(&text))
    }
}
