//! Checks each erasure against the holds and the terms that were in force when it was made.

use lineage_proof::log::Kind;
use lineage_proof::record::{Closing, Disclosed, Record};
use lineage_proof::value::{Day, Map, Name};
use lineage_proof::verify::{Claim, Fault};
use lineage_rules::domain::Versions;
use lineage_rules::erasure::{Footprint, Hold};
use lineage_rules::language::State;

#[derive(Default)]
pub(super) struct Protections {
    holds: Vec<Hold>,
    /// By entry, the records with erased parts whose erasure is still to come.
    awaiting: Map<u64, ErasedRecord>,
}

struct ErasedRecord {
    footprint: Footprint,
    /// Of a decision: its intent and its day.
    decided: Option<(Option<Name>, Day)>,
    /// The positions of its erased parts that no erasure has named yet.
    unnamed: Vec<u64>,
}

impl Protections {
    /// Takes every record of the domain, in order. `state` is that before the record.
    pub fn take(&mut self, versions: &Versions, state: &dyn State, record: &Record) -> Result<(), Fault> {
        self.note_erased(versions, record);
        let checked = match record.kind() {
            Kind::Retention => self.follow(versions, record),
            Kind::Erasure => self.check(versions, state, record),
            _ => Ok(()),
        };
        checked.map_err(|reason| Claim::Replayed.fails(record.index, reason))
    }

    pub fn note_erased(&mut self, versions: &Versions, record: &Record) {
        let erased = (0..).zip(&record.parts).filter(|(_, part)| part.closed == Some(Closing::Erased));
        let unnamed: Vec<u64> = erased.map(|(position, _)| position).collect();
        if !unnamed.is_empty() {
            let envelope = &record.envelope;
            let decided = record.kind().is_decision().then(|| (envelope.intent.clone(), envelope.at.day()));
            let footprint = Footprint::of(versions, record);
            self.awaiting.insert(record.index, ErasedRecord { footprint, decided, unnamed });
        }
    }

    fn follow(&mut self, versions: &Versions, record: &Record) -> Result<(), String> {
        // The operator has no role.
        let role = record.envelope.role.as_ref().map(|role| versions.newest().role(role));
        if role.is_some_and(|role| !role.is_some_and(|role| role.erases)) {
            return Err("its role may not erase, and so may not place or release a hold".into());
        }
        self.note_holds(record);
        Ok(())
    }

    pub fn note_holds(&mut self, record: &Record) {
        self.holds.retain(|hold| !record.ends().is(&hold.id));
        self.holds.extend(Hold::of(record));
    }

    fn check(&mut self, versions: &Versions, state: &dyn State, erasure: &Record) -> Result<(), String> {
        let domain = versions.newest();
        for erased in erasure.erased_parts() {
            let Disclosed::Open(erased) = erased else { continue };
            let entry = erased.entry;
            let Some(victim) = self.awaiting.get_mut(&entry) else { continue };
            if let Some(hold) = victim.footprint.held_by(&self.holds, domain, state).first() {
                return Err(format!("it erased values of entry {entry}, which the hold {} covered", hold.id));
            }
            let last_kept =
                |(intent, day): &(Option<Name>, Day)| domain.retention_of(intent.as_ref()).keep?.after(*day);
            let last = victim.decided.as_ref().and_then(last_kept);
            if let Some(last) = last.filter(|last| erasure.envelope.logged.day() <= *last) {
                return Err(format!("it erased values of entry {entry}, which had to be kept until {last}"));
            }
            victim.unnamed.retain(|position| !erased.positions.contains(position));
            if victim.unnamed.is_empty() {
                self.awaiting.remove(&entry);
            }
        }
        Ok(())
    }
}
