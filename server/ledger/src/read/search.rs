//! Finds users, rows and decisions from the indexes. Every hit is made from what the reader is shown, and nothing that is
//! hidden counts towards a limit, so a match on a hidden value changes nothing in the reply.

use std::collections::BTreeSet;

use lineage_api::{MatchedValue, SearchHit, SearchReply};
use lineage_audit::spellings;
use lineage_explain::words::{Words, capitalised};
use lineage_proof::record::{Disclosed, Record, Tag};
use lineage_proof::value::{Name, Row, RowKey};
use lineage_rules::access::Sight;
use lineage_rules::engine::check_id;
use lineage_rules::language::State;

use super::{View, views};
use crate::auth::{ActingAs, Caller};
use crate::error::{Class, Result, bad_request};
use crate::ledger::terms::{Findable, Place, findable, is_findable, sought_terms, terms_of};
use crate::ledger::{Snapshot, Stored, unwatched};
use crate::store::{Order, Posting};

const MAX_TEXT: usize = 1_000;
/// In each domain: the hits on values, and the matching records that are read for them.
const MAX_HITS: usize = 20;
const MAX_MATCHES: usize = 200;
/// How many of the records that a user sent are tried, before all that concerns them is.
const RECENT: usize = 8;

pub fn search(
    snapshot: &Snapshot,
    caller: &Caller,
    acting_as: &ActingAs,
    text: &str,
    words: Words,
) -> Result<SearchReply> {
    let views = views(snapshot, caller, acting_as)?;
    let text = text.trim();
    if text.is_empty() || text.len() > MAX_TEXT {
        return Err(bad_request(format!("`text` must be 1 to {MAX_TEXT} bytes")));
    }
    let mut reply = SearchReply::default();
    for view in &views {
        let mut search = Search { view, sight: view.sight(), words, hits: Vec::new() };
        reply.more |= unwatched(|| {
            search.users(text)?;
            search.decision(text)?;
            search.rows(text)?;
            search.values(text)
        })?;
        search.note_hits()?;
        reply.hits.extend(search.hits);
    }
    Ok(reply)
}

struct Search<'a> {
    view: &'a View<'a>,
    sight: Sight<'a>,
    words: Words,
    hits: Vec<SearchHit>,
}

impl Search<'_> {
    fn blank(&self) -> SearchHit {
        SearchHit { domain: self.view.book.name.to_string(), ..SearchHit::default() }
    }

    /// For the log of who looked, which holds whom a search found and never what was typed.
    fn note_hits(&self) -> Result<()> {
        let book = &self.view.book;
        for SearchHit { user, row, effect_id, .. } in &self.hits {
            user.iter().for_each(|user| book.note_person(&user.into()));
            row.iter().filter_map(|row| book.row(row)).for_each(|row| book.note_row(&row));
            if let Some(stored) = effect_id.as_ref().map(|id| book.effect(&id.into())).transpose()?.flatten() {
                book.note_record(&stored.record, &unwatched(|| self.sight.shown_parts(&stored.record)));
            }
        }
        Ok(())
    }

    fn users(&mut self, text: &str) -> Result<()> {
        for user in BTreeSet::from([Name::new(text), text.to_lowercase().into()]) {
            if check_id("", &user).is_ok() && self.view.may_look_up(&user) && self.knows(&user)? {
                self.hits.push(SearchHit { user: Some(user.into()), ..self.blank() });
            }
        }
        Ok(())
    }

    fn knows(&self, user: &Name) -> Result<bool> {
        let book = &self.view.book;
        let recent =
            book.snapshot.db.posted_within(Posting::Own(&book.name, user), 0..u64::MAX, Order::Newest, RECENT)?;
        let names_them = |Stored { record, .. }: &Stored| {
            record.kind().is_listed() && self.sight.sees(record) && self.sight.masked(record).proposer().is(user)
        };
        if book.load(recent)?.iter().any(names_them) {
            return Ok(true);
        }
        match self.view.person(user) {
            Ok(person) => Ok(!person.rows.is_empty() || self.view.count_seen(&person.entries)? > 0),
            Err(error) if error.class == Class::TooMuchWork => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn decision(&mut self, text: &str) -> Result<()> {
        if self.view.book.effect(&text.into())?.is_some_and(|stored| self.sight.sees(&stored.record)) {
            self.hits.push(SearchHit { effect_id: Some(text.into()), ..self.blank() });
        }
        Ok(())
    }

    /// `text` is an id, or an entity and an id.
    fn rows(&mut self, text: &str) -> Result<()> {
        let book = &self.view.book;
        let named = text.split_once([' ', '/', ':', '#']).map(|(kind, id)| (kind.to_lowercase(), id));
        let mut found = BTreeSet::new();
        for entity in book.snapshot.db.entities(&book.name)? {
            let own = named.as_ref().filter(|(kind, _)| *kind == entity.to_lowercase());
            let ids = own.map(|(_, id)| id.trim_start_matches([' ', '#'])).into_iter().chain([text]);
            for row in ids.flat_map(|id| spellings(&RowKey::new(&entity, id))) {
                found.extend(self.in_any_case(&row)?);
            }
        }
        for row in found {
            if self.sight.sees_row(&row) {
                self.hits.push(SearchHit { row: Some(row), ..self.blank() });
            }
        }
        Ok(())
    }

    fn in_any_case(&self, row: &RowKey) -> Result<Vec<RowKey>> {
        let book = &self.view.book;
        let id = row.id.to_lowercase();
        let firsts =
            book.load(book.snapshot.db.posted(Posting::Cased { domain: &book.name, entity: &row.entity, id: &id })?)?;
        let linked = firsts.iter().flat_map(|stored| stored.record.links()).map(|link| link.row);
        let cased = linked.filter(|other| other.entity == row.entity && other.id.to_lowercase() == id);
        Ok(cased.chain(book.row(&RowKey::new(&row.entity, &id)).map(|row| row.key.clone())).collect())
    }

    /// Those where the role can be shown a value. A reader with few records may have sent any parameter of those.
    fn places(&self, has_few_records: bool) -> Vec<Place> {
        let domain = self.view.book.domain();
        let Some(role) = self.view.own_role() else { return Vec::new() };
        let mut places = BTreeSet::from([Place::Undeclared]);
        for version in self.view.book.versions.all() {
            for entity in &version.entities {
                let fields = entity.fields.iter().filter(|field| is_findable(field));
                let shown = fields.filter(|field| domain.shows_field(role, &entity.name, &field.name));
                places
                    .extend(shown.map(|field| Place::Field { entity: entity.name.clone(), field: field.name.clone() }));
            }
            for intent in &version.intents {
                let may_send = has_few_records || role.audits || role.records || role.can.contains(&intent.name);
                let params = intent.params.iter().filter(|param| is_findable(&param.field));
                let is_listed = |name: &str| {
                    let newest = domain.intent(&intent.name).and_then(|intent| intent.param(name));
                    newest.is_some_and(|param| param.shown_to.contains(&role.name))
                };
                let shown = params.filter(|param| may_send || is_listed(&param.field.name));
                places.extend(shown.map(|param| Place::Param(param.field.name.clone())));
            }
        }
        places.into_iter().collect()
    }

    /// Whether it stopped at a limit.
    fn values(&mut self, text: &str) -> Result<bool> {
        let (book, terms) = (&self.view.book, sought_terms(text));
        let candidates = self.view.candidates()?;
        let most = self.hits.len() + MAX_HITS;
        let mut matches = 0;
        let places = self.places(candidates.is_some());
        for (term, place) in terms.iter().flat_map(|term| places.iter().map(move |place| (term, place))) {
            for entry in book.snapshot.db.walk(place.posting(&book.name, term), 0..u64::MAX, Order::Newest) {
                let entry = entry?;
                if candidates.as_ref().is_some_and(|candidates| !candidates.contains(&entry)) {
                    continue;
                }
                let Some(hit) = self.hit_in(entry, place, term)? else { continue };
                let is_same = |known: &SearchHit| match (&hit.user, &hit.row) {
                    (Some(_), _) => known.user == hit.user,
                    (None, Some(_)) => known.row == hit.row,
                    (None, None) => known.effect_id == hit.effect_id,
                };
                let is_new = !self.hits.iter().any(is_same);
                matches += 1;
                if matches > MAX_MATCHES || (is_new && self.hits.len() == most) {
                    return Ok(true);
                }
                self.hits.extend(is_new.then_some(hit));
            }
        }
        Ok(false)
    }

    fn hit_in(&self, entry: u64, place: &Place, term: &str) -> Result<Option<SearchHit>> {
        let book = &self.view.book;
        let Some(stored) = book.stored(entry)?.filter(|stored| self.sight.sees(&stored.record)) else {
            return Ok(None);
        };
        let shown = self.sight.masked(&stored.record);
        let values = book.versions.of(&shown).map(|version| findable(version, &shown)).unwrap_or_default();
        let value = values.into_iter().find(|value| value.place == *place && terms_of(&value.text).contains(term));
        let Some(Findable { position, name, declared, text, .. }) = value else { return Ok(None) };
        let label = &shown.parts[position].label;
        let row = matches!(label.tag, Tag::After | Tag::OpenAfter).then(|| shown.row_in(label.slot)).flatten();
        let label = capitalised(&self.words.named(declared.map(|field| &field.label), &name));
        Ok(Some(SearchHit {
            user: self.whose(&shown, &stored.record, row.as_ref()).map(Into::into),
            row: row.filter(|row| self.sight.sees_row(row)),
            effect_id: Some(shown.effect_id().into()),
            matched: Some(MatchedValue { label, value: text.into() }),
            ..self.blank()
        }))
    }

    /// The owner of `row`, or of the record's first row that has one, or else whoever asked for themselves.
    fn whose(&self, shown: &Record, whole: &Record, row: Option<&RowKey>) -> Option<Name> {
        let book = &self.view.book;
        let domain = book.domain();
        let sole_owner = |row: &Row| match &domain.entity(&row.key.entity)?.owners[..] {
            [field] => row.get(field).as_text().cloned(),
            _ => None,
        };
        let owner = |key: RowKey| {
            let row = book.row(&key).filter(|_| self.sight.sees_row(&key))?;
            let role = self.view.own_role()?;
            let given = row.owner.clone().filter(|_| role.audits || role.sees_proposers);
            given.or_else(|| sole_owner(&self.sight.masked_row(&row)))
        };
        let owner = row.cloned().into_iter().chain(shown.links().map(|link| link.row)).find_map(owner);
        let applicant = shown.attempted().find_map(|row| sole_owner(&row));
        owner.or(applicant).or_else(|| {
            let Disclosed::Open(proposer) = shown.proposer() else { return None };
            let role = domain.role(shown.envelope.role.as_ref()?)?;
            // A clerk's refused application is not the clerk's.
            let is_for_another = whole.attempted().filter_map(|row| sole_owner(&row)).any(|owner| owner != *proposer);
            (!role.is_staff() && !is_for_another).then(|| proposer.clone())
        })
    }
}
