//! What carries MCP: stdio or Streamable HTTP, towards the client and towards the server.

mod child;
mod connection;
mod headers;
pub mod listener;
mod remote;
mod session;
pub mod stdio;
pub mod tool_list;
mod upstream;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use upstream::Target;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
