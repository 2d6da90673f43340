//! Words for people, in English and German: Fluent messages, and values as each language writes them.

mod values;

use std::cell::RefCell;

use fluent_bundle::{FluentArgs, FluentBundle, FluentResource};
pub use values::{capitalised, humanised, isolated};

/// The Fluent source of one set of messages. A program holds only the sets that it uses.
#[derive(Debug)]
pub struct Messages {
    pub en: &'static str,
    pub de: &'static str,
}

pub static EXPLANATIONS: Messages = Messages { en: include_str!("en.ftl"), de: include_str!("de.ftl") };

thread_local! {
    static BUNDLES: RefCell<Vec<(&'static str, FluentBundle<FluentResource>)>> = const { RefCell::new(Vec::new()) };
}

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
            let weight = crate::value::number::parse(weight.trim().strip_prefix("q=")?).ok()?;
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

    pub fn say(self, id: &str, values: &[(&str, &str)]) -> String {
        self.format(id, &values.iter().copied().collect())
    }

    /// A message that selects its plural on `$n` and prints `$count`.
    pub fn count(self, id: &str, n: u64, values: &[(&str, &str)]) -> String {
        let mut arguments: FluentArgs = values.iter().copied().collect();
        arguments.set("n", n);
        arguments.set("count", self.number(n.into()));
        self.format(id, &arguments)
    }

    /// An unknown message reads as its id.
    fn format(self, id: &str, arguments: &FluentArgs) -> String {
        let source = if self.german { self.messages.de } else { self.messages.en };
        BUNDLES.with_borrow_mut(|bundles| {
            let held = bundles.iter().position(|(known, _)| std::ptr::eq(*known, source)).unwrap_or_else(|| {
                let mut bundle = FluentBundle::new(self.language().parse().into_iter().collect());
                // Only values that need it are isolated, so that plain sentences hold no invisible marks.
                bundle.set_use_isolating(false);
                bundle.add_resource_overriding(FluentResource::try_new(source.into()).unwrap_or_else(|(rest, _)| rest));
                bundles.push((source, bundle));
                bundles.len() - 1
            });
            let bundle = &bundles[held].1;
            let pattern = bundle.get_message(id).and_then(|message| message.value());
            pattern.map_or(id.into(), |pattern| bundle.format_pattern(pattern, Some(arguments), &mut Vec::new()).into())
        })
    }
}
