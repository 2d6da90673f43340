//! The events of a count that streams.

use serde::{Deserialize, Serialize};

/// The data of a `progress` event: how many of the log's entries are done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CountProgress {
    pub done: u64,
    pub size: u64,
}

impl CountProgress {
    pub const EVENT: &str = "progress";
    /// The last event of a count that finished. Its data is the outcomes.
    pub const FINISHED: &str = "outcomes";
    /// The last event of one that did not. Its data is the error.
    pub const STOPPED: &str = "end";
}
