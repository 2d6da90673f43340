//! After a fault: a file that shows it to someone who trusts neither the monitor nor the server.

use lineage_api::parameter::{EFFECT_ID, ENTITY, FORMAT, ID};
use lineage_api::to_json;
use lineage_proof::log::{Checkpoint, LogKey, merkle};
use lineage_proof::record::evidence::Evidence;
use lineage_proof::verify::{Claim, Fault};

use super::Monitor;
use crate::inspect::{FaultFile, Fork};
use crate::{Inspection, TileHost, Transport, Trust, escape, query};

/// A record may join thousands of rows. The whole domain's file covers the rest.
const ROWS_TRIED: usize = 4;
/// A server keeps one checkpoint for each witness.
const COSIGNED_TRIED: usize = 32;

pub enum FaultProof {
    /// Two checkpoints that cannot both be true. It holds nobody's data.
    Fork(Vec<u8>),
    /// A statement by the log's key that breaks the commitment which the monitor was given.
    Succession(Vec<u8>),
    /// An evidence file that fails, though the log's key sealed it: of one decision, one row, or the whole domain.
    Evidence(Vec<u8>),
    /// Only the monitor's word: it found nothing signed that shows the fault.
    Unproved(Vec<u8>),
}

/// With what the later tree holds in place of the earlier one, if it is the larger.
async fn fork(host: &TileHost<'_, impl Transport>, earlier: &str, later: &str) -> Option<Fork> {
    let (old, new) = (Checkpoint::parse(earlier).ok()?.size, Checkpoint::parse(later).ok()?.size);
    let mut fork = Fork::of(earlier, later);
    if 0 < old && old < new {
        let spans = merkle::consistency_path(old, new).into_iter().chain(std::iter::once(0..old));
        fork.proof = host.roots(new, spans.collect()).await.ok()?;
        fork.root = fork.proof.pop();
    }
    Some(fork)
}

impl Monitor {
    /// For the fault that [`Self::check`] has just given. It tries the proofs that tell least first.
    pub async fn prove(&self, transport: &impl Transport, fault: &Fault) -> FaultProof {
        let key = self.trust.key.as_ref().map(ToString::to_string).unwrap_or_default();
        let mut file = FaultFile::new(self.domain.clone(), key, fault.clone());
        let (passed, offered) = (&self.passed, &self.offered);
        let main = (TileHost::of_server(transport), &passed.main, &offered.main);
        let index = (TileHost::of_index(transport), &passed.index, &offered.index);
        for (host, earlier, later) in [main, index] {
            let Some(later) = later else { continue };
            // What a witness cosigned bears the log's signature too.
            let cosigned = offered.cosigned.iter().filter(|note| note.lines().next() == later.lines().next());
            for earlier in earlier.iter().chain(cosigned.take(COSIGNED_TRIED)) {
                file.fork = fork(&host, earlier, later).await;
                if file.confirm(&self.trust).is_some() {
                    return FaultProof::Fork(to_json(&file).into());
                }
            }
        }
        // What the log has stated of its key needs no tiles, and in a first round no earlier checkpoint.
        file.fork = offered.main.as_ref().map(|later| Fork::of(passed.main.as_ref().unwrap_or(later), later));
        if file.confirm(&self.trust).is_some() {
            return FaultProof::Fork(to_json(&file).into());
        } else if file.confirm_by_commitment(&self.trust).is_some() {
            return FaultProof::Succession(to_json(&file).into());
        }
        // No record shows that a cosignature is lacking.
        if fault.claim != Claim::Witnessed
            && let Some(evidence) = self.failing_evidence(transport, fault).await
        {
            return FaultProof::Evidence(evidence);
        }
        FaultProof::Unproved(to_json(&file).into())
    }

    async fn failing_evidence(&self, transport: &impl Transport, fault: &Fault) -> Option<Vec<u8>> {
        let mut questions = Vec::new();
        if let Some(record) = &self.at_fault {
            questions.extend(record.kind().is_decision().then(|| vec![EFFECT_ID.is(record.effect_id())]));
            let rows = record.links().take(ROWS_TRIED);
            questions.extend(rows.map(|link| vec![ENTITY.is(&link.row.entity), ID.is(&link.row.id)]));
        }
        questions.push(Vec::new());
        let trust = Trust { key: self.trust.key.clone(), ..Trust::default() };
        let inspection = Inspection { trust, ..Inspection::default() };
        for question in questions {
            let is_whole = question.is_empty();
            let question = query(question.into_iter().chain([FORMAT.is("evidence")]));
            let path = format!("/api/document/{}/decisions?{question}", escape(&self.domain));
            let Ok(file) = transport.get(&path).await else { continue };
            // Anyone can make a file fail by changing it, so it counts only under the log's own seal.
            if !self.trust.key.as_ref().is_some_and(|key| is_sealed_by(&file, key)) {
                continue;
            }
            let found = inspection.evidence(&file, |_, _| {}).ok().and_then(|section| section.claims.fault());
            if found.is_some_and(|found| is_whole || found.claim == fault.claim) {
                return Some(file);
            }
        }
        None
    }
}

fn is_sealed_by(file: &[u8], key: &LogKey) -> bool {
    Evidence::read(file).is_ok_and(|file| key.all().any(|own| *own == file.key))
}
