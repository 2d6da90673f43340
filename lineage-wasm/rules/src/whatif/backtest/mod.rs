//! Decides a domain's history again under other rules. Nothing is written.
//!
//! Records are taken one at a time and folded into the state that the other rules would have made. So memory follows
//! the rows and the decisions that differ. Only a reversal needs the records before it: see [`History`].

mod answer;
mod blame;
mod values;

use std::sync::Arc;

pub use answer::{Backtest, Difference, RuleTally, ValueTally};
use lineage_proof::log::{Digest, Kind};
use lineage_proof::record::{Draft, Record, Tag};
use lineage_proof::value::{Gap, Name, Set, Time, Value};
use lineage_proof::verify::Verified;
use serde::{Deserialize, Serialize};
pub use values::{ValueChange, ValueName};

use super::replay::Event;
use super::{Held, ReversalRequest, Undecided};
use crate::domain::{Domain, Version, Versions};
use crate::engine::{MemoryState, Proposal, apply, decide};
use crate::language::State;

/// A reversal is decided again only if it is among this many first records of its domain.
const MAX_HISTORY: usize = 50_000;

/// The decisions to make again, by their time. All others stand as logged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Period {
    pub from: Option<Time>,
    pub before: Option<Time>,
}

impl Period {
    pub fn is_empty(self) -> bool {
        self.from.zip(self.before).is_some_and(|(from, before)| before <= from)
    }

    fn contains(self, at: Time) -> bool {
        self.from.is_none_or(|from| from <= at) && self.before.is_none_or(|before| at < before)
    }
}

/// What the caller of [`Backtester::take`] must send next.
#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Continue,
    /// Every version and record again, from the first. This is asked at most once.
    StartAgain,
}

/// The records so far, as the tested rules would have made them. Most logs never need them, so they are kept only
/// once a reversal has been met.
enum History {
    NotKept,
    Kept(Vec<Event>),
    TooLong,
}

/// What the tested rules make of one record.
enum Outcome {
    /// It is not theirs to decide.
    AsLogged,
    /// It lacks what these checks need, and so stands as logged.
    Undecided(Vec<Name>),
    /// A review's decision, where there would have been nothing to review.
    NeverMade,
    Decided(Box<Draft>),
}

/// A back-test under way.
pub struct Backtester {
    tested: Arc<Version>,
    period: Period,
    logged: Option<Versions>,
    state: MemoryState,
    history: History,
    max_history: usize,
    taken: usize,
    answer: Backtest,
}

impl Backtester {
    pub fn new(rules: Domain, period: Period) -> Self {
        let digest = Digest::of(rules.definition.to_string());
        Self::under(Arc::new(Version { index: u64::MAX, digest, logged: Time::default(), domain: rules }), period)
    }

    fn under(tested: Arc<Version>, period: Period) -> Self {
        Self {
            answer: Backtest::empty(tested.clone()),
            tested,
            period,
            logged: None,
            state: MemoryState::default(),
            history: History::NotKept,
            max_history: MAX_HISTORY,
            taken: 0,
        }
    }

    /// Sets how many records may be kept for reversals.
    pub fn keeping_at_most(self, records: usize) -> Self {
        Self { max_history: records, ..self }
    }

    /// How many records it holds now.
    pub fn records_kept(&self) -> usize {
        if let History::Kept(events) = &self.history { events.len() } else { 0 }
    }

    /// Takes a logged version, in its place among the records.
    pub fn add_version(&mut self, version: Version) {
        let logged = match &self.logged {
            Some(earlier) => earlier.with(version),
            None => Versions::new(version),
        };
        self.answer.versions = logged.with(self.tested.clone());
        self.state.reindex(self.answer.versions.indexes());
        self.logged = Some(logged);
    }

    /// Takes the domain's next record, with every part.
    pub fn take(&mut self, record: &Verified<Record>) -> Next {
        self.taken += 1;
        if self.taken > self.max_history {
            self.history = History::TooLong;
        }
        let outcome = match record.kind() {
            _ if !self.period.contains(record.envelope.at) => Outcome::AsLogged,
            Kind::Decision => self.decide_again(record),
            Kind::Reversal => match self.reverse_again(record) {
                Some(outcome) => outcome,
                None => return self.start_again(),
            },
            _ => Outcome::AsLogged,
        };
        match outcome {
            Outcome::AsLogged => self.fold(record.shared()),
            Outcome::Undecided(checks) => {
                self.answer.undecided.push(Undecided { effect_id: record.effect_id(), checks });
                self.fold(record.shared());
            }
            Outcome::NeverMade => {}
            Outcome::Decided(draft) => {
                self.answer.compare(record, &draft);
                self.fold(Arc::new(Record { index: record.index, digest: record.digest, draft: *draft }));
            }
        }
        Next::Continue
    }

    pub fn finish(self) -> Backtest {
        self.answer.sorted()
    }

    fn start_again(&mut self) -> Next {
        let fresh = Self::under(self.tested.clone(), self.period);
        *self = Self { history: History::Kept(Vec::new()), max_history: self.max_history, ..fresh };
        Next::StartAgain
    }

    fn fold(&mut self, record: Arc<Record>) {
        apply(&mut self.state, record.index, &record);
        if let History::Kept(events) = &mut self.history {
            events.push(Event { record, redecided: None });
        }
    }

    fn decide_again(&self, record: &Record) -> Outcome {
        let lacking = |name: &str| Outcome::Undecided(vec![name.into()]);
        let Some((_, logged_intent, plan)) = self.answer.versions.plan_of(record) else { return lacking("intent") };
        let Some(intent) = self.tested.intent(&logged_intent.name) else { return lacking("intent") };
        let mut proposal = Proposal::of(record, logged_intent, plan);
        if proposal.waiver.as_ref().is_some_and(|waiver| self.state.stands(&waiver.target)) {
            return Outcome::NeverMade;
        }
        proposal.params = intent.carry_params(logged_intent, &proposal.params);
        if let Some(missing) = intent.missing_param(&proposal.params) {
            return lacking(missing);
        }
        let (draft, judgement) = decide(&self.tested, intent, &self.state, &proposal);
        let steps = &intent.plan_for(record.envelope.role.as_deref().unwrap_or_default()).steps;
        let erased = judgement.gaps.iter().filter(|(_, gap)| *gap == Gap::Erased);
        let mut erased: Vec<_> = erased.map(|(step, _)| steps[*step].name.clone()).collect();
        if draft.tagged(Tag::Seen).any(|part| *part.id() == Value::ERASED) {
            erased.push("grant".into());
        }
        if erased.is_empty() { Outcome::Decided(draft.into()) } else { Outcome::Undecided(erased) }
    }

    /// `None` if it needs the history, which has not been kept.
    fn reverse_again(&self, record: &Record) -> Option<Outcome> {
        let Some(request) = ReversalRequest::of(record) else { return Some(Outcome::AsLogged) };
        let history = match &self.history {
            History::Kept(events) => &events[..],
            _ if !self.state.stands(&request.target) => &[],
            History::NotKept => return None,
            History::TooLong => return Some(Outcome::Undecided(vec!["reversal".into()])),
        };
        let versions = &self.answer.versions;
        let held = Held::whole(versions.clone(), []);
        let draft = request.decide(&held, &self.tested, history, &self.state, &mut Set::default()).draft;
        Some(match versions.failed_check(&draft) {
            Some(check) if check == "erased" => Outcome::Undecided(vec![check]),
            _ => Outcome::Decided(draft.into()),
        })
    }
}
