//! Follows the tool calls on one connection, and says what becomes of each message.

use std::collections::BTreeMap;
use std::sync::Arc;

use lineage_audit::walk::RECEIPT_KEY;
use serde::Serialize;
use serde_json::value::to_raw_value;
use serde_json::{Value as Json, json};

use super::bodies::{CallNoteReply, CallStage};
use super::message::{
    INTERNAL_ERROR, INVALID_REQUEST, Members, PARSE_ERROR, answer, error, inner, is_batch, member, members, messages,
    request_key,
};
use super::own_tools;
use super::proxy::{Admission, Proxy, Started};
use super::screen::screen;
use super::told::DECISION_KEY;

/// What to do with a line from the client.
pub enum Step {
    /// Send it to the server as it came.
    Pass,
    /// Send the server this in its place.
    Send(String),
    /// Send the client this, and the server nothing.
    Answer(Json),
    Ignore,
}

/// A request that the server has yet to answer.
enum Pending {
    Call {
        call: Box<Started>,
        is_cancelled: bool,
    },
    ToolList,
    /// Followed only at a gate, so that its answer cannot pass for a call's.
    Other,
}

pub struct Calls {
    proxy: Arc<Proxy>,
    /// By [`request_key`].
    pending: BTreeMap<String, Pending>,
    is_closed: bool,
}

fn unrecorded(id: &Json, code: i32, cause: &str) -> Json {
    error(id, code, &format!("Lineage could not record this call, so it was not made: {cause}"))
}

/// Adds to a result's `_meta`, and keeps what is there.
fn stamp(result: &mut Members, key: &str, value: &impl Serialize) -> Option<()> {
    let mut meta = inner(result, "_meta");
    meta.insert(key.into(), to_raw_value(value).ok()?);
    result.insert("_meta".into(), to_raw_value(&meta).ok()?);
    Some(())
}

fn stage_of(result: &Members) -> CallStage {
    if member(result, "isError") == true {
        CallStage::ToolError
    } else if member(result, "resultType") == "input_required" {
        CallStage::InputRequired
    } else if result.contains_key("task") || member(result, "resultType") == "task" {
        CallStage::Task
    } else {
        CallStage::Succeeded
    }
}

impl Calls {
    pub fn new(proxy: Arc<Proxy>) -> Self {
        Self { proxy, pending: BTreeMap::new(), is_closed: false }
    }

    /// Takes a line from the client.
    pub fn request(&mut self, line: &str) -> Step {
        if !self.proxy.settings.decide {
            return self.follow(line).map_or(Step::Pass, Step::Answer);
        }
        match screen(line) {
            Ok(line) => self.follow(&line).map_or(Step::Send(line), Step::Answer),
            Err(refusal) => refusal.map_or(Step::Ignore, Step::Answer),
        }
    }

    /// Gives the answer, if the line must not be passed on.
    fn follow(&mut self, line: &str) -> Option<Json> {
        let Some(messages) = messages(line) else {
            // A server with a laxer parser might run it, unrecorded.
            let may_be_a_call = self.proxy.settings.decide || (line.contains("tools") && line.contains("call"));
            return may_be_a_call.then(|| unrecorded(&Json::Null, PARSE_ERROR, "it is not JSON"));
        };
        if !is_batch(line) {
            let message = messages.first()?;
            return self.own_tool(message).or_else(|| self.follow_one(message));
        }
        let refusal = messages.iter().find_map(|message| self.follow_one(message))?;
        let refused =
            |message: &Members| json!({"jsonrpc": "2.0", "id": member(message, "id"), "error": refusal["error"]});
        Some(messages.iter().map(refused).collect())
    }

    fn own_tool(&self, message: &Members) -> Option<Json> {
        if !self.proxy.settings.offers_own_tools() || member(message, "method") != "tools/call" {
            return None;
        }
        let params = inner(message, "params");
        let name = Some(member(&params, "name")).filter(own_tools::is_own)?;
        Some(answer(message, own_tools::call(&self.proxy, &name, member(&params, "arguments"))))
    }

    fn follow_one(&mut self, message: &Members) -> Option<Json> {
        let (id, method) = (member(message, "id"), member(message, "method"));
        let is_gated_request = self.proxy.settings.decide && !id.is_null() && !method.is_null();
        if is_gated_request && self.pending.contains_key(&request_key(&id)) {
            return Some(error(&id, INVALID_REQUEST, "another request with this id has not been answered yet"));
        }
        let pending = match method.as_str() {
            Some("tools/call") if self.is_closed => return Some(error(&id, INTERNAL_ERROR, "the server has stopped")),
            Some("tools/call") => match self.proxy.admit(&inner(message, "params")) {
                Ok(Admission::Started(call)) => Pending::Call { call, is_cancelled: false },
                Ok(Admission::Refused(result)) => return Some(answer(message, result)),
                Err(cause) => return Some(unrecorded(&id, INTERNAL_ERROR, &Proxy::for_agent(&cause))),
            },
            Some("tools/list") if self.proxy.settings.offers_own_tools() => Pending::ToolList,
            _ if is_gated_request => Pending::Other,
            Some("notifications/cancelled") => {
                self.cancel(&member(&inner(message, "params"), "requestId"));
                return None;
            }
            _ => return None,
        };
        if let Some(earlier) = self.pending.insert(request_key(&id), pending) {
            self.abandon(earlier, CallStage::IdReused);
        }
        None
    }

    /// The call stays pending, since its answer may be on its way.
    fn cancel(&mut self, id: &Json) {
        let Some(Pending::Call { call, is_cancelled }) = self.pending.get_mut(&request_key(id)) else { return };
        if !std::mem::replace(is_cancelled, true) {
            let call = call.clone();
            self.end(&call, CallStage::Cancelled, Json::Null);
        }
    }

    /// Takes a line from the server. If it holds results that gain something, gives the line again.
    pub fn reply(&mut self, line: &str) -> Option<String> {
        let mut messages = Some(line).filter(|_| !self.pending.is_empty()).and_then(messages)?;
        let changed = messages.iter_mut().filter_map(|message| self.finish(message)).count();
        match &messages[..] {
            _ if changed == 0 => None,
            [message] if !is_batch(line) => serde_json::to_string(message).ok(),
            batch => serde_json::to_string(batch).ok(),
        }
    }

    /// `None` if the message stays as it is.
    fn finish(&mut self, message: &mut Members) -> Option<()> {
        // A server's own requests have ids too, but neither of these.
        let (key, raw) = ["result", "error"].into_iter().find_map(|key| Some((key, message.get(key)?.get())))?;
        let pending = self.pending.remove(&request_key(&member(message, "id")))?;
        let result = match (pending, members(raw).filter(|_| key == "result")) {
            (Pending::Call { call, .. }, Some(result)) => self.finish_call(*call, raw, result)?,
            (Pending::Call { call, .. }, None) => {
                let stage = if key == "error" { CallStage::ProtocolError } else { CallStage::Succeeded };
                self.end(&call, stage, json!({key: call.omissions.kept_of_server(raw)}));
                return None;
            }
            (Pending::ToolList, Some(mut list)) => own_tools::add_to(&mut list).map(|()| list)?,
            _ => return None,
        };
        message.insert("result".into(), to_raw_value(&result).ok()?).map(drop)
    }

    /// The record holds the result as the client gets it, less the receipt.
    fn finish_call(&self, call: Started, raw: &str, mut result: Members) -> Option<Members> {
        let logged = match &call.decision {
            Some(decision) => {
                stamp(&mut result, DECISION_KEY, &json!({"effectId": decision, "verdict": "run"}))?;
                serde_json::to_string(&result).ok()?
            }
            None => raw.to_owned(),
        };
        let stage = stage_of(&result);
        let noted = self.end(&call, stage, json!({"result": call.omissions.kept_of_server(&logged)}))?;
        if stage == CallStage::InputRequired {
            self.proxy.await_input(call, noted.effect_id, member(&result, "requestState"));
        }
        stamp(&mut result, RECEIPT_KEY, &noted.receipt).map(|()| result)
    }

    /// The call has been made, so its answer goes to the client even if this fails.
    fn end(&self, call: &Started, stage: CallStage, params: Json) -> Option<CallNoteReply> {
        let noted = self.proxy.note(call, stage, params);
        noted.inspect_err(|cause| eprintln!("lineage: a call's end was not recorded: {cause}")).ok()
    }

    fn abandon(&self, pending: Pending, stage: CallStage) {
        if let Pending::Call { call, is_cancelled: false } = pending {
            self.end(&call, stage, Json::Null);
        }
    }

    /// No answer to this request will come.
    pub fn lose(&mut self, id: &Json) {
        if let Some(pending) = self.pending.remove(&request_key(id)) {
            self.abandon(pending, CallStage::ConnectionLost);
        }
    }

    /// The server has gone.
    pub fn close(&mut self) {
        self.is_closed = true;
        std::mem::take(&mut self.pending).into_values().for_each(|call| self.abandon(call, CallStage::ServerStopped));
    }
}
