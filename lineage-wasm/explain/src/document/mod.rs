//! The one view model. The app, the widget, the JSON routes and every export are drawn from a [`Document`].

mod account;
mod branch;
mod cascade;
mod case;
mod casework;
mod checks;
mod explainer;
pub mod facets;
mod filter;
mod grounds;
mod item;
mod itemise;
mod limit;
mod now;
mod review;
mod sample;
#[cfg(feature = "openapi")]
mod schema;
mod state;
mod unlogged;

pub(crate) use account::General;
pub use account::{Account, CheckInWords, Fact};
pub use branch::Branch;
pub use cascade::Cascade;
pub use case::{CaseEvent, EventKind};
pub use casework::AttachmentView;
pub use checks::{CheckView, Contributor, Contributors, FailedCondition, InvariantView, Preapproval, ValueRead};
use explainer::Explainer;
pub use filter::{Filter, literal};
pub use grounds::{FactorView, ScoreView};
pub use item::{CostView, FieldChange, Gist, Item, Proposer, Reason};
pub use limit::Limit;
use lineage_proof::log::Digest;
use lineage_proof::record::Record;
use lineage_proof::value::{Name, Row, RowKey};
use lineage_proof::verify::{Doubt, Masked, Verified};
use lineage_rules::access::Reader;
use lineage_rules::domain::Versions;
use lineage_rules::whatif::{Counterfactual, Flip, Mode, Question, Recourse, Undecided};
pub use now::{Now, NowState};
pub use review::{AppealView, AssignmentView, ReviewState, ReviewView};
pub use sample::sample_rank;
use serde::Serialize;
use serde_json::Value as Json;
pub use state::state_of;

/// What one reader holds in answer to one request. Every record is verified, and masked for that reader.
#[derive(Clone, Debug)]
pub struct Shown {
    pub versions: Versions,
    pub reader: Reader,
    pub subject: Option<RowKey>,
    /// In log order.
    pub items: Vec<Masked>,
    /// Reversals, appeals, reviews and erasures that concern the items.
    pub related: Vec<Masked>,
    /// The subject as the reader may know it.
    pub current: Option<Row>,
    /// By record: a recourse through secrets that this reader lacks, as the server worked it out.
    pub server_recourses: Vec<(Digest, Recourse)>,
    pub next: Option<u64>,
    /// It is as of the entry before this many.
    pub size: u64,
    /// By entry, what a reader who checks cannot rule out. The server, which holds every part, has none.
    pub doubts: Vec<(u64, Doubt)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// A language tag, such as `de-AT`.
    pub language: &'a str,
    /// A recourse costs a search for each rejection, which a long listing may do without.
    pub recourse: bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { language: "en", recourse: true }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Document {
    pub subject: Option<RowKey>,
    pub lineage: Vec<Item>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<lineage_proof::schema::Fields>))]
    pub current_state: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterfactual: Option<CounterfactualView>,
    pub next: Option<u64>,
    pub format: &'static str,
    pub domain: Name,
    pub reader: Reader,
    /// The state is as of the entry before this many.
    pub size: u64,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CounterfactualView {
    pub mode: Mode,
    pub without: Vec<Name>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<lineage_proof::schema::Fields>))]
    pub state: Option<Json>,
    pub flipped: Vec<Flip>,
    pub masked: bool,
    pub undecided: Vec<Undecided>,
}

impl Shown {
    /// Each record held, once.
    pub fn records(&self) -> impl Iterator<Item = &Verified<Record>> {
        let is_item = |record: &&Masked| self.items.binary_search_by_key(&record.index, |item| item.index).is_ok();
        self.items.iter().chain(self.related.iter().filter(move |record| !is_item(record))).map(Masked::verified)
    }

    /// The items, as a what-if takes them.
    pub fn history(&self) -> Vec<Verified<Record>> {
        self.items.iter().map(|item| item.verified().clone()).collect()
    }

    pub fn document(&self, options: Options) -> Document {
        let context = itemise::Context::new(self, options);
        Document {
            subject: self.subject.clone(),
            lineage: self.items.iter().map(|record| context.item(record)).collect(),
            current_state: self.current.as_ref().and_then(|row| self.state(row)),
            counterfactual: None,
            next: self.next,
            format: "json",
            domain: self.versions.newest().name.clone(),
            reader: self.reader.clone(),
            size: self.size,
        }
    }

    pub fn counterfactual(&self, question: &Question, answer: Counterfactual) -> CounterfactualView {
        let Counterfactual { row, flipped, masked, undecided } = answer;
        let state = row.and_then(|row| self.state(&row));
        CounterfactualView { mode: question.mode, without: question.without.clone(), state, flipped, masked, undecided }
    }

    /// A flipped decision as it would have read, with its checks and reasons.
    pub fn flipped_item(&self, flip: &Flip, options: Options) -> Item {
        let record = Record { index: flip.entry_index, digest: Default::default(), draft: flip.outcome.clone() };
        itemise::Context::new(&Self { items: Vec::new(), related: Vec::new(), ..self.clone() }, options).item(&record)
    }

    pub fn state(&self, row: &Row) -> Option<Json> {
        let domain = self.versions.newest();
        state_of(domain, domain.role(&self.reader.role), row)
    }
}
