//! The loop under every importer: items go in by the batch, and a wrong one is named by its place.

use std::collections::VecDeque;

use lineage_ledger::error::{Error, Result, bad_request};
use lineage_ledger::{Appended, Batch, Deferred, Ledger, Tried, json_bytes};
use lineage_proof::record::Status;
use lineage_proof::value::number;

/// The most that is read ahead, and so the most that one commit holds. Each row changes a page, and the larger the
/// store, the more rows it takes for them to share pages. So it is a part of the log's size, within these bounds.
const MIN_BATCH: u64 = 2_000;
const MAX_BATCH: u64 = 24_000;
const PARTS_OF_LOG: u64 = 16;
/// For each [`MIN_BATCH`] items, and at most three times this.
const BATCH_BYTES: usize = 4 << 20;

/// What an import takes one at a time.
pub trait Importable {
    /// About how many bytes reading it ahead takes.
    fn bytes(&self) -> usize;
}

impl Importable for serde_json::Value {
    fn bytes(&self) -> usize {
        json_bytes(self)
    }
}

/// With its place in the source.
type Numbered<T> = (usize, Result<T>);

/// Why a commit holds no more items.
enum Stop {
    /// They have run out, or another writer is waiting.
    Pause,
    Wrong(Error),
    /// The item with this number takes too long to be decided under the lock.
    Long(usize, Box<Deferred>),
}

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
    /// Of the items read, how many have a number that is rounded to fit its declared type.
    #[serde(skip_serializing_if = "is_zero")]
    pub rounded: u64,
    /// Of the items read, how many have a number whose decimal mark was guessed.
    #[serde(skip_serializing_if = "is_zero")]
    pub guessed: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// Whether reading this as a number drops digits, as with a double that has more than 28 places.
pub fn is_rounded(json: &serde_json::Value) -> bool {
    let digits = json.as_number().map(serde_json::Number::as_str).or(json.as_str());
    digits.is_some_and(|digits| number::parse(digits).is_err() && number::parse_sent(digits).is_ok())
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} taken ({} of them rejections), {} already logged", self.taken, self.rejected, self.skipped)?;
        if self.left_out > 0 {
            write!(out, ", {} left out", self.left_out)?;
        }
        write!(out, ", {} refused", self.refused)?;
        if self.rounded > 0 {
            write!(out, "; in {}, a number is rounded to 28 places", self.rounded)?;
        }
        if self.guessed > 0 {
            let risk = "a number may be a thousand times too small: see the note on --decimal";
            write!(out, ". WARNING: in {} of the rows, {risk}", self.guessed)?;
        }
        Ok(())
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
    pub fn run<T: Importable>(
        &self,
        items: impl Iterator<Item = Numbered<T>>,
        tally: &mut Tally,
        mut take: impl FnMut(&mut Batch, T) -> Result<Appended>,
    ) -> Result<()> {
        let mut items = items.fuse();
        let mut ahead = VecDeque::new();
        let mut log_size = 0;
        loop {
            if ahead.is_empty() {
                // Before the lock is taken, since the source may be a slow pipe.
                ahead = read_ahead(&mut items, (log_size / PARTS_OF_LOG).clamp(MIN_BATCH, MAX_BATCH));
            }
            if ahead.is_empty() {
                return Ok(());
            }
            let mut counted = *tally;
            let stop = self.write(|batch| {
                // A dry run never gives way, so its batches stay small.
                log_size = if self.dry_run { 0 } else { batch.size() };
                if ahead.len() as u64 > MIN_BATCH {
                    batch.db.prepare_for_bulk()?;
                }
                self.fill(batch, &mut ahead, &mut counted, &mut take)
            })?;
            *tally = counted;
            match stop {
                Stop::Pause => {}
                Stop::Wrong(error) => return Err(error),
                Stop::Long(number, deferred) => {
                    self.count(tally, number, self.ledger.finish(*deferred))?.map_or(Ok(()), Err)?;
                }
            }
        }
    }

    /// Takes items into one commit.
    fn fill<T>(
        &self,
        batch: &mut Batch,
        ahead: &mut VecDeque<Numbered<T>>,
        tally: &mut Tally,
        take: &mut impl FnMut(&mut Batch, T) -> Result<Appended>,
    ) -> Result<Stop> {
        while let Some((number, item)) = ahead.pop_front() {
            // A dry run keeps nothing from one commit to the next, so it neither puts off nor gives way.
            let taken = match item {
                Ok(item) if !self.dry_run => match batch.try_briefly(|batch| take(batch, item)) {
                    Ok(Tried::PutOff(deferred)) => return Ok(Stop::Long(number, deferred)),
                    Ok(Tried::Done(appended)) => Ok(appended),
                    Err(error) => Err(error),
                },
                item => item.and_then(|item| take(batch, item)),
            };
            if let Some(error) = self.count(tally, number, taken)? {
                return Ok(Stop::Wrong(error));
            }
            if !self.dry_run && batch.should_give_way() {
                break;
            }
        }
        Ok(Stop::Pause)
    }

    /// Gives the refusal that ends the import, if this is one. Any other failure is an error.
    fn count(&self, tally: &mut Tally, number: usize, taken: Result<Appended>) -> Result<Option<Error>> {
        match taken {
            Ok(Appended { repeated: true, .. }) => tally.skipped += 1,
            Ok(Appended { record, .. }) => {
                tally.taken += 1;
                tally.rejected += u64::from(record.envelope.status == Some(Status::Rejected));
            }
            Err(error) if error.is_refusal() => {
                tally.refused += 1;
                let error = error.at(format!("{} {number}", self.unit));
                let Some(tell) = self.carry_on else { return Ok(Some(error)) };
                tell(error);
            }
            Err(error) => return Err(error),
        }
        Ok(None)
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

fn read_ahead<T: Importable>(items: &mut impl Iterator<Item = Numbered<T>>, most: u64) -> VecDeque<Numbered<T>> {
    let mut ahead = VecDeque::new();
    let mut bytes = 0;
    for (number, item) in items {
        bytes += item.as_ref().map_or(0, T::bytes);
        ahead.push_back((number, item));
        if ahead.len() as u64 == most || bytes >= BATCH_BYTES * (most / MIN_BATCH).min(3) as usize {
            break;
        }
    }
    ahead
}
