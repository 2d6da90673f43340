//! `verify`: the audit that the browser runs, natively.

use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish};
use lineage_core::audit::{Client, Transport, Trouble, Trust, check_tree};
use lineage_core::log::VerifierKey;
use lineage_core::verify::{Claims, Standing};
use serde_json::{Value as Json, json};

use super::output::{say, say_json};
use super::place::{Remote, Server};
use crate::error::{Class, Result, bad_request};
use crate::intake::read_json;
use crate::ledger::Ledger;
use crate::read::Direct;

#[derive(clap::Args)]
pub struct Args {
    /// A server's URL, or a data folder
    target: String,
    /// The log's verifier key. Without it, the target's own is taken on trust
    #[arg(long)]
    key: Option<VerifierKey>,
    /// A checkpoint seen earlier, which the log must extend
    #[arg(long, value_name = "FILE")]
    since: Option<std::path::PathBuf>,
    /// Only this domain; repeatable
    #[arg(long)]
    domain: Vec<String>,
}

/// One heading of the answer: the tree, or a domain.
pub struct Section {
    pub title: String,
    pub claims: Claims,
    /// What `--json` adds.
    pub detail: Json,
}

impl Args {
    pub fn run(self, remote: &Remote) -> Result<()> {
        let read = |path: &std::path::PathBuf| {
            std::fs::read_to_string(path).map_err(|error| bad_request(error).at(path.display()))
        };
        let trust = Trust {
            key_given: self.key.is_some(),
            key: self.key.clone(),
            checkpoint: self.since.as_ref().map(read).transpose()?,
        };
        let folder = Path::new(&self.target);
        let sections = if self.target.contains("://") {
            pollster::block_on(self.check(Server::new(&self.target, remote.token.clone()), trust))?
        } else if Ledger::exists_in(folder) {
            pollster::block_on(self.check(Direct(&Ledger::open(folder, None)?), trust))?
        } else {
            return Err(bad_request(format!("{} is neither a URL nor a data folder", self.target)));
        };
        report(&sections, remote.json)
    }

    async fn check(&self, transport: impl Transport + Clone, mut trust: Trust) -> Result<Vec<Section>> {
        let session: Json = read_json(&transport.expect("/api/session", None).await?)?;
        if trust.key.is_none() {
            trust.key = Some(session["key"].as_str().unwrap_or_default().parse().map_err(bad_request)?);
        }
        let tree = match check_tree(&transport, &trust).await {
            Err(Trouble::Fault(fault)) => {
                return Ok(vec![Section { title: "The log".into(), claims: fault.into(), detail: json!({}) }]);
            }
            tree => tree?,
        };
        let readable = session["domains"].as_array().into_iter().flatten().filter_map(|domain| domain["name"].as_str());
        let readable: Vec<_> =
            readable.filter(|name| self.domain.is_empty() || self.domain.iter().any(|wanted| wanted == name)).collect();
        if let Some(missing) = self.domain.iter().find(|wanted| !readable.contains(&wanted.as_str())) {
            return Err(bad_request(format!(
                "this reader has no domain {missing:?}; give a token for it with --token"
            )));
        }
        let (checkpoint, unread): (_, Vec<_>) =
            (&tree.checkpoint, tree.domains.iter().filter(|name| !readable.contains(&name.as_str())).collect());
        let detail = json!({"origin": checkpoint.origin, "size": checkpoint.size, "checkpoint": checkpoint.note, "domainsNotRead": unread});
        let title = format!("The log {}, {} entries", checkpoint.origin, checkpoint.size);
        let mut sections = vec![Section { title, claims: tree.claims, detail }];
        for domain in readable {
            sections.push(check_domain(Client::new(transport.clone(), domain, trust.clone())).await?);
        }
        Ok(sections)
    }
}

/// The full audit for an auditor, and for anyone else all that they see.
async fn check_domain(mut client: Client<impl Transport>) -> Result<Section> {
    let (bar, title) =
        (ProgressBar::no_length().with_finish(ProgressFinish::AndClear), format!("The domain {}", client.domain));
    let progress = |done, size| {
        bar.set_length(size);
        bar.set_position(done);
    };
    let checked = match client.audit(progress).await {
        Ok(report) => Ok((report.claims, json!({"counts": report.counts, "skipped": report.skipped}))),
        Err(Trouble::Refused { status: 403, .. }) => client.survey().await.map(|claims| (claims, json!({}))),
        Err(trouble) => Err(trouble),
    };
    let (claims, mut detail) = match checked {
        Err(Trouble::Fault(fault)) => (fault.into(), json!({})),
        checked => checked?,
    };
    detail["domain"] = client.domain.as_str().into();
    Ok(Section { title, claims, detail })
}

/// Exits 3 if a claim fails, and 1 if a domain could not be checked to its end.
pub fn report(sections: &[Section], as_json: bool) -> Result<()> {
    if as_json {
        let as_json = |Section { claims, detail, .. }: &Section| {
            let mut all = detail.clone();
            (all["verdict"], all["claims"]) = (json!(claims.verdict()), json!(claims));
            all
        };
        say_json(&sections.iter().map(as_json).collect::<Vec<_>>())?;
    }
    for Section { title, claims, detail } in sections.iter().filter(|_| !as_json) {
        say(title)?;
        // Once a domain has been read, the tree's own section need not say that it has no records.
        let is_told = |finding: &&lineage_core::verify::Finding| {
            finding.standing != Standing::NotChecked || sections.len() == 1 || detail["domain"].is_string()
        };
        for finding in claims.all().iter().filter(is_told) {
            let word = match finding.standing {
                Standing::Holds => "holds",
                Standing::Fails => "FAILS",
                Standing::NotChecked => "not checked",
            };
            let place = finding.entry.map(|entry| format!("Entry {entry}: ")).unwrap_or_default();
            say(format!("  {:<18}{word:<13}{place}{}", finding.claim.title(), finding.reason))?;
        }
        for name in detail["domainsNotRead"].as_array().into_iter().flatten() {
            say(format!("  The records of the domain {name} were not read."))?;
        }
    }
    if let Some(fault) = sections.iter().find_map(|section| section.claims.fault()) {
        return Err(Class::Integrity.because(fault));
    }
    let is_unfinished = |section: &&Section| {
        section.detail["counts"].is_object() && section.claims.verdict() != lineage_core::verify::Verdict::Verified
    };
    sections
        .iter()
        .find(is_unfinished)
        .map_or(Ok(()), |section| Err(bad_request(format!("{} was not checked to its end", section.title))))
}
