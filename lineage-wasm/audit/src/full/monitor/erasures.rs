//! An erasure reaches what a monitor keeps: the rows are folded again from their records as those now are.

use std::collections::{BTreeMap, BTreeSet};

use lineage_api::parameter::{AFTER, ENTITY, ID, LIMIT, SIZE};
use lineage_proof::log::Kind;
use lineage_proof::record::bundle::Bundle;
use lineage_proof::record::{Closing, Draft, Envelope, Record};
use lineage_proof::value::{Row, RowKey};
use lineage_proof::verify::{Claim, Follower, Verified, check_chain, check_whole};
use lineage_rules::engine::fold_row;

use super::{Monitor, records_of};
use crate::{CheckError, Client, Transport};

/// Each entry that an erasure names, with the positions of its parts.
type Victims = BTreeMap<u64, Vec<u64>>;

impl Monitor {
    /// Before a bundle is audited: notes the records to keep, and applies its erasures to the entries before `start`,
    /// which were taken with their values. Gives whether there were any. The audit then proves what was read here.
    pub(super) async fn prepare_for<T: Transport>(
        &mut self,
        client: &mut Client<T>,
        bundle: &Bundle,
        start: u64,
    ) -> Result<bool, CheckError> {
        let mut has_erased = false;
        for (entry, sealed) in records_of(bundle) {
            let envelope = serde_json::from_slice::<Envelope>(&sealed.envelope).ok();
            match envelope.filter(|envelope| envelope.domain == self.domain).map(|envelope| envelope.kind) {
                Some(Kind::Domain | Kind::Retention | Kind::Correction) => {
                    self.kept.insert(entry, sealed.clone());
                    self.unsaved.insert(entry);
                }
                Some(Kind::Erasure) => {
                    let Ok(erasure) = sealed.open() else { continue };
                    let mut victims = Victims::new();
                    for (entry, position) in erasure.erases().filter(|(entry, _)| *entry < start) {
                        victims.entry(entry).or_default().push(position);
                    }
                    if !victims.is_empty() {
                        self.close_kept(&victims);
                        self.forget_values(client, &erasure, &victims).await?;
                        has_erased = true;
                    }
                }
                _ => {}
            }
        }
        Ok(has_erased)
    }

    fn close_kept(&mut self, victims: &Victims) {
        for (entry, sealed) in &mut self.kept {
            let Some(positions) = victims.get(entry) else { continue };
            let closing = |position: usize| positions.contains(&(position as u64)).then_some(Closing::Erased);
            let Ok(closed) = sealed.close(closing) else { continue };
            if let Some((audit, draft)) = self.audit.as_mut().zip(closed.open().ok()) {
                audit.history.cases.restore_correction(Record { index: *entry, digest: closed.digest(), draft });
            }
            *sealed = closed;
            self.unsaved.insert(*entry);
        }
    }

    async fn forget_values<T: Transport>(
        &mut self,
        client: &mut Client<T>,
        erasure: &Draft,
        victims: &Victims,
    ) -> Result<(), CheckError> {
        let Some(audit) = &mut self.audit else { return Ok(()) };
        let size = audit.sweep.taken();
        let mut unseen: BTreeSet<u64> = victims.keys().copied().collect();
        for key in erasure.links().map(|link| link.row).collect::<BTreeSet<_>>() {
            let Some(last) = audit.history.last_of(&key) else { continue };
            let lineage = client.lineage(&key, size, last).await?;
            let mut row = Row::ghost(key.clone());
            lineage.iter().for_each(|record| fold_row(&mut row, record));
            audit.sweep.relearn(&key, &lineage);
            audit.history.replace_row(row);
            lineage
                .iter()
                .filter(|record| unseen.remove(&record.index))
                .for_each(|record| audit.history.note_erased(record));
        }
        // A hold or a term of retention may have covered one that joins no row.
        for entry in unseen.into_iter().filter(|entry| *entry > 0) {
            let listed = client.fetch("", vec![AFTER.is(entry - 1), LIMIT.is(1), SIZE.is(size)], None).await?;
            listed
                .all_items()?
                .iter()
                .filter(|record| record.index == entry)
                .for_each(|record| audit.history.note_erased(record));
        }
        Ok(())
    }
}

impl<T: Transport> Client<T> {
    /// All of a row's records among the first `size` entries, of which the last is known to be `last`.
    async fn lineage(&mut self, row: &RowKey, size: u64, last: u64) -> Result<Vec<Verified<Record>>, CheckError> {
        let mut lineage: Vec<Verified<Record>> = Vec::new();
        loop {
            let after = lineage.last().map(|record| record.index);
            let pairs = [ENTITY.is(&row.entity), ID.is(&row.id), SIZE.is(size), LIMIT.is(500)];
            let page =
                self.fetch("", pairs.into_iter().chain(after.map(|after| AFTER.is(after))).collect(), None).await?;
            lineage.extend(page.all_items()?.into_iter().filter(|record| Some(record.index) > after));
            let reached = lineage.last().map(|record| record.index);
            if reached == after || reached >= Some(last) {
                break;
            }
        }
        lineage.iter().try_for_each(check_whole)?;
        let is_whole =
            check_chain(row, &lineage)?.earlier.is_none() && lineage.last().is_some_and(|end| end.index == last);
        if !is_whole {
            return Err(Claim::NoGaps
                .fails(last, format!("the records of {row} were asked for again, and not all sent"))
                .into());
        }
        Ok(lineage)
    }
}
