//! From tokens to a tree, by precedence.

use std::ops::Range;

use lineage_proof::value::{MAX_MEMBERS, Name, Type, Value, number};

use super::token::{Token, tokens};
use super::{Aggregate, Edition, Expr, Fold, Function, Node, Operator, RuleError, suggest};
use crate::language::arithmetic;

const MAX_LENGTH: usize = 8_000;
/// Bounds the recursion of everything that walks a tree. A chain of operators counts as deep as it is long.
const MAX_DEPTH: usize = 64;
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATION: u8 = 7;
const POWER: u8 = 8;
const KEYWORDS: [&str; 6] = ["and", "or", "not", "in", "for", "where"];
/// Each with its length, in seconds or in months, and the first edition that has it.
const UNITS: [(&str, i64, Type, Edition); 6] = [
    ("days", 86_400, Type::Duration, Edition::One),
    ("hours", 3_600, Type::Duration, Edition::One),
    ("minutes", 60, Type::Duration, Edition::One),
    ("weeks", 7 * 86_400, Type::Duration, Edition::Two),
    ("months", 1, Type::Period, Edition::Two),
    ("years", 12, Type::Period, Edition::Two),
];

type Parsed<T = Expr> = Result<T, RuleError>;

pub fn parse(source: &str, edition: Edition) -> Parsed {
    if source.len() > MAX_LENGTH {
        return Err(RuleError::new(0, format!("the expression is over the limit of {MAX_LENGTH} bytes")));
    }
    let mut parser = Parser { tokens: tokens(source, edition)?, edition, at: 0, end: source.len(), depth: 0 };
    let expr = parser.expression(0)?;
    match parser.peek(0) {
        None => Ok(expr),
        Some(Token::Symbol("==")) => Err(parser.expected("an operator").suggesting("write `=`".to_owned())),
        Some(_) => Err(parser.expected("an operator or the end")),
    }
}

fn strength(operator: Operator) -> u8 {
    match operator {
        Operator::Or => 1,
        Operator::And => 2,
        Operator::Add | Operator::Subtract => 5,
        Operator::Multiply | Operator::Divide => 6,
        Operator::Power => POWER,
        _ => COMPARISON,
    }
}

fn height(expr: &Expr) -> usize {
    1 + expr.children().into_iter().map(height).max().unwrap_or(0)
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, Range<usize>)>,
    edition: Edition,
    at: usize,
    end: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Option<&Token<'a>> {
        self.tokens.get(self.at + ahead).map(|(token, _)| token)
    }

    fn offset(&self) -> usize {
        self.tokens.get(self.at).map_or(self.end, |(_, span)| span.start)
    }

    fn sees(&self, ahead: usize, text: &str) -> bool {
        matches!(self.peek(ahead), Some(Token::Word(seen) | Token::Symbol(seen)) if seen.eq_ignore_ascii_case(text))
    }

    fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(0, text);
        self.at += usize::from(seen);
        seen
    }

    fn expected(&self, what: &str) -> RuleError {
        let place = if self.peek(0).is_some() { "here" } else { "but the expression ends" };
        RuleError::new(self.offset(), format!("expected {what} {place}"))
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn too_deep(&self) -> RuleError {
        RuleError::new(self.offset(), format!("the expression nests deeper than the limit of {MAX_DEPTH}"))
    }

    /// A node from `start` to the last token read.
    fn finish(&self, start: usize, node: Node) -> Parsed {
        let end = self.tokens.get(self.at.wrapping_sub(1)).map_or(start, |(_, span)| span.end);
        let expr = Expr { node, kind: Type::Null, span: start..end };
        if height(&expr) > MAX_DEPTH { Err(self.too_deep()) } else { Ok(expr) }
    }

    fn operator(&self) -> Option<(Operator, usize)> {
        match self.peek(0)? {
            _ if self.sees(0, "not") && self.sees(1, "in") => Some((Operator::NotIn, 2)),
            Token::Word(text) | Token::Symbol(text) => Some((Operator::spelled(text)?, 1)),
            _ => None,
        }
    }

    /// An expression whose operators all bind more strongly than `floor`.
    fn expression(&mut self, floor: u8) -> Parsed {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        let start = self.offset();
        let mut left = self.operand(floor)?;
        let mut compared = false;
        while let Some((operator, width)) = self.operator().filter(|(operator, _)| strength(*operator) > floor) {
            if compared && operator.is_comparison() {
                let error = RuleError::new(self.offset(), "comparisons cannot be chained");
                return Err(error.suggesting("join them with `and`".to_owned()));
            }
            compared = operator.is_comparison();
            if operator == Operator::Power && self.edition == Edition::One {
                return Err(needs_edition_two(self.offset(), "**", ""));
            }
            self.at += width;
            let right = if operator == Operator::Power {
                self.exponent()?
            } else if matches!(operator, Operator::In | Operator::NotIn) && self.sees(0, "(") {
                let start = self.offset();
                let items = self.items("(", ")")?;
                self.finish(start, Node::List(items))?
            } else {
                self.expression(strength(operator))?
            };
            left = self.finish(start, Node::Binary(operator, left.into(), right.into()))?;
        }
        self.depth -= 1;
        Ok(left)
    }

    /// Readers disagree on which way `a ** b ** c` groups, so it needs brackets.
    fn exponent(&mut self) -> Parsed {
        let start = self.offset();
        let is_negative = self.eat("-");
        let exponent = self.expression(POWER)?;
        if self.sees(0, "**") {
            let error = RuleError::new(self.offset(), "powers cannot be chained");
            return Err(error.suggesting("write (a ** b) ** c, or a ** (b ** c)".to_owned()));
        }
        if is_negative { self.finish(start, Node::Negate(exponent.into())) } else { Ok(exponent) }
    }

    fn items(&mut self, open: &str, close: &str) -> Parsed<Vec<Expr>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.expression(0)?);
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn operand(&mut self, floor: u8) -> Parsed {
        let start = self.offset();
        let mut operand = self.primary(floor)?;
        // Edition 2: a dot may follow whatever gives a record.
        while self.edition == Edition::Two && self.eat(".") {
            let member = self.any_name("a member")?;
            operand = self.finish(start, Node::Member(operand.into(), member))?;
        }
        Ok(operand)
    }

    fn primary(&mut self, floor: u8) -> Parsed {
        let start = self.offset();
        let node = match self.peek(0).cloned() {
            _ if floor <= NOT && self.eat("not") => Node::Not(self.expression(NOT)?.into()),
            _ if self.eat("-") => Node::Negate(self.expression(NEGATION)?.into()),
            _ if self.eat("true") => Node::Literal(Value::Bool(true)),
            _ if self.eat("false") => Node::Literal(Value::Bool(false)),
            _ if self.eat("null") => Node::Literal(Value::Null),
            Some(Token::Number(digits)) => return self.quantity(digits),
            Some(Token::Text(text)) => {
                self.at += 1;
                Node::Literal(Value::text(text))
            }
            Some(Token::Date(text)) => {
                self.at += 1;
                Node::Literal(Value::Date(text.parse().map_err(|message: String| RuleError::new(start, message))?))
            }
            Some(Token::Symbol("{")) => self.record()?,
            Some(Token::Symbol("[")) => Node::List(self.items("[", "]")?),
            Some(Token::Symbol("(")) => match <[Expr; 1]>::try_from(self.items("(", ")")?) {
                Ok([only]) => return Ok(only),
                Err(items) => Node::List(items),
            },
            Some(Token::Word(name)) if self.sees(1, "(") && !is_keyword(name) => self.call(name)?,
            Some(Token::Quoted(name)) if self.sees(1, "(") && self.edition == Edition::Two => {
                self.at += 1;
                Node::Apply(name.into(), self.items("(", ")")?)
            }
            first => {
                let mut parts = vec![self.name("a value")?];
                while self.eat(".") {
                    parts.push(self.any_name("a field")?);
                }
                Node::Name { parts, is_quoted: matches!(first, Some(Token::Quoted(_))) }
            }
        };
        self.finish(start, node)
    }

    fn record(&mut self) -> Parsed<Node> {
        self.expect("{")?;
        let mut members: Vec<(Name, Expr)> = Vec::new();
        while !self.eat("}") {
            let at = self.offset();
            let name = self.any_name("a name")?;
            if members.iter().any(|(known, _)| *known == name) {
                return Err(RuleError::new(at, format!("the record has `{name}` twice")));
            }
            if members.len() == MAX_MEMBERS {
                return Err(RuleError::new(at, format!("the record is over the limit of {MAX_MEMBERS} members")));
            }
            self.expect(":")?;
            members.push((name, self.expression(0)?));
            if !self.eat(",") {
                self.expect("}")?;
                break;
            }
        }
        Ok(Node::Record(members))
    }

    fn name(&mut self, what: &str) -> Parsed<Name> {
        match self.peek(0) {
            Some(Token::Word(word)) if is_keyword(word) => Err(self.expected(what)),
            _ => self.any_name(what),
        }
    }

    fn any_name(&mut self, what: &str) -> Parsed<Name> {
        let Some(&(Token::Word(name) | Token::Quoted(name))) = self.peek(0) else { return Err(self.expected(what)) };
        self.at += 1;
        Ok(name.into())
    }

    /// A number, or a duration.
    fn quantity(&mut self, digits: &str) -> Parsed {
        let start = self.offset();
        let mut value = number::parse(digits).map_err(|message| RuleError::new(start, message))?;
        self.at += 1;
        let mut kind = Type::Number;
        let unit = UNITS.into_iter().find(|(unit, ..)| self.eat(unit) || self.eat(unit.trim_end_matches('s')));
        if let Some((unit, length, span, edition)) = unit {
            if edition > self.edition {
                let usage = ", where a value of type `date` moves by the calendar: born + 18 years <= date(now)";
                return Err(needs_edition_two(start, unit, usage));
            }
            value = arithmetic::multiply(value, length.into()).map_err(|gap| RuleError::new(start, gap.to_string()))?;
            kind = span;
        }
        Ok(Expr { kind, ..self.finish(start, Node::Literal(Value::Number(value)))? })
    }

    fn call(&mut self, name: &str) -> Parsed<Node> {
        let start = self.offset();
        self.at += 1;
        let function = Function::spelled(name);
        if let Some(function) = function.filter(|function| function.edition() == Edition::One) {
            return Ok(Node::Call(function, self.items("(", ")")?));
        }
        let Some(fold) = Fold::spelled(name) else {
            if self.edition == Edition::Two {
                return Ok(Node::Apply(name.into(), self.items("(", ")")?));
            }
            if function.is_some() {
                return Err(needs_edition_two(start, name, ""));
            }
            let functions = Function::ALL.iter().filter(|function| function.edition() == Edition::One);
            let known = functions.map(|f| f.spelling()).chain(Fold::ALL.iter().map(|f| f.spelling()));
            return Err(
                RuleError::new(start, format!("there is no function `{name}`")).suggesting(suggest(name, known))
            );
        };
        self.expect("(")?;
        let term = self.expression(0)?;
        let of_values = match fold {
            Fold::Min if self.edition == Edition::Two => ", or least(a, b)",
            Fold::Max if self.edition == Edition::Two => ", or greatest(a, b)",
            _ => "",
        };
        self.expect("for")
            .map_err(|error| error.suggesting(format!("write {name}(x.field for x in Entity){of_values}")))?;
        let variable = self.name("a name for each row")?;
        self.expect("in")?;
        let entity = self.any_name("an entity")?;
        let filter = if self.eat("where") { Some(self.expression(0)?) } else { None };
        self.expect(")")?;
        Ok(Node::Aggregate(
            Aggregate {
                fold,
                term,
                variable,
                entity,
                filter,
                depth: 0,
                number: 0,
                lookup: None,
                running: None,
                edition: super::Edition::One,
            }
            .into(),
        ))
    }
}

fn needs_edition_two(offset: usize, what: &str, usage: &str) -> RuleError {
    RuleError::new(offset, format!("edition 1 has no `{what}`"))
        .suggesting(format!("add `edition: 2` to the domain file{usage}"))
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}
