//! Why another system decided as it did: its reasons, and its model's score.
//!
//! Everyone who sees the decision gets the reasons, the weightiest factors among them. The score and the weights are
//! a part of their own, since a few of them would let an applicant rebuild the model.

use std::cmp::Reverse;

use lineage_proof::record::{Disclosed, Draft, Tag};
use lineage_proof::value::{Decimal, Name, Value};

use crate::domain::{Localised, Text};

/// One reason as its source gave it.
#[derive(Clone, Debug, Default)]
pub struct GivenReason {
    pub name: Option<Name>,
    pub text: Text,
    /// Its place among a score's factors, from 1.
    pub rank: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Score {
    pub value: Decimal,
    pub factors: Vec<Weight>,
    /// The roles that see it, besides auditors and whoever sent it.
    pub shown_to: Vec<Name>,
}

/// How far one factor moved a score.
#[derive(Clone, Debug)]
pub struct Weight {
    pub name: Name,
    pub weight: Decimal,
}

impl GivenReason {
    /// In no particular language.
    pub fn plain(name: Option<Name>, text: &str) -> Self {
        Self { name, text: Localised(vec![(Name::default(), text.into())]), rank: None }
    }

    /// The first `count` factors that pushed the score towards the outcome, weightiest first, ties as given.
    pub fn ranked(factors: Vec<(Weight, Text)>, lower_leads: bool, count: usize) -> Vec<Self> {
        let push = |factor: &Weight| if lower_leads { -factor.weight } else { factor.weight };
        let mut leading: Vec<_> = factors.into_iter().filter(|(factor, _)| push(factor) > Decimal::ZERO).collect();
        leading.sort_by_key(|(factor, _)| Reverse(push(factor)));
        let ranks = (1..).zip(leading).take(count);
        ranks.map(|(rank, (factor, text))| Self { name: Some(factor.name), text, rank: Some(rank) }).collect()
    }

    /// `[name, text]`, followed by `[[language, text]…]` and the rank only if it has either. A reader that knows
    /// only the first two still has a reason to show.
    pub(crate) fn to_value(&self) -> Value {
        let mut items = vec![self.name.clone().into(), self.text.get("en").map(Value::text).into()];
        let tagged = self.text.0.iter().filter(|(language, _)| !language.is_empty());
        let tagged: Vec<_> =
            tagged.map(|(language, text)| Value::List(vec![language.clone().into(), Value::text(text)])).collect();
        if !tagged.is_empty() || self.rank.is_some() {
            items.extend([Value::List(tagged), self.rank.into()]);
        }
        Value::List(items)
    }

    /// One item of a `Reasons` part.
    pub fn of(item: &Value) -> Self {
        let tagged = item.item(2).items().iter().filter_map(|pair| pair.item(0).as_text().zip(pair.item(1).as_text()));
        let mut texts: Vec<_> = tagged.map(|(language, text)| (language.clone(), text.to_string())).collect();
        if texts.is_empty() {
            texts.extend(item.item(1).as_text().map(|text| (Name::default(), text.to_string())));
        }
        Self { name: item.item(0).as_text().cloned(), text: Localised(texts), rank: item.item(3).as_index() }
    }
}

impl Score {
    pub(crate) fn to_value(&self) -> Value {
        let pair = |factor: &Weight| Value::List(vec![factor.name.clone().into(), Value::Number(factor.weight)]);
        let roles = self.shown_to.iter().cloned().map(Value::Text);
        let factors = self.factors.iter().map(pair);
        Value::List(vec![Value::Number(self.value), Value::List(factors.collect()), Value::List(roles.collect())])
    }

    pub fn of(draft: &Draft) -> Disclosed<Self> {
        draft.part(Tag::Score).decode(|part| {
            let factors =
                part.item(1).items().iter().map(|pair| {
                    Some(Weight { name: pair.item(0).as_text()?.clone(), weight: pair.item(1).as_number()? })
                });
            let shown_to = part.item(2).items().iter().filter_map(Value::as_text).cloned().collect();
            Some(Self { value: part.item(0).as_number()?, factors: factors.collect::<Option<_>>()?, shown_to })
        })
    }
}
