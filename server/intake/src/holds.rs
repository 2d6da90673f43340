//! Who may place and release a legal hold: whoever may erase.

use lineage_api::{HoldBody, HoldView, ReleaseBody, ReleaseReply};
use lineage_ledger::Ledger;
use lineage_ledger::auth::Caller;
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::read::View;
use lineage_proof::value::{Name, RowKey};
use lineage_rules::engine::check_id;
use lineage_rules::erasure::Scope;
use lineage_rules::review::check_statement;

use super::bodies::name;
use super::people::{eraser, sender_or};

/// `by` names an operator, who has no token.
pub fn add(ledger: &Ledger, caller: &Caller, domain: &str, by: Option<Name>, body: HoldBody) -> Result<HoldView> {
    let (reader, scope) = ledger.read(|snapshot| {
        let view = eraser(snapshot, caller, domain)?;
        let scope = match (name(body.user), body.entity, name(body.id)) {
            (Some(user), None, None) => check_id("`user`", &user).map(|()| Scope::User(user)).map_err(bad_request)?,
            (None, Some(entity), Some(id)) => Scope::Row(view.row(&RowKey::new(entity, id))?),
            _ => return Err(bad_request("give `user`, or `entity` with `id`")),
        };
        Ok((view.reader, scope))
    })?;
    let reason = check_statement("reason", &body.reason).map_err(bad_request)?;
    let (sender, name, held) = (sender_or(by, caller, &reader), Name::new(domain), scope.clone());
    let record = ledger.write(move |batch| batch.hold(&name, &sender, &held, reason))?;
    ledger.read(|snapshot| View { book: snapshot.book(domain)?, reader }.hold(&record, scope))
}

/// The erasures that waited for the hold go on before it answers.
pub fn release(
    ledger: &Ledger,
    caller: &Caller,
    domain: &str,
    by: Option<Name>,
    body: ReleaseBody,
) -> Result<ReleaseReply> {
    let reader = ledger.read(|snapshot| Ok(eraser(snapshot, caller, domain)?.reader))?;
    let reason = body.reason.map(|reason| check_statement("reason", &reason)).transpose().map_err(bad_request)?;
    let (sender, name) = (sender_or(by, caller, &reader), Name::new(domain));
    let record = ledger.write(move |batch| batch.release(&name, &sender, &body.id.0, reason))?;
    Ok(ReleaseReply { effect_id: record.effect_id(), part_count: ledger.resume_erasures(domain)? })
}
