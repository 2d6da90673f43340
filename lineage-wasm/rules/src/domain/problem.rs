//! An error or a warning about a domain file.

use std::fmt;

use serde::Serialize;

/// Boxed, since every `?` in the reader of domains copies one, and a customer downloads that reader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Problem(Box<ProblemDetail>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ProblemDetail {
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

impl std::ops::Deref for Problem {
    type Target = ProblemDetail;

    fn deref(&self) -> &ProblemDetail {
        &self.0
    }
}

impl std::ops::DerefMut for Problem {
    fn deref_mut(&mut self) -> &mut ProblemDetail {
        &mut self.0
    }
}

impl Problem {
    pub fn at(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        let mut problem = Self::default().at_byte(0);
        problem.pointer = pointer.into();
        problem.message = message.into();
        problem
    }

    pub fn warning(code: &'static str, pointer: impl Into<String>, message: impl Into<String>) -> Self {
        let mut problem = Self::at(pointer, message);
        problem.code = Some(code);
        problem
    }

    pub fn suggesting(mut self, suggestion: impl Into<Option<String>>) -> Self {
        self.suggestion = suggestion.into();
        self
    }

    pub fn advising(self, advice: &str) -> Self {
        self.suggesting(advice.to_owned())
    }

    pub fn at_byte(mut self, offset: usize) -> Self {
        self.offset = Some(offset);
        self
    }

    pub fn at_position(mut self, line_and_column: (usize, usize)) -> Self {
        self.position = Some(line_and_column);
        self
    }

    pub fn in_file(mut self, name: &str) -> Self {
        self.file = Some(name.into());
        self
    }

    pub fn on_key(mut self) -> Self {
        self.offset = None;
        self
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
