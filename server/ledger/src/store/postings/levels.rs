//! The stored postings: a log-structured merge tree (O'Neil and others, 1996).
//!
//! Keys are hashes, so in one sorted table each new posting would change a page of its own. Here a commit merges its
//! postings into a small level. A level that is over its size moves a slice of its keys into the next, which is 16 times
//! as large. So a commit changes a few neighbouring pages, and a lookup reads one block of each level.

use std::ops::RangeInclusive;

use super::Order;
use super::block::{Block, Posted};
use crate::error::Result;
use crate::store::Db;
use crate::store::sql::{Cell, Cells, Insert, Param};

const FIRST_LEVEL_BYTES: u64 = 8 << 10;
/// Each level is `1 << GROWTH` times the one before.
const GROWTH: u64 = 4;
/// No store reaches this level, and the sizes up to it fit in 64 bits.
const LAST_LEVEL: u64 = 12;
/// About what a posting takes.
const POSTING_BYTES: u64 = 6;
/// How many blocks are merged at a time, and how many a lookup reads ahead.
pub(super) const MERGED: usize = 32;
const READ_AHEAD: usize = 4;

const BLOCKS: Insert = Insert { table: "posting_blocks", key_columns: 3, conflict: "" };
const LEVELS: Insert = Insert {
    table: "posting_levels",
    key_columns: 1,
    conflict: "ON CONFLICT (level) DO UPDATE SET bytes = excluded.bytes, slice = excluded.slice",
};

#[derive(Clone, Copy, Default)]
pub(super) struct Level {
    pub number: u64,
    bytes: u64,
    /// Level `n` has 16ⁿ slices, which move down in turn.
    slice: u64,
}

fn capacity(level: u64) -> u64 {
    if level < LAST_LEVEL { FIRST_LEVEL_BYTES << (GROWTH * level) } else { u64::MAX }
}

impl Level {
    fn keys_of_slice(&self) -> RangeInclusive<i64> {
        let width = 1_u128 << (64 - GROWTH * self.number);
        let start = u128::from(self.slice) * width;
        let key = |offset: u128| i64::MIN.wrapping_add_unsigned(offset as u64);
        key(start)..=key(start + width - 1)
    }
}

/// The least posting after this one.
pub(super) fn after((key, entry): Posted) -> Posted {
    (key, entry.saturating_add(1))
}

impl Db {
    /// The first `limit` stored postings within `span`, of each level. They are in no order.
    pub(super) fn stored_postings(
        &self,
        span: &RangeInclusive<Posted>,
        order: Order,
        limit: usize,
    ) -> Result<Vec<Posted>> {
        let statement = "SELECT (SELECT block FROM posting_blocks WHERE level = posting_levels.level
            AND (key, entry) >= ($1, $2) ORDER BY key, entry LIMIT 1), level FROM posting_levels";
        let (key, entry) = *if order == Order::Oldest { span.start() } else { span.end() };
        let mut found = Vec::new();
        for Cells(mut cells) in self.sql.query_index(statement, &[key.into(), entry.into()])? {
            let Some(Cell::Int(level)) = cells.pop() else { continue };
            let bytes = if let Some(Cell::Bytes(bytes)) = cells.pop() { bytes } else { Vec::new() };
            let (level, nearest) = (level.unsigned_abs(), Block { last: (key, entry), bytes });
            found.extend(match order {
                Order::Oldest => self.forwards(level, &nearest, span, limit)?,
                Order::Newest => self.backwards(level, &nearest, span, limit)?,
            });
        }
        Ok(found)
    }

    /// `nearest` is the first block that reaches the start of `span`, or is empty.
    fn forwards(
        &self,
        level: u64,
        nearest: &Block,
        span: &RangeInclusive<Posted>,
        limit: usize,
    ) -> Result<Vec<Posted>> {
        let mut found = Vec::new();
        // Gives the block's last posting, if more are wanted.
        let mut take = |block: &Block| {
            let mut last = None;
            for posted in block.postings() {
                if posted > *span.end() || found.len() == limit {
                    return None;
                }
                found.extend((posted >= *span.start()).then_some(posted));
                last = Some(posted);
            }
            last
        };
        let mut reached = take(nearest);
        while let Some(last) = reached.take() {
            for block in self.blocks_from(level, after(last), i64::MAX, READ_AHEAD)? {
                reached = take(&block).map(|_| block.last);
                if reached.is_none() {
                    break;
                }
            }
        }
        Ok(found)
    }

    /// `nearest` is the first block that reaches the end of `span`, or is empty.
    fn backwards(
        &self,
        level: u64,
        nearest: &Block,
        span: &RangeInclusive<Posted>,
        limit: usize,
    ) -> Result<Vec<Posted>> {
        let statement = "SELECT key, entry, block FROM posting_blocks WHERE level = $1 AND (key, entry) < ($2, $3)
            ORDER BY key DESC, entry DESC LIMIT $4";
        let mut found = Vec::new();
        // Gives whether more are wanted.
        let mut take = |block: &Block| {
            let postings: Vec<_> = block.postings().collect();
            found.extend(postings.iter().rev().filter(|posted| span.contains(*posted)).copied());
            found.len() < limit && postings.first().is_none_or(|first| first > span.start())
        };
        let mut reached = take(nearest).then_some(*span.end());
        while let Some((key, entry)) = reached.take() {
            let params = [level.into(), key.into(), entry.into(), (READ_AHEAD as u64).into()];
            for row in self.sql.query_index(statement, &params)? {
                let block = Block::read(&row)?;
                reached = take(&block).then_some(block.last);
                if reached.is_none() {
                    break;
                }
            }
        }
        Ok(found)
    }

    /// Those whose last posting is not before `from`, and has a key up to `last_key`.
    /// It passes over a block whose entry no log can hold, so that a rebuild gets past such damage.
    pub(super) fn blocks_from(&self, level: u64, from: Posted, last_key: i64, limit: usize) -> Result<Vec<Block>> {
        let statement = "SELECT key, entry, block FROM posting_blocks
            WHERE level = $1 AND (key, entry) >= ($2, $3) AND key <= $4
                AND entry BETWEEN 0 AND 9223372036854775806
            ORDER BY key, entry LIMIT $5";
        let params = [level.into(), from.0.into(), from.1.into(), last_key.into(), (limit as u64).into()];
        self.sql.query_index(statement, &params)?.iter().map(Block::read).collect()
    }

    pub(super) fn levels(&self) -> Result<Vec<Level>> {
        let rows = self.sql.query_index("SELECT level, bytes, slice FROM posting_levels ORDER BY level", &[])?;
        let level = |row: &Cells| Ok(Level { number: row.index(0)?, bytes: row.index(1)?, slice: row.index(2)? });
        rows.iter().map(level).collect()
    }

    fn save_levels(&self, levels: &[Level]) -> Result<()> {
        let row = |level: &Level| vec![Param::from(level.number), level.bytes.into(), level.slice.into()];
        self.sql.insert(&LEVELS, &Vec::from_iter(levels.iter().map(row)))
    }

    /// `postings` must be in order. Many at once start in the first level that has room for them.
    pub(super) fn store_postings(&self, postings: &[Posted]) -> Result<()> {
        if postings.is_empty() {
            return Ok(());
        }
        let stored = self.levels()?;
        let level = |number| {
            let found = stored.iter().find(|level| level.number == number);
            found.copied().unwrap_or(Level { number, ..Level::default() })
        };
        let fits = |number: &u64| capacity(*number) >= postings.len() as u64 * POSTING_BYTES;
        let mut upper = level((0..LAST_LEVEL).find(fits).unwrap_or(LAST_LEVEL));
        self.merge(&mut upper, postings)?;
        let mut changed = Vec::new();
        while upper.bytes > capacity(upper.number) {
            let mut lower = level(upper.number + 1);
            while upper.bytes > capacity(upper.number) && self.move_slice(&mut upper, &mut lower)? {}
            changed.push(std::mem::replace(&mut upper, lower));
        }
        changed.push(upper);
        self.save_levels(&changed)
    }

    /// False if the slice was empty. The level then stays over its size until the next commit.
    fn move_slice(&self, upper: &mut Level, lower: &mut Level) -> Result<bool> {
        let keys = upper.keys_of_slice();
        let blocks = self.blocks_from(upper.number, (*keys.start(), 0), *keys.end(), MERGED)?;
        if blocks.len() < MERGED {
            upper.slice = (upper.slice + 1) % (1 << (GROWTH * upper.number));
        }
        self.replace_blocks(upper, &blocks, &[])?;
        let mut postings: Vec<Posted> = blocks.iter().flat_map(Block::postings).collect();
        // Only damaged blocks are out of order.
        postings.sort();
        self.merge(lower, &postings).map(|()| !blocks.is_empty())
    }

    /// A long run of blocks that gains nothing, such as the past of one key, is passed over.
    fn merge(&self, level: &mut Level, mut incoming: &[Posted]) -> Result<()> {
        while let Some(first) = incoming.first() {
            let mut blocks = self.blocks_from(level.number, *first, i64::MAX, MERGED)?;
            let is_within = |posted: &Posted| blocks.get(MERGED - 1).is_none_or(|block| *posted <= block.last);
            let (taken, rest) = incoming.split_at(incoming.partition_point(is_within).max(1));
            blocks.truncate(blocks.partition_point(|block| Some(&block.last) < taken.last()) + 1);
            let mut merged: Vec<Posted> = blocks.iter().flat_map(Block::postings).collect();
            merged.extend_from_slice(taken);
            // This sort finds the two runs, and merges them in one pass.
            merged.sort();
            merged.dedup();
            self.replace_blocks(level, &blocks, &merged)?;
            incoming = rest;
        }
        Ok(())
    }

    /// `old` are neighbours.
    fn replace_blocks(&self, level: &mut Level, old: &[Block], postings: &[Posted]) -> Result<()> {
        if let Some((first, last)) = old.first().zip(old.last()) {
            let statement =
                "DELETE FROM posting_blocks WHERE level = $1 AND (key, entry) >= ($2, $3) AND (key, entry) <= ($4, $5)";
            let (from, to) = (first.last, last.last);
            self.sql.run(statement, &[level.number.into(), from.0.into(), from.1.into(), to.0.into(), to.1.into()])?;
        }
        let new = Block::pack(postings);
        let size = |blocks: &[Block]| blocks.iter().map(|block| block.bytes.len() as u64).sum::<u64>();
        level.bytes = level.bytes.saturating_sub(size(old)) + size(&new);
        let mut rows = Vec::new();
        for Block { last: (key, entry), bytes } in &new {
            rows.push(vec![Param::from(level.number), (*key).into(), (*entry).into(), bytes[..].into()]);
        }
        self.sql.insert(&BLOCKS, &rows)
    }

    /// Writes each block that held one of them anew, so that nothing of its key stays. `postings` must be in order.
    pub(super) fn remove_postings(&self, postings: &[Posted]) -> Result<()> {
        if postings.is_empty() {
            return Ok(());
        }
        let mut levels = self.levels()?;
        for level in &mut levels {
            let mut going = postings;
            while let Some(first) = going.first() {
                let Some(block) = self.blocks_from(level.number, *first, i64::MAX, 1)?.pop() else { break };
                let (within, rest) = going.split_at(going.partition_point(|posted| *posted <= block.last).max(1));
                let (gone, kept): (Vec<_>, Vec<_>) =
                    block.postings().partition(|posted| within.binary_search(posted).is_ok());
                if !gone.is_empty() {
                    self.replace_blocks(level, &[block], &kept)?;
                }
                going = rest;
            }
        }
        self.save_levels(&levels)
    }
}
