//! Clock resets: the only records across which a log's time may go back.

use serde::{Deserialize, Serialize};

use super::{Disclosed, Draft, Envelope, Sealed, Tag};
use crate::log::Kind;
use crate::value::{Name, Time};

/// The operator's word that the log's time had run ahead. It belongs to no domain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClockReset {
    pub entry: u64,
    /// The time that the log had reached.
    pub from: Time,
    /// The time that it went on from.
    pub to: Time,
    pub by: Option<Name>,
    pub reason: Name,
}

/// A clock reset as a bundle's cover carries it. In a run it is a bare leaf, which a reader of release 0.1.0 passes over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CarriedReset {
    pub entry: u64,
    pub envelope: String,
    /// In hex.
    pub parts: String,
}

impl ClockReset {
    /// Sealing gives it the time to go on from.
    pub fn draft(from: Time, by: Option<Name>, reason: Name) -> Draft {
        let mut draft = Draft::new(Envelope::new(Kind::Clock, Name::default(), None, from));
        draft.note(Tag::Proposer, by);
        draft.note(Tag::Statement, reason);
        draft
    }

    /// `None` unless it is a clock reset with every part shown.
    pub fn of(entry: u64, draft: &Draft) -> Option<Self> {
        let by = match draft.proposer() {
            Disclosed::Open(by) => Some(by.clone()),
            Disclosed::Absent => None,
            Disclosed::Withheld | Disclosed::Erased | Disclosed::Gap(_) => return None,
        };
        let (Kind::Clock, Disclosed::Open(reason)) = (draft.kind(), draft.statement()) else { return None };
        Some(Self { entry, from: draft.envelope.at, to: draft.envelope.logged, by, reason: reason.clone() })
    }
}

impl CarriedReset {
    pub fn new(entry: u64, sealed: &Sealed) -> Self {
        Self { entry, envelope: String::from_utf8_lossy(&sealed.envelope).into(), parts: hex::encode(&sealed.parts) }
    }

    pub fn sealed(&self) -> Option<Sealed> {
        Some(Sealed { envelope: self.envelope.clone().into(), parts: hex::decode(&self.parts).ok()? })
    }
}
