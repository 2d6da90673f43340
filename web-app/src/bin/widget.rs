//! The inside of `<lineage-view>`. `public/widget.js` defines the element and calls this.

use std::any::Any;

use leptos::prelude::*;
use lineage_audit::{CheckError, Page, Subject};
use lineage_proof::verify::Finding;
use lineage_web::pages::Viewer;
use lineage_web::platform::{Access, browser};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

fn main() {}

#[wasm_bindgen]
pub fn styles() -> String {
    concat!(include_str!("../../../public/styles/base.css"), include_str!("../../../public/styles/components.css"))
        .into()
}

/// Each language is given once, before an element that uses it is mounted.
#[wasm_bindgen(js_name = installLanguage)]
pub fn install_language(file: &str) {
    lineage_web::platform::languages::install(file);
}

/// Freeing it removes the view and ends its stream.
#[wasm_bindgen]
pub struct Mounted {
    _view: Box<dyn Any>,
}

/// The `detail` of the element's event.
#[derive(Serialize)]
struct VerdictEvent<'a> {
    verdict: &'static str,
    claims: &'a [Finding],
    size: Option<u64>,
    reason: Option<String>,
    expired: bool,
}

/// Draws into `frame` what the attributes of `element` name. `tell` is given each verdict, as JSON.
#[wasm_bindgen]
pub fn mount(element: HtmlElement, frame: HtmlElement, server: String, tell: js_sys::Function) -> Mounted {
    let given = |name| element.get_attribute(name).filter(|value| !value.trim().is_empty());
    let [domain, entity, row, effect] =
        ["domain", "entity", "row", "effect"].map(|name| given(name).unwrap_or_default());
    let [token, viewer] = ["token", "viewer"].map(given);
    // An empty one of these is a template's slip, which must not pass for leaving it out.
    let [key, policy, receipt, role] = ["log-key", "policy", "receipt", "as"].map(|name| element.get_attribute(name));
    let subject = match domain.as_str() {
        "" => Err(CheckError::Unusable("the element has no `domain`".into())),
        _ if element.has_attribute("logkey") => Err(CheckError::Unusable("the key's attribute is `log-key`".into())),
        _ => Subject::named(&entity, &row, &effect),
    };
    let access = Access { server, token, key, policy, role, viewer, ..Access::default() };
    let language = given("lang").unwrap_or_else(browser::language);
    let viewer = Viewer { access, domain, subject, receipt, language, acts: true };
    let tell = move |answer: Option<Result<&Page, &CheckError>>| {
        let Some(answer) = answer else { return };
        let claims = answer.map_or_else(CheckError::claims, |page| page.claims.clone());
        let shortfall = || claims.shortfall().map(|finding| finding.reason.clone());
        let event = VerdictEvent {
            verdict: claims.verdict().name(),
            claims: claims.all(),
            size: answer.ok().map(|page| page.shown.size),
            reason: answer.err().map(ToString::to_string).or_else(shortfall),
            expired: answer.is_err_and(CheckError::is_expired),
        };
        tell.call1(&JsValue::NULL, &lineage_api::to_json(&event).into()).ok();
    };
    let root = Some(frame.clone().into());
    Mounted { _view: Box::new(mount_to(frame, move || viewer.view(root, tell))) }
}
