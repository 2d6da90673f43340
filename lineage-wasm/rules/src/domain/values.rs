//! An intent's named values: expressions and scorecards, computed in order on the state before the decision.

use lineage_proof::value::{Decimal, Name, sort_by_key};

use super::{Field, Intent, Template};
use crate::language::{Cell, Expr, Path, Root, Rule};

#[derive(Debug)]
pub struct NamedValue {
    /// Its name, type, label and unit. It is erasable, or protected, if one of its inputs is.
    pub field: Field,
    /// If it is a record, each of its fields, with the label and unit of the table output that it came from.
    pub members: Vec<Field>,
    pub formula: Formula,
    /// Empty unless it is a scorecard. Every reader has these, since they are given as reasons.
    pub factors: Vec<Factor>,
    pub secret: bool,
    pub shown_to: Vec<Name>,
    /// Where it stands in the file, as a JSON pointer.
    pub pointer: String,
}

#[derive(Debug)]
pub enum Formula {
    Expr(Rule),
    Scorecard(Scorecard),
    /// It is secret, and this reader was not given it.
    Withheld,
}

#[derive(Debug)]
pub struct Scorecard {
    pub base: Decimal,
    /// One for each factor, in the same order.
    pub scales: Vec<Scale>,
}

/// How one factor is scored: the first cell that `of` matches gives the points.
#[derive(Debug)]
pub struct Scale {
    pub of: Rule,
    pub points: Vec<(Cell, Decimal)>,
}

/// What a person is told of a factor that cost them points.
#[derive(Debug)]
pub struct Factor {
    pub name: Name,
    pub code: Option<Name>,
    pub reason: Template,
}

impl std::ops::Deref for NamedValue {
    type Target = Field;

    fn deref(&self) -> &Field {
        &self.field
    }
}

impl NamedValue {
    /// The expressions of its formula; none if that is withheld.
    pub fn rules(&self) -> Vec<&Rule> {
        match &self.formula {
            Formula::Expr(rule) => vec![rule],
            Formula::Scorecard(card) => card.scales.iter().map(|scale| &scale.of).collect(),
            Formula::Withheld => Vec::new(),
        }
    }

    /// What its formula reads from the state, left to right.
    pub fn probes(&self) -> Vec<&Expr> {
        self.rules().into_iter().flat_map(|rule| rule.expr.probes()).collect()
    }

    /// The expressions that its factors' reasons insert.
    pub fn holes(&self) -> impl Iterator<Item = &Expr> {
        self.factors.iter().flat_map(|factor| factor.reason.holes())
    }

    /// Where one of its [`Self::rules`] stands in the file.
    pub(super) fn pointer_of(&self, rule: usize) -> String {
        match self.formula {
            Formula::Scorecard(_) => format!("{}/factors/{rule}/of", self.pointer),
            _ => format!("{}/is", self.pointer),
        }
    }
}

/// The positions of the values that an expression itself names, each once, in the order of the file.
pub fn values_named(expr: &Expr) -> Vec<usize> {
    let position = |path: &Path| if let Root::Value(position) = path.root { Some(position) } else { None };
    let mut named: Vec<usize> = expr.paths().filter_map(position).collect();
    sort_by_key(&mut named, |position| *position);
    named.dedup();
    named
}

impl Intent {
    pub fn value(&self, name: &str) -> Option<&NamedValue> {
        self.values.iter().find(|value| value.name == name)
    }

    /// An expression, and the formulas of all the values that it rests on, directly or not.
    pub fn with_formulas<'a>(&'a self, expr: &'a Expr) -> Vec<&'a Expr> {
        let mut exprs = vec![expr];
        let mut is_followed = vec![false; self.values.len()];
        let mut waiting = values_named(expr);
        while let Some(position) = waiting.pop() {
            if std::mem::replace(&mut is_followed[position], true) {
                continue;
            }
            for rule in self.values[position].rules() {
                waiting.extend(values_named(&rule.expr));
                exprs.push(&rule.expr);
            }
        }
        exprs
    }

    /// The parameter that an expression only copies, perhaps by way of values that only copy it.
    pub fn copied_param<'a>(&'a self, mut expr: &'a Expr) -> Option<usize> {
        loop {
            match expr.path().filter(|path| path.hops.is_empty())?.root {
                Root::Param(position) => return Some(position),
                Root::Variable(_) => return None,
                Root::Value(position) => match &self.values[position].formula {
                    Formula::Expr(rule) => expr = &rule.expr,
                    _ => return None,
                },
            }
        }
    }
}
