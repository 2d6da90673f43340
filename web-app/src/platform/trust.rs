//! Each server's key and last checkpoint, kept between visits.

use lineage_audit::Trust;
use serde::{Deserialize, Serialize};

use super::storage::local;

/// A [`Trust`] as it is stored, and as it travels to and from the worker.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Kept {
    key: Option<String>,
    key_given: bool,
    checkpoint: Option<String>,
}

impl From<&Trust> for Kept {
    fn from(trust: &Trust) -> Self {
        let key = trust.key.as_ref().map(ToString::to_string);
        Self { key, key_given: trust.key_source().is_given(), checkpoint: trust.checkpoint.clone() }
    }
}

impl From<Kept> for Trust {
    fn from(kept: Kept) -> Self {
        let key = kept.key.and_then(|key| key.parse().ok());
        let key_given = kept.key_given && key.is_some();
        Self { key_given, key, checkpoint: kept.checkpoint, is_remembered: true, ..Self::default() }
    }
}

/// The page's own server is named by its path, which is empty at the root of a host.
fn name(server: &str) -> String {
    format!("lineage.trust.v1:{server}")
}

pub fn recall(server: &str) -> Trust {
    let kept = local().and_then(|local| serde_json::from_str::<Kept>(&local.get_item(&name(server)).ok()??).ok());
    kept.unwrap_or_default().into()
}

/// A log that went on under a new origin may be shorter than the old one was.
fn is_ahead(kept: &Trust, trust: &Trust) -> bool {
    let has_moved_on =
        kept.key.as_ref().zip(trust.key.as_ref()).is_some_and(|(old, new)| new.retired_at(old).is_some());
    kept.size() > trust.size() && !has_moved_on
}

/// Only a key that signed its checkpoint is kept, so a link with a wrong key spoils no later visit.
/// A slower request or another tab never moves the checkpoint back.
pub fn remember(server: &str, trust: &Trust) {
    let signed = trust.key.as_ref().zip(trust.checkpoint.as_ref());
    if signed.is_some_and(|(key, note)| lineage_proof::verify::open_checkpoint(note, key).is_ok())
        && !is_ahead(&recall(server), trust)
        && let (Some(local), Ok(json)) = (local(), serde_json::to_string(&Kept::from(trust)))
    {
        local.set_item(&name(server), &json).ok();
    }
}

pub fn forget(server: &str) {
    if let Some(local) = local() {
        local.remove_item(&name(server)).ok();
    }
}
