//! From tokens to a tree, by precedence.

use std::ops::Range;

use lineage_proof::value::{Name, Type, Value, number};

use super::token::{Token, tokens};
use super::{Aggregate, Expr, Fold, Function, Node, Operator, RuleError, suggest};

const MAX_LENGTH: usize = 8_000;
/// Bounds the recursion of everything that walks a tree. A chain of operators counts as deep as it is long.
const MAX_DEPTH: usize = 64;
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATION: u8 = 7;
const KEYWORDS: [&str; 6] = ["and", "or", "not", "in", "for", "where"];

type Parsed<T = Expr> = Result<T, RuleError>;

pub fn parse(source: &str) -> Parsed {
    if source.len() > MAX_LENGTH {
        return Err(RuleError::new(0, format!("the expression is over the limit of {MAX_LENGTH} bytes")));
    }
    let mut parser = Parser { tokens: tokens(source)?, at: 0, end: source.len(), depth: 0 };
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
        _ => COMPARISON,
    }
}

fn height(expr: &Expr) -> usize {
    1 + expr.children().into_iter().map(height).max().unwrap_or(0)
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, Range<usize>)>,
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
            self.at += width;
            let right = if matches!(operator, Operator::In | Operator::NotIn) && self.sees(0, "(") {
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
            Some(Token::Symbol("[")) => Node::List(self.items("[", "]")?),
            Some(Token::Symbol("(")) => match <[Expr; 1]>::try_from(self.items("(", ")")?) {
                Ok([only]) => return Ok(only),
                Err(items) => Node::List(items),
            },
            Some(Token::Word(name)) if self.sees(1, "(") && !is_keyword(name) => self.call(name)?,
            _ => {
                let mut names = vec![self.name("a value")?];
                while self.eat(".") {
                    names.push(self.any_name("a field")?);
                }
                Node::Name(names)
            }
        };
        self.finish(start, node)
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
        let units = [("days", 86_400), ("hours", 3_600), ("minutes", 60)];
        let unit = units.into_iter().find(|(unit, _)| self.eat(unit) || self.eat(unit.trim_end_matches('s')));
        if let Some((_, seconds)) = unit {
            value = number::multiply(value, seconds.into()).map_err(|gap| RuleError::new(start, gap.to_string()))?;
        }
        let kind = if unit.is_some() { Type::Duration } else { Type::Number };
        Ok(Expr { kind, ..self.finish(start, Node::Literal(Value::Number(value)))? })
    }

    fn call(&mut self, name: &str) -> Parsed<Node> {
        let start = self.offset();
        self.at += 1;
        if let Some(function) = Function::spelled(name) {
            return Ok(Node::Call(function, self.items("(", ")")?));
        }
        let Some(fold) = Fold::spelled(name) else {
            let known = Function::ALL.iter().map(|f| f.spelling()).chain(Fold::ALL.iter().map(|f| f.spelling()));
            return Err(
                RuleError::new(start, format!("there is no function `{name}`")).suggesting(suggest(name, known))
            );
        };
        self.expect("(")?;
        let term = self.expression(0)?;
        self.expect("for").map_err(|error| error.suggesting(format!("write {name}(x.field for x in Entity)")))?;
        let variable = self.name("a name for each row")?;
        self.expect("in")?;
        let entity = self.any_name("an entity")?;
        let filter = if self.eat("where") { Some(self.expression(0)?) } else { None };
        self.expect(")")?;
        Ok(Node::Aggregate(
            Aggregate { fold, term, variable, entity, filter, depth: 0, number: 0, lookup: None }.into(),
        ))
    }
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}
