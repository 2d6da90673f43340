//! The transport of browsers and Node.

use gloo_net::http::{Method, RequestBuilder};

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

impl Transport for Fetch {
    async fn send(&self, path: &str, body: Option<String>) -> Result<Reply, String> {
        let builder = self.authorised(RequestBuilder::new(&format!("{}{path}", self.server)));
        let request = match body {
            Some(body) => builder.method(Method::POST).header("Content-Type", "application/json").body(body),
            None => builder.build(),
        };
        let reply = async {
            let response = request?.send().await?;
            Ok(Reply { status: response.status(), body: response.binary().await? })
        };
        reply.await.map_err(|error: gloo_net::Error| error.to_string())
    }
}
