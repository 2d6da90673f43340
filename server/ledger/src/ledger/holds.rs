//! The holds and the waiting erasures that are in force. Both are records, and the lists of them are derived.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Record};
use lineage_proof::value::{Name, Set, Time};
use lineage_proof::verify::Verified;
use lineage_rules::erasure::{Erasure, Hold, Limits, Postponed, Scope, Waiting};

use super::{Batch, Book, Sender};
use crate::error::{Result, not_found};
use crate::store::Roster;

impl Book<'_> {
    /// Keeps both lists up to a record that has just been posted.
    pub(super) fn relist(&self, record: &Record) -> Result<()> {
        if record.kind() != Kind::Retention {
            return Ok(());
        }
        if let Disclosed::Open(ended) = record.ends() {
            self.effect(ended)?.iter().try_for_each(|ended| self.set_in_force(&ended.record, false))?;
        }
        self.set_in_force(record, true)
    }

    fn set_in_force(&self, record: &Record, is_in_force: bool) -> Result<()> {
        let roster = match (Hold::of(record), Postponed::of(record)) {
            (Some(_), _) => Roster::Holds,
            (_, Some(_)) => Roster::Postponed,
            _ => return Ok(()),
        };
        self.snapshot.db.set_listed(&self.name, roster, record.index as i64, &record.effect_id(), is_in_force)
    }

    fn in_force<T>(&self, roster: Roster, read: impl Fn(&Record) -> Option<T>) -> Result<Vec<(Verified<Record>, T)>> {
        let listed = self.snapshot.db.listed(&self.name, roster, None, 0, usize::MAX)?;
        let records = self.load(listed.into_iter().map(|(entry, _)| entry))?;
        Ok(records.into_iter().filter_map(|stored| Some((stored.record.clone(), read(&stored.record)?))).collect())
    }

    /// Oldest first.
    pub fn holds(&self) -> Result<Vec<(Verified<Record>, Hold)>> {
        self.in_force(Roster::Holds, |record| Hold::of(record))
    }

    /// Oldest first.
    pub fn postponed(&self) -> Result<Vec<(Verified<Record>, Postponed)>> {
        self.in_force(Roster::Postponed, |record| Postponed::of(record))
    }

    /// The entries of the waiting erasures after entry `after`, at most `limit`.
    pub(super) fn postponed_after(&self, after: u64, limit: usize) -> Result<Vec<u64>> {
        let listed = self.snapshot.db.listed(&self.name, Roster::Postponed, None, after, limit)?;
        Ok(listed.into_iter().map(|(entry, _)| entry).collect())
    }

    /// What an erasure of `scope` takes at `now`, and what waits.
    pub fn plan_within_limits(&self, scope: &Scope, now: Time) -> Result<(Erasure, Waiting)> {
        self.spared(self.plan_erasure(scope)?, scope, now)
    }

    /// The same for what an earlier erasure had to leave.
    pub fn plan_rest(&self, postponed: &Postponed, now: Time) -> Result<(Erasure, Waiting)> {
        let rest = self.plan_erasure(&Scope::Postponed(postponed.leftovers.clone()))?;
        self.spared(rest, &postponed.scope, now)
    }

    fn spared(&self, mut erasure: Erasure, asked: &Scope, now: Time) -> Result<(Erasure, Waiting)> {
        let holds: Vec<_> = self.holds()?.into_iter().map(|(_, hold)| hold).collect();
        let is_expiry = matches!(asked, Scope::Expired(_));
        let limits = Limits { versions: self.versions, trail: self, holds: &holds, today: now.day(), is_expiry };
        let waiting = erasure.spare(&limits);
        self.snapshot.check().map(|()| (erasure, waiting))
    }
}

impl Batch<'_> {
    /// The same scope and reason give the hold that is in force again, so that a retry leaves one to release.
    pub fn hold(&mut self, domain: &str, sender: &Sender, scope: &Scope, reason: Name) -> Result<Verified<Record>> {
        let book = self.book(domain)?;
        let mut holds = book.holds()?.into_iter();
        if let Some((same, _)) = holds.find(|(record, hold)| hold.scope == *scope && record.statement().is(&reason)) {
            return Ok(same);
        }
        let draft = Hold::draft(book.domain(), &self.origin(sender)?, scope, reason);
        self.append(draft, Set::default())
    }

    pub fn release(
        &mut self,
        domain: &str,
        sender: &Sender,
        id: &Name,
        reason: Option<Name>,
    ) -> Result<Verified<Record>> {
        let book = self.book(domain)?;
        let found = book.holds()?.into_iter().find(|(_, hold)| hold.id == *id);
        let (_, hold) = found.ok_or_else(|| not_found("no such hold is in force"))?;
        let draft = hold.release(book.domain(), &self.origin(sender)?, reason);
        self.append(draft, Set::default())
    }
}
