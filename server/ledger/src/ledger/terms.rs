//! The terms under which a search finds a record: the words of its personal values.
//!
//! A term is posted as a hash, and an erasure takes it out with its value. So what [`terms_of`] gives for a text must
//! not change without a migration that derives the postings again.

use std::collections::BTreeSet;

use lineage_proof::record::{Part, Record, Tag};
use lineage_proof::value::{Name, Value};
use lineage_rules::domain::{Domain, Field};
use lineage_rules::erasure::Erasure;
use unicode_normalization::UnicodeNormalization;

use super::Book;
use crate::error::Result;
use crate::store::Posting;

/// A longer value is prose, and is not indexed.
const MAX_BYTES: usize = 200;
const MAX_WORDS: usize = 8;
/// Of the parameters, and of the fields, that no domain declares.
const MAX_UNDECLARED: usize = 16;

/// Where a value stands. Each place has postings of its own, so a search never reads those of a field hidden from it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Field { entity: Name, field: Name },
    Param(Name),
    Undeclared,
}

/// One personal value of a record.
pub struct Findable<'a> {
    /// Of its part.
    pub position: usize,
    pub place: Place,
    pub name: Name,
    pub declared: Option<&'a Field>,
    pub text: Name,
}

/// One posting that an erasure takes out.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PostedTerm {
    entry: u64,
    place: Place,
    term: String,
}

impl Place {
    pub fn posting<'a>(&'a self, domain: &'a str, term: &'a str) -> Posting<'a> {
        let (entity, name) = match self {
            Self::Field { entity, field } => (entity.as_str(), field.as_str()),
            Self::Param(name) => ("", name.as_str()),
            Self::Undeclared => ("", ""),
        };
        Posting::Term { domain, entity, name, term }
    }
}

/// Nobody is listed by a protected value.
pub fn is_findable(field: &Field) -> bool {
    field.erasable && !field.protected
}

/// Without case, accents or punctuation.
fn words_of(text: &str) -> Vec<String> {
    let plain = |word: &str| {
        let letters = word.nfkd().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase);
        letters.collect::<String>().replace('ß', "ss").replace('ς', "σ")
    };
    text.split([' ', '\t', '\n', '\u{a0}', ',']).map(plain).filter(|word| !word.is_empty()).collect()
}

/// The one term for all of a text. "Keller, Anna" gives that of "Anna Keller", and a number's spacing does not matter.
fn whole_term(text: &str) -> String {
    let mut words = words_of(text);
    if words.iter().all(|word| word.bytes().all(|byte| byte.is_ascii_digit())) {
        return words.concat();
    }
    words.sort();
    words.join(" ")
}

/// A double name with a space for each hyphen, apostrophe or slash. A date, a number or an address stays whole.
fn parted(text: &str) -> String {
    const JOINERS: [char; 8] = ['-', '\u{2010}', '\u{2011}', '–', '\'', '’', 'ʼ', '/'];
    let part = |word: &str| match word.contains(|letter: char| letter.is_numeric() || letter == '@') {
        true => word.to_owned(),
        false => word.replace(JOINERS, " "),
    };
    text.split_whitespace().map(part).collect::<Vec<_>>().join(" ")
}

/// What a search for `text` looks up: its double names as one word, and as two.
pub fn sought_terms(text: &str) -> BTreeSet<String> {
    BTreeSet::from([whole_term(text), whole_term(&parted(text))])
}

/// The whole text, each of its words, and each part of a double name.
pub fn terms_of(text: &str) -> BTreeSet<String> {
    let words = if text.len() > MAX_BYTES { Vec::new() } else { words_of(text) };
    if words.is_empty() || words.len() > MAX_WORDS {
        return BTreeSet::new();
    }
    let parts = words_of(&parted(text)).into_iter().take(2 * MAX_WORDS);
    let double_names = text.split_whitespace().map(|word| whole_term(&parted(word)));
    let each = words.into_iter().chain(parts).chain(double_names);
    each.filter(|word| word.len() > 1).chain(sought_terms(text)).collect()
}

fn as_text(value: &Value) -> Option<Name> {
    match value {
        Value::Text(text) => Some(text.clone()),
        Value::Date(day) => Some(day.to_string().into()),
        Value::Json(json) if json.starts_with('"') && json.len() <= 2 * MAX_BYTES => {
            value.to_json().as_str().map(Name::new)
        }
        _ => None,
    }
}

/// Those that `record` holds open. `domain` is the version that it names.
pub fn findable<'a>(domain: &'a Domain, record: &Record) -> Vec<Findable<'a>> {
    let intent = record.envelope.intent.as_ref().and_then(|intent| domain.intent(intent));
    // A reversal has thousands of slots, and most records write nothing personal.
    let identities = std::cell::LazyCell::new(|| record.identities());
    let mut found = Vec::new();
    let mut open_fields = 0;
    for (position, part) in record.parts.iter().enumerate() {
        let name = &part.label.name;
        let declared = |place, field: Option<&'a Field>| {
            let field = field.filter(|field| is_findable(field))?;
            Some(Findable { position, place, name: name.clone(), declared: Some(field), text: as_text(&part.value)? })
        };
        let undeclared = |(name, text)| Findable { position, place: Place::Undeclared, name, declared: None, text };
        match part.label.tag {
            Tag::Param => {
                let field = intent.and_then(|intent| intent.param(name)).map(|param| &param.field);
                found.extend(declared(Place::Param(name.clone()), field));
            }
            Tag::After if matches!(part.value, Value::Text(_) | Value::Date(_) | Value::Json(_)) => {
                let Some(entity) = identities.get(&part.label.slot).map(|row| &row.label.name) else { continue };
                let place = Place::Field { entity: entity.clone(), field: name.clone() };
                found.extend(declared(place, domain.field(entity, name)));
            }
            Tag::OpenAfter if open_fields < MAX_UNDECLARED => {
                open_fields += 1;
                let field = part.field().and_then(|(name, value)| Some((name.clone(), as_text(value)?)));
                found.extend(field.map(undeclared));
            }
            Tag::Params => found.extend(texts_in(part).into_iter().map(undeclared)),
            _ => {}
        }
    }
    found
}

fn texts_in(params: &Part) -> Vec<(Name, Name)> {
    let serde_json::Value::Object(members) = params.value.to_json() else { return Vec::new() };
    let texts = members.iter().filter_map(|(name, value)| Some((Name::new(name), Name::new(value.as_str()?))));
    texts.take(MAX_UNDECLARED).collect()
}

impl Book<'_> {
    /// Those of the parts whose position passes `is_meant`.
    fn terms(&self, record: &Record, is_meant: impl Fn(usize) -> bool) -> BTreeSet<PostedTerm> {
        let values = self.versions.of(record).map(|version| findable(version, record)).unwrap_or_default();
        let mut terms = BTreeSet::new();
        for value in values.iter().filter(|value| is_meant(value.position)) {
            let posted = |term| PostedTerm { entry: record.index, place: value.place.clone(), term };
            terms.extend(terms_of(&value.text).into_iter().map(posted));
        }
        terms
    }

    /// Also posts a row's first record under its id in lower case, unless the id is so already.
    pub(super) fn post_terms(&self, record: &Record) -> Result<()> {
        let db = self.snapshot.db;
        for PostedTerm { entry, place, term } in self.terms(record, |_| true) {
            db.post(place.posting(&self.name, &term), entry)?;
        }
        for link in record.links().filter(|link| link.previous.is_none()) {
            let id = link.row.id.to_lowercase();
            if id != link.row.id {
                db.post(Posting::Cased { domain: &self.name, entity: &link.row.entity, id: &id }, record.index)?;
            }
        }
        Ok(())
    }

    /// The terms that no value of their record has, once `erasure` is made.
    pub(super) fn erased_terms(&self, erasure: &Erasure) -> Vec<PostedTerm> {
        let mut erased = Vec::new();
        for (record, positions) in erasure.parts.values() {
            let kept = self.terms(record, |position| !positions.contains(&position));
            let going = self.terms(record, |position| positions.contains(&position));
            erased.extend(going.into_iter().filter(|term| !kept.contains(term)));
        }
        erased
    }

    pub(super) fn unpost_terms(&self, terms: &[PostedTerm]) -> Result<()> {
        self.snapshot.db.unpost(terms.iter().map(|it| (it.place.posting(&self.name, &it.term), it.entry)))
    }
}
