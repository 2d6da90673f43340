//! A log's time goes back only across a clock reset.

use super::{Checked, Claim, Fault};
use crate::log::{Kind, Leaf};
use crate::record::bundle::Cover;
use crate::record::{ClockReset, Record};
use crate::value::Time;

#[derive(Default)]
pub(super) struct Timeline {
    pub reached: Option<Time>,
    pub resets: Vec<ClockReset>,
}

/// The record behind a proved leaf. The cover is only the server's word, until its bytes match that leaf.
fn carried(index: u64, leaf: &Leaf, cover: &Cover) -> Result<Option<ClockReset>, Fault> {
    let Some(carried) = cover.clock_resets.iter().find(|carried| carried.entry == index) else { return Ok(None) };
    let sealed = carried.sealed().filter(|sealed| sealed.digest() == leaf.record);
    let sealed =
        sealed.ok_or_else(|| Claim::Intact.fails(index, "the clock reset that was sent is not the one logged"))?;
    let draft = sealed.open().map_err(|error| Claim::Intact.fails(index, error.to_string()))?;
    Ok(ClockReset::of(index, &draft))
}

impl Timeline {
    /// Takes any proved entry. Of other domains' records the time is not known.
    pub fn take(&mut self, entry: &Checked, cover: &Cover) -> Result<(), Fault> {
        match entry {
            Checked::Leaf(index, leaf) if leaf.known_kind() == Some(Kind::Clock) => {
                self.reset(*index, carried(*index, leaf, cover)?)
            }
            Checked::Record(record) if record.kind() == Kind::Clock => {
                self.reset(record.index, ClockReset::of(record.index, record))
            }
            Checked::Record(record) => self.advance(record),
            Checked::Leaf(..) | Checked::Unknown(_) => Ok(()),
        }
    }

    fn advance(&mut self, record: &Record) -> Result<(), Fault> {
        let logged = record.envelope.logged;
        match self.reached.replace(logged).filter(|reached| logged < *reached) {
            Some(reached) => Err(Claim::NoGaps.fails(
                record.index,
                format!("the log's time goes back from {reached} to {logged}, and no clock reset is logged"),
            )),
            None => Ok(()),
        }
    }

    fn reset(&mut self, index: u64, reset: Option<ClockReset>) -> Result<(), Fault> {
        let reset = reset.ok_or_else(|| Claim::Complete.fails(index, "it resets the clock, but was not sent whole"))?;
        if let Some(reached) = self.reached.replace(reset.to).filter(|reached| reset.from < *reached) {
            let reason = format!("it resets the clock from {}, but the log's time had reached {reached}", reset.from);
            return Err(Claim::NoGaps.fails(index, reason));
        }
        self.resets.push(reset);
        Ok(())
    }
}
