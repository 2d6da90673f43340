//! The loop under every importer: items go in by the batch, and a wrong one is named by its line.

use std::io::{BufRead, Read};

use lineage_core::record::Status;

use crate::error::{Result, bad_request};
use crate::ledger::{Appended, Batch, Ledger};

/// Other writers wait for at most one batch.
const BATCH: usize = 2_000;
const MAX_LINE: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Tally {
    pub taken: u64,
    /// Of those taken, how many the rules or the source refused.
    pub rejected: u64,
    /// Logged by an earlier run.
    pub skipped: u64,
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} taken ({} of them rejections), {} already logged", self.taken, self.rejected, self.skipped)
    }
}

/// Takes numbered items in order, and stops at the first wrong one. Those before it stay logged and are counted in `tally`.
pub fn import<T>(
    ledger: &Ledger,
    items: impl Iterator<Item = (usize, Result<T>)>,
    tally: &mut Tally,
    mut take: impl FnMut(&mut Batch, T) -> Result<Appended>,
) -> Result<()> {
    let mut items = items.peekable();
    while items.peek().is_some() {
        // Read before the lock is taken, since the source may be a slow pipe.
        let (chunk, mut counted): (Vec<_>, _) = (items.by_ref().take(BATCH).collect(), *tally);
        let wrong = ledger.write_alone(|batch| {
            for (line, item) in chunk {
                match item.and_then(|item| take(batch, item)) {
                    Ok(Appended { repeated: true, .. }) => counted.skipped += 1,
                    Ok(Appended { record, .. }) => {
                        counted.taken += 1;
                        counted.rejected += u64::from(record.envelope.status == Some(Status::Rejected));
                    }
                    Err(error) if error.is_refusal() => return Ok(Some(error.at(format!("line {line}")))),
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

/// The lines that are not blank, each with its number. Nothing follows an error.
pub fn json_lines(mut source: impl BufRead) -> impl Iterator<Item = (usize, Result<Vec<u8>>)> {
    let mut has_failed = false;
    let lines = (1..).map_while(move |number| {
        let mut line = Vec::new();
        let read = match source.by_ref().take(MAX_LINE + 1).read_until(b'\n', &mut line) {
            _ if has_failed => return None,
            Ok(0) => return None,
            Ok(length) if length as u64 > MAX_LINE => {
                Err(bad_request(format!("the line is over the limit of {MAX_LINE} bytes")))
            }
            Ok(_) => str::from_utf8(&line).map_err(|_| bad_request("the line is not UTF-8; save the file as UTF-8")),
            Err(error) => Err(bad_request(error)),
        };
        has_failed = read.is_err();
        Some((number, read.map(|text| text.trim_start_matches('\u{feff}').trim().as_bytes().to_vec())))
    });
    lines.filter(|(_, line)| !line.as_ref().is_ok_and(Vec::is_empty))
}
