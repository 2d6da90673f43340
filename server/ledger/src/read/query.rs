//! The parameters of the `decisions` routes, which the sealed routes and the CLI share.

use std::str::FromStr;

use lineage_proof::value::{Name, RowKey};
use lineage_rules::whatif::Mode;

use crate::auth::ActingAs;
use crate::error::{Result, bad_request};
use crate::store::Order;

const DEFAULT_LIMIT: usize = 100;
pub const MAX_LIMIT: usize = 500;
const MAX_LEFT_OUT: usize = 100;
/// An empty one is a script's slip, and to read it as absent would give more than was asked for.
const NEVER_EMPTY: [&str; 5] = ["entity", "id", "effectId", "withoutEffect", "as"];

#[derive(Clone, Debug)]
pub struct Query {
    pub row: Option<RowKey>,
    pub effect_id: Option<Name>,
    pub acting_as: ActingAs,
    pub attempts: bool,
    pub without: Vec<Name>,
    pub mode: Mode,
    pub filter: Option<String>,
    /// How many, and the seed.
    pub sample: Option<(usize, String)>,
    /// Only the log's first entries, this many.
    pub size: Option<u64>,
    /// The entry after which, in `order`, the page starts.
    pub after: Option<u64>,
    pub limit: usize,
    pub order: Order,
    /// Every parameter as it was given.
    pub pairs: Vec<(String, String)>,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_pairs(form_urlencoded::parse(text.as_bytes()).into_owned().collect())
    }

    pub fn from_pairs(pairs: Vec<(String, String)>) -> Result<Self> {
        if let Some((name, _)) = pairs.iter().find(|(name, value)| value.is_empty() && NEVER_EMPTY.contains(&&**name)) {
            return Err(bad_request(format!("`{name}` is empty; give it a value, or leave it out")));
        }
        let (row, effect_id, acting_as, without, filter, sample, size, after) = Default::default();
        let (attempts, mode, limit, order) = (false, Mode::Refold, DEFAULT_LIMIT, Order::Oldest);
        let mut query = Self {
            row,
            effect_id,
            acting_as,
            attempts,
            without,
            mode,
            filter,
            sample,
            size,
            after,
            limit,
            order,
            pairs,
        };
        let name = |key| query.get(key).map(Name::new);
        let (entity, id, effect_id, acting_as) =
            (name("entity"), name("id"), name("effectId"), ActingAs { role: name("as"), viewer: name("viewer") });
        (query.effect_id, query.acting_as) = (effect_id, acting_as);
        query.row = entity.zip(id).map(|(entity, id)| RowKey { entity, id });
        query.without =
            query.pairs.iter().filter(|(key, _)| key == "withoutEffect").map(|(_, value)| value.into()).collect();
        let is_named = query.pairs.iter().any(|(key, _)| key == "attempts");
        query.attempts = query
            .choice("attempts", &[("true", true), ("false", false), ("1", true), ("0", false)])?
            .unwrap_or(is_named);
        query.mode = query.choice("mode", &[("refold", Mode::Refold), ("replay", Mode::Replay)])?.unwrap_or(mode);
        query.order = query.choice("order", &[("oldest", Order::Oldest), ("newest", Order::Newest)])?.unwrap_or(order);
        query.filter = query.get("where").map(str::to_owned);
        query.sample = query.number("sample")?.map(|count| (count, query.get("seed").unwrap_or_default().to_owned()));
        (query.size, query.limit) =
            (query.number("size")?, query.number("limit")?.filter(|limit| *limit > 0).unwrap_or(limit).min(MAX_LIMIT));
        query.after = query.number("after").unwrap_or_default();
        Ok(query)
    }

    /// Refuses what makes no sense as a question about decisions.
    pub fn check(&self) -> Result<()> {
        self.number::<u64>("after")?;
        let problem: String = match &self.sample {
            _ if self.row.is_none() && self.get("entity").or(self.get("id")).is_some() => {
                "`entity` and `id` go together".into()
            }
            _ if self.row.is_some() && self.effect_id.is_some() => {
                "give `entity` and `id`, or `effectId`, not both".into()
            }
            _ if self.without.len() > MAX_LEFT_OUT => format!("at most {MAX_LEFT_OUT} decisions can be left out"),
            Some((count, _)) if !(1..=MAX_LIMIT).contains(count) => format!("`sample` must be from 1 to {MAX_LIMIT}"),
            Some(_) if self.get("after").is_some() => "a sample has no pages; leave out `after`".into(),
            None if self.get("seed").is_some() => "`seed` needs `sample`".into(),
            _ => return Ok(()),
        };
        Err(bad_request(problem))
    }

    /// An empty value counts as absent.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.pairs.iter().rev().find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.as_str())
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.get(name)
            .map(|value| {
                value.parse().map_err(|_| bad_request(format!("`{name}` must be a whole number, not negative")))
            })
            .transpose()
    }

    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let refuse = || {
            bad_request(format!(
                "`{name}` must be one of: {}",
                choices.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ")
            ))
        };
        self.get(name)
            .map(|given| {
                choices
                    .iter()
                    .find(|(word, _)| word.eq_ignore_ascii_case(given))
                    .map(|(_, choice)| *choice)
                    .ok_or_else(refuse)
            })
            .transpose()
    }
}
