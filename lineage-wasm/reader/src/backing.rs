//! What stands behind a checkpoint besides its signature: its witnesses, and the origins that it continues.

use std::sync::Arc;

use lineage_proof::log::{Checkpoint, KeyChange, KeyStatement, MlDsa, Policy, WitnessKey};
use lineage_proof::record::bundle::{Cosigned, Cover, Witnessing};
use lineage_proof::verify::{
    Claim, Claims, Continuation, Fault, IndexCheckpoint, Quorum, Verified, Vouched, check_witnesses,
};

use super::Trust;

#[derive(Clone, Debug, Default)]
pub struct Backing {
    continues: Vec<Continuation>,
    witnesses: Option<Witnesses>,
}

#[derive(Clone, Debug)]
struct Witnesses {
    policy: Arc<Policy>,
    /// The policy is the reader's own, and not the server's.
    is_given: bool,
    ml_dsa: Option<MlDsa>,
    /// Of the checkpoint.
    size: u64,
    main: Quorum,
    /// With the number of its revisions.
    index: Option<(Quorum, u64)>,
}

fn continuation(statement: &KeyStatement) -> Option<Continuation> {
    let KeyChange::Origin { key, size, root } = &statement.change else { return None };
    Some(Continuation {
        from: statement.key.name().into(),
        to: key.name().into(),
        at: statement.time,
        kept: statement.entry,
        last_size: *size,
        last_root: *root,
    })
}

/// A checkpoint may bear cosignatures itself.
fn with_own_lines(checkpoint: &Checkpoint, witnessing: &Witnessing) -> Vec<Cosigned> {
    let mut all = witnessing.cosigned.clone();
    all.push(Cosigned { checkpoint: checkpoint.note.clone(), proof: Vec::new() });
    all
}

impl Trust {
    /// The restores that lost entries since the log had the reader's key, as its checkpoint `note` states them.
    pub fn losses_since_key(&self, note: &str) -> Vec<Continuation> {
        let Some(key) = &self.key else { return Vec::new() };
        let Ok(signed) = Self::given(key.clone()).open(note, "") else { return Vec::new() };
        let since = signed.statements.iter().filter_map(continuation).skip_while(|earlier| earlier.from != key.name());
        since.filter(|restore| restore.lost() > 0).collect()
    }

    /// As [`Self::backing`], for a bundle. Its index, too, must be the one that the witnesses have seen.
    pub fn backing_of(&self, checkpoint: &Verified<Checkpoint>, cover: &Cover) -> Result<Backing, Fault> {
        let mut backing = self.backing(checkpoint, &cover.witnessing)?;
        if let (Some(witnesses), Some(carried), Some(key)) = (&mut backing.witnesses, &cover.index, &self.key) {
            let index = IndexCheckpoint::open(&carried.checkpoint, key)?.checkpoint;
            let cosigned = with_own_lines(&index, &cover.witnessing);
            let quorum = check_witnesses(&witnesses.policy, witnesses.ml_dsa, &index, &cosigned)?;
            witnesses.index = Some((quorum, index.size));
        }
        Ok(backing)
    }

    /// For a checkpoint that has just been admitted. With no policy of the reader's own, the server's is used.
    pub fn backing(&self, checkpoint: &Verified<Checkpoint>, witnessing: &Witnessing) -> Result<Backing, Fault> {
        let continues: Vec<_> = self.statements.iter().filter_map(continuation).collect();
        let handed = || Some(Arc::new(witnessing.policy.as_ref()?.parse::<Policy>().ok()?));
        let (Some(policy), Some(key)) = (self.policy.clone().or_else(handed), &self.key) else {
            return Ok(Backing { continues, witnesses: None });
        };
        let fails = |reason: String| Err(Claim::Witnessed.fails(None, reason));
        if !policy.accepts_log(key) {
            return fails(format!("the policy is for other logs than {}", **key));
        }
        if let Some(witness) = policy.witness_with_key_of(key) {
            return fails(format!("the witness {} has the log's own key", witness.key.name()));
        }
        let main = check_witnesses(&policy, self.ml_dsa, checkpoint, &with_own_lines(checkpoint, witnessing))?;
        let is_given = self.policy.is_some();
        let witnesses = Witnesses { policy, is_given, ml_dsa: self.ml_dsa, size: checkpoint.size, main, index: None };
        // Witnesses can cosign nothing under a new origin until they are given its key.
        let is_excused = self.excuses_no_quorum || !continues.is_empty() || witnesses.has_unread();
        if is_given && witnesses.policy.has_quorum() && witnesses.main.size() == 0 && !is_excused {
            return fails(format!("no quorum of your policy has cosigned this log.{}", witnesses.who()));
        }
        Ok(Backing { continues, witnesses: Some(witnesses) })
    }
}

impl Witnesses {
    /// Whether the cosignatures that this reader cannot check could be those that make the quorum.
    fn has_unread(&self) -> bool {
        let is_ml_dsa = |key: &WitnessKey| matches!(key, WitnessKey::MlDsa44 { .. });
        self.ml_dsa.is_none() && self.policy.witnesses.iter().any(|witness| is_ml_dsa(&witness.key))
    }

    fn who(&self) -> String {
        let mut said = String::new();
        for voucher in self.main.by() {
            said += &format!(" {} vouched for the first {} entries at {}.", voucher.name, voucher.size, voucher.at);
        }
        said
    }

    fn claim(&self, claims: &mut Claims, newest: Option<u64>) {
        let size = self.main.size();
        let passed = self.main.covers(newest.unwrap_or(self.size.saturating_sub(1)));
        let mut reason = match (passed, newest) {
            _ if !self.policy.has_quorum() => "The policy asks for no witness.".into(),
            (None, Some(entry)) => format!("Entry {entry} is not yet witnessed by a quorum."),
            (None, None) if size == 0 => "The log is not yet witnessed by a quorum.".into(),
            (None, None) => {
                format!(
                    "A quorum has seen the first {size} entries. The last {} are not yet witnessed.",
                    self.size - size
                )
            }
            (Some(_), _) => format!("A quorum has seen the first {size} entries."),
        };
        reason += &self.who();
        if let Some((index, revisions)) = &self.index {
            reason += &format!(" A quorum has seen {} of the {revisions} revisions of the index.", index.size());
        }
        if self.has_unread() {
            reason += " Cosignatures by ML-DSA-44 keys are not checked here; `lineage verify` checks them.";
        }
        reason += match self.is_given {
            true => " The policy is the one that you gave.",
            false => " The policy came from the operator, so who these witnesses are is the operator's word.",
        };
        let vouched = Vouched { size, by: self.main.by().to_vec(), policy_given: self.is_given };
        claims.vouch(passed, vouched, reason);
    }
}

impl Backing {
    /// Whether a quorum of witnesses has seen any of the log.
    pub fn has_quorum(&self) -> bool {
        self.witnesses.as_ref().is_some_and(|witnesses| witnesses.main.size() > 0)
    }

    /// How many entries the quorum of the reader's own policy has seen.
    pub fn size_by_given_policy(&self) -> u64 {
        self.witnesses.as_ref().filter(|witnesses| witnesses.is_given).map_or(0, |witnesses| witnesses.main.size())
    }

    /// `newest` is the last entry that the claims are about. With `None` they are about the whole checkpoint.
    pub fn claim(&self, claims: &mut Claims, newest: Option<u64>) {
        if !claims.holds(Claim::Logged) {
            return;
        }
        claims.tell_of_origins(&self.continues);
        match &self.witnesses {
            Some(witnesses) => witnesses.claim(claims, newest),
            None => claims.leave(Claim::Witnessed, "No policy names witnesses for this log."),
        }
    }
}
