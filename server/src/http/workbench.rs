//! The workbench is a page of the app. This gives it the status that World's would have.

use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::Response;
use axum::routing::get;
use lineage_api::PagePath;
use lineage_audit::walk::Target;

use super::v1::Lenient;
use super::{Routes, assets};

pub fn routes() -> Routes {
    Routes::new().route(&PagePath::Workbench.to_string(), get(page))
}

async fn page(Lenient(call): Lenient, method: Method, uri: Uri, mut headers: HeaderMap) -> Response {
    let app = State(call.app.clone());
    let status = call.log_view(|call, log| {
        let words = match Target::from_query(&call.query.pairs) {
            Err(_) => return Ok(StatusCode::BAD_REQUEST),
            // The page may hold a token that this request lacks.
            Ok(_) if call.query.get("q").is_some() || (call.query.get("object").is_some() && !log.reads_world()) => {
                None
            }
            Ok(Some(Target::Words(index))) => Some(index),
            Ok(Some(Target::Ref(hash))) => Some(hash.to_string()),
            Ok(_) => None,
        };
        let is_absent =
            words.map(|words| log.search(&words)).transpose()?.is_some_and(|found| found.matches.is_empty());
        Ok(if is_absent { StatusCode::NOT_FOUND } else { StatusCode::OK })
    });
    // The page reports any other error itself, when it asks.
    let status = status.await.unwrap_or(StatusCode::OK);
    headers.remove(header::IF_NONE_MATCH);
    let mut response = assets::serve(app, method, uri, headers).await;
    if response.status() == StatusCode::OK {
        *response.status_mut() = status;
    }
    response
}
