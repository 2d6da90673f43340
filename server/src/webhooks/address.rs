//! Where a webhook may go. An admin's token must not be a way into the network that the server stands in.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use lineage_ledger::error::{Result, bad_request};
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;

const MAX_URL: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reach {
    Public,
    Private,
    /// No receiver is there: link-local addresses, at which clouds serve credentials, and those of no one host.
    Barred,
}

/// After the IANA registries of special-purpose addresses.
fn reach_of(address: IpAddr) -> Reach {
    match address.to_canonical() {
        IpAddr::V4(address) => match address.octets() {
            [0 | 224.., ..] | [169, 254, ..] => Reach::Barred,
            [10 | 127, ..] | [100, 64..128, ..] | [172, 16..32, ..] | [192, 168, ..] => Reach::Private,
            [192, 0, 0, _] | [198, 18 | 19, ..] => Reach::Private,
            _ => Reach::Public,
        },
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 lead to the IPv4 address that they hold.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                reach_of(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            [0x2000..0x4000, ..] => Reach::Public,
            [0xfc00..0xfe00, ..] => Reach::Private,
            _ if address == Ipv6Addr::LOCALHOST => Reach::Private,
            _ => Reach::Barred,
        },
    }
}

fn check_reach(url: &Uri, address: IpAddr, allows_private: bool) -> Result<(), &'static str> {
    match reach_of(address) {
        Reach::Barred => Err("a webhook cannot go to a link-local or reserved address"),
        Reach::Private if !allows_private => {
            Err("the address is private, and the server runs without --private-webhooks")
        }
        Reach::Public if url.scheme_str() != Some("https") => Err("a public address needs https://"),
        _ => Ok(()),
    }
}

/// What can be told without looking a name up. [`Guard`] checks the rest at each delivery.
pub fn check_address(url: &str, allows_private: bool) -> Result<()> {
    let malformed = || bad_request("the webhook's address must be a URL such as https://hooks.example.com/lineage");
    let parsed: Uri = url.parse().map_err(|_| malformed())?;
    let host = parsed.host().filter(|host| !host.is_empty()).ok_or_else(malformed)?;
    if !matches!(parsed.scheme_str(), Some("https" | "http")) || url.len() > MAX_URL {
        return Err(malformed());
    }
    if parsed.authority().is_some_and(|authority| authority.as_str().contains('@')) {
        return Err(bad_request("the webhook's address cannot hold a password; the receiver checks the signature"));
    }
    match host.trim_matches(['[', ']']).parse() {
        Ok(address) => check_reach(&parsed, address, allows_private).map_err(bad_request),
        Err(_) if parsed.scheme_str() == Some("http") && !allows_private => {
            Err(bad_request("the webhook's address needs https://, unless the server runs with --private-webhooks"))
        }
        Err(_) => Ok(()),
    }
}

/// Checks the very addresses that are then connected to, so a name that changes its answer gains nothing.
#[derive(Debug)]
pub(super) struct Guard {
    pub allows_private: bool,
}

impl Resolver for Guard {
    fn resolve(&self, url: &Uri, config: &Config, timeout: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let found = DefaultResolver::default().resolve(url, config, timeout)?;
        let checked = found.iter().try_for_each(|address| check_reach(url, address.ip(), self.allows_private));
        checked.map_err(|why| ureq::Error::Io(std::io::Error::other(why)))?;
        Ok(found)
    }
}

/// Nothing here opens a socket or looks a name up.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_range_has_its_reach() {
        let ranges = [
            (Reach::Public, "192.0.2.1 172.32.0.1 100.128.0.1 2001:db8::1 64:ff9b::c000:201"),
            (
                Reach::Private,
                "127.0.0.1 10.0.0.1 172.31.0.1 192.168.0.1 100.64.0.1 ::1 fd00::1 ::ffff:10.0.0.1 2002:a00:1::",
            ),
            (Reach::Barred, "0.0.0.0 169.254.0.1 224.0.0.1 255.255.255.255 :: fe80::1 ff02::1 ::ffff:169.254.0.1"),
            (Reach::Barred, "64:ff9b::a9fe:1 ::10.0.0.1"),
        ];
        for (reach, addresses) in ranges {
            for address in addresses.split(' ') {
                assert_eq!(reach_of(address.parse().unwrap()), reach, "{address}");
            }
        }
    }

    #[test]
    fn an_address_is_checked_as_it_is_set() {
        let allowed = |url| (check_address(url, false).is_ok(), check_address(url, true).is_ok());
        assert_eq!(allowed("https://hooks.example/a?b=c"), (true, true));
        for url in ["http://hooks.example", "https://10.0.0.1", "http://[::1]:8080/"] {
            assert_eq!(allowed(url), (false, true), "{url}");
        }
        for url in ["http://192.0.2.1", "https://169.254.0.1", "https://a:b@hooks.example", "ftp://a.example", "/a", ""]
        {
            assert_eq!(allowed(url), (false, false), "{url}");
        }
    }
}
