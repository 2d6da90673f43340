//! What a webhook has yet to send.

use lineage_api::to_json;
use lineage_api::webhooks::{RecordIds, WebhookData, WebhookEvent};
use lineage_proof::log::{Kind, Leaf};
use lineage_proof::record::{Disclosed, Record};
use lineage_proof::value::{Day, Name};

use super::Webhook;
use crate::error::Result;
use crate::ledger::{Book, Snapshot, Stored, now, timestamp, zone};

const DUE_SOON: &str = "case.due_soon";
const OVERDUE: &str = "case.overdue";
/// A case is soon due from this many days before its day.
const SOON_DAYS: u64 = 3;
/// A place in the reviewers' queue is the day due, shifted by this many bits, plus the decision's entry.
const DAY_SHIFT: u32 = 32;

/// One plan reads at most this many leaves, and holds about this many deliveries.
const LEAVES: u64 = 2048;
const DELIVERIES: usize = 100;
/// Entries that give no event are read again, and the place past them is not stored, until there are this many.
const UNSTORED_ENTRIES: u64 = 256;

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Entry(u64),
    /// Of the case at this place in the reviewers' queue.
    Warning {
        event: &'static str,
        place: u64,
    },
}

pub struct Delivery {
    /// The same on every attempt.
    pub id: String,
    pub body: String,
    pub source: Source,
}

pub struct Plan {
    /// In the order of the log. Warnings come last, and only once the log's end is reached.
    pub deliveries: Vec<Delivery>,
    /// The first entry that was not looked at.
    pub next_entry: u64,
}

fn event_of(kind: Kind) -> Option<String> {
    use Kind::*;
    match kind {
        Recorded => event_of(Decision),
        Decision | Reversal | Appeal | Review | Erasure | Message | Assignment | Correction | Retention => {
            Some(format!("{}.logged", kind.name()))
        }
        _ => None,
    }
}

pub fn event_types() -> Vec<String> {
    let logged = (0..=u8::MAX).filter_map(Kind::from_byte).filter_map(event_of);
    let mut types: Vec<String> = logged.chain([DUE_SOON.into(), OVERDUE.into()]).collect();
    types.dedup();
    types
}

/// An effect id that Lineage made is `e`, its entry, `_` and eight hex digits.
fn ids_of(record: &Record) -> RecordIds {
    let effect_id = record.effect_id();
    let random = effect_id.strip_prefix(&format!("e{}_", record.index));
    let is_ours = random.is_some_and(|random| random.len() == 8 && random.bytes().all(|byte| byte.is_ascii_hexdigit()));
    RecordIds { entry: record.index, record: record.digest, effect_id: is_ours.then_some(effect_id) }
}

impl Webhook {
    fn wants(&self, event: &str) -> bool {
        self.events.is_empty() || self.events.iter().any(|wanted| wanted == event)
    }

    /// Whether a plan is worth a lease.
    pub fn has_work_in(&self, plan: &Plan) -> bool {
        !plan.deliveries.is_empty() || plan.next_entry >= self.next_entry + UNSTORED_ENTRIES
    }

    pub fn plan(&self, snapshot: &Snapshot) -> Result<Plan> {
        let mut plan = Plan { deliveries: Vec::new(), next_entry: self.next_entry };
        let book = snapshot.logged_book(&self.domain)?;
        let size = snapshot.checkpoint.size;
        for leaf in snapshot.db.leaves(self.next_entry..size.min(self.next_entry + LEAVES))? {
            if plan.deliveries.len() == DELIVERIES {
                break;
            }
            plan.deliveries.extend(self.delivery_of(&book, &leaf, plan.next_entry)?);
            plan.next_entry += 1;
        }
        // A warning must not overtake the appeal that opened its case.
        if plan.next_entry >= size {
            plan.deliveries.extend(self.warnings(&book)?);
        }
        Ok(plan)
    }

    fn delivery_of(&self, book: &Book, leaf: &Leaf, entry: u64) -> Result<Option<Delivery>> {
        let event = leaf.known_kind().and_then(event_of);
        let Some(event) = event.filter(|event| leaf.domain == self.domain && self.wants(event)) else {
            return Ok(None);
        };
        let Some(Stored { record, .. }) = book.stored(entry)? else { return Ok(None) };
        let decision = match record.concerns().first() {
            Some(Disclosed::Open(target)) => book.effect(target)?,
            _ => None,
        };
        let data = WebhookData {
            domain: self.domain.clone(),
            record: ids_of(&record),
            decision: decision.map(|stored| ids_of(&stored.record)),
            due: None,
        };
        Ok(Some(Delivery {
            // After a restore, the same entry may hold another record.
            id: format!("msg_{entry}_{}", record.digest.short()),
            body: to_json(&WebhookEvent { kind: event, timestamp: record.envelope.logged, data }),
            source: Source::Entry(entry),
        }))
    }

    /// A case that is already overdue is not said to be soon due.
    fn warnings(&self, book: &Book) -> Result<Vec<Delivery>> {
        let date = timestamp(now()).to_zoned_datetime(zone(book.domain())?).date();
        let today = date.to_string().parse::<Day>().map_or(0, |day| day.number().unsigned_abs());
        let start_of = |day: u64| day << DAY_SHIFT;
        let spans = [(OVERDUE, 0..start_of(today)), (DUE_SOON, start_of(today)..start_of(today + SOON_DAYS + 1))];
        let mut deliveries = Vec::new();
        for (event, places) in spans.into_iter().filter(|(event, _)| self.wants(event)) {
            for (place, effect_id) in book.snapshot.db.unwarned(&self.domain, places, &self.id, event, DELIVERIES)? {
                let Some(Stored { record, .. }) = book.effect(&Name::from(effect_id))? else { continue };
                let day = place >> DAY_SHIFT;
                let data = WebhookData {
                    domain: self.domain.clone(),
                    record: ids_of(&record),
                    decision: Some(ids_of(&record)),
                    due: Day::from_number(day as i64).map(|due| due.to_string()),
                };
                deliveries.push(Delivery {
                    id: format!("msg_{}_{}_{}_{day}", record.index, record.digest.short(), event.replace('.', "_")),
                    body: to_json(&WebhookEvent { kind: event.into(), timestamp: now(), data }),
                    source: Source::Warning { event, place },
                });
            }
        }
        Ok(deliveries)
    }
}
