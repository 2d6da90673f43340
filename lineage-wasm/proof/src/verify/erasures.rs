//! A value counts as erased only where a proved erasure made it so.
//!
//! There are two ways to say "erased". A part may be *closed* as erased, and then an erasure record must name it. Or a
//! later record, which read the empty place, may *seal* the gap as an open value, and then that place must have been
//! emptied before it.

mod saved;

use super::{Claim, Fault, Verified};
use crate::log::Kind;
use crate::record::{Closing, Part, Record, Tag};
use crate::value::{Gap, Map, Name, RowKey, Set};

/// An entry, and the position of a part in its record.
type Place = (u64, u64);

/// The erasures seen so far, and the fields that they emptied.
#[derive(Clone, Debug, Default)]
pub struct Erasures {
    /// For each part that an erasure names, that erasure's entry.
    named: Map<Place, u64>,
    /// Parts that were closed as erased, and that no erasure has named yet.
    unnamed: Set<Place>,
    first: Option<u64>,
    /// An undeclared field loses its name with its value, and is kept here under the empty name.
    lost: Map<(RowKey, Name), LostWrites>,
    /// Since a monitor last saved it.
    has_changed: bool,
}

/// The writes to one field that are now closed as erased.
#[derive(Clone, Debug, Default)]
struct LostWrites {
    places: Vec<Place>,
    /// A reversal has since put one of them back.
    is_restored: bool,
}

/// A record says that a value had been erased, and the records in hand can neither prove nor refute it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unproved;

impl Erasures {
    /// Learns what a record erases and what it has lost. Records may come in any order.
    pub fn note(&mut self, record: &Verified<Record>) {
        for (position, part) in (0..).zip(&record.parts) {
            if part.closed == Some(Closing::Erased) && !self.named.contains_key(&(record.index, position)) {
                self.unnamed.insert((record.index, position));
            }
        }
        for place in record.erases() {
            self.has_changed = true;
            self.unnamed.remove(&place);
            self.named.entry(place).and_modify(|entry| *entry = record.index.min(*entry)).or_insert(record.index);
            self.first = Some(self.first.map_or(record.index, |first| first.min(record.index)));
        }
    }

    /// Fails if a part is closed as erased that no erasure names.
    pub fn check_named(&self) -> Result<(), Fault> {
        self.unnamed.iter().min().map_or(Ok(()), |(entry, _)| {
            Err(Claim::Complete.fails(*entry, "a part is missing, and no logged erasure names it"))
        })
    }

    /// Checks each gap that `record` seals as erased. Records come in log order. `knows` says whether the reader has
    /// been given every earlier write to a field of a row, and `knows_all` whether they have the whole domain.
    pub fn check_sealed(
        &mut self,
        record: &Verified<Record>,
        knows: impl Fn(&RowKey, &Name) -> bool,
        knows_all: bool,
    ) -> Result<Option<Unproved>, Fault> {
        let mut unproved = None;
        // A reversal has thousands of slots, and most records have nothing erased.
        let mut identities = None;
        for (position, part) in (0..).zip(&record.parts).filter(|(_, part)| part.value.holds(Gap::Erased)) {
            self.has_changed = true;
            let row =
                identities.get_or_insert_with(|| record.identities()).get(&part.label.slot).and_then(|id| id.row());
            let name = part.field().map(|(name, _)| name.clone()).unwrap_or_default();
            let field = row.map(|row| (row, name));
            let is_write = matches!(part.label.tag, Tag::After | Tag::OpenAfter);
            let is_read = matches!(part.label.tag, Tag::Read | Tag::OpenRead);
            let is_proved = match field {
                Some(field) if part.closed.is_some() && is_write => {
                    let lost = self.lost.entry(field).or_default();
                    lost.places.push((record.index, position));
                    lost.is_restored = false;
                    continue;
                }
                _ if part.closed.is_some() => continue,
                _ if !may_seal_erased(record.kind(), part) => Some(false),
                Some(field) if is_write || is_read => {
                    let was_emptied = self.was_emptied(&field, record.index, is_write);
                    let is_proved = (was_emptied || knows(&field.0, &field.1)).then_some(was_emptied);
                    // Any doubt is reported for the reversal, and not again for each record that reads its result.
                    self.lost.entry(field).or_default().is_restored |= is_write;
                    is_proved
                }
                // What it was computed from is compared when the record is decided again.
                _ => knows_all.then(|| self.first.is_some_and(|first| first < record.index)),
            };
            match is_proved {
                Some(true) => {}
                Some(false) => {
                    let reason = "it states that a value was erased, but no erasure destroyed it";
                    return Err(Claim::Replayed.fails(record.index, reason));
                }
                None => unproved = Some(Unproved),
            }
        }
        Ok(unproved)
    }

    /// Whether an erasure before entry `before` took the field's latest lost write or, for a reversal, any of them.
    fn was_emptied(&self, (row, name): &(RowKey, Name), before: u64, any_write: bool) -> bool {
        let was_erased = |place: &Place| self.named.get(place).is_some_and(|erasure| *erasure < before);
        let mut writes =
            [name.clone(), Name::default()].into_iter().filter_map(|name| self.lost.get(&(row.clone(), name)));
        writes.any(|lost| match any_write {
            true => lost.is_restored || lost.places.iter().any(was_erased),
            false => lost.is_restored || lost.places.last().is_some_and(was_erased),
        })
    }
}

/// Only what was read from the state can have met an erased value. A reversal may also put one back.
fn may_seal_erased(kind: Kind, part: &Part) -> bool {
    match part.label.tag {
        Tag::After | Tag::OpenAfter => kind == Kind::Reversal,
        Tag::Param | Tag::Params | Tag::Statement | Tag::Reasons | Tag::Source | Tag::Factors => false,
        Tag::Attachment | Tag::Content | Tag::Corrected => false,
        tag => tag == Tag::Seen || tag.is_erasable(),
    }
}
