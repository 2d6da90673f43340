//! Calendar arithmetic, held to `jiff`'s.

use jiff::ToSpan;
use jiff::civil::{Date, date};
use lineage_proof::value::{Day, Value};
use proptest::prelude::*;

use super::edition_two::{seeded, value};

/// Half are near a month's end, where the mistakes are.
fn dates() -> impl Strategy<Value = Date> {
    let year = prop_oneof![1896..1905i16, 1996..2030i16, 300..9000i16];
    (year, 1..=12i8, prop_oneof![1..=31i8, 27..=31i8])
        .prop_map(|(year, month, day)| date(year, month, day.min(date(year, month, 1).days_in_month())))
}

fn number(source: String) -> i64 {
    value(&source).unwrap().as_number().unwrap().try_into().unwrap()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_date_moves_as_in_jiff(start in dates(), n in -250..250i64) {
        for (unit, span) in [("days", n.days()), ("weeks", n.weeks()), ("months", n.months()), ("years", n.years())] {
            let expected = |date: Date| Ok(Value::Date(date.to_string().parse().unwrap()));
            prop_assert_eq!(value(&format!("{start} + {n} {unit}")), expected(start + span));
            prop_assert_eq!(value(&format!("{start} - {n} {unit}")), expected(start - span));
        }
    }

    #[test]
    fn between_is_the_most_that_can_be_added(from in dates(), to in dates()) {
        let months = number(format!("months_between({from}, {to})"));
        prop_assert!(from + months.months() <= to && from + (months + 1).months() > to);
        let years = number(format!("years_between({from}, {to})"));
        prop_assert!(from + years.years() <= to && from + (years + 1).years() > to);
        prop_assert_eq!(from + number(format!("days_between({from}, {to})")).days(), to);
        prop_assert_eq!(number(format!("weekday({from})")), i64::from(from.weekday().to_monday_one_offset()));
    }

    #[test]
    fn a_date_reads_as_in_jiff(text in "[0-9]{4}-[01][0-9]-[0-3][0-9]") {
        let theirs = text.parse::<Date>().ok().map(|date| date.to_string());
        prop_assert_eq!(text.parse::<Day>().ok().map(|day| day.to_string()), theirs);
    }
}

#[test]
fn only_a_whole_date_is_one() {
    for text in ["20260131", "2026-1-31", "2026-01-31T00:00:00Z", " 2026-01-31", "31.01.2026", "2026-0131", "é"] {
        assert!(text.parse::<Day>().is_err(), "{text}");
    }
}
