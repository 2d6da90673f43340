//! What every request that this program makes has in common.

use std::net::IpAddr;
use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// For requests to `address`. A status of 400 or more is a reply like any other.
pub fn config(address: &str, timeout: Duration) -> ConfigBuilder<AgentScope> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but a second TLS library doubles its build")]
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
        .root_certs(RootCerts::PlatformVerifier);
    let config =
        ureq::Agent::config_builder().tls_config(tls.build()).http_status_as_error(false).timeout_global(Some(timeout));
    // A proxy has a loopback of its own, and would be sent the token in the clear.
    if is_loopback(address) { config.proxy(None) } else { config }
}

pub fn is_loopback(address: &str) -> bool {
    let Some(host) = address.parse::<Uri>().ok().and_then(|uri| uri.host().map(str::to_ascii_lowercase)) else {
        return false;
    };
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(ip) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
        // RFC 6761, section 6.3.
        Err(_) => host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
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
