//! What the MCP proxy and the OPA endpoint share: naming an event's subject, and keeping whatever it held.

use lineage_ledger::Book;
use lineage_ledger::error::{Result, bad_request};
use lineage_proof::value::{MAX_TEXT, Type};
use lineage_rules::engine::check_id;
use serde_json::{Value as Json, json};

use super::table::{Formula, Spelling};

/// How much of a value is kept as text when it cannot be kept as JSON. Escaping may make it six times as long.
const EXCERPT: usize = MAX_TEXT / 16;

#[derive(Clone, Debug, clap::Args)]
pub struct About {
    /// The entity that --subject names a row of
    #[arg(long, default_value = "Subject")]
    pub entity: String,
    /// An expression over the arguments that gives the row's id [default: the tool is the subject]
    #[arg(long, value_name = "EXPR")]
    pub subject: Option<Formula>,
    /// An expression that gives the user who owns that row, and so may read its whole lineage
    #[arg(long, value_name = "EXPR", requires = "subject")]
    pub owner: Option<Formula>,
}

impl About {
    /// The `subject` of a record, if the event names one.
    pub fn subject(&mut self, event: &Json) -> Option<Json> {
        let id = |formula: &mut Option<Formula>| {
            let value = formula.as_mut()?.value(event, &Type::Text, &Spelling::default()).ok()?;
            check_id("", value.as_str()?).ok().map(|()| value)
        };
        let mut subject = json!({"entity": self.entity, "id": id(&mut self.subject)?});
        if let Some(owner) = id(&mut self.owner) {
            subject["owner"] = owner;
        }
        Some(subject)
    }
}

/// An event that names no subject is filed under its tool or policy, which no domain declares.
pub fn require_open(book: &Book) -> Result<()> {
    let advice = "add `open: true` to its file, or make one with `lineage init`";
    if book.domain().open {
        Ok(())
    } else {
        Err(bad_request(format!("the domain {} is not open; {advice}", book.name)))
    }
}

/// The value, or else its text as far as that fits: a lone surrogate or sheer size must not keep an event unrecorded.
pub fn kept(raw: &str) -> Json {
    let parsed = Some(raw)
        .filter(|raw| raw.len() <= MAX_TEXT / 2 && super::check_values(raw.as_bytes()).is_ok())
        .and_then(|raw| serde_json::from_str(raw).ok());
    parsed.unwrap_or_else(|| json!({"unparsed": &raw[..raw.floor_char_boundary(EXCERPT)], "bytes": raw.len()}))
}

/// Another system's name for something, made fit to be an intent or an id.
pub fn name(given: Option<&str>, otherwise: &str) -> String {
    let name = given.filter(|name| !name.is_empty()).unwrap_or(otherwise).replace(char::is_control, "\u{fffd}");
    name[..name.floor_char_boundary(128)].into()
}

/// One reason of a record, cut to a length that a person would read.
pub fn reason(name: &str, text: &str) -> Json {
    json!({"name": name, "text": &text[..text.floor_char_boundary(2_000)]})
}
