//! The types that operators, functions and tables take and give.

use std::sync::Arc;

use lineage_proof::value::{Name, Type, Value};

use super::check::Checked;
use super::functions::SECONDS_A_DAY;
use super::{Edition, Expr, Fold, Function, Node, Operator, Pattern, RuleError, Scope, suggest};
use crate::language::arithmetic;

impl Scope<'_> {
    pub(super) fn binary(
        &self,
        operator: Operator,
        left: &mut Expr,
        right: &mut Expr,
        nesting: usize,
    ) -> Checked<Type> {
        use Operator::*;
        self.check(left, nesting)?;
        if let (In | NotIn, Node::List(items)) = (operator, &mut right.node) {
            items.iter_mut().try_for_each(|item| self.check(item, nesting))?;
            // `in (row.assets)` is the list itself, in brackets.
            if let [only] = &items[..]
                && only.kind.item().is_some()
            {
                *right = only.clone();
                return self.membership(left, right);
            }
            self.unify(&mut std::iter::once(left).chain(items).collect::<Vec<_>>())?;
            right.kind = Type::List;
            return Ok(Type::Bool);
        }
        self.check(right, nesting)?;
        let (for_left, for_right, result) = match (operator, &left.kind, &right.kind) {
            (Or | And, ..) => (Type::Bool, Type::Bool, Type::Bool),
            (In | NotIn, ..) => return self.membership(left, right),
            (Equal | NotEqual, ..) => return self.unify(&mut [left, right]).map(|_| Type::Bool),
            (Less | AtMost | Greater | AtLeast, ..) => return self.ordered(&mut [left, right]).map(|_| Type::Bool),
            (Power, ..) => {
                refuse_fraction(right, 1, "an exponent must be a whole number")?;
                (Type::Number, Type::Number, Type::Number)
            }
            (Subtract, Type::Date, Type::Date | Type::Open) | (Subtract, Type::Open, Type::Date) => {
                (Type::Date, Type::Date, Type::Duration)
            }
            (Add | Subtract, Type::Date, _) | (Add | Subtract, Type::Open, Type::Period) => {
                (Type::Date, calendar_span(right)?, Type::Date)
            }
            (Add, Type::Duration | Type::Period, Type::Date) => (calendar_span(left)?, Type::Date, Type::Date),
            (Add | Subtract, Type::Time, Type::Period) | (Add, Type::Period, Type::Time) => {
                let error = RuleError::new(left.span.start, "months and years move a date, and this is a time");
                return Err(error.suggesting("use date(now), or a value of type date".to_owned()));
            }
            (Subtract, Type::Time, Type::Time | Type::Open) => (Type::Time, Type::Time, Type::Duration),
            (Add | Subtract, Type::Time, _) | (Add | Subtract, Type::Open, Type::Duration) => {
                (Type::Time, Type::Duration, Type::Time)
            }
            (Add, Type::Duration, Type::Time) => (Type::Duration, Type::Time, Type::Time),
            // Edition 2: a constant that YAML read as text stands for a date here.
            (Add | Subtract, Type::Text, Type::Duration | Type::Period) if matches!(left.node, Node::Constant(_)) => {
                (Type::Date, calendar_span(right)?, Type::Date)
            }
            (Add | Subtract, span @ (Type::Duration | Type::Period), _) => (span.clone(), span.clone(), span.clone()),
            (Divide, span @ (Type::Duration | Type::Period), other) if span == other => {
                (span.clone(), span.clone(), Type::Number)
            }
            (Multiply | Divide, span @ (Type::Duration | Type::Period), _) => {
                (span.clone(), Type::Number, span.clone())
            }
            (Multiply, _, span @ (Type::Duration | Type::Period)) => (Type::Number, span.clone(), span.clone()),
            _ => (Type::Number, Type::Number, Type::Number),
        };
        self.require(left, &for_left)?;
        self.require(right, &for_right).map(|()| result)
    }

    fn membership(&self, item: &mut Expr, list: &mut Expr) -> Checked<Type> {
        let is_moment = matches!(item.kind, Type::Date | Type::Time);
        if is_moment && matches!(list.node, Node::Constant(_)) {
            self.require(list, &Type::list_of(item.kind.clone()))?;
        }
        let kind = list.kind.item().cloned().unwrap_or(Type::Text);
        self.require(item, &kind)?;
        self.require(list, &Type::list_of(kind)).map(|()| Type::Bool)
    }

    /// Gives `values` one type that has an order, and returns it.
    fn ordered(&self, values: &mut [&mut Expr]) -> Checked<Type> {
        match self.unify(values)? {
            Type::Open => {
                values.iter_mut().try_for_each(|value| self.require(value, &Type::Number)).map(|()| Type::Number)
            }
            kind @ (Type::Number | Type::Time | Type::Date | Type::Duration | Type::Period | Type::Text) => Ok(kind),
            kind => {
                let at = values.first().map_or(0, |first| first.span.start);
                Err(RuleError::new(at, format!("{kind} values have no order")))
            }
        }
    }

    /// A call whose name the parser left open: a table, or else a function of edition 2. Its arguments are checked.
    pub(super) fn application(&self, name: &Name, mut arguments: Vec<Expr>, at: usize) -> Checked<(Node, Type)> {
        if let Some(table) = self.schema.tables().iter().find(|table| table.name == *name) {
            let needs: Vec<_> = table.inputs.iter().map(|input| input.kind.clone()).collect();
            self.arguments(name, &mut arguments, &needs, at).map_err(|error| {
                let inputs: Vec<_> = table.inputs.iter().map(|input| input.name.as_str()).collect();
                let advice = error.suggestion.clone().unwrap_or(format!("write {name}({})", inputs.join(", ")));
                error.suggesting(advice)
            })?;
            return Ok((Node::Table(table.clone(), arguments), table.kind()));
        }
        let Some(function) = Function::spelled(name) else {
            let functions = Function::ALL.iter().map(|function| function.spelling());
            let folds = Fold::ALL.iter().map(|fold| fold.spelling());
            let tables = self.schema.tables().iter().map(|table| table.name.as_str());
            let error = RuleError::new(at, format!("there is no function or table `{name}`"));
            return Err(error.suggesting(suggest(name, tables.chain(functions).chain(folds))));
        };
        match (function, &mut arguments[..]) {
            (Function::Date, [Expr { node: Node::Now, .. }]) => return Ok((Node::DecisionDate, Type::Date)),
            (Function::Date, [time @ Expr { kind: Type::Time, .. }]) => {
                let error = RuleError::new(time.span.start, "`date` takes no time but `now`");
                return Err(error.suggesting("store date(now) in a field of type date, and use that".to_owned()));
            }
            (Function::Date, [fixed]) if fixed.kind == Type::Date || fixed.fixed_value().is_some() => {
                self.require(fixed, &Type::Date)?;
                return Ok((fixed.node.clone(), Type::Date));
            }
            _ => {}
        }
        let kind = self.call(function, &mut arguments, at)?;
        match (function, &arguments[..]) {
            (Function::Matches, [_, pattern]) => Ok((Node::Matches(compiled(pattern)?, arguments), kind)),
            _ => Ok((Node::Call(function, arguments), kind)),
        }
    }

    pub(super) fn call(&self, function: Function, arguments: &mut [Expr], at: usize) -> Checked<Type> {
        use Function as F;
        let list = arguments.first().map(|first| first.kind.clone()).filter(|kind| kind.item().is_some());
        let many = arguments.len().max(1);
        let (needs, result) = match function {
            F::Round | F::RoundHalfUp | F::Mod => (vec![Type::Number; 2], Type::Number),
            F::Abs | F::Floor | F::Ceiling => (vec![Type::Number], Type::Number),
            F::Len => (vec![list.unwrap_or(Type::Text)], Type::Number),
            F::StartsWith | F::EndsWith | F::Matches => (vec![Type::Text; 2], Type::Bool),
            F::Contains => match (list, &mut *arguments) {
                (Some(_), [list, item]) => return self.membership(item, list),
                _ => (vec![Type::Text; 2], Type::Bool),
            },
            F::Concat => (vec![Type::Text; many], Type::Text),
            F::Lower | F::Upper | F::Trim => (vec![Type::Text], Type::Text),
            F::Date => (vec![Type::Text], Type::Date),
            F::YearsBetween | F::MonthsBetween | F::DaysBetween => (vec![Type::Date; 2], Type::Number),
            F::Year | F::Month | F::Day | F::Weekday => (vec![Type::Date], Type::Number),
            F::If => (vec![Type::Bool, Type::Open, Type::Open], Type::Open),
            F::Coalesce | F::Least | F::Greatest => (vec![Type::Open; many], Type::Open),
        };
        self.arguments(function.spelling(), arguments, &needs, at)?;
        let mut values: Vec<_> = arguments.iter_mut().skip(usize::from(function == F::If)).collect();
        match function {
            F::If | F::Coalesce => self.unify(&mut values),
            F::Least | F::Greatest => self.ordered(&mut values),
            _ => Ok(result),
        }
    }

    fn arguments(&self, name: &str, arguments: &mut [Expr], needs: &[Type], at: usize) -> Checked {
        if needs.len() != arguments.len() {
            let (needed, found) = (needs.len(), arguments.len());
            let values = if needed == 1 { "value" } else { "values" };
            return Err(RuleError::new(at, format!("`{name}` takes {needed} {values}, but has {found}")));
        }
        arguments.iter_mut().zip(needs).try_for_each(|(argument, kind)| self.require(argument, kind))
    }

    pub(super) fn is_edition_two(&self) -> bool {
        self.schema.edition() == Edition::Two
    }
}

/// The type that `span` must have, to move a date.
fn calendar_span(span: &Expr) -> Checked<Type> {
    match span.kind {
        Type::Period => refuse_fraction(span, 1, "a date moves by whole months").map(|()| Type::Period),
        Type::Number => {
            let error = RuleError::new(span.span.start, "expected a span of the calendar, found number");
            Err(error.suggesting("give it a unit: days, weeks, months or years, as in n * 1 month".to_owned()))
        }
        _ => refuse_fraction(span, SECONDS_A_DAY, "a date moves by whole days").map(|()| Type::Duration),
    }
}

/// Refuses a fixed number that is no multiple of `unit`. One that is computed is an error when it is evaluated.
fn refuse_fraction(expr: &Expr, unit: i64, message: &str) -> Checked {
    let inner = if let Node::Negate(inner) = &expr.node { inner } else { expr };
    match inner.fixed_value() {
        Some(Value::Number(n)) if arithmetic::modulo(*n, unit.into()).is_ok_and(|rest| !rest.is_zero()) => {
            Err(RuleError::new(expr.span.start, message))
        }
        _ => Ok(()),
    }
}

fn compiled(pattern: &Expr) -> Checked<Arc<Pattern>> {
    let at = pattern.span.start;
    let Some(Value::Text(source)) = pattern.fixed_value() else {
        let error = RuleError::new(at, "a pattern must be fixed text");
        return Err(error.suggesting("write it in single quotes, or name a constant".to_owned()));
    };
    Pattern::parse(source).map(Arc::new).map_err(|error| {
        // Within a literal, each quote before the place was written twice.
        let quotes = source[..error.offset].matches('\'').count();
        let is_literal = matches!(pattern.node, Node::Literal(_));
        let offset = if is_literal { at + 1 + error.offset + quotes } else { at };
        error.moved_to(offset)
    })
}
