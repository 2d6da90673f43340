//! What the attributes of a `<lineage-view>` ask for.

use lineage_audit::{CheckError, Subject};
use web_sys::Element;

use crate::platform::Access;

pub struct Attributes {
    pub access: Access,
    pub domain: String,
    pub subject: Result<Subject, CheckError>,
    pub receipt: Option<String>,
    pub language: String,
}

impl Attributes {
    pub fn of(element: &Element, server: String) -> Self {
        let given = |name| element.get_attribute(name).filter(|value| !value.trim().is_empty());
        let [domain, entity, row, effect] =
            ["domain", "entity", "row", "effect"].map(|name| given(name).unwrap_or_default());
        let [token, viewer] = ["token", "viewer"].map(given);
        // An empty one of these is a template's slip, which must not pass for leaving it out.
        let [key, policy, receipt, role] =
            ["log-key", "policy", "receipt", "as"].map(|name| element.get_attribute(name));
        let subject = match domain.as_str() {
            "" => Err(CheckError::Unusable("the element has no `domain`".into())),
            _ if element.has_attribute("logkey") => {
                Err(CheckError::Unusable("the key's attribute is `log-key`".into()))
            }
            _ => Subject::named(&entity, &row, &effect),
        };
        let access = Access { server, token, key, policy, role, viewer, ..Access::default() };
        let language = given("lang").unwrap_or_else(crate::platform::languages::of_browser);
        Self { access, domain, subject, receipt, language }
    }
}
