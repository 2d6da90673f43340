//! Both stories, whole, against their expected answers.

use lineage_explain::document::state_of;
use lineage_proof::value::RowKey;
use lineage_rules::access::Reader;
use lineage_rules::whatif::{Mode, Question, refold, replay_shown};
use serde_json::{Value as Json, json};

use crate::book::{Book, assert_covers, auditor};

pub fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn story(name: &str) -> Book {
    let mut book = Book::new(&read(&format!("public/demo/{name}.yaml")));
    for line in read(&format!("public/demo/{name}.proposals.jsonl")).lines() {
        book.take(&serde_json::from_str(line).unwrap());
    }
    book
}

fn each(section: &str, check: impl Fn(&Book, &str, &Json)) {
    for name in ["deals", "invest"] {
        let expected: Json = serde_json::from_str(&read(&format!("tests/scenarios/{name}.expected.json"))).unwrap();
        let book = story(name);
        match &expected[section] {
            Json::Array(cases) => cases.iter().for_each(|case| check(&book, "", case)),
            cases => cases.as_object().unwrap().iter().for_each(|(key, case)| check(&book, key, case)),
        }
    }
}

fn row(case: &Json) -> Option<RowKey> {
    Some(RowKey::new(case["entity"].as_str()?, case["id"].as_str()?))
}

fn reader(case: &Json) -> Reader {
    Reader::new(case["role"].as_str().unwrap(), case["user"].as_str().unwrap())
}

fn question(case: &Json) -> Question {
    let field = |name: &str| case[name].clone();
    Question {
        subject: row(case),
        without: serde_json::from_value(field("withoutEffect")).unwrap(),
        mode: serde_json::from_value(field("mode")).unwrap(),
    }
}

#[test]
fn verdicts_cascades_recourse_and_failed_conditions() {
    each("decisions", |book, id, case| assert_covers(&book.item(&auditor(), id), case));
    for (section, key) in [("cascades", "cascade"), ("recourse", "recourse"), ("failedConditions", "failedCondition")] {
        each(section, |book, id, case| assert_covers(&book.item(&auditor(), id)[key], case));
    }
}

#[test]
fn state() {
    each("state", |book, entity, rows| {
        let live = book.state.rows().filter(|row| row.key.entity == entity);
        let live = live.filter_map(|row| Some((row.key.id.to_string(), state_of(book.versions.newest(), None, &row)?)));
        let live: serde_json::Map<_, _> = live.collect();
        assert_eq!(live.len(), rows.as_object().unwrap().len());
        assert_covers(&live, rows);
    });
}

#[test]
fn lineages() {
    each("lineages", |book, _, case| {
        let lineage = book.document(&auditor(), row(case)).unwrap().lineage;
        assert_covers(&lineage.iter().map(|item| &item.effect_id).collect::<Vec<_>>(), &case["effectIds"]);
    });
}

#[test]
fn contributors() {
    each("contributors", |book, id, case| {
        let item = book.item(&auditor(), id);
        let checks =
            [&item["conditions"], &item["preapproval"]["checks"]].into_iter().filter_map(Json::as_array).flatten();
        let found: serde_json::Map<_, _> =
            checks.map(|check| (check["name"].as_str().unwrap().into(), check["contributors"].clone())).collect();
        assert_covers(&found, case);
    });
}

#[test]
fn views() {
    each("views", |book, _, case| {
        let document = book.document(&reader(case), row(case));
        assert_eq!(case["sees"], document.is_some(), "{case}");
        assert_covers(&document.and_then(|document| document.current_state), &case["currentState"]);
    });
}

#[test]
fn parameters_shown() {
    each("params", |book, _, case| {
        let item = book.item(&reader(case), case["effectId"].as_str().unwrap());
        assert_eq!(case["sees"], !item.is_null(), "{case}");
        let Some(intent) = item["intentId"].as_str().and_then(|name| book.versions.newest().intent(name)) else {
            return;
        };
        for param in intent.params.iter().filter(|param| param.field.kind.entity().is_none()) {
            let name = param.field.name.as_str();
            match case["shown"].get(name) {
                Some(value) => assert_covers(&item["params"][name], value),
                None => {
                    assert!(item["params"].get(name).is_none_or(|value| *value == json!({"withheld": true})), "{case}")
                }
            }
        }
    });
}

#[test]
fn what_ifs() {
    each("whatIfs", |book, _, case| {
        let (question, shown) = (question(case), book.shown(&auditor(), row(case)).unwrap());
        let answer = match question.mode {
            Mode::Refold => refold(&row(case).unwrap(), &shown.history(), &question.without),
            Mode::Replay => book.settle(|held| held.replay(&question)),
        };
        let expected = json!({"state": case["state"], "flipped": case["flipped"], "masked": case["masked"]});
        assert_covers(&shown.counterfactual(&question, answer), &expected);
    });
}

#[test]
fn a_restricted_replay_uses_what_was_shown_and_names_the_rest() {
    let (book, account) = (story("invest"), RowKey::new("Account", "acc_anna"));
    let question = Question { subject: Some(account), without: vec!["e10".into()], mode: Mode::Replay };
    let answer = |reader: Reader| {
        let shown = book.shown(&reader, None).unwrap();
        serde_json::to_value(shown.counterfactual(&question, replay_shown(&book.versions, &shown.history(), &question)))
            .unwrap()
    };
    let flipped = json!([{"effectId": "e11", "from": "rejected", "to": "confirmed"}]);
    let investor = answer(Reader::new("investor", "anna"));
    assert_covers(&investor, &json!({"flipped": flipped, "state": {"cash": 100.2, "riskScore": {"withheld": true}}}));
    let agent = answer(Reader::new("agent", "bot_1"));
    assert_covers(&agent, &json!({"flipped": flipped, "state": {"cash": {"withheld": true}}}));
    assert!(agent["undecided"].to_string().contains("cash_not_negative"), "{agent}");
}

#[test]
fn a_recourse_names_what_its_reader_cannot_rerun() {
    let recourse = &story("invest").item(&Reader::new("agent", "bot_1"), "e11")["recourse"];
    assert_covers(recourse, &json!({"changes": [{"param": "amount", "value": 90}], "notRerun": ["cash_not_negative"]}));
}

#[test]
fn leaving_out_a_withheld_write_names_the_checks_that_read_it() {
    let book = story("invest");
    let shown = book.shown(&Reader::new("investor", "anna"), None).unwrap();
    let question = Question { subject: None, without: vec!["e15".into()], mode: Mode::Replay };
    let undecided = replay_shown(&book.versions, &shown.history(), &question).undecided;
    assert!(undecided.iter().any(|it| it.effect_id == "e16" && it.checks.contains(&"risk_acceptable".into())));
}
