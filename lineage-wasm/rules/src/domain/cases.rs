//! The cases under a domain file's `tests`. They are never logged, since they would give its secrets away.

use lineage_proof::record::Status;
use lineage_proof::value::{Name, Time};
use serde_json::Value as Json;

#[derive(Debug)]
pub struct TestCase {
    pub name: String,
    /// Those under `given`, and then the one under test.
    pub proposals: Vec<CaseProposal>,
    /// Where it stands in the file, as a JSON pointer.
    pub pointer: String,
}

#[derive(Debug)]
pub struct CaseProposal {
    pub id: Name,
    pub intent: Name,
    pub role: Name,
    pub user: Name,
    pub at: Time,
    pub parent: Option<Name>,
    pub params: Json,
    /// Each with its place in the file.
    pub expects: Vec<(Expectation, String)>,
    pub pointer: String,
}

#[derive(Debug)]
pub enum Expectation {
    Status(Status),
    FailedCheck(Option<Name>),
    Value(Name, Json),
    /// Their names, in order.
    Reasons(Vec<Name>),
}
