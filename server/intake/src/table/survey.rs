//! What each column's unambiguous cells show about how it is written. It settles the ambiguous ones.

use lineage_proof::value::Map;
use serde_json::Value as Json;

use super::column::ColumnPath;
use super::moment::Moment;
use super::numeral::Numeral;
use super::spelling::{DateOrder, DecimalMark};

/// No number or date is longer.
const MAX_LENGTH: usize = 120;

#[derive(Clone, Debug, Default)]
pub enum Seen<T> {
    #[default]
    Nothing,
    Only(T),
    Both(T, T),
}

impl<T: Clone + PartialEq> Seen<T> {
    fn add(&mut self, found: Option<T>) {
        *self = match (std::mem::take(self), found) {
            (Self::Nothing, Some(found)) => Self::Only(found),
            (Self::Only(known), Some(found)) if known != found => Self::Both(known, found),
            (known, _) => known,
        };
    }

    fn merge(&mut self, other: &Self) {
        match other.clone() {
            Self::Nothing => {}
            Self::Only(one) => self.add(Some(one)),
            Self::Both(one, another) => *self = Self::Both(one, another),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Habits {
    pub mark: Seen<DecimalMark>,
    /// Whether a number such as `1,250.00` has commas between its thousands.
    pub groups_with_commas: bool,
    pub currency: Seen<String>,
    pub order: Seen<DateOrder>,
}

impl Habits {
    fn add(&mut self, cell: &str) {
        if let Some(numeral) = Numeral::parse(cell) {
            self.mark.add(numeral.mark());
            self.groups_with_commas |= numeral.mark() == Some(DecimalMark::Point) && cell.contains(',');
            self.currency.add(numeral.currency);
        } else if let Some(moment) = Moment::parse(cell) {
            self.order.add(moment.date.order());
        }
    }
}

/// It holds a few flags for each column, however many rows there are.
#[derive(Default)]
pub struct Survey(Map<String, Habits>);

impl Survey {
    pub fn of(rows: impl Iterator<Item = Json>, columns: &[ColumnPath]) -> Self {
        let mut habits = vec![Habits::default(); columns.len()];
        for row in rows {
            for (column, habits) in columns.iter().zip(&mut habits) {
                if let Some(cell) = column.within(&row).and_then(Json::as_str).filter(|cell| cell.len() <= MAX_LENGTH) {
                    habits.add(cell.trim());
                }
            }
        }
        Self(columns.iter().map(ColumnPath::name).zip(habits).collect())
    }

    /// Of a value that was made from these columns.
    pub fn habits(&self, columns: &[ColumnPath]) -> Habits {
        let mut all = Habits::default();
        for habits in columns.iter().filter_map(|column| self.0.get(&column.name())) {
            all.mark.merge(&habits.mark);
            all.groups_with_commas |= habits.groups_with_commas;
            all.currency.merge(&habits.currency);
            all.order.merge(&habits.order);
        }
        all
    }
}
