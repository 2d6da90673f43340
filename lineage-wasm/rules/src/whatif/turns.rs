//! Where a decision can turn as a parameter moves: its comparisons, its tables' rows and its scorecards' bands.

use std::cmp::Ordering;

use lineage_proof::value::{Decimal, Value};

use crate::domain::{Formula, Scale};
use crate::engine::{Facts, Judgement, Reading};
use crate::language::{Cell, Expr, Node, Table};

/// What an expression is part of.
#[derive(Clone, Copy)]
enum Place {
    Step(usize),
    Value(usize),
}

/// Only those that the reader holds.
pub(super) struct Turns<'a> {
    reading: &'a Reading<'a>,
    comparisons: Vec<(Place, &'a Expr, &'a Expr)>,
    calls: Vec<(Place, &'a Table, &'a [Expr])>,
    scales: Vec<(Place, &'a Scale)>,
}

/// How each turn comes out. Between two values of a parameter that agree on all, no verdict changes.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Signature {
    orders: Vec<Option<Ordering>>,
    rows: Vec<Option<Vec<usize>>>,
    points: Vec<Option<Decimal>>,
}

impl<'a> Turns<'a> {
    pub fn of(reading: &'a Reading<'a>) -> Self {
        let mut turns = Self { reading, comparisons: Vec::new(), calls: Vec::new(), scales: Vec::new() };
        for step in 0..reading.plan.steps.len() {
            reading.shown_rule(step).into_iter().for_each(|rule| turns.add(Place::Step(step), &rule.expr));
        }
        for (position, value) in reading.intent.values.iter().enumerate() {
            let place = Place::Value(position);
            value.rules().into_iter().for_each(|rule| turns.add(place, &rule.expr));
            if let Formula::Scorecard(card) = &value.formula {
                turns.scales.extend(card.scales.iter().map(|scale| (place, scale)));
            }
        }
        turns
    }

    fn add(&mut self, place: Place, expr: &'a Expr) {
        for node in expr.all() {
            match &node.node {
                Node::Binary(operator, left, right) if operator.is_comparison() => {
                    self.comparisons.push((place, left, right));
                }
                Node::Table(table, inputs) => self.calls.push((place, table, inputs)),
                _ => {}
            }
        }
    }

    fn at<'f>(&'f self, place: Place, facts: Facts<'f>, judgement: &'f Judgement) -> Facts<'f> {
        match place {
            Place::Value(position) => facts.computing(position, &self.reading.intent.values[position]),
            Place::Step(step) => {
                let writes = if facts.plan.steps[step].stage == 6 { &judgement.writes[..] } else { &[] };
                Facts { step: Some(step), writes, ..facts }
            }
        }
    }

    pub fn signature(&self, facts: Facts, judgement: &Judgement) -> Signature {
        let orders = self.comparisons.iter().map(|(place, left, right)| {
            let facts = self.at(*place, facts, judgement);
            match (facts.value(left).ok()?, facts.value(right).ok()?) {
                (Value::Number(a), Value::Number(b)) => Some(a.cmp(&b)),
                (Value::Time(a), Value::Time(b)) => Some(a.cmp(&b)),
                (Value::Date(a), Value::Date(b)) => Some(a.cmp(&b)),
                _ => None,
            }
        });
        let rows = self.calls.iter().map(|(place, table, inputs)| {
            let facts = self.at(*place, facts, judgement);
            let inputs: Option<Vec<_>> = inputs.iter().map(|input| facts.value(input).ok()).collect();
            table.matching(&inputs?).ok()
        });
        let points = self.scales.iter().map(|(place, scale)| scale.score(&self.at(*place, facts, judgement)).ok());
        Signature { orders: orders.collect(), rows: rows.collect(), points: points.collect() }
    }

    /// The texts that the rules compare with, and the items of their lists.
    pub fn listed(&self) -> Vec<Value> {
        let reading = self.reading;
        let sides = self.comparisons.iter().flat_map(|(place, left, right)| {
            let facts = self.at(*place, reading.facts(None), &reading.judgement);
            [facts.value(left), facts.value(right)]
        });
        let items = |value: Value| match value {
            Value::List(items) => items,
            Value::Text(_) => vec![value],
            _ => Vec::new(),
        };
        sides.flatten().flat_map(items).collect()
    }

    /// The values named by the cells that a parameter is matched against.
    pub fn bounds(&self, param: usize) -> impl Iterator<Item = &'a Value> {
        let is_param = |input: &Expr| self.reading.intent.copied_param(input) == Some(param);
        let mut cells: Vec<&'a Cell> = Vec::new();
        for (_, table, inputs) in &self.calls {
            for column in (0..inputs.len()).filter(|column| is_param(&inputs[*column])) {
                cells.extend(table.rows.iter().flatten().map(|row| &row.cells[column]));
            }
        }
        for (_, scale) in self.scales.iter().filter(|(_, scale)| is_param(&scale.of.expr)) {
            cells.extend(scale.points.iter().map(|(cell, _)| cell));
        }
        cells.into_iter().flat_map(Cell::bounds)
    }
}
