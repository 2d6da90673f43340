//! A domain's time zone, through the browser's own data. It works in the worker too.

use js_sys::{Date, Function, JSON, Reflect};
use lineage_proof::value::{Day, Time};
use wasm_bindgen::JsCast;

/// What the zone's clocks read at `time`, as if they were UTC. `None` if the browser does not know the zone.
fn clock(time: Time, zone: &str) -> Option<Time> {
    let options = JSON::parse(&format!(r#"{{"timeZone":{}}}"#, serde_json::to_string(zone).ok()?)).ok()?;
    let date = Date::new(&(time.seconds() as f64 * 1000.0).into());
    let format: Function = Reflect::get(&date, &"toLocaleString".into()).ok()?.dyn_into().ok()?;
    // Swedish writes them as `2026-01-31 01:00:00`.
    let written = format.call2(&date, &"sv".into(), &options).ok()?.as_string()?;
    format!("{}Z", written.replace(' ', "T")).parse().ok()
}

/// When the zone's clocks read `text`, such as `2026-01-31` or `2026-01-31T09:30`.
///
/// As on the server, a reading that comes twice is the first, and one that is skipped is taken by the offset before.
pub fn instant(text: &str, zone: &str) -> Option<Time> {
    const DAY: i64 = 86_400;
    let completed = ["", ":00", ":00:00", "T00:00:00"].map(|rest| format!("{}{rest}Z", text.replace(' ', "T")));
    let reading: Time = completed.iter().find_map(|text| text.parse().ok())?;
    let under_offset_at = |seconds: i64| {
        let offset = clock(Time::new(seconds, 0)?, zone)?.seconds() - seconds;
        Time::new(reading.seconds() - offset, reading.subsecond())
    };
    let is_so = |time: Time| clock(time, zone).is_some_and(|clock| clock.seconds() == reading.seconds());
    let (before, after) = (under_offset_at(reading.seconds() - DAY)?, under_offset_at(reading.seconds() + DAY)?);
    Some(if is_so(after) && !is_so(before) { after } else { before })
}

pub fn day_at(time: Time, zone: &str) -> Option<Day> {
    clock(time, zone).map(Time::day)
}
