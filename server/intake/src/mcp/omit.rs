//! Keeps named arguments out of the log.

use serde_json::{Value as Json, json};

use crate::{about, read_json};

/// A shorter text would be found in most answers by chance.
const SHORTEST_SOUGHT: usize = 4;

/// What is kept out of one call's records.
#[derive(Clone, Debug, Default)]
pub(super) struct Omissions {
    names: Vec<String>,
    /// The values that were left out, as JSON writes them within a string.
    texts: Vec<String>,
    /// The call could not be read, so nobody knows what its answer might repeat.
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
        if text.len() >= SHORTEST_SOUGHT {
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
        let mut longest_first: Vec<_> = self.texts.iter().collect();
        longest_first.sort_by_key(|text| std::cmp::Reverse(text.len()));
        let scrubbed = longest_first.into_iter().fold(written.clone(), |all, text| all.replace(text, "[omitted]"));
        if scrubbed == written { about::kept(raw) } else { in_part(&scrubbed, raw) }
    }
}
