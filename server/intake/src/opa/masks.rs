//! Which parts of an event OPA's `system.log.mask` rules removed or replaced.

use lineage_proof::value::Name;
use serde_json::Value as Json;

use crate::table::plain;

/// The ways to those parts. Their names are [`plain`], since a setting's names ignore case and punctuation.
pub struct Masks {
    erased: Vec<Vec<String>>,
    replaced: Vec<Vec<String>>,
}

impl Masks {
    pub fn of(event: &Json) -> Self {
        let paths = |key: &str| -> Vec<Vec<String>> {
            let pointers = event[key].as_array().into_iter().flatten().filter_map(Json::as_str);
            pointers.map(|pointer| pointer.split('/').skip(1).map(step).collect()).collect()
        };
        Self { erased: paths("erased"), replaced: paths("masked") }
    }

    /// Whether the value at `path`, or a part of it, is not the one that the policy saw or gave.
    pub fn touches(&self, path: &[Name]) -> bool {
        self.erased.iter().chain(&self.replaced).any(|mask| overlap(mask, path))
    }

    /// As [`Self::touches`], by removal alone.
    pub fn erases(&self, path: &[Name]) -> bool {
        self.erased.iter().any(|mask| overlap(mask, path))
    }
}

/// One name of a pointer, whose escapes stand only for punctuation.
fn step(name: &str) -> String {
    plain(&name.replace("~0", "").replace("~1", "").replace("%2F", "").replace("%2f", ""))
}

fn overlap(mask: &[String], path: &[Name]) -> bool {
    mask.iter().zip(path).all(|(masked, name)| *masked == plain(name))
}
