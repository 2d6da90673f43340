//! A date, perhaps with a clock and a zone, as people, spreadsheets and databases write it.

use jiff::civil::{self, Date, DateTime};
use jiff::tz::{Offset, TimeZone};

use super::spelling::{DateOrder, narrowed};

/// In English, German, French, Spanish, Italian, Portuguese and Dutch. A name may be cut to three letters or more.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz maerz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday \
    montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche";
/// Words that stand between the parts of a date and add nothing.
const FILLERS: [&str; 18] =
    ["t", "st", "nd", "rd", "th", "of", "at", "de", "er", "um", "uhr", "à", "年", "月", "日", "년", "월", "일"];
/// No date is longer, and most texts are not worth taking apart.
const MAX_LENGTH: usize = 120;

#[derive(Debug)]
pub struct Moment {
    pub date: WrittenDate,
    pub clock: Option<civil::Time>,
    pub zone: Option<Zone>,
}

#[derive(Clone, Copy, Debug)]
pub enum WrittenDate {
    Plain {
        year: i16,
        month: i8,
        day: i8,
    },
    /// `03/04/2026`.
    YearLast {
        first: i8,
        second: i8,
        year: i16,
    },
    /// `03/04/26`, which gives neither its century nor which part is the year.
    ShortYear,
}

#[derive(Clone, Debug)]
pub enum Zone {
    Known(TimeZone),
    /// Such as `CST`, which several zones use.
    Abbreviated(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token<'a> {
    Digits(&'a str),
    Word(&'a str),
    Symbol(char),
}

use Token::{Digits, Symbol, Word};

impl WrittenDate {
    /// The order that its writer must have meant.
    pub fn order(self) -> Option<DateOrder> {
        match self {
            Self::YearLast { first: 13..=31, second: 1..=12, .. } => Some(DateOrder::DayFirst),
            Self::YearLast { first: 1..=12, second: 13..=31, .. } => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }
}

impl Moment {
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > MAX_LENGTH {
            return None;
        }
        let text = narrowed(text);
        // JavaScript names the zone in brackets, after its offset.
        let commented = text.strip_suffix(')').and_then(|text| text.rsplit_once(" (")).map(|(text, _)| text);
        let (text, named_zone) = split_zone_name(commented.unwrap_or(&text));
        let text = text.to_lowercase().replace("a.m.", "am").replace("p.m.", "pm");
        let tokens = tokens(&text);
        let is_clock = |three: &[Token]| matches!(three, [Digits(hour), Symbol(':'), Digits(_)] if hour.len() <= 2);
        let (before, mut rest) = tokens.split_at(tokens.windows(3).position(is_clock).unwrap_or(tokens.len()));
        let clock = if rest.is_empty() { None } else { Some(take_clock(&mut rest)?) };
        // PostgreSQL can put the year between the clock and the zone.
        let has_year = matches!(rest, [Digits(year), Word(_), ..] if year.len() == 4);
        let (year, mut rest) = rest.split_at(usize::from(has_year));
        let zone = take_zone(&mut rest).or(named_zone);
        if commented.is_some() && zone.is_none() {
            return None;
        }
        Some(Self { date: date(&[before, year, rest].concat())?, clock, zone })
    }

    pub fn local(when: DateTime) -> Self {
        let date = WrittenDate::Plain { year: when.year(), month: when.month(), day: when.day() };
        Self { date, clock: Some(when.time()), zone: None }
    }
}

fn split_zone_name(text: &str) -> (&str, Option<Zone>) {
    let named = text.rsplit_once([' ', '[']).and_then(|(rest, name)| {
        let name = Some(name.trim_end_matches(']')).filter(|name| name.contains('/'))?;
        Some((rest, Some(Zone::Known(TimeZone::get(name).ok()?))))
    });
    named.unwrap_or((text, None))
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim());
    while let Some(first) = rest.chars().next() {
        let run = |is_alike: fn(char) -> bool| &rest[..rest.find(|c| !is_alike(c)).unwrap_or(rest.len())];
        let (digits, word) = (run(|c| c.is_ascii_digit()), run(char::is_alphabetic));
        let (token, length) = match (digits.len(), word.len()) {
            (0, 0) => (Symbol(first), first.len_utf8()),
            (0, length) => (Word(word), length),
            (length, _) => (Digits(digits), length),
        };
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    tokens
}

fn take_clock(tokens: &mut &[Token]) -> Option<civil::Time> {
    let two_digits = |digits: &str| digits.parse::<i8>().ok().filter(|_| digits.len() == 2);
    let [Digits(hour), _, Digits(minute), rest @ ..] = *tokens else { return None };
    let (second, rest) = match rest {
        [Symbol(':'), Digits(second), rest @ ..] => (Some(two_digits(second)?), rest),
        _ => (None, rest),
    };
    let (fraction, rest) = match rest {
        [Symbol('.' | ','), Digits(fraction), rest @ ..] if second.is_some() => (fraction.trim_end_matches('0'), rest),
        // SQL Server puts a colon before the milliseconds.
        [Symbol(':'), Digits(fraction), rest @ ..] if fraction.len() == 3 => (*fraction, rest),
        _ => ("", rest),
    };
    let nanos: i32 = format!("{fraction:0<9}").parse().ok().filter(|_| fraction.len() <= 9)?;
    let (hour, rest) = match (hour.parse::<i8>().ok()?, rest) {
        (hour @ 1..=12, [Word("am"), rest @ ..]) => (hour % 12, rest),
        (hour @ 1..=12, [Word("pm"), rest @ ..]) => (hour % 12 + 12, rest),
        (_, [Word("am" | "pm"), ..]) => return None,
        (hour, rest) => (hour, rest),
    };
    *tokens = rest;
    civil::Time::new(hour, two_digits(minute)?, second.unwrap_or(0), nanos).ok()
}

/// Leaves `tokens` as they are if they start with no zone.
fn take_zone(tokens: &mut &[Token]) -> Option<Zone> {
    let (is_utc, rest) = match *tokens {
        [Word("z" | "utc" | "gmt" | "ut"), rest @ ..] => (true, rest),
        [Word(word), rest @ ..] if (3..=5).contains(&word.len()) && word.ends_with('t') && month(word).is_none() => {
            *tokens = rest;
            return Some(Zone::Abbreviated(word.to_uppercase()));
        }
        rest => (false, rest),
    };
    let [Symbol(sign @ ('+' | '-')), Digits(first), rest @ ..] = rest else {
        *tokens = rest;
        return is_utc.then_some(Zone::Known(TimeZone::UTC));
    };
    let ([hours, minutes, seconds], rest) = match rest {
        _ if first.len() == 4 => ([&first[..2], &first[2..], "0"], rest),
        [Symbol(':'), Digits(minutes), Symbol(':'), Digits(seconds), rest @ ..] => ([*first, *minutes, *seconds], rest),
        [Symbol(':'), Digits(minutes), rest @ ..] => ([*first, *minutes, "0"], rest),
        _ => ([*first, "0", "0"], rest),
    };
    let below = |digits: &str, limit: i32| digits.parse::<i32>().ok().filter(|number| *number < limit);
    let ahead = below(hours, 24)? * 3600 + below(minutes, 60)? * 60 + below(seconds, 60)?;
    let offset = Offset::from_seconds(if *sign == '-' { -ahead } else { ahead }).ok()?;
    *tokens = rest;
    Some(Zone::Known(TimeZone::fixed(offset)))
}

fn abbreviates(word: &str, names: &str) -> bool {
    word.chars().count() >= 3 && names.split_whitespace().any(|name| name.starts_with(word))
}

fn month(word: &str) -> Option<i8> {
    let mut fitting = (1..).zip(MONTHS).filter(|(_, names)| abbreviates(word, names));
    fitting.next().filter(|_| fitting.next().is_none()).map(|(month, _)| month)
}

fn date(tokens: &[Token]) -> Option<WrittenDate> {
    let (mut numbers, mut months): (Vec<&str>, Vec<i8>) = (Vec::new(), Vec::new());
    for token in tokens {
        match *token {
            Digits(digits) => numbers.push(digits),
            Word(word) if let Some(month) = month(word) => months.push(month),
            Word(word) if FILLERS.contains(&word) || abbreviates(word, WEEKDAYS) => {}
            Symbol('-' | '/' | '.' | ',' | ':') => {}
            _ => return None,
        }
    }
    let small = |digits: &str| digits.parse::<i8>().ok().filter(|_| digits.len() <= 2);
    let plain = |year: &str, month: i8, day: &str| {
        Some(WrittenDate::Plain { year: year.parse().ok()?, month, day: small(day)? })
    };
    match (&numbers[..], &months[..]) {
        ([year, day], [month]) if year.len() == 4 => plain(year, *month, day),
        ([day, year], [month]) if year.len() == 4 => plain(year, *month, day),
        ([year, month, day], []) if year.len() == 4 => plain(year, small(month)?, day),
        ([first, second, year], []) if year.len() == 4 => {
            Some(WrittenDate::YearLast { first: small(first)?, second: small(second)?, year: year.parse().ok()? })
        }
        ([all], []) if all.len() == 8 && matches!(&all[..2], "19" | "20") => {
            plain(&all[..4], small(&all[4..6])?, &all[6..])
        }
        ([_, _], [_]) | ([_, _, _], []) if numbers.iter().all(|digits| digits.len() <= 2) => {
            Some(WrittenDate::ShortYear)
        }
        _ => None,
    }
}

/// The day from which a spreadsheet counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SerialEpoch {
    Usual,
    Mac1904,
}

/// The seconds in a count of days, to the coarsest of second, millisecond and microsecond that its digits allow.
pub fn serial_span(days: &str) -> Option<jiff::SignedDuration> {
    const MICROS_A_DAY: f64 = 86_400e6;
    let places = days.split_once('.').map_or(0, |(_, fraction)| fraction.len().min(20));
    let micros = days.parse::<f64>().ok().filter(|days| days.abs() < 3e6)? * MICROS_A_DAY;
    // A double holds a day of this century to about a microsecond.
    let tolerance = (MICROS_A_DAY / 10f64.powi(places as i32) / 2.0).max(2.0);
    let rounded = [1e6, 1e3, 1.0].map(|unit: f64| (micros / unit).round() * unit);
    let nearest = rounded.into_iter().find(|rounded| (rounded - micros).abs() <= tolerance)?;
    Some(jiff::SignedDuration::from_micros(nearest as i64))
}

/// `None` before March 1900, where Excel counts a 29 February that other spreadsheets do not.
pub fn from_serial(days: &str, epoch: SerialEpoch) -> Option<DateTime> {
    let (start, first_day) = match epoch {
        SerialEpoch::Usual => (Date::new(1899, 12, 30).ok()?, 61),
        SerialEpoch::Mac1904 => (Date::new(1904, 1, 1).ok()?, 0),
    };
    let span = serial_span(days).filter(|span| span.as_secs() >= first_day * 86_400)?;
    start.to_datetime(civil::Time::midnight()).checked_add(span).ok()
}
