//! Calendar dates, which have no zone.

use std::fmt;
use std::str::FromStr;

use jiff_core::civil::{Date, UnixEpochDay};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Gap, rfc3339};

/// A date that is written `2026-04-14`. Reading and arithmetic keep to the years 0 to 9999.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Day(pub Date);

impl Day {
    /// The inverse of [`Self::number`].
    pub fn from_number(days: i64) -> Option<Self> {
        let date = UnixEpochDay::new(days.try_into().ok()?).ok()?.to_date();
        (date.year() >= 0).then_some(Self(date))
    }

    /// Days since 1 January 1970.
    pub fn number(self) -> i64 {
        self.0.to_unix_epoch_day().day().into()
    }

    pub fn plus_days(self, days: i64) -> Result<Self, Gap> {
        self.number().checked_add(days).and_then(Self::from_number).ok_or(Gap::Overflow)
    }

    /// A day that the new month lacks becomes its last.
    pub fn plus_months(self, months: i64) -> Result<Self, Gap> {
        let month = self.month_number().checked_add(months).filter(|month| *month >= 0).ok_or(Gap::Overflow)?;
        let year = i16::try_from(month / 12).map_err(|_| Gap::Overflow)?;
        Date::new_constrain(year, (month % 12 + 1) as i8, self.0.day()).map(Self).map_err(|_| Gap::Overflow)
    }

    pub fn days_since(self, earlier: Self) -> i64 {
        self.number() - earlier.number()
    }

    /// The most months that can be added to `earlier` without passing this date.
    pub fn months_since(self, earlier: Self) -> i64 {
        let anniversary = earlier.0.day().min(self.0.days_in_month());
        self.month_number() - earlier.month_number() - i64::from(anniversary > self.0.day())
    }

    fn month_number(self) -> i64 {
        i64::from(self.0.year()) * 12 + i64::from(self.0.month()) - 1
    }
}

impl FromStr for Day {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shown: String = text.chars().take(40).collect();
        let (year, month, day) =
            rfc3339::read_date(text).ok_or_else(|| format!("expected a date such as 2026-01-31, found {shown:?}"))?;
        Date::new(year, month, day).map(Self).map_err(|_| format!("the calendar has no {shown}"))
    }
}

impl fmt::Display for Day {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = if self.0.year() < 0 { 7 } else { 4 };
        write!(out, "{:0width$}-{:02}-{:02}", self.0.year(), self.0.month(), self.0.day())
    }
}

impl Serialize for Day {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Day {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::from_text(deserializer)
    }
}
