//! `decisions` and `state`, from the data folder or, with `--addr`, from a server.

use std::io::IsTerminal;

use clap::Args;
use lineage_api::parameter::*;
use lineage_audit::{escape, query};
use lineage_documents::Export;
use lineage_explain::document::Options;
use lineage_intake::read_json;
use lineage_ledger::auth::Caller;
use lineage_ledger::error::{Result, bad_request};
use lineage_ledger::read::{self, Query, View};
use serde_json::Value as Json;

use super::output::{emit, say_json, show};
use super::place::{Data, Remote};

const PAGE: usize = 500;

#[derive(Args)]
pub struct ReaderArgs {
    #[arg(long)]
    pub domain: String,
    /// Read as this role
    #[arg(long = "as", value_name = "ROLE")]
    role: Option<String>,
    /// Read as this user
    #[arg(long, value_name = "USER")]
    viewer: Option<String>,
    #[command(flatten)]
    pub data: Data,
}

#[derive(Args)]
pub struct State {
    #[command(flatten)]
    reading: ReaderArgs,
}

#[derive(Args)]
pub struct Decisions {
    #[command(flatten)]
    reading: ReaderArgs,
    #[arg(long, requires = "id")]
    entity: Option<String>,
    #[arg(long, requires = "entity")]
    id: Option<String>,
    #[arg(long)]
    effect_id: Option<String>,
    /// Only what concerns this user
    #[arg(long, value_name = "USER")]
    person: Option<String>,
    /// Leave this decision out; repeatable
    #[arg(long, value_name = "EFFECT_ID")]
    without_effect: Vec<String>,
    /// `refold` or `replay`
    #[arg(long)]
    mode: Option<String>,
    /// An expression over `row`, such as "row.status = 'rejected'"
    #[arg(long = "where", value_name = "EXPR")]
    filter: Option<String>,
    /// Draw this many at random
    #[arg(long, value_name = "N")]
    sample: Option<String>,
    /// The same seed draws the same sample
    #[arg(long)]
    seed: Option<String>,
    /// Read the log as it was at this many entries
    #[arg(long, value_name = "N")]
    size: Option<String>,
    /// With the refusals for role or row access that named the row
    #[arg(long)]
    attempts: bool,
    /// The `next` of the page before
    #[arg(long)]
    after: Option<String>,
    #[arg(long, value_name = "N")]
    limit: Option<String>,
    /// `oldest` or `newest` first
    #[arg(long)]
    order: Option<String>,
    /// `json`, `html`, `pdf`, `csv` or `evidence`
    #[arg(long)]
    format: Option<String>,
    /// `gdpr-22`, `adverse-action` or `controls`
    #[arg(long)]
    profile: Option<String>,
    /// The language of sentences: `en`, `de`, `es`, `fr`, or one from --languages
    #[arg(long, default_value = "en")]
    lang: String,
}

impl ReaderArgs {
    pub fn query(&self, more: impl IntoIterator<Item = (Parameter, Option<String>)>) -> String {
        let pairs = [(AS, self.role.clone()), (VIEWER, self.viewer.clone())].into_iter().chain(more);
        query(pairs.filter_map(|(parameter, value)| Some(parameter.is(value?))))
    }

    pub fn fetch(&self, remote: &Remote, route: &str, query: &str) -> Result<Vec<u8>> {
        remote.server().call(&format!("/api/agent/{}/{route}?{query}", escape(&self.domain)), None)
    }

    fn get(&self, remote: &Remote, route: &str, query: &str) -> Result<Json> {
        read_json(&self.fetch(remote, route, query)?)
    }

    fn print(&self, mut export: Export, remote: &Remote, query: &str) -> Result<()> {
        if remote.json {
            return Err(bad_request("--json cannot go with another --format, or with --profile"));
        }
        let is_terminal = std::io::stdout().is_terminal();
        if is_terminal && !export.is_text() {
            return Err(bad_request(format!("this format cannot be shown here; add `> {}`", export.file_name())));
        }
        if remote.addr.is_some() {
            return show(&self.fetch(remote, "decisions", query)?);
        }
        let ledger = self.data.open_to_read()?;
        while !export.is_done() {
            show(&ledger.read(|snapshot| export.piece(snapshot, &Caller::Operator))?)?;
        }
        Ok(())
    }
}

impl Decisions {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let pairs = [
            (ENTITY, self.entity),
            (ID, self.id),
            (EFFECT_ID, self.effect_id),
            (PERSON, self.person),
            (MODE, self.mode),
            (WHERE, self.filter),
            (SAMPLE, self.sample),
            (SEED, self.seed),
            (SIZE, self.size),
            (ATTEMPTS, self.attempts.then(|| "true".into())),
            (AFTER, self.after),
            (LIMIT, self.limit),
            (ORDER, self.order),
            (FORMAT, self.format),
            (PROFILE, self.profile),
            (LANG, Some(self.lang.clone())),
        ];
        let (reading, without) = (self.reading, self.without_effect.into_iter().map(|id| (WITHOUT_EFFECT, Some(id))));
        let text = reading.query(pairs.into_iter().chain(without));
        let query = Query::parse(&text)?;
        if let Some(export) = Export::of(&reading.domain, &query, &self.lang)? {
            return reading.print(export, remote, &text);
        }
        if remote.addr.is_some() {
            return say_json(&reading.get(remote, "decisions", &text)?);
        }
        let (options, ledger) = (Options { language: &self.lang, ..Options::default() }, reading.data.open_to_read()?);
        say_json(
            &ledger.read(|snapshot| read::decisions(snapshot, &Caller::Operator, &reading.domain, &query, options))?,
        )
    }
}

/// Prints `{Entity: {id: row}}` a page at a time, one row to a line.
fn print_state(
    entities: Vec<String>,
    page: impl Fn(&str, &str) -> Result<serde_json::Map<String, Json>>,
) -> Result<()> {
    emit(b"{")?;
    for (position, entity) in entities.iter().enumerate() {
        emit(format!("{}\n  {}: {{", if position > 0 { "," } else { "" }, Json::from(entity.as_str())).as_bytes())?;
        let mut after = String::new();
        loop {
            let rows = page(entity, &after)?;
            let lines: Vec<_> =
                rows.iter().map(|(id, row)| format!("\n    {}: {row}", Json::from(id.as_str()))).collect();
            let Some(last) = rows.keys().next_back() else { break };
            emit(
                super::output::harmless(&format!("{}{}", if after.is_empty() { "" } else { "," }, lines.join(",")))
                    .as_bytes(),
            )?;
            after.clone_from(last);
        }
        emit(if after.is_empty() { b"}" } else { b"\n  }" })?;
    }
    emit(b"\n}\n")
}

impl State {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let reading = self.reading;
        if remote.addr.is_none() {
            return reading.data.open_to_read()?.read(|snapshot| {
                let view = View::open(
                    snapshot,
                    &Caller::Operator,
                    &reading.domain,
                    &Query::parse(&reading.query([]))?.acting_as,
                )?;
                let entities = view.entities()?.into_iter().map(String::from).collect();
                print_state(entities, |entity, after| Ok(view.rows(&entity.into(), after, PAGE)?.rows))
            });
        }
        let object = |json: Json| {
            if let Json::Object(map) = json { Ok(map) } else { Err(bad_request("the server's answer is not a state")) }
        };
        let entities = object(reading.get(remote, "world", &reading.query([(LIMIT, Some("1".into()))]))?)?
            .into_iter()
            .map(|(name, _)| name);
        print_state(entities.collect(), |entity, after| {
            let query = reading.query(
                [(ENTITY, entity.to_owned()), (AFTER_ROW, after.into()), (LIMIT, PAGE.to_string())]
                    .map(|(name, value)| (name, Some(value))),
            );
            object(object(reading.get(remote, "world", &query)?)?.remove(entity).unwrap_or_default())
        })
    }
}
