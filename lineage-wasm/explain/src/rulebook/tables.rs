//! Decision tables, scorecards and constants, with each cell in words.

use lineage_proof::value::Value;
use lineage_rules::domain::Scorecard;
use lineage_rules::language::{Column, Constant, Table, TableRow};

use super::{Entry, Grid, Writer};
use crate::document::General;
use crate::words::{capitalised, humanised};

impl Writer<'_> {
    pub(super) fn constant(self, constant: &Constant) -> Entry {
        Entry {
            name: constant.name.clone(),
            title: capitalised(&humanised(&constant.name)),
            sentences: vec![self.words.value(&constant.value, None)],
            ..Entry::default()
        }
    }

    pub(super) fn table(self, table: &Table) -> Entry {
        let title = capitalised(&self.words.named(Some(&table.label), &table.name));
        let entry = Entry { name: table.name.clone(), title, secret: table.secret, ..Entry::default() };
        let Some(rows) = &table.rows else { return Entry { sentences: vec![self.text("secret-table")], ..entry } };
        let heading = |column: &Column| capitalised(&self.words.named(Some(&column.label), &column.name));
        let grid = Grid {
            headings: table.inputs.iter().chain(&table.outputs).map(heading).collect(),
            inputs: table.inputs.len(),
            rows: rows.iter().map(|row| self.row(table, row)).collect(),
        };
        let mut sentences = vec![self.say("hit", &table.hit.spelling().replace(' ', "-"))];
        if !table.default.is_null() {
            sentences.push(self.say("default", &self.words.mention(&table.default, None)));
        }
        Entry { sentences, grid: Some(grid), ..entry }
    }

    fn row(self, table: &Table, row: &TableRow) -> Vec<String> {
        let cells =
            row.cells.iter().zip(&table.inputs).map(|(cell, column)| self.words.cell(cell, column.unit.as_deref()));
        let results = table.outputs.iter().map(|column| {
            let result = if table.outputs.len() == 1 { Some(&row.result) } else { row.result.member(&column.name) };
            self.words.value(result.unwrap_or(&Value::Null), column.unit.as_deref())
        });
        cells.chain(results).collect()
    }

    pub(super) fn scorecard(self, card: &Scorecard, general: &General) -> Grid {
        let mut rows = Vec::new();
        for scale in &card.scales {
            let (factor, unit) = (capitalised(&general.phrase(&scale.of.expr)), general.unit(&scale.of.expr));
            for (cell, points) in &scale.points {
                let band = if cell.is_any() { self.text("otherwise") } else { self.words.cell(cell, unit.as_deref()) };
                rows.push(vec![factor.clone(), band, self.words.number(*points)]);
            }
        }
        Grid { headings: ["factor", "band", "points"].map(|id| self.text(id)).into(), inputs: 2, rows }
    }
}
