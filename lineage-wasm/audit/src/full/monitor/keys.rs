//! A monitor holds what the log says of its key to what it logs.

use lineage_proof::log::{Digest, KeyStatement, Kind, LogKey, Succession};
use lineage_proof::record::Envelope;
use lineage_proof::record::bundle::{Bundle, RunItem};
use lineage_proof::verify::Fault;

use super::Monitor;
use crate::Trust;
use crate::inspect::{Fork, check_key_records};

fn key_record(item: &RunItem) -> Option<Digest> {
    let is_of_key = |kind: Kind, domain: &str| matches!(kind, Kind::Key | Kind::Origin) && domain.is_empty();
    match item {
        RunItem::Leaf(leaf) => is_of_key(leaf.known_kind()?, &leaf.domain).then_some(leaf.record),
        RunItem::Record(sealed) => {
            let envelope: Envelope = serde_json::from_slice(&sealed.envelope).ok()?;
            is_of_key(envelope.kind, &envelope.domain).then(|| sealed.digest())
        }
    }
}

impl Monitor {
    /// For a bundle that has been proved.
    pub(super) fn note_key_records(&mut self, bundle: &Bundle) {
        let items = bundle.runs.iter().flat_map(|run| run.items.iter().zip(run.start..));
        self.key_records.extend(items.filter_map(|(item, entry)| Some((entry, key_record(item)?))));
    }

    /// At the end of a round: the new statements must be just the new key records. Gives them.
    pub(super) fn check_statements(&mut self) -> Result<Vec<KeyStatement>, Fault> {
        let known = self.passed.main.as_ref().and_then(|note| KeyStatement::all_in(note).ok()).unwrap_or_default();
        let mut new = self.trust.statements.clone();
        new.retain(|statement| !known.contains(statement));
        check_key_records(&new, &std::mem::take(&mut self.key_records), 0)?;
        Ok(new)
    }

    /// If the last round failed because the log owns to a restore that lost entries: its new origin, and a monitor that
    /// would audit it from the start. That one keeps what this one knows of the key.
    pub fn after_loss(&self) -> Option<(String, Self)> {
        let offered = self.offered.main.as_ref()?;
        Fork::of(self.passed.main.as_ref()?, offered).loss(self.trust.key.as_ref()?)?;
        let trust = Trust { checkpoint: None, statements: Vec::new(), ..self.trust.clone() };
        let origin = trust.open(offered, "").ok()?.checkpoint.origin.clone();
        Some((origin, Self::new(&self.domain, trust)))
    }

    /// A rotation is confirmed if an earlier round met its commitment. `admitted` has taken the newest checkpoint.
    pub(super) fn confirm_rotation(&self, admitted: &mut Trust) {
        let Some(Succession::Unconfirmed(entry)) = admitted.key.as_ref().map(LogKey::succession) else { return };
        if self.trust.key_source().is_given() && entry < self.taken() {
            admitted.key = admitted.key.take().map(LogKey::confirmed);
        }
    }
}
