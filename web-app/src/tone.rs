//! The colour and the icon of each status.

use lineage_explain::document::{Item, NowState};
use lineage_proof::record::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    Tick,
    Cross,
    Dash,
    Person,
    Undo,
    Lock,
    Alert,
    Clock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    Bad,
    Warn,
    Calm,
}

impl Tone {
    pub fn name(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Warn => "warn",
            Self::Calm => "calm",
        }
    }

    pub fn of(status: Status) -> (Self, Icon) {
        match status {
            Status::Confirmed => (Self::Good, Icon::Tick),
            Status::Rejected => (Self::Bad, Icon::Cross),
            Status::Referred => (Self::Warn, Icon::Person),
            Status::Reversed => (Self::Calm, Icon::Undo),
            Status::Noted => (Self::Calm, Icon::Dash),
        }
    }

    /// Of how a record stands now.
    pub fn now(item: &Item) -> (Self, Icon) {
        if item.now.state == NowState::UnderReview { (Self::Warn, Icon::Person) } else { Self::of(item.now.status) }
    }
}
