//! Splits an expression into tokens.

use std::ops::Range;

use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{alt, delimited, not, opt, repeat, terminated};
use winnow::error::EmptyError;
use winnow::stream::Location;
use winnow::token::{one_of, take_till, take_while};
use winnow::{LocatingSlice, Parser};

use super::{Edition, RuleError};

type Input<'a> = LocatingSlice<&'a str>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Number(&'a str),
    Text(String),
    /// `2026-01-31`.
    Date(&'a str),
    Word(&'a str),
    /// A name in backticks, which may hold anything: a column's header, say.
    Quoted(&'a str),
    Symbol(&'a str),
}

fn token<'a>(input: &mut Input<'a>) -> Result<Token<'a>, EmptyError> {
    let piece = alt(("''".value("'"), take_till(1.., '\'')));
    let text = repeat(0.., piece).fold(String::new, |text, piece| text + piece);
    let word =
        (one_of(|c: char| c.is_alphabetic() || c == '_'), take_while(0.., |c: char| c.is_alphanumeric() || c == '_'));
    let symbol = alt(("<=", ">=", "!=", "==", "**", one_of(b"=<>+-*/(),.[]").take()));
    alt((
        (digit1, opt(('.', digit1))).take().map(Token::Number),
        delimited('\'', text, '\'').map(Token::Text),
        delimited('`', take_till(1.., '`'), '`').map(Token::Quoted),
        word.take().map(Token::Word),
        symbol.map(Token::Symbol),
    ))
    .parse_next(input)
}

/// What edition 2 adds. To edition 1, a date is two subtractions.
fn later_token<'a>(input: &mut Input<'a>) -> Result<Token<'a>, EmptyError> {
    let digits = |count: usize| take_while(count, |c: char| c.is_ascii_digit());
    let date = terminated((digits(4), '-', digits(2), '-', digits(2)).take(), not(digit1));
    alt((date.map(Token::Date), one_of(b"{}:").take().map(Token::Symbol), token)).parse_next(input)
}

pub fn tokens(source: &str, edition: Edition) -> Result<Vec<(Token<'_>, Range<usize>)>, RuleError> {
    let mut input = Input::new(source);
    let token = |input: &mut _| if edition == Edition::One { token(input) } else { later_token(input) };
    let mut all = winnow::combinator::preceded(multispace0, repeat(0.., terminated(token.with_span(), multispace0)));
    let tokens = all.parse_next(&mut input).unwrap_or_default();
    let offset = input.current_token_start();
    let Some(stray) = input.chars().next() else { return Ok(tokens) };
    let suggestion = match stray {
        '\'' => return Err(RuleError::new(offset, "this text is never closed").suggesting("end it with '".to_owned())),
        '"' | '‘' | '’' | '“' | '”' => Some("write text in straight single quotes: 'like this'"),
        '&' => Some("write `and`"),
        '|' => Some("write `or`"),
        '!' => Some("write `not`"),
        '^' if edition == Edition::Two => Some("write ** for a power"),
        '%' if edition == Edition::Two => Some("write mod(a, b), or 0.05 for 5%"),
        _ => None,
    };
    Err(RuleError::new(offset, format!("{stray:?} has no meaning in a rule")).suggesting(suggestion.map(String::from)))
}
