//! Times as text. `jiff`'s own parser would add 40 KB of error messages to the widget, so the tests hold this to it.

use std::fmt;

use jiff_core::Timestamp;
use jiff_core::civil::DateTime;
use jiff_core::tz::Offset;

use super::Day;

/// The text not yet read.
struct Rest<'a>(&'a [u8]);

impl Rest<'_> {
    fn one_of(&mut self, letters: &[u8]) -> Option<u8> {
        self.0.first().filter(|first| letters.contains(first))?;
        self.0.split_off_first().copied()
    }

    /// A number of `width` digits, after `separator` if that is there.
    fn number(&mut self, separator: &[u8], width: usize) -> Option<i32> {
        let mut rest = Self(self.0);
        rest.one_of(separator);
        let digits = rest.0.split_off(..width).filter(|digits| digits.iter().all(u8::is_ascii_digit))?;
        self.0 = rest.0;
        Some(digits.iter().fold(0, |number, digit| number * 10 + i32::from(digit - b'0')))
    }

    fn sign(&mut self) -> Option<i32> {
        self.one_of(b"+-").map(|sign| if sign == b'-' { -1 } else { 1 })
    }

    fn nanos(&mut self) -> Option<i32> {
        if self.one_of(b".,").is_none() {
            return Some(0);
        }
        let width = self.0.iter().take(9).take_while(|digit| digit.is_ascii_digit()).count();
        Some(self.number(b"", width).filter(|_| width > 0)? * 10i32.pow(9 - width as u32))
    }

    fn offset(&mut self) -> Option<Offset> {
        if self.one_of(b"Zz").is_some() {
            return Some(Offset::UTC);
        }
        let (sign, hours, minutes) = (self.sign()?, self.number(b"", 2)?, self.number(b":", 2).unwrap_or(0));
        Offset::from_seconds(sign * (hours * 60 + minutes) * 60).ok().filter(|_| minutes < 60)
    }
}

/// RFC 3339. As in ISO 8601, separators and seconds may be left out. A zone's name may follow, as in RFC 9557.
pub(super) fn read(text: &str) -> Option<Timestamp> {
    let mut rest = Rest(text.as_bytes());
    let year = match rest.sign() {
        Some(sign) => sign * rest.number(b"", 6)?,
        None => rest.number(b"", 4)?,
    };
    let (month, day, _) = (rest.number(b"-", 2)?, rest.number(b"-", 2)?, rest.one_of(b"Tt ")?);
    let (hour, minute) = (rest.number(b"", 2)?, rest.number(b":", 2)?);
    let (second, nanos) = match rest.number(b":", 2) {
        Some(second) => (if second == 60 { 59 } else { second }, rest.nanos()?),
        None => (0, 0),
    };
    let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(|two_digits| two_digits as i8);
    let civil = DateTime::new(year.try_into().ok()?, month, day, hour, minute, second, nanos).ok()?;
    civil.to_timestamp(rest.offset()?).ok().filter(|_| matches!(rest.0, [] | [b'[', _, .., b']']))
}

/// Year, month and day, from exactly `2026-04-14`.
pub(super) fn read_date(text: &str) -> Option<(i16, i8, i8)> {
    let mut rest = Rest(text.as_bytes());
    let year = rest.number(b"", 4)?;
    let month = rest.number(b"-", 2)?;
    let day = rest.number(b"-", 2)?;
    (rest.0.is_empty() && text.len() == 10).then_some((year as i16, month as i8, day as i8))
}

pub(super) fn write(utc: DateTime, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let clock = utc.time();
    let fraction = format!(".{:09}", clock.subsec_nanosecond());
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    write!(out, "{}T{:02}:{:02}:{:02}{fraction}Z", Day(utc.date()), clock.hour(), clock.minute(), clock.second())
}

#[cfg(test)]
mod tests {
    use crate::value::Time;

    fn assert_as_jiff(text: &str) {
        let theirs = text.parse::<jiff::Timestamp>().ok().map(|time| (time.as_nanosecond(), time.to_string()));
        assert_eq!(text.parse::<Time>().ok().map(|time| (time.nanos(), time.to_string())), theirs, "{text}");
    }

    #[test]
    fn times_read_and_print_as_in_jiff() {
        let dates = ["2026-04-14", "2024-02-29", "2026-02-29", "2026-13-01", "0000-01-01", "1969-12-31", "9999-12-31"];
        let dates =
            dates.into_iter().chain(["-000044-03-15", "+012026-01-01", "26-04-14", "2026-4-14", "2026-04-١4", ""]);
        let clocks =
            ["T09:00:00", "t23:59:60", " 00:00", "T24:00:00", "T09:60:00", "T09:00:61", "T9:00:00", "T09:00:", ""];
        let clocks =
            clocks.into_iter().chain(["T09:00:00.5", "T09:00:00,123456789", "T09:00:00.1234567890", "T09:00:00."]);
        let zones = [
            "Z",
            "z",
            "+02:00",
            "-0930",
            "+02",
            "-00:00",
            "+26:00",
            "+02:60",
            "+02:00[Europe/Berlin]",
            "Z ",
            "UTC",
            "",
        ];
        for (date, clock) in dates.flat_map(|date| clocks.clone().map(move |clock| (date, clock))) {
            zones.iter().for_each(|zone| assert_as_jiff(&format!("{date}{clock}{zone}")));
        }
        assert_as_jiff("20260414T090000Z");
        assert_as_jiff(&jiff::Timestamp::MIN.to_string());
        assert_as_jiff(&jiff::Timestamp::MAX.to_string());
    }
}
