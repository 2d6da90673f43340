//! The day by which a review is due: one calendar month, in the domain's zone.

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{SignedDuration, ToSpan};

use crate::record::{Draft, Tag};
use crate::value::Value;

/// Zones ten or more hours behind UTC. Their midnight is also midnight, a day later, across the date line.
const FAR_WEST: &str = "Adak Aleutian Atka GMT+10 GMT+11 GMT+12 HST Hawaii Honolulu Johnston Midway Niue Pago_Pago \
                        Rarotonga Samoa Tahiti";

/// `opening` is an appeal or a referral. Its sealed start of day gives the local date without time-zone data. A
/// recorded referral seals none, and counts from its day in UTC.
pub fn due(opening: &Draft, zone: &str) -> Date {
    let is_far_west = FAR_WEST.split(' ').any(|place| zone.rsplit('/').next() == Some(place));
    let day = match opening.get(Tag::Head).item(2) {
        Value::Time(midnight) => {
            let ahead = SignedDuration::from_hours(if is_far_west { 0 } else { 14 });
            Offset::UTC.to_datetime(midnight.timestamp()).saturating_add(ahead)
        }
        _ => Offset::UTC.to_datetime(opening.envelope.at.timestamp()),
    };
    day.date().saturating_add(1.month())
}
