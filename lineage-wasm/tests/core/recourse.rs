//! What would have passed.

use serde_json::json;

use crate::book::{assert_covers, auditor};
use crate::sample::{ada, decided, sample};

#[test]
fn several_parameters_move_together_and_the_result_passes() {
    let checks = json!([{"name": "cap", "check": "amount <= client.limit"}, {"name": "short", "check": "term <= 24"}]);
    let mut book = sample(checks, json!([]));
    let item = book.borrow("it", json!({"amount": 1500, "term": 36})).told(&ada(), "it", "en");
    let changes = json!([{"param": "amount", "value": 1000}, {"param": "term", "value": 24}]);
    assert_covers(&item.recourse, &json!({"changes": changes, "unresolved": []}));
    assert_eq!(item.account.recourse, ["An amount of €1,000.00 and a term of 24 would have passed."]);
    assert_eq!(book.borrow("again", json!({"amount": 1000, "term": 24})).item(&ada(), "again")["status"], "confirmed");
}

#[test]
fn two_parameters_share_one_check_when_neither_is_enough_alone() {
    let checks = json!([{"name": "rate", "check": "amount / term <= 10"}, {"name": "least", "check": "amount >= 300"},
                        {"name": "short", "check": "term <= 36 and term > 0"}]);
    let mut book = sample(checks, json!([]));
    let recourse = book.borrow("it", json!({"amount": 900, "term": 12})).item(&ada(), "it")["recourse"].clone();
    let params = json!({"amount": recourse["changes"][0]["value"], "term": recourse["changes"][1]["value"]});
    assert_eq!(book.borrow("again", params).item(&ada(), "again")["status"], "confirmed", "{recourse}");
}

#[test]
fn an_aggregate_in_an_invariant_moves_with_the_parameter() {
    let rule = "sum(l.amount for l in Loan where l.client = row.client) <= row.client.limit";
    let mut book = sample(json!([]), json!([{"name": "exposure", "each": "Loan", "check": rule}]));
    book.borrow("first", json!({"amount": 600.25})).borrow("it", json!({"amount": 500}));
    for reader in [auditor(), ada()] {
        let expected = json!({"changes": [{"param": "amount", "value": 399.75}], "notRerun": []});
        assert_covers(&book.told(&reader, "it", "en").recourse, &expected);
    }
}

#[test]
fn no_search_closes_in_on_a_hidden_limit_or_a_secret_rule() {
    for (rule, secret) in
        [("amount <= client.hiddenLimit", false), ("amount <= 777", true), ("amount <= client.limit - 223", true)]
    {
        let mut book = sample(json!([{"name": "cap", "check": rule, "secret": secret}]), json!([]));
        let item = book.borrow("it", json!({"amount": 900})).told(&ada(), "it", "en");
        assert_covers(&item.recourse, &json!({"changes": [], "unresolved": ["cap"]}));
        assert!(item.account.recourse[0].ends_with("cannot be worked out from what you are shown."));
        assert_covers(&book.told(&auditor(), "it", "en").recourse, &json!({"changes": [{"value": 777}]}));
    }
}

#[test]
fn what_was_not_run_again_is_said_neither_to_pass_nor_to_fail() {
    let checks =
        json!([{"name": "cap", "check": "amount <= 500"}, {"name": "hidden", "check": "amount <= client.hiddenLimit"}]);
    for amount in [600, 900] {
        let expected = [
            "An amount of up to €500.00 might have passed.",
            "Not run again, because you are not shown all that it takes: “hidden”.",
        ];
        assert_eq!(decided(checks.clone(), json!({"amount": amount})).account.recourse, expected);
    }
}

#[test]
fn changing_a_models_input_would_need_scoring_again() {
    let item = decided(
        json!([{"name": "afford", "check": "income >= 2000"}]),
        json!({"amount": 1, "income": 1500, "score": 7}),
    );
    let expected = "An income of €2,000.00 would need scoring again, since an outside model computes the score.";
    assert_eq!(item.account.recourse, [expected]);
    let score = item.account.used.iter().find(|fact| fact.label == "Score").unwrap();
    assert_eq!(score.note.as_deref(), Some("computed by an outside model from: income"));
}

#[test]
fn the_sentence_says_whether_the_value_is_a_bound_and_where_it_leads() {
    let refer = json!({"name": "large", "check": "amount <= 100", "otherwise": "refer"});
    for (checks, sentence) in [
        (json!([{"name": "it", "check": "amount > 300"}]), "An amount of at least €300.01 would have passed."),
        (json!([{"name": "it", "check": "amount in (50, 150)"}]), "An amount of €150.00 would have passed."),
        (
            json!([{"name": "it", "check": "amount >= 250"}, refer]),
            "An amount of at least €250.00 would have gone to a person to decide.",
        ),
    ] {
        assert_eq!(decided(checks, json!({"amount": 200})).account.recourse, [sentence]);
    }
}
