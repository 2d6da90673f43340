//! The log as anyone may see it: hashes, entries, the Merkle tree and its checkpoints.

mod checkpoint;
mod digest;
mod entry;
mod hashes;
mod leaf;
pub mod merkle;
mod note;

pub use checkpoint::Checkpoint;
pub use digest::Digest;
pub use entry::{Entry, Header, Object, SEMANTICS_EPOCH, World, genesis, go_json};
pub use hashes::Hashes;
pub use leaf::{Kind, Leaf};
pub use note::{Note, NoteError, SigningKey, VerifierKey};
