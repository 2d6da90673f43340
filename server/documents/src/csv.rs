//! Decisions as CSV (RFC 4180), a page at a time. No cell can run as a formula.

use lineage_explain::document::{Item, Proposer};
use lineage_explain::report::Scope;
use lineage_proof::value::{Value, number};
use serde::Serialize;

type Column = (&'static str, fn(&Item) -> String);

const COLUMNS: [Column; 22] = [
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

/// Text as it is, null as nothing, and anything else as JSON.
fn plain(value: &impl Serialize) -> String {
    match serde_json::to_value(value).unwrap_or_default() {
        serde_json::Value::Null => String::new(),
        serde_json::Value::String(text) => text,
        other => other.to_string(),
    }
}

fn id_of(person: Option<&Proposer>) -> String {
    plain(person.map_or(&Value::Null, |person| &person.id))
}

fn spaced(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(" ")
}

/// Puts an apostrophe before whatever would start a formula. A spreadsheet that expects semicolons or tabs starts a
/// new cell after those too, and after a line break.
fn inert(cell: &str) -> String {
    if cell.starts_with('-') && number::parse(cell).is_ok() {
        return cell.into();
    }
    let (mut out, mut is_start) = (String::with_capacity(cell.len()), true);
    for c in cell.chars() {
        out.extend((is_start && "=+-@＝＋－＠".contains(c)).then_some('\''));
        is_start = ";\t\r\n".contains(c) || (is_start && (c.is_whitespace() || c.is_control() || c == '"'));
        out.push(c);
    }
    out
}

fn lines<Row: IntoIterator<Item = String>>(rows: impl IntoIterator<Item = Row>) -> std::io::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| writer.write_record(row.into_iter().map(|cell| inert(&cell))))?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// Without the byte order mark, Excel reads UTF-8 as a local code page.
pub fn header() -> std::io::Result<Vec<u8>> {
    Ok(["\u{feff}".into(), lines([COLUMNS.map(|(name, _)| name.to_owned())])?].concat())
}

pub fn rows(items: &[Item]) -> std::io::Result<Vec<u8>> {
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
