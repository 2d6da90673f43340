//! A sweep that goes on another day. What it saves is trusted when it is read back, so only a monitor's own files may
//! be given to it.

use super::Sweep;
use crate::heads::{DomainHead, Revision};
use crate::log::merkle::Frontier;
use crate::log::{Checkpoint, Digest};
use crate::record::Record;
use crate::record::bundle::{digests, put_digests};
use crate::record::bytes::{Cursor, Malformed, put_bytes, put_number, put_value};
use crate::value::{RowKey, Value};
use crate::verify::{Erasures, IndexCheckpoint, Verified};

/// The first byte of a saved item's key.
const PLACE: u8 = 0;
const ERASURES: u8 = 1;
const CELLS: u8 = 2;

/// A key and its value.
type Item = (Vec<u8>, Vec<u8>);

fn put_frontier(out: &mut Vec<u8>, frontier: &Frontier) {
    put_number(out, frontier.size());
    put_digests(out, frontier.peaks());
}

fn frontier(cursor: &mut Cursor) -> Result<Frontier, Malformed> {
    Ok(Frontier::resume(cursor.number()?, digests(cursor)?))
}

impl Sweep {
    /// Goes on to a later checkpoint, which the caller has proved to extend the last.
    pub fn advance(&mut self, checkpoint: Verified<Checkpoint>, index: Option<IndexCheckpoint>) {
        self.checkpoint = checkpoint;
        if let Some(revisions) = &mut self.revisions {
            revisions.index = index;
        }
    }

    /// Before the next report.
    pub fn forget_clock_resets(&mut self) {
        self.timeline.resets.clear();
    }

    /// Whether a part was closed as erased whose erasure has not come yet.
    pub fn awaits_erasure(&self) -> bool {
        self.erasures.check_named().is_err()
    }

    /// Takes a row's whole lineage so far again, once an erasure has taken some of its values.
    pub fn relearn(&mut self, row: &RowKey, lineage: &[Verified<Record>]) {
        self.erasures.relearn(row, lineage);
    }

    /// Keys and values for all that has changed since this was last called. The sweep must have ended whole.
    pub fn save(&mut self) -> Result<Vec<Item>, Malformed> {
        let revisions = self.revisions.get_or_insert_default();
        let mut place = Vec::new();
        put_number(&mut place, self.taken);
        place.extend(self.previous.unwrap_or_default().0);
        put_number(&mut place, self.records);
        put_value(&mut place, &self.timeline.reached.map_or(Value::Null, Value::Time));
        put_frontier(&mut place, &revisions.main);
        put_frontier(&mut place, &revisions.checked);
        put_bytes(&mut place, revisions.last.map(|last| last.to_bytes()).unwrap_or_default());
        revisions.cells.head()?.put(&mut place);
        let mut items = vec![(vec![PLACE], place)];
        items.extend(self.erasures.unsaved().map(|bytes| (vec![ERASURES], bytes)));
        for ((level, number), bytes) in revisions.cells.unsaved() {
            items.push(([&[CELLS, level as u8][..], &number.to_be_bytes()].concat(), bytes));
        }
        Ok(items)
    }

    /// Takes the saved items, in the order of their keys.
    pub fn restore(&mut self, key: &[u8], value: &[u8]) -> Result<(), Malformed> {
        let revisions = self.revisions.get_or_insert_default();
        let (mut key, mut cursor) = (Cursor(key), Cursor(value));
        match key.byte()? {
            PLACE => {
                self.taken = cursor.number()?;
                self.previous = Some(Digest(cursor.array()?));
                self.records = cursor.number()?;
                self.timeline.reached = if let Value::Time(time) = cursor.value()? { Some(time) } else { None };
                revisions.main = frontier(&mut cursor)?;
                revisions.checked = frontier(&mut cursor)?;
                revisions.last = Revision::from_bytes(cursor.bytes()?).ok().flatten();
                revisions.cells.restore_head(DomainHead::read(&mut cursor)?);
            }
            ERASURES => self.erasures = Erasures::restore(&mut cursor)?,
            CELLS => revisions.cells.restore_page((key.byte()?.into(), u64::from_be_bytes(key.array()?)), value)?,
            _ => return Err(Malformed("an item is of an unknown kind")),
        }
        Ok(())
    }
}
