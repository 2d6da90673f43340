//! The demo's tampering: one bit of one record, altered on its way into this tab.

use lineage_proof::record::bundle::{Bundle, RunItem};

/// `None` unless the bytes are a bundle that lists a record.
pub fn altered(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut bundle = Bundle::from_bytes(bytes).ok()?;
    let newest = *bundle.cover.items.last()?;
    let run = bundle.runs.iter_mut().find(|run| (run.start..run.start + run.items.len() as u64).contains(&newest))?;
    let RunItem::Record(sealed) = run.items.get_mut((newest - run.start) as usize)? else { return None };

    *sealed.parts.last_mut()? ^= 1;
    Some(bundle.to_bytes())
}
