//! `init`.

use lineage_intake::{Tokens, open_domain};
use lineage_ledger::error::Result;

use super::output::{say, say_json};
use super::place::{Data, Remote};

#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// Print only the `export` lines, for a shell's `eval`
    #[arg(long)]
    env: bool,
    #[command(flatten)]
    data: Data,
}

#[derive(serde::Serialize)]
struct NewDomain<'a> {
    domain: &'a str,
    tokens: Tokens,
    key: String,
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let (name, ledger) = (&self.name, self.data.open()?);
        let (tokens, key) = (open_domain(&ledger, name)?, ledger.verifier_key().to_string());
        if remote.json {
            return say_json(&NewDomain { domain: name, tokens, key });
        }
        let exports = format!(
            "export LINEAGE_TOKEN={}\nexport LINEAGE_REVIEWER_TOKEN={}\nexport LINEAGE_AUDITOR_TOKEN={}\nexport LINEAGE_KEY={}",
            tokens.app,
            tokens.reviewer,
            tokens.auditor,
            quoted(&key)
        );
        if self.env {
            return say(exports);
        }
        let folder = quoted(&self.data.data.display().to_string());
        say(format!(include_str!("init.txt"), name = name, folder = folder, exports = exports).trim_end())
    }
}
