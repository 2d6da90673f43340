//! Evidence files: all that a reader may see in answer to one query.

use std::collections::VecDeque;

use lineage_api::parameter::{AFTER, ATTEMPTS, EFFECT_ID, ENTITY, ID, ORDER, PERSON, Parameter, SAMPLE, SEED, WHERE};
use lineage_audit::{MAX_HELD, query as query_string};
use lineage_proof::log::SigningKey;
use lineage_proof::record::bundle::{Bundle, RunItem};
use lineage_proof::record::evidence::{Evidence, EvidenceWriter, Manifest, Scope};

use super::heads::AuditedIndex;
use super::{Query, View};
use crate::error::{Class, Result, bad_request};
use crate::ledger::MAX_WEIGHT;
use crate::store::Posting;

/// A file is checked in memory.
const MAX_BYTES: usize = 512 << 20;
/// A whole domain that is larger is read twice, to measure it and to send it, so that it is never held.
const HELD_BYTES: usize = 16 << 20;
/// What a file keeps of its query. A link's token is not among them.
const KEPT: [Parameter; 10] = [ENTITY, ID, EFFECT_ID, PERSON, WHERE, SAMPLE, SEED, ATTEMPTS, AFTER, ORDER];

fn too_large(limit: String) -> crate::error::Error {
    Class::TooMuchWork.because(format!("an evidence file holds at most {limit}; ask for less with `where` or `size`"))
}

/// What is left to write of a whole domain's file.
pub struct EvidenceFile {
    writer: EvidenceWriter,
    /// The log may change its key while the file is written.
    signer: SigningKey,
    size: u64,
    index: Option<AuditedIndex>,
    bundles: VecDeque<Measured>,
}

/// A bundle of the range from entry `from`.
struct Measured {
    from: u64,
    length: usize,
}

impl View<'_> {
    /// The whole file at once.
    pub fn evidence(&self, query: &Query) -> Result<Vec<u8>> {
        let (mut bytes, mut rest) = self.start_evidence(query)?;
        while let Some(file) = rest {
            let (piece, left) = self.continue_evidence(file)?;
            bytes.extend(piece);
            rest = left;
        }
        Ok(bytes)
    }

    /// The file's first piece, and what is left, if anything. It has no pages, so `limit` does not apply.
    pub fn start_evidence(&self, query: &Query) -> Result<(Vec<u8>, Option<EvidenceFile>)> {
        if !query.without.is_empty() {
            return Err(bad_request("an evidence file holds what happened, so it cannot take `withoutEffect`"));
        }
        let is_whole = query.filter.is_none() && query.sample.is_none() && query.after.is_none() && !query.attempts;
        let scope = match (&query.row, &query.effect_id) {
            _ if !is_whole || query.person.is_some() => Scope::List,
            (Some(_), _) => Scope::Row,
            (None, Some(_)) => Scope::Decision,
            (None, None) if self.sight().is_unlimited() => Scope::Domain,
            (None, None) => Scope::List,
        };
        let limit = if scope == Scope::Domain { 1 } else { MAX_HELD };
        let selection = self.select_up_to(&Query { limit, ..query.clone() }, MAX_WEIGHT)?;
        let signer = self.book.snapshot.signer()?;
        let manifest = Manifest {
            domain: self.book.name.clone(),
            // A reader of release 0.1.0 wants the very key that they were given.
            key: signer.first_verifier().to_string(),
            scope,
            query: query_string(KEPT.into_iter().filter_map(|kept| Some(kept.is(query.get(kept)?)))),
            size: selection.size,
        };
        if scope == Scope::Domain {
            return self.start_domain(&manifest, signer);
        }
        if selection.next.is_some() {
            return Err(too_large(format!("{MAX_HELD} chosen records, or {} MiB of them", MAX_WEIGHT >> 20)));
        }
        let mut bundle = self.bundle(&selection, &Query::parse("")?)?;
        self.attach_index(&mut bundle, self.index_of(&selection, query)?)?;
        drop(selection);
        let bundles = vec![bundle.to_bytes()];
        drop(bundle);
        Ok((Evidence::write(&manifest, bundles, &signer), None))
    }

    /// The next piece. The snapshot may be a later one than that of the first.
    pub fn continue_evidence(&self, mut file: EvidenceFile) -> Result<(Vec<u8>, Option<EvidenceFile>)> {
        let mut piece = Vec::new();
        let Some(Measured { from, length }) = file.bundles.pop_front() else {
            file.writer.finish(&mut piece, &file.signer);
            return Ok((piece, None));
        };
        let bundle = self.range_of_file(from, file.size, file.index.as_ref())?.to_bytes();
        if bundle.len() != length {
            return Err(Class::Conflict.because("the records changed while the file was written; ask again"));
        }
        file.writer.add(&mut piece, &bundle);
        Ok((piece, Some(file)))
    }

    /// An erasure outside the file could not account for its missing parts, and it would read as altered.
    fn refuse_later_erasure(&self, bundle: &Bundle, size: u64) -> Result<()> {
        for (item, entry) in bundle.runs.iter().flat_map(|run| run.items.iter().zip(run.start..)) {
            if matches!(item, RunItem::Record(sealed) if !sealed.erased().is_empty())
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

    fn range_of_file(&self, from: u64, size: u64, index: Option<&AuditedIndex>) -> Result<Bundle> {
        let mut bundle = self.range(&Query::parse(&format!("from={from}&size={size}"))?)?;
        if let Some(index) = index {
            self.add_revisions(&mut bundle, from, index)?;
        }
        self.refuse_later_erasure(&bundle, size).map(|()| bundle)
    }

    fn start_domain(&self, manifest: &Manifest, signer: SigningKey) -> Result<(Vec<u8>, Option<EvidenceFile>)> {
        let index = self.audited_index(manifest.size)?;
        let mut measured = VecDeque::new();
        let mut held = Vec::new();
        let mut total = 0;
        let mut next = Some(0);
        while let Some(from) = next {
            let bundle = self.range_of_file(from, manifest.size, index.as_ref())?;
            let bytes = bundle.to_bytes();
            next = bundle.cover.next;
            total += bytes.len();
            if total > MAX_BYTES {
                return Err(too_large(format!("{} MiB", MAX_BYTES >> 20)));
            }
            measured.push_back(Measured { from, length: bytes.len() });
            if total <= HELD_BYTES {
                held.push(bytes);
            }
        }
        if total <= HELD_BYTES {
            return Ok((Evidence::write(manifest, held, &signer), None));
        }
        let lengths: Vec<_> = measured.iter().map(|bundle| bundle.length).collect();
        let (mut writer, mut start) = EvidenceWriter::start(manifest, &lengths, &signer);
        // The first has the cosignatures, which may have changed by the next snapshot.
        if let Some(first) = held.first() {
            writer.add(&mut start, first);
            measured.pop_front();
        }
        Ok((start, Some(EvidenceFile { writer, signer, size: manifest.size, index, bundles: measured })))
    }
}
