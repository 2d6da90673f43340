//! All that concerns one user, as far as the reader can tell that it does.

use std::collections::BTreeSet;
use std::sync::Arc;

use lineage_api::{PersonInDomain, PersonReply};
use lineage_audit::MAX_HELD;
use lineage_explain::words::Language;
use lineage_proof::record::Record;
use lineage_proof::value::{Name, Row, RowKey};
use lineage_proof::verify::Verified;
use lineage_rules::access::{Reader, Sight, role_of};
use lineage_rules::domain::{Role, Rows, Sees};
use lineage_rules::engine::{Key, Side, check_id};
use lineage_rules::erasure::{Concerning, Trail};
use lineage_rules::language::State;
use lineage_rules::language::index::Lookup;

use super::View;
use crate::auth::{ActingAs, Caller, no_token};
use crate::error::{Class, Result, bad_request, forbidden};
use crate::ledger::{Book, Snapshot, unwatched};
use crate::store::{Order, Posting};

const LISTED_ROWS: usize = 200;

/// What one reader is shown of a user in one domain.
pub struct Person {
    pub rows: Vec<RowKey>,
    /// They may hold some that the reader does not see.
    pub entries: BTreeSet<u64>,
}

/// Each domain that the caller can read as `acting_as`.
pub fn views<'a>(snapshot: &'a Snapshot, caller: &Caller, acting_as: &ActingAs) -> Result<Vec<View<'a>>> {
    if matches!(caller, Caller::Anonymous) {
        return Err(no_token());
    }
    let mut views = Vec::new();
    let mut refusal = forbidden("this needs a token for a role of a domain");
    for name in snapshot.domains().map(|versions| &versions.newest().name) {
        match caller.book(snapshot, name).map(|_| View::open(snapshot, caller, name, acting_as)) {
            Ok(Ok(view)) => views.push(view),
            Ok(Err(error)) if error.is_refusal() => refusal = error,
            Ok(Err(error)) => return Err(error),
            Err(_) => {}
        }
    }
    if views.is_empty() { Err(refusal) } else { Ok(views) }
}

pub fn person(snapshot: &Snapshot, caller: &Caller, acting_as: &ActingAs, user: &Name) -> Result<PersonReply> {
    let mut domains = Vec::new();
    for view in views(snapshot, caller, acting_as)?.iter().filter(|view| view.may_look_up(user)) {
        let Person { rows, entries } = view.person(user)?;
        let record_count = view.count_seen(&entries)?;
        // An id that names nobody may be a name typed by mistake, which no log should keep.
        if record_count + rows.len() > 0 {
            view.book.note_person(user);
        }
        domains.push(PersonInDomain {
            domain: view.book.name.to_string(),
            record_count,
            row_count: rows.len(),
            rows: rows.into_iter().take(LISTED_ROWS).collect(),
            audits: view.sight().is_unlimited(),
            may_copy: view.may_copy(caller, user),
            may_erase: view.may_erase(caller),
        });
    }
    if domains.is_empty() {
        return Err(only_oneself());
    }
    Ok(PersonReply {
        user: user.to_string(),
        other_domains: snapshot.domains().count() - domains.len(),
        domains,
        languages: Language::all().iter().map(|language| language.tag().to_owned()).collect(),
    })
}

fn only_oneself() -> crate::error::Error {
    forbidden("this role may look up only its own user")
}

impl<'a> View<'a> {
    pub(super) fn own_role(&self) -> Option<&'a Role> {
        role_of(self.book.domain(), &self.reader)
    }

    /// Whether the reader is `user`, in a role of those who are decided about.
    fn is_in_person(&self, user: &Name) -> bool {
        self.reader.user == *user && self.own_role().is_some_and(|role| !role.is_staff())
    }

    pub(super) fn may_look_up(&self, user: &Name) -> bool {
        let sees_others =
            |role: &Role| role.is_staff() || role.erases || role.sees.iter().any(|sees| matches!(sees.rows, Rows::All));
        self.reader.user == *user || (self.reader.within.is_none() && self.own_role().is_some_and(sees_others))
    }

    /// The ties between a user and a record may be hidden too. An auditor sees them, and an erasure's dry run tells them.
    /// Any other reader follows only those that they are shown.
    fn concerning(&self, user: &Name) -> Result<Concerning> {
        check_id("the user", user).map_err(bad_request)?;
        if !self.may_look_up(user) {
            return Err(only_oneself());
        }
        let (book, own) = (&self.book, Posting::Own(&self.book.name, user));
        if book.snapshot.db.posted_within(own, 0..u64::MAX, Order::Oldest, MAX_HELD + 1)?.len() > MAX_HELD {
            return Err(Class::TooMuchWork.because(format!(
                "this user sent more than {MAX_HELD} records, as a system does; list them with `where` on row.proposer.id"
            )));
        }
        let knows_ties = self.is_in_person(user) || self.own_role().is_some_and(|role| role.audits || role.erases);
        let found = match knows_ties {
            true => Concerning::find(book.versions, book, user),
            false => {
                let sees_owners = self.own_role().is_some_and(|role| role.sees_proposers);
                let trail = SeenTrail { book, sight: self.sight(), sees_owners };
                unwatched(|| Concerning::find(book.versions, &trail, user))
            }
        };
        book.snapshot.check().map(|()| found)
    }

    /// In person, a user gets only what is about them. Anyone else also gets what lies near that.
    pub fn person(&self, user: &Name) -> Result<Person> {
        let Concerning { rows, own: mut entries, nearby, .. } = self.concerning(user)?;
        if !self.is_in_person(user) {
            entries.extend(nearby);
        }
        let sight = self.sight();
        Ok(Person { rows: rows.into_iter().filter(|row| sight.sees_row(row)).collect(), entries })
    }

    pub fn count_seen(&self, entries: &BTreeSet<u64>) -> Result<usize> {
        let sight = self.sight();
        let mut count = 0;
        for entry in entries {
            count += usize::from(self.book.stored(*entry)?.is_some_and(|stored| sight.sees(&stored.record)));
        }
        Ok(count)
    }

    pub fn may_erase(&self, caller: &Caller) -> bool {
        matches!(caller, Caller::Operator) || caller.writer(&self.book).is_ok_and(|(_, role)| role.erases)
    }

    /// A copy shows what its user sees, which may be more than staff do. So it goes only to them, and to those who could
    /// already read as them: an auditor, or whoever could make their link.
    pub fn may_copy(&self, caller: &Caller, user: &Name) -> bool {
        let makes_links = caller.terms().is_none_or(|terms| !terms.link);
        let reads_as_others =
            |role: &Role| self.reader.within.is_none() && (role.audits || (makes_links && !role.acts_for.is_empty()));
        self.is_in_person(user) || self.own_role().is_some_and(reads_as_others)
    }

    /// The user as each role in which their copy is made: those that they acted in, or else the one whose rules tie the
    /// most of their rows to them.
    pub fn readers_of_copy(&self, caller: &Caller, user: &Name) -> Result<Vec<Reader>> {
        if self.is_in_person(user) {
            return Ok(vec![self.reader.clone()]);
        }
        let Some(own) = self.own_role().filter(|_| self.may_copy(caller, user)) else { return Ok(Vec::new()) };
        let domain = self.book.domain();
        let operator = View { book: self.book.clone(), reader: Reader::operator() };
        let Concerning { rows, mut roles, .. } = operator.concerning(user)?;
        if roles.is_empty() {
            let is_tie = |sees: &Sees| matches!(sees.rows, Rows::Own) || domain.ways_to_user(&sees.rows).is_some();
            let tied_rows = |role: &Role| {
                let reader = Reader::new(&role.name, user);
                let sight = Sight::new(self.book.versions, &self.book, &reader);
                rows.iter()
                    .filter(|row| domain.sees(role, &row.entity).is_some_and(is_tie) && sight.sees_row(row))
                    .count()
            };
            let fitting = domain.roles.iter().rev().filter(|role| !role.is_staff() && role.sees.iter().any(is_tie));
            roles.extend(fitting.max_by_key(|role| tied_rows(role)).map(|role| role.name.clone()));
        }
        roles.retain(|role| own.audits || own.acts_for.contains(role));
        Ok(roles.iter().map(|role| Reader::new(role, user)).collect())
    }
}

/// A domain with only the rows, records and values that one reader is shown.
struct SeenTrail<'a> {
    book: &'a Book<'a>,
    sight: Sight<'a>,
    /// Of the rows of undeclared entities.
    sees_owners: bool,
}

impl SeenTrail<'_> {
    fn shown(&self, row: Arc<Row>) -> Option<Arc<Row>> {
        let masked = self.sight.sees_row(&row.key).then(|| self.sight.masked_row(&row))?;
        Some(Row { owner: row.owner.clone().filter(|_| self.sees_owners), ..masked }.into())
    }
}

impl State for SeenTrail<'_> {
    fn row(&self, key: &RowKey) -> Option<Arc<Row>> {
        self.shown(self.book.row(key)?)
    }

    fn scan(&self, entity: &Name, lookup: Option<&Lookup>) -> Vec<Arc<Row>> {
        self.book.scan(entity, lookup).into_iter().filter_map(|row| self.shown(row)).collect()
    }

    fn stands(&self, effect_id: &Name) -> bool {
        self.book.stands(effect_id)
    }
}

/// The postings only say where to look. What is found there is judged by what the reader is shown of it.
impl Trail for SeenTrail<'_> {
    fn record(&self, entry: u64) -> Option<Verified<Record>> {
        let record = self.book.record(entry).filter(|record| self.sight.sees(record))?;
        Some(self.sight.masked(&record).verified().clone())
    }

    fn posted(&self, side: Side, key: &Key) -> Vec<u64> {
        self.book.posted(side, key)
    }

    fn naming(&self, user: &Name) -> Vec<u64> {
        self.book.naming(user)
    }

    fn attempting(&self, group: &Key) -> Vec<u64> {
        self.book.attempting(group)
    }

    fn turned_away(&self, row: &RowKey) -> Vec<u64> {
        self.book.turned_away(row)
    }
}
