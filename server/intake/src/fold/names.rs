//! Fold's names for collections, and ours for its entities and fields.

use lineage_proof::value::Name;

pub fn plural(word: &str) -> String {
    match word.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if word.ends_with('s') => format!("{word}es"),
        None => format!("{word}s"),
    }
}

pub fn lower_first(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// The entity whose rows a collection holds. `TimeSlot` may also live in `slots`.
pub fn entity_of<'a>(mut entities: impl Iterator<Item = &'a String> + Clone, collection: &str) -> Option<&'a String> {
    let collection = collection.to_lowercase();
    let is_plural = |word: &str| plural(&word.to_lowercase()) == collection;
    let whole = entities.clone().find(|entity| entity.to_lowercase() == collection || is_plural(entity));
    whole
        .or_else(|| entities.find(|entity| entity.rfind(char::is_uppercase).is_some_and(|at| is_plural(&entity[at..]))))
}

/// A name that a domain may declare. Any other character is spelled by its code, as in `unit_x20_price`.
pub fn declarable(name: &str) -> Name {
    let spell = |c: char| match c.is_alphanumeric() || "_-".contains(c) {
        true => c.to_string(),
        false => format!("_x{:x}_", u32::from(c)),
    };
    let spelled: String = name.chars().map(spell).collect();
    match spelled.starts_with(|c: char| c.is_alphabetic() || c == '_') && spelled != "id" {
        true => spelled.into(),
        false => format!("_{spelled}").into(),
    }
}
