//! The shares of a group's rows, added up so that any one can be taken out again.
//!
//! A scan adds terms in the order of their rows, and rounds each result to 28 digits. That order cannot be followed
//! here, so a sum is given only while no order could have rounded it.

use lineage_proof::record::bytes::{Cursor, Malformed, put_number};
use lineage_proof::value::{Decimal, number};

/// What one row comes to in an aggregate that it may match.
#[derive(Clone, Copy, Debug)]
pub enum Share {
    /// It matches. In a count, the term is 0.
    Term(Decimal),
    /// Its `where` met an erased value.
    ErasedTest,
    /// It matches, and its term met an erased value.
    ErasedTerm,
    /// Any other error. Which error a scan gives depends on the order of the rows.
    Error,
}

impl Share {
    pub fn is_term(self) -> bool {
        matches!(self, Self::Term(_))
    }
}

/// It depends only on which shares it holds, and not on how it came by them, so it keeps no trace of an erased one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subtotal {
    pub erased_tests: u64,
    pub erased_terms: u64,
    pub errors: u64,
    /// Ascending by places, since a sum has as many as the term with the most.
    terms: Vec<Terms>,
}

/// The terms with one number of decimal places. A mantissa is below 2^94, so 2^34 of them fit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Terms {
    places: u32,
    count: u64,
    positive: u128,
    negative: u128,
}

impl Subtotal {
    /// For comparing shares. Unlike a decimal, it tells 1.0 from 1.00.
    pub fn of(share: Share) -> Self {
        let mut subtotal = Self::default();
        subtotal.add(share);
        subtotal
    }

    pub fn add(&mut self, share: Share) {
        self.change(share, 1);
    }

    pub fn remove(&mut self, share: Share) {
        self.change(share, -1);
    }

    /// It saturates, so that a damaged store gives a wrong total, which `verify` finds, and no panic.
    fn change(&mut self, share: Share, by: i64) {
        let count = match share {
            Share::ErasedTest => &mut self.erased_tests,
            Share::ErasedTerm => &mut self.erased_terms,
            Share::Error => &mut self.errors,
            Share::Term(term) => {
                let terms = self.with_places(term.scale());
                let side = if term.mantissa() < 0 { &mut terms.negative } else { &mut terms.positive };
                *side = side.saturating_add_signed(term.mantissa().abs() * i128::from(by));
                &mut terms.count
            }
        };
        *count = count.saturating_add_signed(by);
        self.terms.retain(|terms| terms.count > 0);
    }

    fn with_places(&mut self, places: u32) -> &mut Terms {
        let at = self.terms.partition_point(|terms| terms.places < places);
        if self.terms.get(at).is_none_or(|terms| terms.places != places) {
            self.terms.insert(at, Terms { places, ..Terms::default() });
        }
        &mut self.terms[at]
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// How many shares are terms.
    pub fn count(&self) -> u64 {
        self.terms.iter().fold(0, |count, terms| count.saturating_add(terms.count))
    }

    /// `None` if the positive terms alone, or the negative ones, pass 28 digits. Otherwise every partial sum lies
    /// between the two, and is exact.
    pub fn sum(&self) -> Option<Decimal> {
        let places = self.terms.last().map_or(0, |terms| terms.places);
        let side = |of: fn(&Terms) -> u128| {
            let mantissa = self.terms.iter().try_fold(0u128, |sum, terms| {
                let shift = 10u128.checked_pow(places.checked_sub(terms.places)?)?;
                sum.checked_add(of(terms).checked_mul(shift)?)
            })?;
            number::from_parts(mantissa.try_into().ok()?, places)
        };
        let positive = side(|terms| terms.positive)?;
        let negative = side(|terms| terms.negative)?;
        number::from_parts(positive.mantissa() - negative.mantissa(), places)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for count in [self.erased_tests, self.erased_terms, self.errors] {
            put_number(&mut out, count);
        }
        for terms in &self.terms {
            for number in [terms.places.into(), terms.count.into(), terms.positive, terms.negative] {
                put_number(&mut out, number);
            }
        }
        out
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Malformed> {
        let mut rest = Cursor(bytes);
        let mut subtotal =
            Self { erased_tests: rest.number()?, erased_terms: rest.number()?, errors: rest.number()?, terms: vec![] };
        while !rest.is_empty() {
            subtotal.terms.push(Terms {
                places: rest.number()?,
                count: rest.number()?,
                positive: rest.number()?,
                negative: rest.number()?,
            });
        }
        Ok(subtotal)
    }
}
