//! Resolves names and checks types.

use std::cell::Cell;

use lineage_proof::value::{Name, Time, Type, Value};

use super::{Aggregate, Expr, Fold, Function, Hop, Node, Operator, Path, Root, Rule, RuleError, index, parse, suggest};

/// Each level of nesting may multiply the rows read.
const MAX_NESTED_AGGREGATES: usize = 2;

type Checked<T = ()> = Result<T, RuleError>;

/// The entities that an expression may name.
pub trait Schema {
    fn entity_names(&self) -> Vec<&str>;

    fn fields_of(&self, entity: &str) -> Vec<(&str, &Type)>;

    /// Reads a text literal that stands where a time is needed.
    fn time(&self, text: &str) -> Result<Time, String> {
        text.parse()
    }
}

/// The names in reach of an expression.
#[derive(Clone)]
pub struct Scope<'a> {
    pub schema: &'a dyn Schema,
    pub params: Vec<(Name, Type)>,
    /// Name and entity of each bound row.
    pub variables: Vec<(Name, Name)>,
    /// Whether `now` and `today` are known.
    pub timed: bool,
    /// How many aggregates have been numbered.
    pub aggregates: &'a Cell<usize>,
}

impl<'a> Scope<'a> {
    pub fn new(schema: &'a dyn Schema, aggregates: &'a Cell<usize>) -> Self {
        Self { schema, params: Vec::new(), variables: Vec::new(), timed: true, aggregates }
    }

    pub fn binding(&self, variable: &str, entity: &str) -> Self {
        let mut scope = self.clone();
        scope.variables.push((variable.into(), entity.into()));
        scope
    }

    /// Parses and checks `source`, whose value must suit `expected` if that is given.
    pub fn compile(&self, source: &str, expected: Option<&Type>) -> Checked<Rule> {
        let mut expr = parse(source)?;
        self.check(&mut expr, 0)?;
        if let Some(expected) = expected {
            self.require(&mut expr, expected)?;
        }
        Ok(Rule { source: source.to_owned(), expr })
    }

    /// Makes `expr` a value of type `kind`, or says why it is not one.
    fn require(&self, expr: &mut Expr, kind: &Type) -> Checked {
        match (&mut expr.node, &expr.kind, kind) {
            (_, found, _) if found == kind => {}
            (_, Type::Null, _) | (_, _, Type::Null | Type::Open | Type::Json) => {}
            (Node::Call(function @ (Function::If | Function::Coalesce), arguments), Type::Open, _) => {
                let mut values = arguments.iter_mut().skip(usize::from(*function == Function::If));
                values.try_for_each(|value| self.require(value, kind))?;
                expr.kind = kind.clone();
            }
            (_, Type::Open, _) => expr.kind = kind.clone(),
            (_, Type::Text, Type::Reference(_)) | (_, Type::Reference(_), Type::Text) => {}
            (Node::Literal(Value::Text(text)), _, Type::Time) => {
                let time = self.schema.time(text).map_err(|message| RuleError::new(expr.span.start, message))?;
                (expr.node, expr.kind) = (Node::Literal(Value::Time(time)), Type::Time);
            }
            (node, found, _) => {
                let suggestion = match (node, found, kind) {
                    (Node::Literal(Value::Text(text)), _, Type::Number | Type::Bool) => {
                        format!("write {text} without quotes")
                    }
                    (Node::Literal(_), Type::Number, Type::Text) => "put it in single quotes".into(),
                    (_, Type::Number, Type::Duration) => "give it a unit: days, hours or minutes".into(),
                    (_, _, Type::Bool) => "compare it with something".into(),
                    _ => format!("use a value of type {kind} here"),
                };
                let error = RuleError::new(expr.span.start, format!("expected {kind}, found {found}"));
                return Err(error.suggesting(suggestion));
            }
        }
        Ok(())
    }

    /// Gives `values` one type, and returns it.
    fn unify(&self, values: &mut [&mut Expr]) -> Checked<Type> {
        let firmness = |value: &Expr| match (&value.node, &value.kind) {
            (_, Type::Null) => 0,
            (_, Type::Open) => 1,
            (Node::Literal(_), _) => 2,
            (_, Type::Text | Type::Json) => 3,
            _ => 4,
        };
        let kind =
            values.iter().rev().max_by_key(|value| firmness(value)).map_or(Type::Null, |value| value.kind.clone());
        for value in values {
            if kind == Type::Json && !matches!(value.kind, Type::Json | Type::Null) {
                return Err(RuleError::new(value.span.start, format!("expected json, found {}", value.kind)));
            }
            self.require(value, &kind)?;
        }
        Ok(kind)
    }

    fn check(&self, expr: &mut Expr, nesting: usize) -> Checked {
        let at = expr.span.start;
        expr.kind = match &mut expr.node {
            Node::Literal(Value::Bool(_)) => Type::Bool,
            Node::Literal(Value::Text(_)) => Type::Text,
            Node::Name(names) => {
                let (node, kind) = self.resolve(names, at)?;
                expr.node = node;
                kind
            }
            Node::List(items) => {
                items.iter_mut().try_for_each(|item| self.check(item, nesting))?;
                items.iter_mut().try_for_each(|item| self.require(item, &Type::Text))?;
                Type::List
            }
            Node::Not(inner) => {
                self.check(inner, nesting)?;
                self.require(inner, &Type::Bool).map(|()| Type::Bool)?
            }
            Node::Negate(inner) => {
                self.check(inner, nesting)?;
                let kind = if inner.kind == Type::Duration { Type::Duration } else { Type::Number };
                self.require(inner, &kind).map(|()| kind)?
            }
            Node::Binary(operator, left, right) => self.binary(*operator, left, right, nesting)?,
            Node::Call(function, arguments) => {
                arguments.iter_mut().try_for_each(|argument| self.check(argument, nesting))?;
                self.call(*function, arguments, at)?
            }
            Node::Aggregate(aggregate) => self.aggregate(aggregate, nesting, at)?,
            _ => return Ok(()),
        };
        Ok(())
    }

    fn resolve(&self, names: &[Name], at: usize) -> Checked<(Node, Type)> {
        let Some((first, fields)) = names.split_first() else { return Err(RuleError::new(at, "expected a name")) };
        let (root, mut kind) = if let Some(depth) = self.variables.iter().rposition(|(name, _)| name == first) {
            (Root::Variable(depth), Type::Reference(self.variables[depth].1.clone()))
        } else if let Some(position) = self.params.iter().position(|(name, _)| name == first) {
            (Root::Param(position), self.params[position].1.clone())
        } else {
            return self.built_in(names, at);
        };
        let (mut hops, mut offset, mut is_id) = (Vec::new(), at + first.len() + 1, false);
        for field in fields {
            let Some(entity) = kind.entity().cloned().filter(|_| !is_id) else {
                return Err(RuleError::new(offset, format!("a {kind} value has no field `{field}`")));
            };
            let known = self.schema.fields_of(&entity);
            if let Some((_, found)) = known.iter().find(|(name, _)| name == field) {
                kind = (*found).clone();
                hops.push(Hop { entity, field: field.clone() });
            } else if field == "id" {
                (kind, is_id) = (Type::Text, true);
            } else {
                let error = RuleError::new(offset, format!("{entity} has no field `{field}`"));
                return Err(error.suggesting(suggest(field, known.iter().map(|(name, _)| *name).chain(["id"]))));
            }
            offset += field.len() + 1;
        }
        Ok((Node::Path(Path { root, hops }), kind))
    }

    fn built_in(&self, names: &[Name], at: usize) -> Checked<(Node, Type)> {
        let dotted = names.join(".");
        match dotted.to_ascii_lowercase().as_str() {
            "me.id" => Ok((Node::MeId, Type::Text)),
            "me.role" => Ok((Node::MeRole, Type::Text)),
            "now" if self.timed => Ok((Node::Now, Type::Time)),
            "today" if self.timed => Ok((Node::Today, Type::Time)),
            "now" | "today" => Err(RuleError::new(at, "who sees a row cannot depend on the time")),
            _ => {
                let typed = if names[0] == "me" { &dotted } else { names[0].as_str() };
                let bound = self.variables.iter().map(|(name, _)| name.as_str());
                let known = bound.chain(self.params.iter().map(|(name, _)| name.as_str()));
                let nearest = suggest(typed, known.chain(["me.id", "me.role", "now", "today"]));
                let suggestion = nearest.map(|nearest| match names.len() {
                    1 if nearest.starts_with("use") => {
                        format!("write text as '{typed}' (in YAML, \"'{typed}'\"), or {nearest}")
                    }
                    _ => nearest,
                });
                Err(RuleError::new(at, format!("the name `{typed}` is not known here")).suggesting(suggestion))
            }
        }
    }

    fn binary(&self, operator: Operator, left: &mut Expr, right: &mut Expr, nesting: usize) -> Checked<Type> {
        use Operator::*;
        self.check(left, nesting)?;
        if let (In | NotIn, Node::List(items)) = (operator, &mut right.node) {
            items.iter_mut().try_for_each(|item| self.check(item, nesting))?;
            // `in (row.assets)` is the list itself, in brackets.
            if let [only] = &items[..]
                && only.kind == Type::List
            {
                *right = only.clone();
                return self.require(left, &Type::Text).map(|()| Type::Bool);
            }
            self.unify(&mut std::iter::once(left).chain(items).collect::<Vec<_>>())?;
            right.kind = Type::List;
            return Ok(Type::Bool);
        }
        self.check(right, nesting)?;
        let (for_left, for_right, result) = match (operator, &left.kind, &right.kind) {
            (Or | And, ..) => (Type::Bool, Type::Bool, Type::Bool),
            (In | NotIn, ..) => (Type::Text, Type::List, Type::Bool),
            (Equal | NotEqual, ..) => return self.unify(&mut [left, right]).map(|_| Type::Bool),
            (Less | AtMost | Greater | AtLeast, ..) => match self.unify(&mut [left, right])? {
                Type::Open => (Type::Number, Type::Number, Type::Bool),
                Type::Number | Type::Time | Type::Duration | Type::Text => return Ok(Type::Bool),
                kind => return Err(RuleError::new(left.span.start, format!("{kind} values have no order"))),
            },
            (Subtract, Type::Time, Type::Time | Type::Open) => (Type::Time, Type::Time, Type::Duration),
            (Add | Subtract, Type::Time, _) | (Add | Subtract, Type::Open, Type::Duration) => {
                (Type::Time, Type::Duration, Type::Time)
            }
            (Add, Type::Duration, Type::Time) => (Type::Duration, Type::Time, Type::Time),
            (Add | Subtract, Type::Duration, _) => (Type::Duration, Type::Duration, Type::Duration),
            (Divide, Type::Duration, Type::Duration) => (Type::Duration, Type::Duration, Type::Number),
            (Multiply | Divide, Type::Duration, _) => (Type::Duration, Type::Number, Type::Duration),
            (Multiply, _, Type::Duration) => (Type::Number, Type::Duration, Type::Duration),
            _ => (Type::Number, Type::Number, Type::Number),
        };
        self.require(left, &for_left)?;
        self.require(right, &for_right).map(|()| result)
    }

    fn call(&self, function: Function, arguments: &mut [Expr], at: usize) -> Checked<Type> {
        let sequence = || arguments.first().map(|first| first.kind.clone()).filter(|kind| *kind == Type::List);
        let (needs, result) = match function {
            Function::Round => (vec![Type::Number; 2], Type::Number),
            Function::Abs => (vec![Type::Number], Type::Number),
            Function::Len => (vec![sequence().unwrap_or(Type::Text)], Type::Number),
            Function::StartsWith => (vec![Type::Text; 2], Type::Bool),
            Function::Contains => (vec![sequence().unwrap_or(Type::Text), Type::Text], Type::Bool),
            Function::Concat => (vec![Type::Text; arguments.len().max(1)], Type::Text),
            Function::If => (vec![Type::Bool, Type::Open, Type::Open], Type::Open),
            Function::Coalesce => (vec![Type::Open; arguments.len().max(1)], Type::Open),
        };
        if needs.len() != arguments.len() {
            let (name, needed, found) = (function.spelling(), needs.len(), arguments.len());
            return Err(RuleError::new(at, format!("`{name}` takes {needed} values, but has {found}")));
        }
        arguments.iter_mut().zip(&needs).try_for_each(|(argument, kind)| self.require(argument, kind))?;
        if result != Type::Open {
            return Ok(result);
        }
        self.unify(&mut arguments.iter_mut().skip(usize::from(function == Function::If)).collect::<Vec<_>>())
    }

    fn aggregate(&self, aggregate: &mut Aggregate, nesting: usize, at: usize) -> Checked<Type> {
        if nesting == MAX_NESTED_AGGREGATES {
            return Err(RuleError::new(
                at,
                format!("aggregates nest deeper than the limit of {MAX_NESTED_AGGREGATES}"),
            ));
        }
        let (entity, entities) = (&aggregate.entity, self.schema.entity_names());
        if !entities.contains(&entity.as_str()) {
            let error = RuleError::new(aggregate.term.span.end, format!("there is no entity `{entity}`"));
            return Err(error.suggesting(suggest(entity, entities)));
        }
        let inner = self.binding(&aggregate.variable, entity);
        aggregate.depth = self.variables.len();
        aggregate.number = self.aggregates.replace(self.aggregates.get() + 1);
        inner.check(&mut aggregate.term, nesting + 1)?;
        if let Some(filter) = &mut aggregate.filter {
            inner.check(filter, nesting + 1)?;
            inner.require(filter, &Type::Bool)?;
            aggregate.lookup = index::Plan::of(&aggregate.entity, filter, aggregate.depth);
        }
        match (aggregate.fold, &aggregate.term.kind) {
            (Fold::Count, _) => Ok(Type::Number),
            (Fold::Exists, _) => Ok(Type::Bool),
            (_, Type::Duration) | (Fold::Min | Fold::Max, Type::Time | Type::Text) => Ok(aggregate.term.kind.clone()),
            _ => inner.require(&mut aggregate.term, &Type::Number).map(|()| Type::Number),
        }
    }
}
