//! Keeps named arguments out of the log.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::{about, read_json};

/// A shorter text would be found in most answers by chance.
const SHORTEST_SOUGHT: usize = 4;
/// Each takes a pass over the answer.
const MAX_SOUGHT: usize = 100;

/// What is kept out of one call's records.
#[derive(Clone, Debug, Default)]
pub(super) struct Omissions {
    names: Vec<String>,
    /// The values that were left out, as JSON writes them within a string.
    texts: BTreeSet<String>,
    /// The call could not be read, or left out too many values, so nobody knows what its answer might repeat.
    is_blind: bool,
}

/// In the form of [`about::kept`], which tells `lineage why` that the value cannot be compared.
fn in_part(text: &str, raw: &str) -> Json {
    const EXCERPT: usize = 64 << 10;
    json!({"unparsed": &text[..text.floor_char_boundary(EXCERPT)], "bytes": raw.len()})
}

impl Omissions {
    pub fn of(names: &[String]) -> Self {
        Self { names: names.to_vec(), ..Self::default() }
    }

    pub fn covers(&self, name: &str) -> bool {
        self.names.iter().any(|omitted| omitted.eq_ignore_ascii_case(name))
    }

    /// Replaces the value of each named key, at any depth.
    pub fn strip(&mut self, value: &mut Json) {
        match value {
            Json::Array(items) => items.iter_mut().for_each(|item| self.strip(item)),
            Json::Object(members) => {
                for (name, member) in members {
                    if self.covers(name) {
                        self.remember(&std::mem::replace(member, json!({"omitted": true})));
                    } else {
                        self.strip(member);
                    }
                }
            }
            _ => {}
        }
    }

    fn remember(&mut self, value: &Json) {
        let text = match value {
            Json::Array(items) => return items.iter().for_each(|item| self.remember(item)),
            Json::Object(members) => return members.values().for_each(|member| self.remember(member)),
            Json::Null | Json::Bool(_) => return,
            Json::Number(number) => number.to_string(),
            Json::String(text) => text.clone(),
        };
        if text.len() < SHORTEST_SOUGHT {
            return;
        }
        if self.texts.len() >= MAX_SOUGHT {
            self.is_blind = true;
        } else {
            // A tool often answers with JSON inside a text, where it is escaped twice.
            let escape = |text: &str| {
                let quoted = Json::from(text).to_string();
                quoted[1..quoted.len() - 1].to_owned()
            };
            let once = escape(&text);
            self.texts.extend([escape(&once), once]);
        }
    }

    /// Something that the client sent, without what is named. JSON that cannot be searched is left out whole.
    pub fn sent(&mut self, raw: &str) -> Option<String> {
        if self.names.is_empty() {
            return Some(raw.to_owned());
        }
        let mut value = read_json::<Json>(raw.as_bytes()).inspect_err(|_| self.is_blind = true).ok()?;
        self.strip(&mut value);
        Some(value.to_string())
    }

    pub fn kept_of_client(&mut self, raw: &str) -> Json {
        self.sent(raw).map_or_else(|| in_part("", raw), |sent| about::kept(&sent))
    }

    /// A tool may repeat what it was sent, above all in an error.
    pub fn kept_of_server(&self, raw: &str) -> Json {
        if self.texts.is_empty() && !self.is_blind {
            return about::kept(raw);
        }
        let parsed = read_json::<Json>(raw.as_bytes()).ok().filter(|_| !self.is_blind);
        let Some(written) = parsed.map(|value| value.to_string()) else { return in_part("", raw) };
        self.scrubbed(&written).map_or_else(|| about::kept(raw), |scrubbed| in_part(&scrubbed, raw))
    }

    /// `None` if it repeats nothing. All is found before any is replaced, since a value may be a part of the mark.
    fn scrubbed(&self, answer: &str) -> Option<String> {
        let mut is_secret = vec![false; answer.len()];
        for (start, found) in self.texts.iter().flat_map(|text| answer.match_indices(text.as_str())) {
            is_secret[start..start + found.len()].fill(true);
        }
        let mut scrubbed = String::new();
        for (at, letter) in answer.char_indices() {
            if !is_secret[at] {
                scrubbed.push(letter);
            } else if at == 0 || !is_secret[at - 1] {
                scrubbed.push_str("[omitted]");
            }
        }
        is_secret.contains(&true).then_some(scrubbed)
    }
}
