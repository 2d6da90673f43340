//! Filtered reads. Each goes through a [`View`], which holds a reader.

mod answer;
mod bundle;
mod candidates;
mod count;
mod direct;
mod dry_run;
pub mod entries;
mod erasure;
mod evidence;
mod filtering;
mod heads;
mod holds;
mod narrowing;
mod news;
mod objects;
mod person;
mod query;
mod range;
mod reads;
mod references;
mod reviews;
mod search;
mod select;
mod session;
pub mod tlog;
mod world;

pub use answer::decisions;
pub use bundle::Auditing;
pub use count::Count;
pub use direct::Direct;
pub use erasure::ErasureReport;
pub use evidence::EvidenceFile;
use lineage_proof::value::Name;
use lineage_rules::access::{Reader, Sight};
pub use news::{News, news};
pub use objects::LogView;
pub use person::{Person, person, views};
pub use query::{MAX_LIMIT, Query};
pub use search::search;
pub use session::session;
pub use world::WorldPage;

use crate::auth::{ActingAs, Caller};
use crate::error::{Result, not_found};
use crate::ledger::{Book, Snapshot, Stored};

/// One domain as one reader may see it.
pub struct View<'a> {
    pub book: Book<'a>,
    pub reader: Reader,
}

impl<'a> View<'a> {
    pub fn open(snapshot: &'a Snapshot, caller: &Caller, domain: &str, acting_as: &ActingAs) -> Result<Self> {
        let book = caller.book(snapshot, domain)?;
        Ok(Self { reader: caller.reader(&book, acting_as)?, book })
    }

    pub fn sight(&self) -> Sight<'_> {
        Sight::new(self.book.versions, &self.book, &self.reader)
    }

    /// The decision that a review logged in this one's place, if it stands and the reader sees it.
    pub fn standing_in_place_of(&self, effect_id: &Name) -> Result<Option<Name>> {
        let outcome = self.book.with_case(effect_id, |case| {
            Ok(case.outcome().filter(|outcome| self.sight().sees(outcome)).map(|outcome| outcome.effect_id()))
        })?;
        Ok(outcome.filter(|outcome| lineage_rules::language::State::stands(&self.book, outcome)))
    }

    /// A decision that the reader does not see answers as one that does not exist.
    pub fn decision(&self, effect_id: &Name) -> Result<Stored> {
        self.book
            .effect(effect_id)?
            .filter(|stored| self.sight().sees(&stored.record))
            .ok_or_else(|| not_found("decision not found"))
    }
}
