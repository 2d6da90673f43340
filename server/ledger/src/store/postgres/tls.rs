//! TLS to PostgreSQL: what is checked of the server's certificate, and the client's own.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use x509_cert::der::oid::db::{rfc4519::COMMON_NAME, rfc5280::ID_CE_SUBJECT_ALT_NAME};
use x509_cert::der::{Decode, Encode};
use x509_cert::{Certificate, TbsCertificate};

use super::address::{CertificateCheck, Identity, Roots};
use crate::error::{Result, bad_request, internal};

#[derive(Debug)]
struct Verifier {
    /// `None` if the issuer is not checked.
    trusted: Option<Trusted>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

#[derive(Debug)]
struct Trusted {
    roots: RootCertStore,
    /// Those of `sslrootcert`'s file. The server may present one of them as its own.
    named: Vec<CertificateDer<'static>>,
}

pub fn client_config(check: &CertificateCheck, identity: Option<&Identity>) -> Result<ClientConfig> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but the binary holds it already")]
    let provider = Arc::new(crypto::ring::default_provider());
    let trusted = match check {
        CertificateCheck::Nothing => None,
        CertificateCheck::Issuer(roots) | CertificateCheck::IssuerAndName(roots) => Some(Trusted::load(roots)?),
    };
    let checks_name = matches!(check, CertificateCheck::IssuerAndName(_));
    let verifier = Verifier { trusted, checks_name, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .map_err(internal)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    Ok(match identity {
        Some(identity) => builder.with_client_cert_resolver(Arc::new(load_identity(identity, &provider)?)),
        None => builder.with_no_client_auth(),
    })
}

/// Less the byte order mark that an editor on Windows may have added.
fn read_pem(path: &Path) -> Result<Vec<u8>> {
    let bytes = std::fs::read(path).map_err(|error| bad_request(error).at(path.display()))?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
}

fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let certificates: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&read_pem(path)?).collect();
    let certificates = certificates.map_err(|error| bad_request(error).at(path.display()))?;
    if certificates.is_empty() {
        return Err(bad_request("it holds no PEM certificate").at(path.display()));
    }
    Ok(certificates)
}

/// The certificate is left for the server to read, since rustls reads none of X.509 version 1.
fn load_identity(identity: &Identity, provider: &CryptoProvider) -> Result<SingleCertAndKey> {
    let chain = read_certificates(&identity.certificate)?;
    let about_key = |error: String| bad_request(error).at(identity.key.display());
    let key = PrivateKeyDer::from_pem_slice(&read_pem(&identity.key)?)
        .map_err(|error| about_key(format!("sslkey must be a PEM key with no passphrase ({error})")))?;
    let key = provider.key_provider.load_private_key(key).map_err(|error| about_key(error.to_string()))?;
    Ok(CertifiedKey::new(chain, key).into())
}

impl Trusted {
    fn load(source: &Roots) -> Result<Self> {
        let mut trusted = Self { roots: RootCertStore::empty(), named: Vec::new() };
        match source {
            Roots::Mozilla => trusted.roots.roots = webpki_roots::TLS_SERVER_ROOTS.into(),
            Roots::System => {
                _ = trusted.roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs)
            }
            Roots::File(path) => {
                trusted.named = read_certificates(path)?;
                for certificate in &trusted.named {
                    trusted.roots.add(certificate.clone()).map_err(|error| bad_request(error).at(path.display()))?;
                }
            }
        }
        Ok(trusted)
    }
}

fn contents(certificate: &CertificateDer) -> Result<TbsCertificate, CertificateError> {
    Certificate::from_der(certificate).map(|parsed| parsed.tbs_certificate).map_err(|_| CertificateError::BadEncoding)
}

fn check_dates(certificate: &TbsCertificate, now: UnixTime) -> Result<(), CertificateError> {
    if now.as_secs() < certificate.validity.not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet);
    }
    if now.as_secs() > certificate.validity.not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired);
    }
    Ok(())
}

/// As in libpq, a certificate with no alternative names is for its common name. PostgreSQL's manual makes such ones.
fn has_common_name(certificate: &TbsCertificate, name: &ServerName) -> bool {
    let has_alternatives = certificate.extensions.iter().flatten().any(|added| added.extn_id == ID_CE_SUBJECT_ALT_NAME);
    let mut subject = certificate.subject.0.iter().flat_map(|names| names.0.iter());
    let common = subject.find(|attribute| attribute.oid == COMMON_NAME);
    !has_alternatives
        && common.is_some_and(|common| common.value.value().eq_ignore_ascii_case(name.to_str().as_bytes()))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(Trusted { roots, named }) = &self.trusted else { return Ok(ServerCertVerified::assertion()) };
        // A self-signed certificate usually says that it is an authority, which webpki refuses of a server's.
        if named.iter().any(|root| root[..] == certificate[..]) {
            check_dates(&contents(certificate)?, now)?;
        } else {
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, self.algorithms.all)?;
        }
        let is_privately_named =
            !named.is_empty() && contents(certificate).is_ok_and(|own| has_common_name(&own, name));
        if self.checks_name && !is_privately_named {
            verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    /// By the bare key, so that a certificate of X.509 version 1 will do where its issuer is not checked.
    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match contents(certificate).ok().and_then(|own| own.subject_public_key_info.to_der().ok()) {
            Some(key) => crypto::verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms),
            None => crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
