//! A monitor's fault file: two signed checkpoints of one log that cannot both be true. `docs/monitor.md` has the layout.

use lineage_proof::heads;
use lineage_proof::log::{Checkpoint, Digest, LogKey, Note, VerifierKey, merkle};
use lineage_proof::value::Name;
use lineage_proof::verify::{Claim, Fault, Verified, open_checkpoint};
use serde::{Deserialize, Serialize};

use super::{Inspection, Section};
use crate::{CheckError, Trust};
use lineage_reader::{FRESH, open_earlier};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FaultFile {
    lineage_fault: u32,
    domain: Name,
    key: String,
    /// What the monitor met. It is only the monitor's word.
    fault: Fault,
    pub fork: Option<Fork>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fork {
    pub earlier: String,
    pub later: String,
    /// If the later tree is the larger: its root at the earlier size, and the consistency proof from that.
    pub root: Option<Digest>,
    pub proof: Vec<Digest>,
}

/// The main log's checkpoint may be an earlier key's, up to the size at which that was retired.
fn open(note: &str, key: &LogKey) -> Option<Verified<Checkpoint>> {
    open_earlier(note, key).or_else(|_| open_checkpoint(note, &key.for_log(heads::LOG))).ok()
}

fn retired_signer<'a>(note: &str, key: &'a LogKey) -> Option<&'a VerifierKey> {
    let signer = key.signer_of(&Note::parse(note).ok()?, Checkpoint::parse(note).ok()?.size).ok()?;
    key.retired_at(signer).map(|_| signer)
}

impl Fork {
    /// Why the two cannot both be true, if the log signed both and they cannot.
    fn contradiction(&self, key: &LogKey) -> Option<String> {
        let (earlier, later) = (open(&self.earlier, key)?, open(&self.later, key)?);
        if earlier.origin != later.origin {
            return None;
        }
        let (origin, size) = (&earlier.origin, earlier.size);
        let root = if size == later.size { Some(later.root) } else { self.root };
        let is_in_later =
            |root: &Digest| merkle::verify_consistency((size, root), (later.size, &later.root), &self.proof);
        if root.is_some_and(|root| root != earlier.root && is_in_later(&root)) {
            return Some(format!("{origin} has signed two histories of its first {size} entries"));
        }
        let index_key = key.for_log(heads::LOG);
        let dated = |of: &Checkpoint| Note::parse(&of.note).and_then(|note| note.cosigned_at(&index_key)).ok();
        let seconds = dated(&later)?.checked_sub(dated(&earlier)?)?;
        (later.size < size && seconds > FRESH.unsigned_abs()).then(|| {
            format!(
                "{origin} has gone back: it signed for {size} entries, and {seconds} seconds later for {}",
                later.size
            )
        })
    }
}

impl FaultFile {
    pub fn new(domain: Name, key: String, fault: Fault) -> Self {
        Self { lineage_fault: VERSION, domain, key, fault, fork: None }
    }

    /// `None` if the bytes are some other file.
    pub(super) fn read(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).ok()
    }

    /// The fault that it proves against the key of `trust`, or with none against the key that it names.
    pub fn confirm(&self, trust: &Trust) -> Option<Fault> {
        let mut key = trust.key.clone().or_else(|| self.key.parse().ok())?;
        let fork = self.fork.as_ref()?;
        // A forged succession is passed over, and then the checkpoint that rests on it does not open.
        for note in [&fork.earlier, &fork.later] {
            _ = key.follow(note);
        }
        let reason = fork.contradiction(&key)?;
        let signed = match [&fork.earlier, &fork.later].into_iter().find_map(|note| retired_signer(note, &key)) {
            Some(old) => format!("the key {old}, which it has retired. A thief of that key could have done so later"),
            None => format!("the key {}", *key),
        };
        Some(Claim::NotRewritten.fails(None, format!("{reason}, under {signed}")))
    }
}

impl Inspection {
    /// A file that proves nothing says nothing against the log, so it is an error and not a failure.
    pub(super) fn fault_file(&self, file: &FaultFile) -> Result<Section, CheckError> {
        if file.lineage_fault > VERSION {
            let newer = file.lineage_fault;
            return Err(CheckError::Unusable(format!(
                "this fault file has format {newer}, which is newer than this reader"
            )));
        }
        match file.confirm(&self.trust) {
            Some(fault) => Ok(Section::failed("The fault file is confirmed".into(), fault)),
            None => Err(CheckError::Unusable(format!(
                "this file does not prove a fault against the key. It is only a monitor's word that {}",
                file.fault
            ))),
        }
    }
}
