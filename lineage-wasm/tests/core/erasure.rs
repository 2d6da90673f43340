//! What an erasure takes, and what it leaves.

mod postponed;

use lineage_proof::record::{Closing, Record, Tag};
use lineage_proof::value::{Name, RowKey, Set, Time, Value};
use lineage_proof::verify::Verified;
use lineage_rules::engine::{Key, MemoryState, Side, fold};
use lineage_rules::erasure::{Erasure, Scope, Trail};
use lineage_rules::language::State;
use lineage_rules::review::{Outcome, Refusal};
use serde_json::{Value as Json, json};

use crate::book::{Book, auditor};
use crate::reviews::deals;

impl Trail for Book {
    fn record(&self, entry: u64) -> Option<Verified<Record>> {
        self.records.get(entry as usize).cloned()
    }

    fn posted(&self, side: Side, key: &Key) -> Vec<u64> {
        Book::posted(self, side, key).into_iter().map(|entry| entry as u64).collect()
    }

    fn naming(&self, user: &Name) -> Vec<u64> {
        self.entries(|record| {
            record.owners().chain([record.proposer()]).any(|named| named.is(user))
                || self.versions.intended_owners(record).contains(user)
        })
    }

    fn attempting(&self, group: &Key) -> Vec<u64> {
        self.entries(|record| record.attempted().any(|row| Key::around(&row, self.versions.indexes()).contains(group)))
    }

    fn turned_away(&self, row: &RowKey) -> Vec<u64> {
        let names_it = |record: &Record| record.tagged(Tag::Seen).any(|part| part.row().as_ref() == Some(row));
        self.entries(|record| record.was_turned_away() && names_it(record))
    }
}

impl Book {
    fn entries(&self, test: impl Fn(&Record) -> bool) -> Vec<u64> {
        self.records.iter().filter(|record| test(record)).map(|record| record.index).collect()
    }

    /// Gives the number of records that lost a part.
    pub fn erase(&mut self, scope: Scope) -> usize {
        self.carry_out(Erasure::plan(&self.versions, self, &scope))
    }

    fn carry_out(&mut self, erasure: Erasure) -> usize {
        for (entry, (record, positions)) in &erasure.parts {
            let (_, sealed) = Verified::seal(record.draft.clone(), *entry, [7; 16], Time::default());
            let closing = |at: usize| positions.contains(&at).then_some(Closing::Erased).or(record.parts[at].closed);
            let closed = sealed.close(closing).unwrap();
            self.records[*entry as usize] = Verified::stored(&closed, *entry, sealed.digest()).unwrap();
        }
        let before = std::mem::replace(&mut self.state, MemoryState::new(self.versions.indexes()));
        self.records.iter().for_each(|record| fold(&mut self.state, record));
        let mut changed = before.rows().filter(|row| self.state.row(&row.key).as_ref() != Some(row));
        assert!(changed.all(|row| erasure.rows.contains(&row.key)), "a row changed that the erasure does not join");
        for record in &self.records {
            assert_eq!(crate::book::replays(&self.versions, record), Ok(()));
        }
        let origin = Book::origin(&json!({"id": format!("erase-{}", self.records.len()), "user": "sam"}));
        let draft = erasure.draft(self.versions.newest(), self, &origin, "They asked".into());
        assert_eq!(draft.erases().count(), erasure.parts.values().map(|(_, positions)| positions.len()).sum::<usize>());
        self.append(draft, Set::default(), Set::default());
        erasure.parts.len()
    }

    #[track_caller]
    pub fn assert_holds(&self, kept: &[&str], gone: &[&str]) {
        let parts: Vec<_> = self.records.iter().map(|record| &record.parts).collect();
        let all = format!("{parts:?} {:?}", self.state.rows().collect::<Vec<_>>());
        assert_eq!(kept.iter().find(|text| !all.contains(*text)), None, "this was lost");
        assert_eq!(gone.iter().find(|text| all.contains(*text)), None, "this is still held");
    }

    fn propose(&mut self, id: &str, user: &str, intent: &str, params: Json) {
        self.take(&json!({"id": id, "user": user, "role": "member", "intent": intent, "params": params}));
    }

    fn field(&self, entity: &str, id: &str, field: &str) -> Value {
        self.row(&RowKey::new(entity, id)).unwrap().get(field).clone()
    }
}

fn user(name: &str) -> Scope {
    Scope::User(name.into())
}

#[test]
fn a_customers_complaints_and_words_go_and_a_clerks_erasure_leaves_them() {
    let mut book = deals();
    book.appeal("e29", ("customer", "user_x"), "I was in hospital").unwrap();
    book.review("e29", ("support", "sam"), Outcome::Confirm).unwrap();
    let theirs = ["checkout", "search is broken", "image is missing", "hospital", "looked again"];
    book.erase(user("sam"));
    book.assert_holds(&theirs, &[]);
    book.erase(user("user_x"));
    let reasons = ["e20", "e24"].map(|id| book.item(&auditor(), id)["reason"].clone());
    assert_eq!(reasons, [json!({"erased": true}), json!("a reason")]);
    book.assert_holds(&["Build a shop website", "300.10"], &theirs);
    assert_eq!(book.field("Refund", "again-e29", "complaint"), Value::ERASED);
    assert_eq!(book.erase(user("user_x")), 0);
    assert!(matches!(book.review("e17", ("support", "sam"), Outcome::Confirm), Err(Refusal::Undecidable(_))));
}

#[test]
fn one_decision_or_one_row_takes_its_copies_and_nothing_else() {
    for scope in [Scope::Decision("e29".into()), Scope::Row(RowKey::new("Refund", "again-e29"))] {
        let mut book = deals();
        book.appeal("e29", ("customer", "user_x"), "I was in hospital").unwrap();
        book.review("e29", ("support", "sam"), Outcome::Confirm).unwrap();
        book.erase(scope);
        book.assert_holds(&["checkout page", "mend the checkout"], &["image is missing", "hospital", "looked again"]);
    }
}

const CLUB: &str = "
domain: club
entities:
  Person:
    owner: [userId]
    fields: {userId: text, name: {type: text, personal: true}, income: {type: number, personal: true}, team: text}
  Card:
    owner: [userId]
    fields: {userId: text, label: text, note: {type: text, personal: true}}
roles:
  member:
    can: [join, rename, write_card, copy_card, blank_card, count_team, vet]
    sees: {Person: {rows: all, fields: all}, Card: {rows: all, fields: all}}
  support: {reverses: true}
intents:
  join:
    params: {who: text, name: text, income: number, team: text}
    conditions: [{name: earns, check: income > 0}]
    effects: [{add: Person, id: who, set: {userId: who, name: name, income: income, team: team}}]
  rename:
    params: {person: Person, name: text}
    effects: [{replace: person.name, with: name}]
  write_card:
    params: {person: Person, note: text}
    effects: [{add: Card, set: {userId: me.id, label: \"concat('To ', person.name)\", note: note}}]
  copy_card:
    params: {card: Card}
    effects: [{add: Card, set: {userId: me.id, label: card.label}}]
  blank_card:
    params: {card: Card}
    effects: [{replace: card.label, with: \"'blank'\"}]
  count_team:
    params: {team: text}
    conditions: [{name: rich, check: 'sum(p.income for p in Person where p.team = team) > 0'}]
  vet:
    params: {person: Person}
    subject: []
    conditions: [{name: listed, check: \"person.name != 'x'\", secret: true, reason: No.}]
";

fn club() -> Book {
    club_under(CLUB)
}

fn club_under(source: &str) -> Book {
    let mut book = Book::new(source);
    let join = |who: &str, name: &str, income: i64, team: &str| json!({"who": who, "name": name, "income": income, "team": team});
    book.propose("j0", "clerk", "join", join("ann", "Annabel Refused", 0, "red"));
    book.propose("j1", "clerk", "join", join("ann", "Annabel", 71_234, "red"));
    book.propose("j2", "clerk", "join", join("bob", "Robertus", 55_678, "blue"));
    book.propose("c1", "bob", "write_card", json!({"person": "ann", "note": "Private to Bob"}));
    book.propose("c2", "cy", "copy_card", json!({"card": "c1"}));
    book.propose("c3", "cy", "write_card", json!({"person": "bob", "note": "Private to Cy"}));
    book.propose("b1", "cy", "blank_card", json!({"card": "c2"}));
    book.take(&json!({"id": "r1", "user": "sam", "role": "support", "reverse": "b1"}));
    book.propose("b2", "bob", "blank_card", json!({"card": "c1"}));
    for (id, team, person) in [("1", "red", "ann"), ("2", "blue", "bob")] {
        book.propose(&format!("t{id}"), "cy", "count_team", json!({"team": team}));
        book.propose(&format!("v{id}"), "cy", "vet", json!({"person": person}));
    }
    book
}

#[test]
fn a_value_goes_wherever_it_was_copied_and_other_peoples_data_is_whole() {
    let mut book = club();
    assert_eq!(book.erase(user("clerk")), 0);
    book.assert_holds(&["Annabel Refused", "To Annabel", "71234"], &[]);
    book.erase(user("ann"));
    book.assert_holds(&["Private to Bob", "Private to Cy", "To Robertus"], &["Annabel", "71234"]);
    assert_eq!(book.field("Card", "c2", "label"), Value::ERASED);
    assert_eq!(book.field("Card", "c1", "label"), Value::text("blank"));
    let untouched = ["j2", "c3", "t2", "v2"].map(Name::new);
    let theirs = book.records.iter().filter(|record| untouched.contains(&record.effect_id()));
    assert!(theirs.flat_map(|record| &record.parts).all(|part| part.value != Value::ERASED));
}

#[test]
fn the_newest_version_says_what_is_erasable() {
    let mut book = deals();
    let source = include_str!("../../../public/demo/deals.yaml");
    book.add_version(&source.replacen("title: {type: text", "title: {personal: true, type: text", 1));
    book.erase(user("user_x"));
    book.assert_holds(&["Translate a menu"], &["Build a shop website"]);
}

const POST: &str = "
domain: post
entities:
  Customer: {owner: [userId], fields: {userId: text, name: {type: text, personal: true}}}
  Product: {fields: {seller: Customer}}
  Order: {fields: {customer: Customer, product: Product, address: {type: text, personal: true}}}
  Parcel: {fields: {order: Order, phone: {type: text, personal: true}}}
  Scan: {fields: {parcel: Parcel, signature: {type: text, personal: true}}}
  Note: {owner: [userId], fields: {userId: text, about: Customer, words: {type: text, personal: true}}}
roles:
  member: {can: [register, stock, order, ship, scan], audits: true}
  guest: {}
intents:
  register: {params: {who: text, name: text}, effects: [{add: Customer, id: who, set: {userId: who, name: name}}]}
  stock: {params: {seller: Customer}, effects: [{add: Product, set: {seller: seller}}]}
  order:
    params: {customer: Customer, product: Product, address: text}
    effects: [{add: Order, set: {customer: customer, product: product, address: address}}]
  ship:
    params: {order: Order, phone: text}
    conditions: [{name: dialled, check: len(phone) < 12}]
    effects: [{add: Parcel, set: {order: order, phone: phone}}]
  scan: {params: {parcel: Parcel, signature: text}, effects: [{add: Scan, set: {parcel: parcel, signature: signature}}]}
  note: {params: {about: Customer, words: text}, effects: [{add: Note, set: {userId: me.id, about: about, words: words}}]}
";

fn post() -> Book {
    let mut book = Book::new(POST);
    for who in ["ann", "sal"] {
        book.propose(who, "clerk", "register", json!({"who": who, "name": format!("Name of {who}")}));
    }
    book.propose("lamp", "clerk", "stock", json!({"seller": "sal"}));
    book.propose("o1", "clerk", "order", json!({"customer": "ann", "product": "lamp", "address": "Elm Street"}));
    book.propose("p1", "clerk", "ship", json!({"order": "o1", "phone": "555-0101"}));
    book.propose("p2", "clerk", "ship", json!({"order": "o1", "phone": "555-0102 (refused)"}));
    book.propose("s1", "clerk", "scan", json!({"parcel": "p1", "signature": "Squiggle"}));
    book
}

#[test]
fn an_ownerless_row_is_its_nearest_owners_however_far() {
    let hers = ["Elm Street", "555-0101", "555-0102", "Squiggle"];
    let mut book = post();
    book.erase(user("sal"));
    book.assert_holds(&hers, &["Name of sal"]);
    book.erase(user("ann"));
    book.assert_holds(&[], &hers);
}

#[test]
fn a_proposal_about_the_user_goes_though_it_was_turned_away() {
    let mut book = post();
    book.propose("o2", "clerk", "order", json!({"customer": "ann", "product": "lmap", "address": "Oak Street"}));
    book.propose("o3", "clerk", "order", json!({"customer": "sal", "product": "lmap", "address": "Ash Street"}));
    book.propose("n1", "sal", "note", json!({"about": "ann", "words": "Sal's own words"}));
    let register = json!({"who": "ann", "name": "Annabel"});
    book.take(&json!({"id": "r1", "user": "gus", "role": "guest", "intent": "register", "params": register}));
    assert!(book.records.iter().rev().take(4).all(|record| record.was_turned_away()));
    book.erase(user("ann"));
    book.assert_holds(&["Ash Street", "Sal's own words"], &["Oak Street", "Annabel"]);
    book.erase(Scope::Row(RowKey::new("Customer", "sal")));
    book.assert_holds(&[], &["Ash Street"]);
}
