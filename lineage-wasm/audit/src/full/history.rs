//! Folds a domain's records in order, and checks each against the state before it.

use std::collections::BTreeSet;

use lineage_proof::log::Kind;
use lineage_proof::record::bytes::Malformed;
use lineage_proof::record::{Disclosed, Draft, Part, Record, Tag};
use lineage_proof::value::{Gap, Name, Row, RowKey, Set, Time};
use lineage_proof::verify::{Agreement, Claim, Fault, Follower, Passed, Verified, check_reads, check_replay};
use lineage_rules::domain::{Schedule, Version, Versions};
use lineage_rules::engine::{Key, MemoryState, Proposal, StateMut, Tracked, decide, fold};
use lineage_rules::language::State;
use lineage_rules::whatif::{Recent, RecordIndex, ReversalRequest};

use super::cases::Cases;
use super::earlier::{Deferred, Earlier};
use super::report::{Counts, Skipped};
use super::retention::Protections;

/// Reversals and reviews rest on earlier records. This many are kept for them; later ones fetch what they need.
const SHELVED: usize = 10_000;
const LISTED: usize = 100;
/// No zone's day is longer than this many seconds.
const LONGEST_DAY: i64 = 26 * 3600;

/// The rows and the decisions whose state has changed since a monitor last saved it.
#[derive(Default)]
pub(super) struct Touched {
    pub rows: Set<RowKey>,
    pub decisions: Set<Name>,
}

/// It is shown each record that has passed, with the state after it.
pub type Watcher = Box<dyn FnMut(&Verified<Record>, &dyn State) -> Result<(), Fault> + Send + Sync>;

pub(super) struct History {
    pub touched: Option<Touched>,
    pub watcher: Option<Watcher>,
    schedule: Option<Schedule>,
    /// What was in force at the last record.
    pub versions: Option<Versions>,
    pub state: MemoryState,
    pub counts: Counts,
    /// The first few that could not be replayed.
    pub skipped: Vec<Skipped>,
    /// The records that came too late for the shelf.
    pub deferred: Vec<Deferred>,
    recent: Recent,
    shelf: Option<RecordIndex>,
    /// Set once a record has come out as logged.
    pub replayed: Option<Passed>,
    pub cases: Cases,
    protections: Protections,
}

impl Default for History {
    fn default() -> Self {
        Self {
            touched: None,
            watcher: None,
            schedule: None,
            versions: None,
            state: MemoryState::default(),
            counts: Counts::default(),
            skipped: Vec::new(),
            deferred: Vec::new(),
            recent: Recent::default(),
            shelf: Some(RecordIndex::default()),
            replayed: None,
            cases: Cases::default(),
            protections: Protections::default(),
        }
    }
}

impl Follower for History {
    fn last_of(&self, row: &RowKey) -> Option<u64> {
        self.state.row(row).map(|row| row.last)
    }

    fn rules(&self) -> u64 {
        self.versions.as_ref().map_or(0, |versions| versions.newest().index)
    }

    fn follow(&mut self, record: &Verified<Record>) -> Result<bool, Fault> {
        if record.kind() != Kind::Domain {
            return self.take(record).map(|()| true);
        }
        // Rules that cannot be read may be those of a later release.
        Ok(Version::of(record).map(|version| self.add_version(version, record)).is_ok())
    }
}

impl History {
    fn take(&mut self, record: &Verified<Record>) -> Result<(), Fault> {
        self.counts.records += 1;
        let versions = self.take_in_force(record.envelope.logged).filter(|versions| {
            record.envelope.rules == Some(versions.newest().digest) || record.kind() == Kind::Confirmation
        });
        let versions = versions
            .ok_or_else(|| Claim::Replayed.fails(record.index, "it used a domain version that was not in force"))?;
        let checked = self.check(&versions, record);
        self.versions = Some(versions);
        checked?;
        self.watcher.as_mut().map_or(Ok(()), |watch| watch(record, &self.state))
    }

    /// The caller puts them back, so that they are worked out anew only when another version takes effect.
    fn take_in_force(&mut self, time: Time) -> Option<Versions> {
        let schedule = self.schedule.as_ref()?;
        let current = schedule.current(time)?.index;
        self.versions.take().filter(|versions| versions.newest().index == current).or_else(|| schedule.in_force(time))
    }

    fn add_version(&mut self, version: Version, record: &Record) {
        self.counts.records += 1;
        let schedule = Schedule::extended(self.schedule.as_ref(), version, record.envelope.at);
        let versions = schedule.logged();
        self.state.reindex(versions.indexes());
        if let Some(shelf) = &mut self.shelf {
            self.state.rows().for_each(|row| shelf.place(&row, versions));
        }
        self.versions = schedule.in_force(record.envelope.logged);
        self.schedule = Some(schedule);
    }

    fn check(&mut self, versions: &Versions, record: &Verified<Record>) -> Result<(), Fault> {
        // A decision's readings are compared when it is decided again.
        if record.kind() != Kind::Decision {
            let keys: BTreeSet<_> = record.links().map(|link| link.row).collect();
            let row = |key| self.state.row(&key).map_or_else(|| Row::ghost(key), |row| (*row).clone());
            check_reads(record, &keys.into_iter().map(row).collect::<Vec<_>>())?;
        }
        if record.stands() && self.state.stands(&record.effect_id()) {
            return Err(Claim::Replayed.fails(record.index, "a decision that stands already has its id"));
        }
        let (mut reads, mut shaken) = (Set::default(), Set::default());
        match record.kind() {
            Kind::Decision => reads = self.replay(versions, record)?,
            Kind::Recorded => self.counts.recorded += 1,
            Kind::Reversal => {
                if let Disclosed::Open(target) = record.target() {
                    reads.insert(Key::Effect(target.clone()));
                }
            }
            _ if record.parts.iter().any(|part| part.label.tag == Tag::Put || part.label.tag.is_change()) => {
                return Err(Claim::Replayed.fails(record.index, "it changes a row, which a record of its kind cannot"));
            }
            _ => {}
        }
        let correction = self.cases.confirmed_correction();
        match self.shelf.as_ref() {
            _ if !Earlier::matters_to(record) => {}
            Some(shelf) => {
                let earlier = shelf.settle(versions, |held| Earlier::of(held, record, correction.as_deref()));
                shaken = self.settle(record, earlier)?;
            }
            None => {
                let request = ReversalRequest::of(record);
                let from_recent = request.and_then(|request| self.recent.reverse(versions, &self.state, &request));
                self.deferred.push(Deferred { record: record.clone(), from_recent, correction });
            }
        }
        self.cases.take(versions.newest(), record)?;
        self.protections.take(versions, &self.state, record)?;
        fold(&mut self.state, record);
        if let Some(touched) = &mut self.touched {
            touched.rows.extend(record.links().map(|link| link.row));
            touched.decisions.extend(record.stands().then(|| record.effect_id()));
            touched.decisions.extend(record.undone().named.into_iter().cloned());
        }
        self.recent.push(record);
        self.shelf.take_if(|shelf| shelf.count() == SHELVED);
        if let Some(shelf) = &mut self.shelf {
            shelf.add(record, reads, shaken);
            record.links().filter_map(|link| self.state.row(&link.row)).for_each(|row| shelf.place(&row, versions));
        }
        Ok(())
    }

    /// Gives what deciding it read, while that is kept.
    fn replay(&mut self, versions: &Versions, record: &Verified<Record>) -> Result<Set<Key>, Fault> {
        let fails = |reason| Claim::Replayed.fails(record.index, reason);
        let (_, intent, plan) =
            versions.plan_of(record).ok_or_else(|| fails("its domain version has no such intent"))?;
        let proposal = Proposal::of(record, intent, plan);
        if !(0..LONGEST_DAY).contains(&(proposal.origin.at.seconds() - proposal.today.seconds())) {
            return Err(fails("the day that it was decided under does not hold its time"));
        }
        if let Some(waiver) = &proposal.waiver {
            self.cases.check_outcome(record, &waiver.target)?;
        }
        let tracked = Tracked::new(&self.state, versions.indexes());
        let state: &dyn State = if self.shelf.is_some() { &tracked } else { &self.state };
        let (own, judgement) = decide(versions.newest(), intent, state, &proposal);
        let reads = tracked.into_reads();
        self.counts.decided += 1;
        let needs_erased = judgement.gaps.iter().any(|(_, gap)| *gap == Gap::Erased) || versions.lost_a_match(record);
        // With another grant, or with no access, even the readings differ.
        if own.parts != record.parts && versions.lost_its_access(record, &self.state) {
            self.skip(
                record.index,
                "Its grant, or its access to a row, rests on a value that was erased. Its logged changes were adopted.",
            );
            return Ok(reads);
        }
        self.tally(record, &own, needs_erased).map(|()| reads)
    }

    /// Gives what a reversal's replay made differ.
    pub fn settle(&mut self, record: &Verified<Record>, earlier: Earlier) -> Result<Set<Key>, Fault> {
        let fails = |reason| Err(Claim::Replayed.fails(record.index, reason));
        match earlier {
            Earlier::Reviewed { is_same: true } => Ok(Set::default()),
            Earlier::Reviewed { is_same: false } => fails("it is not the proposal that was reviewed"),
            Earlier::Reversed(None) => fails("it names no decision to reverse"),
            Earlier::Reversed(Some(mut own)) => {
                self.counts.reversals += 1;
                // Two erased values cannot be told apart, so which fields it changed can no longer be worked out.
                let needs_erased = own.draft.head().failed_check.is_some_and(|failed| failed == "erased")
                    || own.is_blind
                    || record.parts.iter().chain(&own.draft.parts).any(Part::is_erased_change);
                if needs_erased && own.draft.parts != record.parts {
                    // Its slots may hold other rows. The logged readings were checked against the state.
                    own.draft.parts.retain(|part| part.label.tag != Tag::Read);
                }
                self.tally(record, &own.draft, needs_erased).map(|()| own.shaken)
            }
        }
    }

    fn tally(&mut self, record: &Verified<Record>, own: &Draft, needs_erased: bool) -> Result<(), Fault> {
        match check_replay(record, own, needs_erased)? {
            Agreement::Same(passed) => {
                self.counts.replayed += 1;
                self.replayed = Some(passed);
            }
            Agreement::InPart(_) | Agreement::Unknown => {
                self.skip(record.index, "It rests on values that were erased. Its logged changes were adopted.")
            }
        }
        Ok(())
    }

    pub fn skip(&mut self, entry: u64, reason: &str) {
        self.counts.not_checked += 1;
        if self.skipped.len() < LISTED {
            self.skipped.push(Skipped { entry, reason: reason.into() });
        }
    }
}

/// For a monitor.
impl History {
    /// Starts the counts again, and lets go of the records held, whose values a later erasure may take.
    pub fn end_round(&mut self) {
        self.counts = Counts::default();
        self.replayed = None;
        self.recent = Recent::default();
        self.shelf = None;
    }

    /// Takes a version or a record about holds that passed in an earlier run.
    pub fn restore_record(&mut self, record: &Record) -> Result<(), Malformed> {
        if record.kind() == Kind::Domain {
            self.add_version(Version::of(record).map_err(|_| Malformed("a domain version cannot be read"))?, record);
            self.counts = Counts::default();
        } else {
            self.protections.note_holds(record);
        }
        Ok(())
    }

    /// Takes a row as it folds now that some of its values are erased.
    pub fn replace_row(&mut self, row: Row) {
        self.touched.get_or_insert_default().rows.insert(row.key.clone());
        self.state.put(row);
    }

    /// Takes an earlier record again, before the erasure that has since taken some of its parts.
    pub fn note_erased(&mut self, record: &Record) {
        if let Some(schedule) = &self.schedule {
            self.protections.note_erased(schedule.logged(), record);
        }
    }
}
