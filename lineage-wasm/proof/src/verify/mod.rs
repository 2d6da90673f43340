//! The claims, and the only ways to make a [`Verified`] value.

mod chain;
mod claims;
mod proofs;

use std::sync::Arc;

pub use chain::{check_chain, check_whole, owed};
pub use claims::whose_key;
pub use claims::{Claim, Claims, Fault, Finding, Standing, Verdict};
pub use proofs::{Checked, check_extends, check_run, leaf_hashes, open_checkpoint, prove_run};

use crate::log::Digest;
use crate::record::{Closing, Draft, OpenError, Record, Sealed, Seed};
use crate::value::{Time, Value};

/// A value that has been checked. It has no `Deserialize` and no unchecked constructor.
#[derive(Debug)]
pub struct Verified<T>(Arc<T>);

impl<T> Clone for Verified<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> std::ops::Deref for Verified<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Verified<Record> {
    /// Seals a draft as entry `index`. `seed` must be random and used once.
    pub fn seal(mut draft: Draft, index: u64, seed: Seed, logged: Time) -> (Self, Sealed) {
        let sealed = Sealed::seal(&mut draft, seed, logged);
        (Self(Record { index, digest: sealed.digest(), draft }.into()), sealed)
    }

    /// Checks a record from the caller's own store against the digest that its entry names.
    pub fn stored(sealed: &Sealed, index: u64, digest: Digest) -> Result<Self, OpenError> {
        if sealed.digest() != digest {
            return Err(OpenError::Altered);
        }
        Ok(Self(Record { index, digest, draft: sealed.open()? }.into()))
    }

    /// The same record, with each part withheld unless `shown` is true at its position.
    pub fn showing(&self, shown: &[bool]) -> Self {
        let mut record = Record::clone(self);
        for (position, part) in record.draft.parts.iter_mut().enumerate() {
            if shown.get(position) != Some(&true) {
                part.value = Value::WITHHELD;
                part.closed = Some(Closing::Withheld);
            }
        }
        Self(record.into())
    }

    pub fn shared(&self) -> Arc<Record> {
        self.0.clone()
    }
}
