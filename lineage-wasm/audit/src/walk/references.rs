//! What refers to what: the rows of the reference index.

use lineage_proof::log::Digest;
use lineage_proof::value::Set;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::commit::Commit;

const WRITTEN: usize = "sha256:".len() + 64;

/// How an entry comes to name a target, the closest first. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum Via {
    EntryHash = 0,
    World = 1,
    TransitionRef = 2,
    StateRoot = 3,
    /// The commit held the object.
    Carried = 4,
    /// An object that the commit held mentions it.
    Payload = 5,
    TransitionFn = 6,
    Interpreter = 7,
    PrevEntryHash = 8,
    /// An outside confirmation names it.
    Confirmation = 9,
    /// The target is the digest of a semantic ID.
    Name = 10,
    /// The target is the digest of an `a2a:` or `mcp:` id.
    Invocation = 11,
    Receipt = 12,
    EffectId = 13,
    Index = 14,
}

impl Via {
    /// The ways in which an entry names a ref.
    pub const REFERRING: [Self; 9] = [
        Self::EntryHash,
        Self::World,
        Self::TransitionRef,
        Self::StateRoot,
        Self::Carried,
        Self::Payload,
        Self::TransitionFn,
        Self::Interpreter,
        Self::PrevEntryHash,
    ];

    /// Whether it shows in the entry or its world, which anyone may read.
    pub fn is_public(self) -> bool {
        Self::REFERRING.contains(&self) && !matches!(self, Self::Carried | Self::Payload)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::EntryHash => "entry hash",
            Self::World => "world",
            Self::TransitionRef => "record",
            Self::StateRoot => "state",
            Self::Carried => "carried",
            Self::Payload => "mention",
            Self::TransitionFn => "source",
            Self::Interpreter => "interpreter",
            Self::PrevEntryHash => "previous entry",
            Self::Confirmation => "confirmation",
            Self::Name => "name",
            Self::Invocation => "invocation id",
            Self::Receipt => "receipt",
            Self::EffectId => "effect id",
            Self::Index => "index",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub target: Digest,
    pub via: Via,
    /// The object that has the name, or whose payload holds the ref.
    pub holder: Option<Digest>,
}

impl Reference {
    /// All that a commit names, once each. An object that is not `new` keeps its first name and its mentions.
    pub fn of(commit: &Commit, is_new: impl Fn(&Digest) -> bool) -> Vec<Self> {
        let (entry, header) = (&commit.entry, &commit.entry.header);
        let mut plain = vec![
            (entry.entry_hash, Via::EntryHash),
            (commit.world.reference, Via::World),
            (entry.transition_ref, Via::TransitionRef),
            (commit.world.state_root, Via::StateRoot),
            (header.transition_fn, Via::TransitionFn),
            (header.interpreter, Via::Interpreter),
            (header.prev_entry_hash, Via::PrevEntryHash),
        ];
        let (mut all, mut seen) = (Vec::new(), Set::default());
        for stored in commit.objects.iter().filter(|stored| seen.insert(stored.object.hash)) {
            let hash = stored.object.hash;
            plain.push((hash, Via::Carried));
            if hash == entry.transition_ref {
                plain.extend(invocation_id(&stored.payload).map(|id| (Digest::of(id), Via::Invocation)));
            }
            if is_new(&hash) {
                let mentioned = mentions(&stored.payload).into_iter().map(|target| (target, Via::Payload));
                let held = mentioned.chain([(Digest::of(&stored.object.semantic_id), Via::Name)]);
                all.extend(held.map(|(target, via)| Self { target, via, holder: Some(hash) }));
            }
        }
        all.extend(plain.into_iter().map(|(target, via)| Self { target, via, holder: None }));
        all
    }
}

/// The id in an invocation record.
fn invocation_id(payload: &[u8]) -> Option<String> {
    Some(serde_json::from_slice::<Json>(payload).ok()?["invocationId"].as_str()?.to_owned())
}

/// Each ref written anywhere in the bytes, once, in order.
pub(super) fn mentions(payload: &[u8]) -> Vec<Digest> {
    let mut seen = Set::default();
    let written = payload.windows(WRITTEN).filter(|window| window.starts_with(b"sha256:"));
    written.filter_map(|window| str::from_utf8(window).ok()?.parse().ok()).filter(|hash| seen.insert(*hash)).collect()
}

/// The values of a JSON document that are refs, each with its path.
pub(super) fn fields(json: &Json) -> Vec<(String, Digest)> {
    // The parser bounds the depth, and the cut bounds each path.
    fn gather(json: &Json, path: &str, found: &mut Vec<(String, Digest)>) {
        match json {
            Json::String(text) => found.extend(digest(text).map(|hash| (path.trim_start_matches('.').into(), hash))),
            Json::Array(items) => {
                items.iter().enumerate().for_each(|(at, item)| gather(item, &format!("{path:.80}[{at}]"), found));
            }
            Json::Object(items) => {
                items.iter().for_each(|(key, item)| gather(item, &format!("{path:.80}.{key:.40}"), found));
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    gather(json, "", &mut found);
    found
}

fn digest(text: &str) -> Option<Digest> {
    Some(text).filter(|text| text.len() == WRITTEN)?.parse().ok()
}

/// The ref that a JSON value is, if it is one.
pub(super) fn as_ref(json: &Json) -> Option<Digest> {
    digest(json.as_str()?)
}
