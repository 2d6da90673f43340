//! The values that rules compute with and records hold.

mod day;
mod json;
pub mod number;
mod rfc3339;
mod row;
mod sort;
mod time;

use std::sync::Arc;

pub use day::Day;
pub(crate) use json::from_text;
pub use json::read_json;
pub use row::{Life, Row, RowKey};
pub use rust_decimal::Decimal;
pub use sort::sort_by_key;
pub use time::Time;

/// A short string that is cheap to clone: a name, an id or a text value.
pub type Name = smol_str::SmolStr;

pub type Map<K, V> = foldhash::HashMap<K, V>;
pub type Set<T> = foldhash::HashSet<T>;

/// The longest text that a value may hold, in bytes.
pub const MAX_TEXT: usize = 1 << 20;

/// The most members that a record value may have.
pub const MAX_MEMBERS: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Decimal),
    /// Also a reference, which holds the row's id.
    Text(Name),
    Time(Time),
    Date(Day),
    List(Vec<Value>),
    /// Named members, in order: a row of a table's outputs, say.
    Record(Arc<[(Name, Value)]>),
    /// JSON text, kept with every digit of its source.
    Json(Name),
    Gap(Gap),
}

/// Why there is no value. The first three are limits of the reader; the rest are errors of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Gap {
    #[error("a value is withheld")]
    Withheld,
    #[error("a value was erased")]
    Erased,
    #[error("a value is not among the records held")]
    Unloaded,
    #[error("a value was empty")]
    Null,
    #[error("a result was too large")]
    Overflow,
    #[error("a number was divided by zero")]
    DivisionByZero,
    #[error("a row does not exist")]
    MissingRow,
    #[error("a value has the wrong type")]
    Mismatch,
    #[error("no cell of a scorecard's factor matched")]
    NoMatch,
    #[error("several rows of a table matched, and its hit policy allows one result")]
    Overlap,
}

/// The declared type of a field, a parameter or an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Text,
    Number,
    Bool,
    Time,
    Date,
    /// Of texts.
    List,
    /// Of anything but texts. See [`Type::list_of`].
    ListOf(Arc<Type>),
    Record(Arc<[(Name, Type)]>),
    Json,
    Reference(Name),
    /// A span of time, held as a number of seconds.
    Duration,
    /// A span of the calendar, held as a number of months.
    Period,
    /// The literal `null`.
    Null,
    /// Not yet known: it takes the type that its use needs, as a cell of an imported file does.
    Open,
}

impl Value {
    pub const WITHHELD: Self = Self::Gap(Gap::Withheld);
    pub const ERASED: Self = Self::Gap(Gap::Erased);

    pub fn text(text: impl AsRef<str>) -> Self {
        Self::Text(Name::new(text))
    }

    /// The value, or the reason why there is none.
    pub fn known(self) -> Result<Self, Gap> {
        match self {
            Self::Gap(gap) => Err(gap),
            value => Ok(value),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether the reader lacks this value, as opposed to holding it or its error.
    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::Gap(gap) if gap.is_hidden())
    }

    /// Whether it is this gap, or a list or a record with it at any depth.
    pub fn holds(&self, gap: Gap) -> bool {
        match self {
            Self::Gap(own) => *own == gap,
            Self::List(items) => items.iter().any(|item| item.holds(gap)),
            Self::Record(members) => members.iter().any(|(_, member)| member.holds(gap)),
            _ => false,
        }
    }

    pub fn as_text(&self) -> Option<&Name> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<Decimal> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_date(&self) -> Option<Day> {
        match self {
            Self::Date(day) => Some(*day),
            _ => None,
        }
    }

    /// A record's member.
    pub fn member(&self, name: &str) -> Option<&Self> {
        let Self::Record(members) = self else { return None };
        members.iter().find(|(own, _)| own == name).map(|(_, member)| member)
    }

    pub fn as_index(&self) -> Option<u64> {
        self.as_number().and_then(|number| u64::try_from(number).ok())
    }

    /// The items of a list; none for any other value.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// Item `position` of a list. Every item of a gap is that gap.
    pub fn item(&self, position: usize) -> &Self {
        match self {
            Self::Gap(_) => self,
            _ => self.items().get(position).unwrap_or(&Self::Null),
        }
    }
}

impl Gap {
    pub fn is_hidden(self) -> bool {
        matches!(self, Self::Withheld | Self::Erased | Self::Unloaded)
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Number(number.into())
    }
}

impl From<Name> for Value {
    fn from(text: Name) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl From<Result<Value, Gap>> for Value {
    fn from(result: Result<Value, Gap>) -> Self {
        result.unwrap_or_else(Self::Gap)
    }
}

impl Type {
    pub fn list_of(item: Self) -> Self {
        match item {
            Self::Text | Self::Reference(_) | Self::Open => Self::List,
            item => Self::ListOf(item.into()),
        }
    }

    /// The type of a list's items.
    pub fn item(&self) -> Option<&Self> {
        match self {
            Self::List => Some(&Self::Text),
            Self::ListOf(item) => Some(item),
            _ => None,
        }
    }

    /// The type of a record's member.
    pub fn member(&self, name: &str) -> Option<&Self> {
        let Self::Record(members) = self else { return None };
        members.iter().find(|(own, _)| own == name).map(|(_, member)| member)
    }

    pub fn entity(&self) -> Option<&Name> {
        match self {
            Self::Reference(entity) => Some(entity),
            _ => None,
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Text | Self::Open => "text",
            Self::Number => "number",
            Self::Bool => "bool",
            Self::Time => "time",
            Self::Date => "date",
            Self::List => "list",
            Self::ListOf(item) => return write!(out, "list of {item}"),
            Self::Record(members) => {
                let members: Vec<_> = members.iter().map(|(name, kind)| format!("{name}: {kind}")).collect();
                return write!(out, "{{{}}}", members.join(", "));
            }
            Self::Period => "months",
            Self::Json => "json",
            Self::Reference(entity) => entity,
            Self::Duration => "duration",
            Self::Null => "null",
        })
    }
}
