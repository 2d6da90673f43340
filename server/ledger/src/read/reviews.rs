//! The reviewers' queue, where one decision's review stands, and the files that came with its messages.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lineage_api::parameter::ASSIGNED;
use lineage_explain::document::{Document, Options, ReviewView};
use lineage_proof::record::{Disclosed, Record, Tag};
use lineage_proof::value::{Name, Value};
use lineage_proof::verify::Verified;
use lineage_rules::access::Sight;

use super::dry_run::After;
use super::select::{PAGE_WEIGHT, Selection};
use super::{Query, View};
use crate::error::{Result, forbidden, internal, not_found};
use crate::ledger::Stored;
use crate::store::Roster;

const PAGE: usize = 256;

impl View<'_> {
    fn selection(&self, mut items: Vec<Stored>, next: Option<u64>) -> Result<Selection> {
        let size = self.book.snapshot.checkpoint.size;
        items.sort_by_key(|stored| stored.record.index);
        Ok(Selection { subject: None, related: self.related(&items, &self.sight(), size)?, items, next, size })
    }

    /// The open appeals and referrals that the reader sees and that are due soonest. `next` is a place in the queue.
    pub fn waiting(&self, query: &Query) -> Result<Selection> {
        let (sight, role) = (self.sight(), self.book.domain().role(&self.reader.role));
        if !sight.audits() && !role.is_some_and(|role| role.reviews) {
            return Err(forbidden(format!("the role {} does not review", self.reader.role)));
        }
        let (mut after, mut items, mut last) = (query.number("after")?.unwrap_or(0), Vec::new(), None);
        let own = Roster::AssignedTo(&self.reader.user);
        let choices = [
            ("me", (own, None)),
            ("nobody", (Roster::Open, Some(Roster::Claimed))),
            ("others", (Roster::Claimed, Some(own))),
        ];
        let (roster, except) = query.choice(ASSIGNED, &choices)?.unwrap_or((Roster::Open, None));
        let mut weight = 0;
        loop {
            let page = self.book.snapshot.db.listed(&self.book.name, roster, except, after, PAGE)?;
            if page.is_empty() {
                return self.selection(items, None);
            }
            for (place, effect_id) in page {
                after = place;
                match self.book.effect(&effect_id.into())?.filter(|stored| sight.sees(&stored.record)) {
                    Some(stored)
                        if items.len() == query.limit || (weight > 0 && weight + stored.weight() > PAGE_WEIGHT) =>
                    {
                        return self.selection(items, last);
                    }
                    Some(stored) => {
                        weight += stored.weight();
                        items.push(stored);
                        last = Some(place);
                    }
                    None => {}
                }
            }
        }
    }

    pub fn queue(&self, query: &Query, options: Options) -> Result<Document> {
        Ok(self.shown(&self.waiting(query)?)?.document(options).soonest_due_first())
    }

    /// The name and the bytes of a message's attachment, for a reader who is shown that attachment.
    pub fn attachment(&self, message_id: &Name, position: usize) -> Result<(Name, Vec<u8>)> {
        let missing = || not_found("attachment not found");
        let message = self.decision(message_id).map_err(|error| if error.is_refusal() { missing() } else { error })?;
        let message = self.sight().masked(&message.record);
        let attachment = match message.attachments().nth(position) {
            Some(Disclosed::Open(attachment)) => attachment,
            Some(Disclosed::Erased) => return Err(not_found("this attachment was erased")),
            _ => return Err(missing()),
        };
        let file = self.book.effect(attachment.file)?.ok_or_else(missing)?;
        let Disclosed::Open(content) = file.record.part(Tag::Content).decode(Value::as_text) else {
            return Err(missing());
        };
        Ok((attachment.name.clone(), BASE64_STANDARD.decode(content.as_bytes()).map_err(internal)?))
    }

    /// `unlogged` are the records of a dry run.
    pub fn review(
        &self,
        effect_id: &Name,
        unlogged: &[Verified<Record>],
        options: Options,
    ) -> Result<Option<ReviewView>> {
        let mut shown = self.shown(&self.selection(vec![self.decision(effect_id)?], None)?)?;
        for record in unlogged {
            // A decision that passes may add the only row through which the reviewer sees it.
            let after = After::new(&self.book, record);
            let sight = Sight::new(self.book.versions, &after, &self.reader);
            shown.related.extend(sight.sees(record).then(|| sight.masked(record)));
        }
        Ok(shown.document(options).lineage.pop().and_then(|item| item.review))
    }
}
