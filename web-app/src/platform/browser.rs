//! Small services of the browser: language, the clipboard and focus.

use std::cell::RefCell;

use leptos::prelude::{document, window};
use wasm_bindgen::JsCast;

/// The reader's languages, the most wanted first, with commas between.
pub fn language() -> String {
    super::languages::of_browser()
}

/// False where there is no clipboard, as on a page served without TLS.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && wasm_bindgen_futures::JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

thread_local! {
    /// The two halves of the tab's title: the page's, and the site's.
    static TITLE: RefCell<[String; 2]> = const { RefCell::new([String::new(), String::new()]) };
}

/// The id of the sign-in that this browser holds, from the one cookie that a page can read. It gives no right.
pub fn sign_in_id() -> Option<String> {
    let cookies = js_sys::Reflect::get(&document(), &"cookie".into()).ok()?.as_string()?;
    let mut pairs =
        cookies.split(';').map(|pair| pair.trim().trim_start_matches("__Host-").trim_start_matches("__Secure-"));
    pairs.find_map(|pair| pair.strip_prefix("lineage-signed-in=")).map(String::from)
}

pub fn set_title(title: &str) {
    retitle(0, title);
}

pub fn set_site_name(name: Option<&str>) {
    retitle(1, name.unwrap_or_default());
}

fn retitle(half: usize, text: &str) {
    TITLE.with_borrow_mut(|halves| {
        halves[half] = text.into();
        let between = if halves.iter().any(String::is_empty) { "" } else { " · " };
        document().set_title(&halves.join(between));
    });
}

/// Puts a new page's start in view, and the keyboard and the screen reader there.
pub fn start_reading() {
    if let Some(main) =
        document().get_element_by_id("main").and_then(|main| main.dyn_into::<web_sys::HtmlElement>().ok())
    {
        main.focus().ok();
    }
    window().scroll_to_with_x_and_y(0.0, 0.0);
}

/// Hands bytes to the browser as a download. `None` if it would not take them.
pub fn save(name: &str, bytes: &[u8]) -> Option<()> {
    let parts = js_sys::Array::of1(&js_sys::Uint8Array::from(bytes));
    let url =
        web_sys::Url::create_object_url_with_blob(&web_sys::Blob::new_with_u8_array_sequence(&parts).ok()?).ok()?;
    let link: web_sys::HtmlAnchorElement = document().create_element("a").ok()?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    // Safari reads the URL only once the reader has agreed to the download.
    leptos::prelude::set_timeout(
        move || drop(web_sys::Url::revoke_object_url(&url)),
        std::time::Duration::from_secs(60),
    );
    Some(())
}

fn attribute(selector: &str, name: &str) -> Option<String> {
    js_sys::Reflect::get(&document().query_selector(selector).ok()??.into(), &name.into()).ok()?.as_string()
}

/// The address of the app's files, with no final slash. An export may lie under any path.
pub fn home() -> String {
    attribute("script[src$='boot.js']", "src").unwrap_or_default().trim_end_matches("/boot.js").into()
}

/// In a static export, whether a log lies beside the app.
pub fn export() -> Option<bool> {
    attribute("meta[name=lineage-export]", "content").map(|holds| holds == "log")
}
