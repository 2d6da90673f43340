//! The envelope: what kind of thing happened, with nobody's identifiers or values.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::log::{Digest, Kind};
use crate::value::{Name, Time};

pub const VERSION: u32 = 1;
/// Of a record that a reader of version 1 could not check. Its layout is the same.
pub const LATER_VERSION: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Confirmed,
    Rejected,
    Referred,
    /// An event that is no verdict.
    Noted,
    /// Never logged: how a confirmed decision reads after its reversal.
    Reversed,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Rejected => "rejected",
            Self::Referred => "referred",
            Self::Noted => "noted",
            Self::Reversed => "reversed",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Envelope {
    pub v: u32,
    pub kind: Kind,
    pub domain: Name,
    /// The record of the domain version in force.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intent: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Name>,
    /// When it happened. For an import this is the source's claim.
    pub at: Time,
    pub logged: Time,
    /// A domain version's normalised file, less its secret rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub definition: Option<Box<RawValue>>,
    /// The commitment to the ordered parts. Sealing fills it in.
    pub parts: Digest,
}

impl Envelope {
    /// A reader of version 1 would fail a record whose source is erased.
    pub fn may_erase(&self, tag: super::Tag) -> bool {
        tag.is_erasable() && (tag != super::Tag::Source || self.v != VERSION)
    }

    /// Sealing sets `logged`.
    pub fn new(kind: Kind, domain: Name, rules: Option<Digest>, at: Time) -> Self {
        let (intent, status, role, definition, parts) = (None, None, None, None, Digest::default());
        Self { v: VERSION, kind, domain, rules, intent, status, role, at, logged: at, definition, parts }
    }
}
