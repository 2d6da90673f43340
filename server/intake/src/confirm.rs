//! Logging a check that was made outside the log.

use lineage_audit::walk::{OutsideCheck, Via};
use lineage_ledger::auth::{Caller, no_token};
use lineage_ledger::error::{Result, bad_request, forbidden, not_found};
use lineage_ledger::store::Posting;
use lineage_ledger::{Batch, Stored};
use lineage_proof::log::Digest;
use lineage_proof::record::Record;
use lineage_proof::value::{Name, Set};
use lineage_proof::verify::Verified;

/// The domain of the record, entry or world that a ref names; empty if it belongs to a World commit.
fn domain_of(batch: &Batch, hash: Digest) -> Result<Option<Name>> {
    for posting in [Posting::Record(hash), Posting::EntryHash(hash), Posting::World(hash)] {
        if let Some(index) = batch.first_with(posting)? {
            return Ok(Some(batch.db.entry(index)?.leaf.domain));
        }
    }
    Ok(batch.db.object(hash)?.map(|_| Name::default()))
}

/// The record in which the same sender logged the same check.
fn logged_before(batch: &Batch, finding: &OutsideCheck, user: &Name, role: &Name) -> Result<Option<Verified<Record>>> {
    /// A retry follows soon after its first try, so only this many of a ref's newest checks are read.
    const NEWEST: usize = 100;
    let sealed = Some(OutsideCheck { once: false, ..finding.clone() });
    for (entry, _) in batch.db.references(finding.reference, Via::Confirmation, (u64::MAX, None), NEWEST)? {
        let record = Stored::open(batch.db.entry(entry)?)?.record;
        let is_own = record.proposer().is(user) && record.envelope.role.as_ref() == Some(role);
        if is_own && OutsideCheck::of(&record) == sealed {
            return Ok(Some(record));
        }
    }
    Ok(None)
}

/// By an admin, or by an auditor of the record's domain.
pub fn confirm(batch: &mut Batch, caller: &Caller, finding: &OutsideCheck) -> Result<Verified<Record>> {
    let terms = if matches!(caller, Caller::Operator) { None } else { Some(caller.terms().ok_or_else(no_token)?) };
    let auditor = terms.filter(|terms| !terms.admin);
    let audits = |domain: &Name| {
        caller.book(batch, domain).and_then(|book| caller.writer(&book)).is_ok_and(|(_, role)| role.audits)
    };
    if auditor.is_some_and(|terms| !terms.domains.iter().any(audits)) {
        return Err(forbidden("only an admin, or an auditor of the record's domain, may confirm it"));
    }
    finding.check().map_err(bad_request)?;
    let domain = domain_of(batch, finding.reference)?.filter(|domain| auditor.is_none() || audits(domain));
    let domain = domain.ok_or_else(|| not_found("ref names no object, entry or world that you may confirm"))?;
    let role =
        auditor.map_or(Name::new(if terms.is_some() { "admin" } else { "operator" }), |terms| terms.role.clone());
    let user = terms.map(|terms| terms.user.clone()).filter(|user| !user.is_empty()).unwrap_or(role.clone());
    if finding.once
        && let Some(earlier) = logged_before(batch, finding, &user, &role)?
    {
        return Ok(earlier);
    }
    batch.append(finding.draft(domain, user, role, batch.now), Set::default())
}
