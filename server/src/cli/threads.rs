//! An audit on two cores: a second thread fetches and proves, while the first replays. A third reads the public tiles.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::mpsc::sync_channel;
use std::thread::{self, Scope};

use futures_util::{Stream, StreamExt, stream};
use lineage_audit::{CheckError, Leaves, Piece, Ranges, Reply, TilePass, Transport};
use lineage_proof::log::Checkpoint;
use lineage_proof::value::Time;
use lineage_proof::verify::Verified;
use tokio::sync::{oneshot, watch};

/// So many runs may wait: a bundle's worth, which lasts while the next is fetched.
const AHEAD: usize = 16;
/// The proving thread holds on to this many runs, which outlasts the replay's use of them. So it is the one to free
/// their records: it has the time to spare, and they go back to its own heap.
const HELD: usize = AHEAD + 8;

#[derive(Clone)]
pub struct Threaded<'scope, 'env, T> {
    scope: &'scope Scope<'scope, 'env>,
    transport: T,
}

/// Any thread that `work` started has ended when this returns.
pub fn with_two_threads<'env, T, A>(transport: T, work: impl for<'scope> FnOnce(Threaded<'scope, 'env, T>) -> A) -> A {
    thread::scope(|scope| work(Threaded { scope, transport }))
}

impl<'env, T: Transport + Clone + Send + 'env> Transport for Threaded<'_, 'env, T> {
    fn now(&self) -> Option<Time> {
        self.transport.now()
    }

    async fn send(&self, path: &str, body: Option<String>) -> Result<Reply, String> {
        self.transport.send(path, body).await
    }

    fn proved(
        &self,
        ranges: Ranges,
        checkpoint: Verified<Checkpoint>,
    ) -> impl Stream<Item = Result<Piece, CheckError>> {
        let (sender, receiver) = sync_channel(AHEAD);
        let transport = self.transport.clone();
        self.scope.spawn(move || {
            let mut pieces = pin!(ranges.proved(&transport, checkpoint));
            let mut held = VecDeque::new();
            while let Some(piece) = pollster::block_on(pieces.next()) {
                if let Ok(Piece::Run(run)) = &piece {
                    held.truncate(HELD - 1);
                    held.push_front(run.entries().to_vec());
                }
                // The audit has ended, at a fault.
                if sender.send(piece).is_err() {
                    break;
                }
            }
        });
        stream::iter(receiver)
    }

    async fn passed_over(&self, pass: TilePass, mut progress: impl FnMut(u64)) -> Result<Leaves, CheckError> {
        let ((report, mut reports), (finish, found)) = (watch::channel(0), oneshot::channel());
        let transport = self.transport.clone();
        self.scope
            .spawn(move || finish.send(pollster::block_on(pass.run(&transport, |done| _ = report.send(done)))).ok());
        while reports.changed().await.is_ok() {
            progress(*reports.borrow());
        }
        found.await.map_err(|_| CheckError::Unusable("the reading of the tree stopped before its end".into()))?
    }
}
