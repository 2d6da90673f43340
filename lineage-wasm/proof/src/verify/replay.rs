//! Replayed: a logged record beside the one that the reader's own run of the rules gave.
//!
//! A page and a full audit both end here. They differ only in where the rules got their inputs.

use super::{Claim, Fault, Passed, Verified};
use crate::record::{Draft, Part, Record, Status, Tag};
use crate::value::{Gap, Map, Row, Value};

pub enum Agreement {
    Same(Passed),
    /// The same wherever both sides have a value.
    InPart(Passed),
    /// They differ, but the reader's verdict met an erased value, and so says nothing.
    Unknown,
}

/// A gap on the reader's side is compared with nothing. A gap that the operator sealed must be the reader's too.
fn may_equal(logged: &Value, own: &Value) -> bool {
    match (logged, own) {
        (Value::List(logged), Value::List(own)) => {
            logged.len() == own.len() && logged.iter().zip(own).all(|(logged, own)| may_equal(logged, own))
        }
        _ => logged == own || own.is_hidden(),
    }
}

fn is_reading(part: &Part) -> bool {
    matches!(part.label.tag, Tag::Read | Tag::Total | Tag::Secret | Tag::Workings)
}

/// `met_erased` says that the reader's own verdict rests on an erased value.
pub fn check_replay(logged: &Verified<Record>, own: &Draft, met_erased: bool) -> Result<Agreement, Fault> {
    let fails = |reason: String| Err(Claim::Replayed.fails(logged.index, reason));
    let (stated, found) = (logged.envelope.status, own.envelope.status);
    if logged.parts == own.parts && stated == found {
        return Ok(Agreement::Same(Passed(Claim::Replayed)));
    }
    // An attempted row keeps null for what cannot be computed, an erased value included.
    let has_lost = logged.parts.iter().chain(&own.parts).any(|part| part.value == Value::ERASED);
    let differs = |(logged, own): &(&Part, &Part)| {
        let is_excused = logged.closed.is_some() || (logged.label.tag == Tag::Tried && has_lost);
        logged.label != own.label || !(is_excused || may_equal(&logged.value, &own.value))
    };
    // A false reading is the cause of a false verdict, and is a lie even where the verdict cannot be checked.
    let readings =
        logged.parts.iter().filter(|part| is_reading(part)).zip(own.parts.iter().filter(|part| is_reading(part)));
    if let Some((part, _)) = readings.filter(|(logged, own)| logged.label == own.label).find(differs) {
        return fails(format!("{} is not what the earlier records give", part.label));
    }
    let name = |status: Option<Status>| status.map_or("nothing", Status::name);
    match logged.parts.iter().zip(&own.parts).find(differs) {
        _ if met_erased => Ok(Agreement::Unknown),
        _ if stated != found => {
            fails(format!("it states the verdict {}, but its rules give {}", name(stated), name(found)))
        }
        Some((part, _)) => fails(format!("{} is not what its rules give", part.label)),
        None if logged.parts.len() != own.parts.len() => {
            fails("it states more or fewer changes than its rules make".into())
        }
        None => Ok(Agreement::InPart(Passed(Claim::Replayed))),
    }
}

/// Checks each value that a record read of `rows` against the reader's own fold of them. `rows` is sorted by key.
pub fn check_reads(record: &Verified<Record>, rows: &[Row]) -> Result<(), Fault> {
    let mut slots: Map<u32, Vec<&Row>> = Map::default();
    for part in record.parts.iter().filter(|part| part.label.tag.is_identity()) {
        let at = part.row().and_then(|key| rows.binary_search_by(|row| row.key.cmp(&key)).ok());
        slots.entry(part.label.slot).or_default().extend(at.map(|at| &rows[at]));
    }
    let is_open_read = |part: &&Part| matches!(part.label.tag, Tag::Read | Tag::OpenRead) && part.closed.is_none();
    let reads = record.parts.iter().filter(is_open_read);
    for (part, row) in
        reads.flat_map(|part| slots.get(&part.label.slot).into_iter().flatten().map(move |row| (part, row)))
    {
        let Some((field, read)) = part.field() else { continue };
        let own = if row.is_live() { row.get(field) } else { &Value::Null };
        let is_absent = !row.is_live() && *read == Value::Gap(Gap::MissingRow);
        // An undeclared field loses its name with its value, so a reader who lacks one cannot tell that it was set.
        let is_nameless = own.is_null() && part.label.tag == Tag::OpenRead;
        if !(may_equal(read, own) || is_absent || is_nameless) {
            let reason = format!("it read a value of {field} that the earlier records of {} do not give", row.key);
            return Err(Claim::Replayed.fails(record.index, reason));
        }
    }
    Ok(())
}
