//! `webhook add`, `list`, `change` and `remove`.

use clap::Subcommand;
use lineage_api::webhooks::{WebhookBody, WebhookChange, WebhookView};
use lineage_ledger::error::Result;
use lineage_ledger::webhooks::Webhook;
use lineage_proof::value::Name;

use super::output::{say, say_json};
use super::place::{Data, Remote};
use crate::webhooks::check_address;

#[derive(Subcommand)]
pub enum Verb {
    /// Send what a domain logs from now on to an address, and print the secret that signs it
    Add {
        url: String,
        #[arg(long)]
        domain: Name,
        /// Only this type of event, such as appeal.logged; repeatable
        #[arg(long, value_name = "TYPE")]
        event: Vec<String>,
        #[command(flatten)]
        data: Data,
    },
    /// List the webhooks, and how far each has come
    List(Data),
    /// Change a webhook's address or secret, and try it again at once. It keeps its place
    Change {
        id: String,
        #[arg(long)]
        url: Option<String>,
        #[arg(long)]
        new_secret: bool,
        #[command(flatten)]
        data: Data,
    },
    /// Remove a webhook. What it had not delivered is not sent
    Remove {
        id: String,
        #[command(flatten)]
        data: Data,
    },
}

fn describe(webhook: &WebhookView) -> String {
    let WebhookView { id, domain, url, next_entry, failures, .. } = webhook;
    let events = if webhook.events.is_empty() { "every event".into() } else { webhook.events.join(", ") };
    let mut line = format!("{id}  {events} of {domain} to {url}, next from entry {next_entry}");
    if let (Some(error), Some(retry_at)) = (&webhook.last_error, webhook.retry_at) {
        line += &format!("\n  Attempt {failures} failed: {error}. The next is at {retry_at}.");
    }
    if let Some(secret) = &webhook.secret {
        line += &format!("\n  Its secret, which is not shown again: {secret}");
    }
    line
}

impl Verb {
    /// Whether a private address is allowed is for the server that delivers to say.
    pub fn run(self, remote: &Remote) -> Result<()> {
        let changed = match self {
            Self::List(data) => {
                let all: Vec<_> = data.open_to_read()?.read(Webhook::all)?.iter().map(Webhook::view).collect();
                return if remote.json { say_json(&all) } else { all.iter().map(describe).try_for_each(say) };
            }
            Self::Add { url, domain, event, data } => {
                check_address(&url, true)?;
                data.open()?.write_alone(|batch| Webhook::add(batch, WebhookBody { domain, url, events: event }))?
            }
            Self::Change { id, url, new_secret, data } => {
                url.iter().try_for_each(|url| check_address(url, true))?;
                data.open()?.write_alone(|batch| Webhook::change(batch, &id, WebhookChange { url, new_secret }))?
            }
            Self::Remove { id, data } => {
                let removed = data.open()?.write_alone(|batch| Webhook::remove(batch, &id))?;
                return remote.tell(&removed, format!("Removed {id}."));
            }
        };
        remote.tell(&changed, describe(&changed))
    }
}
