//! The Lineage app, widget and worker. They only render: every check and every answer comes from the core.
//!
//! Each module uses only those listed before it.

pub mod platform;

pub mod attributes;
pub mod backing;
pub mod tone;
pub mod verdict_event;

pub mod first_screen;

#[cfg(feature = "ui")]
pub mod components;

pub mod jobs;

#[cfg(feature = "ui")]
pub mod pages;

/// For a widget's shadow root.
pub const WIDGET_STYLES: &str =
    concat!(include_str!("../../public/styles/base.css"), include_str!("../../public/styles/components.css"));
