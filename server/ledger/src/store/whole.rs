//! A record's bytes with every part open, as the store holds them.

use lineage_proof::record::{Closing, Sealed};

use crate::error::{Result, internal};
use crate::read::Auditing;

/// A bundle does not take this type. It takes what one of the two methods below gives.
#[derive(Clone, Debug)]
pub struct Whole(Sealed);

impl Whole {
    /// With a digest for each part, unless `shown` is true at its position.
    pub fn masked(&self, shown: &[bool]) -> Result<Sealed> {
        self.0.close(|position| (shown.get(position) != Some(&true)).then_some(Closing::Withheld)).map_err(internal)
    }

    pub fn for_auditor(self, _: Auditing) -> Sealed {
        self.0
    }
}

impl From<Sealed> for Whole {
    fn from(sealed: Sealed) -> Self {
        Self(sealed)
    }
}

impl std::ops::Deref for Whole {
    type Target = Sealed;

    fn deref(&self) -> &Sealed {
        &self.0
    }
}
