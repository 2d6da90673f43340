//! The workers that help a job: while it replays, one fetches and hashes its bundles, and another reads the public tiles.
//!
//! The job's worker starts them, so they end with the job, and no other script can write to any of them.

use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use js_sys::{Array, ArrayBuffer, Function, Object, Reflect, Uint8Array};
use lineage_audit::{CheckError, Leaves, Piece, Ranges, Reply, TilePass, Transport};
use lineage_proof::log::Checkpoint;
use lineage_proof::value::Time;
use lineage_proof::verify::{Verified, hash_bundle, read_hashed};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, Event, MessageEvent, Worker, WorkerOptions, WorkerType};

use super::Access;

/// The names that tell a worker to be a helper.
const PROVER: &str = "prover";
const TILE_READER: &str = "tiles";
/// So many bundles may wait for the replay.
const AHEAD: usize = 2;
/// A helper says this often that it is there, since a bundle may take any time to arrive.
const PULSE_MS: i32 = 5_000;
const SILENCE_MS: i32 = 60_000;

/// The first message to a helper. Each later one is the buffer of a bundle that has been taken, to be used
/// again, since the collector would let hundreds of them gather.
#[derive(Serialize, Deserialize)]
struct Order {
    access: Access,
    task: Task,
}

#[derive(Serialize, Deserialize)]
enum Task {
    Prove(Ranges),
    ReadTiles(TilePass),
}

impl Task {
    fn name(&self) -> &'static str {
        match self {
            Self::Prove(_) => PROVER,
            Self::ReadTiles(_) => TILE_READER,
        }
    }
}

/// What a helper says as JSON text. A hashed bundle comes as bytes.
#[derive(Serialize, Deserialize)]
enum Signal {
    Ready,
    Alive,
    Progress(u64),
    /// With what a pass over the tiles found.
    Ended(Result<Option<Leaves>, CheckError>),
}

/// What a job waits for.
enum Heard {
    Bundle(Vec<u8>),
    Progress(u64),
    End(Option<Leaves>),
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn to_message(value: &impl Serialize) -> JsValue {
    serde_json::to_string(value).unwrap_or_default().into()
}

fn from_message<T: serde::de::DeserializeOwned>(message: &JsValue) -> Option<T> {
    serde_json::from_str(&message.as_string()?).ok()
}

/// Queues the data of each message event that its handler is given, and `undefined` for any other call.
struct Inbox {
    messages: UnboundedReceiver<JsValue>,
    handler: Closure<dyn Fn(JsValue)>,
}

impl Inbox {
    fn new() -> Self {
        let (sender, messages) = unbounded();
        let handler = Closure::<dyn Fn(JsValue)>::new(move |event: JsValue| {
            // Or else a helper's error would go on to the page, as that of the job's own worker.
            event.dyn_ref::<Event>().inspect(|event| event.prevent_default());
            let data = event.dyn_ref::<MessageEvent>().map_or(JsValue::UNDEFINED, MessageEvent::data);
            sender.unbounded_send(data).ok();
        });
        Self { messages, handler }
    }

    fn handler(&self) -> &Function {
        self.handler.as_ref().unchecked_ref()
    }

    async fn next(&mut self) -> JsValue {
        self.messages.next().await.unwrap_or_default()
    }
}

/// For a job's worker: a reader's way to a server, with helpers for a long audit.
#[derive(Clone)]
pub struct Helped(pub Access);

impl Transport for Helped {
    fn now(&self) -> Option<Time> {
        self.0.wire().now()
    }

    async fn send(&self, path: &str, body: Option<String>) -> Result<Reply, String> {
        // Only the demo alters a reply, and its logs are short.
        if self.0.tamper {
            return self.0.wire().send(path, body).await;
        }
        self.0.fetch().send_in_place(path, body).await
    }

    fn proved(
        &self,
        ranges: Ranges,
        checkpoint: Verified<Checkpoint>,
    ) -> impl Stream<Item = Result<Piece, CheckError>> {
        let stopped = || stopped(PROVER);
        let prover = Helper::start(Order { access: self.0.clone(), task: Task::Prove(ranges) });
        let messages = stream::try_unfold(prover, move |prover| async move {
            let mut prover = prover.ok_or_else(stopped)?;
            match prover.next().await? {
                Heard::Bundle(message) => Ok(Some((message, Some(prover)))),
                Heard::End(_) => Ok(None),
                Heard::Progress(_) => Err(stopped()),
            }
        });
        let read =
            move |message: Result<Vec<u8>, CheckError>| read_hashed(&message?, checkpoint.clone()).ok_or_else(stopped);
        Piece::of_all(messages.map(read))
    }

    async fn passed_over(&self, pass: TilePass, mut progress: impl FnMut(u64)) -> Result<Leaves, CheckError> {
        if !pass.is_long() {
            return pass.run(self, progress).await;
        }
        let reader = Helper::start(Order { access: self.0.clone(), task: Task::ReadTiles(pass) });
        let mut reader = reader.ok_or_else(|| stopped(TILE_READER))?;
        loop {
            match reader.next().await? {
                Heard::Progress(done) => progress(done),
                Heard::End(Some(leaves)) => return Ok(leaves),
                Heard::End(None) | Heard::Bundle(_) => return Err(stopped(TILE_READER)),
            }
        }
    }
}

fn stopped(name: &str) -> CheckError {
    let work = if name == PROVER { "proves the records" } else { "reads the tree" };
    CheckError::Unusable(format!("the worker that {work} stopped; try again"))
}

/// The job's end of a helper, which ends when this is dropped.
struct Helper {
    worker: Worker,
    inbox: Inbox,
    order: Order,
    silence: Option<i32>,
}

impl Helper {
    fn start(order: Order) -> Option<Self> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        options.set_name(order.task.name());
        let location: Object = Reflect::get(&scope(), &"location".into()).ok()?.unchecked_into();
        let worker = Worker::new_with_options(&String::from(location.to_string()), &options).ok()?;
        let inbox = Inbox::new();
        worker.set_onmessage(Some(inbox.handler()));
        worker.set_onerror(Some(inbox.handler()));
        Some(Self { worker, inbox, order, silence: None })
    }

    async fn next(&mut self) -> Result<Heard, CheckError> {
        let name = self.order.task.name();
        let stopped = || stopped(name);
        loop {
            self.silence =
                scope().set_timeout_with_callback_and_timeout_and_arguments_0(self.inbox.handler(), SILENCE_MS).ok();
            let message = self.inbox.next().await;
            self.stop_waiting();
            if let Some(bundle) = message.dyn_ref::<Uint8Array>() {
                let (bytes, buffer) = (bundle.to_vec(), bundle.buffer());
                self.worker.post_message_with_transfer(&buffer, &Array::of1(&buffer)).map_err(|_| stopped())?;
                return Ok(Heard::Bundle(bytes));
            }
            match from_message::<Signal>(&message).ok_or_else(stopped)? {
                Signal::Ready => self.worker.post_message(&to_message(&self.order)).map_err(|_| stopped())?,
                Signal::Alive => {}
                Signal::Progress(done) => return Ok(Heard::Progress(done)),
                Signal::Ended(ended) => return ended.map(Heard::End),
            }
        }
    }

    fn stop_waiting(&mut self) {
        if let Some(timer) = self.silence.take() {
            scope().clear_timeout_with_handle(timer);
        }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.stop_waiting();
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

pub fn is_this_worker() -> bool {
    [PROVER, TILE_READER].contains(&scope().name().as_str())
}

fn signal(signal: &Signal) {
    scope().post_message(&to_message(signal)).ok();
}

/// A helper's own end.
pub fn serve() {
    let mut inbox = Inbox::new();
    scope().set_onmessage(Some(inbox.handler()));
    let pulse = Closure::<dyn Fn()>::new(|| signal(&Signal::Alive)).into_js_value();
    scope().set_interval_with_callback_and_timeout_and_arguments_0(pulse.unchecked_ref(), PULSE_MS).ok();
    signal(&Signal::Ready);
    wasm_bindgen_futures::spawn_local(async move {
        let ended = carry_out(&mut inbox).await;
        scope().set_onmessage(None);
        signal(&Signal::Ended(ended));
    });
}

async fn carry_out(inbox: &mut Inbox) -> Result<Option<Leaves>, CheckError> {
    let Order { access, task } = from_message(&inbox.next().await).ok_or_else(|| stopped(&scope().name()))?;
    let transport = Helped(access);
    match task {
        Task::Prove(ranges) => send_bundles(ranges, &transport, inbox).await.map(|()| None),
        Task::ReadTiles(pass) => pass.run(&transport, |done| signal(&Signal::Progress(done))).await.map(Some),
    }
}

async fn send_bundles(ranges: Ranges, transport: &Helped, inbox: &mut Inbox) -> Result<(), CheckError> {
    let stopped = || stopped(PROVER);
    let mut bundles = std::pin::pin!(ranges.bundles(transport));
    let mut sent = 0;
    while let Some(bundle) = bundles.try_next().await? {
        let bytes = hash_bundle(&bundle);
        drop(bundle);
        let length = u32::try_from(bytes.len()).map_err(|_| stopped())?;
        let returned = if sent < AHEAD { None } else { inbox.next().await.dyn_into::<ArrayBuffer>().ok() };
        let fitting = returned.filter(|buffer| buffer.byte_length() >= length);
        let buffer = fitting.unwrap_or_else(|| ArrayBuffer::new(length.saturating_add(length / 4)));
        let message = Uint8Array::new_with_byte_offset_and_length(&buffer, 0, length);
        message.copy_from(&bytes);
        scope().post_message_with_transfer(&message, &Array::of1(&buffer)).map_err(|_| stopped())?;
        sent += 1;
    }
    Ok(())
}
