//! An entry and its world: their hashes under each of World's conventions, and their place in the tree.

use lineage_proof::log::{Digest, Entry, Header, Kind, Leaf, World, go_json};
use serde::Serialize;

use super::WalkLink;
use crate::commit::CommitManifest;

/// Convention B's hash of an entry.
fn nested_hash(entry: &Entry) -> Digest {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Hashed<'a> {
        header: &'a Header,
        transition_ref: Digest,
    }
    Digest::of(go_json(&Hashed { header: &entry.header, transition_ref: entry.transition_ref }))
}

/// Convention B's world.
pub(super) fn capitalised(revision: i64, state_root: Digest, log_head: Digest) -> Digest {
    #[derive(Serialize)]
    #[serde(rename_all = "PascalCase")]
    struct Hashed {
        revision: i64,
        state_root: Digest,
        log_head: Digest,
    }
    Digest::of(go_json(&Hashed { revision, state_root, log_head }))
}

pub(super) fn is_recomputable(entry: &Entry) -> bool {
    entry.entry_hash == entry.header.flat_hash(entry.transition_ref) || entry.entry_hash == nested_hash(entry)
}

/// A hash that its writer chose proves nothing, but contradicts nothing either, unless the writer claims to derive it.
fn not_recomputed(name: &str, hash: Digest, entry: &Entry) -> WalkLink {
    match &entry.header.written_by {
        writer if writer.starts_with("coordinator:") => WalkLink::fails(
            name,
            hash,
            format!("Its hash breaks the convention of {writer}, who is said to have written it."),
        ),
        _ => WalkLink::noted(name, hash, "Its writer chose this hash, so it cannot be recomputed."),
    }
}

pub(super) fn entry_link(entry: &Entry) -> WalkLink {
    let (header, hash) = (&entry.header, entry.entry_hash);
    if !is_recomputable(entry) {
        return not_recomputed("entry", hash, entry);
    }
    let (index, writer) = (header.entry_index, &header.written_by);
    WalkLink::holds("entry", hash, format!("Entry {index}, which names {writer} as its writer. Its hash recomputes."))
}

pub(super) fn world_link(world: &World, entry: &Entry) -> WalkLink {
    let World { reference, revision, state_root, log_head } = *world;
    let derived =
        [World::derived(revision, state_root, log_head).reference, capitalised(revision, state_root, log_head)];
    if !derived.contains(&reference) {
        not_recomputed("world", reference, entry)
    } else if log_head != entry.entry_hash {
        WalkLink::fails("world", reference, "It names another entry as the head of its log.")
    } else {
        WalkLink::holds(
            "world",
            reference,
            format!("Revision {revision}, with this entry at its head. Its ref recomputes."),
        )
    }
}

/// What a proved leaf binds of the entry that was served.
pub(super) enum Binding {
    Sealed,
    Commit(Kind, Box<CommitManifest>),
    /// Its hash, and its fields too if that recomputes. The manifest was not sent.
    HashOnly,
    Unknown,
}

impl Binding {
    /// An error says how the entry differs from the one that was logged.
    pub fn of(leaf: &Leaf, index: u64, entry: &Entry, manifest: Option<&str>) -> Result<Self, &'static str> {
        const DIFFERS: &str = "The entry that was served is not the one that was logged.";
        let Some(kind) = leaf.known_kind() else { return Ok(Self::Unknown) };
        if leaf.entry != entry.entry_hash || entry.header.entry_index != index {
            return Err(DIFFERS);
        }
        if kind.is_sealed() {
            let logged = Entry::of_record(index, entry.header.prev_entry_hash, leaf.record, entry.header.transition_fn);
            return if logged == *entry { Ok(Self::Sealed) } else { Err(DIFFERS) };
        }
        let Some(manifest) = manifest else { return Ok(Self::HashOnly) };
        if Digest::of(manifest) != leaf.record {
            return Err("The list of the commit's objects is not the one that was logged.");
        }
        match serde_json::from_str::<CommitManifest>(manifest) {
            Ok(manifest) if manifest.entry == *entry => Ok(Self::Commit(kind, manifest.into())),
            Ok(_) => Err(DIFFERS),
            Err(_) => Ok(Self::Unknown),
        }
    }

    /// `proved` says into what, and under whose key.
    pub fn link(&self, root: Digest, proved: &str) -> WalkLink {
        let holds = |bound: &str| WalkLink::holds("checkpoint", root, format!("{proved} {bound}"));
        let open = |reason: &str| WalkLink::open("checkpoint", root, format!("{proved} {reason}"));
        match self {
            Self::Sealed => holds("Its leaf binds the entry and its record."),
            Self::Commit(Kind::Mirrored, _) => holds(
                "It was copied from a World daemon: its leaf binds the entry and the objects that it reaches, \
                 unchanged since they were copied. The commit may have held others.",
            ),
            Self::Commit(..) => holds("Its leaf binds the entry's fields, its world, and each object with its name."),
            Self::HashOnly => open("Only the entry's hash could be compared: you may not read this commit's objects."),
            Self::Unknown => open("Its leaf is of a kind or version that this reader does not know."),
        }
    }
}
