//! Who may make a link, appeal, review and erase.

use lineage_core::access::{Confinement, Reader};
use lineage_core::audit::{escape, query, spellings};
use lineage_core::engine::check_id;
use lineage_core::erasure::Scope;
use lineage_core::log::Kind;
use lineage_core::record::Record;
use lineage_core::review::{Outcome, check_statement};
use lineage_core::value::{Name, RowKey, Time};
use lineage_core::verify::Verified;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::bodies::{Id, name};
use super::requests::sender;
use crate::auth::{self, Caller, Guise, Terms};
use crate::error::{Result, bad_request, forbidden, not_found};
use crate::ledger::{Batch, Ledger, Ruling, Sender, Snapshot};
use crate::read::{ErasureReport, Query, View};

const DAY: u64 = 86_400;
const DEFAULT_LIFE: u64 = 30 * DAY;
const MAX_LIFE: u64 = 366 * DAY;

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct LinkBody {
    pub role: String,
    pub user: Id,
    pub entity: Option<String>,
    pub id: Option<Id>,
    pub effect_id: Option<Id>,
    /// In seconds. The default is 30 days.
    pub expires_in: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    pub token: String,
    pub url: String,
    #[schema(value_type = String, format = DateTime)]
    pub expires_at: Time,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct AppealBody {
    pub effect_id: Id,
    pub statement: String,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ReviewBody {
    pub effect_id: Id,
    /// `confirm` or `reject`.
    #[schema(value_type = String)]
    pub outcome: Outcome,
    pub reason: String,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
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

/// The row or the decision that a body names, which the reader must see.
fn named(view: &View, entity: Option<String>, id: Option<Id>, effect_id: Option<Id>) -> Result<Option<Confinement>> {
    match (entity, name(id), name(effect_id)) {
        (None, None, None) => Ok(None),
        (None, None, Some(effect_id)) => view.decision(&effect_id).map(|_| Some(Confinement::Decision(effect_id))),
        (Some(entity), Some(id), None) => {
            let row = spellings(&RowKey::new(entity, id)).into_iter().find(|row| view.sight().sees_row(row));
            row.map(|row| Some(Confinement::Row(row))).ok_or_else(|| not_found("row not found"))
        }
        _ => Err(bad_request("give `entity` with `id`, or `effectId`")),
    }
}

/// A link for the caller's own reader ends no later than the caller's token.
pub fn link(batch: &Batch, caller: &Caller, domain: &str, public_url: &str, body: LinkBody) -> Result<Link> {
    let book = caller.book(batch, domain)?;
    let ((own, role), reader) = (caller.writer(&book)?, Reader::new(&body.role, &body.user.0));
    if reader != own && !role.acts_for.contains(&reader.role) {
        return Err(forbidden(format!("the role {} does not act for {:?}", own.role, reader.role)));
    }
    let life = Some(body.expires_in.unwrap_or(DEFAULT_LIFE)).filter(|life| (1..=MAX_LIFE).contains(life));
    let life = life.ok_or_else(|| bad_request(format!("`expiresIn` must be from 1 to {MAX_LIFE} seconds")))?;
    let end = batch.now.plus_seconds(life.into()).map_err(bad_request)?;
    let expires_at =
        caller.terms().and_then(|terms| terms.expires).filter(|_| reader == own).map_or(end, |own| own.min(end));
    let mut view = View { book, reader };
    view.reader.within = named(&view, body.entity, body.id, body.effect_id)?;
    let (path, pairs) = match &view.reader.within {
        Some(Confinement::Row(row)) => (
            format!("/d/{domain}/{}/{}", escape(&row.entity), escape(&row.id)),
            vec![("entity", row.entity.to_string()), ("id", row.id.to_string())],
        ),
        Some(Confinement::Decision(id)) => (format!("/e/{domain}/{}", escape(id)), vec![("effectId", id.to_string())]),
        None => ("/".into(), Vec::new()),
    };
    let receipt = if pairs.is_empty() { None } else { latest(&view, &query(pairs))? };
    let Reader { role, user, within } = view.reader;
    let terms = Terms { domains: vec![domain.into()], role, user, link: true, within, ..Terms::default() };
    let token = auth::issue(batch, Terms { expires: Some(expires_at), ..terms })?;
    let pinned = [("token", token.clone()), ("key", batch.key().to_string())];
    let fragment = query(pinned.into_iter().chain(receipt.map(|record| ("receipt", record.digest.to_string()))));
    Ok(Link { url: format!("{public_url}{path}#{fragment}"), token, expires_at })
}

/// The newest record of the page that `subject` asks for.
fn latest(view: &View, subject: &str) -> Result<Option<Verified<Record>>> {
    let page = view.select(&Query::parse(&format!("{subject}&order=newest&limit=1"))?)?;
    let related =
        page.related.into_iter().filter(|stored| page.subject.is_none() && stored.record.kind() != Kind::Erasure);
    Ok(page.items.into_iter().chain(related).map(|stored| stored.record).max_by_key(|record| record.index))
}

/// The caller in their own name. Under `demo`, a visitor acts as the demo's user of the role in `as`.
fn in_person<'a>(snapshot: &'a Snapshot, caller: &Caller, domain: &str, guise: &Guise) -> Result<View<'a>> {
    let view = View::open(snapshot, caller, domain, guise)?;
    let own = Guise { role: guise.role.clone().filter(|_| caller.terms().is_none()), viewer: None };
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
    guise: &Guise,
    body: AppealBody,
) -> Result<(Verified<Record>, Reader)> {
    let view = in_person(batch, caller, domain, guise)?;
    let statement = check_statement("statement", &body.statement).map_err(bad_request)?;
    view.decision(&body.effect_id.0)?;
    let reader = view.reader;
    Ok((batch.appeal(domain, &sender(&reader), &body.effect_id.0, statement)?, reader))
}

pub fn ruling(
    snapshot: &Snapshot,
    caller: &Caller,
    domain: &str,
    guise: &Guise,
    body: ReviewBody,
) -> Result<(Ruling, Reader)> {
    let view = in_person(snapshot, caller, domain, guise)?;
    if caller.terms().is_some() {
        caller.writer(&view.book)?;
    }
    let reason = check_statement("reason", &body.reason).map_err(bad_request)?;
    view.decision(&body.effect_id.0)?;
    Ok((Ruling { sender: sender(&view.reader), target: body.effect_id.0, outcome: body.outcome, reason }, view.reader))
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
        let view = View::open(snapshot, caller, domain, &Guise::default())?;
        if !matches!(caller, Caller::Operator) && !caller.writer(&view.book)?.1.erases {
            return Err(forbidden(format!("the role {} may not erase", view.reader.role)));
        }
        let scope = match (name(body.user), named(&view, body.entity, body.id, body.effect_id)?) {
            (Some(user), None) => check_id("`user`", &user).map(|()| Scope::User(user)).map_err(bad_request)?,
            (None, Some(Confinement::Row(row))) => Scope::Row(row),
            (None, Some(Confinement::Decision(effect_id))) => Scope::Decision(effect_id),
            _ => return Err(bad_request("give one of: `user`; `entity` with `id`; `effectId`")),
        };
        Ok((view.reader, scope))
    })?;
    let reason = check_statement("reason", &body.reason).map_err(bad_request)?;
    let sender = caller.terms().map_or(Sender { user: by, ..Sender::default() }, |_| sender(&reader));
    let (erasure, record) = match body.dry_run {
        true => (ledger.read(|snapshot| snapshot.book(domain)?.plan_erasure(&scope))?, None),
        false => ledger.erase(domain, &scope, &sender, reason)?,
    };
    let report = ledger.read(|snapshot| {
        Ok(View { book: snapshot.book(domain)?, reader }.erasure_report(&erasure, record.as_deref(), body.dry_run))
    })?;
    Ok((report, record))
}
