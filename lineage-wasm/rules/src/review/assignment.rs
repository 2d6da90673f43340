//! Which reviewer has a case. An assignment joins no row and names no target, so no page shows that there is one.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Record, Status, Tag};
use lineage_proof::value::Name;

use super::records::{later, reviewer};
use super::{Case, Refusal};
use crate::domain::Version;
use crate::engine::Origin;

impl<'a> Case<'a> {
    /// The one that counts. A review ends it, and so does a correction, which passes the case to a second reviewer.
    pub fn assignment(&self) -> Option<&'a Record> {
        let moves = |record: &&Record| matches!(record.kind(), Kind::Assignment | Kind::Correction);
        self.unsettled().iter().copied().rfind(moves).filter(|record| record.kind() == Kind::Assignment)
    }

    pub fn assignee(&self) -> Disclosed<&'a Name> {
        self.assignment().map_or(Disclosed::Absent, |assignment| assignment.assignee())
    }

    /// Takes a case that nobody else has. Of two who claim it at once, one is refused.
    pub fn claim(&self, version: &Version, origin: &Origin, note: Option<Name>) -> Result<Draft, Refusal> {
        let (user, _) = reviewer(version, origin)?;
        self.may_settle(version, user)?;
        match self.assignee() {
            Disclosed::Open(other) if other != user => Err(Refusal::Claimed(other.clone())),
            _ => self.assign(version, origin, Some(user.clone()), note),
        }
    }

    /// Hands it to a user, or to nobody. Only reviewers and auditors read the `note`.
    pub fn assign(
        &self,
        version: &Version,
        origin: &Origin,
        to: Option<Name>,
        note: Option<Name>,
    ) -> Result<Draft, Refusal> {
        reviewer(version, origin)?;
        self.must_be_open()?;
        if let Some(barred) = to.as_ref().filter(|user| self.may_settle(version, user).is_err()) {
            return Err(Refusal::AssigneeBarred(barred.clone()));
        }
        let mut draft = origin.draft(Kind::Assignment, version, Status::Noted, Vec::new());
        draft.envelope.intent = Some("assign".into());
        draft.note(Tag::Case, self.decision.effect_id());
        draft.note(Tag::Assignee, to);
        draft.note(Tag::Statement, note);
        Ok(later(draft))
    }
}
