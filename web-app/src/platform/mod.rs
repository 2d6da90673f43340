//! What the browser provides: requests, storage, the address bar and the worker.

mod access;
pub mod base;
mod draft;
pub mod helpers;
pub mod languages;
mod storage;
mod tamper;
pub mod trust;
pub mod worker;
pub mod zone;

pub use access::{Access, Wire};
pub use draft::Draft;
pub use storage::{Given, forget_typed, keep_typed, typed};

#[cfg(feature = "ui")]
pub mod brand;
#[cfg(feature = "ui")]
pub mod browser;
#[cfg(feature = "ui")]
mod lease;
#[cfg(feature = "ui")]
pub mod live;
#[cfg(feature = "ui")]
mod router;
#[cfg(feature = "ui")]
mod session;
#[cfg(feature = "ui")]
pub mod task;
#[cfg(feature = "ui")]
pub mod words;

#[cfg(feature = "ui")]
pub use {
    router::{Address, Router},
    session::{Session, SessionDomain, SessionReader},
};
