//! Decisions as CSV (RFC 4180), a page at a time. No cell can run as a formula.

use lineage_explain::document::{Item, Proposer};
use lineage_explain::report::Scope;
use lineage_explain::spreadsheet::{heading, lines, plain};
use lineage_proof::value::Value;

type CsvColumn = (&'static str, fn(&Item) -> String);

const COLUMNS: [CsvColumn; 22] = [
    ("entryIndex", |item| item.entry_index.to_string()),
    ("kind", |item| plain(&item.kind)),
    ("effectId", |item| plain(&item.effect_id)),
    ("at", |item| item.at.to_string()),
    ("intentId", |item| plain(&item.intent_id)),
    ("status", |item| item.status.name().into()),
    ("failedCheck", |item| plain(&item.failed_check)),
    ("proposer", |item| id_of(item.proposer.as_ref())),
    ("role", |item| plain(&item.proposer.as_ref().map(|proposer| &proposer.role))),
    ("reviewer", |item| id_of(item.review.as_ref().and_then(|review| review.reviewer.as_ref()))),
    ("grant", |item| plain(&item.preapproval.as_ref().map(|preapproval| &preapproval.grant))),
    ("waived", |item| spaced(item.account.waived.iter().map(|finding| finding.name.to_string()))),
    ("concerns", |item| plain(&item.concerns)),
    ("reversedBy", |item| plain(&item.reversed_by)),
    ("rows", |item| spaced(item.rows.iter().map(|row| format!("{}/{}", row.entity, row.id)))),
    ("params", |item| plain(&item.params)),
    ("changes", |item| plain(&item.changes)),
    ("cost", |item| plain(&item.cost.as_ref().map(|cost| &cost.amount))),
    ("costUnit", |item| plain(&item.cost.as_ref().map(|cost| &cost.unit))),
    ("record", |item| item.record.to_string()),
    ("rules", |item| plain(&item.rules)),
    ("explanation", |item| item.explanation.join(" ")),
];

fn id_of(person: Option<&Proposer>) -> String {
    plain(person.map_or(&Value::Null, |person| &person.id))
}

fn spaced(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(" ")
}

pub fn header() -> std::io::Result<Vec<u8>> {
    heading(&COLUMNS.map(|(name, _)| name))
}

pub fn rows(items: &[&Item]) -> std::io::Result<Vec<u8>> {
    lines(items.iter().map(|item| COLUMNS.map(|(_, cell)| cell(item))))
}

/// The last row. Only here is the count known, and a file without it was cut off.
pub fn summary(scope: &Scope, rows: u64, next: Option<u64>) -> std::io::Result<Vec<u8>> {
    let pairs: Vec<_> = scope.pairs(rows, next).iter().map(|(label, value)| format!("{label}: {value}")).collect();
    lines([COLUMNS.map(|(name, _)| match name {
        "kind" => "summary".into(),
        "explanation" => pairs.join(" | "),
        _ => String::new(),
    })])
}
