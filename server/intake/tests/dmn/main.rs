//! DMN models, converted and then decided by the engine.
#![allow(clippy::unwrap_used, clippy::panic)]

mod editors;
mod feel;
mod kit;
mod laws;
mod tables;

use lineage_intake::dmn;
use lineage_proof::record::Status;
use lineage_proof::value::{Decimal, number};
use lineage_rules::domain::DomainFile;
use lineage_rules::engine::{Origin, Proposal};
use lineage_rules::trial::Sandbox;
use serde_json::Value as Json;

struct Converted(Sandbox);

impl Converted {
    #[track_caller]
    fn new(model: impl AsRef<[u8]>) -> Self {
        let file = dmn::convert(model.as_ref(), "converted").unwrap_or_else(|refusal| panic!("{refusal}"));
        Self(Sandbox::new(&DomainFile::parse(&file).unwrap().domain).unwrap())
    }

    /// The status, and each value by its name.
    fn decide(&self, params: &Json) -> (Status, Json) {
        let intent = self.0.domain().intent("decide").unwrap();
        let origin = Origin { effect_id: "e".into(), role: Some("caller".into()), ..Origin::default() };
        let params = intent.read_params(params).unwrap();
        let outcome = self.0.try_out(intent, &Proposal { origin, params, today: Default::default(), waiver: None });
        (outcome.status, outcome.values.into())
    }

    /// One value of a decision that must be confirmed.
    #[track_caller]
    fn gives(&self, params: &Json, name: &str, expected: &Json) {
        let (status, values) = self.decide(params);
        assert_eq!(status, Status::Confirmed, "{params} gave {values}");
        let found = values.get(name).unwrap_or_else(|| panic!("there is no value {name}"));
        assert!(is_near(found, expected), "for {params}, {name} is {found}, not {expected}");
    }
}

/// Equal, with numbers to one part in a million.
fn is_near(found: &Json, expected: &Json) -> bool {
    match (found, expected) {
        (Json::Number(a), Json::Number(b)) => {
            let [a, b] = [a, b].map(|n| number::parse(n.as_str()).unwrap());
            (a - b).abs() <= b.abs() / Decimal::from(1_000_000)
        }
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_near(a, b)),
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && b.iter().all(|(name, b)| a.get(name).is_some_and(|a| is_near(a, b)))
        }
        _ => found == expected,
    }
}

const INPUTS: [(&str, &str); 7] = [
    ("a", "number"),
    ("b", "number"),
    ("p", "boolean"),
    ("q", "boolean"),
    ("Full Name", "string"),
    ("a-b", "number"),
    ("born", "date"),
];

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn literal(feel: &str) -> String {
    format!("<literalExpression><text>{}</text></literalExpression>", escaped(feel))
}

/// A DMN 1.5 model with `INPUTS`, and on line 2 the decision `Result`. `more` follows it.
fn model(logic: &str, more: &str) -> String {
    let input =
        |(name, kind)| format!(r#"<inputData id="{name}" name="{name}"><variable typeRef="{kind}"/></inputData>"#);
    let link =
        |(name, _)| format!(r##"<informationRequirement><requiredInput href="#{name}"/></informationRequirement>"##);
    format!(
        "<definitions xmlns=\"https://www.omg.org/spec/DMN/20230324/MODEL/\">{}\n\
         <decision id=\"result\" name=\"Result\">{}{logic}</decision>\n{more}</definitions>",
        INPUTS.map(input).concat(),
        INPUTS.map(link).concat(),
    )
}

#[track_caller]
fn refusal(model: impl AsRef<[u8]>) -> String {
    dmn::convert(model.as_ref(), "converted").map(|file| panic!("it became:\n{file}")).unwrap_err().to_string()
}
