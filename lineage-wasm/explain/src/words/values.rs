//! Values and names as people read them.

use lineage_proof::value::{Day, Decimal, Gap, Name, Time, Value};
use lineage_rules::domain::{Domain, Field, Intent, Step, Test, Text};
use lineage_rules::language::arithmetic;

use super::Words;

/// A longer value is cut short inside a sentence.
const MAX_QUOTED: usize = 200;
const MAX_LISTED: usize = 20;
const SECONDS_A_DAY: i64 = 86_400;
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

/// A letter whose capital is two letters, such as ß, stays as it is.
pub fn capitalised(words: &str) -> String {
    // A sentence in Spanish or French may open with a quoted label.
    let (opening, rest) = words.split_at(words.len() - words.trim_start_matches(['«', '\u{a0}']).len());
    let mut letters = rest.chars();
    let capital = |letter: char| match letter.to_uppercase() {
        mut upper if upper.len() == 1 => upper.next().unwrap_or(letter),
        _ => letter,
    };
    opening.chars().chain(letters.next().map(capital)).chain(letters).collect()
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

fn sign(n: Decimal) -> &'static str {
    if n < Decimal::ZERO { "-" } else { "" }
}

impl Words {
    /// With every digit that it has.
    pub fn number(self, n: Decimal) -> String {
        self.digits(n, true)
    }

    fn digits(self, n: Decimal, may_group: bool) -> String {
        let digits = n.abs().to_string();
        let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        let is_grouped = may_group && whole.len() >= self.text("number-grouped-from").parse().unwrap_or(4);
        let whole = if is_grouped { self.grouped(whole) } else { whole.into() };
        let point = if fraction.is_empty() { String::new() } else { self.text("number-point") };
        [sign(n), &whole, &point, fraction].concat()
    }

    /// From the right, in groups of the language's sizes. The last size is repeated.
    fn grouped(self, digits: &str) -> String {
        let (sizes, separator) = (self.text("number-groups"), self.text("number-group"));
        let mut sizes = sizes.split(' ').filter_map(|size| size.parse().ok()).filter(|size| *size > 0);
        let (mut text, mut left) = (digits.to_owned(), digits.len());
        let mut size: usize = sizes.next().unwrap_or(left);
        while left > size {
            left -= size;
            text.insert_str(left, &separator);
            size = sizes.next().unwrap_or(size);
        }
        text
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
            PLAIN_UNIT => return self.digits(n, false),
            _ if let Some(span) = self.span(n, unit) => return span,
            "%" => return self.say("percent", &[("number", &self.number(n))]),
            _ => return self.say("with-unit", &[("number", &self.number(n)), ("unit", &isolated(unit))]),
        };
        let mut n = n.normalize();
        n.rescale(n.scale().max(if is_padded { places } else { 0 }));
        if symbol == unit {
            return self.say("with-unit", &[("number", &self.number(n)), ("unit", unit)]);
        }
        self.say("money", &[("sign", sign(n)), ("number", &self.number(n.abs())), ("symbol", symbol)])
    }

    /// A whole number whose unit is one of time. An author writes that unit once, for every language.
    fn span(self, n: Decimal, unit: &str) -> Option<String> {
        let id = match unit {
            "minutes" | "hours" | "days" | "years" => unit,
            "months" => "month-count",
            _ => return None,
        };
        let count = u64::try_from(arithmetic::whole(n).ok()?).ok()?;
        // As with any other unit, no line breaks after the number.
        Some(self.count(id, count, &[]).replace(' ', "\u{a0}"))
    }

    /// The day, in UTC.
    pub fn date(self, time: Time) -> String {
        self.day(time.day())
    }

    /// As it is written, whatever the reader's zone.
    pub fn day(self, Day(day): Day) -> String {
        let [day, month, year] = [day.day().to_string(), day.month().to_string(), day.year().to_string()];
        self.say("date", &[("day", &day), ("month", &month), ("year", &year)])
    }

    /// In UTC, which it says. The core has no time-zone data, and a page, a widget and a document must agree.
    pub fn time(self, time: Time) -> String {
        let clock = time.civil().time();
        let [hour, minute, second] = [clock.hour(), clock.minute(), clock.second()].map(|part| format!("{part:02}"));
        let id = if clock.second() == 0 { "time" } else { "time-exact" };
        self.say(id, &[("date", &self.date(time)), ("hour", &hour), ("minute", &minute), ("second", &second)])
    }

    /// A span of seconds, exactly.
    pub fn duration(self, seconds: Decimal) -> String {
        let (mut rest, mut spans) = (seconds.abs(), Vec::new());
        for (id, length) in [("days", 86_400), ("hours", 3_600), ("minutes", 60)] {
            let whole = u64::try_from(rest).unwrap_or(0) / length;
            spans.extend((whole > 0).then(|| self.count(id, whole, &[])));
            rest = arithmetic::subtract(rest, (whole * length).into()).unwrap_or(rest);
        }
        spans.extend((!rest.is_zero() || spans.is_empty()).then(|| self.amount(rest.normalize(), Some("s"))));
        format!("{}{}", sign(seconds), spans.join(" "))
    }

    /// A span of months, in years where they are whole.
    pub fn period(self, months: Decimal) -> String {
        let sign = sign(months);
        match arithmetic::whole(months).map(i64::unsigned_abs) {
            Ok(whole) if whole > 0 && whole % 12 == 0 => format!("{sign}{}", self.count("years", whole / 12, &[])),
            Ok(whole) => format!("{sign}{}", self.count("month-count", whole, &[])),
            Err(_) => self.say("month-count", &[("n", "other"), ("count", &self.number(months))]),
        }
    }

    /// A value standing alone, as in a table.
    pub fn value(self, value: &Value, unit: Option<&str>) -> String {
        match value {
            Value::Number(n) => self.amount(*n, unit),
            // A date that was given for a time, such as a birth date, is held as midnight.
            Value::Time(time) if time.seconds() % SECONDS_A_DAY == 0 => self.date(*time),
            Value::Time(time) => self.time(*time),
            Value::Date(day) => self.day(*day),
            Value::Record(members) => {
                let member = |(name, value): &(Name, Value)| {
                    self.say("named", &[("a", &humanised(name)), ("b", &self.value(value, None))])
                };
                format!("[{}]", members.iter().map(member).collect::<Vec<_>>().join(&self.text("list-comma")))
            }
            Value::Text(text) => isolated(text),
            Value::Json(json) => isolated(&unquoted(json)),
            Value::Bool(flag) => self.text(if *flag { "yes" } else { "no" }),
            Value::List(items) if !items.is_empty() => {
                items.iter().map(|item| self.value(item, unit)).collect::<Vec<_>>().join(&self.text("list-comma"))
            }
            Value::List(_) => self.text("none"),
            Value::Null => self.text("unset"),
            Value::Gap(Gap::Withheld) => self.text("value-withheld"),
            Value::Gap(Gap::Erased) => self.text("erased"),
            Value::Gap(_) => self.text("unavailable"),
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
                listed
                    .chain((items.len() > MAX_LISTED).then(|| "…".into()))
                    .collect::<Vec<_>>()
                    .join(&self.text("list-comma"))
            }
            _ => self.value(value, unit),
        }
    }

    pub fn quoted(self, text: &str) -> String {
        self.say("quoted", &[("text", &isolated(text))])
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
            [first @ .., last] if !first.is_empty() => {
                self.say(id, &[("a", &first.join(&self.text("list-comma"))), ("b", last)])
            }
            _ => items.concat(),
        }
    }

    /// The author's words, or else the name made readable.
    pub fn named(self, words: Option<&Text>, name: &str) -> String {
        words.and_then(|words| self.pick(words)).map_or_else(|| humanised(name), Clone::clone)
    }

    pub fn label(self, field: &Field) -> String {
        self.named(Some(&field.label), &field.name)
    }

    pub fn step(self, step: &Step) -> String {
        let label = match &step.test {
            Test::Check(check) => Some(&check.label),
            Test::Invariant(invariant) => Some(&invariant.label),
            Test::Parent => return self.text("step-parent"),
            Test::RowAccess => return self.text("step-row-access"),
            Test::Grant => return self.text("step-grant"),
            Test::Role => return self.text("step-role"),
            _ => None,
        };
        self.named(label, &step.name)
    }

    /// The label of a check or an invariant, of which a record holds only the name.
    pub fn check(self, domain: &Domain, name: &str) -> String {
        let mut steps = domain.intents.iter().flat_map(Intent::plans).flat_map(|plan| &plan.steps);
        let invariant = domain.invariants.iter().find(|invariant| invariant.name == name);
        match steps.find(|step| step.name == name) {
            Some(step) => self.step(step),
            None => self.named(invariant.map(|invariant| &invariant.label), name),
        }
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
