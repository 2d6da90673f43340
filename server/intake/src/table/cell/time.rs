//! Cells that are read as dates or times.

use jiff::civil::{self, Date, DateTime};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::TimeZone;
use lineage_proof::value::{Day, Time, Type, number};

use super::CellReader;
use crate::table::column::ColumnPath;
use crate::table::moment::{Moment, SerialEpoch, WrittenDate, Zone, from_serial};
use crate::table::numeral::Numeral;
use crate::table::spelling::{DateOrder, shown};
use crate::table::survey::Seen;

/// A cell that fits `--date-format`.
enum Formatted {
    Unix(Time),
    Serial(DateTime),
    Pattern(BrokenDownTime),
}

impl CellReader<'_> {
    pub(super) fn time(&self, text: &str, source: &[ColumnPath]) -> Result<Time, String> {
        let moment = match self.formatted(text)? {
            Some(Formatted::Unix(time)) => return Ok(time),
            Some(Formatted::Serial(local)) => Moment::local(local),
            Some(Formatted::Pattern(parts)) => match parts.to_timestamp() {
                Ok(instant) => return Ok(lineage_ledger::instant(instant)),
                Err(_) => Moment::local(parts.to_datetime().map_err(|error| no_date(text, &error))?),
            },
            None => match text.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-").parse::<Time>() {
                Ok(time) => return Ok(time),
                Err(_) => self.moment(text)?,
            },
        };
        let local =
            self.calendar_day(text, moment.date, source)?.to_datetime(moment.clock.unwrap_or(civil::Time::midnight()));
        let instant = match moment.zone {
            Some(Zone::Known(zone)) => zone.to_ambiguous_timestamp(local),
            Some(Zone::Abbreviated(_)) if local.date() == Date::MAX => return Err(too_late(text)),
            Some(Zone::Abbreviated(name)) => return self.abbreviated(text, local, &name),
            None => self.zone(text)?.to_ambiguous_timestamp(local),
        };
        if instant.is_ambiguous() {
            return Err(format!("the clocks of its zone skipped or repeated {}; add its offset", shown(text)));
        }
        instant.unambiguous().map(lineage_ledger::instant).map_err(|_| too_late(text))
    }

    /// A date has no zone, so it is the one that is written, whatever clock follows it.
    pub(super) fn date(&self, text: &str, source: &[ColumnPath]) -> Result<Day, String> {
        let moment = match self.formatted(text)? {
            Some(Formatted::Unix(time)) => Moment::local(self.zone(text)?.to_datetime(lineage_ledger::timestamp(time))),
            Some(Formatted::Serial(local)) => Moment::local(local),
            Some(Formatted::Pattern(parts)) => {
                Moment::local(parts.to_datetime().map_err(|error| no_date(text, &error))?)
            }
            None => self.moment(text)?,
        };
        let date = self.calendar_day(text, moment.date, source)?;
        if moment.clock.is_some_and(|clock| clock != civil::Time::midnight()) {
            self.note(source, "clock", || {
                format!("{} is read as the date {date}, without its time of day", shown(text))
            });
        }
        date.to_string().parse()
    }

    /// Whether a cell looks like a date or a time, and not like a number.
    pub fn moment_kind(&self, text: &str) -> Option<Type> {
        let has_clock = match self.formatted(text) {
            _ if Numeral::parse(text).is_some() => return None,
            Ok(Some(Formatted::Pattern(parts))) => parts.hour().is_some(),
            _ => Moment::parse(text)?.clock.is_some(),
        };
        Some(if has_clock { Type::Time } else { Type::Date })
    }

    fn formatted(&self, text: &str) -> Result<Option<Formatted>, String> {
        let Some(pattern) = self.spelling.date_format.as_deref() else { return Ok(None) };
        let digits = text.replace(',', ".");
        // A count of units, of which a second has ten to the power of `places`.
        let unix = |places: u32| {
            let count = number::parse(&digits).ok()?.normalize();
            let nanos = count.mantissa().checked_mul(10i128.pow((9 - places).checked_sub(count.scale())?))?;
            Time::from_nanos(nanos).map(Formatted::Unix)
        };
        Ok(match pattern {
            "%s" => unix(0),
            "%Q" => unix(3),
            "serial" => from_serial(&digits, SerialEpoch::Usual).map(Formatted::Serial),
            "serial-1904" => from_serial(&digits, SerialEpoch::Mac1904).map(Formatted::Serial),
            _ => match strtime::parse(pattern, text) {
                Ok(parts) if parts.year().is_some_and(|year| year < 100) && parts.timestamp().is_none() => {
                    return Err(format!(
                        "{} has a year of two digits; write %y for that in --date-format",
                        shown(text)
                    ));
                }
                parts => parts.ok().map(Formatted::Pattern),
            },
        })
    }

    fn moment(&self, text: &str) -> Result<Moment, String> {
        let moment = Moment::parse(text).or_else(|| text.parse().ok().map(Moment::local));
        moment.ok_or_else(|| {
            let advice = match text.replace(',', ".").parse::<f64>() {
                Ok(count) if count.abs() >= 1e11 => "if it counts Unix milliseconds, pass --date-format %Q",
                Ok(count) if count.abs() >= 3e6 => "if it counts Unix seconds, pass --date-format %s",
                _ if self.spelling.date_format.is_some() => "it does not fit --date-format",
                Ok(_) => "if it is a spreadsheet's day number, pass --date-format serial",
                Err(_) => "say how it is written, as in --date-format '%d/%m/%Y %H:%M'",
            };
            format!("{} cannot be read as a date or a time; {advice}", shown(text))
        })
    }

    fn calendar_day(&self, text: &str, date: WrittenDate, source: &[ColumnPath]) -> Result<Date, String> {
        let (year, month, day) = match date {
            WrittenDate::Plain { year, month, day } => (year, month, day),
            WrittenDate::YearLast { first, second, year } if first == second || first.min(second) > 12 => {
                (year, first, second)
            }
            WrittenDate::YearLast { first, second, year } => match self.order(text, date, source)? {
                DateOrder::DayFirst => (year, second, first),
                DateOrder::MonthFirst => (year, first, second),
            },
            WrittenDate::ShortYear => {
                let advice = "say how it is written, as in --date-format '%d/%m/%y' or '%d-%b-%y'";
                return Err(format!("{} has a year of two digits; {advice}", shown(text)));
            }
        };
        Date::new(year, month, day).map_err(|_| {
            format!("{} is no date: the calendar has no day {day} in month {month} of {year}", shown(text))
        })
    }

    fn order(&self, text: &str, date: WrittenDate, source: &[ColumnPath]) -> Result<DateOrder, String> {
        if let Some(order) = self.spelling.stated_order().or(date.order()) {
            return Ok(order);
        }
        let cause = match self.habits(source).order {
            Seen::Only(order) => return Ok(order),
            Seen::Nothing => "its column does not show which",
            Seen::Both(..) => "its column has both",
        };
        let advice = "pass --date-order day-first or month-first, or a --date-format";
        Err(format!("{} may have the day or the month first, and {cause}; {advice}", shown(text)))
    }

    fn zone(&self, text: &str) -> Result<&TimeZone, String> {
        let missing = || format!("{} has no zone; name one, as in --timezone Europe/Berlin", shown(text));
        self.spelling.timezone.as_ref().ok_or_else(missing)
    }

    /// The instant at which the clocks of `--timezone` showed `local` and went by `name`.
    fn abbreviated(&self, text: &str, local: DateTime, name: &str) -> Result<Time, String> {
        let found = self.spelling.timezone.as_ref().and_then(|zone| {
            let candidates = [zone.to_ambiguous_timestamp(local).earlier(), zone.to_ambiguous_timestamp(local).later()];
            let fits = |at: &jiff::Timestamp| {
                zone.to_datetime(*at) == local && zone.to_offset_info(*at).abbreviation() == name
            };
            candidates.into_iter().flatten().find(fits)
        });
        found.map(lineage_ledger::instant).ok_or_else(|| {
            format!("the {name} in {} names no one zone; pass the --timezone that used it then, such as America/Chicago for CST", shown(text))
        })
    }
}

fn too_late(text: &str) -> String {
    let cell = shown(text);
    format!(
        "{cell} is past 9999-12-30T22:00:00Z, where times end; map it as a date, or pass --null {cell} if it means no end"
    )
}

fn no_date(text: &str, error: &jiff::Error) -> String {
    format!("{} is no date: {error}", shown(text))
}
