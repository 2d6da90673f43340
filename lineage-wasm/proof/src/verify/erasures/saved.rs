//! What a monitor keeps of the erasures so far. It holds places and names, and no value.

use super::{Erasures, LostWrites, Place};
use crate::record::Record;
use crate::record::bytes::{Cursor, Malformed, put_bytes, put_number};
use crate::value::RowKey;
use crate::verify::Verified;

fn put_place(out: &mut Vec<u8>, (entry, position): &Place) {
    put_number(out, *entry);
    put_number(out, *position);
}

fn place(cursor: &mut Cursor) -> Result<Place, Malformed> {
    Ok((cursor.number()?, cursor.number()?))
}

impl Erasures {
    /// Replaces what is known of one row's lost writes with what its whole lineage shows.
    pub(in crate::verify) fn relearn(&mut self, row: &RowKey, lineage: &[Verified<Record>]) {
        let mut kept = std::mem::take(&mut self.lost);
        for record in lineage {
            // Each was checked when it was first taken.
            _ = self.check_sealed(record, |_, _| false, false);
        }
        kept.extend(self.lost.drain().filter(|((own, _), _)| own == row));
        self.lost = kept;
    }

    /// `None` unless something has changed since this was last called.
    pub(in crate::verify) fn unsaved(&mut self) -> Option<Vec<u8>> {
        if !std::mem::take(&mut self.has_changed) {
            return None;
        }
        let mut out = Vec::new();
        put_number(&mut out, self.named.len() as u64);
        for (place, erasure) in &self.named {
            put_place(&mut out, place);
            put_number(&mut out, *erasure);
        }
        for ((row, field), lost) in &self.lost {
            [&row.entity, &row.id, field].iter().for_each(|name| put_bytes(&mut out, name.as_bytes()));
            out.push(lost.is_restored.into());
            put_number(&mut out, lost.places.len() as u64);
            lost.places.iter().for_each(|place| put_place(&mut out, place));
        }
        Some(out)
    }

    pub(in crate::verify) fn restore(cursor: &mut Cursor) -> Result<Self, Malformed> {
        let mut erasures = Self::default();
        for _ in 0..cursor.number::<u64>()? {
            erasures.named.insert(place(cursor)?, cursor.number()?);
        }
        erasures.first = erasures.named.values().min().copied();
        while !cursor.is_empty() {
            let field = (RowKey::new(cursor.text()?, cursor.text()?), cursor.text()?.into());
            let is_restored = cursor.byte()? == 1;
            let places = (0..cursor.number::<u64>()?).map(|_| place(cursor)).collect::<Result<_, _>>()?;
            erasures.lost.insert(field, LostWrites { places, is_restored });
        }
        Ok(erasures)
    }
}
