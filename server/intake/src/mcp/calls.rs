//! Follows the tool calls in a stream of JSON-RPC messages, and records each one's start and end.

use std::collections::BTreeMap;

use lineage_audit::walk::RECEIPT_KEY;
use lineage_ledger::error::Result;
use lineage_proof::value::number;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value as Json, json};

use crate::about::{self, About, reason};

const UNKNOWN: &str = "outcome unknown";

/// An object whose values stay as they were written.
type Members = BTreeMap<String, Box<RawValue>>;

/// Logs a `record` body durably, and gives the decision with its receipt.
pub type Recorder = Box<dyn FnMut(Json) -> Result<Json> + Send>;

#[derive(Debug, clap::Args)]
pub struct McpSettings {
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

struct Open {
    /// What its end's record has in common with its start's, which is the `parent`.
    body: Json,
    cancelled: bool,
}

pub struct Calls {
    settings: McpSettings,
    record: Recorder,
    /// By request id, as JSON: `7` is not `"7"`.
    open: BTreeMap<String, Open>,
}

fn members(raw: &str) -> Option<Members> {
    serde_json::from_str(raw).ok()
}

fn member(object: &Members, key: &str) -> Json {
    object.get(key).and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

/// A line is one message, or a batch of them.
fn messages(line: &str) -> Option<Vec<Members>> {
    members(line).map(|message| vec![message]).or_else(|| serde_json::from_str(line).ok())
}

fn request_key(id: &Json) -> String {
    let number = id.as_number().and_then(|id| number::parse(id.as_str()).ok());
    number.map_or_else(|| id.to_string(), |number| number.normalize().to_string())
}

fn refusal(id: Json, code: i32, cause: &str) -> Json {
    let message = format!("Lineage could not record this call, so it was not made: {cause}");
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

impl Calls {
    pub fn new(settings: McpSettings, record: Recorder) -> Self {
        Self { settings, record, open: BTreeMap::new() }
    }

    /// Notes a line from the client. An error is the answer to send back in place of passing the line on.
    pub fn request(&mut self, line: &str) -> Result<(), Json> {
        let Some(messages) = messages(line) else {
            // A server with a laxer parser might run it, unrecorded.
            let may_be_a_call = line.contains("tools") && line.contains("call");
            return if may_be_a_call { Err(refusal(Json::Null, -32700, "it is not JSON")) } else { Ok(()) };
        };
        for message in &messages {
            let params = message.get("params").and_then(|params| members(params.get())).unwrap_or_default();
            match member(message, "method").as_str() {
                Some("tools/call") => self.start(&member(message, "id"), &params).map_err(|cause| {
                    let mut refusals =
                        messages.iter().map(|message| refusal(member(message, "id"), -32603, &cause.message));
                    if line.trim_start().starts_with('[') {
                        refusals.collect::<Json>()
                    } else {
                        refusals.next().unwrap_or_default()
                    }
                })?,
                Some("notifications/cancelled") => {
                    let call = self.open.get_mut(&request_key(&member(&params, "requestId")));
                    if let Some(call) = call.filter(|call| !call.cancelled) {
                        call.cancelled = true;
                        let body = call.body.clone();
                        self.lose(body, "the client cancelled the call");
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The start is logged before the call is made, so a call is in the log even if this process is killed.
    fn start(&mut self, id: &Json, params: &Members) -> Result<()> {
        let McpSettings { about, user, role, shown_to } = &mut self.settings;
        let tool = about::name(member(params, "name").as_str(), "unnamed tool");
        let raw = params.get("arguments").map_or("{}", |raw| raw.get());
        let arguments = members(raw).unwrap_or_default();
        let arguments: Json = arguments.iter().map(|(key, value)| (key.clone(), about::kept(value.get()))).collect();
        let subject = about.subject(&arguments).unwrap_or(json!({"entity": "Tool", "id": tool}));
        let mut body = json!({"intent": tool, "status": "noted", "subject": subject, "shownTo": shown_to});
        if let Some(user) = user {
            body["proposer"] = json!({"id": user, "role": role});
        }
        let mut start = body.clone();
        start["params"] = json!({"arguments": about::kept(raw)});
        start["reasons"] =
            json!([reason("called", &format!("The tool was called: {UNKNOWN}, unless a later record gives it."))]);
        body["parent"] = (self.record)(start)?["effectId"].take();
        if let Some(earlier) = self.open.insert(request_key(id), Open { body, cancelled: false }) {
            self.abandon(earlier, "the client used its request id again");
        }
        Ok(())
    }

    /// Notes a line from the server. If it holds results of calls, gives the line again with their receipts.
    pub fn reply(&mut self, line: &str) -> Option<String> {
        let mut messages = Some(line).filter(|_| !self.open.is_empty()).and_then(messages)?;
        let stamped = messages.iter_mut().filter_map(|message| self.finish(message)).count();
        match &messages[..] {
            _ if stamped == 0 => None,
            [message] if !line.trim_start().starts_with('[') => serde_json::to_string(message).ok(),
            batch => serde_json::to_string(batch).ok(),
        }
    }

    fn finish(&mut self, message: &mut Members) -> Option<()> {
        // A server's own requests have ids too, but neither of these.
        let (key, raw) = ["result", "error"].into_iter().find_map(|key| Some((key, message.get(key)?.get())))?;
        let Open { mut body, .. } = self.open.remove(&request_key(&member(message, "id")))?;
        let mut answer = members(raw).unwrap_or_default();
        // A reason reaches all who see the record, so it quotes nothing of the answer.
        let remark = if key == "error" {
            Some(reason("protocol error", "The server answered with an error."))
        } else if member(&answer, "isError") == true {
            // MCP reports a failure and a refusal alike, so neither is called a rejection.
            Some(reason("tool error", "The tool failed or refused."))
        } else if member(&answer, "resultType") == "input_required" {
            Some(reason("input required", "The tool asked for more input."))
        } else if answer.contains_key("task") || member(&answer, "resultType") == "task" {
            Some(reason(UNKNOWN, &format!("The call went on as a task: {UNKNOWN}.")))
        } else {
            None
        };
        body["params"] = json!({key: about::kept(raw)});
        match remark {
            Some(remark) => body["reasons"] = json!([remark]),
            None => body["status"] = "confirmed".into(),
        }
        let receipt = self.end(body).filter(|_| key == "result")?;
        let mut meta = answer.get("_meta").and_then(|meta| members(meta.get())).unwrap_or_default();
        meta.insert(RECEIPT_KEY.into(), to_raw_value(&receipt).ok()?);
        members(raw)?;
        answer.insert("_meta".into(), to_raw_value(&meta).ok()?);
        message.insert(key.into(), to_raw_value(&answer).ok()?).map(drop)
    }

    /// The call has been made, so its answer goes to the client even if this fails.
    fn end(&mut self, body: Json) -> Option<Json> {
        let recorded =
            (self.record)(body).inspect_err(|cause| eprintln!("lineage: a call's end was not recorded: {cause}"));
        Some(recorded.ok()?["receipt"].take())
    }

    fn lose(&mut self, mut body: Json, cause: &str) {
        body["reasons"] = json!([reason(UNKNOWN, &format!("No answer was seen, since {cause}: {UNKNOWN}."))]);
        self.end(body);
    }

    fn abandon(&mut self, call: Open, cause: &str) {
        if !call.cancelled {
            self.lose(call.body, cause);
        }
    }

    /// The server has gone.
    pub fn close(&mut self) {
        std::mem::take(&mut self.open).into_values().for_each(|call| self.abandon(call, "the server stopped"));
    }
}
