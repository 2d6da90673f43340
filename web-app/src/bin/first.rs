//! Checks a row or a decision and draws its first screen, while the app or the widget is still to be downloaded.
//! `public/first.js` calls this.

use js_sys::{Function, Promise, Uint8Array};
use lineage_audit::{Reply, Transport};
use lineage_proof::value::Time;
use lineage_proof::verify::Verdict;
use lineage_web::attributes::Attributes;
use lineage_web::first_screen;
use lineage_web::verdict_event::VerdictEvent;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Element;

fn main() {}

#[wasm_bindgen]
pub fn styles() -> String {
    lineage_web::WIDGET_STYLES.into()
}

#[wasm_bindgen(js_name = installLanguage)]
pub fn install_language(file: &str) {
    lineage_web::platform::languages::install(file);
}

/// The script makes each request, since it can begin the first before this code has arrived.
struct Script(Function);

impl Transport for Script {
    fn now(&self) -> Option<Time> {
        Time::new((js_sys::Date::now() / 1000.0) as i64, 0)
    }

    async fn send(&self, path: &str, _: Option<String>) -> Result<Reply, String> {
        let asked = self.0.call1(&JsValue::NULL, &path.into()).map_err(|_| String::new())?;
        let answer = JsFuture::from(asked.unchecked_into::<Promise>()).await.map_err(|_| String::new())?;
        Ok(match answer.as_f64() {
            Some(status) => Reply { status: status as u16, body: Vec::new() },
            None => Reply { status: 200, body: answer.unchecked_into::<Uint8Array>().to_vec() },
        })
    }
}

/// Draws what the attributes of `element` name, and gives the widget's event. `get` gives a path's body, or else its status.
///
/// It draws only what is verified. Anything else needs explaining, which the app or the widget then does.
#[wasm_bindgen]
pub async fn draw(element: Element, into: Element, server: String, heading: String, get: Function) -> Option<String> {
    let Attributes { access, domain, subject, receipt, language } = Attributes::of(&element, server);
    let receipt = lineage_audit::receipt_of(receipt.as_deref()).ok()?;
    // Nothing is remembered, so the app that follows compares the log with the last visit and not with this moment.
    let mut client = access.client_over(Script(get), &domain, access.trust().ok()?);
    let page = client.open(&subject.ok()?, receipt).await.ok()?;
    if page.claims.verdict() != Verdict::Verified {
        return None;
    }
    first_screen::draw(&into, &heading, &page, &language).ok()?;
    Some(VerdictEvent::of_page(&page))
}
