//! The worker's end, and the messages between it and the page.
//!
//! Messages are JSON text, which keeps every digit of a number. A job may come with one attachment, such as a file.

use lineage_audit::{CheckError, Phase};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub phase: Phase,
    pub done: u64,
    pub total: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Ready,
    Progress(Progress),
    Done(Result<Box<RawValue>, CheckError>),
}

pub(super) fn unreadable(error: serde_json::Error) -> CheckError {
    CheckError::Unusable(format!("the page and its worker do not agree ({error}); reload the page"))
}

fn post(message: &Message) {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    scope.post_message(&serde_json::to_string(message).unwrap_or_default().into()).ok();
}

/// Tells the page how far the job is.
pub fn report(done: u64, total: Option<u64>) {
    report_phase(Phase::Records, done, total);
}

pub fn report_phase(phase: Phase, done: u64, total: Option<u64>) {
    post(&Message::Progress(Progress { phase, done, total }));
}

/// A job's answer, ready to send.
pub fn answer(value: &impl Serialize) -> Result<Box<RawValue>, CheckError> {
    serde_json::value::to_raw_value(value).map_err(unreadable)
}

/// Runs each job with its attachment. The page sends one only when the last is done.
pub fn serve<J: DeserializeOwned + 'static, F: Future<Output = Result<Box<RawValue>, CheckError>> + 'static>(
    run: fn(J, JsValue) -> F,
) {
    let on_job = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let sent: js_sys::Array = event.data().unchecked_into();
        let job = serde_json::from_str(&sent.get(0).as_string().unwrap_or_default()).map_err(unreadable);
        wasm_bindgen_futures::spawn_local(async move {
            post(&Message::Done(async { run(job?, sent.get(1)).await }.await));
        });
    });
    let on_job = on_job.into_js_value();
    js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>().set_onmessage(Some(on_job.unchecked_ref()));
    post(&Message::Ready);
}
