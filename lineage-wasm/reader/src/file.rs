//! Opening an evidence file: who signed it, and how it ties to what was seen before.

use lineage_proof::log::{Checkpoint, Digest, Note, merkle};
use lineage_proof::record::bundle::{Bundle, Cosigned};
use lineage_proof::record::evidence::{Evidence, Scope};
use lineage_proof::verify::{Claim, KeySource, leaf_hashes};

use super::keys::{not_logged, open_earlier};
use super::{CheckError, Trust};

/// A file's first bundle, and the trust that it is to be proved under.
pub struct OpenedFile<'a> {
    pub file: Evidence<'a>,
    pub first: Bundle,
    pub checkpoint: Checkpoint,
    pub trust: Trust,
    pub key: KeySource,
}

impl<'a> OpenedFile<'a> {
    pub fn new(bytes: &'a [u8], mut trust: Trust) -> Result<Self, CheckError> {
        let file = Evidence::read(bytes)?;
        let mut first = Bundle::from_bytes(file.bundles.first().copied().unwrap_or_default())?;
        let (known, statements) = trust.follow(&first.checkpoint, &file.manifest.key)?;
        if known.all().all(|key| *key != file.key) {
            let reason = format!(
                "the file is signed by another key: {}. If the log had that key before, give the key of that time, or \
                 today's as `lineage key --full` prints it",
                file.key
            );
            return Err(Claim::Logged.fails(None, reason).into());
        }
        let checkpoint = Checkpoint::clone(&*open_earlier(&first.checkpoint, &known).map_err(not_logged)?);
        let signer = Note::parse(&checkpoint.note).and_then(|note| known.signer_of(&note, checkpoint.size).cloned());
        let signer = signer.map_err(not_logged)?;
        // Or the thief of an old key could choose which of today's records a file holds.
        if Note::parse(file.seal).and_then(|seal| seal.verify(&signer)).is_err() {
            return Err(Claim::Logged.fails(None, "the file and its checkpoint are signed by different keys").into());
        }
        // A true file was made before its key was retired, and cannot tell of that.
        if statements.iter().any(|statement| statement.key == signer && statement.new_key().is_some()) {
            let reason = "a forged succession: the file is signed by a key that it says had been retired";
            return Err(Claim::Logged.fails(None, reason).into());
        }
        // One of another log is left for `admit` to fail.
        let earlier = trust.checkpoint.as_ref().and_then(|note| open_earlier(note, &known).ok());
        if let Some(earlier) = earlier.filter(|earlier| earlier.size > 0) {
            if earlier.size != checkpoint.size {
                first.consistency = consistency(&file, earlier.size, checkpoint.size)?;
            }
            let proof = first.consistency.clone();
            first.cover.witnessing.cosigned.push(Cosigned { checkpoint: earlier.note.clone(), proof });
        }
        let is_retired = signer != *known;
        let is_renamed = is_retired && signer.public() == known.public();
        trust.key = Some(if is_retired { signer.into() } else { known });
        let key = match trust.key_source() {
            KeySource::Server => KeySource::File,
            _ if is_renamed => KeySource::FormerOrigin,
            _ if is_retired => KeySource::Retired,
            source => source,
        };
        Ok(Self { file, first, checkpoint, trust, key })
    }
}

/// A whole domain's file holds every leaf, so the proof from an earlier size can be worked out from it.
fn consistency(file: &Evidence, earlier: u64, size: u64) -> Result<Vec<Digest>, CheckError> {
    if file.manifest.scope != Scope::Domain || earlier > size {
        return Err(CheckError::Unusable(format!(
            "this file, of {size} entries, holds no proof from a checkpoint of {earlier}; check each against the live log"
        )));
    }
    let mut leaves = Vec::new();
    for bundle in &file.bundles {
        leaves.extend(Bundle::from_bytes(bundle)?.runs.iter().flat_map(leaf_hashes));
    }
    let root = |span: std::ops::Range<u64>| Some(merkle::root(leaves.get(span.start as usize..span.end as usize)?));
    Ok(merkle::consistency_path(earlier, size).into_iter().filter_map(root).collect())
}
