//! Whatever a server withholds, drops, repeats, reorders or writes in the cover, a page either stops reading verified,
//! or says only what is true of the log as of the entry, and for the role, that it names. If it says that nothing
//! newer was left out, that is true of the whole log.

use std::cell::Cell;
use std::collections::BTreeSet;

use lineage_audit::{Page, Subject};
use lineage_explain::document::{Item, Options};
use lineage_proof::log::Kind;
use lineage_proof::record::bundle::Bundle;
use lineage_proof::record::{Closing, Disclosed, Record, Status, Tag, apply_changes};
use lineage_proof::value::{Row, RowKey, Value};
use lineage_proof::verify::{Claim, Doubt, Verdict};
use lineage_rules::access::{Confinement, Reader};
use lineage_rules::engine;
use lineage_rules::erasure::Scope;
use lineage_rules::review::Outcome;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::book::Book;
use crate::indexer::Indexer;
use crate::relay::{Log, close};
use crate::scenarios::story;

/// Two slots of one entity, and records from another system about rows that no file declares.
const WALLETS: &str = "
domain: wallets
open: true
entities:
  Wallet: {owner: [holder], fields: {holder: text, cash: {type: number, personal: true}}}
intents:
  open: {params: {}, effects: [{add: Wallet, set: {holder: me.id, cash: 100}}]}
  pay:
    params: {from: Wallet, to: Wallet, amount: number}
    effects: [{replace: from.cash, with: from.cash - amount}, {replace: to.cash, with: to.cash + amount}]
roles:
  holder: {can: [open], sees: {Wallet: {rows: own, fields: all}, '*': {rows: own, fields: [stage]}}}
  clerk: {can: [pay], records: true, sees: {Wallet: {rows: all, fields: [cash]}, '*': {rows: all, fields: all}}}
  auditor: {audits: true}
";

/// Each of `ann` and `bob` has a wallet of their own name.
pub fn wallets() -> Book {
    let mut book = Book::new(WALLETS);
    for user in ["ann", "bob"] {
        book.take(&json!({"id": user, "user": user, "role": "holder", "intent": "open", "params": {}}));
    }
    book
}

pub fn pay(book: &mut Book, id: &str, from: &str, to: &str) {
    let params = json!({"from": from, "to": to, "amount": 5});
    book.take(&json!({"id": id, "user": "carl", "role": "clerk", "intent": "pay", "params": params}));
}

fn record_parcel(book: &mut Book, stage: &str) {
    let object = |json: serde_json::Value| json.as_object().unwrap().clone();
    let set = object(json!({"stage": stage, "weight": 2}));
    let parcel = engine::RecordedRow {
        row: RowKey::new("Parcel", "parcel"),
        owner: Some("ann".into()),
        set,
        creates: true,
        removes: false,
    };
    let recording = engine::Recording {
        origin: Book::origin(&json!({"id": stage, "user": "carl", "role": "clerk"})),
        intent: "track".into(),
        status: Status::Confirmed,
        subjects: vec![parcel],
        params: json!({"depot": "north"}),
        shown_to: Vec::new(),
        reasons: Vec::new(),
        source: object(json!({"automated": true})),
        cost: None,
        score: None,
    };
    book.append(recording.draft(book.versions.newest(), &book.state).unwrap(), Default::default(), Default::default());
}

fn logs() -> Vec<Log> {
    let mut invest = story("invest");
    invest.appeal("e19", ("investor", "anna"), "Please look again").unwrap();
    invest.review("e19", ("operations", "olga"), Outcome::Reject).unwrap();
    invest.erase(Scope::User("ben".into()));

    let mut deals = story("deals");
    deals.appeal("e29", ("customer", "user_x"), "I was away").unwrap();
    deals.message_about("e29", ("support", "sam"));
    deals.review("e29", ("support", "sam"), Outcome::Confirm).unwrap();

    let mut wallets = wallets();
    for (id, to) in [("p1", "bob"), ("p2", "ann")] {
        pay(&mut wallets, id, "ann", to);
    }
    for stage in ["sent", "lost"] {
        record_parcel(&mut wallets, stage);
    }
    wallets.erase(Scope::User("bob".into()));
    pay(&mut wallets, "p3", "bob", "bob");

    // Edition 2: secret values with ranked factors, and refusals that add rows.
    let lender = crate::policies::lender(crate::policies::LOANS, json!({"utilisation": 0.95, "latePayments": 3}));
    let attempts = crate::attempts::after(&[-1, 500, 5, 5]);
    [invest, deals, wallets, lender, attempts].map(|book| Log::indexed(book, Indexer::up_to_date)).into()
}

/// Each role as each user who acted in it, on each row and decision that they see, and with a link to it.
fn pages(log: &Log) -> Vec<(Reader, Subject)> {
    let records = &log.book.records;
    let actors = records.iter().filter_map(|record| match record.proposer() {
        Disclosed::Open(user) => Some((record.envelope.role.clone()?, user.clone())),
        _ => None,
    });
    let roles = log.book.versions.newest().roles.iter().map(|role| (role.name.clone(), "nobody".into()));
    let rows: BTreeSet<_> = records.iter().flat_map(|record| record.links()).map(|link| link.row).collect();
    let mut pages = Vec::new();
    for (role, user) in actors.chain(roles).collect::<BTreeSet<_>>() {
        let reader = Reader::new(role, user);
        let linked = |within| Reader { within: Some(within), ..reader.clone() };
        for row in rows.iter().filter(|row| log.sight(&reader).sees_row(row)) {
            let readers = [reader.clone(), linked(Confinement::Row(row.clone()))];
            pages.extend(readers.map(|reader| (reader, Subject::Row(row.clone()))));
        }
        for record in records.iter().filter(|record| record.kind().is_decision()) {
            let readers = [reader.clone(), linked(Confinement::Decision(record.effect_id()))];
            let readers = readers.into_iter().filter(|reader| log.sight(reader).sees(record));
            pages.extend(readers.map(|reader| (reader, Subject::Decision(record.effect_id()))));
        }
    }
    pages
}

#[derive(Clone, Debug)]
enum Trick {
    /// Every part with the tag of this part, in one record or in all.
    WithholdTag {
        run: Index,
        part: Index,
        everywhere: bool,
    },
    /// The identity of a slot.
    WithholdRow {
        run: Index,
        slot: u32,
    },
    Close {
        run: Index,
        part: Index,
        closing: Closing,
    },
    Drop {
        run: Index,
        from_cover: bool,
    },
    DropNewest,
    /// The last record that is sent beside the items.
    DropLatestRelated,
    DropIndex,
    /// The true cells of whatever is left in the bundle.
    ProveWhatIsLeft,
    Repeat {
        run: Index,
    },
    Reorder,
    Unlist {
        item: Index,
    },
    List {
        run: Index,
    },
    Role {
        role: Index,
    },
    User,
    Next,
    ConfinedAndNotFound,
}

fn tricks() -> impl Strategy<Value = Trick> {
    let index = any::<Index>;
    let closing = prop_oneof![Just(Closing::Withheld), Just(Closing::Erased)];
    prop_oneof![
        8 => (index(), index(), any::<bool>()).prop_map(|(run, part, everywhere)| Trick::WithholdTag { run, part, everywhere }),
        3 => (index(), 0..3u32).prop_map(|(run, slot)| Trick::WithholdRow { run, slot }),
        3 => (index(), index(), closing).prop_map(|(run, part, closing)| Trick::Close { run, part, closing }),
        2 => (index(), any::<bool>()).prop_map(|(run, from_cover)| Trick::Drop { run, from_cover }),
        1 => index().prop_map(|run| Trick::Repeat { run }),
        1 => index().prop_map(|item| Trick::Unlist { item }),
        1 => index().prop_map(|run| Trick::List { run }),
        2 => index().prop_map(|role| Trick::Role { role }),
        6 => prop::sample::select(vec![Trick::DropLatestRelated, Trick::DropIndex, Trick::ProveWhatIsLeft]),
        5 => prop::sample::select(vec![Trick::DropNewest, Trick::Reorder, Trick::User, Trick::Next, Trick::ConfinedAndNotFound]),
    ]
}

impl Trick {
    /// False answers 404.
    fn play(&self, log: &Log, request: usize, bundle: &mut Bundle) -> bool {
        let count = bundle.runs.len();
        if count == 0 {
            return true;
        }
        let parts = |run: &Index| &log.book.records[bundle.runs[run.index(count)].start as usize].parts;
        match self {
            Self::WithholdTag { run, part, .. } | Self::Close { run, part, .. } if parts(run).is_empty() => _ = part,
            Self::WithholdTag { run, part, everywhere } => {
                let tag = part.get(parts(run)).label.tag;
                let runs = bundle.runs.iter_mut().enumerate().filter(|(at, _)| *everywhere || *at == run.index(count));
                runs.for_each(|(_, run)| close(run, Closing::Withheld, |_, part| part.label.tag == tag));
            }
            Self::WithholdRow { run, slot } => {
                close(&mut bundle.runs[run.index(count)], Closing::Withheld, |_, part| {
                    part.label.tag.is_identity() && part.label.slot == *slot
                })
            }
            Self::Close { run, part, closing } => {
                let position = part.index(parts(run).len());
                close(&mut bundle.runs[run.index(count)], *closing, |at, _| at == position);
            }
            Self::Drop { run, from_cover } => {
                let dropped = bundle.runs.remove(run.index(count)).start;
                bundle.cover.items.retain(|item| !from_cover || *item != dropped);
            }
            Self::DropNewest => {
                let newest = bundle.cover.items.pop();
                bundle.runs.retain(|run| Some(run.start) != newest);
            }
            Self::DropLatestRelated => {
                let related =
                    bundle.runs.iter().map(|run| run.start).filter(|entry| !bundle.cover.items.contains(entry));
                let latest = related.max();
                bundle.runs.retain(|run| Some(run.start) != latest);
            }
            Self::DropIndex => bundle.cover.index = None,
            Self::ProveWhatIsLeft => {
                let left: Vec<_> = bundle.runs.iter().map(|run| run.start).collect();
                bundle.cover.index = Some(log.index().for_page(&left));
            }
            Self::Repeat { run } => bundle.runs.insert(0, bundle.runs[run.index(count)].clone()),
            Self::Reorder => {
                bundle.runs.reverse();
                bundle.cover.items.reverse();
            }
            Self::Unlist { .. } if bundle.cover.items.is_empty() => {}
            Self::Unlist { item } => _ = bundle.cover.items.remove(item.index(bundle.cover.items.len())),
            Self::List { run } => bundle.cover.items.push(bundle.runs[run.index(count)].start),
            Self::Role { role } => bundle.cover.role = role.get(&log.book.versions.newest().roles).name.clone(),
            Self::User => bundle.cover.user = "mallory".into(),
            Self::Next => bundle.cover.next = Some(1),
            Self::ConfinedAndNotFound => {
                bundle.cover.confined = true;
                return request == 0;
            }
        }
        true
    }
}

/// Holds a verified page to the log. `rows_served` says whether any row's lineage reached the reader.
fn assert_true(log: &Log, page: &Page, rows_served: bool) {
    let document = page.shown.document(Options { recourse: false, ..Options::default() });
    let complete_to = page.complete_to().unwrap();
    // What happened later counts too, if the page holds it.
    let is_known =
        |record: &&Record| record.index <= complete_to || page.shown.records().any(|held| held.index == record.index);
    let known: Vec<&Record> = log.book.records.iter().map(|record| &**record).filter(is_known).collect();
    for item in &document.lineage {
        assert_true_of_item(log, page, item, &known);
    }
    for record in page.shown.records() {
        for (part, real) in record.parts.iter().zip(&log.book.records[record.index as usize].parts) {
            assert!(part.is_withheld() || part == real, "{} of entry {}", part.label, record.index);
        }
    }
    if page.claims.holds(Claim::NothingNewer) {
        assert_nothing_newer(log, page, &document.lineage);
    } else {
        let newer = page.claims.get(Claim::NothingNewer);
        assert_eq!(newer.reason, "Whether newer records were left out was not checked.");
    }
    if let Some(row) = &page.shown.subject {
        let hidden = log.lineage(row).into_iter().find(|record| record.index > complete_to);
        assert!(hidden.is_none_or(|record| record.index >= document.size), "it names an entry past one left out");
    }
    let joins_rows = log.book.records[complete_to as usize].links().next().is_some();
    assert!(!page.claims.holds(Claim::NoGaps) || rows_served || !joins_rows, "No gaps holds with no link checked");
    assert!(page.claims.get(Claim::Complete).reason.contains(&format!("The role {} ", page.shown.reader.role)));
    if let Some(row) = &page.shown.subject {
        assert_true_of_row(log, page, row, complete_to);
    }
}

fn assert_nothing_newer(log: &Log, page: &Page, items: &[Item]) {
    if let Some(row) = &page.shown.subject {
        assert_eq!(page.complete_to(), log.lineage(row).last().map(|last| last.index), "a newer record is left out");
        return;
    }
    let effect_id = &items[0].effect_id;
    for record in &log.book.records {
        let is_reversal = record.undone().named.contains(&effect_id);
        let follows = record.kind() != Kind::Reversal && record.target().is(effect_id);
        let is_held = page.shown.records().any(|held| held.index == record.index);
        assert!(is_held || !(is_reversal || follows), "entry {} is left out", record.index);
        assert!(!is_reversal || items[0].status == Status::Reversed, "{effect_id} was reversed");
    }
}

fn assert_true_of_item(log: &Log, page: &Page, item: &Item, known: &[&Record]) {
    let real = &log.book.records[item.entry_index as usize];
    let reversal = known.iter().find(|record| record.undone().named.contains(&&item.effect_id));
    match item.status {
        Status::Reversed => assert!(reversal.is_some(), "{} was not reversed", item.effect_id),
        status => {
            assert_eq!(Some(status), real.envelope.status);
            assert!(reversal.is_none() || item.may_be_reversed_by.is_some(), "{} was reversed", item.effect_id);
        }
    }
    assert_eq!(item.source.is_empty(), real.part(Tag::Source).is_absent());
    assert_eq!(item.invariant.is_none(), real.part(Tag::Cause).is_absent());
    if page.shown.subject.is_some() {
        let is_appeal = |record: &&&Record| {
            record.kind() == Kind::Appeal
                && record.target().is(&item.effect_id)
                && Some(record.index) <= page.complete_to()
        };
        let shown: Vec<_> =
            item.review.iter().flat_map(|review| &review.appeals).map(|appeal| appeal.entry_index).collect();
        assert!(known.iter().filter(is_appeal).all(|appeal| shown.contains(&appeal.index)), "an appeal is left out");
    }
}

fn assert_true_of_row(log: &Log, page: &Page, key: &RowKey, complete_to: u64) {
    let lineage: Vec<_> = log.lineage(key).into_iter().filter(|record| record.index <= complete_to).collect();
    let since_earlier = lineage.iter().map(|record| record.index).filter(|index| Some(*index) > page.earlier);
    assert!(since_earlier.eq(page.shown.items.iter().map(|record| record.index)), "a record is left out");
    let mut real = [Row::ghost(key.clone())];
    lineage.iter().for_each(|record| apply_changes(&mut real, record.index, record));
    let (real, shown) = (&real[0], page.shown.current.as_ref().unwrap());
    let domain = page.shown.versions.newest();
    let role = domain.role(&page.shown.reader.role).unwrap();
    let says_so = page.shown.doubts.iter().any(|(_, doubt)| *doubt == Doubt::HiddenChange);
    assert!(says_so || page.earlier.is_some() || shown.is_live() == real.is_live());
    for (field, value) in shown.fields.iter().filter(|_| !says_so && real.is_live()) {
        let is_value = domain.field(&key.entity, field).is_some_and(|field| field.kind.entity().is_none());
        let is_owed = is_value && domain.shows_field(role, &key.entity, field);
        let may_lack = (*value == Value::WITHHELD && !is_owed) || (value.is_hidden() && page.earlier.is_some());
        assert!(value == real.get(field) || may_lack, "{key}.{field} is not {value:?}");
    }
}

#[test]
fn an_honest_server_gives_every_reader_verified_pages() {
    let mut kinds = BTreeSet::new();
    for log in logs() {
        for (reader, subject) in pages(&log) {
            let page = log
                .open(&reader, &subject, &|_, _| true)
                .unwrap_or_else(|error| panic!("{reader:?} {subject:?}: {error}"));
            assert_eq!(page.claims.verdict(), Verdict::Verified, "{reader:?} {subject:?}");
            assert!(page.claims.holds(Claim::NothingNewer), "{reader:?} {subject:?}");
            assert_true(&log, &page, true);
            kinds.extend(page.shown.records().map(|record| record.kind().name()));
        }
    }
    assert_eq!(Vec::from_iter(kinds), ["appeal", "decision", "erasure", "message", "recorded", "reversal", "review"]);
}

#[test]
fn a_page_that_reads_verified_says_only_what_is_true() {
    let logs: Vec<_> = logs().into_iter().map(|log| (pages(&log), log)).collect();
    let (verified, refused) = (Cell::new(0), Cell::new(0));
    let config = Config { cases: 1400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let cases = (any::<Index>(), any::<bool>(), any::<Index>(), prop::collection::vec(tricks(), 1..4));
    let law = TestRunner::new(config).run(&cases, |(log, of_row, page, tricks)| {
        let (pages, log) = log.get(&logs);
        // Most rows have one record and little to hide.
        let is_wanted = |(_, subject): &&(Reader, Subject)| match subject {
            Subject::Row(row) => of_row && log.lineage(row).len() > 1,
            Subject::Decision(_) => !of_row,
        };
        let wanted: Vec<_> = pages.iter().filter(is_wanted).collect();
        let (reader, subject) = if wanted.is_empty() { page.get(pages) } else { *page.get(&wanted) };
        let rows_served = Cell::new(false);
        let opened = log.open(reader, subject, &|request, bundle| {
            let is_served = tricks.iter().all(|trick| trick.play(log, request, bundle));
            rows_served.set(rows_served.get() || (is_served && bundle.cover.subject.is_some()));
            is_served
        });
        match opened.ok().filter(|page| page.claims.verdict() == Verdict::Verified) {
            Some(page) => {
                assert_true(log, &page, rows_served.get());
                verified.set(verified.get() + 1);
            }
            None => refused.set(refused.get() + 1),
        }
        Ok(())
    });
    law.unwrap();
    assert!(verified.get() > 200 && refused.get() > 200, "{verified:?} verified and {refused:?} refused");
}
