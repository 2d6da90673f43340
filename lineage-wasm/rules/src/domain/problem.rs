//! An error or a warning about a domain file.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub message: String,
    pub suggestion: Option<String>,
    /// The place in the definition, as a JSON pointer.
    pub pointer: String,
    /// Line and column in the file, from 1.
    pub position: Option<(usize, usize)>,
    /// The CSV file that `position` is in, if it is not in the domain file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Box<str>>,
    /// The kind of a warning, by which the file can acknowledge it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    /// The byte within the value at `pointer`; `None` if it is about the key.
    #[serde(skip)]
    pub offset: Option<usize>,
}

impl Problem {
    pub fn at(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { pointer: pointer.into(), message: message.into(), offset: Some(0), ..Self::default() }
    }

    pub fn warning(code: &'static str, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: Some(code), ..Self::at(pointer, message) }
    }

    pub fn suggesting(self, suggestion: impl Into<Option<String>>) -> Self {
        Self { suggestion: suggestion.into(), ..self }
    }

    pub fn advising(self, advice: &str) -> Self {
        self.suggesting(advice.to_owned())
    }

    pub fn on_key(self) -> Self {
        Self { offset: None, ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.iter().try_for_each(|file| write!(out, "{file}, "))?;
        match self.position {
            Some((line, column)) => write!(out, "line {line}, column {column}: ")?,
            None if !self.pointer.is_empty() => write!(out, "{}: ", self.pointer)?,
            None => {}
        }
        out.write_str(&self.message)?;
        self.suggestion.iter().try_for_each(|suggestion| write!(out, " ({suggestion})"))
    }
}

impl std::error::Error for Problem {}
