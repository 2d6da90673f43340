//! A document to keep, as headings, sentences and tables with no layout. HTML and PDF are both drawn from it.

mod controls;
mod copy;
mod decisions;
mod reporter;

pub use copy::Holding;
use lineage_proof::log::{Checkpoint, Kind};
use lineage_proof::record::Status;
use lineage_rules::access::Reader;
use lineage_rules::domain::Domain;
pub use reporter::Reporter;

use crate::document::Item;
use crate::words::{Words, capitalised, isolated};

/// Whom a document is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// The person decided about: logic, factors, consequences, and how to contest.
    Gdpr22,
    /// A refused applicant: the principal reasons.
    AdverseAction,
    /// An auditor of controls: who proposed and approved, overrides, rule changes and a sample.
    Controls,
}

impl Profile {
    pub const ALL: [Self; 3] = [Self::Gdpr22, Self::AdverseAction, Self::Controls];

    pub fn name(self) -> &'static str {
        match self {
            Self::Gdpr22 => "gdpr-22",
            Self::AdverseAction => "adverse-action",
            Self::Controls => "controls",
        }
    }

    /// Whether its document lists the item.
    pub fn lists(self, item: &Item) -> bool {
        let is_request = matches!(item.kind, Kind::Decision | Kind::Recorded);
        match self {
            Self::Gdpr22 => is_request && item.status != Status::Noted,
            Self::AdverseAction => is_request && item.now.status == Status::Rejected,
            Self::Controls => true,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Report {
    pub language: &'static str,
    pub title: String,
    pub subtitle: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub enum Block {
    Heading(String),
    Subheading(String),
    Paragraph(String),
    /// Small print.
    Note(String),
    List(Vec<String>),
    /// Labels with their values.
    Pairs(Vec<(String, String)>),
    /// Each column has a title and a share of the width.
    Table {
        columns: Vec<(String, u8)>,
        rows: Vec<Vec<String>>,
    },
}

/// Where a document came from. Every format names all of it.
pub struct Scope<'a> {
    /// The newest version of each. Only `global` spans several.
    pub domains: Vec<&'a Domain>,
    /// The query that selected it; empty for everything.
    pub filter: String,
    pub reader: &'a Reader,
    pub checkpoint: Checkpoint,
    pub profile: Option<Profile>,
    pub words: Words,
}

impl Scope<'_> {
    fn each(&self, text: impl Fn(&Domain) -> String) -> String {
        self.domains.iter().map(|domain| text(domain)).collect::<Vec<_>>().join(", ")
    }

    /// The titles of its domains.
    fn owner(&self) -> String {
        self.each(|domain| capitalised(&self.words.named(Some(&domain.title), &domain.name)))
    }

    /// `next` is where a further page would start.
    pub fn pairs(&self, rows: u64, next: Option<u64>) -> Vec<(String, String)> {
        let (words, Checkpoint { origin, size, root, .. }) = (self.words, &self.checkpoint);
        let filter = if self.filter.is_empty() { words.text("filter-none") } else { isolated(&self.filter) };
        let more = next.map(|next| words.say("rows-more", &[("after", &next.to_string())]));
        let operator = words.text("operator");
        let role = if *self.reader == Reader::operator() { &operator } else { self.reader.role.as_str() };
        let reader = [("user", &*isolated(&self.reader.user)), ("role", role)];
        let pairs = [
            ("domain", self.each(|domain| domain.name.to_string())),
            ("filter", filter),
            ("zone", words.say("zone-value", &[("zone", &self.each(|domain| domain.timezone.to_string()))])),
            ("rows", words.number(rows.into()) + &more.map(|more| format!(" ({more})")).unwrap_or_default()),
            ("checkpoint", words.count("checkpoint-value", *size, &[("origin", origin), ("root", &root.to_string())])),
            ("reader", words.say(if self.reader.user.is_empty() { "reader-role" } else { "reader-value" }, &reader)),
        ];
        let profile = self.profile.map(|profile| ("profile", profile.name().to_owned()));
        pairs.into_iter().chain(profile).map(|(id, value)| (words.text(id), value)).collect()
    }
}

impl Report {
    pub fn text_bytes(&self) -> usize {
        let sum = |texts: &[String]| texts.iter().map(String::len).sum::<usize>();
        let of_block = |block: &Block| match block {
            Block::Heading(text) | Block::Subheading(text) | Block::Paragraph(text) | Block::Note(text) => text.len(),
            Block::List(items) => sum(items),
            Block::Pairs(pairs) => pairs.iter().map(|(label, value)| label.len() + value.len()).sum(),
            Block::Table { rows, .. } => rows.iter().map(|row| sum(row)).sum(),
        };
        self.blocks.iter().map(of_block).sum()
    }
}

struct Writer<'a> {
    words: Words,
    domains: &'a [&'a Domain],
    blocks: Vec<Block>,
}

impl<'a> Writer<'a> {
    fn new(scope: &'a Scope) -> Self {
        Self { words: scope.words, domains: &scope.domains, blocks: Vec::new() }
    }

    fn about(&mut self, scope: &Scope, rows: u64, next: Option<u64>) {
        self.heading("about");
        self.blocks.push(Block::Pairs(scope.pairs(rows, next)));
        self.note("print-unchecked");
    }

    fn heading(&mut self, id: &str) {
        self.blocks.push(Block::Heading(self.words.text(id)));
    }

    fn note(&mut self, id: &str) {
        self.blocks.push(Block::Note(self.words.text(id)));
    }

    /// A block under a subheading; nothing if it is empty.
    fn section(&mut self, id: &str, block: Block) {
        let is_empty = match &block {
            Block::List(items) => items.is_empty(),
            Block::Pairs(pairs) => pairs.is_empty(),
            Block::Paragraph(text) => text.is_empty(),
            _ => false,
        };
        if !is_empty {
            self.blocks.extend([Block::Subheading(self.words.text(id)), block]);
        }
    }

    /// Nothing if it has no rows.
    fn table(&mut self, columns: &[(&str, u8)], rows: Vec<Vec<String>>) {
        let columns = columns.iter().map(|(id, share)| (self.words.text(id), *share)).collect();
        self.blocks.extend((!rows.is_empty()).then_some(Block::Table { columns, rows }));
    }
}
