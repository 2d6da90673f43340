//! Literal expressions, contexts and knowledge models.

use lineage_intake::dmn;
use lineage_proof::record::Status;
use serde_json::{Value as Json, json};

use crate::{Converted, literal, model, refusal};

#[test]
fn expressions_mean_what_they_do_in_feel() {
    let given = json!({"a": 7, "p": true, "Full Name": "Ada O'Neil", "a-b": 100, "born": "2008-02-29"});
    let cases: [(&str, Json); 34] = [
        ("-2 ** 2", json!(4)),
        ("-(a ** 2)", json!(-49)),
        ("2 ** 3 ** 2", json!(64)),
        ("2 ** -a * 128", json!(1)),
        ("0 ** -a", json!(null)),
        ("a - (a - 1) - 1.5e1", json!(-14)),
        ("a-b + 1", json!(101)),
        ("a - b", json!(null)),
        ("a / (a - 7)", json!(null)),
        ("b = null and a != null", json!(true)),
        ("if b > 0 then 1 else 2", json!(2)),
        ("not(b > 0)", json!(null)),
        ("q or p", json!(true)),
        ("q and not(p)", json!(false)),
        ("a between 1 and 7 and p", json!(true)),
        ("a in (1, > 6)", json!(true)),
        ("a in ]1..7[", json!(false)),
        ("b in [1, 2]", json!(false)),
        ("b in [1..2]", json!(null)),
        ("Full   Name + \"\\t\\u00e9\\\"\" /* twice */", json!("Ada O'Neil\té\"")),
        ("upper case(Full Name) = \"ADA O'NEIL\" and string length(Full Name) = 10", json!(true)),
        ("modulo(-a, 5)", json!(3)),
        ("modulo(a, a - 7)", json!(null)),
        ("decimal(2.5, 0) + round half up(-2.5, 0) + floor(-0.5)", json!(-2)),
        ("max([a, 3]) + mean(1, 2, a - 1)", json!(10)),
        ("sum(a, b)", json!(null)),
        ("list contains([1, null], b)", json!(true)),
        ("born + duration(\"P18Y\")", json!("2026-02-28")),
        ("(born - @\"P29D\").month", json!(1)),
        ("born in [date(\"2008-01-01\")..@\"2008-12-31\"]", json!(true)),
        ("{x y: a + 1, z: x y * 2}", json!({"x y": 8, "z": 16})),
        ("{x: {y: a}}.x.y", json!(7)),
        ("[a, 1]", json!([7, 1])),
        ("(if p then null else 1) + 1", json!(null)),
    ];
    for (feel, expected) in cases {
        println!("{feel}");
        Converted::new(model(&literal(feel), "")).gives(&given, "Result", &expected);
    }
}

#[test]
fn null_is_written_out_once_in_front() {
    let file = dmn::convert(model(&literal("(a + 1) * a / b"), "").as_bytes(), "sums").unwrap();
    assert!(file.contains("Result: if(a != null and b != null and b != 0, (a + 1) * a / b, null)\n"), "{file}");
}

#[test]
fn what_only_the_input_shows_to_be_beyond_us_is_refused_when_deciding() {
    let power = Converted::new(model(&literal("a ** b"), ""));
    power.gives(&json!({"a": 9, "b": 2}), "Result", &json!(81));
    assert_eq!(power.decide(&json!({"a": 9, "b": 0.5})).0, Status::Rejected);
    assert_eq!(power.decide(&json!({"a": 10, "b": 30})).0, Status::Rejected);
}

#[test]
fn a_refusal_names_the_line_the_element_and_the_construct() {
    let deep = format!("{}1{}", "(".repeat(500), ")".repeat(500));
    let long = "1+".repeat(3_000) + "1";
    let cases = [
        ("for x in [1] return x", "`for` cannot be translated"),
        ("some x in [1] satisfies x > 0", "`some` cannot be translated"),
        ("[1, 2][1]", "a filter or an index"),
        ("a instance of number", "`instance of` cannot be translated"),
        ("a ** 0.5", "an exponent that is not whole"),
        ("sqrt(a)", "this call of the function `sqrt`"),
        ("date and time(\"2026-01-01T00:00:00\")", "this call of the function `date and time`"),
        ("born - born", "`-` on a date"),
        ("a + Full Name", "a string in the place of a number"),
        ("if p then 1 else \"one\"", "a string in the place of a number"),
        ("Last Name", "`Last Name` is not among the inputs"),
        ("a +", "the FEEL ends where a value is expected"),
        ("\"open", "a string is never closed"),
        (&deep, "an expression that nests deeper"),
        (&long, "recursion, or logic that nests deeper"),
    ];
    for (feel, expected) in cases {
        let message = refusal(model(&literal(feel), ""));
        assert!(message.starts_with(&format!("line 2, decision \"Result\": {expected}")), "{message}");
    }
    assert!(refusal(model("<relation/>", "")).ends_with("<relation> cannot be translated"));
}

/// `f{number}(x)`, which may call the next.
fn knowledge(number: usize, body: &str) -> String {
    format!(
        r#"<businessKnowledgeModel id="f{number}" name="f{number}">{}<encapsulatedLogic><formalParameter name="x"/>{}
           </encapsulatedLogic></businessKnowledgeModel>"#,
        needs(number + 1).repeat(usize::from(body.contains(&format!("f{}(", number + 1)))),
        literal(body),
    )
}

fn needs(number: usize) -> String {
    format!(r##"<knowledgeRequirement><requiredKnowledge href="#f{number}"/></knowledgeRequirement>"##)
}

#[test]
fn a_knowledge_model_sees_its_parameters_alone() {
    let calling = |feel: &str, models: &str| model(&(needs(0) + &literal(feel)), models);
    let chain = knowledge(0, "f1(x + 1) * x") + &knowledge(1, "x * 10");
    Converted::new(calling("f0(a) + f0(x: 1)", &chain)).gives(&json!({"a": 2}), "Result", &json!(80));
    assert!(refusal(calling("f0(1, 2)", &chain)).contains("`f0` takes (x), but is given others"));
    assert!(
        refusal(calling("f0(1)", &knowledge(0, "x + a"))).contains("businessKnowledgeModel \"f0\": `a` is not among")
    );
    assert!(refusal(calling("f0(1)", &knowledge(0, "f0(x)"))).contains("recursion cannot be translated"));
    let doubling: String = (0..25).map(|at| knowledge(at, &format!("f{0}(x) + f{0}(x)", at + 1))).collect();
    assert!(refusal(calling("f0(a)", &(doubling + &knowledge(25, "x")))).contains("the model is too large"));
}
