//! Decision tables: each hit policy, and the cells that differ between FEEL and the rule language.

use lineage_proof::record::Status;
use serde_json::json;

use crate::{Converted, escaped, model, refusal};

/// A table with one input and one output, whose clause holds `output`.
fn table(attributes: &str, input: &str, output: &str, rules: &[(&str, &str)]) -> String {
    let text = |tag: &str, feel: &str| format!("<{tag}><text>{}</text></{tag}>", escaped(feel));
    let rule = |(test, result): &(&str, &str)| {
        format!("<rule>{}{}</rule>", text("inputEntry", test), text("outputEntry", result))
    };
    let rules: String = rules.iter().map(rule).collect();
    let input = text("inputExpression", input);
    model(
        &format!("<decisionTable {attributes}><input>{input}</input><output>{output}</output>{rules}</decisionTable>"),
        "",
    )
}

#[test]
fn each_hit_policy_gives_its_result() {
    let rules = [("> 0", "20"), ("> 1", "30"), ("> 2", "10"), ("> 9", "20")];
    let ranked = "<outputValues><text>10, 30, 20</text></outputValues>";
    let policies = [
        (r#"hitPolicy="FIRST""#, json!(20)),
        (r#"hitPolicy="PRIORITY""#, json!(10)),
        (r#"hitPolicy="RULE ORDER""#, json!([20, 30, 10])),
        (r#"hitPolicy="OUTPUT ORDER""#, json!([10, 30, 20])),
        (r#"hitPolicy="COLLECT""#, json!([20, 30, 10])),
        (r#"hitPolicy="COLLECT" aggregation="SUM""#, json!(60)),
        (r#"hitPolicy="COLLECT" aggregation="MIN""#, json!(10)),
        (r#"hitPolicy="COLLECT" aggregation="MAX""#, json!(30)),
        (r#"hitPolicy="COLLECT" aggregation="COUNT""#, json!(3)),
    ];
    for (policy, expected) in policies {
        let converted = Converted::new(table(policy, "a", ranked, &rules));
        converted.gives(&json!({"a": 3}), "Result", &expected);
        converted.gives(&json!({"a": 0}), "Result", &json!(null));
    }
    for policy in ["", r#"hitPolicy="ANY""#] {
        let converted = Converted::new(table(policy, "a", "", &rules));
        converted.gives(&json!({"a": 1}), "Result", &json!(20));
        assert_eq!(converted.decide(&json!({"a": 3})).0, Status::Rejected, "rules that disagree give no answer");
    }
    Converted::new(table(r#"hitPolicy="ANY""#, "a", "", &[rules[0], rules[3]])).gives(
        &json!({"a": 10}),
        "Result",
        &json!(20),
    );
}

#[test]
fn a_cell_matches_what_it_does_in_feel() {
    // Whether it matches 1, 5 and null, where `b` is 5.
    let cells = [
        ("-", [true, true, true]),
        ("1,500", [true, false, false]),
        ("null", [false, false, true]),
        ("not(1)", [false, true, true]),
        ("not(1, null)", [false, true, false]),
        ("not(< 2)", [false, true, false]),
        ("!= 1", [false, true, true]),
        ("]1..5]", [false, true, false]),
        ("[-1..5[", [true, false, false]),
        ("[1, 2]", [true, false, false]),
        ("< b", [true, false, false]),
        ("not(b)", [true, false, true]),
        ("[b - 1..b + 1]", [false, true, false]),
        ("? * 2 > b", [false, true, false]),
    ];
    let default = "<defaultOutputEntry><text>false</text></defaultOutputEntry>";
    for (cell, matches) in cells {
        println!("{cell}");
        let converted = Converted::new(table("", "a", default, &[(cell, "true")]));
        for (a, expected) in [json!(1), json!(5), json!(null)].into_iter().zip(matches) {
            converted.gives(&json!({"a": a, "b": 5}), "Result", &json!(expected));
        }
    }
}

#[test]
fn a_text_stays_the_text_that_it_is() {
    for text in ["-", "null", "a, b", "it's", "< 5", "not(x)", "12", " # x: y ", "2026-01-31", "", "‘x’"] {
        let quoted = format!("\"{text}\"");
        let converted = Converted::new(table("", "Full Name", "", &[(&quoted, &quoted)]));
        converted.gives(&json!({"Full Name": text}), "Result", &json!(text));
        converted.gives(&json!({"Full Name": "x"}), "Result", &json!(null));
    }
}

#[test]
fn outputs_may_be_computed_where_one_rule_applies() {
    let cells: Vec<_> = (1..=70).map(|n| (n.to_string(), format!("b * {n}"))).collect();
    let rules: Vec<_> = cells.iter().map(|(test, result)| (test.as_str(), result.as_str())).collect();
    let converted = Converted::new(table("", "a", "<defaultOutputEntry><text>-b</text></defaultOutputEntry>", &rules));
    for (a, expected) in [(1, 2), (21, 42), (70, 140), (71, -2)] {
        converted.gives(&json!({"a": a, "b": 2}), "Result", &json!(expected));
    }
    let message = refusal(table(r#"hitPolicy="COLLECT""#, "a", "", &rules));
    assert!(message.ends_with("a computed output under the hit policy `collect` cannot be translated"), "{message}");
}

#[test]
fn values_outside_those_listed_give_no_answer() {
    let source = table("", "a", "", &[("-", "1")]);
    let limited = Converted::new(source.replace("</input>", "<inputValues><text>[0..9]</text></inputValues></input>"));
    limited.gives(&json!({"a": 9}), "Result", &json!(1));
    assert_eq!(limited.decide(&json!({"a": 10})).0, Status::Rejected);
    let message = refusal(table("", "a", "<outputValues><text>2, 3</text></outputValues>", &[("-", "1")]));
    assert!(message.ends_with("1 is not among 2, 3"), "{message}");
    assert!(refusal(source.replace("<output>", "<output/><output>")).contains("one entry for each column"));
    assert!(refusal(table("", "a", "", &[("\"1\"", "1")])).contains("in the place of"));
}
