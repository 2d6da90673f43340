//! CSV (RFC 4180) for a spreadsheet. No cell can run as a formula.

use lineage_proof::value::number;
use lineage_rules::whatif::{Backtest, Difference, ValueChange};
use serde::Serialize;

/// Text as it is, null as nothing, and anything else as JSON.
pub fn plain(value: &impl Serialize) -> String {
    match serde_json::to_value(value).unwrap_or_default() {
        serde_json::Value::Null => String::new(),
        serde_json::Value::String(text) => text,
        other => other.to_string(),
    }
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

pub fn lines<Row: IntoIterator<Item = String>>(rows: impl IntoIterator<Item = Row>) -> std::io::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| writer.write_record(row.into_iter().map(|cell| inert(&cell))))?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// A file's first line. Without the byte order mark, Excel reads UTF-8 as a local code page.
pub fn heading(columns: &[&str]) -> std::io::Result<Vec<u8>> {
    Ok(["\u{feff}".into(), lines([columns.iter().map(ToString::to_string)])?].concat())
}

/// A line for each flip, each changed value and each decision left undecided.
pub fn backtest(test: &Backtest) -> std::io::Result<Vec<u8>> {
    const COLUMNS: [&str; 10] =
        ["difference", "effectId", "entryIndex", "at", "intentId", "rule", "value", "row", "from", "to"];
    fn line(kind: &str, of: &Difference, rest: [String; 5]) -> Vec<String> {
        let start =
            [kind.into(), plain(&of.effect_id), of.entry_index.to_string(), of.at.to_string(), plain(&of.intent_id)];
        [start, rest].concat()
    }
    fn value_line(of: &Difference, ValueChange { name, id, from, to }: &ValueChange) -> Vec<String> {
        line("value", of, [String::new(), name.to_string(), plain(id), plain(from), plain(to)])
    }
    let verdicts = test.flipped.iter().map(|flip| {
        line("verdict", flip, [plain(&flip.rule), String::new(), String::new(), plain(&flip.from), plain(&flip.to)])
    });
    let differences = test.flipped.iter().chain(&test.changed);
    let values = differences.flat_map(|of| of.values.iter().map(move |change| value_line(of, change)));
    let undecided = test.undecided.iter().map(|left| {
        let cell = |column| match column {
            "difference" => "undecided".into(),
            "effectId" => plain(&left.effect_id),
            "rule" => left.checks.join(" "),
            _ => String::new(),
        };
        COLUMNS.map(cell).to_vec()
    });
    Ok([heading(&COLUMNS)?, lines(verdicts.chain(values).chain(undecided))?].concat())
}
