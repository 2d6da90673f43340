//! Parts of records that join several rows, of which a reader sees only some.

use lineage_proof::log::Kind;
use lineage_proof::record::{Status, Tag};
use lineage_proof::value::{RowKey, Set, Value};
use lineage_proof::verify::Entitlement;
use lineage_rules::access::{Reader, Sight};
use serde_json::json;

use crate::book::Book;

#[test]
fn an_owner_is_shown_only_with_their_row() {
    let mut book = Book::new(
        "domain: d\nopen: true\nroles: {clerk: {seesProposers: true, sees: {'*': {rows: own, fields: all}}}}",
    );
    let origin = Book::origin(&json!({"id": "e1"}));
    let mut draft = origin.draft(Kind::Recorded, book.versions.newest(), Status::Confirmed, Vec::new());
    for (slot, owner) in ["ann", "ben"].into_iter().enumerate() {
        draft.push(Tag::Put, slot, "Order", Value::List(vec![Value::text(slot.to_string()), Value::Null]));
        draft.push(Tag::Owner, slot, "", Value::text(owner));
    }
    let (record, reader) = (book.append(draft, Set::default(), Set::default()), Reader::new("clerk", "ann"));
    let shown = Sight::new(&book.versions, &book, &reader).masked(&record);
    let owners: Vec<_> = shown.tagged(Tag::Owner).map(|part| part.value.clone()).collect();
    assert_eq!(owners, [Value::text("ann"), Value::WITHHELD]);
}

#[test]
fn what_a_reader_demands_is_what_the_compiled_domain_shows() {
    const OPEN: &str = "
domain: d
open: true
entities: {Shop: {fields: {name: text}}, Till: {fields: {shop: Shop, owner: {type: Shop}, cash: number}}}
roles:
  clerk: {sees: {'*': {rows: all, fields: all}, Till: {rows: all, fields: [shop, cash]}}}
  guest: {sees: {'*': {rows: own, fields: [note]}}}
  nobody:";
    let demos = [include_str!("../../../public/demo/deals.yaml"), include_str!("../../../public/demo/invest.yaml")];
    for source in demos.into_iter().chain([crate::policies::LOANS, OPEN]) {
        let book = Book::new(source);
        let domain = book.versions.newest();
        assert!(Entitlement::read(&domain.definition, "stranger", None).is_none());
        let names = domain.entities.iter().map(|entity| entity.name.as_str());
        for role in &domain.roles {
            for entity in names.clone().chain(["Undeclared"]) {
                let owed = Entitlement::read(&domain.definition, &role.name, Some(&RowKey::new(entity, "1"))).unwrap();
                assert_eq!(owed.audits, role.audits);
                if role.audits {
                    continue;
                }
                let whole: Vec<_> = names.clone().filter(|entity| domain.shows_every_row(role, entity)).collect();
                let fields = domain.entity(entity).into_iter().flat_map(|entity| &entity.fields);
                let values = fields.filter(|field| field.kind.entity().is_none()).map(|field| field.name.clone());
                let shown: Vec<_> = values.filter(|field| domain.shows_field(role, entity, field)).collect();
                assert_eq!(owed.entities, whole, "{}", role.name);
                assert_eq!(owed.fields, shown, "{} of {entity}", role.name);
                assert_eq!(owed.every_field, domain.sees(role, entity).is_some_and(|sees| sees.fields.is_none()));
            }
        }
    }
}
