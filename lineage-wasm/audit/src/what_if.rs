//! What-ifs on a page.

use lineage_rules::whatif::{Counterfactual, Mode, Question, refold, replay_shown};

use super::{CheckError, Client, Page, Transport};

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
        match (question.mode, &question.subject) {
            (Mode::Refold, Some(row)) => Ok(refold(row, &page.shown.items, &question.without)),
            (Mode::Refold, None) => Ok(Counterfactual::default()),
            (Mode::Replay, _) if page.audits() => {
                self.settle_page(page, progress, |_, held| held.replay(question)).await
            }
            (Mode::Replay, _) => {
                let records = self.everything(page.shown.size, progress).await?;
                // Those records may name versions that the page had no need of.
                let versions = self.versions.as_ref().unwrap_or(&page.shown.versions);
                Ok(replay_shown(versions, &records, question))
            }
        }
    }
}
