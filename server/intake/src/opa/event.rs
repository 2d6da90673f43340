//! Reads one event of an upload, however large or deep. What cannot be kept whole still yields the values that the
//! settings name, so such an event keeps its subject, its owner and its outcome.

use std::io::{self, BufRead};

use lineage_proof::value::{MAX_TEXT, Name};
use serde_json::{Map, Value as Json, json};

use crate::read_json;
use crate::scan::{self, Scanner, Tape};
use crate::table::plain;

/// The bytes of an event that are kept as JSON.
const MAX_KEPT: usize = MAX_TEXT / 2;
/// A member up to this size, such as the time, is kept even after a large one.
const SMALL: usize = 2 << 10;
const EXCERPT: usize = MAX_TEXT / 16;
/// JSON parsers commonly stop at 128 levels, and a reply wraps the event in several.
const MAX_DEPTH: usize = 100;
/// OPA writes about twenty.
const MAX_MEMBERS: usize = 100;
/// The bytes of all of an event's outlines. Keys that differ only in case lead down the same path, without end.
const MAX_OUTLINED: usize = 8 * MAX_KEPT;

/// A way into an event, such as `input.customer`.
pub type Path<'a> = &'a [Name];

#[derive(Default)]
pub struct Event {
    /// Its members, each whole or as an excerpt.
    pub kept: Map<String, Json>,
    /// For each member that is not whole, what it holds along the wanted paths.
    outlines: Map<String, Json>,
    pub is_shortened: bool,
    /// About how many bytes it holds.
    pub bytes: usize,
}

impl Event {
    /// `None` if the next item is no object.
    pub fn read<R: BufRead>(scanner: &mut Scanner<R>, wanted: &[Path]) -> io::Result<Option<Self>> {
        if !scanner.eat(b'{')? {
            return scanner.skip_value().map(|()| None);
        }
        let (mut event, mut room) = (Self::default(), MAX_OUTLINED);
        while scanner.has_item(b'}')? {
            let key = scanner.key()?;
            let paths = below(wanted, &key);
            let (tape, outline) = scanner.taped(MAX_KEPT, |scanner| outline(scanner, &paths, 0, &mut room))?;
            if event.kept.len() < MAX_MEMBERS || key == "decision_id" {
                event.add(key, &tape, outline);
            } else {
                event.is_shortened = true;
            }
        }
        Ok(Some(event))
    }

    fn add(&mut self, key: String, tape: &Tape, outline: Json) {
        match parsed(tape) {
            Some(value) if tape.length <= SMALL || self.bytes + tape.length <= MAX_KEPT => {
                self.bytes += tape.length;
                self.kept.insert(key, value);
            }
            value => {
                self.bytes += tape.length.min(EXCERPT);
                self.is_shortened = true;
                self.kept.insert(key.clone(), excerpt(&tape.head, tape.length));
                self.outlines.insert(key, value.unwrap_or(outline));
            }
        }
    }

    /// What the settings are evaluated on.
    pub fn view(&self) -> Json {
        let members =
            self.kept.iter().map(|(key, value)| (key.clone(), self.outlines.get(key).unwrap_or(value).clone()));
        members.collect()
    }
}

/// The start of a value's text, and the length of all of it.
pub fn excerpt(start: &[u8], length: usize) -> Json {
    let text = String::from_utf8_lossy(start);
    json!({"unparsed": &text[..text.floor_char_boundary(EXCERPT)], "bytes": length})
}

fn parsed(tape: &Tape) -> Option<Json> {
    read_json(tape.whole().filter(|bytes| scan::depth(bytes) <= MAX_DEPTH)?).ok()
}

/// The rest of each path that starts with `key`.
fn below<'a>(paths: &[Path<'a>], key: &str) -> Vec<Path<'a>> {
    let key = plain(key);
    paths
        .iter()
        .filter_map(|path| path.split_first())
        .filter(|(first, _)| plain(first) == key)
        .map(|(_, rest)| rest)
        .collect()
}

/// Passes over a value, and gives an object of what lies along `paths`. An array's items are keyed by their positions.
fn outline<R: BufRead>(scanner: &mut Scanner<R>, paths: &[Path], depth: usize, room: &mut usize) -> io::Result<Json> {
    let leads_on = depth < MAX_DEPTH && paths.iter().any(|path| !path.is_empty());
    let close = if leads_on && scanner.eat(b'{')? {
        b'}'
    } else if leads_on && scanner.eat(b'[')? {
        b']'
    } else {
        return scanner.skip_value().map(|()| json!({}));
    };
    let (mut found, mut position) = (Map::new(), 0u64);
    while scanner.has_item(close)? {
        let key = if close == b'}' { scanner.key()? } else { position.to_string() };
        position += 1;
        let paths = below(paths, &key);
        if paths.is_empty() || found.len() == MAX_MEMBERS || *room == 0 {
            scanner.skip_value()?;
            continue;
        }
        let limit = if paths.iter().any(|path| path.is_empty()) { MAX_KEPT } else { 0 };
        let (tape, outline) = scanner.taped(limit, |scanner| outline(scanner, &paths, depth + 1, room))?;
        *room = room.saturating_sub(SMALL + tape.head.len());
        found.insert(key, parsed(&tape).unwrap_or(outline));
    }
    Ok(Json::Object(found))
}
