//! Places a report's blocks on A4 pages. Lengths are in points.

use lineage_explain::report::Block;

use super::text::{Fonts, Style, TextLine};

pub const PAGE: (f32, f32) = (595.0, 842.0);
pub const MARGIN: f32 = 60.0;
pub const WIDTH: f32 = PAGE.0 - 2.0 * MARGIN;
const BOTTOM: f32 = PAGE.1 - 72.0;
const LEADING: f32 = 1.45;
const GUTTER: f32 = 8.0;
/// A heading moves to the next page unless this much fits under it.
const KEPT: f32 = 60.0;

pub const BODY: Style = Style { size: 10.0, strong: false, quiet: false };
pub const TITLE: Style = Style { size: 20.0, strong: true, ..BODY };
pub const NOTE: Style = Style { size: 8.0, quiet: true, ..BODY };
const HEADING: Style = Style { size: 13.0, ..TITLE };
const SUBHEADING: Style = Style { size: 10.0, ..TITLE };
const VALUE: Style = Style { size: 9.0, ..BODY };
const CELL: Style = Style { size: 8.0, ..BODY };

#[derive(Default)]
pub struct PdfPage {
    /// Each with the start of its baseline.
    pub lines: Vec<(TextLine, Style, (f32, f32))>,
    /// The heights of rules across the page.
    pub rules: Vec<f32>,
}

/// A text, its style and its width.
type TableCell<'a> = (&'a str, Style, f32);

pub struct PdfLayout<'a> {
    fonts: &'a Fonts,
    full: Vec<PdfPage>,
    sheet: PdfPage,
    y: f32,
    /// Whether some character had to be marked.
    pub lacks_glyphs: bool,
}

impl<'a> PdfLayout<'a> {
    pub fn new(fonts: &'a Fonts) -> Self {
        Self { fonts, full: Vec::new(), sheet: PdfPage::default(), y: MARGIN, lacks_glyphs: false }
    }

    pub fn finish(mut self) -> Vec<PdfPage> {
        self.full.push(self.sheet);
        self.full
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
    fn row(&mut self, cells: &[TableCell], header: &[TableCell]) {
        let (mut columns, mut x) = (Vec::new(), MARGIN);
        for (position, (text, style, width)) in cells.iter().enumerate() {
            let (text, lacks) = self.fonts.marked(text, *style);
            let room = if position + 1 < cells.len() { width - GUTTER } else { *width };
            columns.push((self.fonts.lines(&text, *style, room).into_iter(), *style, x));
            self.lacks_glyphs |= lacks;
            x += width;
        }
        let size = cells.iter().map(|(_, style, _)| style.size).fold(0.0, f32::max);
        let count = columns.iter().map(|(lines, ..)| lines.len()).max().unwrap_or(0);
        for position in 0..count {
            let together = if position == 0 { count.min(5) } else { 1 };
            if self.reserve(together as f32 * size * LEADING) && !header.is_empty() {
                self.ruled(header, &[]);
            }
            let y = self.y + size;
            self.sheet
                .lines
                .extend(columns.iter_mut().filter_map(|(lines, style, x)| Some((lines.next()?, *style, (*x, y)))));
            self.y += size * LEADING;
        }
    }

    fn ruled(&mut self, cells: &[TableCell], header: &[TableCell]) {
        self.row(cells, header);
        self.sheet.rules.push(self.y + 2.0);
        self.y += 5.0;
    }

    pub fn text(&mut self, text: &str, style: Style) {
        self.row(&[(text, style, WIDTH)], &[]);
    }

    pub fn block(&mut self, block: &Block) {
        match block {
            Block::Heading(text) => {
                if !self.reserve(KEPT + 45.0) {
                    self.sheet.rules.push(self.y + 10.0);
                    self.y += 22.0;
                }
                self.text(text, HEADING);
            }
            Block::Subheading(text) => {
                self.y += 4.0;
                self.reserve(KEPT + 30.0);
                self.text(text, SUBHEADING);
                self.y -= 3.0;
            }
            Block::Paragraph(text) => self.text(text, BODY),
            Block::Note(text) => self.text(text, NOTE),
            Block::List(items) => {
                for item in items {
                    self.row(&[("•", BODY, 14.0), (item, BODY, WIDTH - 14.0)], &[]);
                    self.y += 2.0;
                }
            }
            Block::Pairs(pairs) => {
                for (label, value) in pairs {
                    self.row(
                        &[(label, Style { quiet: true, ..VALUE }, WIDTH * 0.36), (value, VALUE, WIDTH * 0.64)],
                        &[],
                    );
                    self.y += 1.0;
                }
            }
            Block::Table { columns, rows } => {
                let whole: f32 = columns.iter().map(|(_, share)| f32::from(*share)).sum();
                let titles = columns.iter().map(|(title, share)| {
                    (title.as_str(), Style { strong: true, ..NOTE }, WIDTH * f32::from(*share) / whole)
                });
                let header: Vec<_> = titles.collect();
                self.reserve(KEPT);
                self.ruled(&header, &[]);
                for row in rows {
                    let cells = row.iter().zip(&header).map(|(text, (.., width))| (text.as_str(), CELL, *width));
                    self.ruled(&cells.collect::<Vec<_>>(), &header);
                }
            }
        }
        self.y += 5.0;
    }
}
