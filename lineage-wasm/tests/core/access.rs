//! Parts of records that join several rows, of which a reader sees only some.

use lineage_proof::log::Kind;
use lineage_proof::record::{Status, Tag};
use lineage_proof::value::{Set, Value};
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
