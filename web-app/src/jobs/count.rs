//! Outcomes, counted by an audit of the whole domain.

use lineage_audit::{AuditedCount, CheckError};
use lineage_explain::document::Filter;
use lineage_explain::words::Words;
use lineage_proof::value::Time;
use lineage_rules::access::Reader;
use lineage_rules::domain::Versions;

use super::JobReader;
use crate::platform::worker::report;
use crate::platform::zone;

pub(super) async fn run(source: &JobReader, filter: Option<String>) -> Result<AuditedCount, CheckError> {
    let now = Time::from_nanos(js_sys::Date::now() as i128 * 1_000_000).unwrap_or_default();
    let compile = |source: &str, versions: &Versions, reader: &Reader| {
        let name = &versions.newest().timezone;
        let local = |text: &str| zone::instant(text, name);
        let today = zone::day_at(now, name).and_then(|day| local(&day.to_string()));
        Filter::compile(source, versions, reader, (now, today.unwrap_or(now)), &local)
    };
    let words = Words::new(&source.language);
    source.client().count(filter, compile, words, |done, size| report(done, Some(size))).await
}
