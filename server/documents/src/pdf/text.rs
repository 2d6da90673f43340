//! Text as lines of glyphs: fonts, line breaks and reading order.

use std::fmt::Write;

use krilla::geom::Point;
use krilla::surface::Surface;
use krilla::text::{Font, GlyphId, KrillaGlyph, TextDirection};
use rustybuzz::{Direction, UnicodeBuffer};
use unicode_bidi::{Level, ParagraphBidiInfo};

const REGULAR: &[u8] = include_bytes!("../../../../public/fonts/pdf/Inter-Regular.otf");
const STRONG: &[u8] = include_bytes!("../../../../public/fonts/pdf/Inter-SemiBold.otf");
/// For Arabic, Hebrew and other scripts that Inter lacks.
const FALLBACK: &[u8] = include_bytes!("../../../../public/fonts/pdf/DejaVuSans.ttf");

pub struct Face {
    font: Font,
    metrics: rustybuzz::Face<'static>,
}

impl Face {
    fn new(data: &'static [u8]) -> Option<Self> {
        Some(Self { font: Font::new(data.into(), 0)?, metrics: rustybuzz::Face::from_slice(data, 0)? })
    }

    /// Its glyph for a character, with the advance in ems.
    fn glyph(&self, c: char) -> Option<(u32, f32)> {
        let id = self.metrics.glyph_index(c)?;
        Some((id.0.into(), f32::from(self.metrics.glyph_hor_advance(id)?) / self.font.units_per_em()))
    }
}

pub struct Fonts {
    regular: Face,
    strong: Face,
    fallback: Face,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub size: f32,
    pub strong: bool,
    pub quiet: bool,
}

/// Part of a line in one font and one direction.
pub struct TextRun {
    text: String,
    /// The direction in which the fallback font shapes it; `None` for Inter, which is set glyph by glyph.
    shaped: Option<TextDirection>,
}

/// From left to right.
pub type TextLine = Vec<TextRun>;

/// They steer the reading order, and have no shape.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{2066}'..='\u{2069}' | '\u{fe0f}')
}

fn is_arabic(c: char) -> bool {
    matches!(c, '\u{600}'..='\u{6ff}')
}

impl Fonts {
    pub fn new() -> Option<Self> {
        Some(Self { regular: Face::new(REGULAR)?, strong: Face::new(STRONG)?, fallback: Face::new(FALLBACK)? })
    }

    fn main(&self, style: Style) -> &Face {
        if style.strong { &self.strong } else { &self.regular }
    }

    fn advance(&self, c: char, style: Style) -> Option<f32> {
        let glyph = || self.main(style).glyph(c).or_else(|| self.fallback.glyph(c));
        if is_invisible(c) { Some(0.0) } else { glyph().map(|(_, advance)| advance * style.size) }
    }

    /// The text with each character that no font has given by its number, and whether there was one.
    pub fn marked(&self, text: &str, style: Style) -> (String, bool) {
        let (mut marked, mut lacks) = (String::new(), false);
        for c in text.chars().map(|c| if c.is_control() { ' ' } else { c }) {
            match self.advance(c, style) {
                Some(_) => marked.push(c),
                None => lacks |= write!(marked, "[U+{:04X}]", u32::from(c)).is_ok(),
            }
        }
        (marked, lacks)
    }

    /// Breaks marked text where Unicode allows, and inside a word that is wider than a line.
    pub fn lines(&self, text: &str, style: Style, width: f32) -> Vec<TextLine> {
        let mut breaks = unicode_linebreak::linebreaks(text).map(|(at, _)| at).peekable();
        let (mut ranges, mut start, mut used, mut allowed) = (Vec::new(), 0, 0.0, None);
        for (at, c) in text.char_indices() {
            if breaks.next_if_eq(&at).is_some() {
                allowed = Some((at, used));
            }
            let advance = self.advance(c, style).unwrap_or_default();
            if used + advance > width && c != ' ' && at > start {
                let (end, taken) = allowed.take().unwrap_or((at, used));
                ranges.push(start..end);
                (start, used) = (end, used - taken);
            }
            used += advance;
        }
        ranges.extend((start < text.len()).then_some(start..text.len()));
        let order = ParagraphBidiInfo::new(text, Some(Level::ltr()));
        let line = |range| match order.has_rtl() {
            true => {
                let (levels, runs) = order.visual_runs(range);
                runs.into_iter()
                    .flat_map(|run| self.runs(&text[run.clone()], levels[run.start].is_rtl(), style))
                    .collect()
            }
            false => self.runs(&text[range], false, style),
        };
        ranges.into_iter().map(line).collect()
    }

    fn runs(&self, text: &str, is_rtl: bool, style: Style) -> TextLine {
        let direction = if is_rtl { TextDirection::RightToLeft } else { TextDirection::LeftToRight };
        let mut runs: TextLine = Vec::new();
        for c in text.chars().filter(|c| !is_invisible(*c)) {
            let is_shaped = self.main(style).glyph(c).is_none() || (is_rtl && self.fallback.glyph(c).is_some());
            let shaped = is_shaped.then_some(direction);
            // The shaper takes a run's script from its first letter, and Arabic joins only as Arabic.
            let fits = |run: &&mut TextRun| !is_arabic(c) || run.text.starts_with(is_arabic);
            match runs.last_mut().filter(|run| run.shaped == shaped).filter(fits) {
                Some(run) => run.text.push(c),
                None => runs.push(TextRun { text: c.into(), shaped }),
            }
        }
        if is_rtl {
            runs.reverse();
        }
        runs
    }

    pub fn draw(&self, surface: &mut Surface, line: &TextLine, style: Style, (mut x, y): (f32, f32)) {
        for TextRun { text, shaped } in line {
            let start = Point::from_xy(x, y);
            x += style.size
                * match shaped {
                    Some(direction) => {
                        surface.draw_text(start, self.fallback.font.clone(), style.size, text, false, *direction);
                        self.shaped_width(text, *direction)
                    }
                    None => {
                        let glyphs = text.char_indices().filter_map(|(at, c)| {
                            let (id, advance) = self.main(style).glyph(c)?;
                            Some(KrillaGlyph::new(
                                GlyphId::new(id),
                                advance,
                                0.0,
                                0.0,
                                0.0,
                                at..at + c.len_utf8(),
                                None,
                            ))
                        });
                        let glyphs: Vec<_> = glyphs.collect();
                        surface.draw_glyphs(start, &glyphs, self.main(style).font.clone(), text, style.size, false);
                        glyphs.iter().map(|glyph| glyph.x_advance).sum()
                    }
                };
        }
    }

    fn shaped_width(&self, text: &str, direction: TextDirection) -> f32 {
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(text);
        buffer.set_direction(match direction {
            TextDirection::RightToLeft => Direction::RightToLeft,
            _ => Direction::LeftToRight,
        });
        let shaped = rustybuzz::shape(&self.fallback.metrics, &[], buffer);
        shaped.glyph_positions().iter().map(|glyph| glyph.x_advance as f32).sum::<f32>()
            / self.fallback.font.units_per_em()
    }
}
