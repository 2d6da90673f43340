//! What all the connections of one proxy share: its settings, its log, and the calls that wait for input.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lineage_api::Id;
use lineage_ledger::error::{Class, Error, Result, internal};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::bodies::{CallBody, CallHistoryBody, CallNoteBody, CallNoteReply, CallStage, CallSubject, CallVerdict};
use super::log::{Log, Route};
use super::message::{Members, member, members, tool_result};
use super::omit::Omissions;
use super::told::{Decision, Verdict};
use crate::Person;
use crate::about::{self, About};

/// How many calls may wait for a person's input. An older one is forgotten.
const MAX_ASKING: usize = 256;
const UNAWAITED: &str = "The tool was not called: no question of the tool's waits under this `requestState` \
    with these arguments. Make the call anew, without it.";

#[derive(Debug, clap::Args)]
pub struct McpSettings {
    /// Let a call reach its tool only if the domain's rules confirm it. Without this, nothing is enforced
    #[arg(long, requires = "user", conflicts_with_all = ["subject", "owner"])]
    pub decide: bool,
    /// Let through, recorded, a tool or an argument that the domain does not declare
    #[arg(long, requires = "decide")]
    allow_undeclared: bool,
    /// Give the agent the tools lineage_why and lineage_decisions, as --decide does
    #[arg(long, requires = "user")]
    own_tools: bool,
    /// An argument that the tool gets and the log does not, such as apiKey; repeatable
    #[arg(long, value_name = "NAME")]
    omit: Vec<String>,
    #[command(flatten)]
    about: About,
    /// Who makes the calls
    #[arg(long)]
    user: Option<String>,
    /// The role in which they make them
    #[arg(long, default_value = "agent")]
    role: String,
    /// A role that may see arguments and results, besides auditors
    #[arg(long, value_name = "ROLE")]
    shown_to: Vec<String>,
}

impl McpSettings {
    pub fn offers_own_tools(&self) -> bool {
        self.decide || self.own_tools
    }
}

pub struct Proxy {
    pub(super) settings: McpSettings,
    log: Box<dyn Log>,
    /// A formula keeps what it has compiled.
    about: Mutex<About>,
    asking: Mutex<VecDeque<Asking>>,
}

/// A call whose start is in the log.
#[derive(Clone)]
pub(super) struct Started {
    /// The tool's name and its arguments, as the client sent them.
    identity: [Json; 2],
    subject: Option<CallSubject>,
    /// The call's newest record.
    last: String,
    /// The decision that let it run.
    pub decision: Option<String>,
    pub omissions: Omissions,
}

/// A call that its tool has answered with a request for input.
struct Asking {
    call: Started,
    request_state: Json,
}

pub(super) enum Admission {
    Started(Box<Started>),
    /// With the result that the client gets.
    Refused(Json),
}

/// As much of a document as a proxy reads.
#[derive(Deserialize)]
pub(super) struct Page {
    pub lineage: Vec<Decision>,
    pub next: Option<u64>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Proxy {
    /// Finds a wrong role, or a token that may not act for it, before the first call does.
    pub fn new(settings: McpSettings, log: Box<dyn Log>) -> Result<Self> {
        let proxy = Self { about: Mutex::new(settings.about.clone()), settings, log, asking: Mutex::default() };
        if proxy.settings.offers_own_tools() {
            // No entry comes before the first, so this reads none.
            proxy.history(None, Some(0), 1)?;
        }
        Ok(proxy)
    }

    /// The cause of an outage can name addresses and files, so only the operator gets it.
    pub(super) fn for_agent(cause: &Error) -> String {
        if cause.is_refusal() {
            return cause.message.clone();
        }
        eprintln!("lineage: {}", cause.message.escape_debug());
        match cause.class {
            Class::Unavailable => "its log did not answer".into(),
            _ => "its log failed".into(),
        }
    }

    fn ask<T: DeserializeOwned>(&self, route: Route, body: &impl Serialize) -> Result<T> {
        let reply = self.log.send(route, &serde_json::to_value(body).map_err(internal)?)?;
        // Through text, where numbers keep every digit.
        serde_json::from_str(&reply.to_string()).map_err(internal)
    }

    fn proposer(&self) -> Person {
        Person { id: self.settings.user.as_ref().map(|user| Id(user.into())), role: Some(self.settings.role.clone()) }
    }

    pub(super) fn history(&self, effect_id: Option<String>, after: Option<u64>, limit: u64) -> Result<Page> {
        let (proposer, decided_only) = (self.proposer(), self.settings.decide);
        self.ask(Route::History, &CallHistoryBody { proposer, effect_id, decided_only, after, limit: Some(limit) })
    }

    /// Logs the call's next record. Its first has no parent.
    pub(super) fn note(&self, call: &Started, stage: CallStage, params: Json) -> Result<CallNoteReply> {
        let [tool, _] = &call.identity;
        let body = CallNoteBody {
            tool: about::name(tool.as_str(), "unnamed tool"),
            stage,
            params,
            subject: call.subject.clone(),
            parent: Some(call.last.clone()).filter(|last| !last.is_empty()),
            proposer: self.settings.user.is_some().then(|| self.proposer()),
            shown_to: self.settings.shown_to.clone(),
        };
        self.ask(Route::Note, &body)
    }

    /// The start is logged before the call is made, so a call is in the log even if this process is killed.
    pub(super) fn admit(&self, params: &Members) -> Result<Admission> {
        let identity = [member(params, "name"), member(params, "arguments")];
        let resumed = self.take_asking(&identity, params);
        // A server may take the call up from its state, and so run one that an earlier decision has paid for.
        if self.settings.decide && resumed.is_none() && !member(params, "requestState").is_null() {
            return Ok(Admission::Refused(tool_result(UNAWAITED, true)));
        }
        let stage = if resumed.is_some() { CallStage::Resumed } else { CallStage::Called };
        let omissions = Omissions::of(&self.settings.omit);
        let mut call =
            resumed.unwrap_or(Started { identity, subject: None, last: String::new(), decision: None, omissions });
        let responses = params.get("inputResponses").map(|raw| call.omissions.kept_of_client(raw.get()));
        let mut noted = Map::new();
        if stage == CallStage::Called {
            if self.settings.decide {
                return self.decide(call, responses);
            }
            let arguments = params.get("arguments").map_or("{}", |raw| raw.get());
            call.subject = call.omissions.sent(arguments).and_then(|arguments| self.subject(&arguments));
            noted.insert("arguments".into(), call.omissions.kept_of_client(arguments));
        }
        noted.extend(responses.map(|responses| ("inputResponses".to_owned(), responses)));
        call.last = self.note(&call, stage, noted.into())?.effect_id;
        Ok(Admission::Started(call.into()))
    }

    fn subject(&self, arguments: &str) -> Option<CallSubject> {
        let arguments = members(arguments).unwrap_or_default();
        let arguments: Json = arguments.iter().map(|(key, value)| (key.clone(), about::kept(value.get()))).collect();
        serde_json::from_value(locked(&self.about).subject(&arguments)?).ok()
    }

    fn decide(&self, mut call: Started, input_responses: Option<Json>) -> Result<Admission> {
        let [tool, mut arguments] = call.identity.clone();
        call.omissions.strip(&mut arguments);
        let arguments = if let Json::Object(arguments) = arguments { arguments } else { Map::new() };
        let (omitted, arguments): (Map<String, Json>, Map<String, Json>) =
            arguments.into_iter().partition(|(name, _)| call.omissions.covers(name));
        let body = CallBody {
            tool: tool.as_str().unwrap_or_default().to_owned(),
            arguments,
            omitted: omitted.keys().cloned().collect(),
            input_responses,
            allow_undeclared: self.settings.allow_undeclared,
            proposer: self.proposer(),
            shown_to: self.settings.shown_to.clone(),
        };
        Ok(match self.ask::<Verdict>(Route::Decide, &body)? {
            Verdict { verdict: CallVerdict::Run, started: Some(last), decision, .. } => {
                let decision = decision.map(|decision| decision.effect_id);
                Admission::Started(Started { last, decision, ..call }.into())
            }
            verdict => Admission::Refused(verdict.refusal()),
        })
    }

    /// The client may now make the call once more, with the input, under the same decision. `asked` is the record of that.
    pub(super) fn await_input(&self, call: Started, asked: String, request_state: Json) {
        let mut asking = locked(&self.asking);
        if asking.len() == MAX_ASKING {
            asking.pop_front();
        }
        asking.push_back(Asking { call: Started { last: asked, ..call }, request_state });
    }

    fn take_asking(&self, identity: &[Json; 2], params: &Members) -> Option<Started> {
        let request_state = member(params, "requestState");
        if request_state.is_null() && member(params, "inputResponses").is_null() {
            return None;
        }
        let mut asking = locked(&self.asking);
        let is_answered = |asking: &Asking| asking.call.identity == *identity && asking.request_state == request_state;
        let position = asking.iter().position(is_answered)?;
        asking.remove(position).map(|asking| asking.call)
    }
}
