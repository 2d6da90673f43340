//! The rules read a number exactly, and a tool mostly as a double. Only a number that both read alike may pass.

use lineage_proof::value::{Value, number};
use serde_json::Value as Json;

/// Checks the numbers in an argument that the rules have read as `read`. The error says how to write one.
pub(super) fn check(sent: &Json, read: &Value) -> Result<(), &'static str> {
    match (sent, read) {
        (Json::String(digits), Value::Number(exact)) => {
            // JavaScript's `parseInt` takes "5000e-3" for 5000, and some parsers take "010" for 8.
            let is_plain = *digits == exact.to_string();
            let is_sure = is_plain && (!digits.contains('.') || survives_as_double(digits));
            if is_sure { Ok(()) } else { Err("write it in plain digits, such as 12.5") }
        }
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

/// 42.00000000000000000001 does not: it passes the rule `account != 42`, and the tool reads 42.
fn survives_as_double(digits: &str) -> bool {
    let shortest = digits.parse::<f64>().map(|double| double.to_string());
    shortest.is_ok_and(|shortest| number::parse_sent(&shortest).ok() == number::parse_sent(digits).ok())
}
