//! What a reader knows of a log, and each checkpoint against the one before.

use std::sync::Arc;

use lineage_proof::log::{Checkpoint, KeyStatement, LogKey, MlDsa, Policy};
use lineage_proof::record::bundle::Bundle;
use lineage_proof::verify::{Extension, Verified, check_extends};

use super::CheckError;

/// What a reader knows of a log before asking. Keep it between visits.
#[derive(Clone, Debug, Default)]
pub struct Trust {
    /// With none, the server's own is adopted.
    pub key: Option<LogKey>,
    /// Whether the key came from somewhere other than this server.
    pub key_given: bool,
    /// The last checkpoint seen.
    pub checkpoint: Option<String>,
    /// A checkpoint of the index of heads, seen with it. A full audit holds the index to that.
    pub index_checkpoint: Option<String>,
    /// Whether a browser kept that checkpoint unasked. It then gives way to a log that says openly what it has lost.
    pub is_remembered: bool,
    /// What the log had said of its key by that checkpoint, once it is admitted.
    pub statements: Vec<KeyStatement>,
    /// The reader's own witnesses. With none, the server's are taken on its word.
    pub policy: Option<Arc<Policy>>,
    /// Whether the caller tells of a quorum that has cosigned nothing, so that Witnessed need not fail for it.
    pub excuses_no_quorum: bool,
    /// Without it, cosignatures of that kind are passed over.
    pub ml_dsa: Option<MlDsa>,
}

impl Trust {
    pub fn given(key: impl Into<LogKey>) -> Self {
        Self { key: Some(key.into()), key_given: true, ..Self::default() }
    }

    /// The size from which the next checkpoint must be proved.
    pub fn size(&self) -> Option<u64> {
        Checkpoint::parse(self.checkpoint.as_ref()?).ok().map(|checkpoint| checkpoint.size)
    }

    /// Checks a bundle's checkpoint, and remembers it. Also gives the proof that it extends the one before.
    pub fn admit(&mut self, bundle: &Bundle) -> Result<(Verified<Checkpoint>, Option<Extension>), CheckError> {
        let signed = self.open(&bundle.checkpoint, &bundle.cover.key)?;
        let extends = match &signed.earlier {
            Some(earlier) => Some(Extension {
                passed: check_extends(earlier, &signed.checkpoint, &bundle.consistency)?,
                size: earlier.size,
            }),
            None => None,
        };
        self.adopt(&signed);
        Ok((signed.checkpoint, extends))
    }
}
