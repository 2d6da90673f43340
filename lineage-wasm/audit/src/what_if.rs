//! Which method answers a what-if. The server and a page choose it here, and differ only in how they get records.

use lineage_proof::record::Record;
use lineage_proof::value::RowKey;
use lineage_proof::verify::Verified;
use lineage_rules::domain::Versions;
use lineage_rules::whatif::{Counterfactual, Mode, Question, refold, replay_shown};

use super::{CheckError, Client, Page, Transport};

/// The records of one domain, masked for one reader.
pub trait WhatIfRecords {
    type Error;

    fn versions(&self) -> &Versions;

    fn sees_everything(&self) -> bool;

    /// The row's whole lineage.
    fn of_row(&mut self, row: &RowKey) -> impl Future<Output = Result<Vec<Verified<Record>>, Self::Error>>;

    /// Every decision that the reader sees.
    fn all_seen(&mut self) -> impl Future<Output = Result<Vec<Verified<Record>>, Self::Error>>;

    /// For a reader who sees everything: a replay that loads only what depends on the decisions left out.
    fn replay_dependants(&mut self, question: &Question) -> impl Future<Output = Result<Counterfactual, Self::Error>>;

    /// Runs a replay. A server limits its steps; a reader's own machine need not.
    fn within_limits(&self, replay: impl FnOnce() -> Counterfactual) -> Result<Counterfactual, Self::Error> {
        Ok(replay())
    }
}

/// A restricted reader's answer comes from their masked records alone, so it can tell them nothing new.
pub async fn answer_what_if<R: WhatIfRecords>(mut records: R, question: &Question) -> Result<Counterfactual, R::Error> {
    match (question.mode, &question.subject) {
        (Mode::Refold, Some(row)) => Ok(refold(row, &records.of_row(row).await?, &question.without)),
        (Mode::Refold, None) => Ok(Counterfactual::default()),
        (Mode::Replay, _) if records.sees_everything() => records.replay_dependants(question).await,
        (Mode::Replay, _) => {
            let seen = records.all_seen().await?;
            records.within_limits(|| replay_shown(records.versions(), &seen, question))
        }
    }
}

/// A page that holds all of its row, and the client that fetches whatever else is needed.
struct PageRecords<'a, T, P> {
    client: &'a mut Client<T>,
    page: &'a mut Page,
    progress: P,
}

impl<T: Transport, P: FnMut(usize)> WhatIfRecords for PageRecords<'_, T, P> {
    type Error = CheckError;

    fn versions(&self) -> &Versions {
        // The records that the client has fetched since may name versions that the page had no need of.
        self.client.versions.as_ref().unwrap_or(&self.page.shown.versions)
    }

    fn sees_everything(&self) -> bool {
        self.page.audits()
    }

    async fn of_row(&mut self, _: &RowKey) -> Result<Vec<Verified<Record>>, CheckError> {
        Ok(self.page.shown.history())
    }

    async fn all_seen(&mut self) -> Result<Vec<Verified<Record>>, CheckError> {
        self.client.everything(self.page.size, &mut self.progress).await
    }

    async fn replay_dependants(&mut self, question: &Question) -> Result<Counterfactual, CheckError> {
        self.client.settle_page(self.page, &mut self.progress, |_, held| held.replay(question)).await
    }
}

impl<T: Transport> Client<T> {
    /// Loads the rest of the row. Leaving out a decision that does not exist must not read as "nothing would change".
    pub async fn confirm_left_out(&mut self, page: &mut Page, question: &Question) -> Result<(), CheckError> {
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
    ) -> Result<Counterfactual, CheckError> {
        while self.older(page).await? {}
        answer_what_if(PageRecords { client: self, page, progress }, question).await
    }
}
