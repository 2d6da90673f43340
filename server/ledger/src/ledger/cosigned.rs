//! The witnesses' cosignatures, and the operator's policy, as the store keeps them.

use lineage_api::to_json;
use lineage_proof::log::merkle::consistency_path;
use lineage_proof::log::{Checkpoint, Digest, Policy};
use lineage_proof::record::bundle::{Cosigned, Witnessing};
use serde::{Deserialize, Serialize};

use super::{Ledger, SideLog, Snapshot};
use crate::error::{Class, Result, internal};
use crate::store::Db;

/// The name in `meta` of the policy, less its addresses and comments.
const POLICY: &str = "witness policy";

/// The logs that go to witnesses. The log of reads is private.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PublicLog {
    Main,
    Index,
}

/// One checkpoint, with all that witnesses have said of it.
#[derive(Clone, Serialize, Deserialize)]
struct Kept {
    size: u64,
    /// With the log's own signatures.
    note: String,
    lines: Vec<WitnessLines>,
    has_quorum: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct WitnessLines {
    /// The hash of its public key.
    witness: Digest,
    text: String,
}

impl PublicLog {
    pub const ALL: [Self; 2] = [Self::Main, Self::Index];
}

impl Kept {
    fn cosigned_note(&self) -> String {
        self.lines.iter().fold(self.note.clone(), |note, lines| note + &lines.text)
    }
}

fn meta_name(origin: &str) -> String {
    format!("cosigned {origin}")
}

/// Newest first.
fn kept(db: &Db, origin: &str) -> Result<Vec<Kept>> {
    let Some(json) = db.meta(&meta_name(origin))? else { return Ok(Vec::new()) };
    serde_json::from_str(&json).map_err(|error| Class::Integrity.because(format!("the stored cosignatures: {error}")))
}

/// Keeps the newest checkpoint that has a quorum, and the newest that each of the policy's witnesses has cosigned.
fn keep(db: &Db, origin: &str, mut all: Vec<Kept>, policy: &Policy) -> Result<()> {
    let witnesses: Vec<_> = policy.witnesses.iter().map(|witness| Digest::of(witness.key.public())).collect();
    let mut unmet = witnesses.clone();
    let mut needs_quorum = true;
    all.sort_by_key(|kept| std::cmp::Reverse(kept.size));
    all.retain_mut(|kept| {
        kept.lines.retain(|lines| witnesses.contains(&lines.witness));
        let has_cosigned = |witness: &Digest| kept.lines.iter().any(|lines| lines.witness == *witness);
        let has_quorum = policy.is_met(&|place| has_cosigned(&witnesses[place]));
        let is_newest_of_one = unmet.iter().any(has_cosigned);
        unmet.retain(|witness| !has_cosigned(witness));
        kept.has_quorum = has_quorum;
        (has_quorum && std::mem::take(&mut needs_quorum)) || is_newest_of_one
    });
    db.set_meta(&meta_name(origin), &to_json(&all))
}

/// An address may hold a secret, and the log's own line would go stale with a change of key.
fn public_lines(policy: &str) -> String {
    let mut public = String::new();
    for line in policy.trim_start_matches('\u{feff}').split(['\n', '\r']) {
        let words: Vec<_> = line.split_ascii_whitespace().collect();
        match words[..] {
            ["witness", name, key, ..] => public += &format!("witness {name} {key}\n"),
            ["group" | "quorum", ..] => public += &format!("{}\n", words.join(" ")),
            _ => {}
        }
    }
    public
}

impl Snapshot<'_> {
    fn origin_of(&self, log: PublicLog) -> String {
        match log {
            PublicLog::Main => self.checkpoint.origin.clone(),
            PublicLog::Index => self.side_log(SideLog::Index).origin(),
        }
    }

    /// The newest, with the log's own signatures and no other line. `None` while the log is empty.
    pub fn checkpoint_for_witnesses(&self, log: PublicLog) -> Result<Option<Checkpoint>> {
        let stored = match log {
            PublicLog::Main => Some(Checkpoint::clone(&*self.signed_checkpoint()?)),
            PublicLog::Index => self.side_log(SideLog::Index).signed_if_any()?,
        };
        let Some(stored) = stored.filter(|stored| stored.size > 0) else { return Ok(None) };
        // The base64 of a key's id and a signature. A cosignature is longer.
        const SIGNATURE: usize = 92;
        let is_signature = |line: &&str| {
            let rest = line.strip_prefix("— ").and_then(|line| line.trim_end().split_once(' '));
            rest.is_some_and(|(name, body)| name == stored.origin && body.len() == SIGNATURE)
        };
        let lines: String = stored.note[stored.text().len()..].split_inclusive('\n').filter(is_signature).collect();
        Checkpoint::parse(&format!("{}\n{lines}", stored.text())).map(Some).map_err(internal)
    }

    /// Proves that the log's tree of the larger size extends that of the smaller.
    pub fn consistency_of(&self, log: PublicLog, one: u64, other: u64) -> Result<Vec<Digest>> {
        let (old, size) = (one.min(other), one.max(other));
        match log {
            _ if old == 0 || old == size => Ok(Vec::new()),
            PublicLog::Main => self.db.tree().roots(consistency_path(old, size)),
            PublicLog::Index => self.side_log(SideLog::Index).consistency(old, size),
        }
    }

    /// The newest checkpoint that a quorum has cosigned.
    pub fn cosigned_checkpoint(&self, log: PublicLog) -> Result<Option<Checkpoint>> {
        let newest = kept(self.db, &self.origin_of(log))?.into_iter().find(|kept| kept.has_quorum);
        newest.map(|kept| Checkpoint::parse(&kept.cosigned_note()).map_err(internal)).transpose()
    }

    /// The note of one of the log's checkpoints, with whatever cosignatures it has.
    pub fn with_cosignatures(&self, checkpoint: &Checkpoint) -> Result<String> {
        let same = kept(self.db, &checkpoint.origin)?.into_iter().filter(|kept| kept.size == checkpoint.size);
        Ok(same.flat_map(|kept| kept.lines).fold(checkpoint.note.clone(), |note, lines| note + &lines.text))
    }

    /// What a reader needs to tie the witnesses to a tree of `size`. Empty if the log has no witnesses.
    pub fn witnessing(&self, log: PublicLog, size: u64) -> Result<Witnessing> {
        let Some(policy) = self.db.meta(POLICY)? else { return Ok(Witnessing::default()) };
        let mut cosigned = Vec::new();
        for kept in kept(self.db, &self.origin_of(log))? {
            let proof = self.consistency_of(log, kept.size, size)?;
            cosigned.push(Cosigned { checkpoint: kept.cosigned_note(), proof });
        }
        Ok(Witnessing { policy: Some(policy), cosigned })
    }
}

impl Ledger {
    /// `text` is the policy's file. One with no witness takes the log's policy away.
    pub fn adopt_policy(&self, policy: &Policy, text: &str) -> Result<()> {
        self.write_alone(|batch| {
            for log in PublicLog::ALL {
                let origin = batch.origin_of(log);
                keep(batch.db, &origin, kept(batch.db, &origin)?, policy)?;
            }
            match policy.witnesses.is_empty() {
                true => batch.db.remove_meta(POLICY),
                false => batch.db.set_meta(POLICY, &public_lines(text)),
            }
        })
    }

    /// Stores the checked `lines` of the policy's witness at `place`.
    pub fn add_cosignature(&self, policy: &Policy, place: usize, checkpoint: &Checkpoint, lines: &str) -> Result<()> {
        let witness = Digest::of(policy.witnesses[place].key.public());
        self.write_alone(|batch| {
            let mut all = kept(batch.db, &checkpoint.origin)?;
            let same = all.extract_if(.., |kept| kept.size == checkpoint.size);
            let mut others: Vec<_> = same.flat_map(|kept| kept.lines).collect();
            others.retain(|lines| lines.witness != witness);
            others.push(WitnessLines { witness, text: lines.into() });
            all.push(Kept { size: checkpoint.size, note: checkpoint.note.clone(), lines: others, has_quorum: false });
            keep(batch.db, &checkpoint.origin, all, policy)
        })
    }
}
