//! Places a report's blocks on A4 pages. Lengths are in points.

use std::num::NonZeroU16;

use krilla::tagging::{ListNumbering, TableHeaderScope, Tag, TagKind};
use lineage_explain::report::Block;

use super::structure::{Element, Structure};
use super::text::{Style, TextLine, Typesetter};

pub const PAGE: (f32, f32) = (595.0, 842.0);
pub const MARGIN: f32 = 60.0;
pub const WIDTH: f32 = PAGE.0 - 2.0 * MARGIN;
const BOTTOM: f32 = PAGE.1 - 72.0;
const LEADING: f32 = 1.45;
const GUTTER: f32 = 8.0;
/// A heading moves to the next page unless this much fits under it.
const KEPT: f32 = 60.0;

pub const BODY: Style = Style { size: 10.0, strong: false, quiet: false };
pub const NOTE: Style = Style { size: 8.0, quiet: true, ..BODY };
const TITLE: Style = Style { size: 20.0, strong: true, ..BODY };
const HEADING: Style = Style { size: 13.0, ..TITLE };
const SUBHEADING: Style = Style { size: 10.0, ..TITLE };
const VALUE: Style = Style { size: 9.0, ..BODY };
const CELL: Style = Style { size: 8.0, ..BODY };

pub struct PlacedLine {
    pub line: TextLine,
    pub style: Style,
    /// Where its baseline starts.
    pub start: (f32, f32),
    /// `None` for what only repeats on each page, which a screen reader passes over.
    pub element: Option<Element>,
}

#[derive(Default)]
pub struct PdfPage {
    pub lines: Vec<PlacedLine>,
    /// The heights of rules across the page.
    pub rules: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    text: &'a str,
    style: Style,
    width: f32,
    element: Option<Element>,
}

pub struct PdfLayout {
    pub typesetter: Typesetter,
    pub structure: Structure,
    full: Vec<PdfPage>,
    sheet: PdfPage,
    y: f32,
    /// Before the first heading a subheading moves up a level, so that none is skipped.
    is_under_heading: bool,
}

impl PdfLayout {
    pub fn new(typesetter: Typesetter) -> Self {
        let (structure, sheet) = (Structure::default(), PdfPage::default());
        Self { typesetter, structure, full: Vec::new(), sheet, y: MARGIN, is_under_heading: false }
    }

    pub fn take_pages(&mut self) -> Vec<PdfPage> {
        self.full.push(std::mem::take(&mut self.sheet));
        std::mem::take(&mut self.full)
    }

    /// Turns the page unless `height` fits on it. Whether it did.
    fn reserve(&mut self, height: f32) -> bool {
        let turns = self.y + height > BOTTOM;
        if turns {
            self.full.push(std::mem::take(&mut self.sheet));
            self.y = MARGIN;
        }
        turns
    }

    /// Cells side by side. A short row stays on one page; a long one runs on. `header` starts a new page.
    fn row(&mut self, cells: &[Cell], header: &[Cell]) {
        let (mut columns, mut x) = (Vec::new(), MARGIN);
        for (position, cell) in cells.iter().enumerate() {
            let room = if position + 1 < cells.len() { cell.width - GUTTER } else { cell.width };
            columns.push((self.typesetter.lines(cell.text, cell.style, room).into_iter(), cell, x));
            x += cell.width;
        }
        let size = cells.iter().map(|cell| cell.style.size).fold(0.0, f32::max);
        let count = columns.iter().map(|(lines, ..)| lines.len()).max().unwrap_or(0);
        for position in 0..count {
            let together = if position == 0 { count.min(5) } else { 1 };
            if self.reserve(together as f32 * size * LEADING) && !header.is_empty() {
                self.ruled(header, &[]);
            }
            for (lines, Cell { style, element, .. }, x) in &mut columns {
                let placed = |line| PlacedLine { line, style: *style, start: (*x, self.y + size), element: *element };
                self.sheet.lines.extend(lines.next().map(placed));
            }
            self.y += size * LEADING;
        }
    }

    fn ruled(&mut self, cells: &[Cell], header: &[Cell]) {
        self.row(cells, header);
        self.sheet.rules.push(self.y + 2.0);
        self.y += 5.0;
    }

    fn tagged(&mut self, parent: Option<Element>, tag: impl Into<TagKind>) -> Option<Element> {
        Some(self.structure.add(parent, tag))
    }

    /// A paragraph. One of spaces alone only leaves room.
    pub fn text(&mut self, text: &str, style: Style) {
        let element = if text.trim().is_empty() { None } else { self.tagged(None, Tag::P) };
        self.row(&[Cell { text, style, width: WIDTH, element }], &[]);
    }

    pub fn title(&mut self, text: &str) {
        self.heading(1, text, TITLE);
    }

    fn heading(&mut self, level: u16, text: &str, style: Style) {
        let element = self.tagged(None, Tag::Hn(NonZeroU16::new(level).unwrap_or(NonZeroU16::MIN), Some(text.into())));
        self.row(&[Cell { text, style, width: WIDTH, element }], &[]);
    }

    pub fn block(&mut self, block: &Block) {
        match block {
            Block::Heading(text) => {
                if !self.reserve(KEPT + 45.0) {
                    self.sheet.rules.push(self.y + 10.0);
                    self.y += 22.0;
                }
                self.is_under_heading = true;
                self.heading(2, text, HEADING);
            }
            Block::Subheading(text) => {
                self.y += 4.0;
                self.reserve(KEPT + 30.0);
                self.heading(if self.is_under_heading { 3 } else { 2 }, text, SUBHEADING);
                self.y -= 3.0;
            }
            Block::Paragraph(text) => self.text(text, BODY),
            Block::Note(text) => self.text(text, NOTE),
            Block::List(items) => self.list(items),
            Block::Pairs(pairs) => self.pairs(pairs),
            Block::Table { columns, rows } => self.table(columns, rows),
        }
        self.y += 5.0;
    }

    fn list(&mut self, items: &[String]) {
        let list = self.tagged(None, Tag::L(ListNumbering::Disc));
        for text in items {
            let item = self.tagged(list, Tag::LI);
            let bullet = Cell { text: "•", style: BODY, width: 14.0, element: self.tagged(item, Tag::Lbl) };
            let body = Cell { text, style: BODY, width: WIDTH - bullet.width, element: self.tagged(item, Tag::LBody) };
            self.row(&[bullet, body], &[]);
            self.y += 2.0;
        }
    }

    fn pairs(&mut self, pairs: &[(String, String)]) {
        let table = self.tagged(None, Tag::Table);
        for (label, value) in pairs {
            let row = self.tagged(table, Tag::TR);
            let element = self.tagged(row, Tag::TH(TableHeaderScope::Row));
            let label = Cell { text: label, style: Style { quiet: true, ..VALUE }, width: WIDTH * 0.36, element };
            let value = Cell { text: value, style: VALUE, width: WIDTH * 0.64, element: self.tagged(row, Tag::TD) };
            self.row(&[label, value], &[]);
            self.y += 1.0;
        }
    }

    fn table(&mut self, columns: &[(String, u8)], rows: &[Vec<String>]) {
        let whole: f32 = columns.iter().map(|(_, share)| f32::from(*share)).sum();
        let table = self.tagged(None, Tag::Table);
        let first = self.tagged(table, Tag::TR);
        let mut header = Vec::new();
        for (text, share) in columns {
            let element = self.tagged(first, Tag::TH(TableHeaderScope::Column));
            let width = WIDTH * f32::from(*share) / whole;
            header.push(Cell { text, style: Style { strong: true, ..NOTE }, width, element });
        }
        self.reserve(KEPT);
        self.ruled(&header, &[]);
        let repeated: Vec<_> = header.iter().map(|title| Cell { element: None, ..*title }).collect();
        for texts in rows {
            let row = self.tagged(table, Tag::TR);
            let mut cells = Vec::new();
            for (text, title) in texts.iter().zip(&header) {
                cells.push(Cell { text, style: CELL, width: title.width, element: self.tagged(row, Tag::TD) });
            }
            self.ruled(&cells, &repeated);
        }
    }
}
