//! The app's files and pages: the router's fallback.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use lineage_api::Bin;
use lineage_ledger::error::not_found;

use super::{App, PublicUrl};
use crate::assets::Asset;
use crate::languages::Script;

/// Nothing loads from another origin, and nothing inline runs.
const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; style-src 'self'; \
    img-src 'self' data:; font-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The worker audits the log at whichever address the reader gives.
const WORKER_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src *";

/// What a link's first screen needs. A browser would otherwise find these only after two more round trips.
const FIRST_SCREEN: &str = "</wasm/first_bg.wasm>; rel=preload; as=fetch; crossorigin, </first.js>; rel=modulepreload, \
    </wasm/first.js>; rel=modulepreload, </languages/index.js>; rel=modulepreload";

pub async fn serve(State(app): State<Arc<App>>, method: Method, uri: Uri, headers: HeaderMap) -> Response {
    if let Some(script) = Script::at(uri.path()).filter(|_| matches!(method, Method::GET | Method::HEAD)) {
        return language(script, &headers);
    }
    let bin = Bin::drawing(uri.path());
    let asset = Asset::at(if bin.is_some() { "/index.html" } else { uri.path() });
    let Some(asset) = asset.filter(|_| matches!(method, Method::GET | Method::HEAD)) else {
        return not_found("route not found").into_response();
    };
    let is_linked = bin == Some(Bin::App) && uri.path() != "/";
    let url = &app.settings.public_url;
    let preloads = is_linked.then(|| [(header::LINK, FIRST_SCREEN.replace("</", &format!("<{}/", url.path)))]);
    let is_rebased = asset.path == "/index.html" && !url.path.is_empty();
    (preloads, if is_rebased { rebased(asset, url) } else { file(asset, &headers) }).into_response()
}

/// The app's page under a path. It is small, and so goes without a tag.
fn rebased(asset: &'static Asset, url: &PublicUrl) -> Response {
    let Ok(page) = asset.plain() else { return StatusCode::INTERNAL_SERVER_ERROR.into_response() };
    let headers = [
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_TYPE, asset.media_type()),
        (header::CONTENT_SECURITY_POLICY, POLICY),
    ];
    (headers, url.rebase(&String::from_utf8_lossy(&page))).into_response()
}

fn file(asset: &'static Asset, headers: &HeaderMap) -> Response {
    // Weak, since one tag covers each encoding.
    let tag = format!("W/\"{}\"", asset.tag);
    let common = [
        (header::ETAG, tag.as_str()),
        (header::CACHE_CONTROL, "no-cache"),
        (header::VARY, "accept-encoding"),
        (header::CONTENT_TYPE, asset.media_type()),
        (header::CONTENT_SECURITY_POLICY, if asset.path == "/worker.js" { WORKER_POLICY } else { POLICY }),
    ];
    if listed(headers, header::IF_NONE_MATCH).any(|held| held == tag) {
        return (StatusCode::NOT_MODIFIED, common).into_response();
    }
    let packed = [("br", asset.brotli), ("gzip", asset.gzip)].into_iter().find(|(name, _)| accepts(headers, name));
    match packed {
        Some((name, bytes)) => {
            (common, [(header::CONTENT_ENCODING, HeaderValue::from_static(name))], Body::from(bytes)).into_response()
        }
        None => match asset.plain() {
            Ok(bytes) => (common, Body::from(bytes)).into_response(),
            Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        },
    }
}

/// It depends on the operator's files, so it is compressed as it is sent.
fn language(script: &'static Script, headers: &HeaderMap) -> Response {
    let tag = format!("W/\"{}\"", script.tag);
    let common = [
        (header::ETAG, tag.as_str()),
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_TYPE, "text/javascript; charset=utf-8"),
    ];
    if listed(headers, header::IF_NONE_MATCH).any(|held| held == tag) {
        return (StatusCode::NOT_MODIFIED, common).into_response();
    }
    (common, script.text.as_str()).into_response()
}

fn listed(headers: &HeaderMap, name: header::HeaderName) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}

/// RFC 9110, 12.5.3: a weight of 0 refuses an encoding.
fn accepts(headers: &HeaderMap, encoding: &str) -> bool {
    listed(headers, header::ACCEPT_ENCODING).any(|offer| {
        let (name, weight) = offer.split_once(';').unwrap_or((offer, "q=1"));
        name.trim().eq_ignore_ascii_case(encoding) && weight.bytes().any(|digit| matches!(digit, b'1'..=b'9'))
    })
}
