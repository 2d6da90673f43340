//! A log that went on under a new origin says so wherever it is read.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::log::Digest;
use crate::value::Time;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Continuation {
    pub from: String,
    pub to: String,
    pub at: Time,
    /// How many first entries the two logs share.
    pub kept: u64,
    /// The old log's last checkpoint, on the operator's word.
    pub last_size: u64,
    pub last_root: Digest,
}

impl Continuation {
    pub fn lost(&self) -> u64 {
        self.last_size.saturating_sub(self.kept)
    }
}

impl fmt::Display for Continuation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from, to, at, kept, last_size, last_root } = self;
        write!(out, "At {at}, {to} took over from {from}, and named its last checkpoint: ")?;
        write!(out, "{last_size} entries, with root {last_root}. It kept the first {kept}")?;
        if self.lost() > 0 { write!(out, ", and lost {}.", self.lost()) } else { out.write_str(".") }
    }
}
