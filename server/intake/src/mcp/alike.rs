//! The rules read a value by its declared type, and a tool gets it as it was sent. Only one that both read alike may pass.

use lineage_proof::value::{Value, number};
use serde_json::Value as Json;

/// Checks an argument that the rules have read as `read`. The error says how to write one.
pub(super) fn check(sent: &Json, read: &Value) -> Result<(), &'static str> {
    match (sent, read) {
        (Json::String(digits), Value::Number(exact)) => {
            // A tool may refuse "90", or join it to another text. Only a whole number that no double holds needs quotes.
            let needs_quotes = *digits == exact.to_string() && !digits.contains('.') && !survives_as_double(digits);
            if needs_quotes { Ok(()) } else { Err("send it as a number, without quotes") }
        }
        (Json::String(time), Value::Time(_)) if !is_usual_time(time) => Err("write it like 2026-04-14T09:00:00Z"),
        (Json::Number(digits), Value::Number(_)) if number::parse(digits.as_str()).is_err() => Err(FEWER_DIGITS),
        (Json::Number(digits), _) if !survives_as_double(digits.as_str()) => Err(FEWER_DIGITS),
        (Json::Array(items), Value::List(values)) => {
            items.iter().zip(values.iter()).try_for_each(|(item, value)| check(item, value))
        }
        (Json::Object(_), Value::Record(members)) => {
            members.iter().try_for_each(|(name, value)| check(&sent[name.as_str()], value))
        }
        (Json::Array(items), _) => items.iter().try_for_each(|item| check(item, read)),
        (Json::Object(members), _) => members.values().try_for_each(|member| check(member, read)),
        _ => Ok(()),
    }
}

const FEWER_DIGITS: &str = "give it at most 15 digits, or put a longer whole number in quotes";

/// The rules also take `20260414T0900+02`, a leap second and a zone's name in brackets, on which parsers differ.
fn is_usual_time(time: &str) -> bool {
    let shape = time.replace(|c: char| c.is_ascii_digit(), "0");
    let Some(rest) = shape.strip_prefix("0000-00-00T00:00:00") else { return false };
    let zone = rest.strip_prefix('.').map_or(rest, |fraction| fraction.trim_start_matches('0'));
    ["Z", "+00:00", "-00:00"].contains(&zone) && time.get(17..19) != Some("60")
}

/// 42.00000000000000000001 does not: it passes the rule `account != 42`, and the tool reads 42.
fn survives_as_double(digits: &str) -> bool {
    let shortest = digits.parse::<f64>().map(|double| double.to_string());
    shortest.is_ok_and(|shortest| number::parse_sent(&shortest).ok() == number::parse_sent(digits).ok())
}
