//! A word as glyphs, each part of it in a font that has it.

use std::collections::HashMap;
use std::rc::Rc;

use krilla::text::{GlyphId, KrillaGlyph};
use rustybuzz::{Direction, ShapePlan, UnicodeBuffer};
use unicode_script::{Script, UnicodeScript};
use unicode_segmentation::UnicodeSegmentation;

use super::fonts::{BUILT_IN, BuiltIn, Face, SYSTEM, named};

/// Text in one font, script and direction.
pub struct Piece {
    pub face: &'static Face,
    pub text: String,
    pub is_rtl: bool,
    /// From left to right, measured in ems.
    pub glyphs: Vec<KrillaGlyph>,
    pub width: f32,
}

/// In reading order.
pub type Word = Rc<[Rc<Piece>]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Manner {
    pub is_strong: bool,
    pub is_rtl: bool,
}

/// They steer the reading order or the breaking of lines, and have no shape.
fn is_dropped(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

/// They only tell the shaper whether letters join, so a font need not have them.
fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200c}' | '\u{200d}')
}

/// Serves one document, and shapes each of its words once.
pub struct Shaper {
    own: &'static BuiltIn,
    language: &'static str,
    faces: HashMap<(char, Manner), Option<&'static Face>>,
    plans: HashMap<(*const Face, rustybuzz::Script, Direction), ShapePlan>,
    words: HashMap<Manner, HashMap<String, Word>>,
}

impl Shaper {
    pub fn new(language: &'static str) -> Option<Self> {
        let own = BUILT_IN.as_ref()?;
        Some(Self { own, language, faces: HashMap::new(), plans: HashMap::new(), words: HashMap::new() })
    }

    fn main(&self, manner: Manner) -> &'static Face {
        if manner.is_strong { &self.own.strong } else { &self.own.regular }
    }

    /// Whether some font has it, or it needs none.
    pub fn can_print(&mut self, c: char, is_strong: bool) -> bool {
        c.is_ascii() || is_dropped(c) || is_joiner(c) || self.face(c, Manner { is_strong, is_rtl: false }).is_some()
    }

    fn face(&mut self, c: char, manner: Manner) -> Option<&'static Face> {
        let (main, fallback, language) = (self.main(manner), &self.own.fallback, self.language);
        *self.faces.entry((c, manner)).or_insert_with(|| {
            let built_in = |face: &'static Face| face.has(c).then_some(face);
            // Spaces and stops amid Hebrew or Arabic come from its font, so that a line of it is one run.
            let first = if manner.is_rtl { None } else { built_in(main) };
            first
                .or_else(|| named()?.having(c, manner.is_strong, language))
                .or_else(|| built_in(fallback))
                .or_else(|| built_in(main))
                .or_else(|| SYSTEM.having(c, manner.is_strong, language))
        })
    }

    /// One font for a letter and its marks, if any has them all.
    fn face_of_all(&mut self, grapheme: &str, manner: Manner) -> Option<&'static Face> {
        let needed = || grapheme.chars().filter(|c| !is_joiner(*c));
        needed().filter_map(|c| self.face(c, manner)).find(|face| needed().all(|c| face.has(c)))
    }

    pub fn word(&mut self, text: &str, manner: Manner) -> Word {
        if let Some(word) = self.words.get(&manner).and_then(|words| words.get(text)) {
            return word.clone();
        }
        let visible: String = text.chars().filter(|c| !is_dropped(*c)).collect();
        let runs = if visible.is_ascii() && !manner.is_rtl {
            vec![(self.main(manner), visible)]
        } else {
            self.runs(&visible, manner)
        };
        let word: Word = runs.into_iter().map(|(face, text)| Rc::new(self.piece(face, text, manner))).collect();
        self.words.entry(manner).or_default().insert(text.into(), word.clone());
        word
    }

    /// Splits it where the font changes, or the script, since the shaper takes one of each.
    fn runs(&mut self, text: &str, manner: Manner) -> Vec<(&'static Face, String)> {
        let mut letters = Vec::new();
        for grapheme in text.graphemes(true) {
            match self.face_of_all(grapheme, manner) {
                Some(face) => letters.push((face, grapheme.to_owned())),
                None => {
                    let needed = grapheme.chars().filter(|c| !is_joiner(*c));
                    letters.extend(needed.filter_map(|c| Some((self.face(c, manner)?, c.to_string()))));
                }
            }
        }
        let (mut runs, mut script) = (Vec::<(&Face, String)>::new(), None);
        for (face, letter) in letters {
            let own = letter.chars().map(|c| c.script()).find(|own| !matches!(own, Script::Common | Script::Inherited));
            let is_same_script = own.is_none() || script.is_none() || own == script;
            match runs.last_mut().filter(|(last, _)| std::ptr::eq(*last, face) && is_same_script) {
                Some((_, run)) => {
                    run.push_str(&letter);
                    script = script.or(own);
                }
                None => {
                    runs.push((face, letter));
                    script = own;
                }
            }
        }
        runs
    }

    fn piece(&mut self, face: &'static Face, text: String, manner: Manner) -> Piece {
        // Inter would swap in ligatures and other forms that a search of the PDF then misses.
        let has_marks = !text.is_ascii() && text.graphemes(true).count() < text.chars().count();
        let is_plain = std::ptr::eq(face, self.main(manner)) && !manner.is_rtl && !has_marks;
        let glyphs = if is_plain { one_by_one(face, &text) } else { self.shaped(face, &text, manner) };
        Piece { face, text, is_rtl: manner.is_rtl, width: glyphs.iter().map(|glyph| glyph.x_advance).sum(), glyphs }
    }

    fn shaped(&mut self, face: &'static Face, text: &str, manner: Manner) -> Vec<KrillaGlyph> {
        let direction = if manner.is_rtl { Direction::RightToLeft } else { Direction::LeftToRight };
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(text);
        buffer.set_direction(direction);
        buffer.guess_segment_properties();
        let script = buffer.script();
        buffer.set_script(script);
        let plan = self.plans.entry((face, script, direction)).or_insert_with(|| {
            ShapePlan::new(&face.tables, direction, Some(script), self.language.parse().ok().as_ref(), &[])
        });
        let shaped = rustybuzz::shape_with_plan(&face.tables, plan, buffer);
        // A glyph stands for the text from its own cluster to the next.
        let mut starts: Vec<_> = shaped.glyph_infos().iter().map(|glyph| glyph.cluster as usize).collect();
        starts.sort_unstable();
        let ems = |units: i32| units as f32 / face.font.units_per_em();
        let glyphs = shaped.glyph_infos().iter().zip(shaped.glyph_positions()).map(|(glyph, place)| {
            let start = glyph.cluster as usize;
            let end = starts.get(starts.partition_point(|other| *other <= start)).copied().unwrap_or(text.len());
            let [advance, right, up] = [place.x_advance, place.x_offset, place.y_offset].map(ems);
            KrillaGlyph::new(GlyphId::new(glyph.glyph_id), advance, right, up, 0.0, start..end, None)
        });
        glyphs.collect()
    }
}

fn one_by_one(face: &Face, text: &str) -> Vec<KrillaGlyph> {
    let glyphs = text.char_indices().filter_map(|(at, c)| {
        let id = face.tables.glyph_index(c)?;
        let advance = f32::from(face.tables.glyph_hor_advance(id)?) / face.font.units_per_em();
        Some(KrillaGlyph::new(GlyphId::new(id.0.into()), advance, 0.0, 0.0, 0.0, at..at + c.len_utf8(), None))
    });
    glyphs.collect()
}
