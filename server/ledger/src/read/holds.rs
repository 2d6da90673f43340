//! The holds and the waiting erasures, as those who erase and auditors are told them.

use std::collections::BTreeSet;

use lineage_api::{HoldView, Holds, Wait, WaitCause, WaitingErasure};
use lineage_proof::record::{Disclosed, Record};
use lineage_proof::value::{Day, Name};
use lineage_proof::verify::Verified;
use lineage_rules::access::role_of;
use lineage_rules::erasure::{Cause, Scope, Waiting};
use lineage_rules::language::State;

use super::View;
use crate::error::{Result, forbidden, internal};

/// A scope as a reply names it.
#[derive(Default)]
struct Named {
    user: Option<Name>,
    entity: Option<Name>,
    row_id: Option<Name>,
    effect_id: Option<Name>,
}

impl From<Scope> for Named {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::User(user) => Self { user: Some(user), ..Self::default() },
            Scope::Row(row) => Self { entity: Some(row.entity), row_id: Some(row.id), ..Self::default() },
            Scope::Decision(effect_id) => Self { effect_id: Some(effect_id), ..Self::default() },
            Scope::Expired(_) | Scope::Postponed(_) => Self::default(),
        }
    }
}

fn shown(part: Disclosed<&Name>) -> Option<Name> {
    if let Disclosed::Open(text) = part { Some(text.clone()) } else { None }
}

fn wait(cause: WaitCause, id: Option<Name>, until: Option<Day>, record_count: usize, reason: String) -> Wait {
    let records = if record_count == 1 { "1 record waits".into() } else { format!("{record_count} records wait") };
    Wait { cause, id, until: until.map(|day| day.to_string()), record_count, sentence: format!("{records} {reason}.") }
}

impl View<'_> {
    /// With a `user`, only those that name them or a row that they own.
    pub fn holds(&self, user: Option<&Name>) -> Result<Holds> {
        let role = role_of(self.book.domain(), &self.reader).filter(|_| self.reader.within.is_none());
        if !role.is_some_and(|role| role.erases || role.audits) {
            return Err(forbidden(format!("the role {} neither erases nor audits", self.reader.role)));
        }
        let is_wanted = |scope: &Scope| user.is_none_or(|user| self.is_theirs(scope, user));
        let mut all = Holds::default();
        for (record, hold) in self.book.holds()?.into_iter().filter(|(_, hold)| is_wanted(&hold.scope)) {
            all.holds.push(self.hold(&record, hold.scope)?);
        }
        for (record, postponed) in self.book.postponed()?.into_iter().filter(|(_, waits)| is_wanted(&waits.scope)) {
            let (_, waiting) = self.book.plan_rest(&postponed, self.book.snapshot.log_time()?)?;
            let Named { user, entity, row_id, effect_id } = self.named(postponed.scope);
            let (id, reason, at) = (record.effect_id(), postponed.reason, record.envelope.at);
            let waits = self.waits(&waiting);
            all.waiting.push(WaitingErasure { id, user, entity, row_id, effect_id, reason, at, waits });
        }
        Ok(all)
    }

    pub fn hold(&self, record: &Verified<Record>, scope: Scope) -> Result<HoldView> {
        let record = self.sight().masked(record);
        let Named { user, entity, row_id, .. } = self.named(scope);
        let reason = shown(record.statement()).ok_or_else(|| internal("a hold has no reason"))?;
        let by = shown(record.proposer());
        Ok(HoldView { id: record.effect_id(), user, entity, row_id, reason, by, at: record.envelope.at })
    }

    /// To be told of someone's hold or erasure is a look at them.
    fn named(&self, scope: Scope) -> Named {
        self.book.note_scope(&scope);
        scope.into()
    }

    fn is_theirs(&self, scope: &Scope, user: &Name) -> bool {
        match scope {
            Scope::User(named) => named == user,
            Scope::Row(key) => self.book.row(key).filter(|_| self.sight().sees_row(key)).is_some_and(|row| {
                let mut owners = self.book.domain().entity(&key.entity).into_iter().flat_map(|entity| &entity.owners);
                row.owner.as_ref() == Some(user) || owners.any(|field| row.get(field).as_text() == Some(user))
            }),
            _ => false,
        }
    }

    /// One for each hold and each open case, and one for all that `retention` keeps.
    pub(super) fn waits(&self, waiting: &Waiting) -> Vec<Wait> {
        let mut waits = Vec::new();
        let mut kept = BTreeSet::<u64>::new();
        let mut last_kept = None;
        for (cause, entries) in &waiting.causes {
            match cause {
                Cause::Hold(id) => {
                    let reason = format!("until the hold {id} is released");
                    waits.push(wait(WaitCause::Hold, Some(id.clone()), None, entries.len(), reason));
                }
                Cause::OpenCase { effect_id, due } => {
                    let id = self.decision(effect_id).ok().map(|_| effect_id.clone());
                    let case = id.as_ref().map_or("an open case".into(), |id| format!("the case of {id}"));
                    let due_on = due.map(|due| format!(", which is due by {due}")).unwrap_or_default();
                    waits.push(wait(
                        WaitCause::Case,
                        id,
                        *due,
                        entries.len(),
                        format!("until {case} is settled{due_on}"),
                    ));
                }
                Cause::Keep(last) => {
                    kept.extend(entries);
                    last_kept = last_kept.max(Some(*last));
                }
            }
        }
        if let Some(last) = last_kept {
            let reason = format!("for the time that `retention` keeps, which ends for the last on {last}");
            waits.push(wait(WaitCause::Keep, None, Some(last), kept.len(), reason));
        }
        waits
    }
}
