//! The erasures that nobody is there to ask for: those that had to wait, and those of `retention.erase`.

use lineage_proof::log::{Digest, Kind, Leaf};
use lineage_proof::value::{Day, Map, Name};

use super::{Book, Ledger};
use crate::error::Result;

/// Remembers what was tried, so that it can be asked often and works only when something has changed.
#[derive(Default)]
pub struct RetentionKeeper {
    /// The day and the log's size at the last round.
    last: Option<(Day, u64)>,
    /// By domain, the version that was in force then.
    rules: Map<Name, Digest>,
    /// By entry, the last day on which a waiting erasure can take nothing.
    idle: Map<u64, Day>,
}

/// What is to be done in one domain.
struct Due {
    domain: Name,
    rules: Digest,
    expires: bool,
    postponed: Vec<u64>,
}

impl RetentionKeeper {
    /// Does what is due: everything on its first call and on each new day in UTC, and otherwise what a review, a release
    /// or new rules may have freed. A domain that fails keeps no other waiting.
    pub fn run(&mut self, ledger: &Ledger) -> Result<()> {
        let (today, size, due) = ledger.read(|snapshot| {
            let today = snapshot.log_time()?.day();
            let books = snapshot.domains().map(|versions| snapshot.book(&versions.newest().name));
            let due = books.map(|book| self.due(&book?, today)).collect::<Result<Vec<_>>>()?;
            Ok((today, snapshot.checkpoint.size, due))
        })?;
        let results: Vec<_> = due.into_iter().map(|due| self.carry_out(ledger, due, today)).collect();
        results.into_iter().collect::<Result<()>>()?;
        self.last = Some((today, size));
        Ok(())
    }

    fn due(&self, book: &Book, today: Day) -> Result<Due> {
        let (rules, size) = (book.domain().digest, book.snapshot.checkpoint.size);
        let has_new_rules = self.rules.get(&book.name) != Some(&rules);
        let since = self.last.filter(|(day, _)| *day == today && !has_new_rules).map(|(_, size)| size);
        let may_free = |leaf: &Leaf| matches!(leaf.known_kind(), Some(Kind::Review | Kind::Retention));
        let is_worth_trying = match since {
            None => true,
            Some(since) if since >= size || book.postponed_after(0, 1)?.is_empty() => false,
            Some(since) => book.has_leaf(since..size, may_free)?,
        };
        let mut postponed = if is_worth_trying { book.postponed_after(0, usize::MAX)? } else { Vec::new() };
        postponed.retain(|entry| has_new_rules || self.idle.get(entry).is_none_or(|last| *last < today));
        let expires = since.is_none() && book.domain().retentions().any(|terms| terms.erase.is_some());
        Ok(Due { domain: book.name.clone(), rules, expires, postponed })
    }

    fn carry_out(&mut self, ledger: &Ledger, due: Due, today: Day) -> Result<()> {
        let Due { domain, rules, expires, postponed } = due;
        let mut values = 0;
        for entry in postponed {
            let erased = ledger.resume_erasure(&domain, entry).map_err(|error| error.at(&domain))?;
            values += erased.erasure.part_count();
            self.idle.remove(&entry);
            self.idle.extend(erased.waiting.idle_until().filter(|_| erased.record.is_none()).map(|last| (entry, last)));
        }
        if expires {
            values += ledger.erase_expired(&domain, today).map_err(|error| error.at(&domain))?;
        }
        if values > 0 {
            tracing::info!(%domain, values, "erased what had fallen due");
        }
        self.rules.insert(domain, rules);
        Ok(())
    }
}

impl Ledger {
    /// Goes on with each of the domain's waiting erasures. Gives how many values went.
    pub fn resume_erasures(&self, domain: &str) -> Result<usize> {
        let postponed = self.read(|snapshot| snapshot.book(domain)?.postponed_after(0, usize::MAX))?;
        postponed.into_iter().map(|entry| Ok(self.resume_erasure(domain, entry)?.erasure.part_count())).sum()
    }
}
