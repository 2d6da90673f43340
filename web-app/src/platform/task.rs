//! The page's end of the worker. Each job has a worker of its own, so cancelling is ending it.

use leptos::prelude::*;
use lineage_audit::CheckError;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};

use super::worker::{Message, Progress, unreadable};

/// Where a job stands. `A` is what it answers.
#[derive(Clone, Debug)]
pub enum Stage<A> {
    Running(Progress),
    Cancelled,
    Done(Result<A, CheckError>),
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

/// One job, which ends when the view that started it does.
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
        let stopped =
            || Stage::Done(Err(CheckError::Unusable("the worker stopped; reload the page to try again".into())));
        let (options, job) = (WorkerOptions::new(), JsValue::from(serde_json::to_string(job).unwrap_or_default()));
        options.set_type(WorkerType::Module);
        let script = format!("{}/worker.js?lang={}", super::browser::home(), super::words::words().language());
        let running = Worker::new_with_options(&script, &options).ok().map(|worker| {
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
