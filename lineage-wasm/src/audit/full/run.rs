//! An audit against a server.

use super::history::reverse_again;
use super::{Audit, Report};
use crate::audit::{Client, Transport, Trouble};
use crate::log::tiles::{self, Tile};
use crate::record::bundle::Bundle;
use crate::verify::{Claim, Fault, leaf_hashes};
use crate::whatif::Held;

impl<T: Transport> Client<T> {
    /// Audits the domain as of the server's newest checkpoint. `progress` is told how many entries of how many are done.
    /// An error means that the audit could not begin; what stops it later is in its report.
    pub async fn audit(&mut self, mut progress: impl FnMut(u64, u64)) -> Result<Report, Trouble> {
        let since = self.trust.size().map(|size| ("since", size.to_string()));
        let mut bundle = self.range(since.into_iter().collect()).await?;
        let mut audit = Audit::new(&self.domain, self.trust.admit(&bundle)?, self.trust.key_given);
        let work = async {
            loop {
                if let Err(fault) = audit.take(&bundle) {
                    return Err(self.pinpoint(fault, &bundle, audit.checkpoint.size).await.into());
                }
                let (done, size) = audit.progress();
                progress(done, size);
                if done == size || bundle.runs.is_empty() {
                    return self.deferred(&mut audit).await;
                }
                bundle = self.range(vec![("from", done.to_string()), ("size", size.to_string())]).await?;
            }
        };
        let stopped = work.await.err();
        Ok(audit.finish(stopped))
    }

    async fn range(&self, pairs: Vec<(&str, String)>) -> Result<Bundle, Trouble> {
        Ok(Bundle::from_bytes(&self.transport.expect(&self.path("/range", pairs), None).await?)?)
    }

    /// A run fails as a whole. The public tile, which needs no trust for this, tells which of its entries differs first.
    async fn pinpoint(&self, fault: Fault, bundle: &Bundle, size: u64) -> Fault {
        let find = async {
            let run = bundle.runs.iter().find(|run| fault.claim == Claim::Logged && Some(run.start) == fault.entry)?;
            let tile = Tile::in_tree(Some(0), run.start / tiles::WIDTH, size)?;
            let public = tiles::hashes(&self.transport.expect(&format!("/tlog/tile/{tile}"), None).await.ok()?)?;
            Some(run.start + leaf_hashes(run).iter().zip(public).position(|(own, public)| *own != public)? as u64)
        };
        find.await.map_or(fault.clone(), |entry| {
            Claim::Logged.fails(entry, "what was sent is not what the checkpoint covers")
        })
    }

    async fn deferred(&mut self, audit: &mut Audit) -> Result<(), Trouble> {
        let Some(versions) = audit.history.versions.clone() else { return Ok(()) };
        for record in std::mem::take(&mut audit.history.deferred) {
            match self
                .settle(&mut Held::new(versions.clone()), record.index, |_| {}, |held| reverse_again(held, &record))
                .await
            {
                Ok(own) => {
                    audit.history.settle_reversal(&record, own.as_ref())?;
                    audit.history.counts.guided += 1;
                }
                Err(fault @ Trouble::Fault(_)) => return Err(fault),
                Err(trouble) => {
                    audit.history.skip(record.index, &format!("The records before it could not be fetched: {trouble}."))
                }
            }
        }
        Ok(())
    }
}
