//! The path under which the app is served, such as `/decisions`. At the root of a host it is empty.

use std::fmt::Display;

/// The server writes it into the page. A static export, a worker and a widget's host page have none.
pub fn path() -> String {
    let meta = || web_sys::window()?.document()?.query_selector("meta[name=lineage-base]").ok()?;
    meta().and_then(|meta| meta.get_attribute("content")).unwrap_or_default()
}

/// What a link to one of the app's own pages or files must say. `own` starts with a slash.
pub fn href(own: impl Display) -> String {
    format!("{}{own}", path())
}

/// The reverse of [`href`]. `None` for what belongs to another application on this host.
pub fn strip(href: &str) -> Option<&str> {
    match href.strip_prefix(path().as_str())? {
        "" => Some("/"),
        own => own.starts_with('/').then_some(own),
    }
}
