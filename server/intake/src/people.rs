//! Who may appeal, review and erase.

use lineage_api::{AppealBody, ReviewBody};
use lineage_ledger::auth::{ActingAs, Caller};
use lineage_ledger::error::{Result, bad_request, forbidden};
use lineage_ledger::read::{ErasureReport, View};
use lineage_ledger::{Batch, Erased, Ledger, Ruling, Sender, Snapshot};
use lineage_proof::record::Record;
use lineage_proof::value::Name;
use lineage_proof::verify::Verified;
use lineage_rules::access::{Confinement, Reader};
use lineage_rules::engine::check_id;
use lineage_rules::erasure::Scope;
use lineage_rules::review::{Outcome, check_statement};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::bodies::{Id, name};
use super::links::named;
use super::requests::sender;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct EraseBody {
    pub reason: String,
    pub user: Option<Id>,
    pub entity: Option<String>,
    pub id: Option<Id>,
    pub effect_id: Option<Id>,
    #[serde(default)]
    pub dry_run: bool,
}

/// The caller in their own name. Under `demo`, a visitor acts as the demo's user of the role in `as`.
pub(super) fn in_person<'a>(
    snapshot: &'a Snapshot,
    caller: &Caller,
    domain: &str,
    acting_as: &ActingAs,
) -> Result<View<'a>> {
    let view = View::open(snapshot, caller, domain, acting_as)?;
    let own = ActingAs { role: acting_as.role.clone().filter(|_| caller.terms().is_none()), viewer: None };
    if view.reader != caller.reader(&view.book, &own)? {
        return Err(forbidden("nobody appeals or reviews in another's name"));
    }
    Ok(view)
}

/// Gives the appeal, and the reader as whom it is answered.
pub fn appeal(
    batch: &mut Batch,
    caller: &Caller,
    domain: &str,
    acting_as: &ActingAs,
    body: AppealBody,
) -> Result<(Verified<Record>, Reader)> {
    let view = in_person(batch, caller, domain, acting_as)?;
    let statement = check_statement("statement", &body.statement).map_err(bad_request)?;
    let target = body.effect_id.0;
    let (sender, reader) = match body.lodged_for.filter(|person| person.user.0 != view.reader.user) {
        Some(person) => lodging(view, caller, Reader::new(person.role, person.user.0), &target)?,
        None => view.decision(&target).map(|_| (sender(&view.reader), view.reader.clone()))?,
    };
    Ok((batch.appeal(domain, &sender, &target, statement)?, reader))
}

/// The sender of an appeal in `person`'s name, and the reader as whom it is answered.
fn lodging(view: View, caller: &Caller, person: Reader, target: &Name) -> Result<(Sender, Reader)> {
    refuse_link(&view, caller)?;
    let own = view.reader.clone();
    let role = view.book.domain().role(&own.role);
    let acts_for_them = role.is_some_and(|role| role.acts_for.contains(&person.role));
    if !acts_for_them && !role.is_some_and(|role| role.reviews) {
        return Err(forbidden(format!("the role {} neither reviews nor acts for {:?}", own.role, person.role)));
    }
    let theirs = View { book: view.book.clone(), reader: person.clone() };
    if acts_for_them {
        theirs.decision(target)?;
    } else if !theirs.sight().sees(&view.decision(target)?.record) {
        let Reader { role, user, .. } = person;
        return Err(bad_request(format!("the user {user:?} does not see this decision in the role {role:?}")));
    }
    let sender = Sender { caller: Some((own.user.clone(), own.role.clone())), ..sender(&person) };
    Ok((sender, if acts_for_them { person } else { own }))
}

/// The demo's visitor has no token, and may do what a token of their role could.
pub(super) fn refuse_link(view: &View, caller: &Caller) -> Result<()> {
    caller.terms().map_or(Ok(()), |_| caller.writer(&view.book).map(drop))
}

pub fn ruling(
    snapshot: &Snapshot,
    caller: &Caller,
    domain: &str,
    acting_as: &ActingAs,
    body: ReviewBody,
) -> Result<(Ruling, Reader)> {
    let view = in_person(snapshot, caller, domain, acting_as)?;
    refuse_link(&view, caller)?;
    if body.outcome == Outcome::Reject && (body.overturn || body.correction.is_some()) {
        return Err(bad_request("`overturn` and `correction` go with the outcome `confirm`"));
    }
    let reason = check_statement("reason", &body.reason).map_err(bad_request)?;
    view.decision(&body.effect_id.0)?;
    let ruling = Ruling {
        sender: sender(&view.reader),
        target: body.effect_id.0,
        outcome: body.outcome,
        reason,
        overturns: body.overturn,
        correction: name(body.correction),
    };
    Ok((ruling, view.reader))
}

/// The operator's view, or that of a token whose role erases.
pub(super) fn eraser<'a>(snapshot: &'a Snapshot, caller: &Caller, domain: &str) -> Result<View<'a>> {
    let view = View::open(snapshot, caller, domain, &ActingAs::default())?;
    if !matches!(caller, Caller::Operator) && !caller.writer(&view.book)?.1.erases {
        return Err(forbidden(format!("the role {} may not erase", view.reader.role)));
    }
    Ok(view)
}

/// `by` names an operator, who has no token.
pub(super) fn sender_or(by: Option<Name>, caller: &Caller, reader: &Reader) -> Sender {
    caller.terms().map_or(Sender { user: by, ..Sender::default() }, |_| sender(reader))
}

/// Gives the report, and the record if one was logged. `by` names an operator, who has no token.
pub fn erase(
    ledger: &Ledger,
    caller: &Caller,
    domain: &str,
    by: Option<Name>,
    body: EraseBody,
) -> Result<(ErasureReport, Option<Verified<Record>>)> {
    let (reader, scope) = ledger.read(|snapshot| {
        let view = eraser(snapshot, caller, domain)?;
        let scope = match (name(body.user), named(&view, body.entity, body.id, body.effect_id)?) {
            (Some(user), None) => check_id("`user`", &user).map(|()| Scope::User(user)).map_err(bad_request)?,
            (None, Some(Confinement::Row(row))) => Scope::Row(row),
            (None, Some(Confinement::Decision(effect_id))) => Scope::Decision(effect_id),
            _ => return Err(bad_request("give one of: `user`; `entity` with `id`; `effectId`")),
        };
        Ok((view.reader, scope))
    })?;
    let reason = check_statement("reason", &body.reason).map_err(bad_request)?;
    let sender = sender_or(by, caller, &reader);
    let Erased { erasure, waiting, record, is_journal_clean } = match body.dry_run {
        true => {
            let (erasure, waiting) =
                ledger.read(|snapshot| snapshot.book(domain)?.plan_within_limits(&scope, snapshot.log_time()?))?;
            Erased { erasure, waiting, record: None, is_journal_clean: None }
        }
        false => ledger.erase(domain, &scope, &sender, reason)?,
    };
    let report = ledger.read(|snapshot| {
        let view = View { book: snapshot.book(domain)?, reader };
        view.erasure_report(&erasure, &waiting, record.as_deref(), body.dry_run)
    })?;
    Ok((ErasureReport { journal_clean: is_journal_clean, ..report }, record))
}
