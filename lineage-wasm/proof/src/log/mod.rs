//! The log as anyone may see it: hashes, entries, the Merkle tree, its tiles and its checkpoints.

mod checkpoint;
mod commit;
mod digest;
mod entry;
mod hashes;
mod leaf;
pub mod merkle;
mod note;
pub mod tiles;

pub use checkpoint::Checkpoint;
pub use commit::{Commit, Manifest, Stored};
pub use digest::Digest;
pub use entry::{Entry, Header, Object, SEMANTICS_EPOCH, World, genesis, go_json};
pub use hashes::Hashes;
pub use leaf::{Kind, Leaf};
pub use note::{Note, NoteError, SigningKey, VerifierKey};
