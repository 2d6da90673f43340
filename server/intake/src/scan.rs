//! Walks JSON as it streams past, in bounded memory however long or deep it is. It finds where values end, and leaves
//! checking them to a parser.

use std::io::{self, BufRead};

pub struct Scanner<R> {
    input: R,
    /// The recordings under way, outermost first.
    tapes: Vec<Tape>,
    /// The line of the next byte.
    pub line: usize,
}

/// The bytes of one value.
#[derive(Default)]
pub struct Tape {
    /// Its start, or all of it.
    pub head: Vec<u8>,
    pub length: usize,
    limit: usize,
}

impl Tape {
    pub fn whole(&self) -> Option<&[u8]> {
        (self.head.len() == self.length).then_some(&self.head[..])
    }
}

/// How far into brackets and strings the bytes so far have led.
#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    fn feed(&mut self, byte: u8) {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' => self.is_escaped = self.in_string,
            b'"' => self.in_string = !self.in_string,
            b'{' | b'[' if !self.in_string => self.depth += 1,
            b'}' | b']' if !self.in_string => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }

    /// Whether `byte` lies beyond the value.
    fn ends_before(&self, byte: u8) -> bool {
        self.depth == 0 && !self.in_string && (b",:]}".contains(&byte) || byte.is_ascii_whitespace())
    }
}

/// The levels of arrays and objects in a JSON text.
pub fn depth(json: &[u8]) -> usize {
    let (mut nesting, mut deepest) = (Nesting::default(), 0);
    for byte in json {
        nesting.feed(*byte);
        deepest = deepest.max(nesting.depth);
    }
    deepest
}

fn malformed(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.into())
}

impl<R: BufRead> Scanner<R> {
    pub fn new(input: R) -> Self {
        Self { input, tapes: Vec::new(), line: 1 }
    }

    /// Takes bytes for as long as `takes` wants them, and counts them.
    fn advance(&mut self, mut takes: impl FnMut(u8) -> bool) -> io::Result<usize> {
        let mut total = 0;
        loop {
            let buffer = self.input.fill_buf()?;
            let count = buffer.iter().position(|byte| !takes(*byte)).unwrap_or(buffer.len());
            let is_done = count < buffer.len() || buffer.is_empty();
            self.line += buffer[..count].iter().filter(|byte| **byte == b'\n').count();
            for tape in &mut self.tapes {
                tape.head.extend_from_slice(&buffer[..count.min(tape.limit - tape.head.len())]);
                tape.length += count;
            }
            self.input.consume(count);
            total += count;
            if is_done {
                return Ok(total);
            }
        }
    }

    /// The next byte that is no white space.
    fn peek(&mut self) -> io::Result<Option<u8>> {
        self.advance(|byte| byte.is_ascii_whitespace())?;
        Ok(self.input.fill_buf()?.first().copied())
    }

    /// Takes `symbol` if it is next.
    pub fn eat(&mut self, symbol: u8) -> io::Result<bool> {
        let mut is_next = self.peek()? == Some(symbol);
        Ok(self.advance(|_| std::mem::take(&mut is_next))? == 1)
    }

    pub fn expect(&mut self, symbol: u8) -> io::Result<()> {
        if self.eat(symbol)? { Ok(()) } else { Err(malformed(format!("expected `{}`", char::from(symbol)))) }
    }

    pub fn expect_end(&mut self) -> io::Result<()> {
        if self.peek()?.is_none() { Ok(()) } else { Err(malformed("something follows the array")) }
    }

    /// Moves to the next item of an array or an object, or else past its `close`.
    pub fn has_item(&mut self, close: u8) -> io::Result<bool> {
        self.eat(b',')?;
        if self.peek()?.is_none() {
            return Err(malformed("the JSON ends early"));
        }
        Ok(!self.eat(close)?)
    }

    pub fn skip_value(&mut self) -> io::Result<()> {
        self.peek()?;
        let mut nesting = Nesting::default();
        let length = self.advance(|byte| {
            let is_within = !nesting.ends_before(byte);
            if is_within {
                nesting.feed(byte);
            }
            is_within
        })?;
        match length {
            _ if nesting.depth > 0 || nesting.in_string => Err(malformed("the JSON ends early")),
            0 => Err(malformed("expected a value")),
            _ => Ok(()),
        }
    }

    /// Records up to `limit` bytes of the value that `walk` passes over.
    pub fn taped<T>(&mut self, limit: usize, walk: impl FnOnce(&mut Self) -> io::Result<T>) -> io::Result<(Tape, T)> {
        self.peek()?;
        self.tapes.push(Tape { limit, ..Tape::default() });
        let found = walk(self);
        let tape = self.tapes.pop().unwrap_or_default();
        Ok((tape, found?))
    }

    /// Takes a member's name and its colon. A name that is very long, or is no text, is given as far as it can be.
    pub fn key(&mut self) -> io::Result<String> {
        let (tape, ()) = self.taped(1 << 10, Self::skip_value)?;
        self.expect(b':')?;
        Ok(serde_json::from_slice(&tape.head).unwrap_or_else(|_| String::from_utf8_lossy(&tape.head).into_owned()))
    }
}
