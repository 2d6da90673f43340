//! Converts a DMN model (1.1 to 1.5) into a domain file. What cannot be translated exactly is refused.
//!
//! `xml` and `types` read the model, and `feel` parses its expressions. `decisions` walks it, and one `Translator`
//! turns each decision's logic into `term`s of the rule language. `file` prints the result.

mod boxed;
mod code;
mod conform;
mod decisions;
mod expression;
mod feel;
mod file;
mod functions;
mod table;
mod term;
mod translator;
mod types;
mod unary;
mod xml;

use std::fmt;

use lineage_rules::domain::DomainFile;

/// The largest model, in bytes. Most of such a file is its diagram.
pub const MAX_MODEL: usize = 16 << 20;

type Result<T> = std::result::Result<T, Refusal>;

/// Why a model cannot be converted.
#[derive(Debug)]
pub struct Refusal {
    /// The line, and the decision, input or knowledge model that it belongs to.
    place: Option<String>,
    message: String,
}

impl Refusal {
    fn new(message: impl Into<String>) -> Self {
        Self { place: None, message: message.into() }
    }

    fn unsupported(construct: impl fmt::Display) -> Self {
        Self::new(format!("{construct} cannot be translated"))
    }

    /// Gives it the place of `element`, unless it has a nearer one.
    fn at(self, element: xml::Element) -> Self {
        Self { place: self.place.or_else(|| Some(element.place())), ..self }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(out, "{place}: "))?;
        out.write_str(&self.message)
    }
}

/// The text of a domain file named `domain` that makes the model's decisions.
pub fn convert(model: &[u8], domain: &str) -> Result<String> {
    if model.len() > MAX_MODEL {
        return Err(Refusal::new(format!("the file is over the limit of {MAX_MODEL} bytes")));
    }
    let text = xml::decode(model)?;
    let document = xml::parse(&text)?;
    let definitions = xml::Element::definitions(&document)?;
    let file = decisions::translate(definitions)?.print(domain, definitions.attribute("name"));
    // The language has limits of its own, such as how deeply an expression may nest.
    match DomainFile::parse(&file) {
        Ok(_) => Ok(file),
        Err(problem) => {
            let part = Some(problem.pointer.trim_start_matches("/intents/decide")).filter(|part| !part.is_empty());
            Err(Refusal::new(format!("{} cannot be translated: {}", part.unwrap_or("the model"), problem.message)))
        }
    }
}
