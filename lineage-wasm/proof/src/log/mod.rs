//! The log as anyone may see it: hashes, entries, the Merkle tree and its checkpoints.

mod checkpoint;
mod digest;
mod entry;
mod hashes;
mod leaf;
mod log_key;
pub mod merkle;
mod note;
mod policy;
mod statement;

pub use checkpoint::Checkpoint;
pub use digest::Digest;
pub use entry::{Entry, Header, Object, SEMANTICS_EPOCH, World, genesis, go_json};
pub use hashes::Hashes;
pub use leaf::{Kind, Leaf};
pub use log_key::{LogKey, Succession};
pub use note::{Note, NoteError, SigningKey, VerifierKey};
pub use policy::{MlDsa, Policy, Witness, WitnessKey};
pub use statement::{KeyChange, KeyStatement};
