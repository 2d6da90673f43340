//! All that can be checked of a server, a static export or an evidence file. `verify` and the Audit page both run it.

mod evidence;
mod excerpt;
mod fault_file;
mod log;
mod section;
mod witnesses;

pub use excerpt::Excerpt;
pub(crate) use fault_file::{FaultFile, Fork};
use lineage_proof::log::{Checkpoint, VerifierKey};
use lineage_proof::record::bundle::Bundle;
use lineage_proof::record::evidence::{Evidence, EvidenceError};
use section::SavedCheckpoint;
pub use section::Section;
use serde::{Deserialize, Serialize};
pub(crate) use witnesses::check_key_records;

use super::{CheckError, Trust};

/// The layout of a static export, as its `api/session` file states it.
pub const EXPORT_VERSION: u32 = 1;

/// What the check of a log is going through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Tree,
    #[default]
    Records,
}

#[derive(Clone, Debug, Default)]
pub struct Inspection {
    pub trust: Trust,
    /// Each must have cosigned the log's checkpoint or the earlier one.
    pub witnesses: Vec<VerifierKey>,
    /// With none, every domain that the reader has.
    pub domains: Vec<String>,
}

impl Inspection {
    /// Takes the checkpoint that the log must extend from an evidence file, a saved report or a signed note.
    pub fn since(&mut self, file: &[u8]) -> Result<(), CheckError> {
        let note = match Evidence::read(file) {
            Ok(evidence) => {
                self.trust.key.get_or_insert(evidence.key.into());
                let first = Bundle::from_bytes(evidence.bundles.first().copied().unwrap_or_default())?;
                self.trust.index_checkpoint = first.cover.index.map(|index| index.checkpoint);
                first.checkpoint
            }
            Err(EvidenceError::Foreign | EvidenceError::CutOff(0)) => {
                let text = String::from_utf8_lossy(file);
                let text = text.trim_start_matches('\u{feff}');
                let report: Vec<SavedCheckpoint> = serde_json::from_str(text).unwrap_or_default();
                let version = report.first().and_then(|first| first.version);
                if let Some(newer) = version.filter(|version| *version > section::REPORT_VERSION) {
                    return Err(CheckError::Unusable(format!(
                        "this report has format {newer}, which is newer than this reader"
                    )));
                }
                report.first().and_then(|first| first.checkpoint.as_deref()).unwrap_or(text).to_owned()
            }
            Err(error) => return Err(error.into()),
        };
        let unusable = |_| CheckError::Unusable("this is not an evidence file, a saved report or a checkpoint".into());
        self.trust.checkpoint = Some(Checkpoint::parse_saved(&note).map_err(unusable)?.note);
        self.trust.is_remembered = false;
        Ok(())
    }
}
