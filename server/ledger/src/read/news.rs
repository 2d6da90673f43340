//! What a stream has yet to send.

use lineage_explain::document::{Item, Options};
use lineage_proof::log::Kind;
use lineage_proof::value::RowKey;
use lineage_rules::engine::{Key, Side};

use super::select::Selection;
use super::{Query, View, decisions};
use crate::auth::Caller;
use crate::error::{Result, bad_request};
use crate::ledger::Snapshot;
use crate::store::{Order, Posting};

/// Up to this many new leaves are read to rule out an erasure, which spares asking about each record of a row.
const SCANNED: u64 = 4_096;

pub struct News {
    pub items: Vec<Item>,
    /// Every entry up to this one has been looked at.
    pub reached: u64,
    pub has_more: bool,
    /// An erasure has taken values from records of the row or the decision. It need not be among the items.
    pub has_erased: bool,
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
    let mut has_erased = false;
    let document = if query.effect_id.is_some() && domain != "global" {
        let view = View::open(snapshot, caller, domain, &query.acting_as)?;
        let (found, sight) = (view.select(&query)?, view.sight());
        let related: Vec<_> = found.items.into_iter().chain(found.related).collect();
        has_erased = related.iter().any(|stored| stored.record.kind() == Kind::Erasure && stored.record.index > after);
        let mut items = related.clone();
        items.retain(|stored| stored.record.index > after && sight.sees(&stored.record));
        // Nothing is shown, so a page that keeps asking is not logged as looking.
        if items.is_empty() {
            return Ok(News { items: Vec::new(), reached: last, has_more: false, has_erased });
        }
        items.sort_by_key(|stored| stored.record.index);
        items.dedup_by_key(|stored| stored.record.index);
        view.shown(&Selection { items, related, ..found })?.document(options)
    } else {
        if let Some(row) = query.row.as_ref().filter(|_| domain != "global") {
            let view = View::open(snapshot, caller, domain, &query.acting_as)?;
            has_erased = was_erased(&view, row, after)?;
            // A document holds the row's state too, which would be logged as read although no event carries it.
            if view.select(&Query { limit: 1, ..query.clone() })?.items.is_empty() {
                return Ok(News { items: Vec::new(), reached: last, has_more: false, has_erased });
            }
        }
        decisions(snapshot, caller, domain, &query, options)?
    };
    let items = document.lineage.into_iter().filter(|item| item.entry_index > after).collect();
    Ok(News { items, reached: document.next.unwrap_or(last), has_more: document.next.is_some(), has_erased })
}

/// Whether an erasure after entry `after` took parts of a record of the row.
fn was_erased(view: &View, row: &RowKey, after: u64) -> Result<bool> {
    let (db, new) = (view.book.snapshot.db, after + 1..view.book.snapshot.checkpoint.size);
    if new.end.saturating_sub(new.start) <= SCANNED
        && db.leaves(new.clone())?.iter().all(|leaf| leaf.known_kind() != Some(Kind::Erasure))
    {
        return Ok(false);
    }
    for entry in db.posted(Posting::Need(&view.book.name, Side::Writers, &Key::Row(view.row(row)?)))? {
        if !db.posted_within(Posting::Erased(entry), new.clone(), Order::Oldest, 1)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
