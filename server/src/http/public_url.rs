//! The address at which readers reach this server, which may have a path.

use std::collections::BTreeSet;
use std::str::FromStr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::Uri;
use axum::middleware::map_request_with_state;
use openidconnect::url::Url;
use utoipa::openapi::OpenApi;

#[derive(Clone, Debug)]
pub struct PublicUrl {
    /// As the operator wrote it, with no final slash.
    pub whole: String,
    /// As a browser sends it in `Origin`.
    pub origin: String,
    /// Such as `/decisions`, or empty. It needs no escaping in HTML, a header or a cookie.
    pub path: String,
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = (text.starts_with("https://") || text.starts_with("http://")) && !text.contains(['?', '#']);
        let url = Url::parse(text).ok().filter(|_| is_plain);
        let url = url.ok_or("write an address such as https://decisions.example.com")?;
        let path = url.path().trim_end_matches('/');
        if path.contains("//") || path.contains(['&', ';', '\'', '|']) {
            return Err("its path may hold no empty segment, and none of & ; ' |");
        }
        let whole = text.trim_end_matches('/').into();
        Ok(Self { whole, origin: url.origin().ascii_serialization(), path: path.into() })
    }
}

impl PublicUrl {
    pub fn is_secure(&self) -> bool {
        self.whole.starts_with("https://")
    }

    /// Puts the path before each address in one of our own pages, and tells it to the page's scripts.
    pub fn rebase(&self, page: &str) -> String {
        let meta = format!("<meta name=\"lineage-base\" content=\"{}\">\n<title>", self.path);
        page.replace("=\"/", &format!("=\"{}/", self.path)).replacen("<title>", &meta, 1)
    }

    /// Serves `routes` both under the path and at the root, since some proxies strip the path and some pass it on.
    pub fn mount(&self, routes: Router, description: &OpenApi) -> Router {
        if self.path.is_empty() {
            return routes;
        }
        let route_starts = description.paths.paths.keys().map(|route| start_of(route).to_owned()).collect();
        let mount = Arc::new(Mount { path: self.path.clone(), route_starts });
        // A router's own layers run once it has chosen a route, so the path is taken off in an outer one.
        Router::new().fallback_service(routes).layer(map_request_with_state(mount, without_path))
    }
}

struct Mount {
    path: String,
    /// Under the path `/api`, a request for `/api/session` has been stripped already.
    route_starts: BTreeSet<String>,
}

/// The first two segments.
fn start_of(path: &str) -> &str {
    path.match_indices('/').nth(2).map_or(path, |(at, _)| &path[..at])
}

impl Mount {
    /// `None` if it is to stay as it is.
    fn strip(&self, uri: &Uri) -> Option<Uri> {
        if self.route_starts.contains(start_of(uri.path())) {
            return None;
        }
        let path = match uri.path().strip_prefix(&self.path)? {
            "" => "/",
            rest if rest.starts_with('/') => rest,
            _ => return None,
        };
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        format!("{path}{query}").parse().ok()
    }
}

async fn without_path(State(mount): State<Arc<Mount>>, mut request: Request) -> Request {
    if let Some(uri) = mount.strip(request.uri()) {
        *request.uri_mut() = uri;
    }
    request
}
