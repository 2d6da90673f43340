//! The rule language: parse, check types, evaluate.

mod aggregate;
pub mod arithmetic;
mod ast;
mod cell;
mod check;
mod eval;
mod functions;
pub mod index;
mod parse;
mod pattern;
pub mod running;
mod signatures;
mod state;
pub mod steps;
mod table;
mod token;

pub use aggregate::{MAX_CONTRIBUTORS, Tally};
pub use ast::{Aggregate, Constant, Edition, Expr, Fold, Function, Hit, Hop, Node, Operator, Path, Root, Rule};
#[cfg(feature = "yaml")]
pub(crate) use cell::typed;
pub use cell::{Cell, CellTest, End};
pub use check::{Schema, Scope};
pub(crate) use check::{joined, shallow};
pub use eval::{Bound, Env, Inputs, evaluate, holds, order, rows_applied};
pub use parse::parse;
pub use pattern::Pattern;
pub use state::{Live, State};
pub use table::{Applied, Column, Table, TableRow};

/// What is wrong with an expression, and at which byte. It is boxed for the same reason as a domain's `Problem`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}", .0.message, .0.suggestion.as_ref().map(|text| format!(" ({text})")).unwrap_or_default())]
pub struct RuleError(Box<RuleErrorDetail>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleErrorDetail {
    pub offset: usize,
    pub message: String,
    pub suggestion: Option<String>,
}

impl std::ops::Deref for RuleError {
    type Target = RuleErrorDetail;

    fn deref(&self) -> &RuleErrorDetail {
        &self.0
    }
}

impl RuleError {
    fn new(offset: usize, message: impl Into<String>) -> Self {
        Self(RuleErrorDetail { offset, message: message.into(), suggestion: None }.into())
    }

    fn suggesting(mut self, suggestion: impl Into<Option<String>>) -> Self {
        self.0.suggestion = suggestion.into();
        self
    }

    fn moved_to(mut self, offset: usize) -> Self {
        self.0.offset = offset;
        self
    }
}

/// The known name that is nearest to a mistyped one, or else the names to choose from.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let known: Vec<_> = known.into_iter().collect();
    let lower: String = typed.to_ascii_lowercase().chars().take(64).collect();
    let nearest = known.iter().map(|name| (strsim::osa_distance(&lower, &name.to_ascii_lowercase()), name)).min()?;
    Some(if nearest.0 <= (lower.len() / 3).max(1) {
        format!("did you mean `{}`?", nearest.1)
    } else {
        format!("use one of: {}", known[..known.len().min(30)].join(", "))
    })
}
