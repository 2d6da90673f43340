//! Tool calls that went to a person. Each stays listed until its agent has been given the answer.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Record, Status};
use lineage_proof::value::Name;

use super::Book;
use crate::error::Result;
use crate::store::Roster;

/// Starts the idempotency key of a decision about a tool call. No other decision lets a tool run.
pub const CALL_KEY: &str = "lineage-mcp:";
const CALL_SUFFIX: &str = ":call";
/// Each is read under the write lock, whenever its user calls its tool.
const MAX_SEARCHED: usize = 100;

/// The effect id of the record that acts on a decision or a review. Ids are unique in a domain, so there is only one.
pub fn call_id(answer: &Name) -> Name {
    format!("{answer}{CALL_SUFFIX}").into()
}

impl Book<'_> {
    /// The effect ids of one user's newest calls of one tool that wait for a review, or have had one; oldest first.
    pub fn calls_with_a_person(&self, user: &str, tool: &str) -> Result<Vec<Name>> {
        let listed = self.snapshot.db.last_listed(&self.name, Roster::Calls { user, tool }, MAX_SEARCHED)?;
        Ok(listed.into_iter().rev().map(Name::from).collect())
    }

    /// Keeps that list up to a record that has just been posted.
    pub(super) fn relist_call(&self, record: &Record) -> Result<()> {
        match record.kind() {
            Kind::Decision if record.envelope.status == Some(Status::Referred) => self.list_call(record, true),
            Kind::Review => self.list_target(record, true),
            Kind::Recorded => {
                let effect_id = record.effect_id();
                let Some(answer) = effect_id.strip_suffix(CALL_SUFFIX) else { return Ok(()) };
                self.effect(&Name::new(answer))?.map_or(Ok(()), |answer| self.list_target(&answer.record, false))
            }
            _ => Ok(()),
        }
    }

    fn list_target(&self, record: &Record, is_listed: bool) -> Result<()> {
        let Disclosed::Open(target) = record.target() else { return Ok(()) };
        self.effect(target)?.map_or(Ok(()), |target| self.list_call(&target.record, is_listed))
    }

    /// A call that was confirmed at once has had its run, whatever a review says later.
    fn list_call(&self, decision: &Record, is_listed: bool) -> Result<()> {
        let is_call = matches!(decision.idempotency_key(), Disclosed::Open(key) if key.starts_with(CALL_KEY));
        let was_held_back = is_call && decision.kind() == Kind::Decision && !decision.stands();
        match (decision.proposer(), &decision.envelope.intent) {
            (Disclosed::Open(user), Some(tool)) if was_held_back => {
                let (roster, place) = (Roster::Calls { user, tool }, 0i64.saturating_add_unsigned(decision.index));
                self.snapshot.db.set_listed(&self.name, roster, place, &decision.effect_id(), is_listed)
            }
            _ => Ok(()),
        }
    }
}
