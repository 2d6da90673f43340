//! `init`: a domain for an app that only records.

use lineage_ledger::Ledger;
use lineage_ledger::auth::{self, Terms};
use lineage_ledger::error::{Result, bad_request};
use lineage_rules::domain::Domain;
use serde::Serialize;
use serde_json::json;

#[derive(Serialize)]
pub struct Tokens {
    pub app: String,
    pub reviewer: String,
    pub auditor: String,
}

/// Logs the domain and issues its first tokens, or does neither.
pub fn open_domain(ledger: &Ledger, name: &str) -> Result<Tokens> {
    let definition = json!({
        "domain": name,
        "edition": 2,
        "open": true,
        "roles": {
            "app": {"records": true, "actsFor": ["owner"]},
            "owner": {"sees": {"*": {"rows": "own", "fields": "all"}}},
            "reviewer": {"reviews": true, "erases": true, "sees": {"*": {"rows": "all", "fields": "all"}}},
            "auditor": {"audits": true},
        },
    });
    let domain = Domain::from_definition(definition).map_err(|problem| {
        bad_request(format!("{} ({})", problem.message, problem.suggestion.as_deref().unwrap_or_default()))
    })?;
    ledger.write_alone(|batch| {
        if batch.book(name).is_ok() {
            return Err(bad_request(format!("the domain {name} exists; `lineage token new` issues more tokens")));
        }
        batch.add_version(&domain, None, None)?.map_err(bad_request)?;
        // A user id is seen by whoever has the same one, so these must not be a customer's.
        let mut issue = |role: &str| {
            let (domains, user) = (vec![name.into()], format!("lineage:{role}").into());
            auth::issue(batch, Terms { domains, role: role.into(), user, ..Terms::default() })
        };
        Ok(Tokens { app: issue("app")?, reviewer: issue("reviewer")?, auditor: issue("auditor")? })
    })
}
