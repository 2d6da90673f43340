//! Evidence files: all that a reader may see in answer to one query.

use lineage_audit::{MAX_HELD, query as query_string};
use lineage_proof::record::bundle::{Bundle, Item};
use lineage_proof::record::evidence::{Evidence, Manifest, Scope};

use super::{Query, View};
use crate::error::{Class, Result, bad_request};
use crate::store::Posting;

/// A file is built, and checked, in memory.
const MAX_BYTES: usize = 512 << 20;
/// What a file keeps of its query. A link's token is not among them.
const KEPT: [&str; 9] = ["entity", "id", "effectId", "where", "sample", "seed", "attempts", "after", "order"];

fn too_large(limit: String) -> crate::error::Error {
    Class::TooMuchWork.because(format!("an evidence file holds at most {limit}; ask for less with `where` or `size`"))
}

impl View<'_> {
    /// It has no pages, so `limit` does not apply.
    pub fn evidence(&self, query: &Query) -> Result<Vec<u8>> {
        if !query.without.is_empty() {
            return Err(bad_request("an evidence file holds what happened, so it cannot take `withoutEffect`"));
        }
        let is_whole = query.filter.is_none() && query.sample.is_none() && query.after.is_none() && !query.attempts;
        let scope = match (&query.row, &query.effect_id) {
            _ if !is_whole => Scope::List,
            (Some(_), _) => Scope::Row,
            (None, Some(_)) => Scope::Decision,
            (None, None) if self.sight().is_unlimited() => Scope::Domain,
            (None, None) => Scope::List,
        };
        let limit = if scope == Scope::Domain { 1 } else { MAX_HELD };
        let selection = self.select(&Query { limit, ..query.clone() })?;
        let bundles = match scope {
            Scope::Domain => self.ranges(selection.size)?,
            _ if selection.next.is_some() => return Err(too_large(format!("{MAX_HELD} chosen records"))),
            _ => vec![self.bundle(&selection, &Query::parse("")?)?.to_bytes()],
        };
        let snapshot = self.book.snapshot;
        let manifest = Manifest {
            domain: self.book.name.clone(),
            key: snapshot.key().to_string(),
            scope,
            query: query_string(KEPT.into_iter().filter_map(|name| Some((name, query.get(name)?.to_owned())))),
            size: selection.size,
        };
        Ok(snapshot.signed(|key| Evidence::write(&manifest, bundles, key)))
    }

    /// An erasure outside the file could not account for its missing parts, and it would read as altered.
    fn refuse_later_erasure(&self, bundle: &Bundle, size: u64) -> Result<()> {
        for (item, entry) in bundle.runs.iter().flat_map(|run| run.items.iter().zip(run.start..)) {
            if matches!(item, Item::Record(sealed) if !sealed.erased().is_empty())
                && let Some(erasure) = self.book.snapshot.db.posted(Posting::Erased(entry))?.into_iter().max()
                && erasure >= size
            {
                return Err(bad_request(format!(
                    "entry {erasure} erased parts of entry {entry}, so `size` must be above {erasure}"
                )));
            }
        }
        Ok(())
    }

    fn ranges(&self, size: u64) -> Result<Vec<Vec<u8>>> {
        let (mut bundles, mut next) = (Vec::new(), Some(0));
        while let Some(from) = next {
            let bundle = self.range(&Query::parse(&format!("from={from}&size={size}"))?)?;
            self.refuse_later_erasure(&bundle, size)?;
            next = bundle.cover.next;
            bundles.push(bundle.to_bytes());
            if bundles.iter().map(Vec::len).sum::<usize>() > MAX_BYTES {
                return Err(too_large(format!("{} MiB", MAX_BYTES >> 20)));
            }
        }
        Ok(bundles)
    }
}
