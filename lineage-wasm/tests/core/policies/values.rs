//! Named values that read the state, and files that misuse them.

use lineage_proof::value::RowKey;
use lineage_proof::verify::Verdict;
use lineage_rules::access::Reader;
use lineage_rules::domain::DomainFile;
use lineage_rules::erasure::Scope;
use lineage_rules::whatif::{Mode, Question, replay_shown};
use serde_json::{Value as Json, json};

use super::{LOANS, drafts, withheld};
use crate::audits::{audit, sign};
use crate::book::{Book, assert_covers, auditor};

const CARDS: &str = "
domain: cards
edition: 2
entities:
  Card: {owner: [holder], fields: {holder: text, limit: number, risk: {type: number, personal: true}}}
  Charge: {fields: {card: Card, amount: number, left: number}}
roles:
  bank: {can: [issue], reverses: true, sees: {Card: {rows: all, fields: all}, Charge: {rows: all, fields: all}}}
  holder:
    can: [charge]
    sees: {Card: {rows: own, fields: [limit]}, Charge: {rows: row.card.holder = me.id, fields: all}}
  auditor: {audits: true}
intents:
  issue:
    params: {holder: text, risk: {type: number, personal: true}}
    effects: [{add: Card, id: holder, set: {holder: holder, limit: 100, risk: risk}}]
  charge:
    recourseThroughSecrets: true
    params: {card: Card, amount: {type: number, adjustable: true, places: 0}}
    values:
      spent: sum(c.amount for c in Charge where c.card = card)
      left: card.limit - spent - amount
      cap: card.risk * 10
      larger: count(c for c in Charge where c.card = card and c.amount > cap)
      alarm: {is: card.risk + count(c for c in Charge where c.card = card), secret: true}
    conditions:
      - {name: within, check: left >= 0}
      - {name: capped, check: amount <= cap, reason: 'The cap is {cap}.'}
      - {name: calm, check: alarm < 12}
    effects: [{add: Charge, set: {card: card, amount: amount, left: left}}]
";

/// Charges of 60, 30, 20 (refused) and 5, on a card whose cap is 77.7.
fn cards() -> Book {
    let mut book = Book::new(CARDS);
    book.take(
        &json!({"id": "c0", "user": "b", "role": "bank", "intent": "issue", "params": {"holder": "hal", "risk": 7.77}}),
    );
    for (id, amount) in [("c1", 60), ("c2", 30), ("c3", 20), ("c4", 5)] {
        charge(&mut book, id, amount);
    }
    book
}

fn charge(book: &mut Book, id: &str, amount: u32) {
    let params = json!({"card": "hal", "amount": amount});
    book.take(&json!({"id": id, "user": "hal", "role": "holder", "intent": "charge", "params": params}));
}

fn hal() -> Reader {
    Reader::new("holder", "hal")
}

#[test]
fn a_value_is_shown_to_whoever_sees_all_that_it_was_computed_from() {
    let mut book = cards();
    let values = json!({"spent": 90, "left": -10, "cap": withheld(), "larger": withheld(), "alarm": withheld()});
    assert_covers(&book.item(&hal(), "c3")["values"], &values);
    // The bank sees every field, but is not shown the parameter.
    let values = json!({"spent": 90, "left": withheld(), "cap": 77.7, "larger": 0, "alarm": withheld()});
    assert_covers(&book.item(&Reader::new("bank", "b"), "c3")["values"], &values);
    assert_covers(&book.item(&auditor(), "c3")["values"], &json!({"alarm": 9.77}));
    charge(&mut book, "c5", 80);
    assert_eq!(book.item(&hal(), "c5")["reasons"][1]["text"], "The cap is (withheld).");
    assert_eq!(audit(&sign(drafts(&book))).verdict, Verdict::Verified);
}

#[test]
fn a_recourse_through_secrets_does_not_close_in_on_a_hidden_field() {
    let mut book = Book::new(CARDS);
    book.take(
        &json!({"id": "c0", "user": "b", "role": "bank", "intent": "issue", "params": {"holder": "hal", "risk": 7.77}}),
    );
    charge(&mut book, "c1", 90);
    assert_covers(&book.item(&auditor(), "c1")["recourse"]["changes"], &json!([{"value": 77}]));
    assert_covers(&book.item(&hal(), "c1")["recourse"], &json!({"changes": [], "byServer": true}));
}

#[test]
fn what_ifs_and_reversals_compute_the_values_again() {
    let mut book = cards();
    let question =
        Question { subject: Some(RowKey::new("Charge", "c4")), without: vec!["c2".into()], mode: Mode::Replay };
    let flipped = json!([{"effectId": "c3", "from": "rejected", "to": "confirmed"}]);
    let shown = book.shown(&auditor(), None).unwrap();
    let answer = shown.counterfactual(&question, book.settle(|held| held.replay(&question)));
    assert_covers(&answer, &json!({"flipped": flipped, "state": {"left": 15}}));

    let shown = book.shown(&hal(), None).unwrap();
    let answer = shown.counterfactual(&question, replay_shown(&book.versions, &shown.history(), &question));
    assert_covers(&answer, &json!({"flipped": flipped, "state": {"left": 15}}));
    assert!(answer.undecided.iter().any(|one| one.effect_id == "c4" && one.checks.contains(&"calm".into())));

    book.take(&json!({"id": "r", "user": "b", "role": "bank", "reverse": "c1"}));
    let state = book.document(&auditor(), Some(RowKey::new("Charge", "c4"))).unwrap().current_state;
    assert_covers(&state, &json!({"left": 65}));
}

#[test]
fn an_erasure_follows_a_field_into_values_and_into_what_a_secret_read() {
    let mut book = cards();
    book.assert_holds(&["7.77", "77.7", "9.77"], &[]);
    book.erase(Scope::Row(RowKey::new("Card", "hal")));
    book.assert_holds(&[], &["7.77", "77.7", "9.77"]);
    assert_covers(&book.item(&auditor(), "c3")["values"], &json!({"spent": 90, "larger": {"erased": true}}));
}

#[test]
fn a_proposal_that_is_turned_away_is_told_no_value() {
    let mut book = cards();
    book.take(&json!({"id": "x", "user": "eve", "role": "holder", "intent": "charge", "params": {"card": "hal", "amount": 1}}));
    let item = book.item(&Reader::new("holder", "eve"), "x");
    assert_eq!(item["failedCheck"], "row_access");
    assert!(item["values"].as_object().unwrap().values().all(Json::is_null), "{item}");
}

#[test]
fn a_wrong_file_is_an_error_with_its_line() {
    for (from, to, words) in [
        ("years_between(born, date(now))", "tenure / 12", "the name `tenure` is not known here"),
        ("age: {is", "income: {is", "a parameter is named `income` too"),
        ("age: {is", "age: {secrte: true, is", "did you mean `secret`?"),
        ("age: {is", "age: {type: number, is", "unknown key `type`"),
        ("[\"< 0.3\", 73]", "[\"< 0.3\", many]", "expected a number"),
        ("[\"< 0.3\", 73]", "[\"< low\", 73]", "low"),
        ("[\"< 0.3\", 73]", "[73]", "expected a cell and its points"),
        ("name: late_payments", "name: credit_in_use", "another factor is named"),
        ("onError: refer", "onError: waive", "there is no outcome `waive`"),
        ("explain: reasons", "explain: nothing", "there is no way to explain"),
        ("timezone: Europe/Madrid", "reviewWithin: soon", "not a length of time"),
    ] {
        let line = LOANS[..LOANS.find(from).unwrap()].lines().count() + usize::from(from.starts_with("timezone"));
        let problem =
            DomainFile::parse(&LOANS.replacen(from, to, 1)).err().unwrap_or_else(|| panic!("{to} was accepted"));
        assert!(problem.to_string().contains(words), "{problem}");
        assert_eq!(problem.position.map(|(line, _)| line), Some(line), "{problem}");
    }
}

#[test]
fn a_check_may_not_use_a_value_that_is_computed_from_a_protected_one() {
    let problem = DomainFile::parse(&LOANS.replace("of: tenure", "of: len(sex)")).err().unwrap();
    assert!(problem.message.contains("`points` holds a protected value"), "{problem}");
}

#[test]
fn edition_one_has_none_of_the_new_keys() {
    for (root, intent, check) in [
        ("explain: reasons", "", ""),
        ("reviewWithin: 3 days", "", ""),
        ("", "values: {a: 1},", ""),
        ("", "recourseThroughSecrets: true,", ""),
        ("", "", "code: E1,"),
        ("", "", "onError: refer,"),
    ] {
        let file =
            format!("domain: d\n{root}\nintents: {{i: {{{intent} conditions: [{{{check} name: c, check: true}}]}}}}\n");
        let problem = DomainFile::parse(&file).err().unwrap();
        assert!(problem.to_string().contains("add `edition: 2`"), "{problem}");
        assert!(DomainFile::parse(&format!("{file}edition: 2")).is_ok());
    }
}
