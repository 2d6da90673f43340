//! A recourse that passes through a secret. It tells something of the secret, so an intent must ask for it, and only
//! the server can work it out.

use lineage_proof::log::Digest;
use lineage_proof::record::{Part, Record, Status, Tag};
use lineage_proof::value::{Name, Value};
use lineage_proof::verify::{Masked, Verified};
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Adjustment, Recourse};
use crate::access::Sight;
use crate::domain::{Intent, Versions};
use crate::engine::Reading;

/// A [`Recourse`] as its JSON gives it, before its values have their parameters' types.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stated {
    changes: Vec<StatedChange>,
    unresolved: Vec<Name>,
    not_rerun: Vec<Name>,
    needs_scoring: Vec<Name>,
}

#[derive(Deserialize)]
struct StatedChange {
    param: Name,
    value: Json,
}

/// The intent of a refusal, if it allows this both as it was decided and as it is now.
fn allowing<'a>(versions: &'a Versions, record: &Record) -> Option<&'a Intent> {
    let (_, intent, _) = versions.plan_of(record).filter(|_| record.envelope.status == Some(Status::Rejected))?;
    let newest = versions.newest().intent(&intent.name)?;
    (intent.recourse_through_secrets && newest.recourse_through_secrets).then_some(intent)
}

impl Recourse {
    /// For the reader of `sight`, from the whole `record`. The search gets the secrets with all that they read, and nothing
    /// else that the reader lacks. `None` if the reader's own search is all that they get.
    pub fn through_secrets(versions: &Versions, sight: &Sight, record: &Verified<Record>) -> Option<Self> {
        let intent = allowing(versions, record)?;
        if sight.audits() || !versions.of(record)?.has_secrets() {
            return None;
        }
        let is_secret = |part: &Part| match part.label.tag {
            Tag::Workings | Tag::Secret => true,
            Tag::Computed => intent.values.get(part.label.slot as usize).is_some_and(|value| value.secret),
            _ => false,
        };
        let parts = record.parts.iter().zip(sight.shown_parts(record));
        let shown: Vec<bool> = parts.map(|(part, is_shown)| is_shown || is_secret(part)).collect();
        let recourse = Self::of(&Reading::of(versions, &Masked::showing(record, &shown))?)?;
        Some(Self { by_server: true, ..recourse })
    }

    /// [`Self::through_secrets`] for each of `records` that has one, by its digest.
    pub fn all_through_secrets<'r>(
        versions: &Versions,
        sight: &Sight,
        records: impl IntoIterator<Item = &'r Verified<Record>>,
    ) -> Vec<(Digest, Self)> {
        let found = |record: &Verified<Record>| Some((record.digest, Self::through_secrets(versions, sight, record)?));
        records.into_iter().filter_map(found).collect()
    }

    /// Reads what a server says of `record`. `None` if it is no recourse that this decision could be given.
    pub fn stated(versions: &Versions, record: &Record, json: &Json) -> Option<Self> {
        let intent = allowing(versions, record)?;
        // By way of text: reading a struct from a JSON value would link a parser of floats, 12 KB of a customer's download.
        let Stated { changes, unresolved, not_rerun, needs_scoring } = serde_json::from_str(&json.to_string()).ok()?;
        let typed = |change: StatedChange| {
            let param = intent.param(&change.param).filter(|param| param.adjustable)?;
            Some(Adjustment { value: Value::from_json(&change.value, &param.field.kind).ok()?, param: change.param })
        };
        let changes = changes.into_iter().map(typed).collect::<Option<_>>()?;
        Some(Self { changes, unresolved, not_rerun, needs_scoring, by_server: true })
    }
}
