//! Instants, to the nanosecond, in UTC.

use std::fmt;
use std::str::FromStr;

use jiff_core::Timestamp;
use jiff_core::civil::DateTime;
use jiff_core::tz::Offset;
use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Day, Gap, number, rfc3339};

const NANOS: i128 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(Timestamp);

impl Time {
    /// From [`Self::seconds`] and [`Self::subsecond`]; `None` outside the years -9999 to 9999.
    pub fn new(seconds: i64, nanos: u32) -> Option<Self> {
        Timestamp::new(seconds, nanos.try_into().ok().filter(|nanos| i128::from(*nanos) < NANOS)?).ok().map(Self)
    }

    /// From nanoseconds since 1970.
    pub fn from_nanos(nanos: i128) -> Option<Self> {
        Self::new(nanos.div_euclid(NANOS).try_into().ok()?, nanos.rem_euclid(NANOS) as u32)
    }

    /// The nanoseconds past [`Self::seconds`].
    pub fn subsecond(self) -> u32 {
        self.0.subsec_nanosecond().rem_euclid(NANOS as i32) as u32
    }

    pub fn nanos(self) -> i128 {
        self.0.as_nanosecond()
    }

    /// Whole seconds since 1970, rounded down.
    pub fn seconds(self) -> i64 {
        self.0.as_second() - i64::from(self.0.subsec_nanosecond() < 0)
    }

    /// The date and the clock, in UTC.
    pub fn civil(self) -> DateTime {
        self.0.to_datetime(Offset::UTC)
    }

    /// The date, in UTC.
    pub fn day(self) -> Day {
        Day(self.civil().date())
    }

    pub fn plus_seconds(self, seconds: Decimal) -> Result<Self, Gap> {
        let seconds = seconds.round_dp(9);
        let nanos = seconds.mantissa() * 10i128.pow(9 - seconds.scale());
        Self::from_nanos(self.nanos() + nanos).ok_or(Gap::Overflow)
    }

    pub fn seconds_since(self, earlier: Self) -> Result<Decimal, Gap> {
        number::from_parts(self.nanos() - earlier.nanos(), 9).map(|span| span.normalize()).ok_or(Gap::Overflow)
    }
}

impl Default for Time {
    fn default() -> Self {
        Self(Timestamp::UNIX_EPOCH)
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        rfc3339::read(text).map(Self).ok_or_else(|| {
            let shown: String = text.chars().take(40).collect();
            format!("expected a time with a zone, such as 2026-04-14T09:00:00Z, found {shown:?}")
        })
    }
}

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        rfc3339::write(self.civil(), out)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::from_text(deserializer)
    }
}
