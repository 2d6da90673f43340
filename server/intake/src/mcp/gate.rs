//! The ledger's side of a tool call.
//!
//! A call is decided, and its start logged, in one write. So of any number of proxies, one alone is told to run it.

use std::collections::BTreeSet;

use lineage_api::parameter::{AFTER, EFFECT_ID, LIMIT, ORDER, WHERE};
use lineage_api::{DecisionReply, Receipt};
use lineage_explain::document::{Document, Options, literal};
use lineage_ledger::auth::{Caller, check_acts_for};
use lineage_ledger::error::{Class, Result, bad_request, internal};
use lineage_ledger::read::{Query, View};
use lineage_ledger::{Batch, Book, CALL_KEY, Sender, Snapshot, Stored, call_id, random};
use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Record, Status};
use lineage_proof::value::{Name, RowKey, Value};
use lineage_proof::verify::Verified;
use lineage_rules::access::Reader;
use lineage_rules::domain::Intent;
use lineage_rules::engine::{Origin, RecordedRow, Recording};
use lineage_rules::grounds::GivenReason;
use lineage_rules::language::State;
use serde_json::{Map, Value as Json, json};

use super::alike;
use super::bodies::{CallBody, CallHistoryBody, CallNoteBody, CallNoteReply, CallReply, CallStage, CallVerdict};
use super::reviewed::{self, Reviewed};
use crate::{Person, about};

/// How many records may lie between a decision and an answer to its tool. Each question adds two.
const MAX_CHAIN: usize = 200;

/// What became of a call, before it is put into words.
pub struct Gated {
    verdict: CallVerdict,
    agent: Reader,
    decision: Option<Name>,
    started: Option<Name>,
    problem: Option<String>,
}

/// A call's arguments, by whether its intent declares them.
pub(super) struct Arguments {
    declared: Json,
    /// The declared ones, in the intent's order.
    pub values: Vec<Value>,
    pub undeclared: Map<String, Json>,
}

/// The holder of the token, who must be allowed to record. `None` for whoever holds the store itself.
fn recorder(snapshot: &Snapshot, caller: &Caller, domain: &str) -> Result<Option<Reader>> {
    match caller {
        Caller::Operator => Ok(None),
        _ => crate::recorder(snapshot, caller, domain).map(Some),
    }
}

/// Fails unless the caller may record, and acts for the agent's role.
fn agent(snapshot: &Snapshot, caller: &Caller, domain: &str, person: &Person) -> Result<Reader> {
    let has_token = recorder(snapshot, caller, domain)?.is_some();
    let named = person.role.as_ref().zip(person.id.as_ref());
    let (role, user) = named.ok_or_else(|| bad_request("`proposer` needs `id` and `role`"))?;
    let (book, agent) = (caller.book(snapshot, domain)?, Reader::new(role, &user.0));
    if book.domain().role(role).is_none() {
        return Err(bad_request(format!("{domain} has no role {:?}", about::name(Some(role.as_str()), ""))));
    }
    if has_token {
        check_acts_for(&caller.writer(&book)?, &agent)?;
    }
    Ok(agent)
}

/// Logs the start or the end of a call.
pub fn note(batch: &mut Batch, caller: &Caller, domain: &str, body: CallNoteBody) -> Result<Verified<Record>> {
    let recorder = recorder(batch, caller, domain)?;
    if let Some(parent) = &body.parent {
        let reader = recorder.clone().unwrap_or_else(Reader::operator);
        let view = View { book: batch.book(domain)?, reader };
        let parent = view.decision(&Name::new(parent))?;
        if body.stage == CallStage::Resumed {
            check_not_withdrawn(&view.book, parent)?;
        }
    }
    append_note(batch, recorder.as_ref(), domain, None, body)
}

/// A person may take long over a tool's question, and the decision behind the call may be reversed meanwhile.
fn check_not_withdrawn(book: &Book, mut latest: Stored) -> Result<()> {
    let mut walked = 0;
    while latest.record.kind() == Kind::Recorded {
        walked += 1;
        if walked > MAX_CHAIN {
            return Err(Class::TooMuchWork.because("the tool has asked for input too often in one call"));
        }
        let Disclosed::Open(parent) = latest.record.parent() else { return Ok(()) };
        let earlier = book.effect(parent)?.filter(|earlier| earlier.record.index < latest.record.index);
        let Some(earlier) = earlier else { return Ok(()) };
        latest = earlier;
    }
    match State::stands(book, &latest.record.effect_id()) {
        true => Ok(()),
        false => Err(Class::Conflict.because("the decision that allowed it has been reversed")),
    }
}

pub fn note_reply(snapshot: &Snapshot, record: &Record) -> CallNoteReply {
    CallNoteReply { effect_id: record.effect_id().to_string(), receipt: Receipt::of(record, &snapshot.checkpoint) }
}

fn append_note(
    batch: &mut Batch,
    recorder: Option<&Reader>,
    domain: &str,
    effect_id: Option<Name>,
    body: CallNoteBody,
) -> Result<Verified<Record>> {
    let book = batch.book(domain)?;
    let tool = about::name(Some(body.tool.as_str()), "unnamed tool");
    // Under a declared intent's name, the record would have to hold that intent's parameters. No intent has a space.
    let is_taken = book.domain().intent(&tool).is_some();
    let intent = if is_taken { about::name(Some(format!("{tool} (tool call)").as_str()), "") } else { tool.clone() };
    let (reason, text) = body.stage.reason();
    let recording = Recording {
        origin: Origin::default(),
        intent: intent.into(),
        status: body.stage.status(),
        subjects: subjects(&book, &body, &tool)?,
        params: body.params,
        shown_to: body.shown_to.into_iter().map(Name::from).collect(),
        reasons: [GivenReason::plain(Some(Name::new(reason)), text)].into_iter().collect(),
        score: None,
        source: Map::new(),
        cost: None,
    };
    let (user, role) =
        body.proposer.map_or((None, None), |person| (person.id.map(|id| id.0), person.role.map(Name::from)));
    let caller = recorder.map(|recorder| (recorder.user.clone(), recorder.role.clone()));
    let sender = Sender { effect_id, user, role, caller, parent: body.parent.map(Name::from), ..Sender::default() };
    let appended = batch.record(domain, &sender, recording)?;
    if appended.repeated { Err(internal("a call was about to be started twice")) } else { Ok(appended.record) }
}

fn subjects(book: &Book, body: &CallNoteBody, tool: &str) -> Result<Vec<RecordedRow>> {
    let joining = |row: RowKey, owner: Option<Name>| RecordedRow {
        row,
        creates: owner.is_some(),
        owner,
        set: Map::new(),
        removes: false,
    };
    if let Some(subject) = &body.subject {
        return Ok(vec![joining(RowKey::new(&subject.entity, &subject.id), subject.owner.as_ref().map(Name::new))]);
    }
    let domain = book.domain();
    let rows: BTreeSet<RowKey> = match &body.parent {
        Some(parent) => {
            let parent = book.effect(&Name::new(parent))?;
            parent.iter().flat_map(|parent| parent.record.links().map(|link| link.row)).collect()
        }
        None => domain.open.then(|| RowKey::new("Tool", tool)).into_iter().collect(),
    };
    let known = rows.into_iter().filter(|row| domain.open || domain.entity(&row.entity).is_some());
    Ok(known.map(|row| joining(row, None)).collect())
}

/// Some servers read `Amount` as `amount`, and `dry_run` as `dryRun`.
fn is_alike(one: &str, other: &str) -> bool {
    let letters = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "").to_uppercase().to_lowercase();
    letters(one) == letters(other)
}

impl Arguments {
    /// The error is for the agent.
    fn read(intent: &Intent, body: &CallBody) -> Result<Self, String> {
        let resembles_param = |name: &str| intent.params.iter().any(|param| is_alike(&param.field.name, name));
        if let Some(name) = body.omitted.iter().find(|name| resembles_param(name)) {
            return Err(format!("the argument {name:?} is kept out of the log, but the rules declare it"));
        }
        let (declared, undeclared): (Map<String, Json>, Map<String, Json>) =
            body.arguments.clone().into_iter().partition(|(name, _)| !body.allow_undeclared || resembles_param(name));
        let declared = Json::Object(declared);
        let values = intent.read_params(&declared)?;
        for (param, value) in intent.params.iter().zip(&values) {
            let name = param.field.name.as_str();
            alike::check(&declared[name], value).map_err(|advice| {
                format!("the tool might read a value in `{name}` otherwise than the rules do; {advice}")
            })?;
        }
        Ok(Self { values, declared, undeclared })
    }

    /// For an agent whose call has gone to a person.
    fn unreviewed(&self) -> Option<String> {
        let names: Vec<_> = self.undeclared.keys().take(10).map(|name| about::name(Some(name.as_str()), "")).collect();
        let text = "a reviewer is not shown undeclared arguments, so a confirmation covers only the call without";
        (!names.is_empty()).then(|| format!("{text} {names:?}"))
    }
}

/// One call, on its way through the gate.
struct Gate<'a> {
    domain: &'a str,
    recorder: Option<Reader>,
    agent: Reader,
    body: &'a CallBody,
}

/// Decides a call, or finds what a person has decided about the same one.
pub fn decide(batch: &mut Batch, caller: &Caller, domain: &str, body: &CallBody) -> Result<Gated> {
    let agent = agent(batch, caller, domain, &body.proposer)?;
    let gate = Gate { domain, recorder: recorder(batch, caller, domain)?, agent, body };
    let book = batch.book(domain)?;
    let Some(intent) = book.domain().intent(&body.tool) else {
        let resembles_intent = book.domain().intents.iter().any(|intent| is_alike(&intent.name, &body.tool));
        if body.allow_undeclared && !resembles_intent {
            return gate.start(batch, None, &body.arguments);
        }
        let tool = about::name(Some(body.tool.as_str()), "");
        return gate.turn_away(batch, format!("the rules declare no tool {tool:?}"));
    };
    let arguments = match Arguments::read(intent, body) {
        Ok(arguments) => arguments,
        Err(problem) => return gate.turn_away(batch, problem),
    };
    match reviewed::find(&book, &gate.agent, intent, &arguments)? {
        Some(Reviewed::Confirmed { outcome }) => gate.start(batch, Some(outcome), &arguments.undeclared),
        Some(Reviewed::Waiting { decision }) => Ok(gate.with_a_person(CallVerdict::Waiting, decision, &arguments)),
        Some(Reviewed::Corrected { decision }) => Ok(gate.with_a_person(CallVerdict::Corrected, decision, &arguments)),
        Some(Reviewed::Refused { decision, answer }) => {
            gate.note(batch, CallStage::NotConfirmed, Some(call_id(&answer)), Some(&answer), Json::Null)?;
            Ok(gate.verdict(CallVerdict::Refused, Some(decision)))
        }
        None => gate.propose(batch, &arguments),
    }
}

impl Gate<'_> {
    fn verdict(&self, verdict: CallVerdict, decision: Option<Name>) -> Gated {
        Gated { verdict, agent: self.agent.clone(), decision, started: None, problem: None }
    }

    fn with_a_person(&self, verdict: CallVerdict, decision: Name, arguments: &Arguments) -> Gated {
        Gated { problem: arguments.unreviewed(), ..self.verdict(verdict, Some(decision)) }
    }

    fn note(
        &self,
        batch: &mut Batch,
        stage: CallStage,
        effect_id: Option<Name>,
        parent: Option<&Name>,
        params: Json,
    ) -> Result<Name> {
        let body = CallNoteBody {
            tool: self.body.tool.clone(),
            stage,
            params,
            subject: None,
            parent: parent.map(Name::to_string),
            proposer: Some(self.body.proposer.clone()),
            shown_to: self.body.shown_to.clone(),
        };
        Ok(append_note(batch, self.recorder.as_ref(), self.domain, effect_id, body)?.effect_id())
    }

    /// The attempt is logged without its arguments, which no rule has said who may see.
    fn turn_away(&self, batch: &mut Batch, problem: String) -> Result<Gated> {
        self.note(batch, CallStage::Invalid, None, None, Json::Null)?;
        Ok(Gated { problem: Some(problem), ..self.verdict(CallVerdict::Invalid, None) })
    }

    /// The declared arguments are in the decision, under its own terms of access, so they are not logged again.
    fn start(&self, batch: &mut Batch, decision: Option<Name>, undeclared: &Map<String, Json>) -> Result<Gated> {
        let mut params = Map::new();
        if !undeclared.is_empty() {
            params.insert("arguments".into(), about::kept(&json!(undeclared).to_string()));
        }
        if let Some(responses) = &self.body.input_responses {
            params.insert("inputResponses".into(), responses.clone());
        }
        let params = if params.is_empty() { Json::Null } else { params.into() };
        let started = self.note(batch, CallStage::Called, decision.as_ref().map(call_id), decision.as_ref(), params)?;
        Ok(Gated { started: Some(started), ..self.verdict(CallVerdict::Run, decision) })
    }

    fn propose(&self, batch: &mut Batch, arguments: &Arguments) -> Result<Gated> {
        let caller = self.recorder.clone().filter(|recorder| *recorder != self.agent);
        let sender = Sender {
            key: Some(format!("{CALL_KEY}{}", hex::encode(random::<16>()?)).into()),
            caller: caller.map(|caller| (caller.user, caller.role)),
            ..crate::requests::sender(&self.agent)
        };
        let record = batch.propose(self.domain, &sender, &self.body.tool, &arguments.declared)?.record;
        let decision = record.effect_id();
        let verdict = match record.envelope.status {
            Some(Status::Confirmed) => return self.start(batch, Some(decision), &arguments.undeclared),
            Some(Status::Referred) => CallVerdict::Waiting,
            _ => CallVerdict::Refused,
        };
        if !arguments.undeclared.is_empty() {
            let params = json!({"arguments": about::kept(&json!(arguments.undeclared).to_string())});
            self.note(batch, CallStage::HeldBack, None, Some(&decision), params)?;
        }
        Ok(match verdict {
            CallVerdict::Waiting => self.with_a_person(verdict, decision, arguments),
            _ => self.verdict(verdict, Some(decision)),
        })
    }
}

fn query(pairs: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Result<Query> {
    Query::from_pairs(pairs.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect())
}

impl Gated {
    /// On a snapshot that was taken after the write.
    pub fn reply(self, snapshot: &Snapshot, domain: &str, options: Options) -> Result<CallReply> {
        let view = View { book: snapshot.book(domain)?, reader: self.agent };
        let as_seen = |effect_id: Name| -> Result<DecisionReply> {
            let record = view.decision(&effect_id)?.record;
            let item = match self.verdict {
                CallVerdict::Run => view.item(&record, options)?,
                // With its review.
                _ => view.document(&query([(EFFECT_ID.name, Some(effect_id.to_string()))])?, options)?.lineage.pop(),
            };
            let item = item.ok_or_else(|| internal("a record gave no item"))?;
            Ok(DecisionReply { item, receipt: Receipt::of(&record, &snapshot.checkpoint), dry_run: false })
        };
        let decision = self.decision.map(as_seen).transpose()?;
        Ok(CallReply {
            verdict: self.verdict,
            problem: self.problem,
            decision,
            started: self.started.map(String::from),
        })
    }
}

/// Reads as the agent, whatever the caller's own role sees.
pub fn history(
    snapshot: &Snapshot,
    caller: &Caller,
    domain: &str,
    body: &CallHistoryBody,
    options: Options,
) -> Result<Document> {
    let view = View { reader: agent(snapshot, caller, domain, &body.proposer)?, book: snapshot.book(domain)? };
    if body.effect_id.is_some() {
        return view.document(&query([(EFFECT_ID.name, body.effect_id.clone())])?, options);
    }
    let origin = if body.decided_only { " and row.origin = 'decided'" } else { "" };
    let pairs = [
        (WHERE.name, Some(format!("row.isRequest and row.proposer.id = {}{origin}", literal(&view.reader.user)))),
        (ORDER.name, Some("newest".into())),
        (AFTER.name, body.after.map(|after| after.to_string())),
        (LIMIT.name, body.limit.map(|limit| limit.to_string())),
    ];
    view.document(&query(pairs)?, options)
}
