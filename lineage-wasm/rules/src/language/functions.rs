//! What the functions and the calendar compute, from values that are already known.

use std::cmp::Ordering;

use lineage_proof::value::{Day, Decimal, Gap, MAX_TEXT, Name, Type, Value};

use super::Function;
use super::eval::{decimal, member, misfit, order, text};
use crate::language::arithmetic;

pub(super) const SECONDS_A_DAY: i64 = 86_400;

fn date(value: &Value) -> Result<Day, Gap> {
    value.as_date().ok_or_else(|| misfit(value))
}

fn integer(n: impl Into<Decimal>) -> Value {
    Value::Number(n.into())
}

fn bounded(text: String) -> Result<Value, Gap> {
    if text.len() > MAX_TEXT { Err(Gap::Overflow) } else { Ok(Value::text(text)) }
}

pub(super) fn call(function: Function, arguments: &[Value]) -> Result<Value, Gap> {
    use Function as F;
    Ok(match (function, arguments) {
        (F::Round, [n, places]) => Value::Number(arithmetic::round(decimal(n)?, decimal(places)?)?),
        (F::RoundHalfUp, [n, places]) => Value::Number(arithmetic::round_half_up(decimal(n)?, decimal(places)?)?),
        (F::Abs, [n]) => Value::Number(decimal(n)?.abs()),
        (F::Floor, [n]) => Value::Number(arithmetic::floor(decimal(n)?)?),
        (F::Ceiling, [n]) => Value::Number(arithmetic::ceiling(decimal(n)?)?),
        (F::Mod, [a, b]) => Value::Number(arithmetic::modulo(decimal(a)?, decimal(b)?)?),
        (F::Least, values) => extreme(values, Ordering::Less)?,
        (F::Greatest, values) => extreme(values, Ordering::Greater)?,
        (F::Len, [Value::List(items)]) => (items.len() as u64).into(),
        (F::Len, [value]) => (text(value)?.chars().count() as u64).into(),
        (F::StartsWith, [whole, start]) => Value::Bool(text(whole)?.starts_with(text(start)?.as_str())),
        (F::EndsWith, [whole, end]) => Value::Bool(text(whole)?.ends_with(text(end)?.as_str())),
        (F::Contains, [list @ Value::List(_), item]) => Value::Bool(member(item, list)?),
        (F::Contains, [whole, piece]) => Value::Bool(text(whole)?.contains(text(piece)?.as_str())),
        (F::Concat, pieces) => {
            let pieces = pieces.iter().map(|piece| text(piece).map(Name::as_str)).collect::<Result<Vec<_>, _>>()?;
            if pieces.iter().map(|piece| piece.len()).sum::<usize>() > MAX_TEXT {
                return Err(Gap::Overflow);
            }
            Value::text(pieces.concat())
        }
        (F::Lower, [value]) => bounded(text(value)?.to_lowercase())?,
        (F::Upper, [value]) => bounded(text(value)?.to_uppercase())?,
        (F::Trim, [value]) => Value::text(text(value)?.trim()),
        (F::Date, [value]) => Value::Date(text(value)?.parse().map_err(|_| Gap::Mismatch)?),
        (F::DaysBetween, [from, to]) => integer(date(to)?.days_since(date(from)?)),
        (F::MonthsBetween, [from, to]) => integer(date(to)?.months_since(date(from)?)),
        (F::YearsBetween, [from, to]) => integer(date(to)?.months_since(date(from)?).div_euclid(12)),
        (F::Year, [day]) => integer(date(day)?.0.year()),
        (F::Month, [day]) => integer(date(day)?.0.month()),
        (F::Day, [day]) => integer(date(day)?.0.day()),
        (F::Weekday, [day]) => integer(date(day)?.0.weekday().to_monday_one_offset()),
        _ => return Err(Gap::Mismatch),
    })
}

fn extreme(values: &[Value], wanted: Ordering) -> Result<Value, Gap> {
    let mut best = values.first().ok_or(Gap::Mismatch)?;
    for value in values {
        if order(value, best)? == wanted {
            best = value;
        }
    }
    Ok(best.clone())
}

/// `day` moved by a span of type `kind`, which must come to whole months or whole days.
pub(super) fn shifted(day: Day, span: Decimal, kind: &Type) -> Result<Day, Gap> {
    let span = arithmetic::whole(span)?;
    match kind {
        Type::Period => day.plus_months(span),
        _ if span % SECONDS_A_DAY == 0 => day.plus_days(span / SECONDS_A_DAY),
        _ => Err(Gap::Mismatch),
    }
}
