//! No language is compiled in. A script fetches one from `/languages`, beside the Wasm, and hands it over.

use lineage_explain::words::Language;
use wasm_bindgen::{JsCast, JsValue};

/// `file` is the JSON text that `languages/index.js` gives.
pub fn install(file: &str) {
    if let Ok(language) = serde_json::from_str::<Language>(file) {
        language.install();
    }
}

/// A bin's `main` takes no arguments, so its script leaves the files in `globalThis.lineageLanguages`.
pub fn install_given() {
    let given = js_sys::Reflect::get(&js_sys::global(), &"lineageLanguages".into()).unwrap_or(JsValue::NULL);
    for file in given.dyn_into::<js_sys::Array>().unwrap_or_default() {
        install(&file.as_string().unwrap_or_default());
    }
}

/// The reader's languages, best first, with commas between.
pub fn of_browser() -> String {
    web_sys::window().map(|window| window.navigator().languages().join(",").into()).unwrap_or_default()
}
