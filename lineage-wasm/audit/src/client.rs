//! Fetches bundles and proves them, each checkpoint against the one before.

use std::sync::Arc;

use lineage_api::parameter::INDEX;
use lineage_proof::log::{Checkpoint, KeyStatement, Kind, LogKey, MlDsa, Policy};
use lineage_proof::record::Record;
use lineage_proof::record::bundle::{Bundle, Cover};
use lineage_proof::value::{Name, Set, sort_by_key};
use lineage_proof::verify::{
    Claim, Erasures, Extension, Heads, OpenedBundle, Passed, Verified, check_extends, open_bundle,
};
use lineage_rules::domain::{Version, Versions};

use super::{Backing, CheckError, Transport, escape, query};

/// What a reader knows of a log before asking. Keep it between visits.
#[derive(Clone, Debug, Default)]
pub struct Trust {
    /// With none, the server's own is adopted.
    pub key: Option<LogKey>,
    /// Whether the key came from somewhere other than this server.
    pub key_given: bool,
    /// The last checkpoint seen.
    pub checkpoint: Option<String>,
    /// Whether a browser kept that checkpoint unasked. It then gives way to a log that says openly what it has lost.
    pub is_remembered: bool,
    /// What the log had said of its key by that checkpoint, once it is admitted.
    pub statements: Vec<KeyStatement>,
    /// The reader's own witnesses. With none, the server's are taken on its word.
    pub policy: Option<Arc<Policy>>,
    /// Without it, cosignatures of that kind are passed over.
    pub ml_dsa: Option<MlDsa>,
}

/// A bundle whose records are intact and logged.
#[derive(Clone, Debug)]
pub struct Proved {
    pub cover: Cover,
    pub checkpoint: Verified<Checkpoint>,
    pub extends: Option<Extension>,
    pub backing: Backing,
    pub(crate) intact: Passed,
    pub(crate) logged: Passed,
    pub versions: Versions,
    /// The records that the cover lists, in log order.
    pub items: Vec<Verified<Record>>,
    pub related: Vec<Verified<Record>>,
    /// The entries of a kind or version that this reader does not know.
    pub unknown: Vec<u64>,
    /// The index of heads, if the bundle came with it.
    pub heads: Option<Heads>,
}

impl Proved {
    /// The items, for work whose answer would be wrong without one of them.
    pub fn all_items(self) -> Result<Vec<Verified<Record>>, CheckError> {
        self.unknown.first().map_or(Ok(self.items), |entry| Err(CheckError::unknown(*entry)))
    }
}

impl Trust {
    pub fn given(key: impl Into<LogKey>) -> Self {
        Self { key: Some(key.into()), key_given: true, ..Self::default() }
    }

    /// The size from which the next checkpoint must be proved.
    pub fn size(&self) -> Option<u64> {
        Checkpoint::parse(self.checkpoint.as_ref()?).ok().map(|checkpoint| checkpoint.size)
    }

    /// Checks a bundle's checkpoint, and remembers it. Also gives the proof that it extends the one before.
    pub fn admit(&mut self, bundle: &Bundle) -> Result<(Verified<Checkpoint>, Option<Extension>), CheckError> {
        let signed = self.open(&bundle.checkpoint, &bundle.cover.key)?;
        let extends = match &signed.earlier {
            Some(earlier) => Some(Extension {
                passed: check_extends(earlier, &signed.checkpoint, &bundle.consistency)?,
                size: earlier.size,
            }),
            None => None,
        };
        self.adopt(&signed);
        Ok((signed.checkpoint, extends))
    }

    /// Checks every record of a bundle of one domain. `versions` are those already held.
    pub fn prove(&mut self, bundle: &Bundle, domain: &str, versions: Option<Versions>) -> Result<Proved, CheckError> {
        let (checkpoint, extends) = self.admit(bundle)?;
        let backing = self.backing_of(&checkpoint, &bundle.cover)?;
        let OpenedBundle { records, unknown, intact, logged } = open_bundle(bundle, &checkpoint)?;
        if let Some(record) = records.iter().find(|record| record.envelope.domain != domain) {
            return Err(Claim::Logged.fails(record.index, format!("it is not of the domain {domain}")).into());
        }
        // What seems to be missing may be in a record that this reader cannot read.
        let missing = |entry: Option<u64>, reason: &str| match unknown.first() {
            Some(unknown) => CheckError::unknown(*unknown),
            None => Claim::Complete.fails(entry, reason).into(),
        };
        let mut erasures = Erasures::default();
        records.iter().for_each(|record| erasures.note(record));
        erasures.check_named().map_err(|fault| missing(fault.entry, &fault.reason))?;
        let (definitions, records): (Vec<_>, Vec<_>) =
            records.into_iter().partition(|record| record.kind() == Kind::Domain);
        let mut all: Vec<_> = versions.iter().flat_map(|versions| versions.all()).cloned().collect();
        let held: Set<_> = all.iter().map(|version| version.index).collect();
        for record in definitions.iter().filter(|record| !held.contains(&record.index)) {
            let unreadable = |problem| {
                CheckError::Unusable(format!("the domain version in entry {} cannot be read: {problem}", record.index))
            };
            all.push(Arc::new(Version::of(record).map_err(unreadable)?));
        }
        sort_by_key(&mut all, |version| version.index);
        let versions =
            Versions::from_ascending(all).ok_or_else(|| missing(None, "no version of the domain was sent"))?;
        if let Some(record) =
            records.iter().find(|record| record.envelope.rules.is_some() && versions.of(record).is_none())
        {
            return Err(missing(Some(record.index), "the domain version that it names was not sent"));
        }
        let listed: Set<_> = bundle.cover.items.iter().collect();
        let (items, related) = records.into_iter().partition(|record| listed.contains(&record.index));
        let heads = match bundle.cover.index.as_ref().zip(self.key.as_ref()) {
            Some((carried, key)) => Heads::open(carried, key, &checkpoint, domain)?,
            None => None,
        };
        Ok(Proved {
            heads,
            cover: bundle.cover.clone(),
            checkpoint,
            extends,
            backing,
            intact,
            logged,
            versions,
            items,
            related,
            unknown,
        })
    }
}

/// One reader's dealings with one domain of one log.
pub struct Client<T> {
    pub transport: T,
    pub domain: Name,
    pub trust: Trust,
    /// Sent with every request: `as` and `viewer`.
    pub reading_as: Vec<(&'static str, String)>,
    /// Whether pages ask for only the domain versions that they need. Servers of release 0.1.0 refuse that.
    pub spares_versions: bool,
    pub(super) versions: Option<Versions>,
    /// Whether `versions` lacks none before its newest.
    holds_every_version: bool,
}

impl<T: Transport> Client<T> {
    pub fn new(transport: T, domain: impl AsRef<str>, trust: Trust) -> Self {
        Self {
            transport,
            domain: Name::new(domain),
            trust,
            reading_as: Vec::new(),
            spares_versions: false,
            versions: None,
            holds_every_version: false,
        }
    }

    /// The path of a route under `/api/sealed/{domain}`.
    pub fn path(&self, route: &str, pairs: Vec<(&str, String)>) -> String {
        format!(
            "/api/sealed/{}{route}?{}",
            escape(&self.domain),
            query(pairs.into_iter().chain(self.reading_as.clone()))
        )
    }

    /// A request that may ask for the index of heads. A server that has none refuses that, and is asked again without.
    pub(super) async fn bundle(
        &self,
        route: &str,
        mut pairs: Vec<(&str, String)>,
        body: Option<String>,
    ) -> Result<Bundle, CheckError> {
        loop {
            let reply = self.transport.request(&self.path(route, pairs.clone()), body.clone()).await;
            match pairs.iter().position(|(name, _)| *name == INDEX.name) {
                Some(asked) if matches!(reply, Err(CheckError::Refused { status: 400, .. })) => pairs.remove(asked),
                _ => return Ok(Bundle::from_bytes(&reply?)?),
            };
        }
    }

    /// Fetches and proves one bundle. What it gives has every version of the domain.
    pub async fn fetch(
        &mut self,
        route: &str,
        mut pairs: Vec<(&str, String)>,
        body: Option<String>,
    ) -> Result<Proved, CheckError> {
        let held = self.versions.as_ref().filter(|_| self.holds_every_version);
        pairs.extend(held.map(|versions| ("rules", versions.newest().index.to_string())));
        let proved = self.fetch_as_asked(route, pairs, body).await?;
        self.holds_every_version = true;
        Ok(proved)
    }

    /// As [`Self::fetch`], for a page, which needs only the newest version and those of its own records.
    pub(super) async fn fetch_page(&mut self, mut pairs: Vec<(&str, String)>) -> Result<Proved, CheckError> {
        if self.holds_every_version || !self.spares_versions {
            return self.fetch("", pairs, None).await;
        }
        pairs.push(("versions", "needed".into()));
        pairs.extend(self.versions.as_ref().map(|versions| ("rules", versions.newest().index.to_string())));
        let proved = self.fetch_as_asked("", pairs, None).await?;
        // An auditor's views and what-ifs use the indexes of every version, so an auditor is sent them all.
        self.holds_every_version = proved.versions.newest().role(&proved.cover.role).is_some_and(|role| role.audits);
        Ok(proved)
    }

    async fn fetch_as_asked(
        &mut self,
        route: &str,
        mut pairs: Vec<(&str, String)>,
        body: Option<String>,
    ) -> Result<Proved, CheckError> {
        pairs.extend(self.trust.size().map(|size| ("since", size.to_string())));
        let bundle = self.bundle(route, pairs, body).await?;
        let proved = self.trust.prove(&bundle, &self.domain, self.versions.clone())?;
        if let Some((_, role)) = self.reading_as.iter().find(|(name, role)| *name == "as" && proved.cover.role != *role)
        {
            let reason = format!("you asked to read as {role}, and were answered as {}", proved.cover.role);
            return Err(Claim::Complete.fails(None, reason).into());
        }
        self.versions = Some(proved.versions.clone());
        Ok(proved)
    }
}
