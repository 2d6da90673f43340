//! Decision tables: cells, hit policies and CSV files.

use lineage_proof::value::{Gap, Type, Value};
use lineage_rules::domain::{DomainFile, Problem};
use lineage_rules::engine::MemoryState;
use lineage_rules::language::steps::Budget;
use lineage_rules::language::{Cell, Live, rows_applied};
use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::edition_two::{compiled_in, inputs, seeded, value_in};

fn file(table: &str) -> String {
    format!("domain: d\nedition: 2\ntables:\n  t:\n    {}\n", table.replace('\n', "\n    "))
}

fn call(table: &str, source: &str) -> Result<Json, Gap> {
    let domain = DomainFile::parse(&file(table)).unwrap_or_else(|problem| panic!("{problem}")).domain;
    value_in(&domain, source).map(|value| value.to_json())
}

#[test]
fn each_form_of_cell_matches_what_it_says() {
    for (source, kind, yes, no) in [
        ("-", Type::Number, json!([1, null]), json!([])),
        ("5", Type::Number, json!([5, "5.0"]), json!([4, null])),
        ("< 5", Type::Number, json!([4.9]), json!([5, null])),
        (">=-5", Type::Number, json!([-5]), json!([-5.1])),
        ("[5..10)", Type::Number, json!([5, 9.99]), json!([4, 10, null])),
        ("]5 .. 10.5]", Type::Number, json!([10.5]), json!([5])),
        ("1,2, > 9", Type::Number, json!([1, 2, 10]), json!([3])),
        ("not([1..3), 7)", Type::Number, json!([3, 8]), json!([1, 7, null])),
        ("null, not(1)", Type::Number, json!([null, 2]), json!([1])),
        ("not(null)", Type::Text, json!(["a"]), json!([null])),
        ("!= 0", Type::Number, json!([1]), json!([0, null])),
        ("Full time, O'Brien", Type::Text, json!(["Full time", "O'Brien"]), json!(["full time"])),
        ("'a, b', \"-\", 'it''s', 'null'", Type::Text, json!(["a, b", "-", "it's", "null"]), json!(["a", null])),
        ("TRUE", Type::Bool, json!([true]), json!([false, null])),
        ("[2026-01-01..2026-02-01)", Type::Date, json!(["2026-01-31"]), json!(["2026-02-01"])),
    ] {
        let cell = Cell::parse(source, &kind).unwrap();
        for (values, expected) in [(yes, true), (no, false)] {
            for value in values.as_array().unwrap() {
                assert_eq!(cell.matches(&Value::from_json(value, &kind).unwrap()), expected, "{source} on {value}");
            }
        }
    }
}

#[test]
fn each_hit_policy_gives_what_dmn_says() {
    let table = |hit: &str| {
        let outputs = "outputs: {n: {type: number, values: [30, 10, 20]}}";
        format!(
            "hit: {hit}\ninputs: {{x: number}}\n{outputs}\nrows: [['> 0', 20], ['> 1', 20], ['> 2', 30], ['> 3', 10]]"
        )
    };
    for (hit, x, expected) in [
        ("unique", 1, Ok(json!(20))),
        ("unique", 2, Err(Gap::Overlap)),
        ("any", 2, Ok(json!(20))),
        ("any", 3, Err(Gap::Overlap)),
        ("first", 4, Ok(json!(20))),
        ("priority", 4, Ok(json!(30))),
        ("rule order", 4, Ok(json!([20, 20, 30, 10]))),
        ("collect", 3, Ok(json!([20, 20, 30]))),
        ("output order", 4, Ok(json!([30, 10, 20, 20]))),
        ("sum", 4, Ok(json!(80))),
        ("min", 4, Ok(json!(10))),
        ("max", 4, Ok(json!(30))),
        ("count", 4, Ok(json!(4))),
    ] {
        assert_eq!(call(&table(hit), &format!("t({x})")), expected, "{hit}");
        assert_eq!(call(&table(hit), "t(0)"), Ok(Json::Null), "{hit}");
        assert_eq!(call(&format!("{}\ndefault: 7", table(hit)), "t(unset)"), Ok(json!(7)), "{hit}");
    }
}

#[test]
fn several_outputs_make_a_record_and_a_default_is_as_written() {
    let table = "inputs: {x: text}\noutputs: {a: number, b: text}\nrows: [[[p, q], 1, u], [q, null, v]]";
    assert_eq!(call(table, "t('p')"), Ok(json!({"a": 1, "b": "u"})));
    let collected = format!("hit: collect\n{table}");
    assert_eq!(call(&collected, "t('q')"), Ok(json!([{"a": 1, "b": "u"}, {"a": null, "b": "v"}])));
    for (default, expected) in [
        ("{b: w}", json!({"a": null, "b": "w"})),
        ("[2, w]", json!({"a": 2, "b": "w"})),
        ("[[2, w]]", json!([{"a": 2, "b": "w"}])),
        ("[]", json!([])),
    ] {
        assert_eq!(call(&format!("{collected}\ndefault: {default}"), "t('z')"), Ok(expected));
    }
    let texts = "hit: collect\ninputs: {x: bool}\noutputs: {a: text}\nrows: [[true, u]]\ndefault: none";
    assert_eq!(call(texts, "len(t(false))"), Err(Gap::Mismatch));
}

#[test]
fn evaluation_tells_which_rows_applied() {
    let table = "hit: max\ninputs: {x: number}\noutputs: {n: number}\nrows: [[[1..5], 1], ['> 2', 9], ['> 8', 2]]";
    let domain = DomainFile::parse(&file(table)).unwrap().domain;
    let rule = compiled_in(&domain, "t(t(3)) = 9 and t(0) = null or t(1) = 1").unwrap();
    let applied = rows_applied(&rule.expr, &Live::new(&MemoryState::default(), &inputs()), &[]);
    assert_eq!(applied.iter().map(|call| &call.rows[..]).collect::<Vec<_>>(), [&[1][..], &[1], &[]]);
}

#[test]
fn every_row_counts_against_the_budget() {
    let rows: Vec<_> = (0..400).map(|n| json!([n, n])).collect();
    let table = format!("inputs: {{x: number}}\noutputs: {{n: number}}\nrows: {}\ndefault: 0", json!(rows));
    let domain = DomainFile::parse(&file(&table)).unwrap().domain;
    let within = |steps| Budget::of(steps).run(|| value_in(&domain, "t(7)")).ok();
    assert_eq!((within(202), within(201)), (Some(Ok(7.into())), None));
}

#[test]
fn a_wrong_table_is_an_error_on_its_line() {
    let good = "inputs: {x: number}\noutputs: {y: {type: text, values: [a]}}\nrows:\n- ['< 5', a]";
    for (old, new, line, words) in [
        ("'< 5'", "'< five'", 8, "expected a number"),
        ("'< 5'", "'< 0,5'", 8, "may be part of a number"),
        ("'< 5'", "'1,500'", 8, "may be part of a number"),
        ("'< 5'", "'[5..1]'", 8, "no value lies"),
        ("'< 5'", "'[1..5'", 8, "never closed"),
        ("'< 5'", "''", 8, "write - to match anything"),
        ("'< 5'", "1, 2", 8, "expected 2 cells"),
        (", a]", ", b]", 8, "not among the `values`"),
        ("inputs", "hit: sum\ninputs", 7, "needs one output, a number"),
        ("inputs", "hit: frist\ninputs", 5, "did you mean `first`?"),
        ("\n- ['< 5', a]", " t.csv", 7, "not at hand"),
    ] {
        let problem = DomainFile::parse(&file(&good.replace(old, new))).err().unwrap();
        assert!(problem.position.unwrap().0 == line && problem.to_string().contains(words), "{new}: {problem}");
    }
}

const CSV: &str = "share,kind,rate,ok\n< 0.3,\"a, b\",17.9,true\n[0.3..1.25],-,8000,false\n";

fn with_csv(name: &str, csv: &str) -> Result<DomainFile, Problem> {
    let columns = "inputs: {share: number, kind: text}\noutputs: {rate: {type: number, label: Yearly rate}, ok: bool}";
    DomainFile::parse_with(&file(&format!("{columns}\nrows: {name}")), &|_| Ok(csv.to_owned()))
}

#[test]
fn the_way_that_a_csv_file_was_saved_makes_no_difference() {
    let rows = json!([["< 0.3", "a, b", 17.9, true], ["[0.3..1.25]", "-", 8000, false]]);
    for saved in [
        CSV.to_owned(),
        format!("\u{feff}{}", CSV.replace('\n', "\r\n")),
        CSV.replace('\n', ",,\r"),
        format!("Prices for 2026\n\n{CSV},,,\n# Agreed in May\n"),
        "sep=;\nShare;Kind;Yearly rate;OK\n< 0,3;a, b;17,9;TRUE\n[0,3..1,25];-;8000;no\n".into(),
        "ok\tRemarks\trate\tkind\tshare\nyes\t\"two\nlines\"\t 17.9 \ta, b\t< 0.3\n0\t\t8000\t-\t[0.3..1.25]".into(),
    ] {
        let file = with_csv("t.csv", &saved).unwrap_or_else(|problem| panic!("{saved}: {problem}"));
        assert_eq!(file.domain.definition["tables"]["t"]["rows"], rows, "{saved}");
    }
}

#[test]
fn a_wrong_csv_file_is_an_error_on_its_own_line() {
    let semicolons = "share;kind;rate;ok\n\n< 0,3;a;17,9;true\n> 1;-;8.000;false\n";
    for (csv, position, words) in [
        (CSV.replace("8000", "\"8,000\""), (3, 16), "more than one way"),
        (semicolons.into(), (4, 7), "more than one way"),
        ("share;kind;rate;ok\n1,2;a;8;true".into(), (2, 1), "more than one way"),
        (CSV.replace("17.9", "17.9%"), (2, 14), "no unit"),
        (CSV.replace("1.25]", "x]").replace('\n', "\r\n\r\n"), (5, 1), "expected a number"),
        (CSV.replace(",-,", ",,"), (3, 12), "write - to match anything"),
        (CSV.replace("\"a, b\"", "a, b"), (2, 17), "under no column"),
        (CSV.replace(",-,", ",a\0,"), (3, 13), "retype the cell"),
        (CSV.replace("b\"", "b"), (2, 8), "several lines"),
        (CSV.replace(",false", ""), (3, 1), "expected 4 cells"),
        (CSV.replace("rate", "apr"), (1, 1), "no column `rate`"),
        (CSV.replace("ok\n", "ok,region\n"), (1, 20), "no input or output"),
        (String::new(), (1, 1), "empty"),
    ] {
        let problem = with_csv("t.csv", &csv).err().unwrap();
        let text = problem.to_string();
        assert!(text.starts_with("t.csv, ") && text.contains(words), "{csv}: {problem}");
        assert_eq!(problem.position, Some(position), "{csv}: {problem}");
    }
    for name in ["../t.csv", "/etc/t.csv", "C:t.csv"] {
        assert!(with_csv(name, CSV).err().unwrap().message.contains("not within that folder"));
    }
}

proptest! {
    #![proptest_config(seeded(1_500))]

    #[test]
    fn no_text_makes_a_cell_panic(source in "(not\\(|null|\\.\\.|[-<>=!\\[\\](),'\"“”é1 ]){0,10}", is_text: bool) {
        if let Err(error) = Cell::parse(&source, if is_text { &Type::Text } else { &Type::Number }) {
            prop_assert!(source.is_char_boundary(error.offset));
        }
    }

    #[test]
    fn no_text_makes_the_csv_reader_panic(separator in "[,;]", rest in "(true|[-,;\"\n\r.é1< \u{feff}]){0,24}") {
        if let Err(problem) = with_csv("t.csv", &format!("{}\n{rest}", "share,kind,rate,ok".replace(',', &separator))) {
            prop_assert_eq!(problem.file.as_deref(), Some("t.csv"));
        }
    }
}
