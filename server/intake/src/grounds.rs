//! A recorded decision's reasons and score, as a request gives them.

use lineage_ledger::error::{Result, bad_request};
use lineage_proof::value::{Decimal, Name, Set, Type, Value};
use lineage_rules::domain::{Localised, Text};
use lineage_rules::grounds::{GivenReason, Score, Weight};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;
use utoipa::ToSchema;

const MAX_FACTORS: usize = 1_000;
/// How many factors become reasons, unless the request says otherwise.
const USUAL_REASONS: usize = 4;

/// A text, or one for each language: `{"en": "…", "es": "…"}`.
#[derive(Clone, Debug, Default, ToSchema)]
#[schema(value_type = WordingForm)]
pub struct Wording(Text);

/// A text, or one for each language.
#[derive(serde::Serialize, ToSchema)]
#[serde(untagged)]
pub enum WordingForm {
    Text(String),
    ByLanguage(std::collections::BTreeMap<String, String>),
}

/// A number, which may come as text.
#[derive(Clone, Copy, Debug, ToSchema)]
#[schema(value_type = f64)]
pub struct Amount(Decimal);

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReasonBody {
    pub name: Option<String>,
    pub text: Option<Wording>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ScoreBody {
    pub value: Amount,
    #[serde(default)]
    pub factors: Vec<FactorBody>,
    /// Whether a higher or a lower score leads to this outcome. It must be given with `factors`.
    pub direction: Option<Direction>,
    /// How many factors become reasons; 4 if not given.
    pub top: Option<usize>,
    /// The roles that see the score and the weights. Auditors and the recorder always do.
    #[serde(default)]
    pub shown_to: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FactorBody {
    pub name: String,
    /// What it added to the score.
    pub weight: Amount,
    /// The reason to give, if it is among the weightiest.
    pub text: Option<Wording>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Higher,
    Lower,
}

/// The shape of a BCP 47 tag: a language of two or three letters, then any subtags.
fn is_language(tag: &str) -> bool {
    let mut subtags = tag.split('-');
    let is_primary =
        |first: &str| (2..=3).contains(&first.len()) && first.bytes().all(|byte| byte.is_ascii_lowercase());
    subtags.next().is_some_and(is_primary)
        && subtags.all(|more| (1..=8).contains(&more.len()) && more.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

impl<'de> Deserialize<'de> for Wording {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let tagged = |(tag, text): (String, Json)| match text {
            _ if !is_language(&tag) => Err(format!("{:?} is not a language tag such as en or pt-BR", cut(&tag))),
            Json::String(text) => Ok((tag.into(), text)),
            _ => Err(format!("expected text under `{}`", cut(&tag))),
        };
        let texts = match Json::deserialize(deserializer)? {
            Json::String(text) => Ok(vec![(Name::default(), text)]),
            Json::Object(texts) if !texts.is_empty() => texts.into_iter().map(tagged).collect(),
            _ => Err("expected text, or a text for each language".into()),
        };
        texts.map(|texts| Self(Localised(texts))).map_err(D::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = Value::from_json(&Json::deserialize(deserializer)?, &Type::Number).map_err(D::Error::custom)?;
        read.as_number().map(Self).ok_or_else(|| D::Error::custom("expected a number, found null"))
    }
}

fn cut(text: &str) -> String {
    text.chars().take(80).collect()
}

impl ReasonBody {
    /// `None` if it says nothing.
    pub fn read(self) -> Option<GivenReason> {
        let says_something = self.name.is_some() || self.text.is_some();
        let text = self.text.unwrap_or_default().0;
        says_something.then(|| GivenReason { name: self.name.map(Name::from), text, rank: None })
    }
}

impl ScoreBody {
    /// The score, and the reasons that its factors give.
    pub fn read(self) -> Result<(Score, Vec<GivenReason>)> {
        self.check()?;
        let factors = self.factors.into_iter().map(|factor| {
            (Weight { name: factor.name.into(), weight: factor.weight.0 }, factor.text.unwrap_or_default().0)
        });
        let factors: Vec<_> = factors.collect();
        let score = Score {
            value: self.value.0,
            factors: factors.iter().map(|(weight, _)| weight.clone()).collect(),
            shown_to: self.shown_to.into_iter().map(Name::from).collect(),
        };
        let lower_leads = self.direction == Some(Direction::Lower);
        Ok((score, GivenReason::ranked(factors, lower_leads, self.top.unwrap_or(USUAL_REASONS))))
    }

    fn check(&self) -> Result<()> {
        let mut names = Set::default();
        let repeated = self.factors.iter().find(|factor| !names.insert(&factor.name));
        let problem = match repeated {
            _ if self.factors.len() > MAX_FACTORS => format!("score.factors: there are more than {MAX_FACTORS}"),
            _ if self.factors.iter().any(|factor| factor.name.is_empty()) => "score.factors: a name is empty".into(),
            Some(factor) => format!("score.factors: {:?} is given twice", cut(&factor.name)),
            // A guess could give an applicant the factors in their favour as the reasons for a refusal.
            None if !self.factors.is_empty() && self.direction.is_none() => {
                "score.direction: say whether a \"higher\" or a \"lower\" score leads to this outcome".into()
            }
            None => return Ok(()),
        };
        Err(bad_request(problem))
    }
}
