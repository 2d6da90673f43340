//! Text as lines of glyphs: line breaks and reading order.

use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

use icu_segmenter::{LineSegmenter, LineSegmenterBorrowed};
use krilla::geom::Point;
use krilla::surface::Surface;
use krilla::text::KrillaGlyph;
use unicode_bidi::{BidiInfo, Level, ParagraphBidiInfo};
use unicode_segmentation::UnicodeSegmentation;

use super::shaping::{Manner, Piece, Shaper, Word};

/// Finding Thai words and the reading order can each take time by the square of a text's length, so a longer text
/// is taken in passages of this many bytes.
const MAX_PASSAGE: usize = 16_000;

#[derive(Clone, Copy)]
pub struct Style {
    pub size: f32,
    pub strong: bool,
    pub quiet: bool,
}

/// From left to right.
pub type TextLine = Vec<Rc<Piece>>;

pub struct Typesetter {
    shaper: Shaper,
    /// Thai, Lao, Khmer and Burmese put no space between words, so it has their dictionaries.
    breaker: LineSegmenterBorrowed<'static>,
    /// Whether some character had to be given by its number.
    pub lacks_glyphs: bool,
}

/// What lies between two places where a line may break, in reading order.
type Unbroken = Vec<(Level, Word)>;

/// Lines as they are filled. Widths are in ems.
struct Lines {
    room: f32,
    full: Vec<TextLine>,
    open: Vec<(Level, Rc<Piece>)>,
    used: f32,
}

impl Typesetter {
    pub fn new(language: &'static str) -> Option<Self> {
        let breaker = LineSegmenter::new_dictionary(Default::default());
        Some(Self { shaper: Shaper::new(language)?, breaker, lacks_glyphs: false })
    }

    /// Breaks where Unicode allows, and inside a word that is wider than a line.
    pub fn lines(&mut self, text: &str, style: Style, width: f32) -> Vec<TextLine> {
        let text = self.marked(text, style);
        let mut lines = Lines { room: width / style.size, full: Vec::new(), open: Vec::new(), used: 0.0 };
        for passage in passages(&text) {
            let levels = (!passage.is_ascii()).then(|| ParagraphBidiInfo::new(passage, Some(Level::ltr())).levels);
            let breaks: Vec<_> = self.breaker.segment_str(passage).collect();
            for ends in breaks.windows(2) {
                let word = self.unbroken(passage, ends[0]..ends[1], levels.as_deref(), style);
                if inked_width(&word) <= lines.room {
                    lines.add(word);
                    continue;
                }
                let mut start = ends[0];
                for letter in passage[ends[0]..ends[1]].graphemes(true) {
                    lines.add(self.unbroken(passage, start..start + letter.len(), levels.as_deref(), style));
                    start += letter.len();
                }
            }
        }
        lines.end_line();
        lines.full
    }

    /// The text with each character that no font has given by its number.
    fn marked(&mut self, text: &str, style: Style) -> String {
        let mut marked = String::with_capacity(text.len());
        for c in text.chars().map(|c| if c.is_control() { ' ' } else { c }) {
            match self.shaper.can_print(c, style.strong) {
                true => marked.push(c),
                false => self.lacks_glyphs |= write!(marked, "[U+{:04X}]", u32::from(c)).is_ok(),
            }
        }
        marked
    }

    /// `levels` has the direction of each byte of the passage, unless all run from left to right.
    fn unbroken(&mut self, passage: &str, range: Range<usize>, levels: Option<&[Level]>, style: Style) -> Unbroken {
        let mut start = range.start;
        let mut shaped = |level: Level, length: usize| {
            let text = &passage[start..start + length];
            start += length;
            (level, self.shaper.word(text, Manner { is_strong: style.strong, is_rtl: level.is_rtl() }))
        };
        match levels {
            Some(levels) => levels[range].chunk_by(|a, b| a == b).map(|run| shaped(run[0], run.len())).collect(),
            None => vec![shaped(Level::ltr(), range.len())],
        }
    }
}

/// Each ends after a space where it can.
fn passages(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let most = &text[..text.floor_char_boundary(MAX_PASSAGE)];
        let end = most.rfind(' ').filter(|_| most.len() < text.len()).map_or(most.len(), |space| space + 1);
        let (passage, rest) = text.split_at(end);
        text = rest;
        (!passage.is_empty()).then_some(passage)
    })
}

/// Without its last spaces, which may hang past the end of a line.
fn inked_width(word: &Unbroken) -> f32 {
    let pieces = word.iter().flat_map(|(_, pieces)| pieces.iter());
    let hanging = pieces.clone().next_back().filter(|last| last.text.ends_with(' ')).map_or(0.0, |last| {
        let ink = last.text.trim_end_matches(' ').len();
        last.glyphs.iter().filter(|glyph| glyph.text_range.start >= ink).map(|glyph| glyph.x_advance).sum()
    });
    pieces.map(|piece| piece.width).sum::<f32>() - hanging
}

impl Lines {
    fn add(&mut self, word: Unbroken) {
        if self.used + inked_width(&word) > self.room {
            self.end_line();
        }
        for (level, pieces) in word {
            for piece in pieces.iter().filter(|piece| !piece.glyphs.is_empty()) {
                self.used += piece.width;
                self.open.push((level, piece.clone()));
            }
        }
    }

    fn end_line(&mut self) {
        let levels: Vec<_> = self.open.iter().map(|(level, _)| *level).collect();
        let line: TextLine = BidiInfo::reorder_visual(&levels).into_iter().map(|at| self.open[at].1.clone()).collect();
        self.full.extend((!line.is_empty()).then_some(line));
        self.open.clear();
        self.used = 0.0;
    }
}

pub fn draw(surface: &mut Surface, line: &TextLine, style: Style, (mut x, y): (f32, f32)) {
    for run in line.chunk_by(|a, b| std::ptr::eq(a.face, b.face) && a.is_rtl == b.is_rtl) {
        // The glyphs stand from left to right, and their text in reading order.
        let length: usize = run.iter().map(|piece| piece.text.len()).sum();
        let (mut text, mut glyphs) = (String::with_capacity(length), Vec::new());
        for piece in run {
            let start = if piece.is_rtl { length - text.len() - piece.text.len() } else { text.len() };
            text.insert_str(if piece.is_rtl { 0 } else { start }, &piece.text);
            glyphs.extend(piece.glyphs.iter().map(|glyph| {
                let text_range = start + glyph.text_range.start..start + glyph.text_range.end;
                KrillaGlyph { text_range, ..glyph.clone() }
            }));
        }
        surface.draw_glyphs(Point::from_xy(x, y), &glyphs, run[0].face.font.clone(), &text, style.size, false);
        x += style.size * run.iter().map(|piece| piece.width).sum::<f32>();
    }
}
