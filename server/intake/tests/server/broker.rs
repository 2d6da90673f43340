//! The demo's broker, with two investors who each have an account.

use lineage_intake::{Tally, import_proposals};
use lineage_ledger::auth::{self, Caller, Terms};
use lineage_ledger::error::{Class, Result};
use lineage_ledger::{Ledger, Location};
use lineage_rules::domain::DomainFile;
use tempfile::TempDir;

const INVEST: &str = include_str!("../../../../public/demo/invest.yaml");

const STORY: &str = r#"
{"id": "anna-opens", "at": "2026-04-13T08:00:00Z", "user": "anna", "role": "investor", "intent": "open_account", "params": {"accountId": "a", "name": "Anna Keller"}}
{"id": "ben-opens", "at": "2026-04-13T08:01:00Z", "user": "ben", "role": "investor", "intent": "open_account", "params": {"accountId": "b", "name": "Ben Okafor"}}
{"id": "deposit", "at": "2026-04-13T08:02:00Z", "user": "anna", "role": "investor", "intent": "deposit", "params": {"account": "a", "amount": 100}}
{"id": "withdrawal", "at": "2026-04-13T08:03:00Z", "user": "anna", "role": "investor", "intent": "withdraw", "params": {"account": "a", "amount": 60}}
{"id": "refused", "at": "2026-04-13T08:04:00Z", "user": "anna", "role": "investor", "intent": "withdraw", "params": {"account": "a", "amount": 70}}
"#;

pub struct Broker {
    pub ledger: Ledger,
    _folder: TempDir,
}

pub fn terms(role: &str, user: &str) -> Terms {
    Terms { domains: vec!["invest".into()], role: role.into(), user: user.into(), ..Terms::default() }
}

pub fn caller(role: &str, user: &str) -> Caller {
    Caller::Token(terms(role, user).into())
}

/// The class of an error that must have come.
pub fn refusal<T>(result: Result<T>) -> Class {
    result.err().expect("it was not refused").class
}

impl Broker {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let ledger = Ledger::open(&Location::folder(folder.path())).unwrap();
        let domain = DomainFile::parse(INVEST).unwrap().domain;
        ledger.write_alone(|batch| batch.add_version(&domain, None, None)).unwrap().unwrap();
        import_proposals(&ledger, "invest", STORY.trim().as_bytes(), &mut Tally::default()).unwrap();
        Self { ledger, _folder: folder }
    }

    pub fn issue(&self, terms: Terms) -> Result<String> {
        self.ledger.write_alone(|batch| auth::issue(batch, terms))
    }

    pub fn terms_of(&self, token: &str) -> Result<Terms> {
        self.ledger.read(|snapshot| Terms::of(snapshot, token))
    }

    pub fn size(&self) -> u64 {
        self.ledger.read(|snapshot| Ok(snapshot.checkpoint.size)).unwrap()
    }
}
