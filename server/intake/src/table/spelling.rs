//! What the user says about how a file spells numbers and times.

use jiff::tz::TimeZone;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Spelling {
    /// The decimal mark in a number such as 1,250 [default: as the rest of its column shows]
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// The IANA zone of times that have none, such as Europe/Berlin or UTC
    #[arg(long, value_name = "ZONE", value_parser = |name: &str| TimeZone::get(name))]
    pub timezone: Option<TimeZone>,
    /// How to read a date such as 03/04/2026 [default: as the rest of its column shows]
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
    /// A strftime pattern such as '%d/%m/%y %H:%M'; %s or %Q for Unix seconds or milliseconds; serial or serial-1904 for a
    /// spreadsheet's day numbers
    #[arg(long, value_name = "PATTERN")]
    pub date_format: Option<String>,
}

impl Spelling {
    /// A pattern also gives its order to the cells that it does not fit, such as those with a clock that it lacks.
    pub(super) fn stated_order(&self) -> Option<DateOrder> {
        self.date_order.or_else(|| {
            let pattern = self.date_format.as_ref()?.replace("%-", "%").replace("%e", "%d").replace("%D", "%m%d");
            let is_day_first = pattern.find("%d")? < pattern.find("%m")?;
            Some(if is_day_first { DateOrder::DayFirst } else { DateOrder::MonthFirst })
        })
    }
}

/// The start of a cell, as a message quotes it.
pub(super) fn shown(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

/// With the digits, signs and spaces that East Asian keyboards and word processors give as their ASCII kin.
pub(super) fn narrowed(text: &str) -> String {
    let narrow = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '\u{2212}' | '\u{2013}' => '-',
        '\u{2019}' => '\'',
        _ if c.is_whitespace() => ' ',
        _ => c,
    };
    text.chars().map(narrow).collect()
}
