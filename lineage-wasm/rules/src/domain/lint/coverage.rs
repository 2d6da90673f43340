//! Finds inputs that two rows of a table both match, and inputs that none does.
//!
//! Between two neighbouring values that a column's cells name, every cell matches all or nothing. So trying each named
//! value, and one from each stretch between, tries them all. The search goes column by column, with only the rows that
//! still match.

use std::cmp::Ordering;

use lineage_proof::value::{Decimal, Set, Time, Type, Value};

use crate::domain::Problem;
use crate::language::{Hit, Table, TableRow, arithmetic, order};

/// The most findings of each kind that one table gives.
const MAX_FINDINGS: usize = 5;
/// In comparisons. The search can grow as the product of the columns' sizes.
const MAX_WORK: usize = 50_000_000;

pub(super) fn warnings(table: &Table, pointer: &str) -> Vec<Problem> {
    let Some(rows) = &table.rows else { return Vec::new() };
    let mut search = Search {
        table,
        rows,
        seen: Set::default(),
        work: 0,
        gaps: table.default.is_null().then(Vec::new),
        overlaps: matches!(table.hit, Hit::Unique | Hit::Any).then(Vec::new),
    };
    search.visit(&mut Vec::new(), (0..rows.len()).collect());
    let name = &table.name;
    let mut warnings = Vec::new();
    for Overlap { earlier, later, input } in search.overlaps.iter().flatten() {
        let (first, second, input) = (earlier + 1, later + 1, spelled(table, input));
        let message = format!("rows {first} and {second} of `{name}` both match {input}, which is an error");
        let warning = Problem::warning("overlap", format!("{pointer}/rows/{later}"), message);
        warnings.push(warning.advising("narrow one of them, or write `hit: first`"));
    }
    for input in search.gaps.iter().flatten() {
        let message = format!("no row of `{name}` matches {}, so it gives null", spelled(table, input));
        let warning = Problem::warning("gap", format!("{pointer}/rows"), message);
        warnings.push(warning.on_key().advising("add a row, or a `default`"));
    }
    if search.work > MAX_WORK {
        let message = format!("`{name}` is too large to search in full for overlaps and gaps");
        warnings.push(Problem::warning("large-table", pointer, message).on_key().advising("split it"));
    }
    warnings
}

fn spelled(table: &Table, input: &[Value]) -> String {
    let pairs = table.inputs.iter().zip(input).map(|(column, value)| match value {
        Value::Text(text) => format!("{} = '{}'", column.name, text.replace('\'', "''")),
        Value::Date(day) => format!("{} = {day}", column.name),
        Value::Time(time) => format!("{} = {time}", column.name),
        _ => format!("{} = {}", column.name, value.to_json()),
    });
    if input.is_empty() { "a call".into() } else { pairs.collect::<Vec<_>>().join(", ") }
}

struct Overlap {
    earlier: usize,
    later: usize,
    input: Vec<Value>,
}

struct Search<'a> {
    table: &'a Table,
    rows: &'a [TableRow],
    /// The number of inputs chosen, whether one is null, and the rows that matched them. What follows is the same.
    seen: Set<(usize, bool, Vec<usize>)>,
    work: usize,
    /// Each is `None` if the table may have them.
    gaps: Option<Vec<Vec<Value>>>,
    overlaps: Option<Vec<Overlap>>,
}

fn is_wanted<T>(findings: &Option<Vec<T>>) -> bool {
    findings.as_ref().is_some_and(|found| found.len() < MAX_FINDINGS)
}

impl Search<'_> {
    /// `rows` are those that match `input`, which holds a value for each of the first columns.
    fn visit(&mut self, input: &mut Vec<Value>, rows: Vec<usize>) {
        let column = input.len();
        // That a null matches nothing is no gap, or nearly every table would have one.
        let has_null = input.iter().any(Value::is_null);
        let seeks_gaps = is_wanted(&self.gaps) && !has_null;
        if rows.is_empty() && seeks_gaps {
            let rest = self.table.inputs[column..].iter().flat_map(|rest| samples(&rest.kind, Vec::new()).pop());
            self.gaps.get_or_insert_default().push(input.iter().cloned().chain(rest).collect());
            return;
        }
        let seeks_overlaps = is_wanted(&self.overlaps) && rows.len() > 1;
        if !(seeks_gaps || seeks_overlaps) || !self.seen.insert((column, has_null, rows.clone())) {
            return;
        }
        // Remembering costs memory, which this bounds too.
        self.work += 8 * (rows.len() + 8);
        let Some(kind) = self.table.inputs.get(column).map(|input| &input.kind) else {
            return self.note_overlap(input, &rows);
        };
        let all = self.rows;
        let cell = |row: &usize| &all[*row].cells[column];
        let size: usize = rows.iter().map(|row| cell(row).size()).sum();
        let bounds = rows.iter().flat_map(|row| cell(row).bounds()).cloned().collect();
        let mut is_unmatched = false;
        for sample in samples(kind, bounds).into_iter().chain([Value::Null]) {
            self.work += size;
            if self.work > MAX_WORK {
                return;
            }
            let matching: Vec<_> = rows.iter().copied().filter(|row| cell(row).matches(&sample)).collect();
            // One example stands for all the values of this column that no row takes.
            if matching.is_empty() && std::mem::replace(&mut is_unmatched, true) {
                continue;
            }
            input.push(sample);
            self.visit(input, matching);
            input.pop();
        }
    }

    fn note_overlap(&mut self, input: &[Value], rows: &[usize]) {
        let (Some(overlaps), [earlier, others @ ..]) = (&mut self.overlaps, rows) else { return };
        for later in others {
            let agree = self.table.hit == Hit::Any && self.rows[*earlier].result == self.rows[*later].result;
            let is_known = overlaps.iter().any(|known| (known.earlier, known.later) == (*earlier, *later));
            if !agree && !is_known && overlaps.len() < MAX_FINDINGS {
                overlaps.push(Overlap { earlier: *earlier, later: *later, input: input.to_vec() });
            }
        }
    }
}

/// The `bounds`, and a value from each stretch before, between and after them. Never empty.
fn samples(kind: &Type, mut bounds: Vec<Value>) -> Vec<Value> {
    if *kind == Type::Bool {
        return vec![Value::Bool(false), Value::Bool(true)];
    }
    bounds.sort_by(|a, b| order(a, b).unwrap_or(Ordering::Equal));
    bounds.dedup();
    if *kind == Type::Text {
        return text_samples(bounds);
    }
    let Some(lowest) = bounds.first() else {
        return vec![match kind {
            Type::Date => Value::Date(Time::default().day()),
            Type::Time => Value::Time(Time::default()),
            _ => Value::Number(Decimal::ZERO),
        }];
    };
    let between = bounds.iter().enumerate().filter_map(|(at, low)| {
        let is_below_next =
            |value: &Value| bounds.get(at + 1).is_none_or(|high| order(value, high) == Ok(Ordering::Less));
        moved(low, 1).filter(is_below_next).or_else(|| halfway(low, bounds.get(at + 1)?))
    });
    // Whole numbers come first, since a gap at 21.5 may be of no matter where one at 22 is.
    let mut samples: Vec<_> = bounds.iter().cloned().chain(between).collect();
    samples.sort_by_key(|sample| sample.as_number().is_some_and(|n| !n.is_integer()));
    samples.extend(moved(lowest, -1));
    samples
}

/// A text that no cell names reads best, so it comes before those that only a range could tell from it.
fn text_samples(bounds: Vec<Value>) -> Vec<Value> {
    let mut unnamed = String::from("other");
    while bounds.contains(&Value::text(&unnamed)) {
        unnamed.push('?');
    }
    let successors = bounds.iter().filter_map(Value::as_text).map(|text| Value::text(format!("{text} ")));
    let edges: Vec<_> = successors.chain(bounds.first().map(|_| Value::text(""))).collect();
    [bounds, vec![Value::text(unnamed)], edges].concat()
}

/// By one unit, one day or one second.
fn moved(value: &Value, by: i64) -> Option<Value> {
    match value {
        Value::Number(n) => arithmetic::add(*n, by.into()).ok().map(Value::Number),
        Value::Date(day) => day.plus_days(by).ok().map(Value::Date),
        Value::Time(time) => time.plus_seconds(by.into()).ok().map(Value::Time),
        _ => None,
    }
}

fn halfway(low: &Value, high: &Value) -> Option<Value> {
    match (low, high) {
        (Value::Number(low), Value::Number(high)) => {
            let half = arithmetic::multiply(arithmetic::subtract(*high, *low).ok()?, Decimal::new(5, 1)).ok()?;
            arithmetic::add(*low, half).ok().map(|n| Value::Number(n.normalize()))
        }
        (Value::Time(low), Value::Time(high)) => Time::from_nanos(low.nanos().midpoint(high.nanos())).map(Value::Time),
        _ => None,
    }
}
