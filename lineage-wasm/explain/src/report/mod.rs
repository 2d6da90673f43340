//! A document to keep, as headings, sentences and tables with no layout. HTML and PDF are both drawn from it.

mod controls;
mod decisions;

use lineage_proof::log::{Checkpoint, Kind};
use lineage_proof::record::Status;
use lineage_proof::verify::Masked;
use lineage_rules::access::Reader;
use lineage_rules::domain::Domain;

use crate::document::{Document, Item};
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
    /// `versions` are the domain's version records, as the reader is shown them.
    pub fn of(document: &Document, versions: &[Masked], scope: &Scope) -> Self {
        let words = scope.words;
        let listed = document.lineage.iter().filter(|item| scope.profile.is_none_or(|profile| profile.lists(item)));
        let items: Vec<_> = listed.collect();
        let mut writer = Writer { words, domains: &scope.domains, blocks: Vec::new() };
        writer.blocks.extend(items.is_empty().then(|| Block::Paragraph(words.text("empty"))));
        match scope.profile {
            None => writer.lineage(document, &items),
            Some(Profile::Gdpr22) => writer.access_reply(&items),
            Some(Profile::AdverseAction) => writer.adverse_action(&items),
            Some(Profile::Controls) => writer.controls(&items, versions),
        }
        writer.heading("about");
        writer.blocks.push(Block::Pairs(scope.pairs(items.len() as u64, document.next)));
        writer.note("print-unchecked");
        let subject =
            document.subject.iter().zip(&scope.domains).map(|(row, domain)| {
                capitalised(&format!("{} {}", words.entity(domain, &row.entity), isolated(&row.id)))
            });
        let owner = scope.each(|domain| capitalised(&words.named(Some(&domain.title), &domain.name)));
        Self {
            language: words.language(),
            title: words.text(scope.profile.map_or("lineage", Profile::name)),
            subtitle: [owner].into_iter().chain(subject).collect::<Vec<_>>().join(" · "),
            blocks: writer.blocks,
        }
    }
}

struct Writer<'a> {
    words: Words,
    domains: &'a [&'a Domain],
    blocks: Vec<Block>,
}

impl Writer<'_> {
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

    fn table(&mut self, columns: &[(&str, u8)], rows: Vec<Vec<String>>) {
        let columns = columns.iter().map(|(id, share)| (self.words.text(id), *share)).collect();
        let none = Block::Paragraph(self.words.text("nothing"));
        self.blocks.push(if rows.is_empty() { none } else { Block::Table { columns, rows } });
    }
}
