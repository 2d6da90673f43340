//! Entries, worlds and objects, in the shapes of AILANG World.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Digest;

/// The version of what rules mean. Entries replay under their own.
pub const SEMANTICS_EPOCH: i64 = 1;

static INTERPRETER: LazyLock<Digest> = LazyLock::new(|| Digest::of("lineage/rules/v1"));

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub entry_index: u64,
    pub semantics_epoch: i64,
    pub transition_fn: Digest,
    pub interpreter: Digest,
    pub prev_entry_hash: Digest,
    pub written_by: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub header: Header,
    pub entry_hash: Digest,
    pub transition_ref: Digest,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct World {
    #[serde(rename = "ref")]
    pub reference: Digest,
    pub revision: i64,
    pub state_root: Digest,
    pub log_head: Digest,
}

/// What is said of an object besides its bytes. World covers none of it with a hash; our leaf does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = WorldObject))]
#[serde(rename_all = "camelCase")]
pub struct Object {
    pub hash: Digest,
    pub interface_hash: Digest,
    pub semantic_id: String,
    pub provenance: String,
}

impl Entry {
    /// The entry of a record that Lineage wrote. `rules` is the domain version that ran.
    pub fn of_record(index: u64, previous: Digest, record: Digest, rules: Digest) -> Self {
        let header = Header {
            entry_index: index,
            semantics_epoch: SEMANTICS_EPOCH,
            transition_fn: rules,
            interpreter: *INTERPRETER,
            prev_entry_hash: previous,
            written_by: "lineage".into(),
        };
        Self { header, entry_hash: Self::hash_of_record(index, previous, record, rules), transition_ref: record }
    }

    /// [`Header::flat_hash`] of that entry, spelled out because an audit computes one for every record.
    pub fn hash_of_record(index: u64, previous: Digest, record: Digest, rules: Digest) -> Digest {
        static SPELLED: LazyLock<[u8; 71]> = LazyLock::new(|| INTERPRETER.spelled());
        let text: [&[u8]; 11] = [
            br#"{"entryIndex":"#,
            &index.to_string().into_bytes(),
            br#","semanticsEpoch":1,"transitionFn":""#,
            &rules.spelled(),
            br#"","interpreter":""#,
            &*SPELLED,
            br#"","prevEntryHash":""#,
            &previous.spelled(),
            br#"","writtenBy":"lineage","transitionRef":""#,
            &record.spelled(),
            br#""}"#,
        ];
        Digest::of(text.concat())
    }
}

impl Header {
    /// The entry's hash under convention A: the six fields and `transitionRef`, as one flat object.
    pub fn flat_hash(&self, transition_ref: Digest) -> Digest {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Flat<'a> {
            #[serde(flatten)]
            header: &'a Header,
            transition_ref: Digest,
        }
        Digest::of(go_json(&Flat { header: self, transition_ref }))
    }
}

impl World {
    /// The world under convention A, whose ref is the hash of its other fields.
    pub fn derived(revision: i64, state_root: Digest, log_head: Digest) -> Self {
        let reference =
            Digest::of(format!(r#"{{"revision":{revision},"stateRoot":"{state_root}","logHead":"{log_head}"}}"#));
        Self { reference, revision, state_root, log_head }
    }

    /// The world after a record that Lineage wrote.
    pub fn of_record(entry: &Entry) -> Self {
        Self::derived(entry.header.entry_index as i64, entry.transition_ref, entry.entry_hash)
    }
}

/// What stands for the entry before the first, if Lineage wrote the first.
pub fn genesis() -> Digest {
    Digest::of("lineage/genesis")
}

/// JSON as Go writes it, which is what World hashes and serves.
pub fn go_json(value: &impl Serialize) -> String {
    let mut text = serde_json::to_string(value).unwrap_or_default();
    for special in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        if text.contains(special) {
            text = text.replace(special, &format!("\\u{:04x}", u32::from(special)));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_entries_follow_convention_a() {
        let entry = Entry::of_record(12, genesis(), Digest::of("record"), Digest::of("rules"));
        assert_eq!(entry.entry_hash, entry.header.flat_hash(entry.transition_ref));
    }
}
