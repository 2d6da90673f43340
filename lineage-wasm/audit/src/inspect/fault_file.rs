//! A monitor's fault file: two signed checkpoints of one log that cannot both stand. `docs/monitor.md` has the layout.

use lineage_proof::heads;
use lineage_proof::log::{Checkpoint, Digest, KeyChange, KeyStatement, LogKey, Note, VerifierKey, merkle};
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
    (signer.public() != key.public()).then_some(signer)
}

fn under(signer: &VerifierKey, key: &LogKey) -> String {
    match signer.public() == key.public() {
        true => format!("under the key {signer}"),
        false => format!("under the key {signer}, which it has retired. A thief of that key could have done so later"),
    }
}

/// Each key that has named its next in what a checkpoint carries, with the commitment. Anyone can sign a rotation, so
/// only these show a forged succession.
fn commitments(note: &str) -> Vec<(VerifierKey, Digest)> {
    let commitment = |statement: KeyStatement| match statement.change {
        KeyChange::Next(digest) => Some((statement.key, digest)),
        _ => None,
    };
    KeyStatement::all_in(note).unwrap_or_default().into_iter().filter_map(commitment).collect()
}

impl Fork {
    pub fn of(earlier: &str, later: &str) -> Self {
        Self { earlier: earlier.into(), later: later.into(), root: None, proof: Vec::new() }
    }

    /// What the two prove against `key`.
    fn fault(&self, mut key: LogKey) -> Option<Fault> {
        let loss = self.loss(&key);
        _ = key.follow(&self.earlier);
        if let Some(signer) = self.equivocator(&key) {
            let reason = format!("a forged succession: the log has named two next keys, {}", under(&signer, &key));
            return Some(Claim::Logged.fails(None, reason));
        }
        // Another forged succession is passed over, and then the checkpoint that rests on it does not open.
        _ = key.follow(&self.later);
        let retired = [&self.earlier, &self.later].into_iter().find_map(|note| retired_signer(note, &key));
        let reason = match loss {
            Some((KeyStatement { key: old, entry, .. }, size)) => format!(
                "{} has lost entries: it signed for {size}, and then that it was restored to {entry}, {}",
                old.name(),
                under(retired.unwrap_or(&old), &key)
            ),
            None => format!("{}, {}", self.contradiction(&key)?, under(retired.unwrap_or(&*key), &key)),
        };
        Some(Claim::NotRewritten.fails(None, reason))
    }

    /// The log's own statement that it kept fewer entries than `earlier` has, and how many that has.
    pub fn loss(&self, key: &LogKey) -> Option<(KeyStatement, u64)> {
        let mut key = key.clone();
        key.follow(&self.earlier).ok()?;
        let statements = key.follow(&self.later).ok()?;
        statements.into_iter().filter(|statement| matches!(statement.change, KeyChange::Origin { .. })).find_map(
            |statement| {
                // A restore that lost its store may name a last checkpoint that is smaller than this one.
                let seen =
                    open_checkpoint(&self.earlier, &statement.key).or_else(|_| open_earlier(&self.earlier, &key));
                let size = seen.ok().filter(|seen| seen.origin == statement.key.name())?.size;
                (statement.entry < size).then_some((statement, size))
            },
        )
    }

    /// The key of the log that has named two different next keys.
    fn equivocator(&self, key: &LogKey) -> Option<VerifierKey> {
        let before = commitments(&self.earlier);
        let conflicts = |(signer, next): &(VerifierKey, Digest)| {
            key.all().any(|own| own.public() == signer.public())
                && before.iter().any(|(other, first)| other.public() == signer.public() && first != next)
        };
        commitments(&self.later).into_iter().find(conflicts).map(|(signer, _)| signer)
    }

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
        let key = trust.key.clone().or_else(|| self.key.parse().ok())?;
        self.fork.as_ref()?.fault(key)
    }

    /// The forged succession that it proves to a reader whose key has a commitment. The file's own is only its word.
    pub fn confirm_by_commitment(&self, trust: &Trust) -> Option<Fault> {
        let key = trust.key.as_ref()?;
        let committed = key.next()?;
        let is_forged = |(signer, next): &(VerifierKey, Digest)| signer.public() == key.public() && *next != committed;
        let reason = "a forged succession: the log's key has named another next key than the one that you gave";
        commitments(&self.fork.as_ref()?.later).iter().any(is_forged).then(|| Claim::Logged.fails(None, reason))
    }
}

impl Inspection {
    /// A checkpoint against the earlier one, as a witness keeps them. With no tiles, it can show only a fork.
    pub(super) fn two_checkpoints(&self, later: Checkpoint) -> Result<Section, CheckError> {
        let (Some(earlier), Some(key)) = (&self.trust.checkpoint, &self.trust.key) else {
            let advice =
                "this is a checkpoint. To show a fork, give the other as the earlier one (--since), and the key";
            return Err(CheckError::Unusable(advice.into()));
        };
        match Fork::of(earlier, &later.note).fault(key.clone()) {
            Some(fault) => Ok(Section::failed("The two checkpoints".into(), fault)),
            None => Err(CheckError::Unusable(
                "these two checkpoints prove no fault against the key; check each against the live log".into(),
            )),
        }
    }

    /// A file that proves nothing says nothing against the log, so it is an error and not a failure.
    pub(super) fn fault_file(&self, file: &FaultFile) -> Result<Section, CheckError> {
        if file.lineage_fault > VERSION {
            let newer = file.lineage_fault;
            return Err(CheckError::Unusable(format!(
                "this fault file has format {newer}, which is newer than this reader"
            )));
        }
        match file.confirm(&self.trust).or_else(|| file.confirm_by_commitment(&self.trust)) {
            Some(fault) => Ok(Section::failed("The fault file is confirmed".into(), fault)),
            None => Err(CheckError::Unusable(format!(
                "this file does not prove a fault against the key. It is only a monitor's word that {}",
                file.fault
            ))),
        }
    }
}
