//! What anyone may read in World's shapes: the head, worlds, entries and commit receipts.

use lineage_api::world::{CommitReceipt, CommitState};
use lineage_audit::commit::Commit;
use lineage_proof::log::{Digest, Entry, World};

use crate::error::{Result, bad_request, not_found};
use crate::ledger::Snapshot;
use crate::store::Posting;

pub fn head(snapshot: &Snapshot) -> Result<Digest> {
    snapshot.head(snapshot.checkpoint.size)?.ok_or_else(|| not_found("no world head has been selected yet"))
}

pub fn world(snapshot: &Snapshot, reference: Digest) -> Result<World> {
    let found = snapshot.first_with(Posting::World(reference))?.map(|index| snapshot.shape(index)).transpose()?;
    found.flatten().map(|(_, world)| world).ok_or_else(|| not_found("world not found"))
}

pub fn range(snapshot: &Snapshot, from: u64, limit: u64) -> Result<Vec<Entry>> {
    Ok(snapshot.shapes(from, limit)?.into_iter().map(|(entry, _)| entry).collect())
}

pub fn entry(snapshot: &Snapshot, index: u64) -> Result<Entry> {
    range(snapshot, index, 1)?.pop().ok_or_else(|| not_found("log entry not found"))
}

pub fn receipt(snapshot: &Snapshot, id: &str) -> Result<CommitReceipt> {
    if !Commit::is_receipt_id(id) {
        return Err(bad_request("receipt id must be rest:<id>"));
    }
    let (state, result_ref) = match snapshot.db.receipt(id)? {
        Some(index) => (CommitState::Resolved, snapshot.head(index + 1)?),
        None => (CommitState::NotStarted, None),
    };
    Ok(CommitReceipt { invocation_id: id.into(), state, result_ref })
}
