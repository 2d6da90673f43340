//! Unary tests: what a table's cell, `in` and a list of allowed values hold.

use std::cmp::Ordering;

use lineage_proof::value::Value;

use super::code::Code;
use super::feel::{Expr, TESTED, Test, Tests};
use super::term::{Kind, Term};
use super::translator::{Operand, Scope, Translator};
use super::{Refusal, Result};

fn fixed<'o>(operand: &'o Operand) -> Option<&'o Value> {
    if let Operand::Term(term) = operand { term.as_literal() } else { None }
}

fn compares(value: &Value, operator: &str, other: &Operand) -> Option<bool> {
    let order = match (value, fixed(other)?) {
        (Value::Number(a), Value::Number(b)) => a.cmp(b),
        (Value::Date(a), Value::Date(b)) => a.cmp(b),
        _ => return None,
    };
    Some(match order {
        Ordering::Less => matches!(operator, "<" | "<=" | "!="),
        Ordering::Equal => matches!(operator, "=" | "<=" | ">="),
        Ordering::Greater => matches!(operator, ">" | ">=" | "!="),
    })
}

/// A literal as a table's cell spells it, if it is of the column's kind.
fn spelled(operand: &Operand, kind: &Kind) -> Option<String> {
    match (fixed(operand)?, kind) {
        (Value::Date(day), Kind::Date) => Some(day.to_string()),
        (value @ Value::Null, _)
        | (value @ Value::Number(_), Kind::Number)
        | (value @ Value::Text(_), Kind::Text)
        | (value @ Value::Bool(_), Kind::Bool) => Some(Code::literal(value).text),
        _ => None,
    }
}

impl Test<Operand<'_>> {
    pub fn literal(&self) -> Option<&Value> {
        if let Self::Value(operand) = self { fixed(operand) } else { None }
    }

    fn cell(&self, kind: &Kind) -> Option<String> {
        let is_ordered = matches!(kind, Kind::Number | Kind::Date);
        let bound = |operand| spelled(operand, kind).filter(|text| is_ordered && text != "null");
        match self {
            Self::Value(operand) | Self::Compare("=", operand) => spelled(operand, kind),
            Self::Compare("!=", _) | Self::Condition(_) => None,
            Self::Compare(operator, operand) => Some(format!("{operator} {}", bound(operand)?)),
            Self::Range((from, low), (to, high)) => {
                let open = if *from == ">=" { '[' } else { '(' };
                let close = if *to == "<=" { ']' } else { ')' };
                Some(format!("{open}{}..{}{close}", bound(low)?, bound(high)?))
            }
        }
    }
}

impl<'a> Tests<Operand<'a>> {
    /// Whether a value that is not null passes, if that is known without deciding.
    pub fn verdict(&self, value: &Value) -> Option<bool> {
        let mut passes = false;
        for test in &self.any {
            passes |= match test {
                Test::Value(other) => value == fixed(other)?,
                Test::Compare(operator, other) => compares(value, operator, other)?,
                Test::Range((from, low), (to, high)) => compares(value, from, low)? && compares(value, to, high)?,
                Test::Condition(_) => return None,
            };
        }
        Some(passes != self.negated)
    }

    /// The cell of a column of `kind` that matches the same values, if there is one.
    pub fn cell(&self, kind: &Kind) -> Option<String> {
        let cells = self.any.iter().map(|test| test.cell(kind)).collect::<Option<Vec<_>>>()?;
        let list = cells.join(", ");
        // In FEEL `null = "a"` is false, so its negation holds. `null < 1` is null, and so is its negation.
        let are_equalities = self.any.iter().all(|test| matches!(test, Test::Value(_) | Test::Compare("=", _)));
        let matches_null = are_equalities && cells.iter().all(|cell| cell != "null");
        Some(match self.negated {
            false => list,
            true if matches_null => format!("null, not({list})"),
            true => format!("not({list})"),
        })
    }
}

/// The kind of value that the tests suggest for an input without a declared type.
pub fn suggested<'t>(tests: impl IntoIterator<Item = &'t Test<Operand<'t>>>) -> Option<Kind> {
    tests.into_iter().find_map(|test| match test {
        Test::Value(Operand::Term(term))
        | Test::Compare(_, Operand::Term(term))
        | Test::Range((_, Operand::Term(term)), _) => Some(term.kind.clone()).filter(|kind| *kind != Kind::Null),
        _ => None,
    })
}

impl<'a> Translator<'a> {
    pub fn resolve(
        &mut self,
        tests: &Tests<Expr>,
        tested: &Operand<'a>,
        scope: &Scope<'a>,
    ) -> Result<Tests<Operand<'a>>> {
        Ok(Tests { negated: tests.negated, any: self.resolve_each(&tests.any, tested, scope)? })
    }

    /// Translates what the tests compare with. A list that is written out becomes a test for each item.
    pub fn resolve_each(
        &mut self,
        tests: &[Test<Expr>],
        tested: &Operand<'a>,
        scope: &Scope<'a>,
    ) -> Result<Vec<Test<Operand<'a>>>> {
        let mut resolved = Vec::new();
        for test in tests {
            match test {
                Test::Value(expr) => match self.expression(expr, scope)? {
                    Operand::List(items) if !items.is_empty() => resolved.extend(items.into_iter().map(Test::Value)),
                    // One engine takes this for a condition, and another for a value to compare with.
                    Operand::Term(term) if term.kind == Kind::Bool && !term.is_short() => {
                        return Err(Refusal::unsupported("a condition that does not name the tested value as `?`"));
                    }
                    operand => resolved.push(Test::Value(operand)),
                },
                Test::Compare(operator, expr) => resolved.push(Test::Compare(operator, self.expression(expr, scope)?)),
                Test::Range((from, low), (to, high)) => {
                    let low = self.expression(low, scope)?;
                    resolved.push(Test::Range((from, low), (to, self.expression(high, scope)?)));
                }
                Test::Condition(expr) => {
                    let inner = [scope.clone(), vec![(TESTED.to_owned(), tested.clone())]].concat();
                    resolved.push(Test::Condition(self.expression(expr, &inner)?));
                }
            }
        }
        Ok(resolved)
    }

    pub fn passes(&mut self, tested: Operand<'a>, tests: &Tests<Operand<'a>>) -> Result<Term> {
        let passes = self.passes_any(tested, &tests.any)?;
        Ok(if tests.negated { passes.inverted() } else { passes })
    }

    pub fn passes_any(&mut self, tested: Operand<'a>, tests: &[Test<Operand<'a>>]) -> Result<Term> {
        let tested = self.term(tested, suggested(tests).as_ref())?;
        let tested = self.guardable(tested)?;
        let is_choice = |test: &&Test<Operand>| test.literal().is_some_and(|value| !value.is_null());
        let choices: Vec<Term> =
            tests.iter().filter(is_choice).filter_map(Test::literal).cloned().map(Term::literal).collect();
        let mut results = Vec::new();
        if !choices.is_empty() {
            let (kind, _) = self.alike(choices.iter().cloned().map(Operand::Term).collect(), None)?;
            let list = Term::certain(Kind::List(kind.into()), Code::list(choices.iter().map(Term::code)));
            results.push(among(&tested, &list)?);
        }
        for test in tests.iter().filter(|test| !is_choice(test)) {
            let mut compare =
                |operator: &str, other: &Operand<'a>| self.binary(operator, tested.clone().into(), other.clone());
            results.push(match test {
                Test::Value(Operand::Term(list)) if matches!(list.kind, Kind::List(_)) => among(&tested, list)?,
                Test::Value(other) => compare("=", other)?,
                Test::Compare(operator, other) => compare(operator, other)?,
                Test::Range((from, low), (to, high)) => within(&tested, [compare(from, low)?, compare(to, high)?]),
                Test::Condition(condition) => self.typed(condition.clone(), &Kind::Bool)?,
            });
        }
        Ok(if results.len() == 1 { results.remove(0) } else { Term::any(&results) })
    }
}

/// A range with an end that is null gives null, even where its other end rules the value out.
fn within(tested: &Term, [from, to]: [Term; 2]) -> Term {
    Term::over(&[tested, &from, &to], Kind::Bool, Code::all([from.body.clone(), to.body.clone()]))
}

/// Null is in no list here. A list that is null is a value like any other, which only null equals.
fn among(tested: &Term, list: &Term) -> Result<Term> {
    if matches!(tested.kind, Kind::List(_)) {
        return Err(Refusal::unsupported("a test of a list against a value or a list"));
    }
    list.kind.with(&Kind::List(tested.kind.clone().into()))?;
    let found = Term::over(&[tested, list], Kind::Bool, tested.body.binary("in", &list.body));
    let both_null = list.may_be_null().then(|| Code::all([tested.is_absent(), list.is_absent()]));
    Ok(Term::certain(Kind::Bool, Code::any([found.is(true)].into_iter().chain(both_null))))
}
