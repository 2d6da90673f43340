//! The checks. Each returns a [`Passed`] token, and a claim holds only by presenting one.

mod admit;
mod chain;
mod claims;
mod doubts;
mod erasures;
#[cfg(feature = "worker")]
mod hashed;
mod heads;
mod masked;
mod origins;
mod owed;
mod proofs;
mod replay;
mod revisions;
mod sweep;
mod timeline;
mod witnessed;

use std::sync::Arc;

pub use admit::{check_cosigned, check_extends, check_first_leaves, check_leaves, open_checkpoint};
pub use chain::{Chain, check_alone, check_chain, check_unlinked};
pub use claims::{Claim, Claims, Extension, Fault, Finding, KeySource, Standing, Verdict};
pub use doubts::{Doubt, hides_change, possible_reversals};
pub use erasures::{Erasures, Unproved};
#[cfg(feature = "worker")]
pub use hashed::{hash_bundle, read_hashed};
pub use heads::{Heads, IndexCheckpoint};
pub use masked::Masked;
pub use origins::Continuation;
pub use owed::{Entitlement, OPERATOR, check_whole};
pub use proofs::{Checked, OpenedBundle, ProvedRun, check_run, leaf_hashes, open_bundle};
pub use replay::{Agreement, check_reads, check_replay};
pub use revisions::Derived;
pub use sweep::{Follower, Sweep, Swept};
pub use witnessed::{Quorum, Vouched, Voucher, check_witnesses};

use crate::record::Record;

/// Proof that the check for one claim ran, and passed. Only the files of this module can make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passed(Claim);

/// Proof that some records are a single decision's, for which No gaps is not needed.
#[derive(Clone, Copy, Debug)]
pub struct Alone(());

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
    pub fn shared(&self) -> Arc<Record> {
        self.0.clone()
    }
}

/// The ledger trusts what it has just sealed, and its own store. No reader is built with this.
#[cfg(feature = "ledger")]
mod ledger {
    use super::Verified;
    use crate::log::Digest;
    use crate::record::{Draft, OpenError, Record, Sealed, Seed};
    use crate::value::Time;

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
    }
}
