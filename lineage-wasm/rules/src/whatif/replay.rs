//! Decides history again, following dependencies.
//!
//! Two worlds are folded side by side. Where a row or a standing comes to differ, its keys are *dirty*, and their
//! readers are decided again. Every other record is folded as it was logged.

use std::sync::Arc;

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Part, Record, Status, Tag};
use lineage_proof::value::{Gap, Name, Set, Value};

use super::unmade::{NothingToReview, unmade};
use super::{Counterfactual, Flip, Held, Missing, Question, ReversalRequest, Undecided};
use crate::engine::{Key, MemoryState, Need, Proposal, Side, Tracked, apply, decide};
use crate::language::{State, steps};

/// A record, and what came of it in some world.
#[derive(Clone)]
pub(super) struct Event {
    pub record: Arc<Record>,
    /// `None` if it came out as logged.
    pub redecided: Option<Arc<Draft>>,
}

impl Event {
    pub fn outcome(&self) -> &Draft {
        self.redecided.as_deref().unwrap_or(&self.record)
    }
}

pub(super) struct Replay<'a> {
    pub held: &'a Held,
    /// A reversal's replay: refusals stay refused, a decision that now fails is dropped, and reversals are passed over.
    pub standing_only: bool,
    pub actual: MemoryState,
    pub other: MemoryState,
    /// The other world's history.
    pub events: Vec<Event>,
    pub dirty: Set<Key>,
    pub needs: Set<Need>,
    pub undecided: Vec<Undecided>,
    /// It dropped or altered a change whose value is erased. Two erased values look alike, so the worlds may differ unseen.
    pub is_blind: bool,
    /// The reviews' decisions that the other world has no ground for.
    pub unmade: Set<Name>,
    /// The decisions that fail in a standing replay, each with the first row that it names and that is gone.
    pub fallen: Vec<(Event, Option<lineage_proof::value::RowKey>)>,
}

impl Held {
    pub(super) fn history(&self) -> Vec<Event> {
        self.records().map(|record| Event { record: record.shared(), redecided: None }).collect()
    }

    /// `mode=replay`, for a reader of every part.
    pub fn replay(&self, question: &Question) -> Result<Counterfactual, Missing> {
        let mut replay = Replay::new(self);
        let asked = question.without.iter().cloned().map(Key::Effect).chain(question.subject.clone().map(Key::Row));
        replay.needs.extend(asked.map(|key| (Side::Writers, key)));
        for left_out in question.without.iter().filter_map(|effect_id| self.effect(effect_id)) {
            if let Disclosed::Open(case) = left_out.target() {
                replay.needs.insert((Side::Writers, Key::Effect(case.clone())));
            }
        }
        replay.unmade = unmade(self.records().map(|record| &record.draft), &question.without);
        replay.run(&self.history(), &question.without.iter().cloned().collect());
        let row = question.subject.as_ref().and_then(|key| replay.other.row(key)).filter(|row| row.is_live());
        let flipped = replay.flips(&self.versions);
        let answer =
            Counterfactual { row: row.map(Arc::unwrap_or_clone), flipped, masked: false, undecided: replay.undecided };
        self.settle(replay.needs, answer)
    }
}

impl<'a> Replay<'a> {
    pub fn new(held: &'a Held) -> Self {
        let state = MemoryState::new(held.versions.indexes());
        Self {
            held,
            standing_only: false,
            actual: state.clone(),
            other: state,
            events: Vec::new(),
            dirty: Set::default(),
            needs: Set::default(),
            undecided: Vec::new(),
            is_blind: false,
            unmade: Set::default(),
            fallen: Vec::new(),
        }
    }

    pub fn flips(&self, versions: &crate::domain::Versions) -> Vec<Flip> {
        let flip =
            |event: &Event| Flip::between(versions, event.record.index, &event.record, event.redecided.as_ref()?);
        self.events.iter().filter_map(flip).collect()
    }

    pub fn run(&mut self, history: &[Event], left_out: &Set<Name>) {
        let (before, history) = history.split_at(history.partition_point(|event| event.record.index < self.held.start));
        for state in [&mut self.actual, &mut self.other] {
            before.iter().for_each(|event| apply(state, event.record.index, event.outcome()));
            self.held.put_starting_rows(state);
        }
        for event in history.iter().take_while(|_| !steps::have_run_out()) {
            let (index, before) = (event.record.index, event.outcome());
            apply(&mut self.actual, index, before);
            let is_dropped =
                left_out.contains(&before.effect_id()) || (self.standing_only && before.kind() == Kind::Reversal);
            let after = if is_dropped { None } else { self.outcome_of(event) };
            if let Some(after) = &after {
                apply(&mut self.other, index, after.outcome());
            }
            if after.as_ref().is_none_or(|after| after.redecided.is_some()) || !self.dirty.is_empty() {
                let is_same = after.as_ref().is_some_and(|after| std::ptr::eq(after.outcome(), before));
                self.is_blind |= !is_same && before.parts.iter().any(Part::is_erased_change);
                [Some(before), after.as_ref().map(Event::outcome)]
                    .into_iter()
                    .flatten()
                    .for_each(|draft| self.compare(draft, is_same));
            }
            // A standing replay decides no reversal again, so nothing reads its history, which can be large.
            self.events.extend(after.filter(|_| !self.standing_only));
        }
        self.needs.extend(
            self.dirty.iter().flat_map(|key| [(Side::Writers, key.clone()), (Side::Readers, key.clone())]).filter(
                // The members of a dirty crowd matter only to a decision that reads it, which asks for them itself.
                |(side, key)| *side == Side::Readers || key.crowd().is_none(),
            ),
        );
    }

    /// `None` if it falls in a standing replay.
    fn outcome_of(&mut self, event: &Event) -> Option<Event> {
        let (record, has_diverged) = (&event.record, !self.dirty.is_empty());
        let is_suspect = self.held.is_suspect(record.index) || event.redecided.is_some();
        let redecided = match record.kind() {
            Kind::Decision if self.unmade.contains(&record.effect_id()) => self.unmake(record),
            Kind::Decision if has_diverged && is_suspect && (event.outcome().stands() || !self.standing_only) => {
                self.decide_again(record)
            }
            Kind::Reversal if has_diverged => self.reverse_again(record),
            _ => None,
        };
        let Some(draft) = redecided else { return Some(event.clone()) };
        let after = Event { record: record.clone(), redecided: Some(draft.into()) };
        if self.standing_only && after.outcome().envelope.status != Some(Status::Confirmed) {
            let mut named =
                after.outcome().parts.iter().filter(|part| part.label.tag.is_identity()).filter_map(|part| part.row());
            let gone = named.find(|key| self.other.row(key).is_none_or(|row| !row.is_live()));
            self.fallen.push((after, gone));
            return None;
        }
        Some(after)
    }

    /// `None` if it read nothing that differs, or cannot be decided again.
    fn decide_again(&mut self, record: &Record) -> Option<Draft> {
        let versions = &self.held.versions;
        let (_, intent, plan) = versions.plan_of(record)?;
        let proposal = Proposal::of(record, intent, plan);
        let version = versions.of(record)?;
        let tracked = Tracked::new(&self.other, versions.indexes());
        let (draft, judgement) = decide(version, intent, &tracked, &proposal);
        let mut reads = tracked.into_reads();
        let is_touched = reads.iter().any(|key| self.dirty.contains(key));
        if self.standing_only && record.links().next().is_none() {
            reads.insert(Key::Effect(record.effect_id()));
        }
        self.needs.extend(reads.into_iter().map(|key| (Side::Writers, key)));
        let erased = judgement
            .gaps
            .iter()
            .filter(|(_, gap)| *gap == Gap::Erased)
            .map(|(step, _)| plan.steps[*step].name.clone());
        let mut erased: Vec<_> = erased.collect();
        erased.extend(draft.tagged(Tag::Seen).any(|part| *part.id() == Value::ERASED).then(|| "grant".into()));
        if erased.is_empty() && (versions.lost_a_match(record) || versions.lost_its_access(record, &self.other)) {
            erased.push("erased".into());
        }
        match (is_touched, erased.is_empty()) {
            (false, _) => None,
            (true, true) => Some(draft),
            (true, false) => self.give_up(record, erased),
        }
    }

    fn unmake(&mut self, record: &Record) -> Option<Draft> {
        let versions = &self.held.versions;
        let (_, intent, plan) = versions.plan_of(record)?;
        let proposal = Proposal::of(record, intent, plan);
        let tracked = Tracked::new(&self.other, versions.indexes());
        let state = NothingToReview { base: &tracked, original: &proposal.waiver.as_ref()?.target };
        let (draft, _) = decide(versions.of(record)?, intent, &state, &proposal);
        self.needs.extend(tracked.into_reads().into_iter().map(|key| (Side::Writers, key)));
        Some(draft)
    }

    fn give_up(&mut self, record: &Record, checks: Vec<Name>) -> Option<Draft> {
        self.undecided.push(Undecided { effect_id: record.effect_id(), checks });
        None
    }

    fn reverse_again(&mut self, record: &Record) -> Option<Draft> {
        let version = self.held.versions.of(record)?;
        let request = ReversalRequest::of(record)?;
        let reversal = request.decide(self.held, version, &self.events, &self.other, &mut self.needs);
        if reversal.draft.head().failed_check.is_some_and(|failed| failed == "erased") {
            return self.give_up(record, vec!["erased".into()]);
        }
        Some(reversal.draft)
    }

    /// Dirties what differs between the worlds among the things that a draft touched.
    fn compare(&mut self, draft: &Draft, folded_in_both: bool) {
        for link in draft.links() {
            let key = Key::Row(link.row.clone());
            // A row that nothing has dirtied takes the same change in both worlds, even if it is only partly held.
            if folded_in_both && !self.dirty.contains(&key) {
                continue;
            }
            self.needs.insert((Side::Writers, key.clone()));
            let [a, b] = [&self.actual, &self.other]
                .map(|state| state.row(&link.row).filter(|row| row.life != lineage_proof::value::Life::Ghost));
            if !a.as_ref().zip(b.as_ref()).map_or(a.is_none() && b.is_none(), |(a, b)| a.reads_as(b)) {
                self.dirty.insert(key);
                self.dirty.extend(a.iter().chain(&b).flat_map(|row| Key::around(row, self.held.versions.indexes())));
            }
        }
        for effect_id in
            draft.undone().named.into_iter().cloned().chain([draft.effect_id()]).filter(|_| !folded_in_both)
        {
            if self.actual.stands(&effect_id) != self.other.stands(&effect_id) {
                self.dirty.insert(Key::Effect(effect_id));
            }
        }
    }
}
