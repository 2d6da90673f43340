//! Webhooks. Their events are read from the log, so no write does anything for them and none can be lost.
//!
//! Each webhook keeps its place in the log. A server takes a lease on it, delivers for a moment, and stores the new place.

mod events;

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
pub use events::{Delivery, Plan, Source, event_types};
use hmac::{Hmac, KeyInit, Mac};
use lineage_api::to_json;
use lineage_api::webhooks::{WebhookBody, WebhookChange, WebhookView};
use lineage_proof::value::{Name, Time};
use lineage_rules::language::suggest;
use serde::{Deserialize, Serialize};

use crate::error::{Result, bad_request, internal, not_found};
use crate::ledger::{Batch, Snapshot, now, random};

const MAX_WEBHOOKS: usize = 32;
const SECRET_PREFIX: &str = "whsec_";
/// Longer than a server's turn with its last attempt, and than the servers' clocks differ.
const LEASE_SECONDS: u64 = 20;
const MAX_BACK_OFF_SECONDS: u64 = 3600;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Webhook {
    pub id: String,
    pub domain: Name,
    pub url: String,
    secret: String,
    /// Empty for all.
    events: Vec<String>,
    next_entry: u64,
    failures: u32,
    last_error: Option<String>,
    retry_at: Option<Time>,
    lease: Option<Lease>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Lease {
    id: String,
    until: Time,
}

/// How one turn of deliveries went.
pub struct Progress {
    /// What the receiver accepted, in order.
    pub delivered: Vec<Source>,
    /// Every event before this entry is among those, or was delivered earlier.
    pub next_entry: u64,
    pub failure: Option<String>,
}

fn new_secret() -> Result<String> {
    Ok(format!("{SECRET_PREFIX}{}", BASE64.encode(random::<32>()?)))
}

fn in_seconds(seconds: u64) -> Result<Time> {
    now().plus_seconds(seconds.into()).map_err(internal)
}

/// 1, 2, 4 … seconds.
fn back_off(failures: u32) -> u64 {
    2u64.saturating_pow(failures.saturating_sub(1)).min(MAX_BACK_OFF_SECONDS)
}

impl Webhook {
    pub fn all(snapshot: &Snapshot) -> Result<Vec<Self>> {
        snapshot.db.webhooks()?.iter().map(|state| serde_json::from_str(state).map_err(internal)).collect()
    }

    fn find(snapshot: &Snapshot, id: &str) -> Result<Option<Self>> {
        snapshot.db.webhook(id)?.map(|state| serde_json::from_str(&state).map_err(internal)).transpose()
    }

    fn named(snapshot: &Snapshot, id: &str) -> Result<Self> {
        Self::find(snapshot, id)?.ok_or_else(|| not_found("there is no such webhook"))
    }

    fn save(&self, batch: &Batch) -> Result<()> {
        batch.db.put_webhook(&self.id, &to_json(self))
    }

    /// It hears of what is logged from now on. The caller has checked the address.
    pub fn add(batch: &Batch, WebhookBody { domain, url, events }: WebhookBody) -> Result<WebhookView> {
        batch.logged_book(&domain).map_err(|_| not_found(format!("there is no domain {:?}", domain.as_str())))?;
        let known = event_types();
        if let Some(unknown) = events.iter().find(|event| !known.contains(event)) {
            let advice = suggest(unknown, known.iter().map(String::as_str)).unwrap_or_default();
            return Err(bad_request(format!("there is no event {unknown:?} ({advice})")));
        }
        if batch.db.webhooks()?.len() >= MAX_WEBHOOKS {
            return Err(bad_request(format!("a log has at most {MAX_WEBHOOKS} webhooks; remove one first")));
        }
        let webhook = Self {
            id: format!("wh_{}", hex::encode(random::<6>()?)),
            domain,
            url,
            secret: new_secret()?,
            events,
            next_entry: batch.size(),
            failures: 0,
            last_error: None,
            retry_at: None,
            lease: None,
        };
        webhook.save(batch)?;
        Ok(WebhookView { secret: Some(webhook.secret.clone()), ..webhook.view() })
    }

    /// It keeps its place, so a receiver that moves misses nothing.
    pub fn change(batch: &Batch, id: &str, change: WebhookChange) -> Result<WebhookView> {
        let mut webhook = Self::named(batch, id)?;
        let secret = change.new_secret.then(new_secret).transpose()?;
        webhook.url = change.url.unwrap_or(webhook.url);
        webhook.secret = secret.clone().unwrap_or(webhook.secret);
        webhook.failures = 0;
        webhook.retry_at = None;
        webhook.save(batch)?;
        Ok(WebhookView { secret, ..webhook.view() })
    }

    pub fn remove(batch: &Batch, id: &str) -> Result<WebhookView> {
        let webhook = Self::named(batch, id)?;
        batch.db.remove_webhook(id).map(|()| webhook.view())
    }

    pub fn view(&self) -> WebhookView {
        WebhookView {
            id: self.id.clone(),
            domain: self.domain.clone(),
            url: self.url.clone(),
            events: self.events.clone(),
            secret: None,
            next_entry: self.next_entry,
            failures: self.failures,
            last_error: self.last_error.clone(),
            retry_at: self.retry_at,
        }
    }

    /// Whether it is neither backing off nor in another server's hands.
    pub fn is_ready(&self) -> bool {
        let now = now();
        // A time that is further off than any wait was written while the clock ran ahead.
        let holds = |until: Time, longest: u64| until > now && until.seconds() - now.seconds() <= 2 * longest as i64;
        !self.retry_at.is_some_and(|until| holds(until, MAX_BACK_OFF_SECONDS))
            && !self.lease.as_ref().is_some_and(|lease| holds(lease.until, LEASE_SECONDS))
    }

    /// The webhook as it now stands, unless it is no longer ready. Its holder must [`Self::release`] it.
    pub fn lease(batch: &Batch, id: &str) -> Result<Option<Self>> {
        let Some(mut webhook) = Self::find(batch, id)?.filter(Self::is_ready) else { return Ok(None) };
        webhook.lease = Some(Lease { id: hex::encode(random::<8>()?), until: in_seconds(LEASE_SECONDS)? });
        webhook.save(batch).map(|()| Some(webhook))
    }

    /// If the lease has run out and another server has taken over, that one delivers the same events again.
    pub fn release(&self, batch: &Batch, progress: Progress) -> Result<()> {
        let Some(mut stored) = Self::find(batch, &self.id)?.filter(|stored| stored.lease == self.lease) else {
            return Ok(());
        };
        for source in &progress.delivered {
            if let Source::Warning { event, place } = source {
                batch.db.note_warning(&self.id, event, *place)?;
            }
        }
        let earlier_failures = if progress.delivered.is_empty() { stored.failures } else { 0 };
        stored.failures = if progress.failure.is_some() { earlier_failures.saturating_add(1) } else { 0 };
        stored.retry_at = progress.failure.as_ref().map(|_| in_seconds(back_off(stored.failures))).transpose()?;
        stored.last_error = progress.failure;
        stored.next_entry = progress.next_entry;
        stored.lease = None;
        stored.save(batch)
    }

    /// The header `webhook-signature` of Standard Webhooks. `sent` is in Unix seconds.
    pub fn signature(&self, delivery: &Delivery, sent: i64) -> Result<String> {
        let key = BASE64.decode(self.secret.strip_prefix(SECRET_PREFIX).unwrap_or_default()).map_err(internal)?;
        let mac = Hmac::<sha2::Sha256>::new_from_slice(&key).map_err(internal)?;
        let signed = mac.chain_update(format!("{}.{sent}.{}", delivery.id, delivery.body)).finalize();
        Ok(format!("v1,{}", BASE64.encode(signed.into_bytes())))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_wait_doubles_up_to_an_hour() {
        assert_eq!([1, 2, 3, 12, 13, 64, u32::MAX].map(super::back_off), [1, 2, 4, 2048, 3600, 3600, 3600]);
    }
}
