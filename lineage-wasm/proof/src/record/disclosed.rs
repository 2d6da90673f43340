//! What a reader has of one part. A part that was not sent must never read as a fact that is not so.

use super::{Closing, Part};
use crate::value::{Gap, Name, Value};

/// A part, decoded. No method turns a hidden one into `None`: the caller matches, and decides what it may still say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disclosed<T> {
    Open(T),
    /// The record has no such part, or seals null in it. Labels cannot be hidden, so this is a proved fact.
    Absent,
    /// Only its digest was sent.
    Withheld,
    /// Only its digest is left. [`crate::verify::Erasures`] finds the erasure that took it.
    Erased,
    /// The operator sealed a gap in place of a value, or a value of another form than the tag has.
    Gap(Gap),
}

impl<T> Disclosed<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Disclosed<U> {
        self.decode(|open| Some(change(open)))
    }

    /// Reads an open part further. What `read` refuses is a gap.
    pub fn decode<U>(self, read: impl FnOnce(T) -> Option<U>) -> Disclosed<U> {
        match self {
            Self::Open(open) => read(open).map_or(Disclosed::Gap(Gap::Mismatch), Disclosed::Open),
            Self::Absent => Disclosed::Absent,
            Self::Withheld => Disclosed::Withheld,
            Self::Erased => Disclosed::Erased,
            Self::Gap(gap) => Disclosed::Gap(gap),
        }
    }

    /// Whether it is open and equal to `expected`. False says nothing about a hidden part.
    pub fn is(&self, expected: T) -> bool
    where
        T: PartialEq,
    {
        matches!(self, Self::Open(open) if *open == expected)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// Whether the record has this part, and the reader cannot tell what it says.
    pub fn is_hidden(&self) -> bool {
        !matches!(self, Self::Open(_) | Self::Absent)
    }
}

/// For views and rules, in which a hidden part stays a gap.
impl<T: Into<Value>> From<Disclosed<T>> for Value {
    fn from(part: Disclosed<T>) -> Self {
        match part {
            Disclosed::Open(open) => open.into(),
            Disclosed::Absent => Self::Null,
            Disclosed::Withheld => Self::WITHHELD,
            Disclosed::Erased => Self::ERASED,
            Disclosed::Gap(gap) => Self::Gap(gap),
        }
    }
}

impl From<&Name> for Value {
    fn from(text: &Name) -> Self {
        Self::Text(text.clone())
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

impl Part {
    pub fn disclosed(&self) -> Disclosed<&Value> {
        match (self.closed, &self.value) {
            (Some(Closing::Withheld), _) => Disclosed::Withheld,
            (Some(Closing::Erased), _) => Disclosed::Erased,
            (None, Value::Gap(gap)) => Disclosed::Gap(*gap),
            (None, Value::Null) => Disclosed::Absent,
            (None, value) => Disclosed::Open(value),
        }
    }

    /// Whether it gave a field a value that is now erased.
    pub fn is_erased_change(&self) -> bool {
        self.label.tag.is_change() && self.value.holds(Gap::Erased)
    }
}
