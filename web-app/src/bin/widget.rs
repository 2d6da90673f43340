//! The inside of `<lineage-view>`. `public/widget.js` defines the element and calls this.

use std::any::Any;

use leptos::prelude::*;
use lineage_audit::{CheckError, Page};
use lineage_web::attributes::Attributes;
use lineage_web::pages::Viewer;
use lineage_web::verdict_event::VerdictEvent;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

fn main() {}

#[wasm_bindgen]
pub fn styles() -> String {
    lineage_web::WIDGET_STYLES.into()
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

/// Draws into `frame` what the attributes of `element` name. `tell` is given each verdict, as JSON.
#[wasm_bindgen]
pub fn mount(element: HtmlElement, frame: HtmlElement, server: String, tell: js_sys::Function) -> Mounted {
    let Attributes { access, domain, subject, receipt, language } = Attributes::of(&element, server);
    let viewer = Viewer { access, domain, subject, receipt, language, acts: true };
    let tell = move |answer: Option<Result<&Page, &CheckError>>| {
        let Some(answer) = answer else { return };
        let event = answer.map_or_else(VerdictEvent::of_error, VerdictEvent::of_page);
        tell.call1(&JsValue::NULL, &event.into()).ok();
    };
    let root = Some(frame.clone().into());
    Mounted { _view: Box::new(mount_to(frame, move || viewer.view(root, tell))) }
}
