//! Where each record is posted.

use lineage_proof::record::{Disclosed, Draft, Record, Tag};
use lineage_proof::value::{Life, Set};
use lineage_rules::engine::{Key, Side, postings};
use lineage_rules::language::State;
use lineage_rules::language::index::Index;

use super::Book;
use crate::error::Result;
use crate::store::Posting;

/// The user within whose requests an idempotency key is unique.
pub(super) fn sender(draft: &Draft) -> &str {
    match (draft.caller().map(|caller| caller.user), draft.proposer()) {
        (Disclosed::Open(user), _) | (_, Disclosed::Open(user)) => user,
        _ => "",
    }
}

pub(super) fn post(book: &Book, record: &Record, reads: Set<Key>) -> Result<()> {
    let (domain, post) = (book.name.as_str(), |posting: Posting| book.snapshot.db.post(posting, record.index));
    if record.kind().is_listed() {
        post(Posting::Listed(domain))?;
        book.post_facets(record)?;
    }
    postings(record, reads).iter().try_for_each(|(side, key)| post(Posting::Need(domain, *side, key)))?;
    book.post_terms(record)?;
    for user in [record.proposer(), record.caller().map(|caller| caller.user)] {
        if let Disclosed::Open(user) = user {
            post(Posting::Own(domain, user))?;
        }
    }
    if let Disclosed::Open(key) = record.idempotency_key() {
        post(Posting::Idempotency(domain, sender(record), key))?;
    }
    for owner in record.owners() {
        if let Disclosed::Open(user) = owner {
            post(Posting::Owner(domain, user))?;
        }
    }
    record
        .erases()
        .map(|(entry, _)| entry)
        .collect::<Set<_>>()
        .into_iter()
        .try_for_each(|entry| post(Posting::Erased(entry)))?;
    if record.was_turned_away() {
        record
            .tagged(Tag::Seen)
            .filter_map(|part| part.row())
            .try_for_each(|row| post(Posting::TurnedAway(domain, &row)))?;
        book.versions.intended_owners(record).iter().try_for_each(|user| post(Posting::Intended(domain, user)))?;
    }
    if !record.undone().named.is_empty() {
        post(Posting::Reversals(domain))?;
    }
    let groups = record.attempted().flat_map(|row| Key::around(&row, book.versions.indexes()));
    groups.into_iter().try_for_each(|key| post(Posting::Attempted(domain, &key)))
}

/// Fills the indexes that a new version brings, and empties those that may no longer be kept.
pub(super) fn reindex(book: &Book, before: &[Index]) -> Result<()> {
    let (db, after) = (book.snapshot.db, book.versions.indexes());
    let changed = before
        .iter()
        .filter(|index| !after.contains(index))
        .chain(after.iter().filter(|index| !before.contains(index)));
    for index in changed {
        for row in book.scan(&index.entity, None).iter().filter(|row| row.life != Life::Ghost) {
            let place = index.place(row);
            if before.contains(index) {
                db.leave_group(&book.name, &place, &row.key.id)?;
            } else {
                db.join_group(&book.name, &place, &row.key.id)?;
                db.post(
                    Posting::Need(&book.name, Side::Writers, &Key::Group(index.entity.clone(), place.0)),
                    row.last,
                )?;
            }
        }
        if !before.contains(index) {
            for stored in book.load(db.posted(Posting::Attempted(&book.name, &Key::Entity(index.entity.clone())))?)? {
                let mut rows = stored.record.attempted().filter(|row| row.key.entity == index.entity);
                rows.try_for_each(|row| {
                    db.post(
                        Posting::Attempted(&book.name, &Key::Group(index.entity.clone(), index.place(&row).0)),
                        stored.record.index,
                    )
                })?;
            }
        }
    }
    Ok(())
}
