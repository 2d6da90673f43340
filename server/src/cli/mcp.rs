//! `mcp`.

use std::ffi::OsString;
use std::process::Command;

use lineage_intake::mcp::{Calls, McpSettings, Recorder, into_ledger, proxy};
use lineage_intake::read_json;
use lineage_ledger::error::{Result, bad_request};
use serde_json::Value as Json;

use super::import::open_with;
use super::place::{Data, Remote};

/// With any of these, a tool could write its own record.
const SECRETS: [&str; 6] = [
    "LINEAGE_TOKEN",
    "LINEAGE_AUDITOR_TOKEN",
    "LINEAGE_SIGNING_KEY",
    "LINEAGE_KEY_FILE",
    "LINEAGE_DATABASE",
    "WORLD_SESSION",
];

#[derive(clap::Args)]
pub struct Args {
    /// An open domain, such as `lineage init` makes. With --addr, the calls go to that server and not to --data
    #[arg(long)]
    domain: String,
    #[command(flatten)]
    settings: McpSettings,
    #[command(flatten)]
    data: Data,
    /// The MCP server to start
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let record: Recorder = if remote.addr.is_some() {
            let (server, path) = (remote.server(), format!("/api/agent/{}/record", self.domain));
            // An empty array records nothing, and finds a wrong address or token before the first call does.
            server.call(&path, Some("[]".into()))?;
            Box::new(move |body: Json| read_json(&server.call(&path, Some(body.to_string()))?))
        } else {
            into_ledger(open_with(&self.data, &self.domain)?, self.domain)?
        };
        let (program, arguments) = self.command.split_first().ok_or_else(|| bad_request("name a command after --"))?;
        let mut command = Command::new(program);
        command.args(arguments);
        SECRETS.iter().for_each(|name| _ = command.env_remove(name));
        match proxy(command, Calls::new(self.settings, record)) {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(bad_request(format!("the MCP server ended with {status}"))),
            Err(error) => Err(bad_request(error).at(program.display())),
        }
    }
}
