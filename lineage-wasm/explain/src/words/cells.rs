//! The input cells of tables and scorecards, in words.

use lineage_proof::value::Value;
use lineage_rules::language::{Cell, CellTest, End};

use super::Words;

impl Words {
    /// `[660..700)` reads "660 to under 700".
    pub fn cell(self, cell: &Cell, unit: Option<&str>) -> String {
        self.tests(&cell.tests, unit)
    }

    fn tests(self, tests: &[CellTest], unit: Option<&str>) -> String {
        let told = tests.iter().map(|test| match test {
            CellTest::Any => self.text("cell-any"),
            CellTest::Equal(value) => self.mention(value, unit),
            CellTest::Not(tests) => self.say("cell-anything-but", &[("a", &self.tests(tests, unit))]),
            CellTest::Range { low, high } => self.range(low.as_ref(), high.as_ref(), unit),
        });
        self.any_of(&told.collect::<Vec<_>>())
    }

    fn range(self, low: Option<&End>, high: Option<&End>, unit: Option<&str>) -> String {
        let end = |end: &End, included: &str, excluded: &str| {
            let kind = if matches!(end.value, Value::Date(_) | Value::Time(_)) { "time" } else { "other" };
            let id = if end.is_included { included } else { excluded };
            self.say(id, &[("a", &self.mention(&end.value, unit)), ("b", kind)])
        };
        match (low, high) {
            (Some(low), Some(high)) => {
                let (low, high) = (end(low, "cell-bare", "cell-over"), end(high, "cell-bare", "cell-under"));
                self.say("cell-range", &[("a", &low), ("b", &high)])
            }
            (Some(low), None) => end(low, "cell-at-least", "cell-over"),
            (None, Some(high)) => end(high, "cell-at-most", "cell-under"),
            (None, None) => self.text("cell-any"),
        }
    }
}
