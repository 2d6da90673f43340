//! Another role's view, computed from an auditor's page.

use lineage_explain::document::Shown;
use lineage_proof::record::{Record, Tag};
use lineage_proof::value::{Name, Set};
use lineage_proof::verify::{Masked, Verified};
use lineage_rules::access::{Reader, Sight};
use lineage_rules::whatif::{Held, Missing, Recourse};

use super::{CheckError, Client, Page, Transport};

/// How many of a page's users have their views fetched ahead.
pub const MAX_VIEWERS: usize = 12;

impl Page {
    pub fn audits(&self) -> bool {
        !self.confined && self.shown.versions.newest().role(&self.shown.reader.role).is_some_and(|role| role.audits)
    }

    /// The users whom the records held name, its own first, as proposers or in the fields that say who sees a row.
    pub fn viewers(&self) -> Vec<Name> {
        let domain = self.shown.versions.newest();
        let rules = domain.roles.iter().flat_map(|role| &role.sees).map(|sees| &sees.rows);
        let hops = rules.filter_map(|rows| domain.ways_to_user(rows)).flatten().filter_map(|way| way.hops.last());
        let fields: Set<_> =
            hops.map(|hop| &hop.field).chain(domain.entities.iter().flat_map(|entity| &entity.owners)).collect();
        let parts =
            self.shown.items.iter().map(Masked::verified).chain(self.held.records()).flat_map(|record| &record.parts);
        let names = parts.filter(|part| {
            matches!(part.label.tag, Tag::Proposer | Tag::Owner)
                || (matches!(part.label.tag, Tag::After | Tag::Tried) && fields.contains(&part.label.name))
        });
        let mut seen = Set::default();
        names.filter_map(|part| part.value.as_text()).filter(|user| seen.insert(*user)).cloned().collect()
    }

    /// Whom to view the page as, in `role`, likeliest first. The empty id stands for a stranger.
    ///
    /// A user is shown what they sent in any role. So to borrow the id of someone who acted in another would show values
    /// that nobody who holds this role is sent.
    pub fn viewers_in(&self, role: &str) -> Vec<Name> {
        let records = || self.shown.records().chain(self.held.records());
        let is_of_role = |record: &&Verified<Record>| record.envelope.role.as_deref() == Some(role);
        let (members, mut others): (Vec<_>, Vec<_>) = (self.viewers().into_iter())
            .partition(|user| records().filter(is_of_role).any(|record| record.proposer().is(user)));
        others.retain(|user| records().all(|record| !record.is_from(user)));
        members.into_iter().chain([Name::default()]).chain(others).collect()
    }

    /// The page as `reader` would be sent it; `None` if they would not see its subject. Only for an auditor.
    fn view_as(&self, held: &Held, reader: &Reader) -> Result<Option<Shown>, Missing> {
        held.with_archive(|archive| {
            let (sight, shown) = (Sight::new(&held.versions, archive, reader), &self.shown);
            let masked = |records: &[Masked]| {
                records
                    .iter()
                    .filter(|record| sight.sees(record))
                    .map(|record| sight.masked(record.verified()))
                    .collect()
            };
            let current = shown.current.as_ref().map(|row| sight.masked_row(row));
            let only =
                shown.items.iter().map(Masked::verified).filter(|record| shown.items.len() == 1 && sight.sees(record));
            let view = Shown {
                server_recourses: Recourse::all_through_secrets(&held.versions, &sight, only),
                reader: reader.clone(),
                items: masked(&shown.items),
                related: masked(&shown.related),
                current,
                ..shown.clone()
            };
            shown.subject.as_ref().is_none_or(|row| sight.sees_row(row)).then_some(view)
        })
    }
}

impl<T: Transport> Client<T> {
    /// An auditor's page as another reader would see it, through the server's own filter.
    pub async fn view_as(&mut self, page: &mut Page, reader: &Reader) -> Result<Option<Shown>, CheckError> {
        self.settle_page(page, |_| {}, |page, held| page.view_as(held, reader)).await
    }

    /// Fetches what every role's view of an auditor's page reads, so that switching needs no request.
    pub async fn prepare_views(&mut self, page: &mut Page) -> Result<(), CheckError> {
        // The first round fetches the rows that the page's own refers to, and those may name more users.
        self.prepare_viewers(page).await?;
        self.prepare_viewers(page).await
    }

    async fn prepare_viewers(&mut self, page: &mut Page) -> Result<(), CheckError> {
        let (domain, users) = (page.shown.versions.newest().clone(), page.viewers());
        let users = users.iter().map(Name::as_str).take(MAX_VIEWERS).chain([""]);
        let readers: Vec<_> =
            users.flat_map(|user| domain.roles.iter().map(move |role| Reader::new(&role.name, user))).collect();
        let work = |page: &Page, held: &Held| {
            let missing: Set<_> =
                readers.iter().filter_map(|reader| page.view_as(held, reader).err()).flatten().collect();
            if missing.is_empty() { Ok(()) } else { Err(missing.into_iter().collect()) }
        };
        self.settle_page(page, |_| {}, work).await
    }
}
