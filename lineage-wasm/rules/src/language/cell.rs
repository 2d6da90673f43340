//! An input cell of a decision table or a scorecard: `-`, a value, `< 5`, `[5..10)`, `not(…)`, or a list of those.

use std::cmp::Ordering;

use lineage_proof::value::{Name, Type, Value, number};

use super::eval::order;
use super::{Edition, Node, RuleError, parse};

const MAX_LENGTH: usize = 8_000;
/// Spreadsheets turn a typed hyphen into a dash, and straight quotes into curly ones.
const DASHES: [&str; 3] = ["-", "\u{2013}", "\u{2014}"];
const QUOTES: [(char, char); 4] = [('\'', '\''), ('"', '"'), ('‘', '’'), ('“', '”')];

#[derive(Clone, Debug)]
pub struct Cell {
    /// As it was written.
    pub source: Name,
    /// It matches what any of these does.
    pub tests: Vec<CellTest>,
}

#[derive(Clone, Debug)]
pub enum CellTest {
    Any,
    /// The only test but `Any` that null can pass.
    Equal(Value),
    Range {
        low: Option<End>,
        high: Option<End>,
    },
    Not(Vec<CellTest>),
}

/// One end of a range.
#[derive(Clone, Debug)]
pub struct End {
    pub value: Value,
    pub is_included: bool,
}

impl Cell {
    /// Reads a cell that will be matched against values of type `kind`.
    pub fn parse(source: &str, kind: &Type) -> Result<Self, RuleError> {
        let mut reader = Reader { source, rest: source.trim_start(), kind };
        let tests = match source.trim() {
            "" => return Err(reader.error("this cell is empty", "write - to match anything")),
            _ if source.len() > MAX_LENGTH => {
                return Err(RuleError::new(0, format!("the cell is over the limit of {MAX_LENGTH} bytes")));
            }
            dash if DASHES.contains(&dash) => vec![CellTest::Any],
            _ => {
                let tests = reader.tests(false)?;
                if !reader.rest.is_empty() {
                    return Err(reader.error("expected a comma or the end of the cell", FORMS));
                }
                tests
            }
        };
        Ok(Self { source: source.trim().into(), tests })
    }

    pub fn matches(&self, value: &Value) -> bool {
        self.tests.iter().any(|test| test.passes(value))
    }

    pub fn is_any(&self) -> bool {
        matches!(self.tests[..], [CellTest::Any])
    }

    /// The values that it names. Between two neighbours, it matches all or nothing.
    pub fn bounds(&self) -> impl Iterator<Item = &Value> {
        self.tests.iter().flat_map(CellTest::bounds).filter(|value| !value.is_null())
    }

    /// How many comparisons a match can take.
    pub fn size(&self) -> usize {
        self.tests.iter().map(|test| if let CellTest::Not(inner) = test { inner.len() } else { 1 }).sum()
    }
}

impl CellTest {
    fn passes(&self, value: &Value) -> bool {
        match self {
            Self::Any => true,
            Self::Equal(own) => own == value,
            _ if value.is_null() => false,
            Self::Range { low, high } => {
                low.as_ref().is_none_or(|low| low.admits(value, Ordering::Greater))
                    && high.as_ref().is_none_or(|high| high.admits(value, Ordering::Less))
            }
            Self::Not(tests) => !tests.iter().any(|test| test.passes(value)),
        }
    }

    fn bounds(&self) -> Vec<&Value> {
        match self {
            Self::Any => Vec::new(),
            Self::Equal(value) => vec![value],
            Self::Range { low, high } => low.iter().chain(high).map(|end| &end.value).collect(),
            Self::Not(tests) => tests.iter().flat_map(Self::bounds).collect(),
        }
    }
}

impl End {
    fn admits(&self, value: &Value, side: Ordering) -> bool {
        order(value, &self.value).is_ok_and(|found| found == side || (self.is_included && found.is_eq()))
    }
}

const FORMS: &str = "write -, a value, < 5, [5..10), a list of those, or not(…)";

struct Reader<'a> {
    source: &'a str,
    /// Never starts with a space.
    rest: &'a str,
    kind: &'a Type,
}

impl Reader<'_> {
    fn error(&self, message: impl Into<String>, advice: &str) -> RuleError {
        RuleError::new(self.source.len() - self.rest.len(), message).suggesting(advice.to_owned())
    }

    fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    fn eat(&mut self, spellings: &[&str]) -> bool {
        let starts = |text: &&&str| self.rest.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
        spellings.iter().find(starts).map(|text| self.skip(text.len())).is_some()
    }

    fn tests(&mut self, is_negated: bool) -> Result<Vec<CellTest>, RuleError> {
        let mut tests = Vec::new();
        loop {
            let test = self.test(is_negated)?;
            self.refuse_comma_in_number(&test)?;
            tests.push(test);
            if !self.eat(&[","]) {
                return Ok(tests);
            }
        }
    }

    /// `1,500` and `< 0,3` would read as lists, which their authors can hardly mean.
    fn refuse_comma_in_number(&self, before: &CellTest) -> Result<(), RuleError> {
        let digits = self.rest.strip_prefix(',').map_or(0, |next| next.bytes().take_while(u8::is_ascii_digit).count());
        let follows_digit = self.source[..self.source.len() - self.rest.len()].ends_with(|c: char| c.is_ascii_digit());
        let is_doubtful = digits == 3 || (digits > 0 && matches!(before, CellTest::Range { .. }));
        if *self.kind == Type::Number && follows_digit && is_doubtful {
            let advice = "write a number as 1500 or 0.3, and put a space after the comma in a list";
            return Err(self.error("this comma may be part of a number", advice));
        }
        Ok(())
    }

    fn test(&mut self, is_negated: bool) -> Result<CellTest, RuleError> {
        let ends: &[&str] = if is_negated { &[",", ")"] } else { &[","] };
        if self.eat(&["not(", "not ("]) {
            if is_negated {
                return Err(self.error("`not` cannot stand within `not`", "list the values themselves"));
            }
            let tests = self.tests(true)?;
            return if self.eat(&[")"]) { Ok(CellTest::Not(tests)) } else { Err(self.error("expected `)`", FORMS)) };
        }
        if self.eat(&["!=", "<>", "≠"]) {
            return Ok(CellTest::Not(vec![CellTest::Equal(self.value(ends)?)]));
        }
        for (spellings, is_included) in [(&["<=", "≤"][..], true), (&["<"], false)] {
            if self.eat(spellings) {
                return Ok(CellTest::Range { low: None, high: Some(End { value: self.ordered(ends)?, is_included }) });
            }
        }
        for (spellings, is_included) in [(&[">=", "≥"][..], true), (&[">"], false)] {
            if self.eat(spellings) {
                return Ok(CellTest::Range { low: Some(End { value: self.ordered(ends)?, is_included }), high: None });
            }
        }
        if self.rest.starts_with(['[', '(', ']']) {
            return self.range();
        }
        self.eat(&["==", "="]);
        Ok(CellTest::Equal(self.value(ends)?))
    }

    /// `[` and `]` include an end. `(` and `)` leave it out, as does a bracket that faces away.
    fn range(&mut self) -> Result<CellTest, RuleError> {
        let empty = self.error("no value lies in this range", "put the lower end first");
        if !self.rest.contains("..") {
            return Err(self.error("a bracket starts a range", "write [5..10), or put a text in single quotes"));
        }
        let is_included = self.rest.starts_with('[');
        self.skip(1);
        let low = End { value: self.ordered(&[".."])?, is_included };
        if !self.eat(&[".."]) {
            return Err(self.error("expected `..`", FORMS));
        }
        let value = self.ordered(&["]", ")", "["])?;
        let high = End { value, is_included: self.rest.starts_with(']') };
        if !self.eat(&["]", ")", "["]) {
            return Err(self.error("this range is never closed", "end it with ] to include that value, or else )"));
        }
        if !low.admits(&high.value, Ordering::Greater) || !high.admits(&low.value, Ordering::Less) {
            return Err(empty);
        }
        Ok(CellTest::Range { low: Some(low), high: Some(high) })
    }

    fn ordered(&mut self, ends: &[&str]) -> Result<Value, RuleError> {
        let unordered = self.error("this value has no order", "compare numbers, dates, times or texts");
        let value = self.value(ends)?;
        order(&value, &value).map(|_| value).map_err(|_| unordered)
    }

    /// A value in quotes, or else all up to the first of `ends`.
    fn value(&mut self, ends: &[&str]) -> Result<Value, RuleError> {
        let at = self.source.len() - self.rest.len();
        let value = match QUOTES.iter().find(|(open, _)| self.rest.starts_with(*open)) {
            Some((open, close)) => {
                let text = self.quoted(*open, *close)?;
                typed(&text, self.kind)
            }
            None => {
                let rest = self.rest;
                let is_end = |at: &usize| ends.iter().any(|end| rest[*at..].starts_with(end));
                let length = rest.char_indices().map(|(at, _)| at).find(is_end).unwrap_or(rest.len());
                let value = match rest[..length].trim_end() {
                    "" => return Err(self.error("expected a value", FORMS)),
                    "-" => return Err(self.error("`-` must be the whole cell", "write '-' for the text")),
                    "null" | "Null" | "NULL" => Ok(Value::Null),
                    text => typed(text, self.kind),
                };
                self.skip(length);
                value
            }
        };
        value.map_err(|message| RuleError::new(at, message).suggesting(FORMS.to_owned()))
    }

    /// A doubled quote stands for one.
    fn quoted(&mut self, open: char, close: char) -> Result<String, RuleError> {
        let mut text = String::new();
        let mut rest = &self.rest[open.len_utf8()..];
        loop {
            let Some((piece, after)) = rest.split_once(close) else {
                return Err(self.error("this text is never closed", &format!("end it with {close}")));
            };
            text.push_str(piece);
            let Some(after_second) = after.strip_prefix(close) else {
                self.rest = after.trim_start();
                return Ok(text);
            };
            text.push(close);
            rest = after_second;
        }
    }
}

/// One value of type `kind`, as a cell spells it.
pub(crate) fn typed(text: &str, kind: &Type) -> Result<Value, String> {
    let shown: String = text.chars().take(40).collect();
    match kind {
        Type::Text | Type::Reference(_) | Type::Open => Ok(Value::text(text)),
        Type::Number => number::parse(&text.replace('\u{2212}', "-")).map(Value::Number),
        Type::Date => text.parse().map(Value::Date),
        Type::Time => text.parse().map(Value::Time),
        Type::Bool if text.eq_ignore_ascii_case("true") => Ok(Value::Bool(true)),
        Type::Bool if text.eq_ignore_ascii_case("false") => Ok(Value::Bool(false)),
        Type::Bool => Err(format!("expected true or false, found {shown:?}")),
        Type::Duration | Type::Period => match parse(text, Edition::Two).map(|expr| (expr.node, expr.kind)) {
            Ok((Node::Literal(span), found)) if found == *kind => Ok(span),
            _ if *kind == Type::Period => Err(format!("expected a span such as 6 months, found {shown:?}")),
            _ => Err(format!("expected a duration such as 30 days, found {shown:?}")),
        },
        _ => Err(format!("a cell cannot hold a value of type {kind}")),
    }
}
