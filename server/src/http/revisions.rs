//! Having a revision of the index of heads made for a reader, so that their page is covered by it.

use std::sync::Arc;
use std::time::Duration;

use lineage_ledger::error::Result;
use lineage_ledger::read::View;
use lineage_ledger::{Background, Ledger};
use tokio::sync::Mutex;

use super::call::Call;

/// How long a reader waits for the writer. After that, their page is as of the revision before.
const PATIENCE: Duration = Duration::from_millis(250);

pub struct Revisions {
    /// Held while a request for a revision is with the writer, so that no more pile up behind one that is stuck.
    asking: Arc<Mutex<()>>,
    _keeper: Background,
}

impl Revisions {
    pub fn new(ledger: &Ledger) -> Self {
        Self { asking: Arc::default(), _keeper: ledger.keep_index() }
    }
}

impl Call {
    /// As [`Self::view`]. If the query asks for the index and a revision is due, that is made first.
    pub async fn indexed_view<T: Send + 'static>(
        self,
        domain: String,
        work: impl Fn(&Self, &View) -> Result<T> + Copy + Send + 'static,
    ) -> Result<T> {
        let unless_due = move |call: &Self, view: &View| {
            let is_due = call.query.wants_index && view.book.snapshot.is_revision_due().unwrap_or(false);
            if is_due { Ok(None) } else { work(call, view).map(Some) }
        };
        if let Some(answer) = self.clone().view(domain.clone(), unless_due).await? {
            return Ok(answer);
        }
        self.revise().await;
        self.view(domain, work).await
    }

    /// Has a revision made, if one is due. A reader is answered whether or not that works.
    pub async fn revise(&self) {
        let app = self.app.clone();
        let ask = async move {
            let turn = app.revisions.asking.clone().lock_owned().await;
            let made = app.ledger.queue(None, |batch| batch.ask_for_revision());
            tokio::spawn(async move { (made.await, drop(turn)) }).await
        };
        drop(tokio::time::timeout(PATIENCE, ask).await);
    }
}
