//! Words for people, in one language or several.

use lineage_proof::value::Name;
use serde::{Serialize, Serializer};

use crate::language::{Expr, Rule};

/// By language tag. Words given without one have an empty tag.
#[derive(Clone, Debug)]
pub struct Localised<T>(pub Vec<(Name, T)>);

pub type Text = Localised<String>;

/// A text that may hold `{expression}`.
pub type Template = Localised<Vec<Piece>>;

#[derive(Clone, Debug)]
pub enum Piece {
    Words(String),
    Hole(Rule),
}

impl<T> Default for Localised<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Localised<T> {
    /// In the first of `languages` that is given, else in English, else in the first one written.
    ///
    /// They are tags with commas between. `pt-BR` takes `pt-BR`, else `pt`, else any other `pt-…`.
    pub fn get(&self, languages: &str) -> Option<&T> {
        fn primary(tag: &str) -> &str {
            tag.split('-').next().unwrap_or(tag)
        }
        let tagged = |wanted: &str| self.0.iter().find(|(tag, _)| tag.eq_ignore_ascii_case(wanted));
        let kindred = |wanted: &str| self.0.iter().find(|(tag, _)| primary(tag).eq_ignore_ascii_case(primary(wanted)));
        let nearest = |wanted: &str| tagged(wanted).or_else(|| tagged(primary(wanted))).or_else(|| kindred(wanted));
        languages.split(',').chain(["en"]).find_map(nearest).or(self.0.first()).map(|(_, words)| words)
    }
}

impl Template {
    /// The expressions in it, in every language.
    pub fn holes(&self) -> impl Iterator<Item = &Expr> {
        self.0.iter().flat_map(|(_, pieces)| pieces).filter_map(|piece| match piece {
            Piece::Hole(rule) => Some(&rule.expr),
            Piece::Words(_) => None,
        })
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get("en").serialize(serializer)
    }
}
