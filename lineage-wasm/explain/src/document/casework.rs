//! A message's files and a correction's values, in words.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Record, Tag};
use lineage_proof::value::{Name, Value};
use lineage_rules::domain::Versions;
use lineage_rules::review::{Case, Outcome};
use serde::Serialize;

use crate::words::{Words, capitalised, isolated};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AttachmentView {
    pub name: Name,
    /// In bytes.
    pub size: u64,
    /// In hex.
    pub sha256: Name,
}

impl AttachmentView {
    pub(super) fn in_words(&self, words: Words) -> String {
        let size = words.number(self.size.div_ceil(1000).into());
        words.say("case-attached", &[("name", &isolated(&self.name)), ("size", &size)])
    }
}

/// They are shown and erased with the message's words, which say so.
pub(super) fn attachments(message: &Record) -> Vec<AttachmentView> {
    let shown = message.attachments().map_while(|file| match file {
        Disclosed::Open(file) => {
            Some(AttachmentView { name: file.name.clone(), size: file.size, sha256: file.sha256.clone() })
        }
        _ => None,
    });
    shown.collect()
}

/// What became of a correction. Only a review that confirms it makes it a fact.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Proposed,
    Replaced,
    Declined,
    Made,
}

impl Fate {
    pub fn of(case: &Case, correction: &Record) -> Self {
        let next = |kind| case.of_kind(kind).find(|record| record.index > correction.index);
        match (next(Kind::Correction), next(Kind::Review)) {
            (Some(other), review) if review.is_none_or(|review| other.index < review.index) => Self::Replaced,
            (_, Some(review)) if Outcome::of(review) == Some(Outcome::Confirm) => Self::Made,
            (_, Some(_)) => Self::Declined,
            (_, None) => Self::Proposed,
        }
    }

    pub fn title(self, words: Words) -> String {
        let fate = match self {
            Self::Made => return words.text("case-corrected"),
            Self::Proposed => "waiting",
            Self::Replaced => "replaced",
            Self::Declined => "declined",
        };
        words.say("case-proposed", &[("fate", fate)])
    }
}

fn param<'a>(decision: &'a Record, name: &Name) -> Option<&'a Value> {
    decision.tagged(Tag::Param).find(|param| param.label.name == *name).map(|param| &param.value)
}

/// One sentence for each corrected parameter.
pub(super) fn corrected(versions: &Versions, case: &Case, correction: &Record, words: Words) -> Vec<String> {
    let decision = case.decision;
    let id = if Fate::of(case, correction) == Fate::Made { "case-corrected-value" } else { "case-proposed-value" };
    let is_its_outcome =
        |again: &&Record| case.correction_for(again).is_some_and(|used| used.index == correction.index);
    let outcome = case.of_kind(Kind::Decision).find(is_its_outcome);
    let intent = versions.of(correction).zip(decision.envelope.intent.as_ref());
    let intent = intent.and_then(|(version, name)| version.intent(name));
    let sentences = correction.tagged(Tag::Corrected).map(|part| {
        let name = &part.label.name;
        let field = intent.and_then(|intent| intent.param(name)).map(|param| &param.field);
        let label = capitalised(&words.named(field.map(|field| &field.label), name));
        let told = |value| words.value(value, field.and_then(|field| field.unit.as_deref()));
        let before = param(decision, name).unwrap_or(&Value::Null);
        // An erasure takes a correction whole, and leaves what is not personal in the decision that was made with it.
        let kept = outcome.filter(|_| part.value == Value::ERASED).and_then(|again| param(again, name));
        let after = kept.filter(|value| !value.is_hidden()).unwrap_or(&part.value);
        let how = match (before, after) {
            (_, after) if after.is_hidden() => "hidden",
            (Value::Null, _) => "supplied",
            (_, Value::Null) => "removed",
            _ => "changed",
        };
        let values = [("how", how), ("label", &label), ("new", &told(after)), ("old", &told(before))];
        words.say(id, &values)
    });
    sentences.collect()
}
