//! Adding a version of a domain: from the command line, or over HTTP by a role that may.

use lineage_api::{RulesBody, RulesReply};
use lineage_ledger::auth::Caller;
use lineage_ledger::error::{Result, bad_request, forbidden};
use lineage_ledger::{Added, Author, Ledger, Snapshot, warnings};
use lineage_rules::domain::{Domain, DomainFile, Problem};
use lineage_rules::review::check_statement;

/// Who a token is, if the version in force lets its role add rules, and whether that role audits.
fn author(snapshot: &Snapshot, caller: &Caller, domain: &str) -> Result<(Author, bool)> {
    let (reader, role) = caller.writer(&caller.book(snapshot, domain)?)?;
    if !role.adds_rules {
        return Err(forbidden(format!("the role {} may not add rules", reader.role)));
    }
    Ok((Author { user: Some(reader.user), role: Some(reader.role), reason: None }, role.audits))
}

fn parse(body: &RulesBody, domain: &str) -> Result<DomainFile, Problem> {
    let bare = |text: &str| text.trim_start_matches('\u{feff}').to_owned();
    let beside = |name: &str| body.files.get(name).map(|text| bare(text)).ok_or("it is not among `files`".to_owned());
    let file = DomainFile::parse_with(&bare(&body.source), &beside)?;
    if file.domain.name != domain {
        return Err(file.locate(Problem::at("/domain", format!("this address is for the domain {domain}"))));
    }
    Ok(file)
}

/// `added` is `None` if nothing was. Breaches name rows, so they are listed only for one who `sees_all`.
pub fn reply(ledger: &Ledger, domain: &Domain, added: Option<Added>, sees_all: bool) -> Result<RulesReply> {
    let breaches = match added {
        Some(_) if sees_all => Some(ledger.breaches(&domain.name)?),
        _ => sees_all.then(Vec::new),
    };
    Ok(RulesReply {
        domain: domain.name.clone(),
        entry_index: added.as_ref().map(|added| added.entry),
        waits_until: added.as_ref().and_then(|added| added.waits_until),
        replaces: added.map(|added| added.replaces).unwrap_or_default(),
        breaches,
        warnings: warnings(domain).map(ToString::to_string).collect(),
    })
}

/// The file is compiled outside the write lock, and only for a caller who may add it.
pub fn add(ledger: &Ledger, caller: Caller, domain: &str, body: &RulesBody) -> Result<RulesReply> {
    ledger.read(|snapshot| author(snapshot, &caller, domain))?;
    let reason = body.reason.as_deref().map(|reason| check_statement("reason", reason));
    let reason = reason.transpose().map_err(bad_request)?;
    let file = parse(body, domain).map_err(bad_request)?;
    let (file, added, audits) = ledger.write(move |batch| {
        let (author, audits) = author(batch, &caller, &file.domain.name)?;
        let added = batch.add_version_by(&file.domain, Author { reason, ..author })?;
        let added = added.map_err(|problem| bad_request(file.locate(problem)))?;
        Ok((file, added, audits))
    })?;
    reply(ledger, &file.domain, added, audits)
}
