//! Models in the shapes that Camunda's and Drools' editors save, and files that are no models.

use lineage_intake::dmn;
use lineage_proof::record::Status;
use serde_json::json;

use crate::{Converted, literal, model, refusal};

const CAMUNDA_7: &str = include_str!("models/camunda-7.dmn");
const CAMUNDA_8: &str = include_str!("models/camunda-8.dmn");
const DROOLS: &str = include_str!("models/drools.dmn");

#[test]
fn camunda_7_reads_free_variables_and_outputs_by_name() {
    let parcels = Converted::new(CAMUNDA_7);
    let heavy = json!({"weight": 20, "vanLimit": 40, "parcel.fragile": true});
    parcels.gives(&heavy, "Carrier", &json!({"chosenCarrier": "Van", "days": null}));
    parcels.gives(&heavy, "Extras", &json!(["Signature", "Glazier's wrap"]));
    parcels.gives(&json!({"weight": 2}), "Carrier", &json!({"chosenCarrier": "Post", "days": 3}));
    parcels.gives(&json!({"weight": 2}), "Extras", &json!(null));
    parcels.gives(&json!({"weight": 21, "vanLimit": 40}), "Extras", &json!(["Signature"]));
}

#[test]
fn camunda_8_reads_a_decision_by_its_id() {
    let rebates = Converted::new(CAMUNDA_8);
    for (tier, total, due) in
        [("gold", 200, json!(180)), ("gold", 900, json!(850)), ("basic", 9, json!(9)), ("new", 9, json!(null))]
    {
        rebates.gives(&json!({"tier": tier, "total": total}), "Amount due", &due);
    }
}

#[test]
fn a_drools_model_opens_in_every_version() {
    let versions = [
        "http://www.omg.org/spec/DMN/20151101/dmn.xsd",
        "http://www.omg.org/spec/DMN/20180521/MODEL/",
        "https://www.omg.org/spec/DMN/20191111/MODEL/",
        "https://www.omg.org/spec/DMN/20211108/MODEL/",
        "https://www.omg.org/spec/DMN/20230324/MODEL/",
    ];
    let qualified = DROOLS.replace("typeRef=\"string", "typeRef=\"feel:string").replace(">number<", ">feel:number<");
    for version in versions {
        let source = if version == versions[0] { &qualified } else { DROOLS };
        let fees = Converted::new(source.replace(versions[1], version));
        let loan = json!({"Loan.Days Late": 40, "Loan.Medium": "book", "Loan.Returned On": "2026-01-31"});
        fees.gives(&loan, "Fee", &json!({"Amount": 10, "Pay by": "2026-02-28"}));
        fees.gives(&loan, "Is the card blocked?", &json!("Yes"));
        fees.gives(&json!({}), "Is the card blocked?", &json!("No"));
        assert_eq!(fees.decide(&json!({"Loan.Medium": "map"})).0, Status::Rejected);
    }
}

#[test]
fn a_model_reads_the_same_however_it_was_saved() {
    let converted = |bytes: &[u8]| dmn::convert(bytes, "fees").unwrap();
    let latin = DROOLS.replace("UTF-8", "ISO-8859-1").chars().map(|c| c as u8).collect();
    let wide = format!("\u{feff}{DROOLS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{}", DROOLS.replace('\n', "\r\n")).into_bytes(), latin, wide] {
        assert_eq!(converted(&bytes), converted(DROOLS.as_bytes()));
    }
    let undeclared: Vec<u8> = DROOLS.chars().map(|c| c as u8).collect();
    assert_eq!(refusal(undeclared), "line 46 is not UTF-8; save the file as UTF-8");
}

#[test]
fn what_is_no_model_is_named() {
    let requires =
        |id: &str| format!(r##"<informationRequirement><requiredDecision href="#{id}"/></informationRequirement>"##);
    let other = format!(r#"<decision id="other" name="Other">{}{}</decision>"#, requires("result"), literal("1"));
    let cases = [
        (String::new(), "this is not valid XML"),
        (DROOLS.replace("<dmn:inputData id", "<dmn:inputData\u{a0}id"), "that line has a no-break space"),
        (DROOLS[..900].to_owned(), "this is not valid XML"),
        ("<!DOCTYPE a [<!ENTITY b SYSTEM 'b.xml'>]><a>&b;</a>".into(), "this is not valid XML: XML with DTD"),
        ("<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'/>".into(), "this is not a DMN model"),
        (model("", ""), "line 2, decision \"Result\": it has no logic"),
        (model(&literal("1"), "<import name='Shared'/>"), "line 3, import \"Shared\": an import of another file"),
        (model(&(requires("gone") + &literal("1")), ""), "it requires \"gone\", which is not in this file"),
        (model(&(requires("other") + &literal("1")), &other), "decisions that require each other"),
        (
            CAMUNDA_7.replace("typeRef=\"double\"", "expressionLanguage=\"groovy\""),
            "decision \"Carrier\": the language \"groovy\"",
        ),
        (DROOLS.replace("Returned On + ", "Scanned At + "), "decision \"Fee\": the type `date and time` cannot"),
        (DROOLS.replace("kind=\"FEEL\"", "kind=\"Java\""), "businessKnowledgeModel \"Daily rate\": a function in Java"),
    ];
    for (source, expected) in cases {
        let message = refusal(&source);
        assert!(message.contains(expected), "{message}");
    }
}
