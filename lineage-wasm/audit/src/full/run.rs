//! An audit against a server.

use lineage_api::parameter::INDEX;
use lineage_proof::log::Kind;
use lineage_rules::whatif::Held;

use super::earlier::{Deferred, Earlier};
use super::history::Watcher;
use super::{Audit, Report};
use crate::{CheckError, Client, Transport};

impl<T: Transport> Client<T> {
    /// Audits the domain as of the server's newest checkpoint. `progress` is told how many entries of how many are done.
    /// An error means that the audit could not begin; what stops it later is in its report.
    pub async fn audit(&mut self, progress: impl FnMut(u64, u64)) -> Result<Report, CheckError> {
        let asked = self.transport.now();
        let mut report = self.audit_watched(None, progress).await?;
        report.doubt_if_stale(asked, self.transport.now());
        Ok(report)
    }

    pub(crate) async fn audit_watched(
        &mut self,
        watcher: Option<Watcher>,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Report, CheckError> {
        let since = self.trust.size().map(|size| ("since", size.to_string()));
        let bundle = self.range(since.into_iter().chain([INDEX.is(1)]).collect()).await?;
        let audit = Audit::new(&self.domain, self.trust.admit(&bundle)?, self.trust.key_source());
        let mut audit = audit.with_index(&bundle, &self.trust)?;
        audit.history.watcher = watcher;
        let backing = self.trust.backing_of(audit.sweep.checkpoint(), &bundle.cover)?;
        let work = async {
            self.sweep(&mut audit.sweep, &mut audit.history, bundle, &mut progress).await?;
            self.deferred(&mut audit).await
        };
        let stopped = work.await.err();
        let mut report = audit.finish(stopped);
        backing.claim(&mut report.claims, None);
        Ok(report)
    }

    pub(super) async fn deferred(&mut self, audit: &mut Audit) -> Result<(), CheckError> {
        let Some(versions) = audit.history.versions.clone() else { return Ok(()) };
        for Deferred { record, from_recent, correction } in std::mem::take(&mut audit.history.deferred) {
            match self
                .settle(
                    &mut Held::new(versions.clone()),
                    record.index,
                    |_| {},
                    |held| Earlier::of(held, &record, correction.as_deref()),
                )
                .await
            {
                Ok(earlier) => {
                    audit.history.settle(&record, earlier)?;
                    audit.history.counts.guided += u64::from(record.kind() == Kind::Reversal);
                }
                Err(fault @ CheckError::Fault(_)) => return Err(fault),
                Err(error) => match from_recent {
                    Some(own) => _ = audit.history.settle(&record, Earlier::Reversed(Some(own.into())))?,
                    None => {
                        let reason = format!("The records before it could not be fetched: {error}.");
                        audit.history.skip(record.index, &reason);
                    }
                },
            }
        }
        Ok(())
    }
}
