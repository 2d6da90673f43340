//! Tables as the shells of databases print them.

use csv::ByteRecord;
use unicode_width::UnicodeWidthStr;

/// Such as `+----+---+`.
fn is_border(line: &str) -> bool {
    line.starts_with("+-") && line.bytes().all(|byte| b"-+".contains(&byte))
}

/// Such as `(2 rows)`, or MySQL's `2 rows in set (0.00 sec)`.
fn is_count(line: &str) -> bool {
    let words = line.trim_start_matches('(').trim_start_matches(|c: char| c.is_ascii_digit());
    [" row)", " rows)", " row affected)", " rows affected)"].contains(&words)
        || words.starts_with(" row in set")
        || words.starts_with(" rows in set")
}

/// What shells print around a result, and the fence and rule of a table that was copied from Markdown.
pub fn is_decoration(cells: &[&str], is_under_header: bool) -> bool {
    let is_rule = |cell: &&str| cell.bytes().all(|byte| b"-+:".contains(&byte));
    match cells {
        [only] if is_count(only) || is_border(only) || *only == "```" => true,
        _ => is_under_header && cells.iter().all(is_rule) && cells.iter().any(|cell| cell.len() > 1),
    }
}

/// SQLite draws a border between the rows only if it broke a cell into lines. A break at a cell's own line end looks
/// like one at the column's edge, so the cell cannot be put together.
pub fn check_unwrapped(head: &[u8]) -> Result<(), String> {
    let head = String::from_utf8_lossy(head);
    let lines: Vec<_> = head.lines().collect();
    let mut above_borders = lines.windows(3).filter_map(|three| match three {
        [above, border, below] if is_border(border) && above.starts_with('|') && below.starts_with('|') => Some(above),
        _ => None,
    });
    let words = |line: &&str| line.replace(' ', "");
    let header = above_borders.next().map(words);
    if above_borders.all(|line| Some(words(line)) == header) {
        return Ok(());
    }
    Err("this table has borders between its rows, so its cells may run over several lines; export it as CSV".into())
}

/// The columns of psql's table, in which a `+` at a column's edge says that the cell goes on in the next line.
#[derive(Clone)]
pub struct PsqlColumns {
    widths: Vec<usize>,
}

impl PsqlColumns {
    /// From the rule under the header, such as `----+-----`.
    pub fn of(rule: &[u8]) -> Option<Self> {
        let is_rule = rule.starts_with(b"-") && rule.contains(&b'+') && rule.iter().all(|byte| b"-+".contains(byte));
        is_rule.then(|| Self { widths: rule.split(|byte| *byte == b'+').map(<[u8]>::len).collect() })
    }

    /// The cell without its `+`, if it goes on.
    fn unfinished(cell: &[u8], width: usize) -> Option<&[u8]> {
        cell.strip_suffix(b"+").filter(|_| String::from_utf8_lossy(cell).width() == width)
    }

    pub fn goes_on(&self, line: &ByteRecord) -> bool {
        line.iter().zip(&self.widths).any(|(cell, width)| Self::unfinished(cell, *width).is_some())
    }

    /// The row that these lines make.
    pub fn joined(&self, lines: &[ByteRecord]) -> Result<ByteRecord, String> {
        if lines.iter().any(|line| line.len() != self.widths.len())
            || lines.last().is_some_and(|line| self.goes_on(line))
        {
            return Err("a cell runs over several lines that do not fit the columns; export with `psql --csv`".into());
        }
        let mut cells = vec![Vec::new(); self.widths.len()];
        for line in lines {
            for ((cell, piece), width) in cells.iter_mut().zip(line).zip(&self.widths) {
                let unfinished = Self::unfinished(piece, *width);
                let text = unfinished.unwrap_or(piece);
                cell.extend_from_slice(text.strip_prefix(b" ").unwrap_or(text).trim_ascii_end());
                cell.extend(unfinished.map(|_| b'\n'));
            }
        }
        Ok(ByteRecord::from(cells))
    }
}
