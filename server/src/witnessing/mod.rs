//! Both sides of c2sp.org/tlog-witness: asking witnesses to cosign this log, and being one for others.

mod request;
mod state;
mod submit;
mod witness;

pub use state::WitnessFolder;
pub use submit::Submitter;
pub use witness::router;
