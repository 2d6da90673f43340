//! The transport of browsers and Node.

use gloo_net::http::{Method, RequestBuilder};
use js_sys::{Reflect, Uint8Array};
use lineage_proof::value::Time;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{ReadableStreamDefaultReader, RequestCache, Response};

use super::{Reply, Transport};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fetch {
    /// With no final slash; empty for the page's own origin.
    pub server: String,
    pub token: Option<String>,
}

impl Fetch {
    pub fn authorised(&self, builder: RequestBuilder) -> RequestBuilder {
        let Some(token) = &self.token else { return builder };
        // A header that cannot be sent would throw.
        let token: String = token.chars().filter(char::is_ascii_graphic).collect();
        builder.header("Authorization", &format!("Bearer {token}"))
    }
}

fn cut_off<E>(_: E) -> gloo_net::Error {
    gloo_net::Error::GlooError("the reply was cut off".into())
}

/// What `arrayBuffer()` gives waits for the collector, which would take an audit of a million decisions past 512 MB.
async fn body_of(response: Response) -> Result<Vec<u8>, JsValue> {
    let Some(stream) = response.body() else { return Ok(Vec::new()) };
    let (reader, mut body) = (stream.get_reader().unchecked_into::<ReadableStreamDefaultReader>(), Vec::new());
    loop {
        let chunk = Reflect::get(&JsFuture::from(reader.read()).await?, &"value".into())?;
        if chunk.is_undefined() {
            return Ok(body);
        }
        let (chunk, start) = (chunk.unchecked_into::<Uint8Array>(), body.len());
        body.resize(start + chunk.length() as usize, 0);
        chunk.copy_to(&mut body[start..]);
        // This frees it now, unless it shares its buffer. Older browsers lack the call.
        if chunk.buffer().byte_length() == chunk.length() {
            chunk.buffer().transfer_with_length(0).ok();
        }
    }
}

impl Transport for Fetch {
    fn now(&self) -> Option<Time> {
        Time::new((js_sys::Date::now() / 1000.0) as i64, 0)
    }

    async fn send(&self, path: &str, body: Option<String>) -> Result<Reply, String> {
        // A log can be replaced at one address, and so its tiles and a static export's files. Whatever a browser has kept
        // of those, or a host's headers allow, a check is of what the address serves now.
        let builder = RequestBuilder::new(&format!("{}{path}", self.server)).cache(RequestCache::NoStore);
        let builder = self.authorised(builder);
        let request = match body {
            Some(body) => builder.method(Method::POST).header("Content-Type", "application/json").body(body),
            None => builder.build(),
        };
        let reply = async {
            let response = request?.send().await?;
            let status = response.status();
            Ok(Reply { status, body: body_of(response.into()).await.map_err(cut_off)? })
        };
        reply.await.map_err(|error: gloo_net::Error| error.to_string())
    }
}
