//! `exec`: one proposal, decided for real or as a dry run.

use lineage_api::{DecisionReply, Id, Receipt};
use lineage_audit::{CheckError, Reply, Transport, escape, query};
use lineage_explain::document::Options;
use lineage_intake::{ExecBody, Person, read_json};
use lineage_ledger::Sender;
use lineage_ledger::error::{Result, bad_request, internal};
use lineage_ledger::read::View;
use lineage_rules::access::Reader;
use serde::Deserialize;
use serde_json::Value as Json;

use super::output::{say, say_json};
use super::place::{Data, Remote, read_file};

#[derive(clap::Args)]
pub struct Args {
    intent: String,
    #[arg(long)]
    domain: String,
    /// The parameters as a JSON object, or - to read them from standard input
    #[arg(long, value_name = "JSON", default_value = "{}")]
    params: String,
    /// The proposer's role. With --addr it is the token's, unless this names one that it acts for
    #[arg(long, requires = "user")]
    role: Option<String>,
    #[arg(long, requires = "role")]
    user: Option<String>,
    /// An idempotency key
    #[arg(long)]
    id: Option<String>,
    /// Decide, and log nothing
    #[arg(long)]
    dry_run: bool,
    /// The language of sentences: `en`, `de`, `es`, `fr`, or one from --languages
    #[arg(long, default_value = "en")]
    lang: String,
    #[command(flatten)]
    data: Data,
}

/// As much of a reply as is printed in words.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Told {
    effect_id: Option<String>,
    explanation: Vec<String>,
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let params = if self.params == "-" { read_file("-".as_ref())? } else { self.params.clone().into() };
        let params = params.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&params);
        let params: Json = read_json(params).map_err(|error| error.at("--params"))?;
        let reply = match remote.addr {
            Some(_) => self.on_server(remote, params)?,
            None => serde_json::to_value(self.in_folder(params)?).map_err(internal)?,
        };
        if remote.json {
            return say_json(&reply);
        }
        let told = Told::deserialize(&reply).map_err(|_| bad_request("the server's answer is not a decision"))?;
        told.explanation.iter().try_for_each(say)?;
        say(told.effect_id.map_or("A dry run: nothing was logged.".into(), |id| format!("Logged as {id}.")))
    }

    fn on_server(&self, remote: &Remote, params: Json) -> Result<Json> {
        let id = |text: &String| Id(text.into());
        let proposer = self.user.as_ref().map(|user| Person { id: Some(id(user)), role: self.role.clone() });
        let body = ExecBody { params, id: self.id.as_ref().map(id), parent: None, proposer, dry_run: self.dry_run };
        let language = query([("lang", self.lang.clone())]);
        let path = format!("/api/agent/{}/exec/{}?{language}", escape(&self.domain), escape(&self.intent));
        let body = serde_json::to_string(&body).map_err(internal)?;
        let reply: Reply =
            pollster::block_on(remote.server().send(&path, Some(body))).map_err(CheckError::Unreachable)?;
        read_json(&reply.decision()?)
    }

    fn in_folder(&self, params: Json) -> Result<DecisionReply> {
        let named = self.role.as_ref().zip(self.user.as_ref());
        let (role, user) = named.ok_or_else(|| bad_request("name the proposer with --role and --user"))?;
        let reader = Reader::new(role, user);
        let key = self.id.as_ref().map(Into::into);
        let sender = Sender { user: Some(user.into()), role: Some(role.into()), key, ..Sender::default() };
        let options = Options { language: &self.lang, ..Options::default() };
        if self.dry_run {
            return self.data.open_to_read()?.read(|snapshot| {
                let view = View { book: snapshot.book(&self.domain)?, reader };
                let item = view.dry_run(&sender, &self.intent, &params, options)?;
                Ok(DecisionReply { item, receipt: None, dry_run: true }.into_dry_run())
            });
        }
        let ledger = self.data.open()?;
        let record = ledger.write_alone(|batch| batch.propose(&self.domain, &sender, &self.intent, &params))?.record;
        ledger.read(|snapshot| {
            let view = View { book: snapshot.book(&self.domain)?, reader };
            let item = view.item(&record, options)?.ok_or_else(|| internal("a record gave no item"))?;
            Ok(DecisionReply { item, receipt: Receipt::of(&record, &snapshot.checkpoint), dry_run: false })
        })
    }
}
