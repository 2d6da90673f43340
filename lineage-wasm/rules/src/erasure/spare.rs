//! What an erasure must leave for now: records under a hold, within `retention.keep`, or in an open case.

use std::collections::{BTreeMap, BTreeSet};

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, LATER_VERSION, Record, Tag};
use lineage_proof::value::{Day, Map, Name, Set};
use lineage_proof::verify::Verified;

use super::{Erasure, Footprint, Hold, Leftovers, Trail};
use crate::domain::{Domain, Retention, Versions};
use crate::engine::{Key, Side};
use crate::language::{Aggregate, Hop};
use crate::review::Case;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Hold(Name),
    OpenCase {
        effect_id: Name,
        due: Option<Day>,
    },
    /// Up to and including this day, in UTC.
    Keep(Day),
}

pub struct Limits<'a> {
    pub versions: &'a Versions,
    pub trail: &'a dyn Trail,
    pub holds: &'a [Hold],
    /// In UTC.
    pub today: Day,
    /// Nobody asked, so a copy in a younger decision stays until that decision expires itself.
    pub is_expiry: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Waiting {
    pub leftovers: Leftovers,
    /// The entries that wait for each cause.
    pub causes: BTreeMap<Cause, BTreeSet<u64>>,
}

/// The decision of a case, and what protects every record in that case.
struct Protection {
    decision: Verified<Record>,
    causes: BTreeSet<Cause>,
}

/// The last day before `retention.erase` takes a decision.
pub fn expiry(domain: &Domain, decision: &Record) -> Option<Day> {
    domain.retention_of(decision.envelope.intent.as_ref()).erase?.after(decision.envelope.at.day())
}

/// The decision to whose case a record belongs.
fn case_of(record: &Record) -> Name {
    match (record.target(), record.case()) {
        (Disclosed::Open(target), _) if record.kind() != Kind::Reversal => target.clone(),
        (_, Disclosed::Open(case)) => case.clone(),
        _ => record.effect_id(),
    }
}

fn written_field(record: &Record, position: usize) -> Option<Hop> {
    let label = Some(&record.parts[position].label).filter(|label| label.tag == Tag::After)?;
    Some(Hop { entity: record.identity(label.slot)?.label.name.clone(), field: label.name.clone() })
}

/// Every field that one of a decision's aggregates reads, the secret ones included.
fn counted_fields<'v>(versions: &'v Versions, decision: &Record) -> Vec<&'v Hop> {
    let Some((_, intent, plan)) = versions.plan_of(decision) else { return Vec::new() };
    let checks = plan.steps.iter().filter_map(|step| step.rule());
    let rules = checks.chain(intent.values.iter().flat_map(|value| value.rules()));
    let totals = plan.totals.iter().map(|total| &total.aggregate);
    let aggregates = totals.chain(rules.flat_map(|rule| rule.expr.aggregates()));
    aggregates.flat_map(Aggregate::paths).flat_map(|path| &path.hops).collect()
}

impl Limits<'_> {
    fn has_retention(&self) -> bool {
        self.versions.newest().retentions().any(|terms| terms != Retention::default())
    }

    /// What protects a record whatever its case.
    fn own_causes(&self, record: &Record) -> BTreeSet<Cause> {
        let domain = self.versions.newest();
        let held = Footprint::of(self.versions, record).held_by(self.holds, domain, self.trail);
        let mut causes: BTreeSet<_> = held.into_iter().map(|hold| Cause::Hold(hold.id.clone())).collect();
        if record.kind().is_decision() {
            let keep = domain.retention_of(record.envelope.intent.as_ref()).keep;
            let kept = keep.and_then(|term| term.after(record.envelope.at.day()));
            let last = kept.max(expiry(domain, record).filter(|_| self.is_expiry));
            causes.extend(last.filter(|last| self.today <= *last).map(Cause::Keep));
        }
        causes
    }

    /// One reversal may concern thousands of decisions, so `read` keeps each record that was fetched.
    fn protection(&self, effect_id: &Name, read: &mut Map<u64, Option<Verified<Record>>>) -> Option<Protection> {
        let entries = self.trail.posted(Side::Writers, &Key::Effect(effect_id.clone()));
        let fetch = |entry| read.entry(entry).or_insert_with(|| self.trail.record(entry)).clone();
        let records: Vec<_> = entries.into_iter().filter_map(fetch).collect();
        let decision = records.iter().find(|record| record.effect_id() == *effect_id)?;
        let case = Case::new(decision, records.iter().map(|record| &**record));
        let mut causes = self.own_causes(decision);
        if self.has_retention() && case.is_open() {
            causes.insert(Cause::OpenCase { effect_id: effect_id.clone(), due: case.due(self.versions) });
        }
        Some(Protection { decision: decision.clone(), causes })
    }

    /// Whether it needs no place in the list, since its own day will come.
    fn expires_later(&self, record: &Record) -> bool {
        self.is_expiry
            && record.kind().is_decision()
            && expiry(self.versions.newest(), record).is_some_and(|last| self.today <= last)
    }
}

impl Waiting {
    fn add(&mut self, entry: u64, positions: BTreeSet<usize>, is_taken: bool, causes: &BTreeSet<Cause>) {
        let leftover = self.leftovers.entry(entry).or_default();
        leftover.positions.extend(positions);
        leftover.is_taken |= is_taken;
        for cause in causes {
            self.causes.entry(cause.clone()).or_default().insert(entry);
        }
    }

    /// The last day on which trying again is of no use. `None` if a release or a review could free something sooner.
    pub fn idle_until(&self) -> Option<Day> {
        let days = self.causes.keys().map(|cause| if let Cause::Keep(last) = cause { Some(*last) } else { None });
        days.min().flatten()
    }
}

impl Erasure {
    /// Takes out of the plan all that must wait.
    pub fn spare(&mut self, limits: &Limits) -> Waiting {
        let mut waiting = Waiting::default();
        if limits.holds.is_empty() && !limits.has_retention() {
            return waiting;
        }
        let mut cases = Map::<Name, Option<Protection>>::default();
        let mut read = Map::default();
        // In edition 2 an erased row drops out of a total with no error, so a total that stays would read as a lie.
        // What it may have counted therefore stays as long as it does.
        let mut counted = Map::<Hop, BTreeSet<Cause>>::default();
        for (record, positions) in self.parts.values_mut().rev() {
            let case = cases.entry(case_of(record)).or_insert_with_key(|case| limits.protection(case, &mut read));
            let mut causes = limits.own_causes(record);
            causes.extend(case.iter().flat_map(|case| case.causes.iter().cloned()));
            let is_taken = self.taken.contains(&record.effect_id());
            if causes.is_empty() {
                positions.retain(|position| {
                    let causes = written_field(record, *position).and_then(|field| counted.get(&field));
                    causes.inspect(|causes| waiting.add(record.index, [*position].into(), is_taken, causes)).is_none()
                });
                continue;
            }
            let is_total = |at: &usize| matches!(record.parts[*at].label.tag, Tag::Total | Tag::Secret | Tag::Workings);
            if record.envelope.v == LATER_VERSION && positions.iter().any(is_total) {
                for field in counted_fields(limits.versions, record) {
                    counted.entry(field.clone()).or_default().extend(causes.iter().cloned());
                }
            }
            let spared = std::mem::take(positions);
            if !limits.expires_later(record) {
                waiting.add(record.index, spared, is_taken, &causes);
            }
            // The decision may have nothing to lose itself, and yet lead to what is said about it later.
            let decision = case.as_ref().map(|case| &case.decision).filter(|_| !record.kind().is_decision());
            if let Some(decision) = decision.filter(|decision| self.taken.contains(&decision.effect_id())) {
                waiting.add(decision.index, BTreeSet::new(), true, &BTreeSet::new());
            }
        }
        self.parts.retain(|_, (_, positions)| !positions.is_empty());
        let joined: Set<_> = self.parts.values().flat_map(|(record, _)| record.links()).map(|link| link.row).collect();
        self.rows.retain(|row| joined.contains(row));
        waiting
    }
}
