//! The day by which a review is due, in the domain's zone.

use jiff_core::civil::Date;
use lineage_proof::record::Draft;
use lineage_proof::value::Day;

use crate::domain::{Calendar, Term};

/// `opening` is an appeal or a referral. A recorded referral seals no start of day, and counts from its day in UTC.
pub fn due(opening: &Draft, zone: &str, term: Term) -> Day {
    let day = match opening.head().today {
        Some(midnight) => Calendar::of(zone).date(midnight),
        None => opening.envelope.at.day(),
    };
    term.after(day).unwrap_or(Day(Date::MAX))
}
