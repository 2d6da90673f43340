//! The rules, and all that follows from running them. There is no IO, clock or randomness here, and no wording.
//!
//! Each module uses only those listed before it.

pub mod language;

pub mod domain;

pub mod grounds;

pub mod access;

pub mod engine;

pub mod trial;

pub mod whatif;

pub mod review;

pub mod erasure;
