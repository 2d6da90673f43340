//! A repeatable sample, and one page from several domains.

use lineage_proof::log::Digest;

use super::Document;

/// A sample of `n` is the `n` records that rank lowest, so anyone can draw it again.
pub fn sample_rank(seed: &str, record: Digest) -> Digest {
    Digest::of_all(&[&record.0, seed.as_bytes()])
}

impl Document {
    /// One page of the domain `global`, from the same page of each domain. `None` if there are none.
    pub fn merge(
        documents: Vec<Self>,
        limit: usize,
        newest_first: bool,
        sample: Option<&(usize, String)>,
    ) -> Option<Self> {
        // A page may end early, at a number of bytes. Past its end, its domain's records would be left out.
        let ends = documents.iter().filter_map(|document| document.next);
        let end = if newest_first { ends.max() } else { ends.min() };
        let mut merged = documents.into_iter().reduce(|mut all, one| {
            all.lineage.extend(one.lineage);
            Self { next: all.next.or(one.next), ..all }
        })?;
        if let Some(end) = end {
            merged.lineage.retain(|item| if newest_first { item.entry_index >= end } else { item.entry_index <= end });
        }
        match sample {
            Some((_, seed)) => merged.lineage.sort_by_cached_key(|item| sample_rank(seed, item.record)),
            None => merged
                .lineage
                .sort_by_key(|item| if newest_first { u64::MAX - item.entry_index } else { item.entry_index }),
        }
        let has_more = sample.is_none() && (merged.next.is_some() || merged.lineage.len() > limit);
        merged.lineage.truncate(sample.map_or(limit, |(count, _)| *count));
        merged.next = merged.lineage.last().filter(|_| has_more).map(|item| item.entry_index);
        merged.lineage.sort_by_key(|item| item.entry_index);
        Some(Self { domain: "global".into(), ..merged })
    }
}
