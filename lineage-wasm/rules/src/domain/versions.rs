//! Domain versions as records, and the versions of one domain that a log holds.

use std::sync::Arc;

use lineage_proof::log::{Digest, Kind};
use lineage_proof::record::{Disclosed, Draft, Envelope, LATER_VERSION, Record, Tag};
use lineage_proof::value::{Name, Time, Value, sort_by_key};
use serde_json::Value as Json;

use super::{Domain, Intent, Plan, Problem};
use crate::language::Edition;
use crate::language::index::Index;
use crate::language::running::RunningTotal;

#[derive(Debug)]
pub struct Version {
    pub index: u64,
    pub digest: Digest,
    pub logged: Time,
    pub domain: Domain,
}

impl std::ops::Deref for Version {
    type Target = Domain;

    fn deref(&self) -> &Domain {
        &self.domain
    }
}

impl Domain {
    /// The envelope of a record of this domain. A released reader does not know edition 2, so those carry a later version.
    pub fn envelope(&self, kind: Kind, rules: Option<Digest>, at: Time) -> Envelope {
        let envelope = Envelope::new(kind, self.name.clone(), rules, at);
        if self.edition == Edition::One { envelope } else { Envelope { v: LATER_VERSION, ..envelope } }
    }

    /// The record that logs this version. What is secret moves from the envelope into parts.
    pub fn draft(&self, at: Time, by: Option<Name>, reason: Option<Name>) -> Draft {
        let mut draft = Draft::new(self.envelope(Kind::Domain, None, at));
        draft.note(Tag::Proposer, by);
        draft.note(Tag::Statement, reason);
        if self.edition == Edition::Two {
            draft.note(Tag::Rule, self.has_secrets().then(|| Value::Json(self.definition.to_string().into())));
            draft.envelope.definition = serde_json::value::to_raw_value(&self.public().definition).ok();
            return draft;
        }
        let mut definition = self.definition.clone();
        let steps = self.intents.iter().flat_map(Intent::plans).flat_map(|plan| &plan.steps);
        for check in steps.filter_map(|step| step.check()).filter(|check| check.secret) {
            let pointer = format!("{}/check", check.pointer);
            if let Some(rule) = definition.pointer_mut(&pointer).map(Json::take).filter(|rule| !rule.is_null()) {
                draft.push(Tag::Rule, 0, &pointer, Value::text(rule.as_str().map_or(rule.to_string(), str::to_owned)));
            }
        }
        draft.envelope.definition = serde_json::value::to_raw_value(&definition).ok();
        draft
    }
}

impl Version {
    /// Reads a logged version, with those secret rules that the reader holds.
    pub fn of(record: &Record) -> Result<Self, Problem> {
        let logged = record.envelope.definition.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok());
        let mut definition: Json = logged.ok_or_else(|| Problem::at("", "the record holds no definition"))?;
        let secrets = record.part(Tag::Rule);
        if definition["edition"] == 2 && secrets != Disclosed::Withheld {
            let whole = if let Disclosed::Open(whole) = secrets { whole.to_json() } else { definition.clone() };
            let domain = Domain::read_whole(whole, &definition)?;
            return Ok(Self { index: record.index, digest: record.digest, logged: record.envelope.logged, domain });
        }
        for part in record.tagged(Tag::Rule) {
            if let (Some(place), Some(rule)) = (definition.pointer_mut(&part.label.name), part.value.as_text()) {
                *place = rule.as_str().into();
            }
        }
        Ok(Self {
            index: record.index,
            digest: record.digest,
            logged: record.envelope.logged,
            domain: Domain::read(definition, true)?,
        })
    }
}

/// At least one version, oldest first. The newest is the one in force: [`super::Schedule`] holds any that wait.
#[derive(Clone, Debug)]
pub struct Versions {
    newest: Arc<Version>,
    all: Vec<Arc<Version>>,
    indexes: Arc<[Index]>,
    running_totals: Arc<[Arc<RunningTotal>]>,
}

impl Versions {
    pub fn new(first: impl Into<Arc<Version>>) -> Self {
        let newest: Arc<Version> = first.into();
        let running_totals = newest.running_totals.clone().into();
        Self { all: vec![newest.clone()], indexes: newest.indexes.clone().into(), running_totals, newest }
    }

    /// `None` if there are none.
    pub fn from_ascending(versions: impl IntoIterator<Item = Arc<Version>>) -> Option<Self> {
        let mut versions = versions.into_iter();
        let first = Self::new(versions.next()?);
        Some(versions.fold(first, |held, next| held.with(next)))
    }

    pub fn with(&self, next: impl Into<Arc<Version>>) -> Self {
        let newest: Arc<Version> = next.into();
        let kept = self.indexes.iter().filter(|index| newest.may_index(index) && !newest.indexes.contains(index));
        let indexes = kept.chain(&newest.indexes).cloned().collect();
        let kept = self.running_totals.iter().filter(|total| newest.may_index(&total.index));
        let added = newest.running_totals.iter().filter(|total| !self.running_totals.contains(total));
        let running_totals = kept.chain(added).cloned().collect();
        Self { all: self.all.iter().chain([&newest]).cloned().collect(), indexes, running_totals, newest }
    }

    /// These, and those of `other` that they lack.
    pub fn and(self, other: &Self) -> Self {
        let mut all: Vec<_> = self.all.iter().chain(&other.all).cloned().collect();
        sort_by_key(&mut all, |version| version.index);
        all.dedup_by_key(|version| version.index);
        Self::from_ascending(all).unwrap_or(self)
    }

    /// It settles who sees what, and what is erasable.
    pub fn newest(&self) -> &Arc<Version> {
        &self.newest
    }

    pub fn all(&self) -> &[Arc<Version>] {
        &self.all
    }

    /// Those of every version, since an old decision may be decided again.
    pub fn indexes(&self) -> &Arc<[Index]> {
        &self.indexes
    }

    /// Those of every version, as long as their indexes are kept.
    pub fn running_totals(&self) -> &[Arc<RunningTotal>] {
        &self.running_totals
    }

    /// The version that a record names.
    pub fn of(&self, draft: &Draft) -> Option<&Arc<Version>> {
        self.all.iter().rev().find(|version| Some(version.digest) == draft.envelope.rules)
    }

    /// Of these versions, the one that was in force when a record was logged.
    pub fn in_force_for(&self, record: &Record) -> Option<&Arc<Version>> {
        self.all.iter().rfind(|version| version.index < record.index && version.is_due(record.envelope.logged))
    }

    /// Only some of them, with the indexes of all. `None` if there are none.
    pub(super) fn keeping(&self, all: Vec<Arc<Version>>) -> Option<Self> {
        Some(Self { newest: all.last()?.clone(), all, ..self.clone() })
    }

    /// How a record that was decided here was decided. The server holds every secret, and must run none for a reader
    /// who does not: so a record that was masked for such a reader gets the rules as they are sent them.
    pub fn plan_of(&self, draft: &Draft) -> Option<(&Domain, &Intent, &Plan)> {
        let version = self.of(draft).filter(|_| draft.kind() == Kind::Decision)?;
        let domain = if draft.part(Tag::Workings) == Disclosed::Withheld { version.public() } else { &version.domain };
        let intent = domain.intent(draft.envelope.intent.as_ref()?)?;
        Some((domain, intent, intent.plan_for(draft.envelope.role.as_ref()?)))
    }
}
