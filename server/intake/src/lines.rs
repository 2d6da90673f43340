//! Splits a file into numbered lines of bounded length, however they end.

use std::io::{self, BufRead, BufReader, Read};

use lineage_ledger::error::{Result, bad_request};
use serde::de::DeserializeOwned;

use super::read_json;
use super::scan::Scanner;

/// The longest line or row, in bytes.
pub const MAX_LINE: usize = 4 << 20;

/// Reads CRLF and a lone CR as LF.
pub struct Newlines<R> {
    inner: R,
    after_return: bool,
}

impl<R> Newlines<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, after_return: false }
    }
}

impl<R: Read> Read for Newlines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.inner.read(buffer)?, 0);
            for position in 0..read {
                let byte = buffer[position];
                if !(std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

/// The lines that are not blank, each with its number. Nothing follows a failure to read.
pub fn json_lines<T: DeserializeOwned>(text: impl Read) -> impl Iterator<Item = (usize, Result<T>)> {
    let (mut text, mut has_failed) = (BufReader::new(Newlines::new(text)), false);
    let lines = (1..).map_while(move |number| {
        let line = if has_failed { return None } else { next_line(&mut text).transpose()? };
        has_failed = line.is_err();
        Some((number, line.map_err(bad_request).and_then(|line| trimmed(&line))))
    });
    let lines = lines.filter(|(_, line)| !line.as_ref().is_ok_and(Vec::is_empty));
    lines.map(|(number, line)| (number, line.and_then(|line| object(&line))))
}

/// As [`json_lines`], but a file that is one array of objects gives those, each with the line on which it starts.
pub fn json_objects<'a>(
    text: impl Read + 'a,
) -> io::Result<Box<dyn Iterator<Item = (usize, Result<serde_json::Value>)> + 'a>> {
    let (mut text, mut head) = (Newlines::new(text), Vec::new());
    text.by_ref().take(64).read_to_end(&mut head)?;
    let is_array = head
        .trim_ascii_start()
        .strip_prefix(b"[")
        .is_some_and(|rest| matches!(rest.trim_ascii_start(), [b'{' | b']', ..]));
    let text = io::Cursor::new(head).chain(text);
    if !is_array {
        return Ok(Box::new(json_lines(text)));
    }
    let (mut scanner, mut has_failed) = (Scanner::new(BufReader::new(text)), false);
    scanner.expect(b'[')?;
    Ok(Box::new(std::iter::from_fn(move || {
        let item = if has_failed { return None } else { next_item(&mut scanner).transpose()? };
        has_failed = item.is_err();
        Some(match item {
            Ok((line, bytes)) => (line, trimmed(&bytes).and_then(|bytes| object(&bytes))),
            Err(error) => (scanner.line, Err(bad_request(format!("{error}; the rest was not read")))),
        })
    })))
}

fn next_item(scanner: &mut Scanner<impl BufRead>) -> io::Result<Option<(usize, Vec<u8>)>> {
    if !scanner.has_item(b']')? {
        return scanner.expect_end().map(|()| None);
    }
    let line = scanner.line;
    scanner.taped(MAX_LINE + 1, Scanner::skip_value).map(|(tape, ())| Some((line, tape.head)))
}

fn object<T: DeserializeOwned>(line: &[u8]) -> Result<T> {
    if !line.starts_with(b"{") || !line.ends_with(b"}") {
        return Err(bad_request("each line must hold one whole JSON object, from { to }"));
    }
    // The parser counts lines within the one that it was given.
    read_json(line).map_err(|error| bad_request(error.message.replace("at line 1 column", "at column")))
}

/// Of a line that is too long, only enough to tell that.
fn next_line(text: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    if text.take(MAX_LINE as u64 + 1).read_until(b'\n', &mut line)? > MAX_LINE && !line.ends_with(b"\n") {
        text.skip_until(b'\n')?;
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

fn trimmed(line: &[u8]) -> Result<Vec<u8>> {
    if line.len() > MAX_LINE {
        return Err(bad_request(format!("the line is over the limit of {MAX_LINE} bytes")));
    }
    let advice = "save the file as UTF-8, or give `import jsonl` its --encoding";
    let line = str::from_utf8(line).map_err(|_| bad_request(format!("the line is not UTF-8; {advice}")))?;
    // Joined files keep their byte-order marks, and old tools end a file with Ctrl-Z.
    Ok(line.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\x1a".contains(c)).into())
}
