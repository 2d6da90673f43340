//! An entry in one line, for listings.

use lineage_proof::log::Entry;
use lineage_proof::record::Envelope;
use serde::Deserialize;
use serde_json::Value as Json;

use super::WalkSource;
use super::call::{CallEffect, Invocation};
use super::payload::excerpt;
use crate::{CheckError, Transport};

impl<T: Transport> WalkSource<T> {
    /// How many entries the server says that its log has.
    pub async fn size(&self) -> Result<u64, CheckError> {
        super::tie::stated_size(&self.transport).await
    }

    /// What an entry's record says, such as `ep1 read [Workspace.Read ok]`; empty if the reader may not read it.
    /// Its objects are checked against their hashes, but the entry is not tied to the checkpoint.
    pub async fn summary(&self, entry: &Entry) -> Result<String, CheckError> {
        let record = match self.object(entry.transition_ref).await {
            Err(CheckError::Refused { class, .. }) if class == "SessionAbsent" => None,
            record => record?,
        };
        let Some(stored) = record else { return Ok(String::new()) };
        let json = serde_json::from_slice::<Json>(&stored.payload).unwrap_or_default();
        let line = if let Ok(call) = Invocation::deserialize(&json) {
            let mut line = format!("{} {}", call.episode_id, call.skill_id);
            for hash in call.effects.iter().take(3) {
                let effect =
                    self.object(*hash).await?.and_then(|one| serde_json::from_slice::<CallEffect>(&one.payload).ok());
                line.extend(effect.map(|effect| format!(" [{} {}]", effect.effect, effect.status())));
            }
            line
        } else if let Ok(envelope) = serde_json::from_slice::<Envelope>(&stored.payload) {
            let what = envelope.intent.map_or(envelope.kind.name(), Into::into);
            let status = envelope.status.map(|status| format!(" [{}]", status.name())).unwrap_or_default();
            format!("{} {what}{status}", envelope.domain)
        } else {
            json["question"].as_str().map_or(stored.object.semantic_id, Into::into)
        };
        Ok(excerpt(line.trim()))
    }
}
