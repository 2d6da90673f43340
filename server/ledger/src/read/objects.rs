//! Objects, as one caller may read them: those of World commits, and the envelopes of sealed records.

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use lineage_audit::commit::StoredObject;
use lineage_audit::walk::wire::{EntryContent, SealedCheck};
use lineage_proof::log::{Digest, Kind, Object};
use lineage_proof::record::Envelope;

use super::View;
use crate::auth::{ActingAs, Caller, no_token};
use crate::error::{Class, Result, not_found};
use crate::ledger::{self, Snapshot};
use crate::store::StoredEntry;

/// An envelope's semantic ID is this and its entry's index.
const ENVELOPE: &str = "lineage/record/";

/// The whole log, across domains, as one caller may walk it.
pub struct LogView<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub caller: Caller,
    pub acting_as: &'a ActingAs,
    pub open_reads: bool,
}

impl LogView<'_> {
    pub fn reads_world(&self) -> bool {
        self.open_reads || self.caller.terms().is_some_and(|terms| terms.admin)
    }

    /// `None` for a domain that the caller cannot read, or not in the role that they name.
    pub(super) fn view(&self, domain: &str) -> Result<Option<View<'_>>> {
        match View::open(self.snapshot, &self.caller, domain, self.acting_as) {
            Err(error) if error.class == Class::Forbidden && self.caller.terms().is_some() => Err(error),
            Err(error) if error.is_refusal() => Ok(None),
            view => view.map(Some),
        }
    }

    /// A domain's record, if the caller sees it.
    fn seen(&self, entry: &StoredEntry) -> Result<Option<ledger::Stored>> {
        let Some(view) = self.view(&entry.leaf.domain)? else { return Ok(None) };
        Ok(view.book.stored(entry.index)?.filter(|stored| view.sight().sees(&stored.record)))
    }

    /// Those of World objects, which are in no domain, are read as the objects are. Others are for the domain's auditors.
    fn reads_every_check(&self, domain: &str) -> Result<bool> {
        Ok(match domain {
            "" => self.reads_world(),
            domain => self.view(domain)?.is_some_and(|view| view.sight().is_unlimited()),
        })
    }

    /// Whether an admin asks for what an admin logged. In a domain with a role of that name, the record cannot tell.
    fn is_admins_own(&self, entry: &StoredEntry) -> bool {
        const ADMIN: &str = "admin";
        let envelope = serde_json::from_slice::<Envelope>(&entry.sealed.envelope);
        let lacks_role = |book: ledger::Book| book.versions.all().iter().all(|version| version.role(ADMIN).is_none());
        self.caller.terms().is_some_and(|terms| terms.admin)
            && envelope.is_ok_and(|envelope| envelope.role.as_deref() == Some(ADMIN))
            && self.snapshot.book(&entry.leaf.domain).is_ok_and(lacks_role)
    }

    /// The entry's record, if it is a confirmation that the caller may read.
    pub(super) fn check(&self, entry: &StoredEntry) -> Result<Option<SealedCheck>> {
        let is_shown = entry.leaf.known_kind() == Some(Kind::Confirmation)
            && (self.is_admins_own(entry) || self.reads_every_check(&entry.leaf.domain)?);
        Ok(is_shown.then(|| SealedCheck {
            entry: entry.index,
            envelope: String::from_utf8_lossy(&entry.sealed.envelope).into(),
            parts: BASE64.encode(&entry.sealed.parts),
        }))
    }

    /// A confirmation of a World object is in no domain, and is read as that object is. The envelope of a version that is
    /// not in force yet is for auditors alone, even under `open_reads`.
    fn envelope(&self, entry: StoredEntry) -> Result<Option<StoredObject>> {
        let is_shown = if self.snapshot.is_unreleased(&entry) {
            self.view(&entry.leaf.domain)?.is_some_and(|view| view.sight().is_unlimited())
        } else {
            entry.leaf.known_kind().is_some_and(Kind::is_sealed)
                && (self.open_reads
                    || (entry.leaf.domain.is_empty() && self.reads_world())
                    || self.check(&entry)?.is_some()
                    || self.seen(&entry)?.is_some())
        };
        Ok(is_shown.then(|| {
            StoredObject::new(&format!("{ENVELOPE}{}", entry.index), "lineage", entry.sealed.envelope.clone())
        }))
    }

    /// Without a token the answer is the same whether or not there is anything to read.
    fn admit(&self) -> Result<()> {
        if matches!(self.caller, Caller::Anonymous) && !self.open_reads { Err(no_token()) } else { Ok(()) }
    }

    /// `world` reads a World object, if the caller may.
    fn find<T: From<StoredObject>>(&self, hash: Digest, world: impl FnOnce() -> Result<Option<T>>) -> Result<T> {
        self.admit()?;
        let found = match self.snapshot.sealed_entry(hash)?.map(|entry| self.envelope(entry)).transpose()?.flatten() {
            None if self.reads_world() => world()?,
            envelope => envelope.map(T::from),
        };
        found.ok_or_else(|| not_found("object not found"))
    }

    pub fn object(&self, hash: Digest) -> Result<Object> {
        self.find(hash, || self.snapshot.db.object(hash))
    }

    pub fn object_with_payload(&self, hash: Digest) -> Result<StoredObject> {
        self.find(hash, || self.snapshot.db.object_with_payload(hash))
    }

    /// Ascending by hash.
    pub fn named(&self, name: &str, after: Option<Digest>, limit: u64) -> Result<Vec<Object>> {
        self.admit()?;
        let mut objects =
            if self.reads_world() { self.snapshot.db.objects_named(name, after, limit)? } else { Vec::new() };
        let index = name.strip_prefix(ENVELOPE).and_then(|index| index.parse().ok());
        if let Some(index) = index.filter(|index| *index < self.snapshot.checkpoint.size) {
            let envelope = self.envelope(self.snapshot.db.entry(index)?)?.map(Object::from);
            objects.extend(envelope.filter(|object| object.semantic_id == name && Some(object.hash) > after));
            objects.sort_by_key(|object| object.hash);
            objects.truncate(limit as usize);
        }
        Ok(objects)
    }

    pub fn entry_content(&self, index: u64) -> Result<EntryContent> {
        let entry = self.snapshot.db.entries(index..index.saturating_add(1))?.pop();
        let entry = entry.ok_or_else(|| not_found("log entry not found"))?;
        let mut content = EntryContent {
            check: self.check(&entry)?,
            checks_withheld: !self.reads_every_check(&entry.leaf.domain)?,
            ..EntryContent::default()
        };
        if entry.leaf.known_kind().is_some_and(Kind::is_sealed) {
            let decision = self.seen(&entry)?.filter(|stored| stored.record.kind().is_decision());
            content.effect_id = decision.map(|stored| stored.record.effect_id());
        } else {
            content.manifest = self.reads_world().then(|| String::from_utf8_lossy(&entry.sealed.envelope).into());
        }
        Ok(content)
    }
}
