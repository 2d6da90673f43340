//! The cookies of a sign-in. Their names and values are ours, and hold only letters, digits, `-` and `_`.

use axum::http::{HeaderMap, HeaderName, Method, header};

use super::Settings;

/// The session's token.
pub const SESSION: &str = "lineage-session";
/// The session's id, which gives no right. The app reads it, to learn of a sign-in or a sign-out in another tab.
pub const SIGNED_IN: &str = "lineage-signed-in";

/// A browser lets no other host set a `__Host-` cookie, not even a sibling of ours. But such a cookie goes to the whole
/// host, and under a path the session must not reach the other applications there.
fn full_name(settings: &Settings, name: &str) -> String {
    match &settings.public_url {
        url if !url.is_secure() => name.into(),
        url if url.path.is_empty() => format!("__Host-{name}"),
        _ => format!("__Secure-{name}"),
    }
}

/// With 0 `seconds`, it removes the cookie. `Lax` lets it come along when the provider sends the browser back.
pub fn set(settings: &Settings, name: &str, value: &str, seconds: u64) -> (HeaderName, String) {
    let secure = if settings.public_url.is_secure() { "; Secure" } else { "" };
    let path = if settings.public_url.path.is_empty() { "/" } else { settings.public_url.path.as_str() };
    let hidden = if name == SIGNED_IN { "" } else { "; HttpOnly" };
    let name = full_name(settings, name);
    (header::SET_COOKIE, format!("{name}={value}; Path={path}; Max-Age={seconds}; SameSite=Lax{secure}{hidden}"))
}

pub fn get<'a>(settings: &Settings, headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let start = format!("{}=", full_name(settings, name));
    // Another application's cookie in the same header need not be text.
    let pairs =
        headers.get_all(header::COOKIE).into_iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    pairs.filter_map(|pair| str::from_utf8(pair).ok()).find_map(|pair| pair.trim().strip_prefix(&start))
}

/// Whether one of our own pages made the request, or the user typed its address. Another site must be able neither to
/// write in a user's name, nor to have a read logged under it.
pub fn is_from_our_page(settings: &Settings, method: &Method, headers: &HeaderMap) -> bool {
    let is_read = matches!(*method, Method::GET | Method::HEAD);
    match (headers.get("sec-fetch-site"), headers.get(header::ORIGIN)) {
        (Some(site), _) => site == "same-origin" || (site == "none" && is_read),
        // Browsers send `Sec-Fetch-Site` only over TLS and to loopback.
        (None, Some(origin)) => origin.as_bytes().eq_ignore_ascii_case(settings.public_url.origin.as_bytes()),
        (None, None) => is_read,
    }
}

/// The token of the session in which a request is made.
pub fn session<'a>(settings: &Settings, method: &Method, headers: &'a HeaderMap) -> Option<&'a str> {
    settings.sign_in.as_ref()?;
    get(settings, headers, SESSION).filter(|_| is_from_our_page(settings, method, headers))
}
