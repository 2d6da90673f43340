//! The day by which a review is due: one calendar month, in the domain's zone.

use jiff_core::civil::Date;
use lineage_proof::record::Draft;
use lineage_proof::value::Day;

/// Zones ten or more hours behind UTC. Their midnight is also midnight, a day later, across the date line.
const FAR_WEST: &str = "Adak Aleutian Atka GMT+10 GMT+11 GMT+12 HST Hawaii Honolulu Johnston Midway Niue Pago_Pago \
                        Rarotonga Samoa Tahiti";

/// `opening` is an appeal or a referral. Its sealed start of day gives the local date without time-zone data. A
/// recorded referral seals none, and counts from its day in UTC.
pub fn due(opening: &Draft, zone: &str) -> Day {
    let is_far_west = FAR_WEST.split(' ').any(|place| zone.rsplit('/').next() == Some(place));
    let day = match opening.head().today {
        Some(midnight) => midnight.civil().saturating_add_seconds(if is_far_west { 0 } else { 14 * 3600 }).date(),
        None => opening.envelope.at.civil().date(),
    };
    let next =
        day.last_of_month().tomorrow().and_then(|next| Date::new_constrain(next.year(), next.month(), day.day()));
    Day(next.unwrap_or(Date::MAX))
}
