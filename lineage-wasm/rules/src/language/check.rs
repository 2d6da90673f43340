//! Resolves names and checks types.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use lineage_proof::value::{Name, Time, Type, Value};

use super::{
    Aggregate, Constant, Edition, Expr, Fold, Function, Hop, Node, Path, Root, Rule, RuleError, Table, index, parse,
    suggest,
};

/// Each level of nesting may multiply the rows read.
const MAX_NESTED_AGGREGATES: usize = 2;
/// Lists and records within each other. A record's bytes allow 8 levels, and a part takes some of those.
const MAX_NESTED_VALUES: usize = 4;
const MAX_NESTED_MEMBERS: usize = 1_000;
/// Without backticks, these never mean a parameter or a named value.
const BUILT_IN: [&str; 3] = ["me", "now", "today"];

pub(super) type Checked<T = ()> = Result<T, RuleError>;

/// The entities, constants and tables that an expression may name.
pub trait Schema {
    fn entity_names(&self) -> Vec<&str>;

    fn fields_of(&self, entity: &str) -> Vec<(&str, &Type)>;

    /// Reads a text literal that stands where a time is needed.
    fn time(&self, text: &str) -> Result<Time, String> {
        text.parse()
    }

    fn edition(&self) -> Edition {
        Edition::One
    }

    fn constants(&self) -> &[Arc<Constant>] {
        &[]
    }

    fn tables(&self) -> &[Arc<Table>] {
        &[]
    }
}

/// The names in reach of an expression.
#[derive(Clone)]
pub struct Scope<'a> {
    pub schema: &'a dyn Schema,
    pub params: Vec<(Name, Type)>,
    /// The intent's named values so far.
    pub values: Vec<(Name, Type)>,
    /// Name and entity of each bound row.
    pub variables: Vec<(Name, Name)>,
    /// Whether `now` and `today` are known.
    pub timed: bool,
    /// How many aggregates have been numbered.
    pub aggregates: &'a Cell<usize>,
}

impl<'a> Scope<'a> {
    pub fn new(schema: &'a dyn Schema, aggregates: &'a Cell<usize>) -> Self {
        Self { schema, params: Vec::new(), values: Vec::new(), variables: Vec::new(), timed: true, aggregates }
    }

    pub fn binding(&self, variable: &str, entity: &str) -> Self {
        let mut scope = self.clone();
        scope.variables.push((variable.into(), entity.into()));
        scope
    }

    /// Parses and checks `source`, whose value must suit `expected` if that is given.
    pub fn compile(&self, source: &str, expected: Option<&Type>) -> Checked<Rule> {
        let mut expr = parse(source, self.schema.edition())?;
        self.check(&mut expr, 0)?;
        if let Some(expected) = expected {
            self.require(&mut expr, expected)?;
        }
        Ok(Rule { source: source.to_owned(), expr })
    }

    /// Makes `expr` a value of type `kind`, or says why it is not one.
    pub(super) fn require(&self, expr: &mut Expr, kind: &Type) -> Checked {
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
            (Node::Literal(Value::Text(text)), _, Type::Date) => {
                let day = text.parse().map_err(|message: String| RuleError::new(expr.span.start, message))?;
                (expr.node, expr.kind) = (Node::Literal(Value::Date(day)), Type::Date);
            }
            (Node::Constant(constant), _, _) if let Some(value) = self.moments(&constant.value, kind) => {
                let name = constant.name.clone();
                let value = value.map_err(|message| RuleError::new(expr.span.start, format!("`{name}`: {message}")))?;
                *constant = Constant { name, value, kind: kind.clone() }.into();
                expr.kind = kind.clone();
            }
            (_, found, _) if joined(found, kind).as_ref() == Some(kind) => {}
            (node, found, _) => {
                let suggestion = match (node, found, kind) {
                    (Node::Now | Node::Today, _, Type::Date) => "write date(now)".into(),
                    (Node::Literal(Value::Date(day)), _, Type::Time) => format!("write '{day}T00:00:00Z'"),
                    (_, Type::Date, Type::Time) | (_, Type::Time, Type::Date) => {
                        "a date has no zone, so it goes with other dates, such as date(now)".into()
                    }
                    (_, Type::Period, Type::Duration) | (_, Type::Duration, Type::Period) => {
                        "months differ in length, so add each span to a date by itself".into()
                    }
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

    /// YAML reads a date or a time as text. This reads a constant's texts again, if `kind` calls for that.
    fn moments(&self, value: &Value, kind: &Type) -> Option<Result<Value, String>> {
        match (value, kind) {
            (Value::Text(text), Type::Date) => Some(text.parse().map(Value::Date)),
            (Value::Text(text), Type::Time) => Some(self.schema.time(text).map(Value::Time)),
            (Value::List(items), Type::ListOf(kind)) => {
                let items: Option<Result<_, _>> = items.iter().map(|item| self.moments(item, kind)).collect();
                items.map(|items| items.map(Value::List))
            }
            _ => None,
        }
    }

    /// Gives `values` one type, and returns it.
    pub(super) fn unify(&self, values: &mut [&mut Expr]) -> Checked<Type> {
        let firmness = |value: &Expr| match (&value.node, &value.kind) {
            (_, Type::Null) => 0,
            (_, Type::Open) => 1,
            (Node::Literal(_) | Node::Constant(_), Type::Date) => 3,
            (Node::Literal(_) | Node::Constant(_), _) => 2,
            (_, Type::Text | Type::Json) => 3,
            _ => 4,
        };
        let firmest =
            values.iter().rev().max_by_key(|value| firmness(value)).map_or(Type::Null, |value| value.kind.clone());
        let kind = values.iter().fold(firmest, |kind, value| joined(&kind, &value.kind).unwrap_or(kind));
        for value in values {
            if kind == Type::Json && !matches!(value.kind, Type::Json | Type::Null) {
                return Err(RuleError::new(value.span.start, format!("expected json, found {}", value.kind)));
            }
            self.require(value, &kind)?;
        }
        Ok(kind)
    }

    pub(super) fn check(&self, expr: &mut Expr, nesting: usize) -> Checked {
        let at = expr.span.start;
        expr.kind = match &mut expr.node {
            Node::Literal(Value::Bool(_)) => Type::Bool,
            Node::Literal(Value::Text(_)) => Type::Text,
            Node::Literal(Value::Date(_)) => Type::Date,
            Node::Name { parts, is_quoted } => {
                let (node, kind) = self.resolve(parts, *is_quoted, &expr.span)?;
                expr.node = node;
                kind
            }
            Node::Apply(name, arguments) => {
                arguments.iter_mut().try_for_each(|argument| self.check(argument, nesting))?;
                let (node, kind) = self.application(name, std::mem::take(arguments), at)?;
                expr.node = node;
                kind
            }
            Node::Record(members) => {
                members.iter_mut().try_for_each(|(_, member)| self.check(member, nesting))?;
                let kinds = members.iter().map(|(name, member)| (name.clone(), member.kind.clone()));
                shallow(Type::Record(kinds.collect()), at)?
            }
            Node::Member(record, name) => {
                self.check(record, nesting)?;
                member_of(&record.kind, name, record.span.end)?
            }
            // Edition 2: a list holds values of any one type.
            Node::List(items) if self.is_edition_two() => {
                items.iter_mut().try_for_each(|item| self.check(item, nesting))?;
                let kind = self.unify(&mut items.iter_mut().collect::<Vec<_>>())?;
                shallow(Type::list_of(kind), at)?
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
                let kind =
                    if matches!(inner.kind, Type::Duration | Type::Period) { inner.kind.clone() } else { Type::Number };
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

    fn resolve(&self, names: &[Name], is_quoted: bool, span: &Range<usize>) -> Checked<(Node, Type)> {
        let at = span.start;
        let Some((first, fields)) = names.split_first() else { return Err(RuleError::new(at, "expected a name")) };
        let position = |known: &[(Name, Type)]| known.iter().position(|(name, _)| name == first);
        // Edition 2: a parameter or a value may have any name. Backticks then tell it from `now` or `row`.
        let is_own = is_quoted && self.is_edition_two() && position(&self.params).or(position(&self.values)).is_some();
        let variable = self.variables.iter().rposition(|(name, _)| name == first).filter(|_| !is_own);
        let (root, mut kind) = if let Some(depth) = variable {
            (Root::Variable(depth), Type::Reference(self.variables[depth].1.clone()))
        } else if !is_quoted && BUILT_IN.contains(&first.as_str()) {
            return self.built_in(names, at);
        } else if let Some(position) = position(&self.params) {
            (Root::Param(position), self.params[position].1.clone())
        } else if let Some(position) = position(&self.values) {
            let node = Node::Path(Path { root: Root::Value(position), hops: Vec::new() });
            return members(node, self.values[position].1.clone(), names, is_quoted, span);
        } else if let Some(constant) = self.schema.constants().iter().find(|constant| constant.name == *first) {
            return members(Node::Constant(constant.clone()), constant.kind.clone(), names, is_quoted, span);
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
                let own = self.params.iter().chain(&self.values).map(|(name, _)| name.as_str());
                let constants = self.schema.constants().iter().map(|constant| constant.name.as_str());
                let known = bound.chain(own).chain(constants);
                let is_dotted_name = known.clone().any(|name| name == dotted);
                let is_table = self.schema.tables().iter().any(|table| table.name == typed);
                let nearest = suggest(typed, known.chain(["me.id", "me.role", "now", "today"]));
                let suggestion = nearest.map(|nearest| match names.len() {
                    _ if is_dotted_name => format!("write `{dotted}` with the backticks"),
                    _ if is_table => format!("a table is called with its inputs: {typed}(…)"),
                    1 if nearest.starts_with("use") => {
                        format!("write text as '{typed}' (in YAML, \"'{typed}'\"), or {nearest}")
                    }
                    _ => nearest,
                });
                Err(RuleError::new(at, format!("the name `{typed}` is not known here")).suggesting(suggestion))
            }
        }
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
        let kind = match (aggregate.fold, &aggregate.term.kind) {
            (Fold::Count, _) => Ok(Type::Number),
            (Fold::Exists, _) => Ok(Type::Bool),
            (_, Type::Duration | Type::Period) | (Fold::Min | Fold::Max, Type::Time | Type::Date | Type::Text) => {
                Ok(aggregate.term.kind.clone())
            }
            _ => inner.require(&mut aggregate.term, &Type::Number).map(|()| Type::Number),
        }?;
        aggregate.running = super::running::RunningTotal::of(aggregate).map(Into::into);
        aggregate.edition = self.schema.edition();
        Ok(kind)
    }
}

/// The dots that follow the first of `names`, which stands for `node`.
fn members(
    mut node: Node,
    mut kind: Type,
    names: &[Name],
    is_quoted: bool,
    span: &Range<usize>,
) -> Checked<(Node, Type)> {
    let mut end = span.start + names[0].len() + if is_quoted { 2 } else { 0 };
    for name in &names[1..] {
        let member = member_of(&kind, name, end)?;
        node = Node::Member(Expr { node, kind, span: span.start..end }.into(), name.clone());
        kind = member;
        end = span.end.min(end + 1 + name.len());
    }
    Ok((node, kind))
}

fn member_of(record: &Type, name: &str, at: usize) -> Checked<Type> {
    record.member(name).cloned().ok_or_else(|| match record {
        Type::Record(members) => RuleError::new(at, format!("this record has no `{name}`"))
            .suggesting(suggest(name, members.iter().map(|(name, _)| name.as_str()))),
        Type::Reference(entity) => RuleError::new(at, format!("a dot cannot follow a {entity} that was computed"))
            .suggesting(format!("start from a row parameter, as in parameter.{name}")),
        _ => RuleError::new(at, format!("a {record} value has no field `{name}`")),
    })
}

/// The type that values of both `a` and `b` have, where a null in one stands for whatever the other has there.
pub(crate) fn joined(a: &Type, b: &Type) -> Option<Type> {
    match (a, b) {
        _ if a == b => Some(a.clone()),
        (Type::Null, other) | (other, Type::Null) => Some(other.clone()),
        (Type::Record(a), Type::Record(b)) if a.len() == b.len() => {
            let member = |((name, a), (other, b)): (&(Name, Type), &(Name, Type))| {
                Some((name.clone(), joined(a, b).filter(|_| name == other)?))
            };
            a.iter().zip(b.iter()).map(member).collect::<Option<_>>().map(Type::Record)
        }
        _ => joined(a.item()?, b.item()?).map(Type::list_of),
    }
}

/// Refuses a type whose values could not be sealed.
pub(crate) fn shallow(kind: Type, at: usize) -> Checked<Type> {
    /// Whether it nests within `levels`. Records that share their members can be vast, so `room` counts those down.
    fn fits(kind: &Type, levels: usize, room: &mut usize) -> bool {
        *room = room.saturating_sub(1);
        match kind {
            _ if *room == 0 => false,
            Type::Record(members) => levels > 0 && members.iter().all(|(_, member)| fits(member, levels - 1, room)),
            _ => kind.item().is_none_or(|item| levels > 0 && fits(item, levels - 1, room)),
        }
    }
    let mut room = MAX_NESTED_MEMBERS;
    if !fits(&kind, MAX_NESTED_VALUES, &mut room) {
        let limit = format!("{MAX_NESTED_VALUES} levels and {MAX_NESTED_MEMBERS} members");
        return Err(RuleError::new(at, format!("these lists and records are over the limit of {limit}")));
    }
    Ok(kind)
}
