//! Reversal: the standing decisions are replayed without one, and the state becomes that replay's.

use std::collections::BTreeSet;

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Status, Tag};
use lineage_proof::value::{Map, Name, RowKey, Set, Value};

use super::replay::{Event, Replay};
use super::{Held, Missing};
use crate::domain::Version;
use crate::engine::{Key, Need, Origin, Side, link};
use crate::language::State;

#[derive(Clone, Debug)]
pub struct ReversalRequest {
    pub origin: Origin,
    pub target: Name,
    pub reason: Value,
    /// A newer invariant that the target breaks.
    pub invariant: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct DecidedReversal {
    pub draft: Draft,
    /// What its replay made differ. It is posted as a writer of these, so that a later what-if that meets one finds it.
    pub shaken: Set<Key>,
    /// All that its outcome rests on. It holds as long as no newer record is posted under any of these.
    pub footing: Set<Need>,
    /// What it undoes wrote a value that is erased, so its replay may have missed a decision that read it.
    pub is_blind: bool,
}

impl Held {
    /// Decides a reversal after all the held records.
    pub fn reverse(&self, version: &Version, request: &ReversalRequest) -> Result<DecidedReversal, Missing> {
        let state = self.folded();
        let mut needs = Set::default();
        let reversal = request.decide(self, version, &self.history(), &state, &mut needs);
        self.settle(needs.clone(), DecidedReversal { footing: needs, ..reversal })
    }
}

impl ReversalRequest {
    pub fn of(draft: &Draft) -> Option<Self> {
        let reversal = draft.reversal()?;
        let Disclosed::Open(target) = reversal.target else { return None };
        let invariant = match reversal.cause {
            Disclosed::Open(cause) => Some(cause.clone()),
            Disclosed::Absent => None,
            _ => return None,
        };
        Some(Self { origin: Origin::of(draft), target: target.clone(), reason: draft.statement().into(), invariant })
    }

    /// `state` is what `history` folds to.
    pub(super) fn decide(
        &self,
        held: &Held,
        version: &Version,
        history: &[Event],
        state: &dyn State,
        needs: &mut Set<Need>,
    ) -> DecidedReversal {
        let mut sealing =
            Sealing { request: self, version, state, rows: BTreeSet::new(), shaken: Set::default(), is_blind: false };
        if !self.origin.role.as_ref().and_then(|role| version.role(role)).is_some_and(|role| role.reverses) {
            return sealing.refusal("role", None, needs);
        }
        needs.insert((Side::Writers, Key::Effect(self.target.clone())));
        let target = history.iter().map(Event::outcome).find(|draft| draft.effect_id() == self.target);
        sealing.rows.extend(target.iter().flat_map(|target| target.links()).map(|link| link.row));
        let Some(target) = target.filter(|_| state.stands(&self.target)) else {
            return sealing.refusal("not_standing", None, needs);
        };
        let is_irreversible = |draft: &&Draft| {
            let version = held.versions.of(draft);
            version
                .zip(draft.envelope.intent.as_ref())
                .and_then(|(version, intent)| version.intent(intent))
                .is_some_and(|intent| intent.irreversible.is_some())
        };
        if is_irreversible(&target) {
            return sealing.refusal("irreversible", Some(target), needs);
        }
        let replayed = history.iter().filter(|event| event.record.index >= held.start);
        let left_out: Set<Name> =
            replayed.flat_map(|event| event.outcome().undone().named).chain([&self.target]).cloned().collect();
        let mut replay = Replay { standing_only: true, ..Replay::new(held) };
        replay.run(history, &left_out);
        needs.extend(
            replay.needs.drain().chain(left_out.into_iter().map(|effect_id| (Side::Writers, Key::Effect(effect_id)))),
        );
        sealing.shaken = std::mem::take(&mut replay.dirty);
        sealing.is_blind = replay.is_blind;
        let logged = |event: &Event| history.get(history.partition_point(|own| own.record.index < event.record.index));
        let fallen: Vec<&Draft> =
            replay.fallen.iter().filter_map(|(event, _)| logged(event)).map(Event::outcome).collect();
        if let Some(blocker) = fallen.iter().copied().find(is_irreversible) {
            return sealing.refusal("irreversible", Some(blocker), needs);
        }
        if !replay.undecided.is_empty() {
            return sealing.refusal("erased", None, needs);
        }
        sealing.rows.extend(fallen.iter().flat_map(|draft| draft.links()).map(|link| link.row));
        sealing.confirmation(&replay, &fallen, needs)
    }
}

struct Sealing<'a> {
    request: &'a ReversalRequest,
    version: &'a Version,
    state: &'a dyn State,
    /// The lineages that it joins.
    rows: BTreeSet<RowKey>,
    shaken: Set<Key>,
    is_blind: bool,
}

impl Sealing<'_> {
    fn begin(&self, status: Status, failed: Option<&str>, needs: &mut Set<Need>) -> Draft {
        needs.extend(self.rows.iter().map(|row| (Side::Writers, Key::Row(row.clone()))));
        let mut draft =
            self.request.origin.draft(Kind::Reversal, self.version, status, vec![failed.map(Name::new).into()]);
        draft.envelope.intent = Some("reverse".into());
        draft.note(Tag::Target, self.request.target.clone());
        draft.note(Tag::Statement, self.request.reason.clone());
        draft.note(Tag::Cause, self.request.invariant.clone());
        draft
    }

    fn refusal(self, failed: &str, blocker: Option<&Draft>, needs: &mut Set<Need>) -> DecidedReversal {
        let mut draft = self.begin(Status::Rejected, Some(failed), needs);
        draft.note(
            Tag::Blocker,
            blocker
                .map(|blocker| Value::List(vec![blocker.effect_id().into(), blocker.envelope.intent.clone().into()])),
        );
        self.rows
            .iter()
            .enumerate()
            .for_each(|(slot, row)| draft.push(Tag::Row, slot, &row.entity, link(self.state, row)));
        DecidedReversal { draft, shaken: self.shaken, footing: Set::default(), is_blind: self.is_blind }
    }

    /// `fallen` holds what each of `replay.fallen` had been.
    fn confirmation(mut self, replay: &Replay, fallen: &[&Draft], needs: &mut Set<Need>) -> DecidedReversal {
        let live = |state: &dyn State, key: &RowKey| state.row(key).filter(|row| row.is_live());
        let mut changed: BTreeSet<RowKey> = BTreeSet::new();
        for key in &self.shaken {
            if let Key::Row(key) = key {
                let (now, then) = (live(self.state, key), live(&replay.other, key));
                let same = now.as_ref().zip(then.as_ref()).map(|(a, b)| {
                    a.owner == b.owner && a.fields.iter().chain(&b.fields).all(|(name, _)| a.get(name) == b.get(name))
                });
                changed.extend((!same.unwrap_or(now.is_none() && then.is_none())).then(|| key.clone()));
            }
        }
        self.rows.extend(changed.iter().cloned());
        let mut draft = self.begin(Status::Confirmed, None, needs);
        let (mut earlier, mut added_by) = (Set::default(), Map::<RowKey, Name>::default());
        for (position, ((event, gone), was)) in replay.fallen.iter().zip(fallen).enumerate() {
            let (effect_id, failed) = (was.effect_id(), replay.held.versions.failed_check(event.outcome()));
            let under = match (failed.as_deref(), was.parent()) {
                (Some("parent"), Disclosed::Open(parent)) => Some(parent).filter(|parent| earlier.contains(*parent)),
                _ => gone.as_ref().and_then(|row| added_by.get(row)),
            };
            draft.push(Tag::Fallen, position, "", Value::List(vec![effect_id.clone().into(), failed.into()]));
            draft.push(Tag::Under, position, "", under.cloned().into());
            added_by.extend(was.tagged(Tag::Put).filter_map(|part| Some((part.row()?, effect_id.clone()))));
            earlier.insert(effect_id);
        }
        for (slot, key) in self.rows.iter().enumerate() {
            let (now, then) = (live(self.state, key), live(&replay.other, key).filter(|_| changed.contains(key)));
            draft.push(
                if now.is_none() && then.is_some() { Tag::Put } else { Tag::Row },
                slot,
                &key.entity,
                link(self.state, key),
            );
            match then {
                Some(then) => self.net_changes(&mut draft, slot, now.as_deref(), &then),
                None if changed.contains(key) => draft.push(Tag::Remove, slot, "", Value::Null),
                None => {}
            }
        }
        DecidedReversal { draft, shaken: self.shaken, footing: Set::default(), is_blind: self.is_blind }
    }

    fn net_changes(
        &self,
        draft: &mut Draft,
        slot: usize,
        now: Option<&lineage_proof::value::Row>,
        then: &lineage_proof::value::Row,
    ) {
        if now.is_none_or(|now| now.owner != then.owner) && self.version.entity(&then.key.entity).is_none() {
            draft.push(Tag::Owner, slot, "", then.owner.clone().into());
        }
        let names: BTreeSet<&Name> =
            now.iter().flat_map(|now| &now.fields).chain(&then.fields).map(|(name, _)| name).collect();
        for name in names {
            let (before, after) = (now.map_or(Value::Null, |now| now.get(name).clone()), then.get(name).clone());
            if before == after {
                continue;
            }
            if self.version.entity(&then.key.entity).is_some() {
                draft.push(Tag::Read, slot, name, before);
                draft.push(Tag::After, slot, name, after);
            } else {
                draft.push(Tag::OpenRead, slot, "", Value::List(vec![name.clone().into(), before]));
                draft.push(Tag::OpenAfter, slot, "", Value::List(vec![name.clone().into(), after]));
            }
        }
    }
}
