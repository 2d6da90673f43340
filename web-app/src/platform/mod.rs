//! What the browser provides: requests, storage, the address bar and the worker.

mod access;
pub mod browser;
pub mod live;
mod router;
mod session;
mod storage;
mod tamper;
pub mod trust;
pub mod words;
pub mod worker;

pub use access::{Access, Wire};
pub use router::{Address, Router};
pub use session::{Session, SessionDomain, SessionReader};
pub use storage::Given;
