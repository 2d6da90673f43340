//! Requests to a server.

use std::time::Duration;

use lineage_audit::{Reply, Transport};
use lineage_ledger::error::Result;
use lineage_proof::value::Time;

const MAX_REPLY: u64 = 1 << 30;

#[derive(Clone)]
pub struct Server {
    agent: ureq::Agent,
    address: String,
    token: Option<String>,
}

impl Server {
    pub fn new(address: &str, token: Option<String>) -> Self {
        let scheme = if address.contains("://") { "" } else { "http://" };
        let address = format!("{scheme}{}", address.trim_end_matches('/'));
        let config = crate::outbound::config(&address, Duration::from_secs(120));
        Self { agent: config.build().into(), address, token }
    }

    /// The body of a successful reply.
    pub fn call(&self, path: &str, body: Option<String>) -> Result<Vec<u8>> {
        Ok(pollster::block_on(self.request(path, body))?)
    }
}

impl Transport for Server {
    fn now(&self) -> Option<Time> {
        Some(lineage_ledger::now())
    }

    async fn send(&self, path: &str, body: Option<String>) -> Result<Reply, String> {
        let mut request = ureq::http::Request::builder().uri(format!("{}{path}", self.address));
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {}", token.trim()));
        }
        let exchange = || {
            let mut response = match body {
                Some(body) => {
                    self.agent.run(request.method("POST").header("Content-Type", "application/json").body(body)?)?
                }
                None => self.agent.run(request.body(())?)?,
            };
            Ok(Reply {
                status: response.status().as_u16(),
                body: response.body_mut().with_config().limit(MAX_REPLY).read_to_vec()?,
            })
        };
        exchange().map_err(|error: ureq::Error| format!("{}: {error}", self.address))
    }
}
