//! Replies read through one buffer, for an audit, which fetches a gigabyte.
//!
//! Any other way of reading a reply leaves its bytes to the collector, and Chromium lets 500 MB of those gather.

use std::cell::RefCell;

use js_sys::{ArrayBuffer, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ReadableStream, ReadableStreamDefaultReader};

use super::{Fetch, SILENCE_MS, failure, within};
use crate::Reply;

const BUFFER_BYTES: u32 = 256 << 10;

#[wasm_bindgen]
extern "C" {
    type ByteStream;
    #[wasm_bindgen(method, catch, js_name = getReader)]
    fn reader(stream: &ByteStream, options: &Object) -> Result<JsValue, JsValue>;

    type ByteReader;
    #[wasm_bindgen(method, js_name = read)]
    fn read_to(reader: &ByteReader, view: &Uint8Array) -> Promise;
}

thread_local! {
    /// One for each request that has been under way at once.
    static SPARE: RefCell<Vec<ArrayBuffer>> = const { RefCell::new(Vec::new()) };
}

/// Safari has only the default reader, which passes over the buffer that it is given.
fn reader_of(stream: ReadableStream) -> ReadableStreamDefaultReader {
    let options: Object = Object::new();
    Reflect::set(&options, &"mode".into(), &"byob".into()).ok();
    let own_buffer = stream.unchecked_ref::<ByteStream>().reader(&options);
    own_buffer.unwrap_or_else(|_| stream.get_reader().into()).unchecked_into()
}

impl Fetch {
    /// As [`Transport::send`](crate::Transport::send). It is apart, so that a page's Wasm does not hold it.
    pub async fn send_in_place(&self, path: &str, body: Option<String>) -> Result<Reply, String> {
        let mut incoming = self.open_with(path, body, SILENCE_MS, reader_of).await?;
        let mut buffer = SPARE.with_borrow_mut(Vec::pop).unwrap_or_else(|| ArrayBuffer::new(BUFFER_BYTES));
        let mut body = Vec::new();
        while let Some(reader) = &incoming.reader {
            let read = reader.unchecked_ref::<ByteReader>().read_to(&Uint8Array::new(&buffer));
            let read = within(SILENCE_MS, &incoming.controller, JsFuture::from(read)).await;
            let read = read.map_err(|_| failure(&incoming.controller, "the reply was cut off".into()))?;
            let member = |name: &str| Reflect::get(&read, &name.into()).unwrap_or_default();
            if let Ok(chunk) = member("value").dyn_into::<Uint8Array>() {
                let start = body.len();
                body.resize(start + chunk.length() as usize, 0);
                chunk.copy_to(&mut body[start..]);
                // A read takes the buffer away, and gives it back beneath the chunk.
                if buffer.byte_length() == 0 {
                    buffer = chunk.buffer();
                }
            }
            if member("done").is_truthy() {
                incoming.reader = None;
            }
        }
        SPARE.with_borrow_mut(|spare| spare.push(buffer));
        Ok(Reply { status: incoming.status, body })
    }
}
