//! The sender of a write. A stranger is turned away before the writer hears of them, which takes a snapshot. One whose
//! token was good at their last write is spared that: the writer checks it instead, in the commit that it is for.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lineage_ledger::auth::{Caller, Terms};
use lineage_ledger::error::Result;
use lineage_ledger::{Snapshot, Watch};
use lineage_proof::log::Digest;
use lineage_proof::value::Set;

const MAX_KNOWN: usize = 10_000;

/// By the hash of the token. To be here grants nothing.
#[derive(Default)]
pub struct KnownSenders(Mutex<Set<Digest>>);

pub enum Sender {
    Checked(Caller),
    Unchecked { token: String, watch: Arc<Watch> },
}

impl KnownSenders {
    fn digests(&self) -> MutexGuard<'_, Set<Digest>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has(&self, token: &str) -> bool {
        let digest = Digest::of(token);
        self.digests().contains(&digest)
    }

    pub fn note(&self, token: &str, has_succeeded: bool) {
        let (digest, mut digests) = (Digest::of(token), self.digests());
        if digests.len() >= MAX_KNOWN {
            digests.clear();
        }
        match has_succeeded {
            true => digests.insert(digest),
            false => digests.remove(&digest),
        };
    }
}

impl Sender {
    pub fn caller(self, snapshot: &Snapshot) -> Result<Caller> {
        match self {
            Self::Checked(caller) => Ok(caller),
            Self::Unchecked { token, watch } => {
                let terms = Terms::of(snapshot, &token)?;
                watch.attribute(|| terms.lookers());
                Ok(Caller::Token(terms.into()))
            }
        }
    }
}
