//! What a reader computes from a page: another role's view, and what-ifs.

use super::{Client, Page, Transport, Trouble};
use crate::access::{Reader, Sight};
use crate::document::Shown;
use crate::engine::{Key, Side};
use crate::record::{Record, Tag};
use crate::value::{Name, Set};
use crate::verify::{Verified, check_whole};
use crate::whatif::{Counterfactual, Held, Missing, Mode, Question, refold, replay_shown};

/// The most records that one what-if or reversal may hold.
pub const MAX_HELD: usize = 50_000;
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
        let hops =
            rules.filter_map(|rows| rows.path_to_user().or(rows.path_through_link().map(|(_, hops)| hops))?.last());
        let fields: Set<_> =
            hops.map(|hop| &hop.field).chain(domain.entities.iter().flat_map(|entity| &entity.owners)).collect();
        let parts = self.shown.items.iter().chain(self.held.records()).flat_map(|record| &record.parts);
        let names = parts.filter(|part| {
            matches!(part.label.tag, Tag::Proposer | Tag::Owner)
                || (matches!(part.label.tag, Tag::After | Tag::Tried) && fields.contains(&part.label.name))
        });
        let mut seen = Set::default();
        names.filter_map(|part| part.value.as_text()).filter(|user| seen.insert(*user)).cloned().collect()
    }

    /// The page as `reader` would be sent it; `None` if they would not see its subject. Only for an auditor.
    fn view_as(&self, held: &Held, reader: &Reader) -> Result<Option<Shown>, Missing> {
        held.with_archive(|archive| {
            let (sight, shown) = (Sight::new(&held.versions, archive, reader), &self.shown);
            let masked = |records: &[Verified<Record>]| {
                records.iter().filter(|record| sight.sees(record)).map(|record| record.masked(&sight)).collect()
            };
            let current = shown.current.as_ref().map(|row| sight.masked_row(row));
            let view = Shown {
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
    /// Runs `work`, fetching what it lacks until it has an answer. `progress` is told how many records are held.
    pub async fn settle<A>(
        &mut self,
        held: &mut Held,
        size: u64,
        mut progress: impl FnMut(usize),
        work: impl Fn(&Held) -> Result<A, Missing>,
    ) -> Result<A, Trouble> {
        loop {
            let missing = match work(held) {
                Ok(answer) => return Ok(answer),
                Err(missing) => missing,
            };
            for (side, keys) in Held::by_side(missing) {
                for keys in keys.chunks(2_000) {
                    let body = serde_json::json!({"side": side, "keys": keys}).to_string();
                    let proved = self.fetch("/needs", vec![("size", size.to_string())], Some(body)).await?;
                    proved.items.iter().try_for_each(check_whole)?;
                    held.add(side, keys, proved.items.into_iter().filter(|record| record.index < size));
                    progress(held.count());
                }
            }
            if held.count() > MAX_HELD {
                return Err(Trouble::Unusable(format!(
                    "this depends on more than {MAX_HELD} records, which is the limit"
                )));
            }
        }
    }

    async fn settle_page<A>(
        &mut self,
        page: &mut Page,
        progress: impl FnMut(usize),
        work: impl Fn(&Page, &Held) -> Result<A, Missing>,
    ) -> Result<A, Trouble> {
        let mut held = std::mem::replace(&mut page.held, Held::new(page.shown.versions.clone()));
        let whole_row = page.shown.subject.clone().filter(|_| page.earlier.is_none()).map(Key::Row);
        held.add(Side::Writers, whole_row.as_slice(), page.shown.items.iter().filter(|_| whole_row.is_some()).cloned());
        let answer = self.settle(&mut held, page.shown.size, progress, |held| work(page, held)).await;
        page.held = held;
        answer
    }

    /// An auditor's page as another reader would see it, through the server's own filter.
    pub async fn view_as(&mut self, page: &mut Page, reader: &Reader) -> Result<Option<Shown>, Trouble> {
        self.settle_page(page, |_| {}, |page, held| page.view_as(held, reader)).await
    }

    /// Fetches what every role's view of an auditor's page reads, so that switching needs no request.
    pub async fn prepare_views(&mut self, page: &mut Page) -> Result<(), Trouble> {
        // The first round fetches the rows that the page's own refers to, and those may name more users.
        self.prepare_viewers(page).await?;
        self.prepare_viewers(page).await
    }

    async fn prepare_viewers(&mut self, page: &mut Page) -> Result<(), Trouble> {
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

    /// Every decision of the domain that the reader sees, up to [`MAX_HELD`].
    pub async fn everything(
        &mut self,
        size: u64,
        mut progress: impl FnMut(usize),
    ) -> Result<Vec<Verified<Record>>, Trouble> {
        let (mut records, mut after) = (Vec::new(), None);
        loop {
            let pairs = [("limit", 500), ("size", size)].into_iter().chain(after.map(|after| ("after", after)));
            let proved = self.fetch("", pairs.map(|(name, number)| (name, number.to_string())).collect(), None).await?;
            records.extend(proved.items);
            progress(records.len());
            if records.len() > MAX_HELD {
                return Err(Trouble::Unusable(format!("this needs more than {MAX_HELD} records, which is the limit")));
            }
            match proved.cover.next.filter(|next| Some(*next) > after) {
                Some(next) => after = Some(next),
                None => return Ok(records),
            }
        }
    }

    /// Loads the rest of the row. Leaving out a decision that does not exist must not read as "nothing would change".
    pub async fn confirm_left_out(&mut self, page: &mut Page, question: &Question) -> Result<(), Trouble> {
        while self.older(page).await? {}
        for effect_id in
            question.without.iter().filter(|id| page.shown.items.iter().all(|item| item.effect_id() != **id))
        {
            self.decision(effect_id).await?;
        }
        Ok(())
    }

    /// A refold needs only the page's own row. A replay fetches what depends on the decisions left out.
    pub async fn what_if(
        &mut self,
        page: &mut Page,
        question: &Question,
        progress: impl FnMut(usize),
    ) -> Result<Counterfactual, Trouble> {
        while self.older(page).await? {}
        match (question.mode, &question.subject) {
            (Mode::Refold, Some(row)) => Ok(refold(row, &page.shown.items, &question.without)),
            (Mode::Refold, None) => Ok(Counterfactual::default()),
            (Mode::Replay, _) if page.audits() => {
                self.settle_page(page, progress, |_, held| held.replay(question)).await
            }
            (Mode::Replay, _) => {
                Ok(replay_shown(&page.shown.versions, &self.everything(page.shown.size, progress).await?, question))
            }
        }
    }
}
