//! The following side of an audit or a back-test: takes a server's whole log through a sweep.

use std::pin::pin;

use futures_util::{StreamExt, stream};
use lineage_api::parameter::{FROM, INDEX, SINCE, SIZE};
use lineage_proof::record::bundle::{Bundle, Cover, Run};
use lineage_proof::verify::{Claim, Fault, Follower, Sweep, leaf_hashes};

use crate::full::{EXTENSIONS, index_of};
use crate::ranges::{Piece, Ranges, prove};
use crate::tiles::{self, Tile};
use crate::{CheckError, Client, TileHost, Transport};

impl<T: Transport> Client<T> {
    pub(crate) async fn range(&self, pairs: Vec<(&str, String)>) -> Result<Bundle, CheckError> {
        self.bundle("/range", pairs, None).await
    }

    /// Takes `first` and all after it, and goes on to newer checkpoints while an erasure is awaited.
    /// `progress` is told how many entries of how many are done.
    pub(crate) async fn sweep<F: Follower>(
        &mut self,
        sweep: &mut Sweep,
        follower: &mut F,
        first: Bundle,
        progress: &mut impl FnMut(u64, u64),
    ) -> Result<(), CheckError> {
        self.take_from(sweep, follower, first, progress).await?;
        for _ in 0..EXTENSIONS {
            if !sweep.awaits_erasure() || follower.has_stopped() {
                break;
            }
            let pairs = [FROM.is(sweep.taken()), SINCE.is(sweep.checkpoint().size)];
            let first = self.range(pairs.into_iter().chain(F::KNOWS_RULES.then(|| INDEX.is(1))).collect()).await?;
            sweep.advance(self.trust.admit(&first)?.0, index_of(&first, &self.trust)?);
            self.take_from(sweep, follower, first, progress).await?;
        }
        Ok(())
    }

    /// Takes `first`, and all after it up to the sweep's checkpoint.
    async fn take_from<F: Follower>(
        &self,
        sweep: &mut Sweep,
        follower: &mut F,
        first: Bundle,
        progress: &mut impl FnMut(u64, u64),
    ) -> Result<(), CheckError> {
        let checkpoint = sweep.checkpoint().clone();
        let size = checkpoint.size;
        let index = first.cover.index.as_ref().map(|_| INDEX.is(1));
        let path = self.path("/range", [SIZE.is(size)].into_iter().chain(index).collect());
        let rest = Ranges { path, from: sweep.taken(), size }.after(&first);
        let end = rest.is_none().then_some(Ok(Piece::End));
        let rest = rest.map(|rest| self.transport.proved(rest, checkpoint.clone()));
        let first = Piece::of_bundle(prove(first, checkpoint));
        let mut pieces = pin!(first.chain(stream::iter(rest).flatten()).chain(stream::iter(end)));

        let stopped = || CheckError::Unusable("the proving of the records stopped before their end".into());
        let mut cover = Cover::default();
        while !follower.has_stopped() {
            match pieces.next().await.ok_or_else(stopped)?? {
                Piece::Cover(next) => {
                    cover = *next;
                    sweep.begin_bundle::<F>(&cover)?;
                }
                Piece::Run(run) => {
                    if let Err(fault) = sweep.take_run(&run, &cover, follower) {
                        return Err(self.pinpoint(fault, run.refused(), size).await.into());
                    }
                    // A page draws each report, so they are made once to a bundle.
                    if sweep.taken() >= cover.next.unwrap_or(size) {
                        progress(sweep.taken(), size);
                    }
                }
                Piece::End => break,
            }
        }
        Ok(())
    }

    /// A run fails as a whole. The public tile, which needs no trust for this, tells which of its entries differs first.
    async fn pinpoint(&self, fault: Fault, run: Option<&Run>, size: u64) -> Fault {
        let find = async {
            let run = run.filter(|run| fault.claim == Claim::Logged && Some(run.start) == fault.entry)?;
            let tile = Tile::in_tree(Some(0), run.start / tiles::WIDTH, size)?;
            let public = tiles::hashes(&TileHost::of_server(&self.transport).tile(tile).await.ok()?)?;
            let public = public.into_iter().skip((run.start % tiles::WIDTH) as usize);
            Some(run.start + leaf_hashes(run).iter().zip(public).position(|(own, public)| *own != public)? as u64)
        };
        find.await.map_or(fault.clone(), |entry| {
            Claim::Logged.fails(entry, "what was sent is not what the checkpoint covers")
        })
    }
}
