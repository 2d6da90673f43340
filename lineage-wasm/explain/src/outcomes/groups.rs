//! How often each protected group is confirmed, in figures that can be passed on.

use lineage_proof::value::{Map, Name, Value};
use serde::{Deserialize, Serialize};

use super::rounded;
use crate::document::facets::{Attribute, Membership};
use crate::document::literal;
use crate::words::{Words, capitalised};

/// A group of fewer decisions than this, or for a field of fewer rows, is suppressed.
pub const MIN_GROUP: usize = 10;
/// A value such as a date of birth makes no groups. With more than this many, all are suppressed.
const MAX_GROUPS: usize = 1_000;
/// Of the normal distribution, for 95%.
const Z: f64 = 1.959_963_984_540_054;

/// The groups of one protected parameter, named value or field. Noted events are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Comparison {
    /// As `sex`, or for a field `Customer.sex`.
    pub name: String,
    pub label: String,
    /// The highest rate first.
    pub groups: Vec<GroupRate>,
    /// The decisions of the groups that are not shown, together.
    pub suppressed: u64,
    /// The decisions whose value was erased.
    pub erased: u64,
    /// The decisions that have no value.
    pub unstated: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GroupRate {
    pub value: String,
    pub decisions: u64,
    pub confirmed: u64,
    pub rate: f64,
    /// Null for the highest itself, and if nobody was confirmed.
    pub ratio: Option<Ratio>,
    /// Lists these decisions.
    #[serde(rename = "where")]
    pub filter: String,
}

/// A group's rate over the highest, with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Ratio {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

pub(super) struct GroupCounts {
    pub attribute: Attribute,
    groups: Map<Name, Group>,
    /// The decisions of the groups that came after [`MAX_GROUPS`].
    overflow: u64,
    erased: u64,
    unstated: u64,
}

#[derive(Clone, Debug, Default)]
struct Group {
    decisions: u64,
    confirmed: u64,
    /// The first [`MIN_GROUP`].
    holders: Vec<Name>,
}

impl GroupCounts {
    pub fn new(attribute: Attribute) -> Self {
        Self { attribute, groups: Map::default(), overflow: 0, erased: 0, unstated: 0 }
    }

    pub fn add(&mut self, membership: &Membership, is_confirmed: bool) {
        match membership.group() {
            None if membership.value == Value::ERASED => self.erased += 1,
            None => self.unstated += 1,
            Some(name) if self.groups.len() == MAX_GROUPS && !self.groups.contains_key(&name) => self.overflow += 1,
            Some(name) => {
                let group = self.groups.entry(name).or_default();
                group.decisions += 1;
                group.confirmed += u64::from(is_confirmed);
                if group.is_small() && !group.holders.contains(&membership.holder) {
                    group.holders.push(membership.holder.clone());
                }
            }
        }
    }

    /// `filter` lists the decisions that were counted.
    pub fn finish(self, filter: &str, words: Words) -> Comparison {
        let mut groups: Vec<_> = self.groups.into_iter().collect();
        groups.sort_by_cached_key(|(name, group)| (!group.is_small(), group.decisions, name.clone()));
        let hidden = if self.overflow > 0 { groups.len() } else { to_suppress(&groups) };
        let suppressed: u64 = groups.drain(..hidden).map(|(_, group)| group.decisions).sum();
        groups.sort_by(|(_, a), (_, b)| b.rate().total_cmp(&a.rate()).then(b.decisions.cmp(&a.decisions)));

        let Attribute { name, entity, field } = &self.attribute;
        let rates = groups.iter().enumerate().map(|(place, (value, group))| GroupRate {
            value: value.to_string(),
            decisions: group.decisions,
            confirmed: group.confirmed,
            rate: rounded(group.rate()),
            ratio: (place > 0).then(|| Ratio::of(group, &groups[0].1)).flatten(),
            filter: format!(
                "{filter} and row.status != 'noted' and {} in row.groups",
                literal(&format!("{name}={value}"))
            ),
        });
        let label = capitalised(&words.label(field));
        Comparison {
            name: name.to_string(),
            label: entity.as_ref().map_or(label.clone(), |entity| format!("{label} ({entity})")),
            groups: rates.collect(),
            suppressed: suppressed + self.overflow,
            erased: self.erased,
            unstated: self.unstated,
        }
    }
}

/// How many of the first groups must be hidden; the small ones come first.
///
/// The totals less the groups shown give the hidden ones' sum. So that must say nothing of any one of them: it holds two
/// groups or more, is not itself small, and is neither all confirmed nor all not.
fn to_suppress(groups: &[(Name, Group)]) -> usize {
    let small = groups.iter().take_while(|(_, group)| group.is_small()).count();
    let is_safe = |count: &usize| {
        let sum = |figure: fn(&Group) -> u64| groups[..*count].iter().map(|(_, group)| figure(group)).sum::<u64>();
        let (decisions, confirmed) = (sum(|group| group.decisions), sum(|group| group.confirmed));
        *count >= 2
            && sum(|group| group.holders.len() as u64) >= MIN_GROUP as u64
            && (1..decisions).contains(&confirmed)
    };
    if small == 0 { 0 } else { (small..groups.len()).find(is_safe).unwrap_or(groups.len()) }
}

impl Group {
    fn is_small(&self) -> bool {
        self.holders.len() < MIN_GROUP
    }

    fn rate(&self) -> f64 {
        self.confirmed as f64 / self.decisions as f64
    }
}

impl Ratio {
    /// The interval is the log method of Katz, Baptista, Azen and Pike (1978). Where that is undefined or has no width,
    /// a half is added to each of the four counts.
    fn of(group: &Group, highest: &Group) -> Option<Self> {
        if highest.confirmed == 0 {
            return None;
        }
        let half = if group.confirmed == 0 || group.confirmed == group.decisions { 0.5 } else { 0.0 };
        let [(a, n), (b, m)] =
            [group, highest].map(|it| (it.confirmed as f64 + half, it.decisions as f64 + 2.0 * half));
        let centre = (a / n) / (b / m);
        let spread = (Z * (1.0 / a - 1.0 / n + 1.0 / b - 1.0 / m).sqrt()).exp();
        Some(Self {
            value: rounded(group.rate() / highest.rate()),
            low: if group.confirmed == 0 { 0.0 } else { rounded(centre / spread) },
            high: rounded(centre * spread),
        })
    }
}
