//! The transport of browsers and Node.

use gloo_net::http::{Method, RequestBuilder};
use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen_futures::JsFuture;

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

impl Transport for Fetch {
    async fn send(&self, path: &str, body: Option<String>) -> Result<Reply, String> {
        let builder = self.authorised(RequestBuilder::new(&format!("{}{path}", self.server)));
        let request = match body {
            Some(body) => builder.method(Method::POST).header("Content-Type", "application/json").body(body),
            None => builder.build(),
        };
        let reply = async {
            let response = request?.send().await?;
            let (status, read) = (response.status(), web_sys::Response::from(response).array_buffer());
            let buffer: ArrayBuffer = async { JsFuture::from(read?).await }.await.map_err(cut_off)?.into();
            let body = Uint8Array::new(&buffer).to_vec();
            // This frees it now. The collector would let a long audit's replies pile up. Older browsers lack the call.
            buffer.transfer_with_length(0).ok();
            Ok(Reply { status, body })
        };
        reply.await.map_err(|error: gloo_net::Error| error.to_string())
    }
}
