//! The transport of browsers and Node.

mod in_place;

use gloo_net::http::{Method, RequestBuilder};
use js_sys::{Function, Reflect, Uint8Array};
use lineage_proof::value::Time;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, ReadableStream, ReadableStreamDefaultReader, RequestCache, Response};

use super::{Reply, Transport};

/// How long a server may say nothing. A phone that changes network is never told that its connection has gone.
const SILENCE_MS: u32 = 30_000;
/// A document is made whole before its first byte is sent.
const DOCUMENT_SILENCE_MS: u32 = 120_000;
/// A request's body gets a millisecond more for each this many bytes, which is 160 kbit/s.
const SLOWEST_UPLOAD: usize = 20;

// The same in a page, a worker and Node.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(then: &Function, ms: u32) -> JsValue;
    #[wasm_bindgen(js_name = clearTimeout)]
    fn clear_timeout(timer: &JsValue);
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fetch {
    /// With no final slash; empty for the page's own origin.
    pub server: String,
    pub token: Option<String>,
}

/// A reply whose body is still arriving. Dropping it ends the request.
pub struct Incoming {
    pub status: u16,
    /// `None` once the body has ended.
    reader: Option<ReadableStreamDefaultReader>,
    controller: AbortController,
    silence_ms: u32,
}

/// Awaits `step` of a request, which is aborted if that takes longer than `ms`.
async fn within<A>(ms: u32, controller: &AbortController, step: impl Future<Output = A>) -> A {
    struct Timer(JsValue);
    impl Drop for Timer {
        fn drop(&mut self) {
            clear_timeout(&self.0);
        }
    }
    let abort: Function = Reflect::get(controller, &"abort".into()).unwrap_or_default().unchecked_into();
    let _timer = Timer(set_timeout(&abort.bind0(controller), ms));
    step.await
}

/// `otherwise`, unless it was silence that ended the request.
fn failure(controller: &AbortController, otherwise: String) -> String {
    if controller.signal().aborted() { "it did not answer in time".into() } else { otherwise }
}

impl Fetch {
    /// A GET of `path`, or with a JSON `body` a POST. It fails once the server has said nothing for `silence_ms`.
    pub fn open(
        &self,
        path: &str,
        body: Option<String>,
        silence_ms: u32,
    ) -> impl Future<Output = Result<Incoming, String>> {
        self.open_with(path, body, silence_ms, |stream| stream.get_reader().unchecked_into())
    }

    async fn open_with(
        &self,
        path: &str,
        body: Option<String>,
        silence_ms: u32,
        reader_of: impl FnOnce(ReadableStream) -> ReadableStreamDefaultReader,
    ) -> Result<Incoming, String> {
        let controller = AbortController::new().map_err(|_| "no request can be made here")?;
        let upload_ms = (body.as_ref().map_or(0, String::len) / SLOWEST_UPLOAD) as u32;
        // A log can be replaced at one address, and so its tiles and a static export's files. Whatever a browser has kept
        // of those, or a host's headers allow, a check is of what the address serves now.
        let builder = RequestBuilder::new(&format!("{}{path}", self.server)).cache(RequestCache::NoStore);
        let builder = self.authorised(builder).abort_signal(Some(&controller.signal()));
        let request = match body {
            Some(body) => builder.method(Method::POST).header("Content-Type", "application/json").body(body),
            None => builder.build(),
        };
        let response = within(silence_ms + upload_ms, &controller, async { request?.send().await }).await;
        let response: Response = response.map_err(|error| failure(&controller, error.to_string()))?.into();
        let reader = response.body().map(reader_of);
        Ok(Incoming { status: response.status(), reader, controller, silence_ms })
    }

    fn authorised(&self, builder: RequestBuilder) -> RequestBuilder {
        let Some(token) = &self.token else { return builder };
        // A header that cannot be sent would throw.
        let token: String = token.chars().filter(char::is_ascii_graphic).collect();
        builder.header("Authorization", &format!("Bearer {token}"))
    }
}

impl Incoming {
    /// Adds the next piece to `body`. False at the end.
    pub async fn read_into(&mut self, body: &mut Vec<u8>) -> Result<bool, String> {
        let Some(reader) = &self.reader else { return Ok(false) };
        let read = within(self.silence_ms, &self.controller, JsFuture::from(reader.read())).await;
        let chunk = read.and_then(|read| Reflect::get(&read, &"value".into()));
        let chunk = chunk.map_err(|_| failure(&self.controller, "the reply was cut off".into()))?;
        if chunk.is_undefined() {
            self.reader = None;
            return Ok(false);
        }
        let (chunk, start) = (chunk.unchecked_into::<Uint8Array>(), body.len());
        body.resize(start + chunk.length() as usize, 0);
        chunk.copy_to(&mut body[start..]);
        Ok(true)
    }
}

impl Drop for Incoming {
    fn drop(&mut self) {
        if self.reader.is_some() {
            self.controller.abort();
        }
    }
}

impl Transport for Fetch {
    fn now(&self) -> Option<Time> {
        Time::new((js_sys::Date::now() / 1000.0) as i64, 0)
    }

    async fn send(&self, path: &str, body: Option<String>) -> Result<Reply, String> {
        let silence_ms = if path.starts_with("/api/document/") { DOCUMENT_SILENCE_MS } else { SILENCE_MS };
        let mut incoming = self.open(path, body, silence_ms).await?;
        let mut body = Vec::new();
        while incoming.read_into(&mut body).await? {}
        Ok(Reply { status: incoming.status, body })
    }
}
