//! What a verdict rests on.
//!
//! Each module uses only those listed before it.

pub mod value;

pub mod log;

pub mod record;

pub mod verify;

#[cfg(feature = "openapi")]
pub mod schema;
