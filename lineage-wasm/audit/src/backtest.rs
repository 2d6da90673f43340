//! A back-test over a server's records, which go through the audit's own sweep.

use lineage_api::parameter::SINCE;
use lineage_proof::log::{Digest, Kind};
use lineage_proof::record::Record;
use lineage_proof::value::{Map, RowKey};
use lineage_proof::verify::{Fault, Follower, Sweep, Swept, Verified};
use lineage_rules::domain::Version;
use lineage_rules::whatif::{Backtest, Backtester, Next};

use super::{CheckError, Client, Transport};

/// Stands for a row's key, in a third of its space.
type RowHash = [u8; 16];

fn hash_of(RowKey { entity, id }: &RowKey) -> RowHash {
    let hash = Digest::of_all(&[&(entity.len() as u64).to_be_bytes(), entity.as_bytes(), id.as_bytes()]);
    hash.0.first_chunk().copied().unwrap_or_default()
}

/// One pass of a back-test over the log.
struct Pass<'a> {
    test: &'a mut Backtester,
    /// The newest record of each row, as logged. The test's own state is of another world.
    newest: Map<RowHash, u64>,
    next: Next,
}

impl Follower for Pass<'_> {
    const KNOWS_RULES: bool = false;

    fn last_of(&self, row: &RowKey) -> Option<u64> {
        self.newest.get(&hash_of(row)).copied()
    }

    fn rules(&self) -> u64 {
        0
    }

    fn follow(&mut self, record: &Verified<Record>) -> Result<bool, Fault> {
        self.newest.extend(record.links().map(|link| (hash_of(&link.row), record.index)));
        if self.has_stopped() {
            return Ok(true);
        }
        if record.kind() == Kind::Domain {
            return Ok(Version::of(record).map(|version| self.test.add_version(version)).is_ok());
        }
        self.next = self.test.take(record);
        Ok(true)
    }

    fn has_stopped(&self) -> bool {
        self.next == Next::StartAgain
    }
}

impl<T: Transport> Client<T> {
    /// Streams the log, as of the server's newest checkpoint, through `test`. Only an auditor is sent it.
    /// `progress` is told how many entries of how many are done.
    pub async fn backtest(
        &mut self,
        mut test: Backtester,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Backtest, CheckError> {
        loop {
            let since = self.trust.size().map(|size| SINCE.is(size));
            let first = self.range(since.into_iter().collect()).await?;
            let mut sweep = Sweep::new(self.domain.clone(), self.trust.admit(&first)?.0);
            let mut pass = Pass { test: &mut test, newest: Map::default(), next: Next::Continue };
            self.sweep(&mut sweep, &mut pass, first, &mut progress).await?;
            if pass.has_stopped() {
                continue;
            }
            return match sweep.finish()? {
                Swept::Unknown(entry) => Err(CheckError::unknown(entry)),
                Swept::Whole { .. } | Swept::Empty => Ok(test.finish()),
            };
        }
    }
}
