//! The `detail` of the widget's event, as JSON.

use lineage_audit::{CheckError, Page};
use lineage_proof::verify::{Claims, Finding};
use serde::Serialize;

#[derive(Serialize)]
pub struct VerdictEvent<'a> {
    verdict: &'static str,
    claims: &'a [Finding],
    size: Option<u64>,
    reason: Option<String>,
    expired: bool,
}

impl<'a> VerdictEvent<'a> {
    fn of(claims: &'a Claims) -> Self {
        let reason = claims.shortfall().map(|finding| finding.reason.clone());
        Self { verdict: claims.verdict().name(), claims: claims.all(), size: None, reason, expired: false }
    }

    pub fn of_page(page: &'a Page) -> String {
        lineage_api::to_json(&Self { size: Some(page.shown.size), ..Self::of(&page.claims) })
    }

    pub fn of_error(error: &CheckError) -> String {
        let claims = error.claims();
        let reason = Some(error.to_string());
        lineage_api::to_json(&VerdictEvent { reason, expired: error.is_expired(), ..VerdictEvent::of(&claims) })
    }
}
