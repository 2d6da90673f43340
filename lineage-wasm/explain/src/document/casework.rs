//! A message's files and a correction's values, in words.

use lineage_proof::record::{Disclosed, Record, Tag};
use lineage_proof::value::{Name, Value};
use lineage_rules::domain::Versions;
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

/// One sentence for each corrected parameter.
pub(super) fn corrected(versions: &Versions, decision: &Record, correction: &Record, words: Words) -> Vec<String> {
    let intent = versions.of(correction).zip(decision.envelope.intent.as_ref());
    let intent = intent.and_then(|(version, name)| version.intent(name));
    let sentences = correction.tagged(Tag::Corrected).map(|part| {
        let name = &part.label.name;
        let field = intent.and_then(|intent| intent.param(name)).map(|param| &param.field);
        let label = capitalised(&words.named(field.map(|field| &field.label), name));
        let told = |value| words.value(value, field.and_then(|field| field.unit.as_deref()));
        let before = decision.tagged(Tag::Param).find(|param| param.label.name == *name);
        let before = before.map_or(&Value::Null, |param| &param.value);
        let how = match (before, &part.value) {
            (_, after) if after.is_hidden() => "hidden",
            (Value::Null, _) => "supplied",
            (_, Value::Null) => "removed",
            _ => "changed",
        };
        let values = [("how", how), ("label", &label), ("new", &told(&part.value)), ("old", &told(before))];
        words.say("case-corrected-value", &values)
    });
    sentences.collect()
}
