//! What every reply has, whichever route or layer made it: the security headers, errors in our envelope, and gzip.

use axum::http::{Extensions, HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use lineage_ledger::error::Class;
use tower_http::CompressionLevel;
use tower_http::compression::{CompressionLayer, DefaultPredicate, Predicate};

/// A route that sets one of these keeps its own.
const HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

/// Marks a reply that is nearly all hashes, which gzip is slow to leave as they are.
#[derive(Clone, Copy)]
pub struct Incompressible;

pub fn compression() -> CompressionLayer<impl Predicate + Send + Sync> {
    let gains = |_, _, _: &HeaderMap, extensions: &Extensions| extensions.get::<Incompressible>().is_none();
    CompressionLayer::new().quality(CompressionLevel::Precise(3)).compress_when(DefaultPredicate::new().and(gains))
}

pub async fn finish(response: Response) -> Response {
    let mut response = enveloped(response).await;
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    // A browser's PDF viewer does not run under the policy.
    if response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/pdf") {
        response.headers_mut().remove(header::CONTENT_SECURITY_POLICY);
    }
    response
}

/// The router and axum's own extractors refuse in plain text, or with no body.
async fn enveloped(response: Response) -> Response {
    let is_plain =
        response.headers().get(header::CONTENT_TYPE).is_none_or(|kind| kind.as_bytes().starts_with(b"text/plain"));
    if !response.status().is_client_error() || !is_plain {
        return response;
    }
    let (parts, body) = response.into_parts();
    let text = axum::body::to_bytes(body, 4096).await.unwrap_or_default();
    let error = match parts.status {
        StatusCode::METHOD_NOT_ALLOWED => Class::MethodNotAllowed.because("this route does not take that method"),
        StatusCode::NOT_FOUND => Class::NotFound.because("route not found"),
        _ => Class::BadRequest.because(String::from_utf8_lossy(&text)),
    };
    (parts.headers.get(header::ALLOW).map(|methods| [(header::ALLOW, methods.clone())]), error).into_response()
}
