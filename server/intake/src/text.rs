//! From a file's bytes to text, and from a JSON parser's error to its cause.

use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// A byte-order mark settles the encoding. UTF-8 passes unchecked, so that a reader can name the line that breaks it.
pub fn decoded(bytes: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    let encoding = encoding.filter(|encoding| *encoding != UTF_8);
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

pub fn read(path: &Path) -> Result<String, String> {
    let file = std::fs::File::open(path).map_err(|error| error.to_string())?;
    std::io::read_to_string(decoded(file, None)).map_err(|error| error.to_string())
}

/// The parser's message, which does not always name a lone surrogate.
pub fn json_problem(error: &impl ToString) -> String {
    let cause = "a lone surrogate (\\ud800 to \\udfff) is not text";
    error
        .to_string()
        .replace("unexpected end of hex escape", cause)
        .replace("lone leading surrogate in hex escape", cause)
}
