//! What a component needs besides its document: the language, the domain's labels, and where links lead.

use lineage_api::{PagePath, escape};
use lineage_audit::Page;
use lineage_explain::document::{Item, Options};
use lineage_explain::words::{Words, capitalised, humanised};
use lineage_proof::log::Digest;
use lineage_proof::value::{Name, RowKey};
use lineage_rules::domain::{Field, Versions};

#[derive(Clone, Debug)]
pub struct Setting {
    pub language: String,
    pub versions: Versions,
    /// With none, what would be a link is plain text.
    pub links: Option<Links>,
}

#[derive(Clone, Debug, Default)]
pub struct Links {
    /// The path under which the app is served.
    pub base: String,
    pub domain: String,
    /// What every link carries, such as `as=customer`.
    pub query: String,
    /// Whether the reader may walk the log.
    pub workbench: bool,
    /// For a confined link, all that it is known to open. Anything else is not linked.
    pub reach: Option<Reach>,
}

#[derive(Clone, Debug)]
pub struct Reach {
    row: Option<RowKey>,
    decisions: Vec<Name>,
}

impl Reach {
    /// `None` unless the reader's token is confined. The server sends only the decisions that the token opens.
    pub fn of(page: &Page) -> Option<Self> {
        let decisions = page.shown.records().filter(|record| record.kind().is_decision());
        let decisions = decisions.map(|record| record.effect_id());
        page.confined.then(|| Self { row: page.shown.subject.clone(), decisions: decisions.collect() })
    }
}

impl Links {
    fn to(&self, path: String, own: &str) -> String {
        let query =
            [self.query.as_str(), own].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("&");
        format!("{}{path}{}{query}", self.base, if query.is_empty() { "" } else { "?" })
    }

    fn row_path(&self, row: &RowKey) -> String {
        PagePath::Row { domain: &self.domain, entity: &row.entity, id: &row.id }.to_string()
    }

    pub fn row(&self, row: &RowKey) -> String {
        self.to(self.row_path(row), "")
    }

    pub fn decision(&self, effect_id: &str) -> String {
        self.to(PagePath::Decision { domain: &self.domain, effect_id }.to_string(), "")
    }

    pub fn rules(&self) -> String {
        self.to(PagePath::Rules { domain: &self.domain }.to_string(), "")
    }

    pub fn what_if(&self, row: &RowKey, effect_id: &str) -> String {
        self.to(self.row_path(row), &format!("without={}", escape(effect_id)))
    }

    pub fn walk(&self, record: Digest) -> Option<String> {
        self.workbench.then(|| format!("{}/workbench?q={record}", self.base))
    }
}

impl Setting {
    pub fn words(&self) -> Words {
        Words::new(&self.language)
    }

    pub fn options(&self) -> Options<'_> {
        Options { language: &self.language, ..Options::default() }
    }

    pub fn row_href(&self, row: &RowKey) -> Option<String> {
        self.links_to(row).map(|links| links.row(row))
    }

    pub fn what_if_href(&self, row: &RowKey, effect_id: &str) -> Option<String> {
        self.links_to(row).map(|links| links.what_if(row, effect_id))
    }

    fn links_to(&self, row: &RowKey) -> Option<&Links> {
        self.links.as_ref().filter(|links| links.reach.as_ref().is_none_or(|reach| reach.row.as_ref() == Some(row)))
    }

    pub fn decision_href(&self, effect_id: &str) -> Option<String> {
        let is_reached = |reach: &Reach| reach.decisions.iter().any(|reached| reached == effect_id);
        let links = self.links.as_ref().filter(|links| links.reach.as_ref().is_none_or(is_reached));
        links.map(|links| links.decision(effect_id))
    }

    pub fn field(&self, entity: &str, name: &str) -> Option<&Field> {
        self.versions.newest().field(entity, name)
    }

    /// As the version that decided `item` declares it.
    pub fn param(&self, item: &Item, name: &str) -> Option<&Field> {
        let version = self.versions.all().iter().find(|version| Some(version.digest) == item.rules)?;
        Some(&version.intent(item.intent_id.as_ref()?)?.param(name)?.field)
    }

    pub fn label(&self, field: Option<&Field>, name: &str) -> String {
        capitalised(&self.words().named(field.map(|field| &field.label), name))
    }

    pub fn entity_label(&self, entity: &str) -> String {
        capitalised(&self.words().entity(self.versions.newest(), entity))
    }

    pub fn row_label(&self, row: &RowKey) -> String {
        format!("{} {}", self.entity_label(&row.entity), row.id)
    }

    pub fn domain_title(&self) -> String {
        let domain = self.versions.newest();
        domain.title.get(&self.language).cloned().unwrap_or_else(|| domain.name.to_string())
    }
}

/// `dailySum` and `daily_sum` as "Daily sum".
pub fn spoken(name: &str) -> String {
    capitalised(&humanised(name))
}

/// "1 record", "2 records".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
