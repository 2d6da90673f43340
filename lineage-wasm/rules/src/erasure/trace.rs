//! Reads the records in log order, noting which fields hold a value that must go, and fetches whoever read those.

use std::collections::BTreeSet;

use lineage_proof::log::Kind;
use lineage_proof::record::bytes::put_value;
use lineage_proof::record::{Disclosed, LATER_VERSION, Part, Record, Tag};
use lineage_proof::value::{Map, Name, RowKey, Set, Value};
use lineage_proof::verify::Verified;

use super::flow::Flow;
use super::found::{Crowd, Found};
use super::scope::Reach;
use super::{Erasure, Trail};
use crate::domain::{Domain, ErasedFields, Versions};
use crate::engine::{Key, Side};
use crate::language::{Hop, State, steps};
use crate::review::Case;

type Cell = (RowKey, Name);

/// One reading of the records held.
pub(super) struct Pass<'a> {
    pub versions: &'a Versions,
    pub reach: &'a Reach<'a>,
    found: &'a Found,
    /// The crowds that one of the scope's rows was ever in.
    own_crowds: Set<Crowd>,
    /// The fields outside the scope's rows that hold a copy at this point of the log.
    copies: Map<Cell, Value>,
    /// How many of those each crowd has, by field.
    copies_in: Map<(Crowd, Name), i64>,
    ever_copied: Set<Cell>,
    /// The fields whose value at this point of the log is one that goes.
    losing: Set<Cell>,
    /// What each field was given that may stay, and every value that may not. A reversal can bring back either.
    clean: Set<(Cell, Vec<u8>)>,
    doomed: Set<Vec<u8>>,
    /// By decision and name, the parameters that go. A correction of one goes too.
    lost_params: Set<(Name, Name)>,
}

fn bytes(value: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    put_value(&mut out, value);
    out
}

/// Repeats the pass until it asks for nothing new.
pub(super) fn follow(versions: &Versions, trail: &dyn Trail, reach: Reach) -> Erasure {
    let mut found = Found::default();
    found.fetch(trail, reach.seeds.iter().copied());
    let mut taken = Set::<Name>::default();
    let (mut followed, mut asked) = (Set::<RowKey>::default(), Set::<Name>::default());
    let mut rows: BTreeSet<_> = reach.rows().cloned().collect();
    let mut effects: Vec<Name> = Vec::new();
    loop {
        followed.extend(rows.iter().cloned());
        found.follow(versions, trail, std::mem::take(&mut rows));
        for effect_id in effects.drain(..).filter(|effect_id| asked.insert(effect_id.clone())) {
            found.fetch(trail, trail.posted(Side::Writers, &Key::Effect(effect_id)));
        }
        let (mut pass, mut erasure, known) = (Pass::new(versions, &reach, &found), Erasure::default(), taken.len());
        for record in found.records.values() {
            let is_taken = reach.takes(record, &taken);
            if is_taken {
                // A review's decision repeats the parameters of the original.
                let target = if let Disclosed::Open(target) = record.target() { Some(target) } else { None };
                let original = target.filter(|_| record.kind() == Kind::Decision);
                taken.extend(original.cloned().into_iter().chain([record.effect_id()]));
                let own = Some(record.effect_id()).filter(|_| !reach.is_in_lineage(record));
                effects.extend(own.into_iter().chain(target.cloned()));
                for attachment in record.attachments() {
                    if let Disclosed::Open(attachment) = attachment {
                        taken.insert(attachment.file.clone());
                        effects.push(attachment.file.clone());
                    }
                }
                // An assignment joins no row, so only its case leads to it.
                effects.extend(Case::moved_by(record));
            }
            let positions = pass.read(record, is_taken);
            erasure.add(&reach, record, positions);
        }
        rows.extend(pass.ever_copied.iter().map(|(row, _)| row).filter(|row| !followed.contains(row)).cloned());
        effects.retain(|effect_id| !asked.contains(effect_id));
        if rows.is_empty() && effects.is_empty() && taken.len() == known {
            let failing_rules = versions.newest().failing_rules(&pass.erased_fields(trail));
            return Erasure { failing_rules, taken, ..erasure };
        }
    }
}

impl Erasure {
    fn add(&mut self, reach: &Reach, record: &Verified<Record>, mut positions: BTreeSet<usize>) {
        // A null or a gap holds nothing, and a null that read "erased" would break rules that can still run.
        positions.retain(|position| {
            let part = &record.parts[*position];
            // In edition 2 the row that made a total an error may match no longer, so the total must be marked as lost.
            let may_now_differ =
                part.label.tag == Tag::Total && part.closed.is_none() && record.envelope.v == LATER_VERSION;
            may_now_differ || !matches!(part.value, Value::Null | Value::Gap(_))
        });
        if positions.is_empty() {
            return;
        }
        let labels = positions.iter().map(|position| &record.parts[*position].label);
        let written = labels.filter(|label| matches!(label.tag, Tag::After | Tag::OpenAfter));
        let identities = record.identities();
        self.rows.extend(written.filter_map(|label| identities.get(&label.slot)?.row()));
        let is_named = reach.names(record) || reach.resumes(record);
        self.rows.extend(record.links().map(|link| link.row).filter(|row| is_named || reach.has(row)));
        self.parts.insert(record.index, (record.clone(), positions));
    }
}

impl<'a> Pass<'a> {
    fn new(versions: &'a Versions, reach: &'a Reach, found: &'a Found) -> Self {
        Self {
            versions,
            reach,
            found,
            own_crowds: reach.rows().filter_map(|row| found.crowds_of.get(row)).flatten().copied().collect(),
            copies: Map::default(),
            copies_in: Map::default(),
            ever_copied: Set::default(),
            losing: Set::default(),
            clean: Set::default(),
            doomed: Set::default(),
            lost_params: Set::default(),
        }
    }

    pub fn newest(&self) -> &'a Domain {
        self.versions.newest()
    }

    /// Whether the field holds a value that must go, at this point of the log.
    pub fn holds(&self, row: &RowKey, field: &Name) -> bool {
        (self.reach.has(row) && self.newest().is_erasable(&row.entity, field))
            || self.copies.contains_key(&(row.clone(), field.clone()))
    }

    /// For a row that a record does not name, the postings tell whether it can have been one that holds such a value.
    pub fn may_have_read(&self, entry: u64, hop: &Hop) -> bool {
        let mut rows = self.found.rows_read.get(&entry).into_iter().flatten();
        let mut crowds = self.found.crowds_read.get(&entry).into_iter().flatten();
        let holds_one = |crowd: Crowd| {
            (self.own_crowds.contains(&crowd) && self.newest().is_erasable(&hop.entity, &hop.field))
                || self.copies_in.get(&(crowd, hop.field.clone())).is_some_and(|count| *count > 0)
        };
        rows.any(|row| row.entity == hop.entity && self.holds(row, &hop.field))
            || crowds.any(|(entity, crowd)| *entity == hop.entity && holds_one(*crowd))
    }

    /// Once the whole log is read.
    fn erased_fields(&self, state: &dyn State) -> ErasedFields {
        let mut erased = ErasedFields::default();
        for (row, field) in &self.losing {
            let hop = Hop { entity: row.entity.clone(), field: field.clone() };
            let fields = if self.reach.has(row) { &mut erased.own } else { &mut erased.shared };
            if !fields.contains(&hop) && state.row(row).is_some_and(|row| row.is_live()) {
                fields.insert(hop);
            }
        }
        erased
    }

    /// The positions of the parts that go.
    fn read(&mut self, record: &Record, is_taken: bool) -> BTreeSet<usize> {
        let (flow, is_named) = (Flow::new(self, record, is_taken), self.reach.names(record));
        _ = steps::spend(record.parts.len() as u64);
        let identities = record.identities();
        let mut gone = BTreeSet::new();
        let is_written = |part: &Part| matches!(part.label.tag, Tag::After | Tag::OpenAfter);
        for (position, part) in record.parts.iter().enumerate().filter(|(_, part)| !is_written(part)) {
            let goes = match part.label.tag {
                Tag::Params | Tag::Reasons | Tag::Score | Tag::Statement => is_taken,
                Tag::Attachment | Tag::Content => is_taken,
                Tag::Corrected => is_taken || self.has_lost_param(record, &part.label.name),
                Tag::Source => is_taken && record.envelope.may_erase(Tag::Source),
                Tag::Param => flow.param(&part.label.name),
                Tag::Read | Tag::OpenRead => cell(&identities, part).is_some_and(|((row, field), _)| {
                    self.holds(&row, &field) || (is_named && self.newest().is_erasable(&row.entity, &field))
                }),
                Tag::Tried => flow.tried(self, part),
                Tag::Total => flow.total(self, part),
                Tag::Secret => flow.secret(self, part),
                Tag::Computed => flow.value(part.label.slot as usize),
                Tag::Workings => flow.workings(self),
                Tag::Factors => flow.factors(part),
                _ => false,
            };
            if goes && part.label.tag == Tag::Param {
                self.lost_params.insert((record.effect_id(), part.label.name.clone()));
            }
            gone.extend((goes || self.reach.lists(record.index, position)).then_some(position));
        }
        let writes = record.parts.iter().enumerate().filter(|(_, part)| is_written(part));
        for (count, (position, part)) in writes.enumerate() {
            let Some((cell, value)) = cell(&identities, part) else { continue };
            let is_computed = flow.write(self, count) || self.reach.lists(record.index, position);
            gone.extend(self.write(record, cell, value, is_computed).then_some(position));
        }
        // An invariant's aggregate counts what this record wrote, too.
        let totals = record.parts.iter().enumerate().filter(|(_, part)| part.label.tag == Tag::Total);
        gone.extend(totals.filter(|(_, part)| flow.total(self, part)).map(|(position, _)| position));
        gone
    }

    fn has_lost_param(&self, correction: &Record, name: &Name) -> bool {
        matches!(correction.target(), Disclosed::Open(case) if self.lost_params.contains(&(case.clone(), name.clone())))
    }

    /// Notes a new value of a field. Whether it goes.
    fn write(&mut self, record: &Record, cell: Cell, value: &Value, is_computed: bool) -> bool {
        let (domain, (row, field)) = (self.newest(), &cell);
        let (is_erasable, written) = (domain.is_erasable(&row.entity, field), bytes(value));
        let is_permanent = domain.entity(&row.entity).is_some_and(|entity| {
            entity.owners.contains(field)
                || entity.field(field).is_some_and(|field| field.kind.entity().is_some() || field.never_personal)
        });
        let is_restored = record.kind() == Kind::Reversal
            && !self.clean.contains(&(cell.clone(), written.clone()))
            && (self.ever_copied.contains(&cell) || (is_erasable && self.doomed.contains(&written)));
        let is_own = is_erasable && self.reach.has(row);
        let is_copy = is_computed || is_restored || self.copies.get(&cell) == Some(value);
        let goes = is_own || (is_erasable && self.reach.names(record)) || (is_copy && !is_permanent);
        if goes && !matches!(value, Value::Null | Value::Gap(_)) {
            self.losing.insert(cell.clone());
        } else {
            self.losing.remove(&cell);
        }
        if !goes {
            if self.copies.remove(&cell).is_some() {
                self.count_copy(&cell, -1);
            }
            self.clean.insert((cell, written));
            return false;
        }
        self.doomed.insert(written);
        if !is_own {
            self.ever_copied.insert(cell.clone());
            if self.copies.insert(cell.clone(), value.clone()).is_none() {
                self.count_copy(&cell, 1);
            }
        }
        true
    }

    fn count_copy(&mut self, (row, field): &Cell, by: i64) {
        for crowd in self.found.crowds_of.get(row).into_iter().flatten() {
            *self.copies_in.entry((*crowd, field.clone())).or_default() += by;
        }
    }
}

fn cell<'a>(identities: &Map<u32, &Part>, part: &'a Part) -> Option<(Cell, &'a Value)> {
    let (field, value) = part.field()?;
    Some(((identities.get(&part.label.slot)?.row()?, field.clone()), value))
}
