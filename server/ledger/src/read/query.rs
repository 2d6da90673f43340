//! The parameters of the `decisions` routes, which the sealed routes and the CLI share.

use std::str::FromStr;

use lineage_api::parameter::{
    AFTER, AS, ATTEMPTS, EFFECT_ID, ENTITY, ID, INDEX, LIMIT, MODE, ORDER, PERSON, Parameter, SAMPLE, SEED, SIZE,
    VIEWER, WHERE, WITHOUT_EFFECT,
};
use lineage_proof::value::{Name, RowKey};
use lineage_rules::whatif::Mode;

use crate::auth::ActingAs;
use crate::error::{Result, bad_request};
use crate::store::Order;

const DEFAULT_LIMIT: usize = 100;
pub const MAX_LIMIT: usize = 500;
const MAX_LEFT_OUT: usize = 100;
/// An empty one is a script's slip, and to read it as absent would give more than was asked for.
const NEVER_EMPTY: [Parameter; 6] = [ENTITY, ID, EFFECT_ID, PERSON, WITHOUT_EFFECT, AS];

const FLAGS: [(&str, bool); 4] = [("true", true), ("false", false), ("1", true), ("0", false)];
const MODES: [(&str, Mode); 2] = [("refold", Mode::Refold), ("replay", Mode::Replay)];
const ORDERS: [(&str, Order); 2] = [("oldest", Order::Oldest), ("newest", Order::Newest)];

#[derive(Clone, Debug)]
pub struct Query {
    pub row: Option<RowKey>,
    pub effect_id: Option<Name>,
    /// Only what concerns this user.
    pub person: Option<Name>,
    pub acting_as: ActingAs,
    pub attempts: bool,
    pub wants_index: bool,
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
        let given = QueryPairs(&pairs);
        if let Some(empty) = NEVER_EMPTY.into_iter().find(|parameter| given.all(parameter.name).any(str::is_empty)) {
            return Err(bad_request(format!("`{}` is empty; give it a value, or leave it out", empty.name)));
        }
        let name = |parameter: Parameter| given.get(parameter.name).map(Name::new);
        let seed = given.get(SEED.name).unwrap_or_default();
        Ok(Self {
            row: name(ENTITY).zip(name(ID)).map(|(entity, id)| RowKey { entity, id }),
            effect_id: name(EFFECT_ID),
            person: name(PERSON),
            acting_as: ActingAs { role: name(AS), viewer: name(VIEWER) },
            attempts: given.flag(ATTEMPTS.name)?,
            wants_index: given.flag(INDEX.name)?,
            without: given.all(WITHOUT_EFFECT.name).map(Name::new).collect(),
            mode: given.choice(MODE.name, &MODES)?.unwrap_or(Mode::Refold),
            order: given.choice(ORDER.name, &ORDERS)?.unwrap_or(Order::Oldest),
            filter: given.get(WHERE.name).map(str::to_owned),
            sample: given.number(SAMPLE.name)?.map(|count| (count, seed.to_owned())),
            size: given.number(SIZE.name)?,
            limit: given.number(LIMIT.name)?.filter(|limit| *limit > 0).unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT),
            // On the `world` route it is a row's id. Elsewhere `check` refuses what is no number.
            after: given.number(AFTER.name).unwrap_or_default(),
            pairs,
        })
    }

    /// Refuses what makes no sense as a question about decisions.
    pub fn check(&self) -> Result<()> {
        self.number::<u64>(AFTER)?;
        let problem: String = match &self.sample {
            _ if self.row.is_none() && self.get(ENTITY).or(self.get(ID)).is_some() => {
                "`entity` and `id` go together".into()
            }
            _ if self.row.is_some() && self.effect_id.is_some() => {
                "give `entity` and `id`, or `effectId`, not both".into()
            }
            _ if self.person.is_some() && (self.row.is_some() || self.effect_id.is_some()) => {
                "`person` spans rows and decisions; leave out `entity`, `id` and `effectId`".into()
            }
            _ if self.without.len() > MAX_LEFT_OUT => format!("at most {MAX_LEFT_OUT} decisions can be left out"),
            Some((count, _)) if !(1..=MAX_LIMIT).contains(count) => format!("`sample` must be from 1 to {MAX_LIMIT}"),
            Some(_) if self.get(AFTER).is_some() => "a sample has no pages; leave out `after`".into(),
            None if self.get(SEED).is_some() => "`seed` needs `sample`".into(),
            _ => return Ok(()),
        };
        Err(bad_request(problem))
    }

    /// An empty value counts as absent.
    pub fn get(&self, name: impl AsRef<str>) -> Option<&str> {
        QueryPairs(&self.pairs).get(name.as_ref())
    }

    pub fn number<T: FromStr>(&self, name: impl AsRef<str>) -> Result<Option<T>> {
        QueryPairs(&self.pairs).number(name.as_ref())
    }

    pub fn choice<T: Copy>(&self, name: impl AsRef<str>, choices: &[(&str, T)]) -> Result<Option<T>> {
        QueryPairs(&self.pairs).choice(name.as_ref(), choices)
    }
}

/// A query's names and values, as text.
#[derive(Clone, Copy)]
struct QueryPairs<'a>(&'a [(String, String)]);

impl<'a> QueryPairs<'a> {
    fn all(self, name: &str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn get(self, name: &str) -> Option<&'a str> {
        self.all(name).rfind(|value| !value.is_empty())
    }

    fn number<T: FromStr>(self, name: &str) -> Result<Option<T>> {
        let number = self.get(name).map(str::parse).transpose();
        number.map_err(|_| bad_request(format!("`{name}` must be a whole number, not negative")))
    }

    /// With no value, as in `?attempts`, it is true.
    fn flag(self, name: &str) -> Result<bool> {
        let is_named = self.all(name).next().is_some();
        Ok(self.choice(name, &FLAGS)?.unwrap_or(is_named))
    }

    fn choice<T: Copy>(self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(given) = self.get(name) else { return Ok(None) };
        if let Some((_, choice)) = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(given)) {
            return Ok(Some(*choice));
        }
        let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        Err(bad_request(format!("`{name}` must be one of: {}", words.join(", "))))
    }
}
