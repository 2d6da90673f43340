//! An agent's tool calls, by the Model Context Protocol. `docs/agents.md` is the manual.
//!
//! [`gate`] is the ledger's side, which a route or a proxy on the data folder calls. [`Calls`] is the proxy's side:
//! it takes JSON-RPC messages and says what becomes of each, whatever carries them.

mod alike;
mod bodies;
mod calls;
pub mod draft;
pub mod gate;
mod log;
pub mod message;
mod omit;
mod own_tools;
mod proxy;
mod reviewed;
mod screen;
mod told;

pub use bodies::{CallBody, CallHistoryBody, CallNoteBody, CallNoteReply, CallReply};
pub use calls::{Calls, Step};
pub use log::{Folder, Log, Route};
pub use proxy::{McpSettings, Proxy};
