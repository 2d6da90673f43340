//! History decided again under other rules, a record at a time.

use lineage_audit::{CheckError, Client, Reply, Transport, Trust};
use lineage_explain::spreadsheet;
use lineage_proof::log::Kind;
use lineage_proof::record::bundle::{Bundle, RunItem};
use lineage_proof::record::{Closing, Tag};
use lineage_proof::value::Value;
use lineage_proof::verify::Claim;
use lineage_rules::domain::{Domain, DomainFile, Version};
use lineage_rules::whatif::{Backtest, Backtester, Next, Period};
use serde_json::{Value as Json, json};

use crate::audits::{invest, sign};
use crate::book::{Book, assert_covers};
use crate::scenarios::read;

const SHOP: &str = "
domain: shop
entities:
  Order: {fields: {amount: number, price: number}}
roles:
  clerk: {can: [order], reverses: true, sees: {Order: {rows: all, fields: all}}}
intents:
  order:
    params: {amount: number, risk: number}
    conditions:
      - {name: small, check: amount <= 100, otherwise: refer}
      - {name: safe, check: risk < 5}
    effects: [{add: Order, set: {amount: amount, price: amount * 2}}]
invariants:
  - {name: capped, each: Order, check: row.amount <= 1000}
";

fn rules(source: &str) -> Domain {
    DomainFile::parse(source).unwrap().domain
}

/// Also gives the most records that it held at once.
fn stream(book: &Book, mut test: Backtester) -> (Backtest, usize) {
    let (mut position, mut most_kept) = (0, 0);
    while let Some(record) = book.records.get(position) {
        position += 1;
        if record.kind() == Kind::Domain {
            test.add_version(Version::of(record).unwrap());
        } else if test.take(record) == Next::StartAgain {
            position = 0;
        }
        most_kept = most_kept.max(test.records_kept());
    }
    (test.finish(), most_kept)
}

pub fn backtest(book: &Book, rules: Domain) -> Backtest {
    stream(book, Backtester::new(rules, Period::default())).0
}

fn edited(book: &Book, from: &str, to: &str) -> Backtest {
    assert!(SHOP.contains(from));
    backtest(book, rules(&SHOP.replace(from, to)))
}

fn line(id: &str, day: usize, more: Json) -> Json {
    let mut line = json!({"id": id, "at": format!("2026-03-{day:02}T09:00:00Z"), "user": "u", "role": "clerk"});
    line.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    line
}

/// Each order is an amount and a risk. `e1` is made on 1 March, and so on.
fn shop(orders: &[(u32, u32)]) -> Book {
    let mut book = Book::new(SHOP);
    for (day, (amount, risk)) in (1..).zip(orders) {
        book.take(&line(
            &format!("e{day}"),
            day,
            json!({"intent": "order", "params": {"amount": amount, "risk": risk}}),
        ));
    }
    book
}

#[test]
fn each_flip_is_counted_for_what_it_is_under_the_rule_that_moved() {
    // Confirmed, referred, refused though `small` fails first, refused, and referred before `capped` could refuse it.
    let book = shop(&[(50, 1), (500, 3), (500, 7), (50, 7), (5000, 1)]);
    let tally = |rule, failing: &[&str], referred: &[&str], passing: &[&str]| json!([{"rule": rule, "nowFailing": failing, "nowReferred": referred, "nowPassing": passing}]);
    assert_covers(&edited(&book, "risk < 5", "risk < 9").by_rule, &tally("safe", &[], &["e3"], &["e4"]));
    assert_covers(&edited(&book, "risk < 5", "risk < 2").by_rule, &tally("safe", &["e2"], &[], &[]));
    let referring = edited(&book, "risk < 5}", "risk < 5, otherwise: refer}");
    assert_covers(&referring.by_rule, &tally("safe", &[], &["e3", "e4"], &[]));
    assert_covers(&edited(&book, "amount <= 100,", "amount <= 9000,").by_rule, &tally("small", &["e5"], &[], &["e2"]));
    let dropped = edited(&book, "      - {name: safe, check: risk < 5}\n", "");
    assert_covers(&dropped.by_rule, &tally("safe", &[], &["e3"], &["e4"]));
    assert_covers(&dropped.flipped[0], &json!({"rule": "safe", "failedCheck": "small", "wasFailing": "small"}));
}

#[test]
fn a_changed_price_is_reported_though_no_verdict_flips() {
    let test = edited(&shop(&[(10, 1), (20, 1), (30, 1), (30, 9)]), "amount * 2", "amount + 20");
    let change =
        |id, from, to| json!({"effectId": id, "values": [{"name": "Order.price", "id": id, "from": from, "to": to}]});
    let by_value = json!([{"name": "Order.price", "changed": 2, "higher": 1, "lower": 1}]);
    let changed = [change("e1", 20, 30), change("e3", 60, 50)];
    assert_covers(&test, &json!({"decisions": 4, "flipped": [], "changed": changed, "byValue": by_value}));
}

#[test]
fn named_values_are_compared_member_by_member() {
    let policy = read("examples/loans.yaml");
    let mut book = Book::new(&policy);
    for line in read("public/demo/loans.proposals.jsonl").lines() {
        book.take(&serde_json::from_str(line).unwrap());
    }
    assert_covers(&backtest(&book, rules(&policy)), &json!({"decisions": 3, "flipped": [], "changed": []}));
    let test = backtest(&book, rules(&policy.replace("10.9, 15000", "9.9, 15000")));
    let rate = json!({"name": "offer.apr", "from": 10.9, "to": 9.9});
    let refused = json!({"effectId": "lucia-1", "values": [rate, {"name": "instalment"}]});
    let confirmed =
        json!({"effectId": "lucia-2", "values": [rate, {"name": "instalment"}, {"name": "Loan.instalment"}]});
    assert_covers(&test.changed, &json!([refused, confirmed]));
}

#[test]
fn outside_the_period_decisions_stand_as_logged() {
    let book = shop(&[(50, 1); 4]);
    let at_most_two = SHOP.replace("risk < 5", "count(o for o in Order) < 2");
    let [from, before] = ["2026-03-02T09:00:00Z", "2026-03-04T09:00:00Z"].map(|time| time.parse().ok());
    let (test, _) = stream(&book, Backtester::new(rules(&at_most_two), Period { from, before }));
    assert_covers(&test, &json!({"decisions": 2, "flipped": [{"effectId": "e3"}]}));
}

#[test]
fn records_are_kept_only_for_a_reversal_and_only_up_to_the_limit() {
    let one_at_a_time = SHOP.replace("risk < 5", "count(o for o in Order) < 1");
    let tester = || Backtester::new(rules(&one_at_a_time), Period::default());
    let mut book = shop(&[(50, 1), (50, 1)]);
    assert_eq!(stream(&book, tester()).1, 0);
    book.take(&line("r2", 3, json!({"reverse": "e2"})));
    let (test, kept) = stream(&book, tester());
    assert_covers(&test.flipped, &json!([{"effectId": "e2"}, {"effectId": "r2", "rule": "not_standing"}]));
    assert_eq!(kept, 0, "a reversal of what does not stand needs no history");

    book.take(&line("r1", 4, json!({"reverse": "e1"})));
    book.take(&line("e5", 5, json!({"intent": "order", "params": {"amount": 1, "risk": 1}})));
    let (test, kept) = stream(&book, tester());
    assert_covers(&test, &json!({"decisions": 5, "flipped": [{}, {}], "undecided": []}));
    assert_eq!(kept, 5);
    let (test, kept) = stream(&book, tester().keeping_at_most(3));
    let undecided = json!([{"effectId": "r1", "checks": ["reversal"]}]);
    assert_covers(&test, &json!({"decisions": 4, "flipped": [{}, {}], "undecided": undecided}));
    assert_eq!(kept, 0);
}

#[test]
fn no_cell_of_the_csv_starts_a_formula() {
    let mut book = Book::new(SHOP);
    book.take(&line("=1+1", 1, json!({"intent": "order", "params": {"amount": 5, "risk": 1}})));
    book.take(&line("@a;+b", 2, json!({"intent": "order", "params": {"amount": 5, "risk": 4}})));
    let test = backtest(&book, rules(&SHOP.replace("risk < 5", "risk < 2").replace("amount * 2", "0 - amount")));
    let expected = "\u{feff}difference,effectId,entryIndex,at,intentId,rule,value,row,from,to\r\n\
        verdict,'@a;'+b,2,2026-03-02T09:00:00Z,order,safe,,,confirmed,rejected\r\n\
        value,'=1+1,1,2026-03-01T09:00:00Z,order,,Order.price,'=1+1,10,-5\r\n";
    assert_eq!(String::from_utf8(spreadsheet::backtest(&test).unwrap()).unwrap(), expected);
}

/// Serves the runs of one bundle, ten at a time.
struct Served(Bundle);

impl Transport for Served {
    async fn send(&self, path: &str, _: Option<String>) -> Result<Reply, String> {
        let from = path.split(['?', '&']).find_map(|pair| pair.strip_prefix("from=")?.parse().ok()).unwrap_or(0u64);
        let runs = self.0.runs.iter().filter(|run| run.start >= from).take(10).cloned().collect();
        Ok(Reply { status: 200, body: Bundle { runs, ..self.0.clone() }.to_bytes() })
    }
}

#[test]
fn a_server_cannot_leave_a_record_out_or_alter_one() {
    let run = |lie: fn(&mut Bundle)| {
        let mut bundle = sign(invest());
        lie(&mut bundle);
        let looser = rules(&read("public/demo/invest.yaml").replace("< 80", "< 90"));
        let mut client = Client::new(Served(bundle), "invest", Trust::given(crate::audits::key().verifier()));
        pollster::block_on(client.backtest(Backtester::new(looser, Period::default()), |_, _| {}))
    };
    let honest = json!({"decisions": 34, "byRule": [{"rule": "risk_acceptable", "nowPassing": ["e16"]}]});
    assert_covers(&run(|_| {}).unwrap(), &honest);
    let fault = |lie| match run(lie) {
        Err(CheckError::Fault(fault)) => (fault.claim, fault.entry),
        other => panic!("{other:?}"),
    };
    assert_eq!(fault(|bundle| drop(bundle.runs.remove(16))), (Claim::NoGaps, Some(16)));
    assert_eq!(fault(|bundle| bundle.runs.truncate(16)), (Claim::NoGaps, Some(16)));
    assert_eq!(fault(|bundle| bundle.runs[16].items = bundle.runs[15].items.clone()), (Claim::Logged, Some(16)));
    let withhold = |bundle: &mut Bundle| {
        let RunItem::Record(sealed) = &mut bundle.runs[16].items[0] else { panic!() };
        *sealed = sealed.close(|_| Some(Closing::Withheld)).unwrap();
    };
    assert_eq!(fault(withhold), (Claim::Complete, Some(16)));
    let feign_erasure = |bundle: &mut Bundle| {
        let RunItem::Record(sealed) = &mut bundle.runs[16].items[0] else { panic!() };
        let param = sealed.open().unwrap().parts.iter().position(|part| part.label.tag == Tag::Param);
        *sealed = sealed.close(|position| (Some(position) == param).then_some(Closing::Erased)).unwrap();
    };
    assert_eq!(fault(feign_erasure), (Claim::Complete, Some(16)));
    let false_link = |bundle: &mut Bundle| {
        let mut drafts = invest();
        let link = drafts[16].parts.iter_mut().find(|part| part.label.tag == Tag::Row).unwrap();
        link.value = Value::List(vec![link.id().clone(), Value::Null]);
        *bundle = sign(drafts);
    };
    assert_eq!(fault(false_link), (Claim::NoGaps, Some(16)));
}
