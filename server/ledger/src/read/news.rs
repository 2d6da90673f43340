//! What a stream has yet to send.

use lineage_explain::document::{Item, Options};

use super::select::Selection;
use super::{Query, View, decisions};
use crate::auth::Caller;
use crate::error::{Result, bad_request};
use crate::ledger::Snapshot;
use crate::store::Order;

pub struct News {
    pub items: Vec<Item>,
    /// Every entry up to this one has been looked at.
    pub reached: u64,
    pub has_more: bool,
}

/// The next items after entry `after`; with none, after the log's last. For one decision, those that concern it.
pub fn news(
    snapshot: &Snapshot,
    caller: &Caller,
    domain: &str,
    query: &Query,
    after: Option<u64>,
    options: Options,
) -> Result<News> {
    let last = snapshot.checkpoint.size.saturating_sub(1);
    let after = after.unwrap_or(last);
    // As after a restore. To wait for that entry would skip all before it.
    if after > last {
        return Err(bad_request(format!("this log ends at entry {last}, so a stream cannot resume after {after}")));
    }
    let query = Query { after: Some(after), order: Order::Oldest, ..query.clone() };
    let document = if query.effect_id.is_some() && domain != "global" {
        let view = View::open(snapshot, caller, domain, &query.acting_as)?;
        let (found, sight) = (view.select(&query)?, view.sight());
        let related: Vec<_> = found.items.into_iter().chain(found.related).collect();
        let mut items = related.clone();
        items.retain(|stored| stored.record.index > after && sight.sees(&stored.record));
        items.sort_by_key(|stored| stored.record.index);
        items.dedup_by_key(|stored| stored.record.index);
        view.shown(&Selection { items, related, ..found })?.document(options)
    } else {
        decisions(snapshot, caller, domain, &query, options)?
    };
    let items = document.lineage.into_iter().filter(|item| item.entry_index > after).collect();
    Ok(News { items, reached: document.next.unwrap_or(last), has_more: document.next.is_some() })
}
