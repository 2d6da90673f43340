//! Fetches bundles and proves them, each checkpoint against the one before.

use std::sync::Arc;

use lineage_api::parameter::INDEX;
use lineage_proof::log::Checkpoint;
use lineage_proof::record::Record;
use lineage_proof::record::bundle::{Bundle, Cover};
use lineage_proof::value::{Name, Set, sort_by_key};
use lineage_proof::verify::{Claim, Extension, Heads, Passed, Verified};
use lineage_reader::Received;
use lineage_rules::domain::{Version, Versions};

use super::{Backing, CheckError, Transport, Trust, escape, query};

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
    /// Checks every record of a bundle of one domain, and reads its rules. `versions` are those already held.
    pub fn of(
        trust: &mut Trust,
        bundle: &Bundle,
        domain: &str,
        versions: Option<Versions>,
    ) -> Result<Self, CheckError> {
        let received = trust.receive(bundle, domain)?;
        let mut all: Vec<_> = versions.iter().flat_map(|versions| versions.all()).cloned().collect();
        let held: Set<_> = all.iter().map(|version| version.index).collect();
        for record in received.definitions.iter().filter(|record| !held.contains(&record.index)) {
            let unreadable = |problem| {
                CheckError::Unusable(format!("the domain version in entry {} cannot be read: {problem}", record.index))
            };
            all.push(Arc::new(Version::of(record).map_err(unreadable)?));
        }
        sort_by_key(&mut all, |version| version.index);
        let versions = Versions::from_ascending(all).ok_or_else(|| received.lacks_every_version())?;
        received.check_versions(&|record| versions.of(record).is_some())?;
        let Received { checkpoint, extends, backing, intact, logged, items, related, unknown, heads, .. } = received;
        let cover = bundle.cover.clone();
        Ok(Self { cover, checkpoint, extends, backing, intact, logged, versions, items, related, unknown, heads })
    }

    /// The items, for work whose answer would be wrong without one of them.
    pub fn all_items(self) -> Result<Vec<Verified<Record>>, CheckError> {
        self.unknown.first().map_or(Ok(self.items), |entry| Err(CheckError::unknown(*entry)))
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
        let proved = Proved::of(&mut self.trust, &bundle, &self.domain, self.versions.clone())?;
        if let Some((_, role)) = self.reading_as.iter().find(|(name, role)| *name == "as" && proved.cover.role != *role)
        {
            let reason = format!("you asked to read as {role}, and were answered as {}", proved.cover.role);
            return Err(Claim::Complete.fails(None, reason).into());
        }
        self.versions = Some(proved.versions.clone());
        Ok(proved)
    }
}
