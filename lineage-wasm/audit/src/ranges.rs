//! The proving side of an audit: fetches a domain's bundles in order, and proves their runs.
//!
//! It needs none of the audit's state, so [`Transport::proved`] may run it ahead, on another core.

use std::iter::once;
use std::task::{Context, Poll, Waker};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use lineage_api::parameter::FROM;
use lineage_proof::log::Checkpoint;
use lineage_proof::record::bundle::{Bundle, Cover};
use lineage_proof::verify::{ProvedRun, Verified};
use serde::{Deserialize, Serialize};

use super::{CheckError, Transport};

/// The entries that an audit has yet to fetch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ranges {
    /// Of the `range` route, with all its query but `from`.
    pub(crate) path: String,
    pub(crate) from: u64,
    pub(crate) size: u64,
}

/// What the proving side hands over, in order.
pub enum Piece {
    /// The runs of its bundle follow.
    Cover(Box<Cover>),
    Run(ProvedRun),
    /// The server has no more to send. Without it, it is the proving side that stopped, and the log is not at fault.
    End,
}

/// Polls it once now, which sends a request, so that the server works while the last bundle is checked.
fn started<F: Future>(future: F) -> impl Future<Output = F::Output> {
    let mut future = Box::pin(future);
    let early = future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    async move {
        match early {
            Poll::Ready(output) => output,
            Poll::Pending => future.await,
        }
    }
}

impl Ranges {
    /// Those that are left once `bundle` has come.
    pub(crate) fn after(self, bundle: &Bundle) -> Option<Self> {
        let from = self.from + bundle.runs.iter().map(|run| run.items.len() as u64).sum::<u64>();
        (from < self.size && !bundle.runs.is_empty()).then_some(Self { from, ..self })
    }

    async fn fetch<T: Transport + ?Sized>(self, transport: &T) -> (Result<Vec<u8>, CheckError>, Self) {
        let path = self.path.replacen('?', &format!("?{}={}&", FROM.name, self.from), 1);
        (transport.get(&path).await, self)
    }

    /// Ends at the first error.
    pub fn bundles<T: Transport + ?Sized>(self, transport: &T) -> impl Stream<Item = Result<Bundle, CheckError>> {
        let ask = move |ranges: Self| started(ranges.fetch(transport));
        stream::unfold(Some(ask(self)), move |asked| async move {
            let (reply, ranges) = asked?.await;
            let bundle = reply.and_then(|bytes| Bundle::from_bytes(&bytes).map_err(CheckError::from));
            let next = bundle.as_ref().ok().and_then(|bundle| ranges.after(bundle)).map(ask);
            Some((bundle, next))
        })
    }

    /// Proves each run when it is asked for, on the caller's thread.
    pub fn proved<T: Transport + ?Sized>(
        self,
        transport: &T,
        checkpoint: Verified<Checkpoint>,
    ) -> impl Stream<Item = Result<Piece, CheckError>> {
        Piece::of_all(self.bundles(transport).map_ok(move |bundle| prove(bundle, checkpoint.clone())))
    }
}

pub(crate) fn prove(bundle: Bundle, checkpoint: Verified<Checkpoint>) -> (Cover, impl Iterator<Item = ProvedRun>) {
    (bundle.cover, bundle.runs.into_iter().map(move |run| ProvedRun::new(&run, &checkpoint)))
}

impl Piece {
    pub(crate) fn of_bundle(
        (cover, runs): (Cover, impl Iterator<Item = ProvedRun>),
    ) -> impl Stream<Item = Result<Self, CheckError>> {
        stream::iter(once(Self::Cover(Box::new(cover))).chain(runs.map(Self::Run)).map(Ok))
    }

    /// `bundles` must give an error if it stops before the server has.
    pub fn of_all<R: Iterator<Item = ProvedRun>>(
        bundles: impl Stream<Item = Result<(Cover, R), CheckError>>,
    ) -> impl Stream<Item = Result<Self, CheckError>> {
        bundles.map_ok(Self::of_bundle).try_flatten().chain(stream::iter([Ok(Self::End)]))
    }
}
