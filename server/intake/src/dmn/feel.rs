//! Parses FEEL (DMN 1.5, section 10.3.1).
//!
//! A name may hold spaces and operators, as `Pre-bureau risk` does. So there are no tokens: at each step the parser
//! takes the longest of the names in scope that it sees (section 10.3.1.6).

use lineage_proof::value::{Value, number};

use super::{Refusal, Result};

const MAX_LENGTH: usize = 8_000;
const MAX_DEPTH: usize = 64;
/// The words that end a name which is not in scope.
const KEYWORDS: [&str; 9] = ["and", "or", "then", "else", "between", "in", "instance", "return", "satisfies"];
/// The built-in functions whose names hold a keyword.
const FUNCTIONS: [&str; 2] = ["date and time", "years and months duration"];
const COMPARISONS: [&str; 6] = ["<=", ">=", "!=", "<", ">", "="];
const COMPARISON: u8 = 3;
/// Each with how strongly it binds. All group to the left, and a minus sign binds more strongly than any.
const OPERATORS: [(&str, u8); 7] = [("or", 1), ("and", 2), ("+", 4), ("-", 4), ("**", 6), ("*", 5), ("/", 5)];
const STRONGEST: u8 = 6;
/// In a unary test, the value being tested.
pub const TESTED: &str = "?";

#[derive(Debug)]
pub enum Expr {
    Literal(Value),
    /// `@"2026-01-31"`.
    Temporal(String),
    Name(String),
    Member(Box<Expr>, String),
    Negate(Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `in` and `between`.
    Passes(Box<Expr>, Vec<Test<Expr>>),
    Call(String, Vec<Argument<Expr>>),
    List(Vec<Expr>),
    Context(Vec<(String, Expr)>),
}

#[derive(Debug)]
pub struct Argument<T> {
    pub name: Option<String>,
    pub value: T,
}

#[derive(Debug)]
pub enum Test<T> {
    /// Equal to it or, if it is a list, in it.
    Value(T),
    Compare(&'static str, T),
    /// Each end with its comparison: `[1..5)` is `>= 1` and `< 5`.
    Range((&'static str, T), (&'static str, T)),
    /// An expression that names the value being tested.
    Condition(T),
}

/// What a cell of a decision table holds, if it is not `-`.
#[derive(Debug)]
pub struct Tests<T> {
    pub negated: bool,
    pub any: Vec<Test<T>>,
}

/// `names` are those in scope, and `fields` those that may follow a dot.
pub struct Vocabulary<'a> {
    pub names: Vec<&'a str>,
    pub fields: &'a [String],
    /// Another name for the value being tested.
    pub tested: Option<&'a str>,
}

/// An empty text is null.
pub fn expression(source: &str, vocabulary: &Vocabulary) -> Result<Expr> {
    Parser::run(source, vocabulary, |parser| match parser.rest {
        "" => Ok(Expr::Literal(Value::Null)),
        _ => parser.expression(0),
    })
}

/// `None` if anything passes.
pub fn tests(source: &str, vocabulary: &Vocabulary) -> Result<Option<Tests<Expr>>> {
    if matches!(source, "" | "-") {
        return Ok(None);
    }
    Parser::run(source, vocabulary, |parser| {
        let negated = parser.eat("not");
        let any = if negated { parser.bracketed_tests()? } else { parser.tests()? };
        Ok(Some(Tests { negated, any }))
    })
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '?')
}

/// What follows `phrase` at the start of `text`. Any run of white space matches any other.
fn after<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let mut words = phrase.split_whitespace();
    let mut rest = text.strip_prefix(words.next()?)?;
    for word in words {
        rest = rest.strip_prefix(char::is_whitespace)?.trim_start().strip_prefix(word)?;
    }
    let splits_a_word = phrase.ends_with(is_name_part) && rest.starts_with(is_name_part);
    (!splits_a_word).then_some(rest)
}

struct Parser<'a> {
    rest: &'a str,
    vocabulary: &'a Vocabulary<'a>,
    /// The keys of the contexts read so far.
    keys: Vec<String>,
    depth: usize,
    /// How often the value being tested has been named.
    mentions: usize,
}

impl<'a> Parser<'a> {
    fn run<T>(source: &'a str, vocabulary: &'a Vocabulary, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if source.len() > MAX_LENGTH {
            return Err(Refusal::unsupported(format!("an expression of over {MAX_LENGTH} bytes")));
        }
        let mut parser = Self { rest: source, vocabulary, keys: Vec::new(), depth: 0, mentions: 0 };
        parser.advance(source);
        let result = read(&mut parser)?;
        if parser.rest.is_empty() { Ok(result) } else { Err(parser.expected("an operator or the end")) }
    }

    /// Goes on at `rest`, past white space and comments.
    fn advance(&mut self, mut rest: &'a str) {
        loop {
            self.rest = rest.trim_start();
            rest = match (self.rest.strip_prefix("//"), self.rest.strip_prefix("/*")) {
                (Some(comment), _) => comment.split_once('\n').map_or("", |(_, rest)| rest),
                (_, Some(comment)) if let Some((_, rest)) = comment.split_once("*/") => rest,
                _ => return,
            };
        }
    }

    fn sees(&self, text: &str) -> bool {
        after(self.rest, text).is_some()
    }

    fn eat(&mut self, text: &str) -> bool {
        after(self.rest, text).map(|rest| self.advance(rest)).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, what: &str) -> Refusal {
        match self.rest.chars().take(30).collect::<String>() {
            seen if seen.is_empty() => Refusal::new(format!("the FEEL ends where {what} is expected")),
            seen => Refusal::new(format!("expected {what} in the FEEL, found {seen:?}")),
        }
    }

    /// An expression whose operators all bind more strongly than `floor`.
    fn expression(&mut self, floor: u8) -> Result<Expr> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Refusal::unsupported(format!("an expression that nests deeper than {MAX_DEPTH}")));
        }
        let mut left = self.path()?;
        loop {
            if let Some((operator, strength)) = OPERATORS.into_iter().find(|(operator, _)| self.sees(operator)) {
                if strength <= floor {
                    break;
                }
                self.eat(operator);
                left = Expr::Binary(operator, left.into(), self.expression(strength)?.into());
            } else if floor >= COMPARISON {
                break;
            } else if let Some(operator) = self.comparison() {
                left = Expr::Binary(operator, left.into(), self.expression(COMPARISON)?.into());
            } else if let Some(tests) = self.membership()? {
                left = Expr::Passes(left.into(), tests);
            } else {
                break;
            }
        }
        self.depth -= 1;
        Ok(left)
    }

    fn comparison(&mut self) -> Option<&'static str> {
        COMPARISONS.into_iter().find(|operator| self.eat(operator))
    }

    fn membership(&mut self) -> Result<Option<Vec<Test<Expr>>>> {
        if self.eat("between") {
            let low = self.expression(COMPARISON)?;
            self.expect("and")?;
            Ok(Some(vec![Test::Range((">=", low), ("<=", self.expression(COMPARISON)?))]))
        } else if self.sees("instance of") {
            Err(Refusal::unsupported("`instance of`"))
        } else if !self.eat("in") {
            Ok(None)
        } else if self.sees("(") && !self.sees_range() {
            self.bracketed_tests().map(Some)
        } else {
            Ok(Some(vec![self.test(COMPARISON)?]))
        }
    }

    fn bracketed_tests(&mut self) -> Result<Vec<Test<Expr>>> {
        self.expect("(")?;
        let tests = self.tests()?;
        self.expect(")").map(|()| tests)
    }

    fn tests(&mut self) -> Result<Vec<Test<Expr>>> {
        let mut tests = vec![self.test(0)?];
        while self.eat(",") {
            tests.push(self.test(0)?);
        }
        Ok(tests)
    }

    fn test(&mut self, floor: u8) -> Result<Test<Expr>> {
        if let Some(operator) = self.comparison() {
            return Ok(Test::Compare(operator, self.expression(COMPARISON)?));
        }
        if self.sees_range() {
            let from = self.end([("[", ">="), ("(", ">"), ("]", ">")])?;
            let low = self.expression(COMPARISON)?;
            self.expect("..")?;
            let high = self.expression(COMPARISON)?;
            return Ok(Test::Range((from, low), (self.end([("]", "<="), (")", "<"), ("[", "<")])?, high)));
        }
        let mentions = self.mentions;
        let expr = self.expression(floor)?;
        Ok(if self.mentions > mentions { Test::Condition(expr) } else { Test::Value(expr) })
    }

    fn end(&mut self, brackets: [(&str, &'static str); 3]) -> Result<&'static str> {
        let found = brackets.into_iter().find(|(bracket, _)| self.eat(bracket));
        found.map(|(_, comparison)| comparison).ok_or_else(|| self.expected("the bracket of a range"))
    }

    /// Whether a bracket opens here that holds `..`.
    fn sees_range(&self) -> bool {
        let Some(inside) = self.rest.strip_prefix(['[', '(', ']']) else { return false };
        let mut depth = 0;
        let mut is_quoted = false;
        let mut chars = inside.char_indices();
        while let Some((at, c)) = chars.next() {
            match c {
                '"' => is_quoted = !is_quoted,
                '\\' => _ = chars.next(),
                _ if is_quoted => {}
                '(' | '[' => depth += 1,
                ')' | ']' | ',' if depth == 0 => return false,
                ')' | ']' => depth -= 1,
                '.' if depth == 0 && inside[at..].starts_with("..") => return true,
                _ => {}
            }
        }
        false
    }

    fn path(&mut self) -> Result<Expr> {
        let mut expr = self.operand()?;
        while !self.sees("..") && self.eat(".") {
            let fields = self.vocabulary.fields.iter().map(String::as_str);
            expr = Expr::Member(expr.into(), self.name(fields)?);
        }
        // `[` may also close a range: `[1..5[`.
        let filter = self.rest.strip_prefix('[').map(str::trim_start);
        match filter {
            Some(filter) if !filter.is_empty() && !filter.starts_with([',', ')']) && !Self::is_keyword(filter) => {
                Err(Refusal::unsupported("a filter or an index, `list[…]`,"))
            }
            _ => Ok(expr),
        }
    }

    fn is_keyword(text: &str) -> bool {
        KEYWORDS.iter().any(|keyword| after(text, keyword).is_some())
    }

    fn operand(&mut self) -> Result<Expr> {
        let is_name = |word: &str| self.longest(self.vocabulary.names.iter().copied()).is_some_and(|name| name != word);
        let word = ["if", "true", "false", "null", "for", "some", "every", "function"]
            .into_iter()
            .find(|word| self.sees(word) && !is_name(word));
        if let Some(word) = word {
            self.eat(word);
            return match word {
                "if" => self.conditional(),
                "null" => Ok(Expr::Literal(Value::Null)),
                "true" | "false" => Ok(Expr::Literal(Value::Bool(word == "true"))),
                _ => Err(Refusal::unsupported(format!("`{word}`"))),
            };
        }
        if self.sees_range() {
            Err(Refusal::unsupported("a range that is not part of a test"))
        } else if self.eat("-") {
            Ok(Expr::Negate(self.expression(STRONGEST)?.into()))
        } else if self.eat("(") {
            let inner = self.expression(0)?;
            self.expect(")").map(|()| inner)
        } else if self.eat("[") {
            self.items("]", |parser| parser.expression(0)).map(Expr::List)
        } else if self.eat("{") {
            self.items("}", Self::entry).map(Expr::Context)
        } else if self.eat("@") {
            self.string().map(Expr::Temporal)
        } else if self.sees("\"") {
            Ok(Expr::Literal(Value::text(self.string()?)))
        } else if self.rest.strip_prefix('.').unwrap_or(self.rest).starts_with(|c: char| c.is_ascii_digit()) {
            self.number()
        } else {
            self.name_or_call()
        }
    }

    fn conditional(&mut self) -> Result<Expr> {
        let test = self.expression(0)?;
        self.expect("then")?;
        let yes = self.expression(0)?;
        self.expect("else")?;
        Ok(Expr::If(test.into(), yes.into(), self.expression(0)?.into()))
    }

    fn items<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The name before a colon, if one stands here.
    fn key(&mut self) -> Option<String> {
        let is_part = |c: char| is_name_part(c) || c.is_whitespace() || "./-'+*".contains(c);
        let (key, rest) = self.rest.split_once(':').filter(|(key, _)| key.chars().all(is_part))?;
        self.advance(rest);
        Some(key.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    fn entry(&mut self) -> Result<(String, Expr)> {
        let key = if self.sees("\"") {
            let key = self.string()?;
            self.expect(":").map(|()| key)?
        } else {
            self.key().ok_or_else(|| self.expected("a name and a colon"))?
        };
        let value = self.expression(0)?;
        self.keys.push(key.clone());
        Ok((key, value))
    }

    fn name_or_call(&mut self) -> Result<Expr> {
        let vocabulary = self.vocabulary;
        let name = self.name(vocabulary.names.iter().copied().chain(FUNCTIONS))?;
        if self.eat("(") {
            let argument = |parser: &mut Self| Ok(Argument { name: parser.key(), value: parser.expression(0)? });
            return Ok(Expr::Call(name, self.items(")", argument)?));
        }
        let is_tested = name == TESTED || vocabulary.tested == Some(&name);
        self.mentions += usize::from(is_tested);
        Ok(Expr::Name(if is_tested { TESTED.to_owned() } else { name }))
    }

    fn longest<'n>(&self, known: impl Iterator<Item = &'n str>) -> Option<String> {
        let seen = known.filter(|name| self.sees(name)).max_by_key(|name| name.len());
        let key = self.keys.iter().filter(|key| self.sees(key)).max_by_key(|key| key.len());
        seen.into_iter().chain(key.map(String::as_str)).max_by_key(|name| name.len()).map(str::to_owned)
    }

    /// The longest known name, or the words up to a keyword if they reach further.
    fn name<'n>(&mut self, known: impl Iterator<Item = &'n str>) -> Result<String> {
        let mut words: Vec<&str> = Vec::new();
        let mut rest = self.rest;
        while rest.starts_with(is_name_part) && !Self::is_keyword(rest) {
            let (word, after) = rest.split_at(rest.find(|c| !is_name_part(c)).unwrap_or(rest.len()));
            words.push(word);
            rest = after.trim_start();
        }
        let words = words.join(" ");
        let name = self.longest(known).filter(|name| name.len() >= words.len()).unwrap_or(words);
        if self.eat(&name) { Ok(name) } else { Err(self.expected("a value")) }
    }

    fn number(&mut self) -> Result<Expr> {
        let digits = |text: &'a str| text.trim_start_matches(|c: char| c.is_ascii_digit());
        let starts_digits = |text: &&str| text.starts_with(|c: char| c.is_ascii_digit());
        let mut rest = digits(self.rest);
        rest = rest.strip_prefix('.').filter(starts_digits).map_or(rest, digits);
        let exponent = rest.strip_prefix(['e', 'E']).map(|text| text.strip_prefix(['+', '-']).unwrap_or(text));
        rest = exponent.filter(starts_digits).map_or(rest, digits);
        let value = number::parse(&self.rest[..self.rest.len() - rest.len()]).map_err(Refusal::new)?;
        self.advance(rest);
        Ok(Expr::Literal(Value::Number(value)))
    }

    fn string(&mut self) -> Result<String> {
        let mut chars = self.rest.strip_prefix('"').ok_or_else(|| self.expected("a string"))?.chars();
        // `\u` names UTF-16 units, of which a character may take two.
        let mut units: Vec<u16> = Vec::new();
        loop {
            let c = match chars.next().ok_or_else(|| Refusal::new("a string is never closed"))? {
                '"' => break,
                '\\' => match chars.next() {
                    Some('n') => '\n',
                    Some('r') => '\r',
                    Some('t') => '\t',
                    Some(c @ ('"' | '\'' | '\\')) => c,
                    Some('u')
                        if let Ok(unit) = u16::from_str_radix(&chars.by_ref().take(4).collect::<String>(), 16) =>
                    {
                        units.push(unit);
                        continue;
                    }
                    other => return Err(Refusal::unsupported(format!("the escape `\\{}`", other.unwrap_or(' ')))),
                },
                c => c,
            };
            units.extend(c.encode_utf16(&mut [0; 2]).iter());
        }
        self.advance(chars.as_str());
        String::from_utf16(&units).map_err(|_| Refusal::new("a string holds a lone surrogate, which is not text"))
    }
}
