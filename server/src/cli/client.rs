//! Requests to a server.

use std::net::IpAddr;
use std::time::Duration;

use lineage_audit::{Reply, Transport};
use lineage_ledger::error::Result;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

const MAX_REPLY: u64 = 1 << 30;

#[derive(Clone)]
pub struct Server {
    agent: ureq::Agent,
    address: String,
    token: Option<String>,
}

fn is_loopback(address: &str) -> bool {
    let Some(host) = address.parse::<Uri>().ok().and_then(|uri| uri.host().map(str::to_ascii_lowercase)) else {
        return false;
    };
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(ip) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
        // RFC 6761, section 6.3.
        Err(_) => host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    }
}

impl Server {
    pub fn new(address: &str, token: Option<String>) -> Self {
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but a second TLS library doubles its build"
        )]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
            .root_certs(RootCerts::PlatformVerifier);
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .timeout_global(Some(Duration::from_secs(120)));
        let scheme = if address.contains("://") { "" } else { "http://" };
        let address = format!("{scheme}{}", address.trim_end_matches('/'));
        // A proxy has a loopback of its own, and would be sent the token in the clear.
        let config = if is_loopback(&address) { config.proxy(None) } else { config };
        Self { agent: config.build().into(), address, token }
    }

    /// The body of a successful reply.
    pub fn call(&self, path: &str, body: Option<String>) -> Result<Vec<u8>> {
        Ok(pollster::block_on(self.request(path, body))?)
    }
}

impl Transport for Server {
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

#[cfg(test)]
mod tests {
    #[test]
    fn only_this_machine_is_loopback() {
        for host in ["127.0.0.1:7644", "127.8.0.1", "[::1]:80", "[::ffff:127.0.0.1]", "LocalHost", "app.localhost."] {
            assert!(super::is_loopback(&format!("http://{host}/log")), "{host}");
        }
        for host in ["192.0.2.1", "localhost.example", "127.0.0.1.example", "localhost@shop.example", "[2001:db8::1]"] {
            assert!(!super::is_loopback(&format!("http://{host}/log")), "{host}");
        }
    }
}
