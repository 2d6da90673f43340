//! Fetching the three kinds of page.

use lineage_api::parameter::INDEX;
use lineage_proof::log::Digest;
use lineage_proof::value::RowKey;
use lineage_proof::verify::{Claim, Doubt};

use super::{CheckError, Client, Page, Proved, Transport, spellings};

/// A long row shows its newest records first.
const FIRST: usize = 100;
const LATER: usize = 500;

fn row_query(row: &RowKey, limit: usize) -> Vec<(&'static str, String)> {
    vec![
        ("entity", row.entity.to_string()),
        ("id", row.id.to_string()),
        ("order", "newest".into()),
        ("limit", limit.to_string()),
    ]
}

impl<T: Transport> Client<T> {
    fn page(&self, proved: Proved, subject: Option<RowKey>) -> Result<Page, CheckError> {
        Ok(Page::of(proved, subject, self.trust.key_source())?)
    }

    /// The newest records of a row. With `receipt`, as many more as it takes to find that record.
    pub async fn row(&mut self, row: &RowKey, receipt: Option<Digest>) -> Result<Page, CheckError> {
        let proved = self.fetch_page([row_query(row, FIRST), vec![INDEX.is(1)]].concat()).await?;
        let subject = spellings(row).into_iter().find(|spelling| Some(spelling) == proved.cover.subject.as_ref());
        let mut page = self.page(proved, Some(subject.unwrap_or(row.clone())))?;
        if let Some(receipt) = receipt {
            while page.shown.items.iter().all(|item| item.digest != receipt) && self.older(&mut page).await? {}
            page.check_receipt(receipt)?;
        }
        page.check_nothing_newer(self.transport.now())?;
        Ok(page)
    }

    /// Loads the next older records of a row's page. False if there were none left.
    pub async fn older(&mut self, page: &mut Page) -> Result<bool, CheckError> {
        let (Some(earlier), Some(row)) = (page.earlier, &page.shown.subject) else { return Ok(false) };
        let pairs = [row_query(row, LATER), vec![("after", (earlier + 1).to_string())]].concat();
        page.extend(self.fetch_page(pairs).await?)?;
        if page.earlier == Some(earlier) {
            return Err(Claim::NoGaps.fails(earlier, "it was asked for, but not sent").into());
        }
        Ok(true)
    }

    /// One decision. It is checked within the lineage of a row that it joins, if the reader can open one.
    pub async fn decision(&mut self, effect_id: &str) -> Result<Page, CheckError> {
        let proved = self.fetch_page(vec![("effectId", effect_id.into()), INDEX.is(1)]).await?;
        let is_unknown = !proved.unknown.is_empty();
        let mut page = self.page(proved, None)?;
        let record = match &page.shown.items[..] {
            _ if is_unknown => return Ok(page),
            [record] if record.effect_id() == effect_id => record.clone(),
            _ => {
                return Err(Claim::Logged.fails(None, format!("what was sent is not the decision {effect_id}")).into());
            }
        };
        page.check_nothing_newer(self.transport.now())?;
        let Some(link) = record.links().next() else {
            // A reader is sent a record only if they see one of its rows, sent it, or would see a row that it tried to add.
            let was_attempt = record.attempted().next().is_some();
            if record.hidden_links() > 0
                && !record.is_from(&page.shown.reader.user)
                && !was_attempt
                && record.target().is_absent()
            {
                return Err(Claim::Complete
                    .fails(record.index, "none of the parts that tie it to a row was sent")
                    .into());
            }
            page.stand_alone("You are not shown the rows that it joins");
            return Ok(page);
        };
        let pairs = [row_query(&link.row, FIRST), vec![("after", (record.index + 1).to_string())]].concat();
        let mut within = match self.fetch_page(pairs).await {
            Err(error) if page.confined && error.is_not_found() => {
                page.stand_alone("The server says that your link reaches only this decision");
                return Ok(page);
            }
            proved => self.page(proved?, Some(link.row))?,
        };
        within.check_receipt(record.digest)?;
        if within.shown.reader != page.shown.reader {
            return Err(Claim::Complete.fails(record.index, "it and its row were sent for different readers").into());
        }
        // The copy that is shown must be the one that the claims are about.
        within.shown.items.retain(|item| item.digest == record.digest);
        page.shown.doubts.retain(|(entry, doubt)| *entry != record.index || *doubt != Doubt::UnprovedErasure);
        page.shown
            .doubts
            .extend(within.shown.doubts.iter().filter(|doubt| **doubt == (record.index, Doubt::UnprovedErasure)));
        // The second fetch was proved against the first, which says nothing of an earlier visit.
        if !page.claims.holds(Claim::NotRewritten) {
            within.claims.copy(Claim::NotRewritten, &page.claims);
        }
        within.claims.copy(Claim::NothingNewer, &page.claims);
        page.shown.items = within.shown.items;
        page.claims = within.claims;
        page.claim_backing();
        Ok(page)
    }

    /// Decisions of the whole domain. `pairs` are those of the `decisions` route.
    pub async fn list(&mut self, pairs: Vec<(&str, String)>) -> Result<Page, CheckError> {
        let proved = self.fetch_page(pairs).await?;
        self.page(proved, None)
    }
}
