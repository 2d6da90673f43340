//! Notes whose records a request is shown.
//!
//! A record or a row reaches a reader only through a `Sight`, which reports each to its [`Book`]. The book notes it on the
//! thread's [`Watch`]. So a route is covered without doing anything, and it takes a call to [`unwatched`] to stay out.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use lineage_api::reads::{Actor, ReadAction, ReadEntry};
use lineage_proof::log::Kind;
use lineage_proof::record::{Draft, Tag};
use lineage_proof::value::{Map, Name, Row, RowKey, Set};
use lineage_rules::erasure::Scope;
use lineage_rules::language::State;

use super::Book;
use super::reads::blank_entry;
use crate::store::ReadPosting;

/// A request that reaches more rows and people than this is logged as a read of everyone. A page of 500 decisions, each
/// about a few rows, stays within it.
const MAX_NAMED: usize = 3_000;
/// A long export or stream that reads everyone is logged again this often.
const EVERYONE_AGAIN: Duration = Duration::from_secs(60);
/// How many references are followed from an ownerless row in search of its people.
const MAX_HOPS: usize = 4;

thread_local! {
    static CURRENT: RefCell<Option<Arc<Watch>>> = const { RefCell::new(None) };
}

/// Who is really asking, whomever they read as. By domain.
pub type Lookers = Map<Name, Actor>;

/// What one request has been shown. It names each row and person once, however many pieces the reply has.
pub struct Watch {
    via: String,
    lookers: OnceLock<Lookers>,
    domains: Mutex<Map<Name, Noted>>,
}

#[derive(Default)]
struct Noted {
    /// The postings' keys of all the rows and people so far.
    named: Set<i64>,
    /// The rest is what no entry holds yet.
    rows: Vec<RowKey>,
    people: Vec<Name>,
    everyone: bool,
    everyone_logged: Option<Instant>,
}

/// Puts the thread's earlier watch back, after a panic too.
struct Restore(Option<Arc<Watch>>);

impl Drop for Restore {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

/// For work that masks records only to count or to match them, and sends none.
pub fn unwatched<T>(work: impl FnOnce() -> T) -> T {
    let _restore = Restore(CURRENT.take());
    work()
}

impl Watch {
    /// `via` is a route's pattern, or a command.
    pub fn new(via: &str) -> Arc<Self> {
        Arc::new(Self { via: via.into(), lookers: OnceLock::new(), domains: Mutex::default() })
    }

    /// Until this is called nothing is noted: the demo's visitors are nobody.
    pub fn attribute(&self, lookers: impl FnOnce() -> Lookers) {
        self.lookers.get_or_init(lookers);
    }

    /// Notes what `work` is shown on this thread.
    pub fn during<T>(self: &Arc<Self>, work: impl FnOnce() -> T) -> T {
        let _restore = Restore(CURRENT.replace(Some(self.clone())));
        work()
    }

    /// An entry for each domain in which something was noted since the last call.
    pub fn take(&self) -> Vec<ReadEntry> {
        let mut entries = Vec::new();
        for (domain, noted) in self.domains().iter_mut() {
            let Some(by) = self.lookers.get().and_then(|lookers| lookers.get(domain)) else { continue };
            let is_due = noted.everyone_logged.is_none_or(|logged| logged.elapsed() > EVERYONE_AGAIN);
            let everyone = std::mem::take(&mut noted.everyone) && is_due;
            let mut entry = blank_entry(domain, ReadAction::Read, by.clone(), &self.via);
            entry.rows = std::mem::take(&mut noted.rows);
            entry.people = std::mem::take(&mut noted.people);
            if everyone {
                noted.everyone_logged = Some(Instant::now());
                entries.push(ReadEntry { everyone, rows: Vec::new(), people: Vec::new(), ..entry });
            } else if !entry.rows.is_empty() || !entry.people.is_empty() {
                entries.push(entry);
            }
        }
        entries
    }

    fn domains(&self) -> MutexGuard<'_, Map<Name, Noted>> {
        self.domains.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The rows that something shows, and the people whose they are.
#[derive(Default)]
struct Subjects {
    rows: Vec<RowKey>,
    people: Vec<Name>,
}

impl Book<'_> {
    /// For a reply that names a person and holds none of their records or rows.
    pub fn note_person(&self, user: &Name) {
        self.note(|_| Subjects { rows: Vec::new(), people: vec![user.clone()] });
    }

    /// For records that leave in bulk.
    pub(crate) fn note_everyone(&self) {
        if let Some(watch) = CURRENT.with_borrow(Clone::clone) {
            watch.domains().entry(self.name.clone()).or_default().everyone = true;
        }
    }

    /// For a reply that names a user, a row or a decision, as a hold does.
    pub(crate) fn note_scope(&self, scope: &Scope) {
        match scope {
            Scope::User(user) => self.note_person(user),
            Scope::Row(key) => self.row(key).iter().for_each(|row| self.note_row(row)),
            Scope::Decision(effect_id) => {
                let decision = self.snapshot.or_note(self.effect(effect_id));
                decision
                    .iter()
                    .for_each(|found| self.note_record(&found.record, &vec![true; found.record.parts.len()]));
            }
            Scope::Expired(_) | Scope::Postponed(_) => {}
        }
    }

    pub(crate) fn note_row(&self, row: &Row) {
        self.note(|_| Subjects { rows: vec![row.key.clone()], people: self.people_of(row) });
    }

    /// `shown` says which of its parts the reader gets.
    pub(crate) fn note_record(&self, record: &Draft, shown: &[bool]) {
        if record.kind() == Kind::Domain {
            return;
        }
        // A proposal that was turned away read nothing, so its sender sees only what they typed.
        let is_echo = |by: &Actor| record.was_turned_away() && record.is_from(&by.user);
        self.note(|by| if is_echo(by) { Subjects::default() } else { self.subjects_of(record, shown) });
    }

    /// Whom a read of this record would name.
    pub(crate) fn people_in(&self, record: &Draft, shown: &[bool]) -> Vec<Name> {
        self.subjects_of(record, shown).people
    }

    fn note(&self, find: impl FnOnce(&Actor) -> Subjects) {
        let Some(watch) = CURRENT.with_borrow(Clone::clone) else { return };
        let Some(by) = watch.lookers.get().and_then(|lookers| lookers.get(&self.name)) else { return };
        if watch.domains().get(&self.name).is_some_and(|noted| noted.named.len() > MAX_NAMED) {
            return self.note_everyone();
        }
        let Subjects { rows, people } = find(by);
        let is_own = people.contains(&by.user) && (people.len() == 1 || !self.is_staff(by));
        // A row that is nobody's may be a product or, in a domain that names no owners, a person.
        let is_about_nobody = people.is_empty() && !self.is_staff(by) && !rows.iter().any(|row| self.is_personal(row));
        if is_own || is_about_nobody {
            return;
        }
        let mut domains = watch.domains();
        let noted = domains.entry(self.name.clone()).or_default();
        for row in rows {
            if noted.named.insert(ReadPosting::Row(&row).key(&self.name)) {
                noted.rows.push(row);
            }
        }
        for person in people {
            if noted.named.insert(ReadPosting::Person(&person).key(&self.name)) {
                noted.people.push(person);
            }
        }
        noted.everyone |= noted.named.len() > MAX_NAMED;
    }

    fn is_staff(&self, by: &Actor) -> bool {
        let role = self.domain().role(&by.role);
        by.is_operator() || role.is_some_and(|role| role.is_staff() || role.erases)
    }

    fn is_personal(&self, row: &RowKey) -> bool {
        self.domain().entity(&row.entity).is_some_and(|entity| entity.fields.iter().any(|field| field.personal))
    }

    fn subjects_of(&self, record: &Draft, shown: &[bool]) -> Subjects {
        let parts = || record.parts.iter().zip(shown).filter(|(_, is_shown)| **is_shown).map(|(part, _)| part);
        let rows: Vec<RowKey> =
            parts().filter(|part| part.label.tag.is_identity()).filter_map(|part| part.row()).collect();
        let held = rows.iter().filter_map(|key| self.row(key));
        let mut people: Vec<Name> = held.flat_map(|row| self.people_of(&row)).collect();
        // A refusal is about whoever would have owned its rows.
        people.extend(record.attempted().flat_map(|row| self.people_of(&row)));
        people.extend(self.versions.intended_owners(record));
        // Other kinds are sent by staff, and are not about them.
        if people.is_empty() && matches!(record.kind(), Kind::Decision | Kind::Recorded | Kind::Appeal) {
            let proposers = parts().filter(|part| part.label.tag == Tag::Proposer);
            people.extend(proposers.filter_map(|part| part.value.as_text().cloned()));
        }
        people.sort();
        people.dedup();
        Subjects { rows, people }
    }

    /// A row's owners or, if it has none, those of the nearest rows that it refers to.
    fn people_of(&self, row: &Row) -> Vec<Name> {
        let mut people = self.owners_of(row);
        let mut ring = if people.is_empty() { self.referred_by(row) } else { Vec::new() };
        for _ in 0..MAX_HOPS {
            let rows: Vec<_> = ring.iter().filter_map(|key| self.row(key)).collect();
            people.extend(rows.iter().flat_map(|row| self.owners_of(row)));
            if !people.is_empty() {
                break;
            }
            ring = rows.iter().flat_map(|row| self.referred_by(row)).collect();
            ring.sort();
            ring.dedup();
        }
        people
    }

    fn owners_of(&self, row: &Row) -> Vec<Name> {
        let fields = self.domain().entity(&row.key.entity).into_iter().flat_map(|entity| &entity.owners);
        fields.filter_map(|field| row.get(field).as_text()).chain(&row.owner).cloned().collect()
    }

    fn referred_by(&self, row: &Row) -> Vec<RowKey> {
        let targets = row.fields.iter().filter_map(|(field, value)| {
            let entity = self.domain().field(&row.key.entity, field)?.kind.entity()?;
            Some(RowKey::new(entity, value.as_text()?))
        });
        targets.collect()
    }
}
