//! Counted work: ten times the input costs at most fifteen times the steps, and a running total is what a scan gives.

use std::sync::Arc;

use lineage_proof::record::Tag;
use lineage_proof::value::{Name, Row, RowKey, Time, Value};
use lineage_proof::verify::Verdict;
use lineage_rules::engine::{Proposal, decide};
use lineage_rules::erasure::{Erasure, Scope};
use lineage_rules::language::State;
use lineage_rules::language::index::Lookup;
use lineage_rules::language::steps::Budget;
use lineage_rules::whatif::{Recent, ReversalRequest};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use crate::audits::{audit, sign};
use crate::book::Book;

const WALLET: &str = "
domain: wallet
entities:
  Holder: {owner: [userId], fields: {userId: text}}
  Payment: {fields: {holder: Holder, amount: {type: number, personal: true}, fee: number}}
roles:
  holder:
    can: [join, pay, amend, hand_over, cancel, look]
    sees: {Holder: {rows: all, fields: all}, Payment: {rows: all, fields: all}}
  staff: {audits: true, reverses: true}
intents:
  join: {effects: [{add: Holder, id: me.id, set: {userId: me.id}}]}
  pay:
    params: {holder: Holder, amount: {type: number, optional: true}, fee: number}
    conditions: [{name: covered, check: 'true or sum(p.amount for p in Payment where p.holder = holder) >= 0'}]
    effects: [{add: Payment, set: {holder: holder, amount: amount, fee: fee}}]
  amend: {params: {payment: Payment, amount: number}, effects: [{replace: payment.amount, with: amount}]}
  hand_over: {params: {payment: Payment, holder: Holder}, effects: [{replace: payment.holder, with: holder}]}
  cancel: {params: {payment: Payment}, effects: [{remove: payment}]}
  look:
    params: {holder: Holder}
    conditions:
      - {name: large, check: 'count(p for p in Payment where p.holder = holder and p.fee >= 0 and p.amount > 1) > 0'}
      - {name: fees, check: 'sum(p.fee / 3 for p in Payment where p.holder = holder and p.fee != 2) > 0'}
";
/// It reads the rows as the effects left them.
const AFTERWARDS: &str = "
invariants:
  - {name: any, each: Payment, check: 'true or sum(p.amount for p in Payment where p.holder = row.holder) > 0'}
";

fn line(id: impl ToString, user: &str, intent: &str, params: Json) -> Json {
    json!({"id": id.to_string(), "user": user, "role": "holder", "intent": intent, "params": params})
}

fn reversal(target: &str) -> Json {
    json!({"id": format!("undo-{target}"), "user": "sam", "role": "staff", "reverse": target})
}

fn wallet(source: &str, payments: usize) -> Book {
    let mut book = Book::new(source);
    for user in ["ann", "bob"] {
        book.take(&line(user, user, "join", json!({})));
    }
    for n in 0..payments {
        book.take(&line(format!("p{n}"), "ann", "pay", json!({"holder": "ann", "amount": n % 7, "fee": n % 3})));
    }
    book
}

fn counted<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let budget = Budget::unlimited();
    (budget.run(work).unwrap(), budget.spent())
}

#[test]
fn ten_times_the_payments_cost_at_most_fifteen_times_the_steps() {
    let steps = |payments: usize| {
        let (mut book, deciding) = counted(|| wallet(WALLET, payments));
        let bundle = sign(book.records.iter().map(|record| record.draft.clone()).collect());
        let (report, auditing) = counted(|| audit(&bundle));
        assert_eq!((report.verdict, report.counts.replayed), (Verdict::Verified, payments as u64 + 2));
        let (_, reversing_one) = counted(|| book.take(&reversal("p0")));
        let (all, reversing_all) = counted(|| book.take(&reversal("ann")));
        assert_eq!(all.tagged(Tag::Fallen).count(), payments - 1);
        let (erasure, erasing) = counted(|| Erasure::plan(&book.versions, &book, &Scope::User("ann".into())));
        assert!(erasure.parts.len() >= payments);
        [deciding, auditing, reversing_one, reversing_all, erasing]
    };
    let (few, many) = (steps(80), steps(800));
    assert!(few.iter().zip(many).all(|(few, many)| *few > 0 && many <= 15 * few), "{few:?} became {many:?}");
}

#[test]
fn a_recent_decision_is_reversed_without_its_rows_past() {
    let steps = |amendments: usize| {
        let mut book = wallet(WALLET, 1);
        for n in 0..amendments {
            book.take(&line(format!("a{n}"), "ann", "amend", json!({"payment": "p0", "amount": n})));
        }
        let mut recent = Recent::default();
        book.records.iter().for_each(|record| recent.push(record));
        let (origin, target) = (Book::origin(&reversal("")), format!("a{}", amendments - 1).into());
        let request = ReversalRequest { origin, target, reason: Value::Null, invariant: None };
        let (reversal, steps) = counted(|| recent.reverse(&book.versions, &book.state, &request).unwrap());
        assert_eq!(reversal.draft.tagged(Tag::After).next().unwrap().value, Value::from(amendments as u64 - 2));
        steps
    };
    assert_eq!(steps(10), steps(100));
}

/// Keeps no totals.
struct Scanning<'a>(&'a dyn State);

impl State for Scanning<'_> {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        self.0.row(key)
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        self.0.scan(entity, lookup)
    }

    fn stands(&self, effect_id: &Name) -> bool {
        self.0.stands(effect_id)
    }
}

/// Ordinary ones, with more or fewer places, and those whose sums round or overflow.
const AMOUNTS: [&str; 12] = [
    "1",
    "2.50",
    "-3.125",
    "0.000",
    "7",
    "-7.0",
    "1e-20",
    "0.0000000000000000000000000005",
    "999999999999999999999999999.9",
    "9999999999999999999999999999",
    "-9999999999999999999999999999",
    "null",
];

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(7644), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_running_total_seals_what_a_scan_would(
        moves in prop::collection::vec((0..12u8, 0..104usize, 0..AMOUNTS.len()), 25),
        kinds in 6..=AMOUNTS.len(),
        edition in prop::sample::select(vec!["", "edition: 2"]),
    ) {
        let mut book = wallet(&format!("{edition}{WALLET}{AFTERWARDS}"), 104);
        for (n, (kind, which, amount)) in moves.into_iter().enumerate() {
            let amount: Json = serde_json::from_str(AMOUNTS[amount % kinds]).unwrap();
            // The newest rows too, so that an odd amount is taken out again.
            let payment = if which % 2 == 0 { format!("p{which}") } else { format!("m{}", which % (n + 1)) };
            let (intent, params) = match kind {
                0..=2 => ("pay", json!({"holder": "ann", "amount": amount, "fee": which % 3})),
                3..=5 if !amount.is_null() => ("amend", json!({"payment": payment, "amount": amount})),
                6 => ("hand_over", json!({"payment": payment, "holder": if n % 3 == 0 { "ann" } else { "bob" }})),
                7 => ("cancel", json!({"payment": payment})),
                8 if n > 15 => {
                    book.erase(Scope::Row(RowKey::new("Payment", payment)));
                    continue;
                }
                _ => ("look", json!({"holder": "ann"})),
            };
            let line = line(format!("m{n}"), "ann", intent, params);
            let version = book.versions.newest();
            let intent = version.intent(intent).unwrap();
            let params = intent.read_params(&line["params"]).unwrap();
            let proposal = Proposal { origin: Book::origin(&line), params, today: Time::default(), waiver: None };
            // As text, in which 1.0 is not 1.00.
            let sealed = |state: &dyn State| format!("{:?}", decide(version, intent, state, &proposal).0.parts);
            prop_assert_eq!(sealed(&book.state), sealed(&Scanning(&book.state)));
            book.take(&line);
        }
    }
}
