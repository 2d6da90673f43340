//! The Lineage app, widget and worker. They only render: every check and every answer comes from the core.
//!
//! Each module uses only those listed before it.

pub mod platform;

#[cfg(feature = "ui")]
pub mod components;

pub mod jobs;

#[cfg(feature = "ui")]
pub mod pages;
