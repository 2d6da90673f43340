//! What a proxy and the ledger say to each other.

use lineage_api::{DecisionReply, Receipt};
use lineage_proof::record::Status;
use lineage_proof::schema::Fields;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use utoipa::ToSchema;

use crate::Person;

/// A tool call for the rules to decide.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CallBody {
    pub tool: String,
    #[serde(default)]
    #[schema(value_type = Fields, required = false)]
    pub arguments: Map<String, Json>,
    /// The names of the arguments that the tool gets and the log does not.
    #[serde(default)]
    pub omitted: Vec<String>,
    #[schema(value_type = Option<Fields>)]
    pub input_responses: Option<Json>,
    /// A tool or an argument that the domain does not declare is recorded, and not refused.
    #[serde(default)]
    pub allow_undeclared: bool,
    pub proposer: Person,
    #[serde(default)]
    pub shown_to: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum CallVerdict {
    /// The call's start is logged. Whoever gets this answer may make the call, once.
    Run,
    Refused,
    /// A person has yet to look.
    Waiting,
    /// A reviewer confirmed it with other arguments, or without its undeclared ones.
    Corrected,
    /// It does not fit what the domain declares.
    Invalid,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CallReply {
    pub verdict: CallVerdict,
    /// Why it is invalid, or which of its arguments no review covers.
    pub problem: Option<String>,
    /// As the proposer sees it.
    pub decision: Option<DecisionReply>,
    /// With `run`: the effect id of the call's start, which is the `parent` of its end.
    pub started: Option<String>,
}

/// The start or the end of a tool call.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CallNoteBody {
    pub tool: String,
    pub stage: CallStage,
    #[serde(default)]
    #[schema(value_type = Option<Fields>)]
    pub params: Json,
    /// By default the parent's rows; with no parent, in an open domain, the tool.
    pub subject: Option<CallSubject>,
    pub parent: Option<String>,
    pub proposer: Option<Person>,
    #[serde(default)]
    pub shown_to: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CallSubject {
    pub entity: String,
    pub id: String,
    pub owner: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum CallStage {
    Called,
    /// Called again, with the input that the tool asked for.
    Resumed,
    Succeeded,
    ToolError,
    ProtocolError,
    InputRequired,
    Task,
    Cancelled,
    IdReused,
    ServerStopped,
    ConnectionLost,
    /// Not called, since it does not fit what the domain declares.
    Invalid,
    /// Not called, since it went to a person, who did not confirm it.
    NotConfirmed,
    /// Not called so far. The record holds the arguments that the decision does not.
    HeldBack,
}

#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CallNoteReply {
    pub effect_id: String,
    pub receipt: Option<Receipt>,
}

/// Asks what an agent may know: one decision that it sees, or a page of its own, newest first.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CallHistoryBody {
    pub proposer: Person,
    pub effect_id: Option<String>,
    /// Leaves out what was only recorded, such as the starts and ends of calls.
    #[serde(default)]
    pub decided_only: bool,
    pub after: Option<u64>,
    pub limit: Option<u64>,
}

impl CallStage {
    /// MCP reports a tool's failure and its refusal alike, so neither is called a rejection.
    pub(super) fn status(self) -> Status {
        match self {
            Self::Succeeded => Status::Confirmed,
            Self::Invalid => Status::Rejected,
            _ => Status::Noted,
        }
    }

    /// A name and a text. They reach all who see the record, so they quote nothing of the call.
    pub(super) fn reason(self) -> (&'static str, &'static str) {
        const UNKNOWN: &str = "outcome unknown";
        match self {
            Self::Succeeded => ("result", "The tool ran and gave its result."),
            Self::Called => ("called", "The tool was called: outcome unknown, unless a later record gives it."),
            Self::Resumed => {
                ("input given", "The tool was given the input: outcome unknown, unless a later record gives it.")
            }
            Self::ToolError => ("tool error", "The tool failed or refused."),
            Self::ProtocolError => ("protocol error", "The server answered with an error."),
            Self::InputRequired => ("input required", "The tool asked for more input."),
            Self::Task => (UNKNOWN, "The call went on as a task: outcome unknown."),
            Self::Cancelled => (UNKNOWN, "No answer was seen, since the client cancelled the call: outcome unknown."),
            Self::IdReused => {
                (UNKNOWN, "No answer was seen, since the client used its request id again: outcome unknown.")
            }
            Self::ServerStopped => (UNKNOWN, "No answer was seen, since the server stopped: outcome unknown."),
            Self::ConnectionLost => {
                (UNKNOWN, "No answer was seen, since the connection to the server failed: outcome unknown.")
            }
            Self::Invalid => ("not declared", "The tool was not called: the call does not fit what the rules declare."),
            Self::NotConfirmed => ("not confirmed", "The tool was not called, and the agent was told of the review."),
            Self::HeldBack => ("undeclared arguments", "The call had arguments that the rules do not declare."),
        }
    }
}
