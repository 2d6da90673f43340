//! Which parts of a record a reader is shown.

use std::cell::RefCell;

use lineage_proof::log::Kind;
use lineage_proof::record::{Contribution, Disclosed, Draft, Part, SealedTotal, SentTo, Tag};
use lineage_proof::value::{Map, Name, RowKey, Value};

use super::Sight;
use crate::domain::{Effect, Intent, Plan, Source, Total};
use crate::grounds::Score;
use crate::language::{Aggregate, MAX_CONTRIBUTORS, Path, Root};

impl Sight<'_> {
    /// For each part of a record that the reader sees, whether it is shown.
    pub fn shown_parts(&self, record: &Draft) -> Vec<bool> {
        let shown = self.choose_parts(record);
        self.archive.showing_record(record, &shown);
        shown
    }

    fn choose_parts(&self, record: &Draft) -> Vec<bool> {
        if self.audits() {
            return vec![true; record.parts.len()];
        }
        let view = self.of_record(record);
        record.parts.iter().map(|part| view.shows(part)).collect()
    }

    /// Whether the reader is shown this parameter of a decision that they see.
    pub fn shows_param(&self, decision: &Draft, name: &str) -> bool {
        self.audits() || self.of_record(decision).shows_param(name)
    }

    fn of_record<'r>(&'r self, record: &'r Draft) -> RecordSight<'r> {
        RecordSight {
            sight: self,
            record,
            identities: record.identities(),
            plan: self.versions.plan_of(record).map(|(_, intent, plan)| (intent, plan)),
            own: self.is_own(record),
            computed: RefCell::default(),
        }
    }
}

pub(super) struct RecordSight<'a> {
    pub sight: &'a Sight<'a>,
    pub record: &'a Draft,
    identities: Map<u32, &'a Part>,
    pub plan: Option<(&'a Intent, &'a Plan)>,
    own: bool,
    /// The answers so far, by named value.
    pub computed: RefCell<Map<usize, bool>>,
}

impl RecordSight<'_> {
    pub fn shows(&self, part: &Part) -> bool {
        let (sight, slot) = (self.sight, part.label.slot);
        let is_reader = |user: &Value| user.as_text() == Some(&sight.reader.user);
        if self.record.kind() == Kind::Domain {
            return false;
        }
        match part.label.tag.audience().shown {
            SentTo::Everyone => true,
            SentTo::Auditors => false,
            SentTo::Senders => self.own || sight.may(|role| role.sees_proposers),
            SentTo::NamedUser => is_reader(&part.value) || sight.may(|role| role.sees_proposers),
            SentTo::RowOwner => {
                is_reader(&part.value) || (sight.may(|role| role.sees_proposers) && self.shows_slot(slot))
            }

            SentTo::SendersAndReadersOfDecision => self.own || sight.sees_effect(&part.value),
            SentTo::ReadersOfDecision if matches!(part.label.tag, Tag::Fallen | Tag::Blocker) => {
                sight.sees_effect(part.id())
            }
            SentTo::ReadersOfDecision => part.value.is_null() || sight.sees_effect(&part.value),
            SentTo::ReadersOfParam => self.shows_param(&part.label.name),
            SentTo::ReadersOfRecordedParams => {
                self.own || (self.is_shown_to(self.listed_roles()) && self.sees_all_rows())
            }
            SentTo::ReadersOfRecourse => {
                self.own
                    || self.plan.is_some_and(|(intent, _)| {
                        intent.params.iter().any(|p| p.adjustable && self.shows_param(&p.field.name))
                    })
            }
            SentTo::ReadersOfRow => self.shows_slot(slot),
            SentTo::ReadersOfField => self.shows_field_part(part),
            SentTo::ReadersOfTotal => self
                .plan
                .and_then(|(_, plan)| plan.totals.get(slot as usize))
                .is_some_and(|total| self.shows_total(total, SealedTotal::of(&part.value))),
            SentTo::ReadersOfValue => self.shows_computed(slot as usize),
            SentTo::ReadersOfScore => self.shows_score(),
            SentTo::ReadersOfCorrected => self.own || self.shows_param_of_target(&part.label.name),
            SentTo::Reviewers => sight.may(|role| role.reviews),
            SentTo::Erasers => sight.may(|role| role.erases),
            SentTo::Parties => match self.record.kind() {
                Kind::Assignment => sight.may(|role| role.reviews),
                kind if kind.is_case_step() => {
                    self.own
                        || self.record.appellants().any(|user| user.is(&sight.reader.user))
                        || sight.may(|role| role.reviews)
                        || sight.is_answered_by(self.record)
                }
                Kind::Reversal => {
                    self.own || sight.may(|role| role.reverses) || sight.sees_effect(&self.record.target().into())
                }
                _ => self.own || sight.may(|role| role.erases),
            },
        }
    }

    /// A row that was only read is shown only if the way to it is: else its id would give away a hidden reference.
    pub fn shows_slot(&self, slot: u32) -> bool {
        let Some(identity) = self.identities.get(&slot) else { return false };
        let source = self.plan.and_then(|(_, plan)| Some((plan, &plan.slots.get(slot as usize)?.source)));
        let row_is_seen = identity.row().map(|row| self.sight.shows_key(&row));
        match source {
            Some((plan, Source::Via(parent, field))) if identity.label.tag == Tag::Seen => {
                let is_attempt = matches!(plan.slots[*parent].source, Source::Added(_)) && self.sees_own_attempts();
                let way = (is_attempt || self.shows_slot(*parent as u32))
                    && self.sight.shows_field(&plan.slots[*parent].entity, field);
                way && row_is_seen.unwrap_or(true)
            }
            // A proposer typed the id, so a refusal that never reached the row may repeat it.
            Some((_, Source::Param(_))) if self.own && self.record.was_turned_away() => true,
            _ => row_is_seen.unwrap_or(!identity.value.is_hidden()),
        }
    }

    /// A refusal's invariants read the rows that it would have added. Its proposer may follow them, if they would see them.
    fn sees_own_attempts(&self) -> bool {
        let attempted = self.sight.attempted(self.record);
        self.own && !attempted.is_empty() && !attempted.contains(&false)
    }

    fn shows_field_part(&self, part: &Part) -> bool {
        let Some(identity) = self.identities.get(&part.label.slot).filter(|_| self.shows_slot(part.label.slot)) else {
            return false;
        };
        // An erased field of an undeclared entity has lost its name, and has nothing left to hide.
        part.field().is_none_or(|(field, value)| self.sight.shows_value(&identity.label.name, field, value))
    }

    fn listed_roles(&self) -> impl Iterator<Item = &Name> {
        if let Disclosed::Open(roles) = self.record.shown_to() { roles } else { Vec::new() }.into_iter()
    }

    /// An erased score has lost its list of roles, and has nothing left to hide.
    fn shows_score(&self) -> bool {
        let is_recorder = self.record.caller().map(|caller| caller.user).is(&self.sight.reader.user);
        match Score::of(self.record) {
            Disclosed::Open(score) => is_recorder || (self.is_shown_to(score.shown_to.iter()) && self.sees_all_rows()),
            other => matches!(other, Disclosed::Erased),
        }
    }

    pub fn is_shown_to<'a>(&self, mut roles: impl Iterator<Item = &'a Name>) -> bool {
        roles.any(|role| *role == self.sight.reader.role)
    }

    /// Every subject, and every row added or attempted.
    pub fn sees_all_rows(&self) -> bool {
        let counts = |slot: u32| {
            self.plan.is_none_or(|(intent, plan)| match plan.slots.get(slot as usize).map(|slot| &slot.source) {
                Some(Source::Param(position)) => intent.params[*position].subject,
                other => matches!(other, Some(Source::Added(_))),
            })
        };
        let mut rows = self.record.links().filter(|link| counts(link.slot));
        rows.all(|link| self.sight.shows_key(&link.row)) && !self.sight.attempted(self.record).contains(&false)
    }

    pub fn shows_param(&self, name: &str) -> bool {
        let intent = self.record.envelope.intent.as_ref().and_then(|intent| self.sight.domain().intent(intent));
        let declared = intent.and_then(|intent| intent.param(name));
        self.own || (declared.is_some_and(|param| self.is_shown_to(param.shown_to.iter())) && self.sees_all_rows())
    }

    fn shows_param_of_target(&self, name: &str) -> bool {
        let Disclosed::Open(target) = self.record.target() else { return false };
        self.sight.archive.decision(target).is_some_and(|decision| self.sight.shows_param(&decision, name))
    }

    /// Only if all that it was computed from is shown.
    fn shows_total(&self, total: &Total, sealed: SealedTotal) -> bool {
        let (sight, aggregate) = (self.sight, &total.aggregate);
        let every_row = |entity: &str| sight.may(|role| sight.domain().shows_every_row(role, entity));
        let contributors: Vec<_> = sealed.contributions().filter_map(|row| row.id.as_text()).collect();
        let is_complete = sealed.matches.as_index().is_some_and(|count| count <= MAX_CONTRIBUTORS as u64);
        let is_seen = |row: Contribution| {
            (row.added_by.as_text() == Some(&self.record.effect_id()) && self.sees_own_attempts())
                || row.id.as_text().is_some_and(|id| sight.shows_key(&RowKey::new(&aggregate.entity, id)))
        };
        let rows_are_seen = every_row(&aggregate.entity)
            || (is_complete
                && sight.may(|role| sight.domain().sees(role, &aggregate.entity).is_some())
                && sealed.contributions().all(is_seen));
        let mut nested = aggregate.parts().flat_map(|part| part.aggregates());
        rows_are_seen
            && aggregate.parts().flat_map(|part| part.tables()).all(|table| !table.secret)
            && nested.all(|inner| every_row(&inner.entity))
            && aggregate.paths().all(|path| {
                let fields = path.hops.iter().all(|hop| sight.shows_field(&hop.entity, &hop.field));
                let hops_are_seen = path.hops.iter().skip(1).all(|hop| every_row(&hop.entity));
                fields
                    && match aggregate.is_outer(path) {
                        true => self.shows_outer(total, path),
                        false => hops_are_seen || (is_complete && self.shows_way(aggregate, path, &contributors)),
                    }
            })
    }

    /// A value that an aggregate takes from the decision around it.
    fn shows_outer(&self, total: &Total, path: &Path) -> bool {
        let Some((intent, plan)) = self.plan else { return false };
        let slot = plan.slot_at(intent, path, path.hops.len().saturating_sub(1), total.root, total.phase);
        match (slot, path.root) {
            (Some(slot), _) if self.record.identity(slot as u32).is_none() => {
                matches!(plan.slots[slot].source, Source::Added(_)) && self.sees_all_rows()
            }
            (Some(slot), _) => self.shows_slot(slot as u32),
            (None, Root::Param(position)) => self.shows_param(&intent.params[position].field.name),
            (None, Root::Value(position)) => self.shows_computed(position),
            (None, Root::Variable(_)) => false,
        }
    }

    /// Whether the reader sees each row that `path` passes from each contributor. The current references tell that
    /// only if no intent ever replaces one.
    fn shows_way(&self, aggregate: &Aggregate, path: &Path, contributors: &[&Name]) -> bool {
        let effects =
            self.sight.versions.all().iter().flat_map(|version| &version.intents).flat_map(|intent| &intent.effects);
        let replaced = |hop: &crate::language::Hop| {
            effects.clone().any(|effect| matches!(effect, Effect::Replace { entity, field, .. } if *entity == hop.entity && field.name == hop.field))
        };
        let follows = |id: &&Name| {
            let end = path.hops.iter().try_fold(Value::Text((*id).clone()), |id, hop| {
                let Some(id) = id.as_text() else { return Some(Value::Null) };
                let key = RowKey::new(&hop.entity, id);
                self.sight
                    .archive
                    .row(&key)
                    .filter(|_| self.sight.shows_key(&key))
                    .map(|row| row.get(&hop.field).clone())
            });
            end.is_some()
        };
        path.root == Root::Variable(aggregate.depth)
            && !path.hops.iter().rev().skip(1).any(replaced)
            && contributors.iter().all(follows)
    }
}
