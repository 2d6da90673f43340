//! Delivers webhooks while a server runs. Each has a thread for its turn, so a slow receiver holds up no other.

mod address;

use std::collections::HashMap;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use address::check_address;
use lineage_ledger::error::Result;
use lineage_ledger::webhooks::{Delivery, Plan, Progress, Source, Webhook};
use lineage_ledger::{Background, Ledger, now};
use ureq::Agent;
use ureq::unversioned::transport::DefaultConnector;

use crate::outbound;

/// The store is asked, and not told, so that another process's writes are seen.
const POLL: Duration = Duration::from_millis(200);
const POLL_WITH_NO_WEBHOOK: Duration = Duration::from_secs(1);
/// While the log stands still, only the date can bring an event.
const QUIET: Duration = Duration::from_secs(60);
/// A turn starts no delivery after this long. With one timeout, that is well within a lease.
const TURN: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY: u64 = 64 << 10;

/// It stops when it is dropped, once the turns under way have ended.
pub struct Courier {
    _thread: Background,
}

struct Rounds {
    ledger: Ledger,
    agent: Agent,
    /// By webhook.
    turns: HashMap<String, JoinHandle<()>>,
    /// The log's size when a webhook last had nothing to send, and when that was.
    idle: HashMap<String, (u64, Instant)>,
}

impl Courier {
    pub fn start(ledger: &Ledger, allows_private: bool) -> Self {
        // A redirect or a proxy would take a delivery past the guard.
        let config = outbound::config("", TIMEOUT).max_redirects(0).proxy(None).user_agent("Lineage").build();
        let agent = Agent::with_parts(config, DefaultConnector::default(), address::Guard { allows_private });
        let mut rounds =
            Rounds { ledger: ledger.for_another_thread(), agent, turns: HashMap::new(), idle: HashMap::new() };
        let thread = Background::spawn(move |stop| {
            let mut wait = Duration::ZERO;
            while !stop.comes_within(wait) {
                // Requests report a store that fails.
                wait = rounds.start_turns().unwrap_or(POLL_WITH_NO_WEBHOOK);
            }
            rounds.turns.into_values().for_each(|turn| drop(turn.join()));
        });
        Self { _thread: thread }
    }
}

impl Rounds {
    /// Gives how long to wait before the next round.
    fn start_turns(&mut self) -> Result<Duration> {
        self.turns.retain(|_, turn| !turn.is_finished());
        let (webhooks, size) = self.ledger.read(|snapshot| Ok((Webhook::all(snapshot)?, snapshot.checkpoint.size)))?;
        self.idle.retain(|_, (idle_at, since)| *idle_at == size && since.elapsed() < QUIET);
        for webhook in webhooks.iter().filter(|webhook| webhook.is_ready()) {
            if self.turns.contains_key(&webhook.id) || self.idle.contains_key(&webhook.id) {
                continue;
            }
            // A turn meets the same error, and reports it.
            if self.ledger.read(|snapshot| webhook.plan(snapshot)).is_ok_and(|plan| !webhook.has_work_in(&plan)) {
                self.idle.insert(webhook.id.clone(), (size, Instant::now()));
                continue;
            }
            let (ledger, agent, id) = (self.ledger.for_another_thread(), self.agent.clone(), webhook.id.clone());
            let turn = std::thread::Builder::new().spawn(move || {
                if let Err(error) = take_turn(&ledger, &agent, &id) {
                    tracing::error!(%error, webhook = id, "a webhook's place could not be stored");
                    std::thread::sleep(TURN);
                }
            });
            self.turns.insert(webhook.id.clone(), turn?);
        }
        Ok(if webhooks.is_empty() { POLL_WITH_NO_WEBHOOK } else { POLL })
    }
}

fn take_turn(ledger: &Ledger, agent: &Agent, id: &str) -> Result<()> {
    let Some(webhook) = ledger.write_alone(|batch| Webhook::lease(batch, id))? else { return Ok(()) };
    let progress = match ledger.read(|snapshot| webhook.plan(snapshot)) {
        Ok(plan) => deliver(agent, &webhook, plan),
        Err(error) => {
            Progress { delivered: Vec::new(), next_entry: webhook.view().next_entry, failure: Some(error.message) }
        }
    };
    if let Some(cause) = &progress.failure {
        tracing::warn!(webhook = id, cause, "a webhook was not delivered");
    }
    ledger.write_alone(|batch| webhook.release(batch, progress))
}

/// One at a time, up to the first that fails.
fn deliver(agent: &Agent, webhook: &Webhook, plan: Plan) -> Progress {
    let started = Instant::now();
    let mut progress = Progress { delivered: Vec::new(), next_entry: plan.next_entry, failure: None };
    for delivery in plan.deliveries {
        let is_over = started.elapsed() > TURN;
        if !is_over {
            progress.failure = send(agent, webhook, &delivery).err();
        }
        if is_over || progress.failure.is_some() {
            if let Source::Entry(entry) = delivery.source {
                progress.next_entry = entry;
            }
            break;
        }
        progress.delivered.push(delivery.source);
    }
    progress
}

fn send(agent: &Agent, webhook: &Webhook, delivery: &Delivery) -> Result<(), String> {
    let sent = now().seconds();
    let request = agent
        .post(&webhook.url)
        .header("content-type", "application/json")
        .header("webhook-id", &delivery.id)
        .header("webhook-timestamp", sent.to_string())
        .header("webhook-signature", webhook.signature(delivery, sent).map_err(|error| error.message)?);
    let mut response = request.send(&delivery.body).map_err(|error| error.to_string())?;
    // A connection is used again only if its reply was read.
    drop(response.body_mut().with_config().limit(MAX_REPLY).read_to_vec());
    match response.status() {
        status if status.is_success() => Ok(()),
        status => Err(format!("the receiver answered {}", status.as_u16())),
    }
}
