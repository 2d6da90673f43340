//! Values to and from JSON. Numbers never pass through a float.

use std::str::FromStr;

use serde::{Deserializer, Serialize, Serializer, de};
use serde_json::{Value as Json, json};

use super::{Gap, MAX_TEXT, Name, Time, Type, Value, number};

impl Value {
    /// Reads what a caller sent as a value of type `kind`. The error says what was expected.
    pub fn from_json(json: &Json, kind: &Type) -> Result<Self, String> {
        match (kind, json) {
            (_, Json::Null) => Ok(Self::Null),
            (Type::Json, _) => bounded(&json.to_string()).map(Self::Json),
            (Type::Bool, Json::Bool(flag)) => Ok(Self::Bool(*flag)),
            (Type::Number, Json::Number(digits)) => number::parse_sent(digits.as_str()).map(Self::Number),
            (Type::Number, Json::String(digits)) => number::parse_sent(digits).map(Self::Number),
            (Type::Time, Json::String(text)) => text.parse::<Time>().map(Self::Time),
            (Type::Date, Json::String(text)) => text.parse().map(Self::Date),
            (Type::Text | Type::Reference(_), Json::String(text)) => bounded(text).map(Self::Text),
            (Type::List, Json::Array(items)) if items.iter().all(Json::is_string) => {
                items.iter().map(|item| Self::from_json(item, &Type::Text)).collect::<Result<_, _>>().map(Self::List)
            }
            (Type::ListOf(kind), Json::Array(items)) => {
                items.iter().map(|item| Self::from_json(item, kind)).collect::<Result<_, _>>().map(Self::List)
            }
            (Type::Record(kinds), Json::Object(given)) => {
                if let Some(unknown) = given.keys().find(|name| kind.member(name).is_none()) {
                    return Err(format!("expected {kind}, which has no `{unknown}`"));
                }
                let mut members = Vec::new();
                for (name, kind) in kinds.iter() {
                    members.push((name.clone(), Self::from_json(&json[name.as_str()], kind)?));
                }
                Ok(Self::Record(members.into()))
            }
            _ => Err(format!("expected {}, found {}", expectation(kind), shape(json))),
        }
    }

    pub fn to_json(&self) -> Json {
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => Json::Bool(*flag),
            Self::Number(number) => number.to_string().parse().map_or(Json::Null, Json::Number),
            Self::Text(text) => text.as_str().into(),
            Self::Time(time) => time.to_string().into(),
            Self::Date(day) => day.to_string().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Record(members) => {
                Json::Object(members.iter().map(|(name, member)| (name.to_string(), member.to_json())).collect())
            }
            Self::Json(text) => serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()),
            Self::Gap(Gap::Withheld) => json!({"withheld": true}),
            Self::Gap(Gap::Erased) => json!({"erased": true}),
            Self::Gap(Gap::Unloaded) => json!({"unknown": true}),
            Self::Gap(error) => json!({"error": error.to_string()}),
        }
    }

    /// The value as a field of type `kind` stores it: a `json` field takes anything.
    pub fn stored_as(self, kind: &Type) -> Self {
        match self {
            Self::Null | Self::Json(_) | Self::Gap(_) => self,
            _ if *kind == Type::Json => Self::Json(self.to_json().to_string().into()),
            _ => self,
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

/// By way of text, so that a reader's Wasm holds one copy of the parser and not one for bytes too.
pub fn read_json<T: de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    serde_json::from_str(str::from_utf8(bytes).ok()?).ok()
}

/// Deserialises by `FromStr`, without copying the text.
pub(crate) fn from_text<'de, D: Deserializer<'de>, T: FromStr<Err = String>>(deserializer: D) -> Result<T, D::Error> {
    struct Parse<T>(std::marker::PhantomData<T>);

    impl<T: FromStr<Err = String>> de::Visitor<'_> for Parse<T> {
        type Value = T;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("text")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(E::custom)
        }
    }
    deserializer.deserialize_str(Parse(std::marker::PhantomData))
}

fn bounded(text: &str) -> Result<Name, String> {
    if text.len() > MAX_TEXT {
        return Err(format!("the value is {} bytes long; the limit is {MAX_TEXT}", text.len()));
    }
    Ok(text.into())
}

fn expectation(kind: &Type) -> String {
    match kind {
        Type::Number => "a number".into(),
        Type::Bool => "true or false".into(),
        Type::Time => "a time such as 2026-04-14T09:00:00Z".into(),
        Type::Date => "a date such as 2026-01-31".into(),
        Type::List => "a list of text".into(),
        Type::ListOf(_) | Type::Record(_) => format!("a value of type {kind}"),
        Type::Reference(entity) => format!("the id of a {entity}, as text"),
        _ => "text".into(),
    }
}

fn shape(json: &Json) -> &'static str {
    match json {
        Json::Null => "null",
        Json::Bool(_) => "true or false",
        Json::Number(_) => "a number",
        Json::String(_) => "text",
        Json::Array(_) => "a list of other things",
        Json::Object(_) => "an object",
    }
}
