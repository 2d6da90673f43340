//! Dates in a domain's zone, with no time-zone data: a record seals the start of its day, and that gives the date.

use lineage_proof::value::{Day, Time};

/// Zones ten or more hours behind UTC. Their midnight is also midnight, a day later, across the date line.
const FAR_WEST: &str = "Adak Aleutian Atka GMT+10 GMT+11 GMT+12 HST Hawaii Honolulu Johnston Midway Niue Pago_Pago \
                        Rarotonga Samoa Tahiti";

#[derive(Clone, Copy, Debug, Default)]
pub struct Calendar {
    is_far_west: bool,
}

impl Calendar {
    pub fn of(zone: &str) -> Self {
        Self { is_far_west: FAR_WEST.split(' ').any(|place| zone.rsplit('/').next() == Some(place)) }
    }

    /// The date of the day that starts at `midnight`. No zone is more than 14 hours ahead of UTC.
    pub fn date(self, midnight: Time) -> Day {
        let ahead = if self.is_far_west { 0 } else { 14 * 3600 };
        Day(midnight.civil().saturating_add_seconds(ahead).date())
    }
}

/// A length of time on the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Days(u16),
    /// By the calendar, kept within the month.
    Months(u16),
}

impl Default for Term {
    fn default() -> Self {
        Self::Months(1)
    }
}

impl Term {
    /// Reads `30 days`, `2 weeks`, `1 month` or `5 years`, up to 999 of each.
    pub fn parse(text: &str) -> Option<Self> {
        let (count, unit) = text.trim().split_once(' ')?;
        let count = count.parse().ok().filter(|count| (1..1000).contains(count))?;
        match unit.trim() {
            "day" | "days" => Some(Self::Days(count)),
            "week" | "weeks" => Some(Self::Days(7 * count)),
            "month" | "months" => Some(Self::Months(count)),
            "year" | "years" => Some(Self::Months(12 * count)),
            _ => None,
        }
    }

    /// Its last day; `None` past the end of the calendar.
    pub fn after(self, day: Day) -> Option<Day> {
        match self {
            Self::Days(count) => day.plus_days(count.into()).ok(),
            Self::Months(count) => day.plus_months(count.into()).ok(),
        }
    }
}

/// How long a decision's personal values are kept, counted from its day in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Retention {
    /// No erasure takes them sooner.
    pub keep: Option<Term>,
    /// After this they go unasked.
    pub erase: Option<Term>,
}
