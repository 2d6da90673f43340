//! Who is owed a reviewer's reason without having asked for the review.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft};
use lineage_proof::value::{Name, RowKey};

use super::Sight;
use crate::domain::{Role, Rows};

impl Role {
    /// Whether its users work for the operator, and are not among those about whom it decides.
    pub fn is_staff(&self) -> bool {
        let sees_all = !self.sees.is_empty() && self.sees.iter().all(|sees| matches!(sees.rows, Rows::All));
        self.audits || self.reviews || self.records || !self.acts_for.is_empty() || (sees_all && self.sees_proposers)
    }
}

impl Sight<'_> {
    /// Whether `review` settled the reader's own request, after a referral or after staff had appealed for them.
    /// The answer to anyone else's appeal may repeat what that person wrote, so it stays theirs.
    pub(super) fn is_answered_by(&self, review: &Draft) -> bool {
        let (Kind::Review, Disclosed::Open(target)) = (review.kind(), review.target()) else { return false };
        if !self.archive.decision(target).is_some_and(|decision| self.is_decided_about(&decision)) {
            return false;
        }
        let is_answered = |appeal: &Draft| {
            let Disclosed::Open(user) = appeal.proposer() else { return true };
            review.appellants().any(|appellant| appellant.is(user))
        };
        let is_on_behalf = |appeal: &Draft| {
            let version = self.versions.of(appeal).zip(appeal.envelope.role.as_ref());
            version.and_then(|(version, role)| version.role(role)).is_some_and(|role| role.is_staff() && !role.audits)
        };
        let records = self.archive.concerning(target);
        let mut appeals = records.iter().filter(|record| record.kind() == Kind::Appeal && record.target().is(target));
        appeals.all(|appeal| !is_answered(appeal) || is_on_behalf(appeal))
    }

    /// Its proposer is. So is whoever owns the rows of a recorded decision, unless one of them proposed it.
    fn is_decided_about(&self, decision: &Draft) -> bool {
        let user = &self.reader.user;
        if self.role.is_none() || user.is_empty() {
            return false;
        }
        let is_owner = |user: &Name| decision.links().any(|link| self.is_owned_by(&link.row, user));
        match decision.proposer() {
            Disclosed::Open(proposer) if proposer == user => true,
            _ if decision.kind() != Kind::Recorded => false,
            Disclosed::Open(proposer) if is_owner(proposer) => false,
            _ => is_owner(user),
        }
    }

    fn is_owned_by(&self, key: &RowKey, user: &Name) -> bool {
        self.archive.row(key).is_some_and(|row| match self.domain().entity(&key.entity) {
            Some(entity) => entity.owners.iter().any(|field| row.get(field).as_text() == Some(user)),
            None => row.owner.as_ref() == Some(user),
        })
    }
}
