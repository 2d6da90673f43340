//! A PostgreSQL URL, with the options of libpq that the driver does not know.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use postgres::Config;
use postgres::config::{Host, SslMode};

use crate::error::{Result, bad_request};

/// The options that are read here and not by the driver.
const OWN: [&str; 5] = ["sslmode", "sslrootcert", "sslcert", "sslkey", "uselibpqcompat"];

pub struct PostgresAddress {
    pub config: Config,
    pub check: CertificateCheck,
    pub identity: Option<Identity>,
}

/// What is checked of the server's certificate, if the connection has TLS.
#[derive(Debug, PartialEq, Eq)]
pub enum CertificateCheck {
    Nothing,
    Issuer(Roots),
    IssuerAndName(Roots),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Roots {
    Mozilla,
    System,
    File(PathBuf),
}

/// The client's certificate.
#[derive(Debug, PartialEq, Eq)]
pub struct Identity {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TlsMode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

/// Gives an environment variable.
type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

struct ConnectionOptions<'a> {
    /// `NAME=VALUE`, as written in the URL.
    pairs: Vec<&'a str>,
    environment: Environment<'a>,
}

impl ConnectionOptions<'_> {
    fn in_url(&self, name: &str) -> Option<String> {
        let value = self.pairs.iter().rev().find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
        Some(percent_decode_str(value).decode_utf8_lossy().into_owned())
    }

    /// The URL comes before the variable, as in libpq: `sslmode`, and then `PGSSLMODE`.
    fn get(&self, name: &str) -> Option<String> {
        let variable = || (self.environment)(&format!("PG{}", name.to_ascii_uppercase()));
        self.in_url(name).or_else(variable).filter(|value| !value.is_empty())
    }

    fn follows_libpq(&self) -> Result<bool> {
        match self.in_url("uselibpqcompat").as_deref() {
            Some("true") => Ok(true),
            Some("false") | None => Ok(false),
            Some(_) => Err(bad_request("uselibpqcompat is `true` or `false`")),
        }
    }

    /// A file that an option names. With libpq's meanings, else the one in `~/.postgresql` if it exists.
    fn file(&self, option: &str, usual: &str) -> Result<Option<PathBuf>> {
        let home = if self.follows_libpq()? { (self.environment)("HOME") } else { None };
        let usual = home.map(|home| PathBuf::from(home).join(".postgresql").join(usual)).filter(|path| path.exists());
        Ok(self.get(option).map(PathBuf::from).or(usual))
    }

    fn roots(&self) -> Result<Option<Roots>> {
        let file = self.file("sslrootcert", "root.crt")?;
        Ok(file.map(|path| if path.as_os_str() == "system" { Roots::System } else { Roots::File(path) }))
    }

    fn mode(&self) -> Result<TlsMode> {
        let trusts_system = self.roots()? == Some(Roots::System);
        let mode = match self.get("sslmode").as_deref() {
            None if trusts_system => TlsMode::VerifyFull,
            None | Some("allow" | "prefer") => TlsMode::Prefer,
            Some("disable") => TlsMode::Disable,
            Some("require") => TlsMode::Require,
            Some("verify-ca") => TlsMode::VerifyCa,
            Some("verify-full") => TlsMode::VerifyFull,
            Some(other) => {
                let known = "disable, allow, prefer, require, verify-ca or verify-full";
                return Err(bad_request(format!("sslmode (or PGSSLMODE) is {other:?}, and must be {known}")));
            }
        };
        if mode == TlsMode::Disable && self.in_url("sslmode").is_none() && self.in_url("sslrootcert").is_some() {
            return Err(bad_request(
                "the URL names an sslrootcert, but PGSSLMODE turns TLS off; put sslmode in the URL",
            ));
        }
        // Anyone can get a certificate from one of the system's authorities, so only its name says anything.
        let weakest = if self.follows_libpq()? { TlsMode::VerifyFull } else { TlsMode::Require };
        if trusts_system && mode < weakest {
            return Err(bad_request("sslrootcert=system needs sslmode=verify-full"));
        }
        Ok(mode)
    }

    fn check(&self) -> Result<CertificateCheck> {
        let roots = self.roots()?;
        if !self.follows_libpq()? {
            return Ok(CertificateCheck::IssuerAndName(roots.unwrap_or(Roots::Mozilla)));
        }
        match (self.mode()?, roots) {
            (TlsMode::VerifyFull, roots) => Ok(CertificateCheck::IssuerAndName(roots.unwrap_or(Roots::Mozilla))),
            (_, Some(roots)) => Ok(CertificateCheck::Issuer(roots)),
            (TlsMode::VerifyCa, None) => Err(bad_request("sslmode=verify-ca needs sslrootcert")),
            (_, None) => Ok(CertificateCheck::Nothing),
        }
    }

    fn identity(&self) -> Result<Option<Identity>> {
        let key = self.file("sslkey", "postgresql.key")?;
        match self.file("sslcert", "postgresql.crt")? {
            // One file may hold both.
            Some(certificate) => Ok(Some(Identity { key: key.unwrap_or(certificate.clone()), certificate })),
            None if self.in_url("sslkey").is_some() => Err(bad_request("sslkey needs sslcert")),
            None => Ok(None),
        }
    }
}

impl PostgresAddress {
    /// No error repeats the password.
    pub fn parse(url: &str, environment: Environment) -> Result<Self> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(bad_request("write its URL as postgres://USER:PASSWORD@HOST/NAME"));
        }
        // A password may hold a question mark.
        let (credentials, place) = url.split_at(url.find('@').unwrap_or(0));
        let (place, query) = place.split_once('?').unwrap_or((place, ""));
        let is_own = |pair: &&str| pair.split_once('=').is_some_and(|(name, _)| OWN.contains(&name));
        let (pairs, drivers): (Vec<_>, Vec<_>) = query.split('&').partition(is_own);
        let options = ConnectionOptions { pairs, environment };

        let mut config: Config = format!("{credentials}{place}?{}", drivers.join("&")).parse()?;
        if let (None, Some(password)) = (config.get_password(), environment("PGPASSWORD")) {
            config.password(password);
        }
        let mode = options.mode()?;
        // PostgreSQL offers no TLS on a Unix socket, and libpq asks for none.
        let is_socket = !config.get_hosts().is_empty()
            && config.get_hostaddrs().is_empty()
            && !config.get_hosts().iter().any(|host| matches!(host, Host::Tcp(_)));
        if mode == TlsMode::Disable || is_socket {
            config.ssl_mode(SslMode::Disable);
            return Ok(Self { config, check: CertificateCheck::Nothing, identity: None });
        }
        config.ssl_mode(if mode == TlsMode::Prefer { SslMode::Prefer } else { SslMode::Require });
        Ok(Self { config, check: options.check()?, identity: options.identity()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(rest: &str, variables: &[(&str, &str)]) -> Result<PostgresAddress> {
        let environment =
            |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string());
        PostgresAddress::parse(&format!("postgres://{rest}"), &environment)
    }

    #[test]
    fn no_mode_is_weakened_unless_the_url_asks() {
        for mode in ["allow", "prefer", "require", "verify-ca", "verify-full"] {
            for address in [parse(&format!("db/log?sslmode={mode}"), &[]), parse("db/log", &[("PGSSLMODE", mode)])] {
                assert_eq!(address.unwrap().check, CertificateCheck::IssuerAndName(Roots::Mozilla), "{mode}");
            }
        }
        let named = parse("db/log?sslmode=verify-full", &[("PGSSLMODE", "disable")]).unwrap();
        assert_eq!(named.config.get_ssl_mode(), SslMode::Require);
        assert!(parse("db/log?sslrootcert=ca.pem", &[("PGSSLMODE", "disable")]).is_err());
    }

    #[test]
    fn a_password_is_the_urls_and_else_the_variables() {
        let password =
            |rest| parse(rest, &[("PGPASSWORD", "other")]).unwrap().config.get_password().map(<[u8]>::to_vec);
        assert_eq!(password("me:a?b%40@db/log?sslmode=require"), Some(b"a?b@".to_vec()));
        assert_eq!(password("me@db/log"), Some(b"other".to_vec()));
    }

    #[cfg(unix)]
    #[test]
    fn a_socket_needs_no_tls() {
        let address = parse("/log?host=/run/postgresql", &[("PGSSLMODE", "verify-full")]).unwrap();
        assert_eq!(address.config.get_ssl_mode(), SslMode::Disable);
    }
}
