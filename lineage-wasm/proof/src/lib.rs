//! What a verdict rests on. Read this crate before trusting a line that says "Record checks out".
//!
//! It has no IO, clock or randomness, and knows no rule and no sentence. `docs/format.md` gives the bytes,
//! `docs/proofs.md` what each claim means, and `docs/glossary.md` the few words that are ours.
//!
//! # The argument
//!
//! 1. A key signs a *checkpoint*: the size of the log and the root of its Merkle tree.
//! 2. An inclusion proof ties a *leaf* to that root. The leaf holds the digest of a record's *envelope*.
//! 3. The envelope commits to the record's *parts*, each salted and hashed alone, so that a server can send a digest
//!    in place of a part. Labels are always sent, so a reader knows what they lack.
//! 4. A record names the one before it in each row that it joins, so none can be left out between two others.
//! 5. A row is the *fold* of its records' changes, and what a later record read of it must equal that fold.
//! 6. Each record has a *cell* in the index of heads, which says what follows it, so the last cannot be left out either.
//!
//! # The order to read in
//!
//! | Question | Files |
//! |---|---|
//! | What can make a page read verified? | `verify/mod.rs`, then `verify/claims.rs` |
//! | Who signed, and is it the log that was seen before? | `log/note.rs`, `log/checkpoint.rs`, `verify/admit.rs` |
//! | Is a new key the log's own? | `log/statement.rs`, `log/log_key.rs`, `record/key.rs` |
//! | Do others see the same log? | `log/policy.rs`, `verify/witnessed.rs` |
//! | Is this record in the log? | `log/merkle.rs`, `log/leaf.rs`, `log/entry.rs`, `verify/proofs.rs` |
//! | Are these its parts? | `record/raw.rs`, `record/sealed.rs`, `record/bytes.rs` |
//! | What do they say, and what is hidden? | `record/part.rs`, `record/disclosed.rs`, `record/typed.rs` |
//! | Was anything kept from this reader? | `record/audience.rs`, `verify/owed.rs`, `verify/erasures.rs`, `verify/doubts.rs` |
//! | Is a record missing? | `verify/chain.rs` for one row, `verify/sweep.rs` for a whole domain |
//! | Is a newer one missing? | `heads/cell.rs`, `verify/heads.rs` for a page; `heads/tree.rs`, `verify/revisions.rs` for an audit |
//! | Do the values follow? | `record/fold.rs`, `verify/replay.rs` |
//!
//! The rest can wait: `value` is plain data, `record/bundle.rs` and `record/evidence.rs` are containers whose content
//! is all checked above, and `log/hashes` is SHA-256 of several messages at once.
//!
//! # What the compiler enforces
//!
//! - A [`verify::Verified`] value comes only from a check. The `ledger` feature adds the server's two constructors,
//!   and no reader is built with it. The `worker` feature lets the app's second worker do a check's hashing
//!   (`verify/hashed.rs`).
//! - A claim holds only by a [`verify::Passed`] token, which only the check for that claim returns.
//! - A part is read as a [`record::Disclosed`], which the caller must match on, so "not sent" cannot pass for "none".
//! - Only a [`verify::Masked`] record can be put into a view, so a whole one cannot reach a reply by mistake.
//!
//! # What it takes from elsewhere
//!
//! `lineage-rules` runs the rules for Replayed, which a verdict does not need. `lineage-reader` calls the checks in order
//! and words their results, and `lineage-audit` fetches.
//!
//! Each module uses only those listed before it.

pub mod value;

pub mod log;

pub mod record;

pub mod heads;

pub mod verify;

#[cfg(feature = "openapi")]
pub mod schema;
