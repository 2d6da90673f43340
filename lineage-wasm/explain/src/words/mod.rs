//! Words for people, in English and German: Fluent messages, and values as each language writes them.

mod differences;
mod fluent;
mod values;

pub use values::{PLAIN_UNIT, capitalised, humanised, isolated};

/// The Fluent source of one set of messages. A program holds only the sets that it uses.
#[derive(Debug)]
pub struct Messages {
    pub en: &'static str,
    pub de: &'static str,
}

pub static EXPLANATIONS: Messages = Messages { en: include_str!("en.ftl"), de: include_str!("de.ftl") };

/// One set of messages in one language.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    german: bool,
    messages: &'static Messages,
}

impl Words {
    /// From a language tag, or a list of them as in `Accept-Language`. English if none is known.
    pub fn new(wanted: &str) -> Self {
        let offers = wanted.split(',').filter_map(|offer| {
            let (tag, weight) = offer.split_once(';').unwrap_or((offer, "q=1"));
            let primary = tag.trim().split(['-', '_']).next()?.to_ascii_lowercase();
            let weight = lineage_proof::value::number::parse(weight.trim().strip_prefix("q=")?).ok()?;
            (matches!(primary.as_str(), "en" | "de") && !weight.is_zero()).then_some((weight, primary == "de"))
        });
        let best = offers.rev().max_by_key(|(weight, _)| *weight);
        Self { german: best.is_some_and(|(_, german)| german), messages: &EXPLANATIONS }
    }

    /// The same language with other messages.
    pub fn using(self, messages: &'static Messages) -> Self {
        Self { messages, ..self }
    }

    pub fn language(self) -> &'static str {
        if self.german { "de" } else { "en" }
    }

    pub fn text(self, id: &str) -> String {
        self.say(id, &[])
    }

    /// An unknown message reads as its id.
    pub fn say(self, id: &str, values: &[(&str, &str)]) -> String {
        let source = if self.german { self.messages.de } else { self.messages.en };
        fluent::format(source, id, values).unwrap_or_else(|| id.into())
    }

    /// A message that selects its plural on `$n` and prints `$count`.
    pub fn count(self, id: &str, n: u64, values: &[(&str, &str)]) -> String {
        self.say(id, &[values, &[("n", &n.to_string()), ("count", &self.number(n.into()))]].concat())
    }
}
