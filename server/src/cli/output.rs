//! Printing. Users' text never reaches the terminal as a control sequence.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};

use lineage_ledger::error::{Result, internal};

/// Controls, and the marks that reorder text, become escapes that JSON also reads.
pub fn harmless(text: &str) -> String {
    let is_special =
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().fold(String::with_capacity(text.len()), |mut out, c| {
        if is_special(c) {
            out.push_str(&format!("\\u{:04x}", u32::from(c)))
        } else {
            out.push(c)
        }
        out
    })
}

/// Writes bytes as they are. A reader that has stopped reading is no error.
pub fn emit(bytes: &[u8]) -> Result<()> {
    std::io::stdout()
        .write_all(bytes)
        .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error.into()) })
}

/// A file's text: as it is into a pipe, and made harmless for a terminal.
pub fn show(bytes: &[u8]) -> Result<()> {
    match std::io::stdout().is_terminal() {
        true => emit(harmless(&String::from_utf8_lossy(bytes).replace("\r\n", "\n")).as_bytes()),
        false => emit(bytes),
    }
}

pub fn say(line: impl Display) -> Result<()> {
    emit(harmless(&format!("{line}\n")).as_bytes())
}

pub fn say_json(value: &impl serde::Serialize) -> Result<()> {
    say(serde_json::to_string_pretty(value).map_err(internal)?)
}

/// On stderr.
pub fn warn(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", harmless(&line.to_string()));
}
