//! A bundle of one domain, opened: Intact and Logged.

use lineage_proof::log::{Checkpoint, Kind};
use lineage_proof::record::Record;
use lineage_proof::record::bundle::Bundle;
use lineage_proof::value::Set;
use lineage_proof::verify::{Claim, Erasures, Extension, Heads, OpenedBundle, Passed, Verified, open_bundle};

use super::{Backing, CheckError, Trust};

pub struct Received {
    pub checkpoint: Verified<Checkpoint>,
    pub extends: Option<Extension>,
    pub backing: Backing,
    pub intact: Passed,
    pub logged: Passed,
    /// The domain's versions, in log order.
    pub definitions: Vec<Verified<Record>>,
    /// The records that the cover lists, in log order.
    pub items: Vec<Verified<Record>>,
    pub related: Vec<Verified<Record>>,
    /// The entries of a kind or version that this reader does not know.
    pub unknown: Vec<u64>,
    /// The index of heads, if the bundle came with it.
    pub heads: Option<Heads>,
}

impl Trust {
    /// Checks every record of a bundle.
    pub fn receive(&mut self, bundle: &Bundle, domain: &str) -> Result<Received, CheckError> {
        let (checkpoint, extends) = self.admit(bundle)?;
        let backing = self.backing_of(&checkpoint, &bundle.cover)?;
        let OpenedBundle { records, unknown, intact, logged } = open_bundle(bundle, &checkpoint)?;
        let listed: Set<_> = bundle.cover.items.iter().copied().collect();
        let [mut definitions, mut items, mut related] = [const { Vec::new() }; 3];
        let mut erasures = Erasures::default();
        for record in records {
            if record.envelope.domain != domain {
                return Err(Claim::Logged.fails(record.index, format!("it is not of the domain {domain}")).into());
            }
            erasures.note(&record);
            match record.kind() {
                Kind::Domain => definitions.push(record),
                _ if listed.contains(&record.index) => items.push(record),
                _ => related.push(record),
            }
        }
        let mut received = Received {
            checkpoint,
            extends,
            backing,
            intact,
            logged,
            definitions,
            items,
            related,
            unknown,
            heads: None,
        };
        erasures.check_named().map_err(|fault| received.lacks(fault.entry, &fault.reason))?;
        if let Some((carried, key)) = bundle.cover.index.as_ref().zip(self.key.as_ref()) {
            received.heads = Heads::open(carried, key, &received.checkpoint, domain)?;
        }
        Ok(received)
    }
}

impl Received {
    /// What seems to be missing may be in a record that this reader cannot read.
    fn lacks(&self, entry: Option<u64>, reason: &str) -> CheckError {
        match self.unknown.first() {
            Some(unknown) => CheckError::unknown(*unknown),
            None => Claim::Complete.fails(entry, reason).into(),
        }
    }

    pub fn lacks_every_version(&self) -> CheckError {
        self.lacks(None, "no version of the domain was sent")
    }

    /// `has_version` says whether the reader holds the domain version that a record names.
    pub fn check_versions(&self, has_version: &dyn Fn(&Record) -> bool) -> Result<(), CheckError> {
        let mut records = self.items.iter().chain(&self.related);
        match records.find(|record| record.envelope.rules.is_some() && !has_version(record)) {
            Some(record) => Err(self.lacks(Some(record.index), "the domain version that it names was not sent")),
            None => Ok(()),
        }
    }
}
