//! FEEL's names and operators.

use lineage_proof::value::Value;
use lineage_rules::language::arithmetic;

use super::code::{Code, is_word};
use super::feel::{Argument, Expr, TESTED, Test};
use super::functions;
use super::term::{Kind, Term};
use super::translator::{Operand, Scope, Translator};
use super::xml::Dialect;
use super::{Refusal, Result};

pub fn find<'s, 'a>(scope: &'s Scope<'a>, name: &str) -> Option<&'s Operand<'a>> {
    scope.iter().rev().find(|(own, _)| own == name).map(|(_, operand)| operand)
}

fn zero() -> Code {
    Code::atom("0")
}

/// Null where `divisor` is zero.
pub fn unless_zero(quotient: Term, divisor: &Term) -> Term {
    match divisor.as_literal().and_then(Value::as_number) {
        Some(number) if number.is_zero() => Term::null(),
        Some(_) => quotient,
        None => quotient.provided(divisor.body.binary("!=", &zero())),
    }
}

/// Null where it would divide by zero. A computed exponent that is not whole is an error when the decision is made.
fn power(result: Term, base: &Term, exponent: &Term) -> Result<Term> {
    let [fixed_base, fixed_exponent] = [base, exponent].map(|term| term.as_literal().and_then(Value::as_number));
    Ok(match fixed_exponent {
        Some(number) if !number.is_integer() => return Err(Refusal::unsupported("an exponent that is not whole")),
        Some(number) if number.is_sign_negative() => unless_zero(result, base),
        Some(_) => result,
        None if fixed_base.is_some_and(|number| !number.is_zero()) => result,
        None => result.provided(Code::any([base.body.binary("!=", &zero()), exponent.body.binary(">=", &zero())])),
    })
}

impl<'a> Translator<'a> {
    pub fn expression(&mut self, expr: &Expr, scope: &Scope<'a>) -> Result<Operand<'a>> {
        self.nested(|this| match expr {
            Expr::Literal(value) => Ok(Term::literal(value.clone()).into()),
            Expr::Temporal(text) => functions::temporal(text),
            Expr::Name(name) => this.name(name, scope),
            Expr::Member(inner, field) => {
                let inner = this.expression(inner, scope)?;
                this.member(inner, field)
            }
            Expr::Negate(inner) => {
                let inner = this.expression(inner, scope)?;
                this.negate(inner)
            }
            Expr::Binary(operator, left, right) => {
                let left = this.expression(left, scope)?;
                let right = this.expression(right, scope)?;
                this.binary(operator, left, right).map(Operand::Term)
            }
            Expr::If(test, yes, no) => {
                let [test, yes, no] = [test, yes, no].map(|part| this.expression(part, scope));
                this.choice(test?, yes?, no?)
            }
            Expr::Passes(tested, tests) => this.membership(tested, tests, scope),
            Expr::Call(name, arguments) => this.called(name, arguments, scope),
            Expr::List(items) => {
                items.iter().map(|item| this.expression(item, scope)).collect::<Result<_>>().map(Operand::List)
            }
            Expr::Context(entries) => this.written_context(entries, scope),
        })
    }

    fn name(&self, name: &str, scope: &Scope<'a>) -> Result<Operand<'a>> {
        match find(scope, name) {
            Some(operand) => Ok(self.settled(operand.clone())),
            None if self.dialect != Dialect::Standard && is_word(name) => {
                Ok(self.settled(Operand::Untyped(name.to_owned())))
            }
            None => Err(Refusal::new(format!("`{name}` is not among the inputs and decisions that it requires"))),
        }
    }

    pub fn member(&mut self, operand: Operand<'a>, field: &str) -> Result<Operand<'a>> {
        let missing = |what: &dyn std::fmt::Display| Refusal::unsupported(format!("`.{field}` of {what}"));
        let term = match self.settled(operand) {
            Operand::Context(entries) => {
                return find(&entries, field).cloned().ok_or_else(|| missing(&"a context without that entry"));
            }
            Operand::Untyped(name) => return Ok(self.settled(Operand::Untyped(format!("{name}.{field}")))),
            other => self.term(other, None)?,
        };
        let term = self.guardable(term)?;
        let member = match (&term.kind, field) {
            (Kind::Null, _) => Term::null(),
            (Kind::Date, "year" | "month" | "day" | "weekday") => {
                Term::over(&[&term], Kind::Number, Code::call(field, [term.body.clone()]))
            }
            _ => term.field(field).ok_or_else(|| missing(&term.kind))?,
        };
        Ok(member.into())
    }

    fn negate(&mut self, operand: Operand<'a>) -> Result<Operand<'a>> {
        let term = self.operand(operand, &Kind::Number)?;
        let negated = match term.as_literal().and_then(Value::as_number) {
            Some(fixed) => Term::literal(Value::Number(arithmetic::negate(fixed))),
            None => Term::over(&[&term], Kind::Number, term.body.negated()),
        };
        Ok(negated.into())
    }

    pub fn choice(&mut self, test: Operand<'a>, yes: Operand<'a>, no: Operand<'a>) -> Result<Operand<'a>> {
        let test = self.typed(test, &Kind::Bool)?;
        let (_, [yes, no]) = self.pair(yes, no, None)?;
        Term::choice(&test, &yes, &no).map(Operand::Term)
    }

    fn membership(&mut self, tested: &Expr, tests: &[Test<Expr>], scope: &Scope<'a>) -> Result<Operand<'a>> {
        if find(scope, TESTED).is_some() && tests.iter().any(|test| matches!(test, Test::Condition(_))) {
            return Err(Refusal::unsupported("`?` in a test within a test"));
        }
        let tested = self.expression(tested, scope)?;
        let tests = self.resolve_each(tests, &tested, scope)?;
        self.passes_any(tested, &tests).map(Operand::Term)
    }

    fn called(&mut self, name: &str, arguments: &[Argument<Expr>], scope: &Scope<'a>) -> Result<Operand<'a>> {
        let mut given = Vec::new();
        for Argument { name, value } in arguments {
            given.push(Argument { name: name.clone(), value: self.expression(value, scope)? });
        }
        self.call(name, given, scope)
    }

    fn written_context(&mut self, entries: &[(String, Expr)], scope: &Scope<'a>) -> Result<Operand<'a>> {
        let mut inner = scope.clone();
        for (name, entry) in entries {
            let operand = self.expression(entry, &inner)?;
            inner.push((name.clone(), operand));
        }
        self.entries(inner.split_off(scope.len()))
    }

    fn pair(&mut self, left: Operand<'a>, right: Operand<'a>, wanted: Option<&Kind>) -> Result<(Kind, [Term; 2])> {
        let (kind, terms) = self.alike(vec![left, right], wanted)?;
        let mut terms = terms.into_iter();
        Ok((kind, [(); 2].map(|()| terms.next().unwrap_or_else(Term::null))))
    }

    pub fn binary(&mut self, operator: &str, left: Operand<'a>, right: Operand<'a>) -> Result<Term> {
        match (operator, left, right) {
            ("and", left, right) => Ok(Term::all(&self.pair(left, right, Some(&Kind::Bool))?.1)),
            ("or", left, right) => Ok(Term::any(&self.pair(left, right, Some(&Kind::Bool))?.1)),
            ("=" | "!=", left, right) => self.equality(operator, left, right),
            ("+" | "-", date, Operand::Period(period)) | ("+", Operand::Period(period), date) => {
                let date = self.operand(date, &Kind::Date)?;
                Ok(Term::over(&[&date], Kind::Date, date.body.binary(operator, &period)))
            }
            (_, left, right) => self.calculation(operator, left, right),
        }
    }

    /// Null is an ordinary value to `=`, in FEEL as here.
    fn equality(&mut self, operator: &str, left: Operand<'a>, right: Operand<'a>) -> Result<Term> {
        let sides = match (self.settled(left), self.settled(right)) {
            // A structure's fields are parameters each, so one that was left out looks like one of nulls.
            (Operand::Context(_), _) | (_, Operand::Context(_)) => {
                return Err(Refusal::unsupported("a comparison of a whole structure"));
            }
            (Operand::Untyped(name), Operand::Term(other)) | (Operand::Term(other), Operand::Untyped(name))
                if other.kind == Kind::Null =>
            {
                self.parameter(&name, None, true)?;
                [Code::name(&name), Code::null()]
            }
            (left, right) => self.pair(left, right, None)?.1.map(|side| side.code()),
        };
        Ok(Term::certain(Kind::Bool, sides[0].binary(operator, &sides[1])))
    }

    fn calculation(&mut self, operator: &str, left: Operand<'a>, right: Operand<'a>) -> Result<Term> {
        let is_ordering = matches!(operator, "<" | "<=" | ">" | ">=");
        let are_untyped =
            [&left, &right].iter().all(|side| matches!(self.settled((*side).clone()), Operand::Untyped(_)));
        let wanted = (are_untyped && matches!(operator, "-" | "*" | "/" | "**")).then_some(&Kind::Number);
        let (kind, [left, right]) = self.pair(left, right, wanted)?;
        let left = self.guardable(left)?;
        let right = self.guardable(right)?;
        let over = |kind, body| Term::over(&[&left, &right], kind, body);
        let plain = left.body.binary(operator, &right.body);
        match (&kind, operator) {
            (Kind::Null, _) => Ok(Term::null()),
            (Kind::Number | Kind::Text | Kind::Date, _) if is_ordering => Ok(over(Kind::Bool, plain)),
            (Kind::Text, "+") => Ok(over(Kind::Text, Code::call("concat", [left.body.clone(), right.body.clone()]))),
            (Kind::Number, "/") => Ok(unless_zero(over(Kind::Number, plain), &right)),
            (Kind::Number, "**") => power(over(Kind::Number, plain), &left, &right),
            (Kind::Number, _) => Ok(over(Kind::Number, plain)),
            _ => Err(Refusal::unsupported(format!("`{operator}` on {kind}"))),
        }
    }
}
