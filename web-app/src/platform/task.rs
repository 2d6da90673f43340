//! The page's end of the worker. Each job has a worker to itself, so cancelling is ending it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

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

/// Hears what a worker says of its job, and `None` if the worker stops.
type Listener = Rc<dyn Fn(Option<Message>)>;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Standing {
    #[default]
    Loading,
    Ready,
    Busy,
    Broken,
}

/// What a [`Runner`] shares with the handler of its worker's messages.
#[derive(Default)]
struct Mailbox {
    standing: Cell<Standing>,
    /// The job that is sent once the worker is ready.
    waiting: RefCell<Option<(js_sys::Array, Listener)>>,
    listener: RefCell<Option<Listener>>,
}

impl Mailbox {
    fn send_waiting(&self, worker: &Worker) {
        if self.standing.get() == Standing::Ready
            && let Some((job, listener)) = self.waiting.take()
        {
            self.standing.set(Standing::Busy);
            self.listener.replace(Some(listener));
            worker.post_message(&job).ok();
        }
    }

    fn receive(&self, worker: &Worker, message: Option<Message>) {
        let listener = match message {
            Some(Message::Progress(_)) => self.listener.borrow().clone(),
            Some(Message::Ready | Message::Done(_)) => {
                self.standing.set(Standing::Ready);
                self.listener.take()
            }
            None => {
                self.standing.set(Standing::Broken);
                self.listener.take().or(self.waiting.take().map(|(_, listener)| listener))
            }
        };
        if let Some(listener) = listener {
            listener(message);
        }
        self.send_waiting(worker);
    }
}

/// A worker, which ends when this is dropped.
struct Runner {
    worker: Worker,
    mailbox: Rc<Mailbox>,
    _handler: Closure<dyn FnMut(MessageEvent)>,
}

thread_local! {
    /// See [`keep_spare`].
    static SPARE: RefCell<Option<Runner>> = const { RefCell::new(None) };
}

/// From now on a worker is kept loaded, so that a file can be checked after the server has gone.
pub fn keep_spare() {
    SPARE.with_borrow_mut(|spare| *spare = spare.take().or_else(Runner::new));
}

impl Runner {
    fn new() -> Option<Self> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let script = format!("{}/worker.js?lang={}", super::browser::home(), super::words::words().language());
        let worker = Worker::new_with_options(&script, &options).ok()?;
        let mailbox = Rc::new(Mailbox::default());
        let (own_worker, own_mailbox) = (worker.clone(), mailbox.clone());
        let handler = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
            let text = (event.type_() == "message").then(|| event.data().as_string()).flatten();
            own_mailbox.receive(&own_worker, text.and_then(|text| serde_json::from_str(&text).ok()));
        });
        worker.set_onmessage(Some(handler.as_ref().unchecked_ref()));
        worker.set_onerror(Some(handler.as_ref().unchecked_ref()));
        Some(Self { worker, mailbox, _handler: handler })
    }

    fn standing(&self) -> Standing {
        self.mailbox.standing.get()
    }

    /// The spare, with a new one in its place, or else a new one.
    fn take() -> Option<Self> {
        let spare = SPARE.take();
        if spare.is_some() {
            keep_spare();
        }
        spare.filter(|spare| spare.standing() != Standing::Broken).or_else(Self::new)
    }

    /// Ends it, unless no other could be loaded. Then it becomes the spare, once any job that it has is over.
    fn dismiss(self) {
        self.mailbox.listener.take();
        self.mailbox.waiting.take();
        let is_needed = SPARE.with_borrow(|spare| match spare.as_ref().map(Self::standing) {
            Some(Standing::Broken) => true,
            Some(Standing::Loading) => self.standing() == Standing::Ready,
            _ => false,
        });
        if is_needed {
            SPARE.set(Some(self));
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

/// A runner that is dismissed when this is dropped.
struct Hired(Option<Runner>);

impl Drop for Hired {
    fn drop(&mut self) {
        if let Some(runner) = self.0.take() {
            runner.dismiss();
        }
    }
}

/// One job, which ends when the view that started it does.
pub struct Task<A: 'static> {
    pub stage: RwSignal<Stage<A>>,
    hired: StoredValue<Hired, LocalStorage>,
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
        let task = Self { stage, hired: StoredValue::new_local(Hired(None)) };
        let job = js_sys::Array::of2(&serde_json::to_string(job).unwrap_or_default().into(), &attachment);
        let Some(runner) = Runner::take() else {
            task.hear(None);
            return task;
        };
        runner.mailbox.waiting.replace(Some((job, Rc::new(move |message| task.hear(message)))));
        runner.mailbox.send_waiting(&runner.worker);
        task.hired.set_value(Hired(Some(runner)));
        task
    }

    fn hear(self, message: Option<Message>) {
        let answer = match message {
            Some(Message::Ready) => return,
            Some(Message::Progress(progress)) => return drop(self.stage.try_set(Stage::Running(progress))),
            Some(Message::Done(answer)) => answer.and_then(|json| serde_json::from_str(json.get()).map_err(unreadable)),
            None => Err(CheckError::Unusable("the worker stopped; reload the page to try again".into())),
        };
        self.hired.try_set_value(Hired(None));
        self.stage.try_set(Stage::Done(answer));
    }

    pub fn cancel(self) {
        self.hired.set_value(Hired(None));
        self.stage.set(Stage::Cancelled);
    }
}
