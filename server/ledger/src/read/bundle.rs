//! Sealed records with their proofs. A part that the reader may not see leaves as a digest.

use std::collections::BTreeSet;

use lineage_api::NeedsBody;
use lineage_api::parameter::{RULES, SINCE, VERSIONS};
use lineage_proof::log::Checkpoint;
use lineage_proof::log::merkle::{consistency_path, inclusion_path};
use lineage_proof::record::bundle::{Bundle, Cover, Run, RunItem, Witnessing};
use lineage_rules::whatif::Recourse;

use super::select::Selection;
use super::{Query, View};
use crate::error::{Result, forbidden, internal};
use crate::ledger::{PublicLog, Stored};

/// Proof that a view's reader may have every part of every record of its domain.
#[derive(Clone, Copy)]
pub struct Auditing(());

impl View<'_> {
    /// With no runs yet. `since` asks for a proof from that size.
    pub(super) fn blank(&self, checkpoint: &Checkpoint, query: &Query) -> Result<Bundle> {
        let since = query.number(SINCE)?.filter(|since| *since < checkpoint.size);
        let consistency = self
            .book
            .snapshot
            .db
            .tree()
            .roots(since.map(|since| consistency_path(since, checkpoint.size)).unwrap_or_default())?;
        let (reader, key) = (self.reader.clone(), self.book.snapshot.key().to_string());
        // Only an audit's first bundle has its checkpoint read. A monitor's starts later, and asks for a proof.
        let is_first = query.get("from").is_none_or(|from| from == "0") || query.get(SINCE).is_some();
        let witnessing = match is_first {
            true => self.book.snapshot.witnessing(PublicLog::Main, checkpoint.size)?,
            false => Witnessing::default(),
        };
        let cover = Cover {
            domain: self.book.name.clone(),
            key,
            role: reader.role,
            user: reader.user,
            confined: reader.within.is_some(),
            witnessing,
            ..Cover::default()
        };
        Ok(Bundle { checkpoint: checkpoint.note.clone(), cover, consistency, runs: Vec::new() })
    }

    /// The entries of the domain versions to send with a selection.
    fn versions_for(&self, selection: &Selection, query: &Query) -> Result<BTreeSet<u64>> {
        let versions = self.book.versions;
        let held: Option<u64> = query.number(RULES)?;
        let all = versions.all().iter().map(|version| version.index);
        if query.choice(VERSIONS, &[("all", false), ("needed", true)])? != Some(true) {
            return Ok(all.filter(|entry| Some(*entry) > held).collect());
        }
        let mut needed = BTreeSet::from([versions.newest().index]);
        if self.sight().audits() {
            needed.extend(all);
        }
        for Stored { record, .. } in selection.items.iter().chain(&selection.related) {
            // The two differ only for a record that used an outdated version, which the reader must be able to tell.
            let (named, in_force) = (versions.of(record), versions.in_force_for(record));
            needed.extend(named.into_iter().chain(in_force).map(|version| version.index));
        }
        needed.retain(|entry| Some(*entry) != held);
        Ok(needed)
    }

    /// The selection, with the domain versions that the reader lacks.
    pub fn bundle(&self, selection: &Selection, query: &Query) -> Result<Bundle> {
        let (db, checkpoint, sight) = (self.book.snapshot.db, &self.book.snapshot.checkpoint, self.sight());
        let versions = self.book.load(self.versions_for(selection, query)?)?;
        let erasures = self.erasures(versions.iter())?;
        let (mut bundle, mut tree) = (self.blank(checkpoint, query)?, db.tree());
        for Stored { record, sealed } in
            versions.iter().chain(&selection.items).chain(&selection.related).chain(&erasures)
        {
            let sealed = sealed.masked(&sight.shown_parts(record))?;
            let proof = tree.roots(inclusion_path(record.index..record.index + 1, checkpoint.size))?;
            bundle.runs.push(Run {
                start: record.index,
                height: 0,
                previous: db.previous_hash(record.index)?,
                proof,
                items: vec![RunItem::Record(sealed)],
            });
        }
        // A search for each refusal of a listing would cost far more than the listing.
        if let [only] = &selection.items[..] {
            let recourse = Recourse::through_secrets(self.book.versions, &sight, &only.record);
            bundle.cover.recourse = recourse.map(serde_json::to_value).transpose().map_err(internal)?;
        }
        bundle.cover.items = selection.items.iter().map(|stored| stored.record.index).collect();
        (bundle.cover.subject, bundle.cover.next) = (selection.subject.clone(), selection.next);
        Ok(bundle)
    }

    /// The keys of a dependency say what is hidden from any other reader.
    pub(super) fn require_auditor(&self) -> Result<Auditing> {
        if self.sight().is_unlimited() {
            Ok(Auditing(()))
        } else {
            Err(forbidden("this is for a role that audits the domain"))
        }
    }

    /// The records that an auditor's what-if or role view depends on.
    pub fn needs(&self, NeedsBody { side, keys }: &NeedsBody, query: &Query) -> Result<Bundle> {
        self.require_auditor()?;
        let size = query.size.unwrap_or(u64::MAX).min(self.book.snapshot.checkpoint.size);
        let items = self.book.snapshot.holding(|| self.book.needed(*side, keys, size))?;
        let related = self.erasures(items.iter())?;
        self.bundle(&Selection { subject: None, items, related, next: None, size }, query)
    }
}
