//! Which font has a character: ours, one that the operator names, or one on this machine.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use fontdb::{Database, FaceInfo, Stretch, Style};
use krilla::text::Font;
use rustybuzz::ttf_parser::{self, Permissions};

const REGULAR: &[u8] = include_bytes!("../../../../public/fonts/pdf/Inter-Regular.otf");
const STRONG: &[u8] = include_bytes!("../../../../public/fonts/pdf/Inter-SemiBold.otf");
/// For Arabic, Hebrew and other scripts that Inter lacks.
const FALLBACK: &[u8] = include_bytes!("../../../../public/fonts/pdf/DejaVuSans.ttf");

pub struct Face {
    pub font: Font,
    pub tables: rustybuzz::Face<'static>,
}

impl Face {
    fn new(data: &'static [u8], index: u32) -> Option<Self> {
        Some(Self { font: Font::new(data.into(), index)?, tables: rustybuzz::Face::from_slice(data, index)? })
    }

    pub fn has(&self, c: char) -> bool {
        self.tables.glyph_index(c).is_some_and(|glyph| glyph.0 != 0)
    }
}

pub struct BuiltIn {
    pub regular: Face,
    pub strong: Face,
    pub fallback: Face,
}

pub static BUILT_IN: LazyLock<Option<BuiltIn>> = LazyLock::new(|| {
    Some(BuiltIn { regular: Face::new(REGULAR, 0)?, strong: Face::new(STRONG, 0)?, fallback: Face::new(FALLBACK, 0)? })
});

/// A font in a file. Its bytes are read when it is first used, and then kept.
struct Candidate {
    info: FaceInfo,
    /// In order.
    characters: Vec<RangeInclusive<u32>>,
    face: OnceLock<Option<Face>>,
}

#[derive(Default)]
pub struct Collection {
    database: Database,
    candidates: Vec<Candidate>,
}

static NAMED: OnceLock<Collection> = OnceLock::new();

/// Searched only once some document holds a character that no other font has.
pub static SYSTEM: LazyLock<Collection> = LazyLock::new(|| {
    let mut database = Database::new();
    database.load_system_fonts();
    let mut system = Collection::of(database);
    system.candidates.retain(|candidate| candidate.info.style == Style::Normal);
    // The order of a folder's files must not choose the font.
    system.candidates.sort_by_cached_key(|Candidate { info, .. }| {
        let name = &info.post_script_name;
        (info.monospaced, info.stretch != Stretch::Normal, !name.contains("Sans"), name.clone())
    });
    system
});

/// Names the font files, or folders of them, that come before the machine's. Call it once, before any PDF is made.
pub fn use_fonts(paths: &[PathBuf]) -> Result<(), String> {
    let mut database = Database::new();
    for path in paths {
        load(&mut database, path).map_err(|why| format!("{}: {why}", path.display()))?;
    }
    NAMED.set(Collection::of(database)).map_err(|_| "the fonts were already chosen".into())
}

fn load(database: &mut Database, path: &Path) -> Result<(), String> {
    let before = database.len();
    match path.is_dir() {
        true => database.load_fonts_dir(path),
        false => database.load_font_file(path).map_err(|error| error.to_string())?,
    }
    if database.len() == before {
        return Err("it holds no TrueType or OpenType font (.ttf, .otf or .ttc)".into());
    }
    if !database.faces().skip(before).any(|info| characters(database, info).is_some()) {
        return Err("it holds no font that has outlines and whose licence lets a PDF embed it".into());
    }
    Ok(())
}

pub fn named() -> Option<&'static Collection> {
    NAMED.get()
}

/// `None` for a font that a PDF cannot hold.
fn characters(database: &Database, info: &FaceInfo) -> Option<Vec<RangeInclusive<u32>>> {
    let read = |data: &[u8], index| {
        let face = ttf_parser::Face::parse(data, index).ok()?;
        let tables = face.tables();
        let has_outlines = (tables.glyf.is_some() || tables.cff.is_some()) && tables.cbdt.is_none();
        // Apple's LastResort has a box for every character.
        let is_usable =
            face.permissions() != Some(Permissions::Restricted) && !info.post_script_name.contains("LastResort");
        if !has_outlines || !is_usable {
            return None;
        }
        let mut all = Vec::new();
        for map in tables.cmap?.subtables.into_iter().filter(|map| map.is_unicode()) {
            map.codepoints(|c| all.push(c));
        }
        all.sort_unstable();
        Some(all.chunk_by(|a, b| b - a <= 1).map(|run| run[0]..=run[run.len() - 1]).collect())
    };
    database.with_face_data(info.id, read).flatten()
}

/// Chinese, Japanese and Korean share characters and draw them differently. Fonts say which by a part of their name.
fn regional_marks(language: &str) -> &'static [&'static str] {
    let has = |subtag: &str| language.split('-').any(|own| own == subtag);
    match () {
        _ if has("ja") => &["JP", "jp"],
        _ if has("ko") => &["KR", "kr"],
        _ if has("Hant") || has("TW") || has("HK") => &["TC", "tc-"],
        _ => &["SC", "sc-"],
    }
}

impl Collection {
    fn of(database: Database) -> Self {
        let candidate = |info: &FaceInfo| {
            Some(Candidate { characters: characters(&database, info)?, info: info.clone(), face: OnceLock::new() })
        };
        let candidates = database.faces().filter_map(candidate).collect();
        Self { database, candidates }
    }

    /// Of those that have the character, the first of the nearest weight, in the forms of `language` if there is one.
    pub fn having(&'static self, c: char, is_strong: bool, language: &str) -> Option<&'static Face> {
        let (weight, marks) = (if is_strong { 600 } else { 400 }, regional_marks(language));
        let mut listing: Vec<_> = self.candidates.iter().filter(|candidate| candidate.lists(c)).collect();
        listing.sort_by_key(|Candidate { info, .. }| {
            let is_regional = marks.iter().any(|mark| info.post_script_name.contains(mark));
            (info.weight.0.abs_diff(weight), !is_regional)
        });
        listing.into_iter().filter_map(|candidate| self.face(candidate)).find(|face| face.has(c))
    }

    fn face(&self, candidate: &'static Candidate) -> Option<&'static Face> {
        let read = |data: &[u8], index| Face::new(data.to_vec().leak(), index);
        candidate.face.get_or_init(|| self.database.with_face_data(candidate.info.id, read).flatten()).as_ref()
    }
}

impl Candidate {
    fn lists(&self, c: char) -> bool {
        let place = self.characters.partition_point(|range| *range.end() < c.into());
        self.characters.get(place).is_some_and(|range| range.contains(&c.into()))
    }
}
