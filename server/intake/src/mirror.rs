//! Copies a World daemon's log, entry for entry.

use lineage_audit::Transport;
use lineage_audit::walk::{Step, WalkSource, next_commit};
use lineage_ledger::error::{Class, Result, bad_request};
use lineage_ledger::store::Posting;
use lineage_ledger::{Ledger, MIRROR};
use lineage_proof::log::Kind;
use pollster::block_on;

const PAGE: u64 = 500;

pub struct Mirror<T> {
    ledger: Ledger,
    source: WalkSource<T>,
    /// Where the next look at the past starts.
    rechecked: u64,
}

impl<T: Transport> Mirror<T> {
    /// Marks an empty log as a mirror, after which it takes no other entries.
    pub fn open(ledger: Ledger, transport: T) -> Result<Self> {
        ledger.write_alone(|batch| match batch.db.meta(MIRROR)? {
            None if batch.size() > 0 => {
                Err(Class::Startup.because("this folder holds a log that is not a mirror; name an empty one"))
            }
            _ => batch.db.set_meta(MIRROR, "1"),
        })?;
        Ok(Self { ledger, source: WalkSource::new(transport), rechecked: 0 })
    }

    pub fn size(&self) -> Result<u64> {
        self.ledger.read(|snapshot| Ok(snapshot.checkpoint.size))
    }

    /// Checks that the source still serves these copied entries as they were.
    fn compare(&self, from: u64, limit: u64) -> Result<()> {
        let copied = self.ledger.read(|snapshot| snapshot.shapes(from, limit))?;
        let served = block_on(self.source.entries(from, limit))?;
        let differs = copied.iter().enumerate().find(|(position, (entry, _))| served.get(*position) != Some(entry));
        differs.map_or(Ok(()), |(position, (entry, _))| {
            let (index, fate) =
                (entry.header.entry_index, if position < served.len() { "has changed" } else { "is gone" });
            Err(Class::Integrity
                .because(format!("the source has rewritten its past: entry {index} {fate} since it was copied")))
        })
    }

    pub fn compare_all(&self) -> Result<()> {
        (0..self.size()?).step_by(PAGE as usize).try_for_each(|from| self.compare(from, PAGE))
    }

    /// Compares one more page of the past. A hash that its writer chose binds nothing, so the last entry vouches for no other.
    pub fn compare_some(&mut self) -> Result<()> {
        self.compare(self.rechecked, PAGE)?;
        let size = self.size()?;
        self.rechecked = Some(self.rechecked + PAGE).filter(|next| *next < size).unwrap_or(0);
        Ok(())
    }

    /// Copies what is new. Each entry is stored whole or not at all, so a stop loses nothing.
    /// Gives false if the source's head lies beyond the entries that it lists, as after a skipped index.
    pub fn catch_up(&self) -> Result<bool> {
        let head = block_on(self.source.head())?;
        let held = |hash| self.ledger.read(|snapshot| Ok(snapshot.db.object(hash)?.is_some()));
        loop {
            let size = self.size()?;
            let entries = block_on(self.source.entries(size, PAGE))?;
            self.compare(size.saturating_sub(1), 1)?;
            if entries.is_empty() {
                let Some(head) = head else { return Ok(true) };
                return self
                    .ledger
                    .read(|snapshot| Ok(snapshot.first_with(Posting::EntryHash(head.log_head))?.is_some()));
            }
            for entry in entries {
                let place = format!("the source's entry {}", entry.header.entry_index);
                let previous = self.ledger.read(|snapshot| snapshot.head(snapshot.checkpoint.size))?;
                let commit = block_on(next_commit(&self.source, entry, Step { previous, head: head.as_ref() }, held));
                let stored =
                    commit.and_then(|commit| self.ledger.write_alone(|batch| batch.commit(&commit, Kind::Mirrored)));
                stored
                    .map_err(|error| error.at(place))?
                    .map_err(|_| bad_request("another mirror is writing to this folder"))?;
            }
        }
    }
}
