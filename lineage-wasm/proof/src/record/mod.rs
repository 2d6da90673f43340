//! Sealed records: an envelope that anyone entitled may read, and parts that are shown or withheld one by one.

mod audience;
pub mod bundle;
pub mod bytes;
mod clock;
mod disclosed;
mod envelope;
pub mod evidence;
mod fold;
mod key;
mod part;
mod raw;
mod sealed;
mod typed;

pub use audience::{Audience, OwedTo, SentTo};
pub use clock::{CarriedReset, ClockReset};
pub use disclosed::Disclosed;
pub use envelope::{Envelope, LATER_VERSION, Status};
pub use fold::apply_changes;
pub use part::{Label, Part, Tag};
pub use raw::{Closing, Salt, Salts, Seed};
pub use sealed::{OpenError, Sealed};
pub use typed::{
    Attachment, Blocker, Contribution, ErasedParts, Fallen, Head, OutsideFinding, Reversal, SealedTotal, SentBy,
    StatedCost, Undone,
};

use crate::log::{Digest, Kind};
use crate::value::{Life, Map, Row, RowKey, Value};

/// A record's content, with no place in the log: one that is about to be sealed, or one that a what-if computed.
#[derive(Clone, Debug)]
pub struct Draft {
    pub envelope: Envelope,
    pub parts: Vec<Part>,
    /// Empty until it is sealed.
    pub salts: Salts,
}

/// A draft with its place in the log. A part that the reader lacks holds a gap.
#[derive(Clone, Debug)]
pub struct Record {
    pub index: u64,
    pub digest: Digest,
    pub draft: Draft,
}

impl std::ops::Deref for Record {
    type Target = Draft;

    fn deref(&self) -> &Draft {
        &self.draft
    }
}

/// Sorts records, and drops repeats.
pub fn in_log_order(records: &mut Vec<impl std::ops::Deref<Target = Record>>) {
    crate::value::sort_by_key(records, |record| record.index);
    records.dedup_by_key(|record| record.index);
}

/// A row whose lineage a record joins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub slot: u32,
    pub row: RowKey,
    /// The entry of the row's previous record.
    pub previous: Option<u64>,
}

impl Draft {
    pub fn new(envelope: Envelope) -> Self {
        Self { envelope, parts: Vec::new(), salts: Salts::default() }
    }

    pub fn push(&mut self, tag: Tag, slot: usize, name: &str, value: Value) {
        self.parts.push(Part { label: Label { tag, slot: slot as u32, name: name.into() }, value, closed: None });
    }

    /// Adds a part that needs no slot or name, if there is a value for it.
    pub fn note(&mut self, tag: Tag, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            self.push(tag, 0, "", value);
        }
    }

    pub fn kind(&self) -> Kind {
        self.envelope.kind
    }

    pub fn tagged(&self, tag: Tag) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.label.tag == tag)
    }

    /// The rows that it joins, as far as the reader is shown them. Two slots may name one row.
    pub fn links(&self) -> impl Iterator<Item = Link> {
        self.parts.iter().filter(|part| part.label.tag.is_link()).filter_map(|part| {
            let previous = match part.previous() {
                Disclosed::Open(entry) => Some(entry),
                Disclosed::Absent => None,
                _ => return None,
            };
            Some(Link { slot: part.label.slot, row: part.row()?, previous })
        })
    }

    /// The slots in which it joins `row`.
    pub fn slots_of(&self, row: &RowKey) -> Vec<u32> {
        self.links().filter(|link| link.row == *row).map(|link| link.slot).collect()
    }

    /// How many more rows it joins than [`Self::links`] gives.
    pub fn hidden_links(&self) -> usize {
        self.parts.iter().filter(|part| part.label.tag.is_link()).count() - self.links().count()
    }

    /// The part that says which row is in `slot`.
    pub fn identity(&self, slot: u32) -> Option<&Part> {
        self.parts.iter().find(|part| part.label.slot == slot && part.label.tag.is_identity())
    }

    /// [`Self::identity`] of every slot. A reversal may have many thousands.
    pub fn identities(&self) -> Map<u32, &Part> {
        self.parts
            .iter()
            .rev()
            .filter(|part| part.label.tag.is_identity())
            .map(|part| (part.label.slot, part))
            .collect()
    }

    pub fn row_in(&self, slot: u32) -> Option<RowKey> {
        self.identity(slot)?.row()
    }

    /// Whether it is a decision that stands until it is reversed.
    pub fn stands(&self) -> bool {
        matches!(self.kind(), Kind::Decision | Kind::Recorded) && self.envelope.status == Some(Status::Confirmed)
    }

    /// The rows that a refusal would have added. They have no id.
    pub fn attempted(&self) -> impl Iterator<Item = Row> {
        self.tagged(Tag::Attempt).map(|attempt| {
            let tried = self.tagged(Tag::Tried).filter(|part| part.label.slot == attempt.label.slot);
            let fields = tried.map(|part| (part.label.name.clone(), part.value.clone())).collect();
            Row { life: Life::Live, fields, ..Row::ghost(RowKey::new(&attempt.label.name, "")) }
        })
    }
}
