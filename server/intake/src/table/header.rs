//! Finds a table's header, and reads the rows below it. CSV files and workbooks share this.

use lineage_rules::language::suggest;
use serde_json::Value as Json;

use super::column::{ColumnPath, plain};

/// The header is sought in this many rows.
pub const HEAD_ROWS: usize = 50;
pub const NOT_UTF8: &str = "these bytes are not UTF-8; name the file's encoding, as in --encoding windows-1252";
/// What spreadsheets write first in a row of sums, whose other cells are partly empty. Each is as [`plain`] leaves it.
const TOTALS: &str = "total totals subtotal grandtotal sum totalresult \
    summe gesamt gesamtergebnis gesamtsumme zwischensumme teilergebnis ergebnis insgesamt \
    totalgénéral totalgeneral soustotal totaux somme totales suma totalgeral soma totale totalecomplessivo subtotale somma \
    totaal eindtotaal subtotaal summa totalt totalsumma delsumma ialt hovedtotal totalsum yhteensä kaikkiyhteensä \
    razem sumakońcowa ogółem celkem celkovýsoučet összesen végösszeg toplam geneltoplam \
    итого итог общийитог всего разом σύνολο γενικόάθροισμα المجموع الإجمالي סהכ \
    合計 総計 小計 集計 合计 总计 小计 總計 합계 총합계 소계";

/// What the user says about a table's rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
pub struct Layout {
    /// The first row is data, and the columns are column1, column2, …
    #[arg(long)]
    pub no_header: bool,
    /// A cell that stands for no value, such as NULL or '\N'; may be repeated
    #[arg(long = "null", value_name = "TEXT", allow_hyphen_values = true)]
    pub nulls: Vec<String>,
    /// Take a row that starts with a word such as Total and has empty cells
    #[arg(long)]
    pub keep_totals: bool,
}

#[derive(Clone, Debug)]
pub struct Header {
    /// How many rows come before the data.
    pub rows: usize,
    pub names: Vec<String>,
}

pub fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\x1a".contains(c))
}

/// The number of cells, without the empty ones at the end.
pub fn filled(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)
}

impl Header {
    pub fn numbered(width: usize) -> Self {
        Self { rows: 0, names: (1..=width).map(|number| format!("column{number}")).collect() }
    }

    /// The first of `head` that fits `columns` best.
    pub fn find(head: impl Iterator<Item = Vec<String>>, columns: &[ColumnPath]) -> Option<Self> {
        let candidates = head.take(HEAD_ROWS).zip(1..).map(|(mut names, rows)| {
            names.truncate(filled(&names));
            Self { rows, names }
        });
        candidates.filter(|header| !header.names.is_empty()).min_by_key(|header| std::cmp::Reverse(header.fit(columns)))
    }

    /// How many of `columns` it has, and then how many names.
    pub fn fit(&self, columns: &[ColumnPath]) -> (usize, usize) {
        let found = columns.iter().filter(|column| !self.matches(column).is_empty()).count();
        (found, self.names.iter().filter(|name| !name.is_empty()).count())
    }

    fn matches(&self, column: &ColumnPath) -> Vec<usize> {
        let (name, positions) = (column.name(), 0..self.names.len());
        let exact: Vec<_> = positions.clone().filter(|at| self.names[*at] == name).collect();
        let alike = positions.filter(|at| !plain(&name).is_empty() && plain(&self.names[*at]) == plain(&name));
        if exact.is_empty() { alike.collect() } else { exact }
    }

    fn position(&self, column: &ColumnPath) -> Result<usize, String> {
        let name = column.name();
        match self.matches(column)[..] {
            [position] => Ok(position),
            [first, second, ..] => {
                Err(format!("columns {} and {} are both `{name}`; rename one", first + 1, second + 1))
            }
            [] if self.rows == 0 => Err(format!(
                "there is no column `{name}`; with --no-header they are column1 to column{}",
                self.names.len()
            )),
            [] if self.names.iter().any(|cell| cell.contains(['\u{fffd}', '\0'])) => {
                Err(format!("the header: {NOT_UTF8}"))
            }
            [] => {
                let printable = |cell: &String| cell.chars().take(60).filter(|c| !c.is_control()).collect::<String>();
                let cells: Vec<_> = self.names.iter().map(printable).collect();
                let nearest = suggest(&name, cells.iter().map(String::as_str)).unwrap_or_default();
                let advice = match cells.len() {
                    _ if name.starts_with("column") => "pass --no-header".into(),
                    1 => "name the --delimiter".into(),
                    _ => format!("write fixed text as \"'{name}'\""),
                };
                Err(format!("the header has no column `{name}` ({nearest}); or {advice}"))
            }
        }
    }
}

/// Picks the mapped columns from each row.
pub struct Picker {
    pub header: Header,
    /// Each column's name in the mapping, and its position.
    wanted: Vec<(String, usize)>,
    layout: Layout,
}

impl Picker {
    pub fn new(header: Header, columns: &[ColumnPath], layout: Layout) -> Result<Self, String> {
        let wanted = columns.iter().map(|column| header.position(column).map(|position| (column.name(), position)));
        Ok(Self { wanted: wanted.collect::<Result<_, _>>()?, header, layout })
    }

    /// An empty row, or the header again where files were joined.
    pub fn is_blank(&self, cells: &[&str]) -> bool {
        filled(cells) == 0 || cells[..filled(cells)] == self.header.names[..]
    }

    /// `cells` is as wide as the header, or wider. `value` gives the cell at a position, and is not asked for an empty one.
    pub fn row(&self, cells: &[&str], value: impl Fn(usize) -> Result<Json, String>) -> Result<Json, String> {
        let label = cells.iter().find(|cell| !cell.is_empty()).map(|cell| plain(cell)).unwrap_or_default();
        if !self.layout.keep_totals
            && cells[..self.header.names.len()].contains(&"")
            && TOTALS.split(' ').any(|word| word == label)
        {
            return Err("this looks like a row of totals; remove it, or pass --keep-totals if it is data".into());
        }
        let member = |(name, at): &(String, usize)| {
            let is_null = cells[*at].is_empty() || self.layout.nulls.iter().any(|null| null == cells[*at]);
            let cell = if is_null { Ok(Json::Null) } else { value(*at) };
            cell.map(|cell| (name.clone(), cell)).map_err(|message| format!("`{name}`: {message}"))
        };
        self.wanted.iter().map(member).collect()
    }
}
