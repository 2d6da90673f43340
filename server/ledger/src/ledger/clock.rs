//! What the core leaves to its caller: the time, time zones and randomness.

use jiff::tz::TimeZone;
use lineage_proof::value::Time;
use lineage_rules::domain::Domain;

use crate::error::{Result, bad_request, internal};
use crate::store::Db;

/// The two types have the same range.
pub fn instant(timestamp: jiff::Timestamp) -> Time {
    Time::from_nanos(timestamp.as_nanosecond()).unwrap_or_default()
}

pub fn timestamp(time: Time) -> jiff::Timestamp {
    jiff::Timestamp::from_nanosecond(time.nanos()).unwrap_or_default()
}

/// To the millisecond.
pub fn now() -> Time {
    Time::from_nanos(i128::from(jiff::Timestamp::now().as_millisecond()) * 1_000_000).unwrap_or_default()
}

/// The time of a record logged now. It never precedes the last batch's, so a clock that steps back cannot reopen a
/// day's limit.
pub(super) fn log_time(db: &Db) -> Result<Time> {
    let last: Option<Time> = db.meta("time")?.and_then(|time| time.parse().ok());
    Ok(now().max(last.unwrap_or_default()))
}

pub fn zone(domain: &Domain) -> Result<TimeZone> {
    TimeZone::get(&domain.timezone).map_err(|_| bad_request(format!("there is no time zone `{}`", domain.timezone)))
}

/// `today` for a decision at `at`.
pub fn start_of_day(domain: &Domain, at: Time) -> Result<Time> {
    let start = timestamp(at).to_zoned_datetime(zone(domain)?).start_of_day();
    start.map(|start| instant(start.timestamp())).map_err(|_| bad_request(format!("the time {at} is out of range")))
}

pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map(|()| bytes).map_err(internal)
}
