//! Most decisions are so quick that they are best made under the write lock. One that proves not to be is put off, and
//! made again as a [`super::LongWrite`].

use lineage_rules::access::Reader;

use super::reverse::Reversing;
use super::submit::Deciding;
use super::{Appended, Batch, Ledger, Snapshot};
use crate::error::{Class, Error, Result, internal};

/// What rules may spend under the lock: a few milliseconds.
const BRIEF_STEPS: u64 = 50_000;
/// What may be read under the lock: a few hundred records.
const BRIEF_WEIGHT: usize = 1 << 20;

/// A decision or a reversal that has yet to be made.
pub enum Deferred {
    Decision(Deciding),
    Reversal(Reversing),
}

pub enum Tried<T> {
    Done(T),
    /// Nothing of it was stored. Give it to [`Ledger::finish`], once the lock is let go.
    PutOff(Box<Deferred>),
}

pub(super) enum Deferral {
    /// The caller cannot finish anything later, so all is done under the lock.
    Never,
    Allowed,
    Made(Box<Deferred>),
}

impl Deferred {
    /// The user and role in whose name it is made.
    pub fn proposer(&self) -> Reader {
        let sender = match self {
            Self::Decision(deciding) => &deciding.sender,
            Self::Reversal(reversing) => &reversing.undo.sender,
        };
        Reader::new(sender.role.clone().unwrap_or_default(), sender.user.clone().unwrap_or_default())
    }
}

impl Snapshot<'_> {
    /// A budget of `steps`, or less for work that can be put off.
    pub(super) fn at_most_brief(&self, steps: u64) -> u64 {
        if self.is_brief.get() { steps.min(BRIEF_STEPS) } else { steps }
    }
}

impl Batch<'_> {
    /// Runs `work`, which makes one proposal or reversal and passes its error on.
    pub fn try_briefly<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Tried<T>> {
        self.deferral = Deferral::Allowed;
        let result = work(self);
        match std::mem::replace(&mut self.deferral, Deferral::Never) {
            Deferral::Made(deferred) => Ok(Tried::PutOff(deferred)),
            _ => result.map(Tried::Done),
        }
    }

    /// `None` if `work` is too long to be done under the lock, and can be put off.
    pub(super) fn briefly<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        if !matches!(self.deferral, Deferral::Allowed) {
            return work().map(Some);
        }
        self.within_brief_limits(work)
    }

    /// For reading that can as well be done after the commit. `None` if it is too long to be done under the lock.
    pub fn read_briefly<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.check()?;
        let answer = self.within_brief_limits(work);
        if self.forget_running_out() { Ok(None) } else { answer }
    }

    fn within_brief_limits<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.is_brief.set(true);
        let answer = self.metered(BRIEF_WEIGHT, work);
        self.is_brief.set(false);
        answer.or_else(|error| if error.class == Class::TooMuchWork { Ok(None) } else { Err(error) })
    }

    /// The error only carries the caller back to [`Self::try_briefly`], which drops it.
    pub(super) fn put_off(&mut self, deferred: Deferred) -> Error {
        self.deferral = Deferral::Made(deferred.into());
        internal("the work was put off")
    }
}

impl Ledger {
    pub fn finish(&self, deferred: Deferred) -> Result<Appended> {
        match deferred {
            Deferred::Decision(deciding) => self.write_long(deciding),
            Deferred::Reversal(reversing) => self.write_long(reversing),
        }
    }
}
