//! Sealed records with their proofs. A part that the reader may not see leaves as a digest.

use lineage_proof::log::merkle::{consistency_path, inclusion_path};
use lineage_proof::log::tiles::{HEIGHT, WIDTH};
use lineage_proof::log::{Checkpoint, Kind};
use lineage_proof::record::Closing;
use lineage_proof::record::bundle::{Bundle, Cover, Item, Run};
use lineage_rules::engine::{Key, Side};

use super::select::Selection;
use super::{Query, View};
use crate::error::{Result, bad_request, forbidden, internal};
use crate::ledger::Stored;

/// One reply of an audit holds up to this many tiles' worth of entries, and stops early past this many bytes.
const RANGE_RUNS: u64 = 16;
const RANGE_BYTES: usize = 4 << 20;

/// Asks for the records on one side of some keys.
#[derive(serde::Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Needs {
    /// `writers` or `readers`.
    #[schema(value_type = String)]
    side: Side,
    #[schema(value_type = Vec<Object>)]
    keys: Vec<Key>,
}

impl View<'_> {
    /// With no runs yet. `since` asks for a proof from that size.
    fn blank(&self, checkpoint: &Checkpoint, query: &Query) -> Result<Bundle> {
        let since = query.number("since")?.filter(|since| *since < checkpoint.size);
        let consistency = self
            .book
            .snapshot
            .db
            .tree()
            .roots(since.map(|since| consistency_path(since, checkpoint.size)).unwrap_or_default())?;
        let (reader, key) = (self.reader.clone(), self.book.snapshot.key().to_string());
        let cover = Cover {
            domain: self.book.name.clone(),
            key,
            role: reader.role,
            user: reader.user,
            confined: reader.within.is_some(),
            ..Cover::default()
        };
        Ok(Bundle { checkpoint: checkpoint.note.clone(), cover, consistency, runs: Vec::new() })
    }

    /// The selection, with the domain versions after entry `rules`.
    pub fn bundle(&self, selection: &Selection, query: &Query) -> Result<Bundle> {
        let (db, checkpoint, sight) = (self.book.snapshot.db, &self.book.snapshot.checkpoint, self.sight());
        let held: Option<u64> = query.number("rules")?;
        let versions = self
            .book
            .load(self.book.versions.all().iter().map(|version| version.index).filter(|index| Some(*index) > held))?;
        let erasures = self.erasures(versions.iter())?;
        let (mut bundle, mut tree) = (self.blank(checkpoint, query)?, db.tree());
        for Stored { record, sealed } in
            versions.iter().chain(&selection.items).chain(&selection.related).chain(&erasures)
        {
            let shown = sight.shown_parts(record);
            let sealed = sealed.close(|position| (!shown[position]).then_some(Closing::Withheld)).map_err(internal)?;
            let proof = tree.roots(inclusion_path(record.index..record.index + 1, checkpoint.size))?;
            bundle.runs.push(Run {
                start: record.index,
                height: 0,
                previous: db.previous_hash(record.index)?,
                proof,
                items: vec![Item::Record(sealed)],
            });
        }
        bundle.cover.items = selection.items.iter().map(|stored| stored.record.index).collect();
        (bundle.cover.subject, bundle.cover.next) = (selection.subject.clone(), selection.next);
        Ok(bundle)
    }

    /// The keys of a dependency say what is hidden from any other reader.
    fn require_auditor(&self) -> Result<()> {
        if self.sight().is_unlimited() { Ok(()) } else { Err(forbidden("this is for a role that audits the domain")) }
    }

    /// The records that an auditor's what-if or role view depends on.
    pub fn needs(&self, Needs { side, keys }: &Needs, query: &Query) -> Result<Bundle> {
        self.require_auditor()?;
        let size = query.size.unwrap_or(u64::MAX).min(self.book.snapshot.checkpoint.size);
        let items = self.book.needed(*side, keys, size)?;
        let related = self.erasures(items.iter())?;
        self.bundle(&Selection { subject: None, items, related, next: None, size }, query)
    }

    /// Whole subtrees from entry `from` of the tree of `size`: the domain's records, and the leaves of all else.
    pub fn range(&self, query: &Query) -> Result<Bundle> {
        self.require_auditor()?;
        let (db, from) = (self.book.snapshot.db, query.number::<u64>("from")?.unwrap_or(0));
        if !from.is_multiple_of(WIDTH) {
            return Err(bad_request(format!("`from` must be a multiple of {WIDTH}")));
        }
        let checkpoint = self.book.snapshot.checkpoint_at(query.size.unwrap_or(u64::MAX))?;
        let (mut bundle, mut tree, mut bytes) = (self.blank(&checkpoint, query)?, db.tree(), 0);
        for start in (from..checkpoint.size).step_by(WIDTH as usize) {
            if bundle.runs.len() as u64 == RANGE_RUNS || bytes > RANGE_BYTES {
                bundle.cover.next = Some(start);
                break;
            }
            let span = start..checkpoint.size.min(start + WIDTH);
            let items = db.entries(span.clone())?.into_iter().map(|entry| {
                bytes += entry.sealed.envelope.len() + entry.sealed.parts.len();
                let is_own =
                    entry.leaf.domain == self.book.name && entry.leaf.known_kind().is_some_and(Kind::is_sealed);
                if is_own { Item::Record(entry.sealed) } else { Item::Leaf(entry.leaf) }
            });
            let (items, proof) = (items.collect(), tree.roots(inclusion_path(span, checkpoint.size))?);
            bundle.runs.push(Run { start, height: HEIGHT as u8, previous: db.previous_hash(start)?, proof, items });
        }
        Ok(bundle)
    }
}
