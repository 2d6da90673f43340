//! Random expressions, converted and decided, beside what FEEL's definition gives for them.

use serde_json::{Value as Json, json};

use crate::{Converted, literal, model};

/// Every input that matters to null, zero and order: `a`, `b`, `p` and `q`.
type Case = (Option<i64>, Option<i64>, Option<bool>, Option<bool>);

/// An expression, and its value in each case.
struct Sample<T> {
    feel: String,
    values: Vec<Option<T>>,
}

struct Maker {
    seed: u64,
    cases: Vec<Case>,
}

fn zip<A: Copy, B: Copy, T>(
    feel: String,
    (left, right): (&Sample<A>, &Sample<B>),
    operation: impl Fn(Option<A>, Option<B>) -> Option<T>,
) -> Sample<T> {
    Sample { feel, values: left.values.iter().zip(&right.values).map(|(a, b)| operation(*a, *b)).collect() }
}

/// `and` if `decisive` is false, and `or` if it is true (DMN 1.5, table 50).
fn logic(decisive: bool, a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(decisive) || b == Some(decisive) { Some(decisive) } else { a.and(b) }
}

impl Maker {
    fn below(&mut self, bound: u64) -> u64 {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) % bound
    }

    fn leaf<T>(&self, feel: &str, value: impl Fn(&Case) -> Option<T>) -> Sample<T> {
        Sample { feel: feel.into(), values: self.cases.iter().map(value).collect() }
    }

    fn choice<T: Copy>(&mut self, depth: u32, make: fn(&mut Self, u32) -> Sample<T>) -> Sample<T> {
        let (test, yes, no) = (self.truth(depth), make(self, depth), make(self, depth));
        let pick = |at: usize| if test.values[at] == Some(true) { yes.values[at] } else { no.values[at] };
        let feel = format!("(if {} then {} else {})", test.feel, yes.feel, no.feel);
        Sample { feel, values: (0..self.cases.len()).map(pick).collect() }
    }

    fn number(&mut self, depth: u32) -> Sample<i64> {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.below(9) {
                0..3 => self.leaf("a", |case| case.0),
                3..6 => self.leaf("b", |case| case.1),
                6 => self.leaf("null", |_| None),
                7 => self.leaf("0", |_| Some(0)),
                _ => self.leaf("-3", |_| Some(-3)),
            };
        };
        let (left, right) = (self.number(depth), self.number(depth));
        let (sides, l, r) = ((&left, &right), &left.feel, &right.feel);
        match self.below(6) {
            0 => zip(format!("({l} - {r} * 2)"), sides, |a, b| Some(a? - b? * 2)),
            1 => zip(format!("(-{l} ** 2 + {r})"), sides, |a, b| Some(a? * a? + b?)),
            2 => zip(format!("({l} * {r} / {r})"), sides, |a, b| (a? * b?).checked_div(b?)),
            3 => zip(format!("min({l}, {r})"), sides, |a, b| Some(a?.min(b?))),
            4 => left,
            _ => self.choice(depth, Self::number),
        }
    }

    fn truth(&mut self, depth: u32) -> Sample<bool> {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.below(7) {
                0..3 => self.leaf("p", |case| case.2),
                3..6 => self.leaf("q", |case| case.3),
                _ => self.leaf("null", |_| None),
            };
        };
        if self.below(3) == 0 {
            let (left, right) = (self.number(depth), self.number(depth));
            let (sides, l, r) = ((&left, &right), &left.feel, &right.feel);
            return match self.below(3) {
                0 => zip(format!("({l} < {r})"), sides, |a, b| Some(a? < b?)),
                1 => zip(format!("({l} = {r})"), sides, |a, b| Some(a == b)),
                _ => zip(format!("({l} in (2, > {r}))"), sides, |a, b| {
                    logic(true, Some(a == Some(2)), a.zip(b).map(|(a, b)| a > b))
                }),
            };
        }
        let (left, right) = (self.truth(depth), self.truth(depth));
        let (sides, l, r) = ((&left, &right), &left.feel, &right.feel);
        match self.below(5) {
            0 => zip(format!("({l} and {r})"), sides, |a, b| logic(false, a, b)),
            1 => {
                zip(format!("({l} or {r} and not({l}))"), sides, |a, b| logic(true, a, logic(false, b, a.map(|a| !a))))
            }
            2 => zip(format!("not({l} or {r})"), sides, |a, b| logic(true, a, b).map(|either| !either)),
            3 => zip(format!("({l} != {r})"), sides, |a, b| Some(a != b)),
            _ => self.choice(depth, Self::truth),
        }
    }
}

fn agrees<T: Into<Json>>(cases: &[Case], sample: Sample<T>) {
    println!("{}", sample.feel);
    let converted = Converted::new(model(&literal(&sample.feel), ""));
    for ((a, b, p, q), expected) in cases.iter().zip(sample.values) {
        converted.gives(&json!({"a": a, "b": b, "p": p, "q": q}), "Result", &expected.into());
    }
}

#[test]
fn a_converted_expression_never_gives_another_answer() {
    let numbers = [None, Some(0), Some(2)];
    let truths = [None, Some(false), Some(true)];
    let case = |n: usize| (numbers[n % 3], numbers[n / 3 % 3], truths[n / 9 % 3], truths[n / 27]);
    let cases: Vec<Case> = (0..81).map(case).collect();
    let mut maker = Maker { seed: 1, cases: cases.clone() };
    for round in 0..60 {
        agrees(&cases, maker.number(1 + round % 3));
        agrees(&cases, maker.truth(1 + round % 3));
    }
}
