//! A decision's named values in words, and the rows of tables that applied.

use lineage_proof::value::{Type, Value};
use lineage_rules::domain::{Field, Formula, NamedValue, Scorecard};
use lineage_rules::engine::Facts;
use lineage_rules::language::{Applied, Expr, Hit, Node, Table, rows_applied};

use super::Fact;
use super::facts::fact;
use crate::document::Explainer;
use crate::words::{Words, humanised};

/// A table that collects may match any number of rows.
const MAX_ROWS_NAMED: usize = 20;

impl Explainer<'_> {
    /// With their positions. None, if the decision stopped before they were computed.
    fn computed_values(&self) -> impl Iterator<Item = (usize, (&NamedValue, &Value))> {
        let was_read = self.sheet.was_read(self.plan);
        self.intent.values.iter().zip(&self.sheet.inputs.values).enumerate().filter(move |_| was_read)
    }

    /// Each value with its label and unit. A record gives one fact for each of its fields.
    pub(super) fn computed(&self, words: Words) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (position, (value, computed)) in self.computed_values() {
            let note = self.value_note(position, value, words);
            let label = words.label(value);
            match computed {
                Value::Record(fields) if !value.members.is_empty() => {
                    for (member, (_, computed)) in value.members.iter().zip(fields.iter()) {
                        let own = words.label(member);
                        let label = if member.label.0.is_empty() { format!("{label}: {own}") } else { own };
                        facts.push(Fact { note: note.clone(), ..described(&label, member, computed, words) });
                    }
                }
                _ => facts.push(Fact { note, ..described(&label, value, computed, words) }),
            }
        }
        facts
    }

    fn value_note(&self, position: usize, value: &NamedValue, words: Words) -> Option<String> {
        match &value.formula {
            _ if matches!(self.sheet.inputs.values[position], Value::Gap(_)) => None,
            _ if self.is_value_as_stated(position) => Some(words.text("value-as-stated")),
            Formula::Scorecard(card) => scores(value, card, self.facts(None).computing(position, value), words),
            _ => None,
        }
    }

    /// What this reader could not work out again.
    pub(super) fn values_lacking(&self, words: Words) -> Vec<String> {
        let (mut secret, mut stated) = (Vec::new(), Vec::new());
        for (position, (value, computed)) in self.computed_values() {
            let label = words.quoted(&words.label(value));
            secret.extend(matches!(value.formula, Formula::Withheld).then(|| label.clone()));
            stated.extend((self.is_value_as_stated(position) && !computed.is_hidden()).then_some(label));
        }
        let named = |(id, labels): (&str, Vec<String>)| {
            (!labels.is_empty()).then(|| words.say(id, &[("labels", &words.all_of(&labels))]))
        };
        let mut sentences: Vec<_> =
            [("lacks-formulas", secret), ("lacks-inputs", stated)].into_iter().filter_map(named).collect();
        sentences.extend(self.has_stated_factors().then(|| words.text("lacks-ranking")));
        sentences
    }

    /// One sentence for each call of a table in a value that this reader can follow. A check names the rows of its own.
    pub(super) fn tables_applied(&self, words: Words) -> Vec<String> {
        let mut sentences = Vec::new();
        let mut tell = |sentence: String| sentences.extend((!sentences.contains(&sentence)).then_some(sentence));
        let mut tell_calls = |expr: &Expr, facts: Facts, stated: Option<&Value>| {
            for Applied { table, rows } in rows_applied(expr, &facts, &[]) {
                tell(applied(&table, &rows, |_| true, words));
            }
            if let (Node::Table(table, inputs), Some(result)) = (&expr.node, stated) {
                let inputs: Vec<Value> = inputs.iter().map(|input| facts.value(input).into()).collect();
                let row = only_row_giving(table, &inputs, result);
                row.into_iter()
                    .for_each(|row| tell(applied(table, &[row], |column| !inputs[column].is_hidden(), words)));
            }
        };
        for (position, (value, computed)) in self.computed_values() {
            let stated = Some(computed).filter(|_| self.is_value_as_stated(position) && value.factors.is_empty());
            for rule in value.rules() {
                tell_calls(&rule.expr, self.facts(None).computing(position, value), stated);
            }
        }
        sentences
    }
}

fn described(label: &str, field: &Field, value: &Value, words: Words) -> Fact {
    let plain = fact(label, value, field.unit.as_deref(), words);
    match (value, &field.kind) {
        (Value::Gap(gap), _) if !gap.is_hidden() => Fact { value: words.text("not-computed"), ..plain },
        (Value::Number(seconds), Type::Duration) => Fact { value: words.duration(*seconds), ..plain },
        (Value::Number(months), Type::Period) => Fact { value: words.period(*months), ..plain },
        _ => plain,
    }
}

/// "520 to start with, late payments 47 of 89, …"
fn scores(value: &NamedValue, card: &Scorecard, facts: Facts, words: Words) -> Option<String> {
    let mut scores = vec![words.say("score-base", &[("points", &words.number(card.base))])];
    for (factor, scale) in value.factors.iter().zip(&card.scales) {
        let (points, best) = (words.number(scale.score(&facts).ok()?), words.number(scale.best()));
        scores.push(
            words.say("score-factor", &[("name", &humanised(&factor.name)), ("points", &points), ("best", &best)]),
        );
    }
    Some(scores.join("; "))
}

/// For a reader who lacks some of the inputs: the row that applied, if only one fits the rest and gives `result`.
fn only_row_giving(table: &Table, inputs: &[Value], result: &Value) -> Option<usize> {
    if table.hit.gives_list() || matches!(table.hit, Hit::Sum | Hit::Count) || *result == table.default {
        return None;
    }
    let rows = table.rows.as_ref()?.iter().enumerate();
    let mut fitting = rows.filter(|(_, row)| {
        row.result == *result
            && row.cells.iter().zip(inputs).all(|(cell, input)| input.is_hidden() || cell.matches(input))
    });
    let (position, _) = fitting.next()?;
    fitting.next().is_none().then_some(position)
}

/// `rows` count from 0. A single row is given with its cells, in the columns for which `is_told`.
fn applied(table: &Table, rows: &[usize], is_told: impl Fn(usize) -> bool, words: Words) -> String {
    let name = words.named(Some(&table.label), &table.name);
    let mut numbers: Vec<_> = rows.iter().take(MAX_ROWS_NAMED).map(|row| (row + 1).to_string()).collect();
    numbers.extend((rows.len() > MAX_ROWS_NAMED).then(|| "…".into()));
    let only = table.rows.as_ref().zip(rows.first()).filter(|_| rows.len() == 1).map(|(all, row)| &all[*row]);
    let cells = only.into_iter().flat_map(|row| row.cells.iter().zip(&table.inputs).enumerate());
    let cells: Vec<_> = cells
        .filter(|(column, (cell, _))| is_told(*column) && !cell.is_any())
        .map(|(_, (cell, input))| {
            let label = words.named(Some(&input.label), &input.name);
            words.say("named", &[("a", &label), ("b", &words.cell(cell, input.unit.as_deref()))])
        })
        .collect();
    let id = match rows.len() {
        0 => "applied-none",
        1 if cells.is_empty() => "applied-row",
        1 => "applied-cells",
        _ => "applied-rows",
    };
    words.say(id, &[("table", &name), ("rows", &words.all_of(&numbers)), ("cells", &cells.join("; "))])
}
