//! Both ends of the worker. Each job has a worker of its own, so cancelling is ending it.
//!
//! Messages are JSON text, which keeps every digit of a number. A job may come with one attachment, such as a file.

use leptos::prelude::*;
use lineage_core::audit::Trouble;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent, Worker, WorkerOptions, WorkerType};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub done: u64,
    pub total: Option<u64>,
}

#[derive(Serialize, Deserialize)]
enum Message {
    Ready,
    Progress(Progress),
    Done(Result<Box<RawValue>, Trouble>),
}

/// Where a job stands. `A` is what it answers.
#[derive(Clone, Debug)]
pub enum Stage<A> {
    Running(Progress),
    Cancelled,
    Done(Result<A, Trouble>),
}

fn unreadable(error: serde_json::Error) -> Trouble {
    Trouble::Unusable(format!("the page and its worker do not agree ({error}); reload the page"))
}

fn post(message: &Message) {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    scope.post_message(&serde_json::to_string(message).unwrap_or_default().into()).ok();
}

/// In the worker: tells the page how far the job is.
pub fn report(done: u64, total: Option<u64>) {
    post(&Message::Progress(Progress { done, total }));
}

/// In the worker: a job's answer, ready to send.
pub fn answer(value: &impl Serialize) -> Result<Box<RawValue>, Trouble> {
    serde_json::value::to_raw_value(value).map_err(unreadable)
}

/// In the worker: waits for the job, and runs it with its attachment.
pub fn serve<J: DeserializeOwned + 'static, F: Future<Output = Result<Box<RawValue>, Trouble>> + 'static>(
    run: fn(J, JsValue) -> F,
) {
    let on_job = Closure::once_into_js(move |event: MessageEvent| {
        let sent: js_sys::Array = event.data().unchecked_into();
        let job = serde_json::from_str(&sent.get(0).as_string().unwrap_or_default()).map_err(unreadable);
        wasm_bindgen_futures::spawn_local(async move {
            post(&Message::Done(async { run(job?, sent.get(1)).await }.await));
        });
    });
    js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>().set_onmessage(Some(on_job.unchecked_ref()));
    post(&Message::Ready);
}

struct Running {
    worker: Worker,
    _listener: Closure<dyn FnMut(MessageEvent)>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

/// In the page: one job, which ends when the view that started it does.
pub struct Task<A: 'static> {
    pub stage: RwSignal<Stage<A>>,
    running: StoredValue<Option<Running>, LocalStorage>,
}

impl<A> Clone for Task<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Task<A> {}

impl<A: DeserializeOwned + Send + Sync> Task<A> {
    pub fn start(job: &impl Serialize, attachment: JsValue) -> Self {
        let stage = RwSignal::new(Stage::Running(Progress::default()));
        let stopped = || Stage::Done(Err(Trouble::Unusable("the worker stopped; reload the page to try again".into())));
        let (options, job) = (WorkerOptions::new(), JsValue::from(serde_json::to_string(job).unwrap_or_default()));
        options.set_type(WorkerType::Module);
        let running =
            Worker::new_with_options(&format!("{}/worker.js", super::browser::home()), &options).ok().map(|worker| {
                let own = worker.clone();
                let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
                    let text = (event.type_() == "message").then(|| event.data().as_string()).flatten();
                    let next = match text.and_then(|text| serde_json::from_str(&text).ok()) {
                        Some(Message::Ready) => return drop(own.post_message(&js_sys::Array::of2(&job, &attachment))),
                        Some(Message::Progress(progress)) => return drop(stage.try_set(Stage::Running(progress))),
                        Some(Message::Done(answer)) => {
                            Stage::Done(answer.and_then(|json| serde_json::from_str(json.get()).map_err(unreadable)))
                        }
                        None => stopped(),
                    };
                    own.terminate();
                    stage.try_set(next);
                });
                worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
                worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
                Running { worker, _listener: listener }
            });
        if running.is_none() {
            stage.set(stopped());
        }
        Self { stage, running: StoredValue::new_local(running) }
    }

    pub fn cancel(self) {
        self.running.set_value(None);
        self.stage.set(Stage::Cancelled);
    }
}
