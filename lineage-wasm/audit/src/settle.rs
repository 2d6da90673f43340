//! Fetching the records that some work depends on.

use lineage_api::parameter::{AFTER, LIMIT, SIZE};
use lineage_api::{NeedsBody, to_json};
use lineage_proof::record::Record;
use lineage_proof::verify::{Verified, check_whole};
use lineage_rules::engine::{Key, Side};
use lineage_rules::whatif::{Held, Missing};

use super::{CheckError, Client, Page, Transport};

/// The most records that one what-if or reversal may hold.
pub const MAX_HELD: usize = 50_000;

impl<T: Transport> Client<T> {
    /// Runs `work`, fetching what it lacks until it has an answer. `progress` is told how many records are held.
    pub async fn settle<A>(
        &mut self,
        held: &mut Held,
        size: u64,
        mut progress: impl FnMut(usize),
        work: impl Fn(&Held) -> Result<A, Missing>,
    ) -> Result<A, CheckError> {
        loop {
            let missing = match work(held) {
                Ok(answer) => return Ok(answer),
                Err(missing) => missing,
            };
            for (side, keys) in Held::by_side(missing) {
                for keys in keys.chunks(2_000) {
                    let body = to_json(&NeedsBody { side, keys: keys.to_vec() });
                    let proved = self.fetch("/needs", vec![SIZE.is(size)], Some(body)).await?;
                    let items = proved.all_items()?;
                    items.iter().try_for_each(check_whole)?;
                    held.add(side, keys, items.into_iter().filter(|record| record.index < size));
                    progress(held.count());
                }
            }
            if held.count() > MAX_HELD {
                return Err(CheckError::Unusable(format!(
                    "this depends on more than {MAX_HELD} records, which is the limit"
                )));
            }
        }
    }

    pub(super) async fn settle_page<A>(
        &mut self,
        page: &mut Page,
        progress: impl FnMut(usize),
        work: impl Fn(&Page, &Held) -> Result<A, Missing>,
    ) -> Result<A, CheckError> {
        let mut held = std::mem::replace(&mut page.held, Held::new(page.shown.versions.clone()));
        let whole_row = page.shown.subject.clone().filter(|_| page.earlier.is_none()).map(Key::Row);
        held.add(Side::Writers, whole_row.as_slice(), page.shown.history().into_iter().filter(|_| whole_row.is_some()));
        let answer = self.settle(&mut held, page.size, progress, |held| work(page, held)).await;
        page.held = held;
        answer
    }

    /// Every decision of the domain that the reader sees, up to [`MAX_HELD`].
    pub async fn everything(
        &mut self,
        size: u64,
        mut progress: impl FnMut(usize),
    ) -> Result<Vec<Verified<Record>>, CheckError> {
        let (mut records, mut after) = (Vec::new(), None);
        loop {
            let pairs = [LIMIT.is(500), SIZE.is(size)].into_iter().chain(after.map(|after| AFTER.is(after)));
            let proved = self.fetch("", pairs.collect(), None).await?;
            let next = proved.cover.next;
            records.extend(proved.all_items()?);
            progress(records.len());
            if records.len() > MAX_HELD {
                return Err(CheckError::Unusable(format!(
                    "this needs more than {MAX_HELD} records, which is the limit"
                )));
            }
            match next.filter(|next| Some(*next) > after) {
                Some(next) => after = Some(next),
                None => return Ok(records),
            }
        }
    }
}
