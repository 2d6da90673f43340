//! How bytes reach a reader.

use futures_util::Stream;
use lineage_api::{ErrorDetail, ErrorReply};
pub use lineage_api::{escape, query};
use lineage_proof::log::Checkpoint;
use lineage_proof::value::{Time, read_json};
use lineage_proof::verify::{Claim, Verified};
use lineage_reader::CheckError;

use super::{Leaves, Piece, Ranges, TilePass};

pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
}

/// One server, and the reader's token for it.
pub trait Transport {
    /// A GET of `path`, or with a JSON `body` a POST. An error means that there was no answer.
    fn send(&self, path: &str, body: Option<String>) -> impl Future<Output = Result<Reply, String>>;

    /// The reader's own clock, by which a server's proof that nothing newer exists must be recent.
    fn now(&self) -> Option<Time> {
        None
    }

    /// The body of a successful reply.
    fn request(&self, path: &str, body: Option<String>) -> impl Future<Output = Result<Vec<u8>, CheckError>> {
        async { self.send(path, body).await.map_err(CheckError::Unreachable)?.success() }
    }

    fn get(&self, path: &str) -> impl Future<Output = Result<Vec<u8>, CheckError>> {
        self.request(path, None)
    }

    /// The rest of an audit's bundles, proved. A transport that has a second core does that there, ahead of the audit.
    fn proved(
        &self,
        ranges: Ranges,
        checkpoint: Verified<Checkpoint>,
    ) -> impl Stream<Item = Result<Piece, CheckError>> {
        ranges.proved(self, checkpoint)
    }

    /// What a pass over the public tiles finds. A transport that makes it elsewhere lets the records be checked meanwhile.
    fn passed_over(&self, pass: TilePass, progress: impl FnMut(u64)) -> impl Future<Output = Result<Leaves, CheckError>>
    where
        Self: Sized,
    {
        pass.run(self, progress)
    }
}

impl Reply {
    /// As [`Self::success`], for a route that answers a refused proposal with 409 and the decision.
    pub fn decision(self) -> Result<Vec<u8>, CheckError> {
        if self.status == 409 { Ok(self.body) } else { self.success() }
    }

    pub fn success(self) -> Result<Vec<u8>, CheckError> {
        if (200..300).contains(&self.status) {
            return Ok(self.body);
        }
        let (class, message) = match read_json(&self.body) {
            // That a record fails is the one thing that can be taken on the server's word.
            Some(ErrorReply { error: ErrorDetail { damage: Some(damage), .. } }) => {
                let reason = "the server reports that a record which it stores was changed after it was logged";
                return Err(Claim::Intact.fails(damage.entry, reason).into());
            }
            Some(ErrorReply { error }) => (error.class, error.message),
            None => (String::new(), "the answer is not from a Lineage server".into()),
        };
        Err(CheckError::Refused { status: self.status, class, message })
    }
}
