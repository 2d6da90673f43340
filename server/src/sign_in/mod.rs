//! Signing in through an OpenID Connect provider: what is asked of it, and what its answer gives.

mod groups;
mod provider;

pub use groups::{GroupRole, Groups};
pub use provider::{Attempt, Provider};

pub struct SignIn {
    pub provider: Provider,
    pub groups: Groups,
    pub session_seconds: u64,
}
