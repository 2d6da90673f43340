//! The loop under every importer: items go in by the batch, and a wrong one is named by its place.

use lineage_ledger::error::{Error, Result, bad_request};
use lineage_ledger::{Appended, Batch, Ledger};
use lineage_proof::record::Status;

/// Other writers wait for at most one batch.
const BATCH: usize = 2_000;

#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub taken: u64,
    /// Of those taken, how many the rules or the source refused.
    pub rejected: u64,
    /// Logged by an earlier run.
    pub skipped: u64,
    /// By a filter.
    pub left_out: u64,
    /// Wrong, and so not logged.
    pub refused: u64,
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} taken ({} of them rejections), {} already logged", self.taken, self.rejected, self.skipped)?;
        if self.left_out > 0 {
            write!(out, ", {} left out", self.left_out)?;
        }
        write!(out, ", {} refused", self.refused)
    }
}

pub struct Import<'a> {
    pub ledger: &'a Ledger,
    /// What the items' numbers count.
    pub unit: &'static str,
    /// Each batch is undone.
    pub dry_run: bool,
    /// Told of each wrong item. Without it, the import stops at the first.
    pub carry_on: Option<&'a dyn Fn(Error)>,
}

impl<'a> Import<'a> {
    pub fn new(ledger: &'a Ledger) -> Self {
        Self { ledger, unit: "line", dry_run: false, carry_on: None }
    }

    /// Takes numbered items in order. Those before an error stay logged, and are counted in `tally`.
    pub fn run<T>(
        &self,
        items: impl Iterator<Item = (usize, Result<T>)>,
        tally: &mut Tally,
        mut take: impl FnMut(&mut Batch, T) -> Result<Appended>,
    ) -> Result<()> {
        let mut items = items.peekable();
        while items.peek().is_some() {
            // Read before the lock is taken, since the source may be a slow pipe.
            let (chunk, mut counted): (Vec<_>, _) = (items.by_ref().take(BATCH).collect(), *tally);
            let wrong = self.write(|batch| {
                for (number, item) in chunk {
                    match item.and_then(|item| take(batch, item)) {
                        Ok(Appended { repeated: true, .. }) => counted.skipped += 1,
                        Ok(Appended { record, .. }) => {
                            counted.taken += 1;
                            counted.rejected += u64::from(record.envelope.status == Some(Status::Rejected));
                        }
                        Err(error) if error.is_refusal() => {
                            counted.refused += 1;
                            let error = error.at(format!("{} {number}", self.unit));
                            let Some(tell) = self.carry_on else { return Ok(Some(error)) };
                            tell(error);
                        }
                        Err(error) => return Err(error),
                    }
                }
                Ok(None)
            })?;
            *tally = counted;
            wrong.map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    fn write<T>(&self, work: impl FnOnce(&mut Batch) -> Result<T>) -> Result<T> {
        if !self.dry_run {
            return self.ledger.write_alone(work);
        }
        let mut answer = None;
        // The ledger stores nothing of a batch that fails.
        let undone = self.ledger.write_alone(|batch| {
            answer = Some(work(batch));
            Err(bad_request("this is a dry run"))
        });
        answer.unwrap_or(undone)
    }
}
