//! Random histories, on which following dependencies must equal the plain full replay.

use lineage_proof::record::Status;
use lineage_proof::value::{Row, RowKey, Set};
use lineage_rules::engine::{MemoryState, RecordedRow, Recording, fold};
use lineage_rules::language::State;
use lineage_rules::whatif::{Counterfactual, Mode, Question};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::book::Book;

/// Aggregates with and without an index, absent rows, competing grants, removals and a reference that moves.
const FIRST: &str = "
domain: bank
entities:
  Account: {owner: [holder], fields: {holder: text, cash: number}}
  Grant: {fields: {account: Account, limit: number}}
  Order: {fields: {account: Account, amount: number}}
roles:
  clerk:
    can: [open, deposit, move, allow, spend, refund, reassign, seal]
    reverses: true
    sees: {Account: {rows: all, fields: all}, Order: {rows: row.account.cash >= 0, fields: all}}
    preapproval:
      for: [spend]
      grant: {entity: Grant, where: grant.account = account}
      checks: [{name: limit, check: sum(o.amount for o in Order where o.account = account) + amount <= grant.limit}]
intents:
  open: {params: {name: text}, effects: [{add: Account, id: name, set: {holder: me.id, cash: 4}}]}
  deposit: {params: {account: Account, amount: number}, effects: [{replace: account.cash, with: account.cash + amount}]}
  move:
    params: {account: Account, to: Account, amount: number}
    effects: [{replace: account.cash, with: account.cash - amount}, {replace: to.cash, with: to.cash + amount}]
  allow: {params: {account: Account, amount: number}, effects: [{add: Grant, set: {account: account, limit: amount * 2}}]}
  spend:
    params: {account: Account, amount: number}
    effects: [{add: Order, set: {account: account, amount: amount}}, {replace: account.cash, with: account.cash - amount}]
  refund:
    params: {order: Order}
    effects: [{replace: order.account.cash, with: order.account.cash + order.amount}, {remove: order}]
  reassign:
    params: {order: Order, to: Account}
    effects: [{replace: order.account, with: to}, {replace: order.account.cash, with: order.account.cash - 1}]
  seal:
    irreversible: {point: high}
    params: {amount: number}
    conditions: [{name: crowded, check: count(o for o in Order) > amount}]
invariants:
  - {name: covered, each: Account, check: row.cash >= 0}
";
const LATER: &str =
    "  - {name: few, each: Order, check: count(o for o in Order where o.amount = row.amount and o.amount >= 1) <= 2}";

fn history(moves: &[(u8, u8, u8, u8)]) -> Book {
    let (mut book, mut orders) = (Book::new(FIRST), vec!["none".to_owned()]);
    for (n, (kind, a, b, amount)) in [(0, 0, 0, 0), (0, 1, 0, 0), (4, 0, 0, 5)].iter().chain(moves).enumerate() {
        let (account, to, earlier) =
            (format!("a{}", a % 4), format!("a{}", b % 4), format!("e{}", usize::from(*b) % (n + 1)));
        let order = orders[usize::from(*a) % orders.len()].clone();
        let mut line = json!({"id": format!("e{n}"), "user": "u", "role": "clerk"});
        let (intent, params) = match kind {
            0 => ("open", json!({"name": account})),
            1 | 2 => ("deposit", json!({"account": account, "amount": amount})),
            3 => ("move", json!({"account": account, "to": to, "amount": amount})),
            4 | 5 => ("allow", json!({"account": account, "amount": amount})),
            6..=9 => ("spend", json!({"account": account, "amount": amount})),
            10 => ("refund", json!({"order": order})),
            11 => ("reassign", json!({"order": order, "to": to})),
            12 => ("seal", json!({"amount": amount})),
            13 if book.versions.all().len() == 1 => {
                book.add_version(&format!("{FIRST}{LATER}"));
                continue;
            }
            13 => {
                let set = json!({"cash": amount}).as_object().unwrap().clone();
                let subjects = vec![RecordedRow {
                    row: RowKey::new("Account", account),
                    owner: None,
                    set,
                    creates: true,
                    removes: false,
                }];
                let (params, shown_to, reasons, source) = Default::default();
                let (origin, intent) = (Book::origin(&line), "correct".into());
                let recording = Recording {
                    origin,
                    intent,
                    status: Status::Confirmed,
                    subjects,
                    params,
                    shown_to,
                    reasons,
                    source,
                    cost: None,
                    score: None,
                };
                book.append(
                    recording.draft(book.versions.newest(), &book.state).unwrap(),
                    Set::default(),
                    Set::default(),
                );
                continue;
            }
            _ => {
                line["reverse"] = earlier.clone().into();
                ("", json!(null))
            }
        };
        (line["intent"], line["params"]) = (intent.into(), params);
        if *kind == 2 {
            line["parent"] = earlier.into();
        }
        if book.take(&line).stands() && intent == "spend" {
            orders.push(format!("e{n}"));
        }
    }
    book
}

fn outline(answer: Counterfactual) -> (Option<Vec<String>>, serde_json::Value) {
    let fields =
        |row: Row| ["holder", "cash", "account", "amount"].map(|field| row.get(field).to_json().to_string()).into();
    (answer.row.map(fields), serde_json::to_value(answer.flipped).unwrap())
}

fn moves() -> impl Strategy<Value = Vec<(u8, u8, u8, u8)>> {
    prop::collection::vec((0..16u8, any::<u8>(), any::<u8>(), 0..6u8), 5..45)
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(7644), failure_persistence: None, ..Config::default() })]

    #[test]
    fn following_dependencies_equals_the_plain_replay(moves in moves(), picks in prop::collection::vec(any::<usize>(), 1..3), account in 0..4) {
        let book = history(&moves);
        let without = picks.iter().map(|pick| format!("e{}", pick % moves.len()).into()).collect();
        let question = Question { subject: Some(RowKey::new("Account", format!("a{account}"))), without, mode: Mode::Replay };
        let plain = book.whole().replay(&question).unwrap();
        prop_assert_eq!(outline(book.settle(|held| held.replay(&question))), outline(plain));
    }

    #[test]
    fn leaving_nothing_out_changes_nothing(moves in moves()) {
        let book = history(&moves);
        let rules = lineage_rules::domain::Domain::from_definition(book.versions.newest().definition.clone()).unwrap();
        if book.versions.all().len() == 1 {
            // A back-test under the same rules decides every decision again, with no shortcut.
            let test = crate::backtests::backtest(&book, rules);
            prop_assert!(test.flipped.is_empty() && test.changed.is_empty() && test.undecided.is_empty());
        }
        let mut rebuilt = MemoryState::new(book.versions.indexes());
        book.records.iter().for_each(|record| fold(&mut rebuilt, record));
        for row in book.state.rows() {
            prop_assert_eq!(&rebuilt.row(&row.key).unwrap(), &row);
            let question = Question { subject: Some(row.key.clone()), without: Vec::new(), mode: Mode::Replay };
            let answer = book.settle(|held| held.replay(&question));
            prop_assert!(answer.flipped.is_empty());
            prop_assert_eq!(answer.row.as_ref(), Some(&*row).filter(|row| row.is_live()));
        }
        for record in &book.records {
            prop_assert_eq!(crate::book::replays(&book.versions, record), Ok(()));
        }
    }
}
