//! The query parameters of a domain's routes. The server reads, refuses and describes them from this one list.

use Form::{Count, Flag, OneOf, Text, Texts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: &'static str,
    pub form: Form,
    pub description: &'static str,
}

/// What a parameter's value looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    /// Text that may be given several times.
    Texts,
    /// A whole number, not negative.
    Count,
    Flag,
    OneOf(&'static [&'static str]),
}

impl AsRef<str> for Parameter {
    fn as_ref(&self) -> &str {
        self.name
    }
}

impl Parameter {
    /// A pair for [`query`](crate::query).
    pub fn is(self, value: impl ToString) -> (&'static str, String) {
        (self.name, value.to_string())
    }
}

const fn parameter(name: &'static str, form: Form, description: &'static str) -> Parameter {
    Parameter { name, form, description }
}

pub const ACCESS_TOKEN: Parameter = parameter("access_token", Text, "A link's token, and no other");
pub const AS: Parameter = parameter("as", Text, "The role to read as. Only an auditor may name another");
pub const VIEWER: Parameter = parameter("viewer", Text, "The user to read as. Only an auditor may name another");
pub const LANG: Parameter = parameter("lang", Text, "The language of explanations, in place of Accept-Language");

pub const ENTITY: Parameter = parameter("entity", Text, "An entity");
pub const ID: Parameter = parameter("id", Text, "With `entity`, the row whose lineage is asked for");
pub const EFFECT_ID: Parameter = parameter("effectId", Text, "One decision");
pub const PERSON: Parameter = parameter("person", Text, "Only what concerns this user");
pub const ATTEMPTS: Parameter =
    parameter("attempts", Flag, "For an auditor: with the refusals that only named the row");
pub const WHERE: Parameter = parameter("where", Text, "An expression over `row`, which is a decision");
pub const SAMPLE: Parameter = parameter("sample", Count, "How many decisions to draw");
pub const SEED: Parameter = parameter("seed", Text, "Makes a sample repeatable");
pub const SIZE: Parameter = parameter("size", Count, "Answer from the log's first entries, this many");

pub const AFTER: Parameter = parameter("after", Count, "The `next` of the page before");
pub const AFTER_ROW: Parameter = parameter("after", Text, "The last id of the page before");
pub const LIMIT: Parameter = parameter("limit", Count, "The size of a page: 100 unless given, and at most 500");
pub const ORDER: Parameter = parameter("order", OneOf(&["oldest", "newest"]), "Which end comes first");

pub const ASSIGNED: Parameter =
    parameter("assigned", OneOf(&["me", "nobody", "others"]), "Only the cases that the reader, nobody or others have");
pub const HELD_USER: Parameter = parameter("user", Text, "Only those that name this user, or a row that they own");

pub const WITHOUT_EFFECT: Parameter = parameter("withoutEffect", Texts, "Decisions to leave out of a what-if");
pub const MODE: Parameter =
    parameter("mode", OneOf(&["refold", "replay"]), "Whether a what-if decides later decisions again");

pub const FORMAT: Parameter =
    parameter("format", OneOf(&["json", "html", "pdf", "csv", "evidence"]), "The form of the reply");
pub const COPY_FORMAT: Parameter =
    parameter("format", OneOf(&["zip", "html", "pdf"]), "The document alone, or a ZIP file of both with the evidence");
pub const PROFILE: Parameter =
    parameter("profile", OneOf(&["gdpr-22", "adverse-action", "controls"]), "The layout of a document");

pub const READER: Parameter = parameter("reader", Text, "The user who looked");

pub const FROM: Parameter = parameter("from", Count, "The first entry");
pub const SINCE: Parameter =
    parameter("since", Count, "The size of a checkpoint that the reader holds, to be proved from");
pub const RULES: Parameter = parameter("rules", Count, "The entry of the newest domain version that the reader holds");
pub const VERSIONS: Parameter = parameter(
    "versions",
    OneOf(&["all", "needed"]),
    "Which domain versions to send. With `needed`, `rules` spares only the entry that it names",
);
pub const INDEX: Parameter =
    parameter("index", Flag, "With the index of heads, which shows that nothing newer was left out");
