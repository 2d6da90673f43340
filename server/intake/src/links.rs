//! Links: tokens that read one row or decision, or all that one person sees.

use lineage_api::parameter::{EFFECT_ID, ENTITY, ID};
use lineage_api::{PagePath, query};
use lineage_ledger::auth::{self, Caller, Terms};
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::read::{Query, View};
use lineage_ledger::{Batch, now};
use lineage_proof::log::Kind;
use lineage_proof::record::Record;
use lineage_proof::value::{RowKey, Time};
use lineage_proof::verify::Verified;
use lineage_rules::access::{Confinement, Reader};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::bodies::{Id, name};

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
    /// In seconds. The default is 30 days, or longer while a case that the link reaches is open.
    pub expires_in: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Link)]
#[serde(rename_all = "camelCase")]
pub struct LinkReply {
    pub token: String,
    pub url: String,
    pub expires_at: Time,
}

/// The row or the decision that a body names, which the reader must see.
pub(super) fn named(
    view: &View,
    entity: Option<String>,
    id: Option<Id>,
    effect_id: Option<Id>,
) -> Result<Option<Confinement>> {
    match (entity, name(id), name(effect_id)) {
        (None, None, None) => Ok(None),
        (None, None, Some(effect_id)) => view.decision(&effect_id).map(|_| Some(Confinement::Decision(effect_id))),
        (Some(entity), Some(id), None) => view.row(&RowKey::new(entity, id)).map(|row| Some(Confinement::Row(row))),
        _ => Err(bad_request("give `entity` with `id`, or `effectId`")),
    }
}

/// A link for the caller's own reader ends no later than the caller's token.
pub fn link(batch: &mut Batch, caller: &Caller, domain: &str, public_url: &str, body: LinkBody) -> Result<LinkReply> {
    let book = caller.book(batch, domain)?;
    let (writer, reader) = (caller.writer(&book)?, Reader::new(&body.role, &body.user.0));
    auth::check_acts_for(&writer, &reader)?;
    let life = Some(body.expires_in.unwrap_or(DEFAULT_LIFE)).filter(|life| (1..=MAX_LIFE).contains(life));
    let life = life.ok_or_else(|| bad_request(format!("`expiresIn` must be from 1 to {MAX_LIFE} seconds")))?;
    let end = now().plus_seconds(life.into()).map_err(bad_request)?;
    let own_end = caller.terms().and_then(|terms| terms.expires).filter(|_| reader == writer.0);
    let expires_at = own_end.map_or(end, |own| own.min(end));
    let mut view = View { book, reader };
    view.reader.within = named(&view, body.entity, body.id, body.effect_id)?;
    let (page, pairs) = match &view.reader.within {
        Some(Confinement::Row(RowKey { entity, id })) => {
            (PagePath::Row { domain, entity, id }, vec![ENTITY.is(entity), ID.is(id)])
        }
        Some(Confinement::Decision(effect_id)) => {
            (PagePath::Decision { domain, effect_id }, vec![EFFECT_ID.is(effect_id)])
        }
        None => (PagePath::Home, Vec::new()),
    };
    let path = page.to_string();
    let receipt = if pairs.is_empty() { None } else { latest(&view, &query(pairs))? };
    let Reader { role, user, within } = view.reader;
    let terms = Terms { domains: vec![domain.into()], role, user, link: true, within, ..Terms::default() };
    let terms = Terms { expires: Some(expires_at), issuer: caller.terms().map(|terms| terms.digest), ..terms };
    let terms = Terms { outlasts_cases: body.expires_in.is_none() && own_end.is_none(), ..terms };
    let expires_at = terms.end(batch)?.unwrap_or(expires_at);
    let token = auth::issue(batch, terms)?;
    let pinned = [("token", token.clone()), ("key", batch.key().to_string())];
    // Apart from the key, which a reader of release 0.1.0 could not read with it.
    let next = batch.full_key()?.next().map(|next| ("next", next.to_string()));
    let fragment =
        query(pinned.into_iter().chain(next).chain(receipt.map(|record| ("receipt", record.digest.to_string()))));
    Ok(LinkReply { url: format!("{public_url}{path}#{fragment}"), token, expires_at })
}

/// The newest record of the page that `subject` asks for.
fn latest(view: &View, subject: &str) -> Result<Option<Verified<Record>>> {
    let page = view.select(&Query::parse(&format!("{subject}&order=newest&limit=1"))?)?;
    let related =
        page.related.into_iter().filter(|stored| page.subject.is_none() && stored.record.kind() != Kind::Erasure);
    Ok(page.items.into_iter().chain(related).map(|stored| stored.record).max_by_key(|record| record.index))
}
