//! An intent's expressions in words, with no decision at hand and so with no values.

use lineage_rules::domain::{Domain, Intent};
use lineage_rules::language::Expr;

use super::rule::Teller;
use crate::document::Explainer;
use crate::words::Words;

pub struct General<'a> {
    blank: Explainer<'a>,
    words: Words,
}

impl<'a> General<'a> {
    pub fn new(domain: &'a Domain, intent: &'a Intent, words: Words) -> Self {
        Self { blank: Explainer::blank(domain, intent), words }
    }

    fn teller(&self) -> Teller<'_> {
        Teller::new(&self.blank, 0, self.words).stating()
    }

    /// What is so when `expr` is true.
    pub fn clause(&self, expr: &Expr) -> String {
        self.teller().statement(expr, true)
    }

    pub fn phrase(&self, expr: &Expr) -> String {
        self.teller().noun(expr)
    }

    pub fn unit(&self, expr: &Expr) -> Option<String> {
        self.teller().unit(expr).map(str::to_owned)
    }
}
