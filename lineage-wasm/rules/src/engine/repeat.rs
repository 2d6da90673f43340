//! Whether a request is one that was logged before. It compares with the parts themselves, so that no fingerprint of
//! an erased value has to be kept.

use lineage_proof::log::Kind;
use lineage_proof::record::{Draft, Tag};
use lineage_proof::value::{Name, Value};

use super::Proposal;
use crate::domain::Versions;

impl Versions {
    /// What the sender chose, as opposed to what the state and the rules added.
    fn asked(&self, draft: &Draft) -> Vec<(u8, Name, Value)> {
        let is_recorded = draft.kind() == Kind::Recorded;
        let parts = draft.parts.iter().filter_map(|part| {
            let value = match part.label.tag {
                Tag::Proposer | Tag::Parent | Tag::Target | Tag::Statement | Tag::Cause | Tag::Finding => &part.value,
                Tag::Head | Tag::Key | Tag::Caller | Tag::Read | Tag::OpenRead => return None,
                tag if is_recorded && tag.is_identity() => part.id(),
                _ if is_recorded => &part.value,
                _ => return None,
            };
            Some((part.label.tag as u8, part.label.name.clone(), value.clone()))
        });
        let params = self
            .plan_of(draft)
            .into_iter()
            .flat_map(|(_, intent, plan)| intent.params.iter().zip(Proposal::params_of(draft, intent, plan)));
        let params = params
            .filter(|(_, value)| !value.is_null())
            .map(|(param, value)| (Tag::Param as u8, param.field.name.clone(), value));
        parts.chain(params).collect()
    }

    /// An erased part matches any value, and the order of an object's keys does not matter.
    pub fn repeats(&self, logged: &Draft, new: &Draft) -> bool {
        let (a, b) = (&logged.envelope, &new.envelope);
        let same_kind = (a.kind, &a.intent, &a.role) == (b.kind, &b.intent, &b.role)
            && (a.kind != Kind::Recorded || a.status == b.status);
        let (mut logged, mut unmatched) = (self.asked(logged), self.asked(new));
        logged.sort_by_key(|(.., value)| *value == Value::ERASED);
        let is_found = |(tag, name, value): &(u8, Name, Value)| {
            let matches = |other: &(u8, Name, Value)| {
                (tag, name) == (&other.0, &other.1)
                    && (*value == Value::ERASED || *value == other.2 || value.to_json() == other.2.to_json())
            };
            unmatched.iter().position(matches).map(|at| unmatched.swap_remove(at)).is_some() || *value == Value::ERASED
        };
        same_kind && logged.iter().all(is_found) && unmatched.is_empty()
    }
}
