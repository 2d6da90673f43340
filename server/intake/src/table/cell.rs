//! Reads a cell's text as the type that its use needs. What could mean two things is refused.

use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::tz::TimeZone;
use lineage_proof::value::{Day, Decimal, Time, Type, Value, number};
use serde_json::Value as Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// How a file spells numbers and times.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Spelling {
    /// The decimal mark [default: comma in a file with semicolons, else point]
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// The IANA zone of times that have none, such as Europe/Berlin or UTC
    #[arg(long, value_name = "ZONE", value_parser = |name: &str| TimeZone::get(name))]
    pub timezone: Option<TimeZone>,
    /// The strftime pattern of times that are not ISO 8601, such as '%d/%m/%Y %H:%M', or %s for Unix seconds
    #[arg(long, value_name = "PATTERN")]
    pub date_format: Option<String>,
}

fn shown(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

impl Spelling {
    pub fn read(&self, cell: &Json, kind: &Type) -> Result<Value, String> {
        match (cell, kind) {
            (Json::Null, _) => Ok(Value::Null),
            (Json::String(text), _) => self.text(text, kind),
            (Json::Number(digits), Type::Text | Type::Reference(_) | Type::Time | Type::Date) => {
                self.text(digits.as_str(), kind)
            }
            (Json::Bool(flag), Type::Text) => Ok(Value::text(flag.to_string())),
            (_, Type::Open) => Value::from_json(cell, &Type::Json),
            _ => Value::from_json(cell, kind),
        }
    }

    fn text(&self, text: &str, kind: &Type) -> Result<Value, String> {
        match kind {
            Type::Number | Type::Duration | Type::Bool | Type::Time | Type::Date if text.trim().is_empty() => {
                Ok(Value::Null)
            }
            Type::Number | Type::Duration => self.number(text.trim()).map(Value::Number),
            Type::Time => self.time(text.trim()).map(Value::Time),
            Type::Date => self.date(text.trim()).map(Value::Date),
            Type::Bool => match text.trim().to_lowercase().as_str() {
                "true" | "yes" | "y" | "1" => Ok(Value::Bool(true)),
                "false" | "no" | "n" | "0" => Ok(Value::Bool(false)),
                _ => Err(format!("expected true, false, yes, no, 1 or 0, found {}", shown(text))),
            },
            Type::List => match serde_json::from_str::<Json>(text) {
                Ok(list @ Json::Array(_)) => Value::from_json(&list, kind),
                _ => Ok(Value::List(text.split(',').map(|item| Value::text(item.trim())).collect())),
            },
            _ => Ok(Value::text(text)),
        }
    }

    fn number(&self, text: &str) -> Result<Decimal, String> {
        let (plain, shown) = (text.replace('\u{2212}', "-"), shown(text));
        // 1.234 is a thousand or so to those who write decimal commas.
        let may_be_grouped = plain.trim_start_matches(['-', '+']).split_once('.').is_some_and(|(whole, rest)| {
            (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.split('.').all(|group| group.len() == 3)
        });
        match (plain.contains('.'), plain.contains(','), self.decimal == Some(DecimalMark::Comma)) {
            (true, true, _) => Err(format!("{shown} has both a point and a comma; remove the thousands separators")),
            (false, true, true) => number::parse_sent(&plain.replace(',', ".")),
            (false, true, false) => Err(format!(
                "{shown} has a comma; pass --decimal comma if it is the decimal mark, or remove the thousands separators"
            )),
            (true, false, true) if may_be_grouped => Err(format!(
                "the point in {shown} may separate thousands, since the decimal mark is a comma; remove it, or pass \
                 --decimal point"
            )),
            _ => number::parse_sent(&plain),
        }
    }

    /// A date has no zone, so it is the one that is written, whatever clock follows it.
    fn date(&self, text: &str) -> Result<Day, String> {
        let formatted = self.date_format.as_ref().and_then(|pattern| strtime::parse(pattern, text).ok());
        let Some(parts) = formatted.filter(|parts| parts.year().is_some()) else {
            let written = text.split(['T', ' ']).next().unwrap_or(text);
            let advice = "say how it is written, as in --date-format '%d/%m/%Y'";
            return written.parse().map_err(|message| format!("{message}; if that is a date, {advice}"));
        };
        if parts.year().is_some_and(|year| year < 100) {
            return Err(format!("{} has a year of two digits; write %y for that in --date-format", shown(text)));
        }
        parts.to_date().map_err(|error| format!("{} is no date: {error}", shown(text)))?.to_string().parse()
    }

    fn time(&self, text: &str) -> Result<Time, String> {
        let formatted = self.date_format.as_ref().map(|pattern| strtime::parse(pattern, text));
        let local = match &formatted {
            Some(Ok(parts)) if parts.year().is_some_and(|year| year < 100) && parts.timestamp().is_none() => {
                return Err(format!("{} has a year of two digits; write %y for that in --date-format", shown(text)));
            }
            Some(Ok(parts)) => match parts.to_timestamp() {
                Ok(instant) => return Ok(lineage_ledger::instant(instant)),
                Err(_) => parts.to_datetime().map_err(|error| format!("{} is no date: {error}", shown(text)))?,
            },
            _ => match (
                text.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-").parse(),
                text.parse::<DateTime>(),
            ) {
                (Ok(instant), _) => return Ok(instant),
                (_, Ok(local)) => local,
                _ if formatted.is_some() => return Err(format!("{} does not fit --date-format", shown(text))),
                _ => {
                    let advice = "say how it is written, as in --date-format '%d/%m/%Y %H:%M'";
                    return Err(format!("{} is not an ISO 8601 time; {advice}", shown(text)));
                }
            },
        };
        let missing = || format!("{} has no zone; name one, as in --timezone Europe/Berlin", shown(text));
        let instant = self.timezone.as_ref().ok_or_else(missing)?.to_ambiguous_timestamp(local).unambiguous();
        let unclear = |_| format!("the clocks of --timezone skipped or repeated {}; add its offset", shown(text));
        instant.map(lineage_ledger::instant).map_err(unclear)
    }
}
