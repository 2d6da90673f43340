//! Values and names as people read them.

use lineage_proof::value::{Day, Decimal, Gap, Name, Time, Value};
use lineage_rules::domain::{Domain, Field, Step, Test, Text};
use lineage_rules::language::arithmetic;

use super::{EXPLANATIONS, Words};

/// A longer value is cut short inside a sentence.
const MAX_QUOTED: usize = 200;
const MAX_LISTED: usize = 20;
/// The unit of a number that is written with no grouping, such as a year.
pub const PLAIN_UNIT: &str = "plain";

/// `dailyLimit` and `daily_limit` as `daily limit`. Acronyms keep their capitals.
pub fn humanised(name: &str) -> String {
    let (letters, mut words) = (name.chars().collect::<Vec<_>>(), String::new());
    for (at, letter) in letters.iter().enumerate() {
        let starts_word = letter.is_uppercase() && letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let follows_word = at > 0 && letters[at - 1].is_lowercase();
        if letter.is_uppercase() && (follows_word || starts_word) && !words.is_empty() && !words.ends_with(' ') {
            words.push(' ');
        }
        match letter {
            '_' | '-' => words.push(' '),
            _ if starts_word => words.push(letter.to_ascii_lowercase()),
            _ => words.push(*letter),
        }
    }
    isolated(words.trim())
}

/// Within Latin-1, which covers our languages and needs no table.
pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    let capital = |letter: char| match letter {
        'a'..='z' | 'à'..='ö' | 'ø'..='þ' => char::from(letter as u8 - 0x20),
        _ => letter,
    };
    letters.next().map(capital).into_iter().chain(letters).collect()
}

/// Someone's text, kept from reordering the sentence around it (Unicode bidirectional algorithm, 2.4).
pub fn isolated(text: &str) -> String {
    let steers = |c: &char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let turns =
        |c: char| matches!(c, '\u{590}'..='\u{8ff}' | '\u{200f}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    let plain = |c: char| if c.is_control() { ' ' } else { c };
    let text: String = text.chars().filter(|c| !steers(c)).map(plain).collect();
    if text.contains(turns) { format!("\u{2068}{text}\u{2069}") } else { text }
}

/// A JSON string reads as the text that it holds.
fn unquoted(json: &str) -> String {
    serde_json::from_str(json).unwrap_or_else(|_| json.into())
}

impl Words {
    fn own(self, id: &str, values: &[(&str, &str)]) -> String {
        self.using(&EXPLANATIONS).say(id, values)
    }

    /// With every digit that it has.
    pub fn number(self, n: Decimal) -> String {
        let (group, point) = if self.german { ('.', ',') } else { (',', '.') };
        let (digits, mut out) = (n.abs().to_string(), String::from(if n < Decimal::ZERO { "-" } else { "" }));
        let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        for (at, digit) in whole.chars().enumerate() {
            out.extend((at > 0 && (whole.len() - at).is_multiple_of(3)).then_some(group));
            out.push(digit);
        }
        out.extend((!fraction.is_empty()).then_some(point));
        out + fraction
    }

    /// Money has its usual places at least, and is never rounded.
    pub fn amount(self, n: Decimal, unit: Option<&str>) -> String {
        self.with_unit(n, unit, true)
    }

    /// Money with no more places than it has: a bound that was searched for in whole units.
    pub fn bare_amount(self, n: Decimal, unit: Option<&str>) -> String {
        self.with_unit(n, unit, false)
    }

    fn with_unit(self, n: Decimal, unit: Option<&str>, is_padded: bool) -> String {
        let Some(unit) = unit else { return self.number(n) };
        let (symbol, places) = match unit {
            "EUR" => ("€", 2),
            "USD" => ("$", 2),
            "GBP" => ("£", 2),
            "JPY" => ("¥", 0),
            "CHF" | "CAD" | "AUD" | "SEK" | "NOK" | "DKK" | "PLN" | "CZK" | "INR" | "BRL" | "CNY" => (unit, 2),
            PLAIN_UNIT => return self.number(n).replace(if self.german { '.' } else { ',' }, ""),
            "%" if !self.german => return format!("{}%", self.number(n)),
            _ => return format!("{}\u{a0}{}", self.number(n), isolated(unit)),
        };
        let mut n = n.normalize();
        n.rescale(n.scale().max(if is_padded { places } else { 0 }));
        if self.german || symbol == unit {
            return format!("{}\u{a0}{symbol}", self.number(n));
        }
        format!("{}{symbol}{}", if n < Decimal::ZERO { "-" } else { "" }, self.number(n.abs()))
    }

    /// The day, in UTC.
    pub fn date(self, time: Time) -> String {
        self.day(time.day())
    }

    /// As it is written, whatever the reader's zone.
    pub fn day(self, Day(day): Day) -> String {
        let months = self.own("months", &[]);
        let month = months.split(' ').nth(day.month() as usize - 1).unwrap_or_default();
        self.own("date", &[("day", &day.day().to_string()), ("month", month), ("year", &day.year().to_string())])
    }

    /// In UTC, which it says: the core has no time-zone data.
    pub fn time(self, time: Time) -> String {
        let clock = time.civil().time();
        let seconds = if clock.second() == 0 { String::new() } else { format!(":{:02}", clock.second()) };
        format!("{}, {:02}:{:02}{seconds} UTC", self.date(time), clock.hour(), clock.minute())
    }

    /// A span of seconds, exactly.
    pub fn duration(self, seconds: Decimal) -> String {
        let (words, mut rest, mut spans) = (self.using(&EXPLANATIONS), seconds.abs(), Vec::new());
        for (id, length) in [("days", 86_400), ("hours", 3_600), ("minutes", 60)] {
            let whole = u64::try_from(rest).unwrap_or(0) / length;
            spans.extend((whole > 0).then(|| words.count(id, whole, &[])));
            rest = arithmetic::subtract(rest, (whole * length).into()).unwrap_or(rest);
        }
        spans.extend((!rest.is_zero() || spans.is_empty()).then(|| self.amount(rest.normalize(), Some("s"))));
        format!("{}{}", if seconds < Decimal::ZERO { "-" } else { "" }, spans.join(" "))
    }

    /// A span of months, in years where they are whole.
    pub fn period(self, months: Decimal) -> String {
        let words = self.using(&EXPLANATIONS);
        let sign = if months < Decimal::ZERO { "-" } else { "" };
        match arithmetic::whole(months).map(i64::unsigned_abs) {
            Ok(whole) if whole > 0 && whole % 12 == 0 => format!("{sign}{}", words.count("years", whole / 12, &[])),
            Ok(whole) => format!("{sign}{}", words.count("month-count", whole, &[])),
            Err(_) => words.say("month-count", &[("n", "0"), ("count", &self.number(months))]),
        }
    }

    /// A value standing alone, as in a table.
    pub fn value(self, value: &Value, unit: Option<&str>) -> String {
        match value {
            Value::Number(n) => self.amount(*n, unit),
            Value::Time(time) => self.time(*time),
            Value::Date(day) => self.day(*day),
            Value::Record(members) => {
                let member = |(name, value): &(Name, Value)| {
                    self.own("named", &[("a", &humanised(name)), ("b", &self.value(value, None))])
                };
                format!("[{}]", members.iter().map(member).collect::<Vec<_>>().join(", "))
            }
            Value::Text(text) => isolated(text),
            Value::Json(json) => isolated(&unquoted(json)),
            Value::Bool(flag) => self.own(if *flag { "yes" } else { "no" }, &[]),
            Value::List(items) if !items.is_empty() => {
                items.iter().map(|item| self.value(item, unit)).collect::<Vec<_>>().join(", ")
            }
            Value::List(_) => self.own("none", &[]),
            Value::Null => self.own("unset", &[]),
            Value::Gap(Gap::Withheld) => self.own("withheld", &[]),
            Value::Gap(Gap::Erased) => self.own("erased", &[]),
            Value::Gap(_) => self.own("unavailable", &[]),
        }
    }

    /// A value inside a sentence: text is quoted, and what is long is cut short.
    pub fn mention(self, value: &Value, unit: Option<&str>) -> String {
        match value {
            Value::Json(json) => self.mention(&Value::text(unquoted(json)), unit),
            Value::Text(text) => match text.char_indices().nth(MAX_QUOTED) {
                Some((end, _)) => self.quoted(&format!("{}…", &text[..end])),
                None => self.quoted(text),
            },
            Value::List(items) if !items.is_empty() => {
                let listed = items.iter().take(MAX_LISTED).map(|item| self.mention(item, unit));
                listed.chain((items.len() > MAX_LISTED).then(|| "…".into())).collect::<Vec<_>>().join(", ")
            }
            _ => self.value(value, unit),
        }
    }

    pub fn quoted(self, text: &str) -> String {
        self.own("quoted", &[("text", &isolated(text))])
    }

    /// `a, b and c`.
    pub fn all_of(self, items: &[String]) -> String {
        self.listed("and", items)
    }

    /// `a, b or c`.
    pub fn any_of(self, items: &[String]) -> String {
        self.listed("or", items)
    }

    fn listed(self, id: &str, items: &[String]) -> String {
        match items {
            [first @ .., last] if !first.is_empty() => self.own(id, &[("a", &first.join(", ")), ("b", last)]),
            _ => items.concat(),
        }
    }

    /// The author's words, or else the name made readable.
    pub fn named(self, words: Option<&Text>, name: &str) -> String {
        words.and_then(|words| words.get(self.language())).map_or_else(|| humanised(name), Clone::clone)
    }

    pub fn label(self, field: &Field) -> String {
        self.named(Some(&field.label), &field.name)
    }

    pub fn step(self, step: &Step) -> String {
        let label = match &step.test {
            Test::Check(check) => Some(&check.label),
            Test::Invariant(invariant) => Some(&invariant.label),
            _ => None,
        };
        self.named(label, &step.name)
    }

    pub fn entity(self, domain: &Domain, entity: &str) -> String {
        self.named(domain.entity(entity).map(|entity| &entity.label), entity)
    }

    /// The label of a field that may not be declared.
    pub fn field(self, domain: &Domain, entity: &str, field: &str) -> String {
        self.named(domain.field(entity, field).map(|field| &field.label), field)
    }

    pub fn title(self, domain: &Domain, intent: &str) -> String {
        capitalised(&self.named(domain.intent(intent).map(|intent| &intent.title), intent))
    }
}
