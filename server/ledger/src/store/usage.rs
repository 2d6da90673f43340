//! How much this process has asked of its stores. The counts are the same on every machine, where times are not.

use std::sync::atomic::{AtomicU64, Ordering};

use super::sql::{Cell, Cells, Transaction};

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub transactions: u64,
    pub statements: u64,
    /// Of a block of postings, only those that were asked for.
    pub bytes_read: u64,
    /// The whole blocks.
    pub index_bytes_read: u64,
}

pub(super) struct Counters {
    transactions: AtomicU64,
    statements: AtomicU64,
    bytes_read: AtomicU64,
    index_bytes_read: AtomicU64,
}

static READING: Counters = Counters::new();
static WRITING: Counters = Counters::new();

impl Usage {
    /// On snapshots.
    pub fn reading() -> Self {
        READING.usage()
    }

    /// Under the write lock.
    pub fn writing() -> Self {
        WRITING.usage()
    }
}

impl Counters {
    const fn new() -> Self {
        Self {
            transactions: AtomicU64::new(0),
            statements: AtomicU64::new(0),
            bytes_read: AtomicU64::new(0),
            index_bytes_read: AtomicU64::new(0),
        }
    }

    pub fn of(kind: Transaction) -> &'static Self {
        if kind == Transaction::Write { &WRITING } else { &READING }
    }

    pub fn count_transaction(&self) {
        self.transactions.fetch_add(1, Ordering::Relaxed);
    }

    /// With the rows that it gave.
    pub fn count_statement(&self, rows: &[Cells]) {
        self.statements.fetch_add(1, Ordering::Relaxed);
        self.bytes_read.fetch_add(size_of_rows(rows), Ordering::Relaxed);
    }

    pub fn count_blocks(&self, rows: &[Cells]) {
        self.statements.fetch_add(1, Ordering::Relaxed);
        self.index_bytes_read.fetch_add(size_of_rows(rows), Ordering::Relaxed);
    }

    pub fn count_postings(&self, found: usize) {
        self.bytes_read.fetch_add((found * size_of::<u64>()) as u64, Ordering::Relaxed);
    }

    fn usage(&self) -> Usage {
        Usage {
            transactions: self.transactions.load(Ordering::Relaxed),
            statements: self.statements.load(Ordering::Relaxed),
            bytes_read: self.bytes_read.load(Ordering::Relaxed),
            index_bytes_read: self.index_bytes_read.load(Ordering::Relaxed),
        }
    }
}

fn size_of_rows(rows: &[Cells]) -> u64 {
    rows.iter().flat_map(|row| &row.0).map(Cell::size).sum::<usize>() as u64
}
