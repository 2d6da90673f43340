//! An audit against a server.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use lineage_api::parameter::{FROM, INDEX, SINCE};
use lineage_proof::log::Kind;
use lineage_proof::record::bundle::Bundle;
use lineage_proof::verify::{Claim, Fault, leaf_hashes};
use lineage_rules::whatif::Held;

use super::earlier::{Deferred, Earlier};
use super::history::Watcher;
use super::{Audit, EXTENSIONS, Report, index_of};
use crate::tiles::{self, Tile};
use crate::{CheckError, Client, TileHost, Transport};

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
        let backing = self.trust.backing_of(&audit.checkpoint, &bundle.cover)?;
        let work = async {
            self.take_from(&mut audit, bundle, &mut progress).await?;
            for _ in 0..EXTENSIONS {
                if !audit.sweep.awaits_erasure() {
                    break;
                }
                let taken = audit.sweep.taken();
                let first = self.range(vec![FROM.is(taken), SINCE.is(audit.checkpoint.size), INDEX.is(1)]).await?;
                audit.advance(self.trust.admit(&first)?.0, index_of(&first, &self.trust)?);
                self.take_from(&mut audit, first, &mut progress).await?;
            }
            self.deferred(&mut audit).await
        };
        let stopped = work.await.err();
        let mut report = audit.finish(stopped);
        backing.claim(&mut report.claims, None);
        Ok(report)
    }

    /// Takes `bundle`, and all after it up to the audit's checkpoint.
    async fn take_from(
        &self,
        audit: &mut Audit,
        mut bundle: Bundle,
        progress: &mut impl FnMut(u64, u64),
    ) -> Result<(), CheckError> {
        let index = bundle.cover.index.as_ref().map(|_| INDEX.is(1));
        loop {
            let (size, sent) = (audit.checkpoint.size, bundle.runs.iter().map(|run| run.items.len() as u64));
            let from = audit.progress().0 + sent.sum::<u64>();
            let is_last = from >= size || bundle.runs.is_empty();
            let pairs = [("from", from.to_string()), ("size", size.to_string())];
            let mut next = pin!(self.range(pairs.into_iter().chain(index.clone()).collect()));
            // One poll sends the request, so that the server works while this bundle is checked.
            let early = poll_fn(|cx| Poll::Ready(if is_last { Poll::Pending } else { next.as_mut().poll(cx) })).await;
            if let Err(fault) = audit.take(&bundle) {
                return Err(self.pinpoint(fault, &bundle, size).await.into());
            }
            progress(from, size);
            bundle = match early {
                _ if is_last => return Ok(()),
                Poll::Ready(next) => next?,
                Poll::Pending => next.await?,
            };
        }
    }

    pub(crate) async fn range(&self, pairs: Vec<(&str, String)>) -> Result<Bundle, CheckError> {
        self.bundle("/range", pairs, None).await
    }

    /// A run fails as a whole. The public tile, which needs no trust for this, tells which of its entries differs first.
    async fn pinpoint(&self, fault: Fault, bundle: &Bundle, size: u64) -> Fault {
        let find = async {
            let run = bundle.runs.iter().find(|run| fault.claim == Claim::Logged && Some(run.start) == fault.entry)?;
            let tile = Tile::in_tree(Some(0), run.start / tiles::WIDTH, size)?;
            let public = tiles::hashes(&TileHost::of_server(&self.transport).tile(tile).await.ok()?)?;
            let public = public.into_iter().skip((run.start % tiles::WIDTH) as usize);
            Some(run.start + leaf_hashes(run).iter().zip(public).position(|(own, public)| *own != public)? as u64)
        };
        find.await.map_or(fault.clone(), |entry| {
            Claim::Logged.fails(entry, "what was sent is not what the checkpoint covers")
        })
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
