//! A full audit that goes on: each round takes only the entries since the last, and gives what it changed to be saved.

mod erasures;
mod keys;
mod proof;
mod saved;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use lineage_api::parameter::{FROM, INDEX, SINCE, SIZE};
use lineage_proof::log::{Digest, KeyStatement};
use lineage_proof::record::bundle::{Bundle, RunItem};
use lineage_proof::record::{Draft, Sealed};
use lineage_proof::value::{Name, Time};
use lineage_proof::verify::Fault;
pub use proof::FaultProof;
pub use saved::Change;
use serde::{Deserialize, Serialize};

use super::{Audit, EXTENSIONS, Report, index_of};
use crate::{Backing, CheckError, Client, Reply, Transport, Trust};

pub struct Monitor {
    domain: Name,
    /// As of the audit's checkpoint.
    trust: Trust,
    /// `None` until the first round.
    audit: Option<Audit>,
    /// The last two checkpoints that passed, and the two that the round under way was given.
    passed: Notes,
    offered: Notes,
    backing: Backing,
    awaited: Option<Awaited>,
    /// The entry and digest of each record of this round that changes the log's key or origin.
    key_records: Vec<(u64, Digest)>,
    /// The records that the audit needs again after a restart, by entry: versions, holds and corrections.
    kept: BTreeMap<u64, Sealed>,
    unsaved: BTreeSet<u64>,
    /// The record that a fault names, if that was in hand.
    at_fault: Option<Draft>,
    is_spoiled: bool,
}

#[derive(Clone, Debug, Default)]
struct Notes {
    main: Option<String>,
    index: Option<String>,
    /// The checkpoints that came with cosignatures.
    cosigned: Vec<String>,
}

/// The first `size` entries were seen at `since`, and the quorum of the monitor's policy has yet to cosign them all.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Awaited {
    pub size: u64,
    pub since: Time,
}

/// One round that met no fault.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Round {
    /// The first entry that was new.
    pub from: u64,
    /// Its counts are of this round alone.
    #[serde(flatten)]
    pub report: Report,
    /// The new entries that name the log's next key, or change its key or origin.
    pub key_entries: Vec<u64>,
    /// What each of those says.
    #[serde(skip)]
    pub key_statements: Vec<KeyStatement>,
    /// The index is not of now, so the log may have gone on unseen.
    pub is_stale: bool,
    pub awaited: Option<Awaited>,
    pub requests: u64,
    pub bytes_fetched: u64,
    /// An erasure took values that had been saved, so no copy of the old items may be left.
    #[serde(skip)]
    pub has_erased: bool,
}

struct Counted<'a, T> {
    transport: &'a T,
    requests: Cell<u64>,
    bytes: Cell<u64>,
}

impl<T: Transport> Transport for Counted<'_, T> {
    fn now(&self) -> Option<Time> {
        self.transport.now()
    }

    async fn send(&self, path: &str, body: Option<String>) -> Result<Reply, String> {
        let reply = self.transport.send(path, body).await?;
        self.requests.update(|requests| requests + 1);
        self.bytes.update(|bytes| bytes + reply.body.len() as u64);
        Ok(reply)
    }
}

fn records_of(bundle: &Bundle) -> impl Iterator<Item = (u64, &Sealed)> {
    let items = bundle.runs.iter().flat_map(|run| (0..).map(|offset| run.start.saturating_add(offset)).zip(&run.items));
    items.filter_map(|(entry, item)| if let RunItem::Record(sealed) = item { Some((entry, sealed)) } else { None })
}

impl Monitor {
    /// One that has seen nothing yet. [`Self::restore`] gives it what an earlier one saved.
    pub fn new(domain: &str, trust: Trust) -> Self {
        Self {
            domain: domain.into(),
            trust,
            audit: None,
            passed: Notes::default(),
            offered: Notes::default(),
            backing: Backing::default(),
            awaited: None,
            key_records: Vec::new(),
            kept: BTreeMap::new(),
            unsaved: BTreeSet::new(),
            at_fault: None,
            is_spoiled: false,
        }
    }

    /// Whether a round stopped part of the way. Such a monitor must not be saved, but restored anew.
    pub fn is_spoiled(&self) -> bool {
        self.is_spoiled
    }

    fn taken(&self) -> u64 {
        self.audit.as_ref().map_or(0, |audit| audit.sweep.taken())
    }

    /// Audits what is new.
    pub async fn check(&mut self, transport: &impl Transport) -> Result<Round, CheckError> {
        let counted = Counted { transport, requests: Cell::new(0), bytes: Cell::new(0) };
        let mut client = Client::new(counted, &self.domain, self.trust.clone());
        let (from, asked) = (self.taken(), transport.now());
        let mut has_erased = self.take_news(&mut client).await?;
        for _ in 0..EXTENSIONS {
            if self.audit.as_ref().is_some_and(|audit| audit.sweep.awaits_erasure()) {
                has_erased |= self.take_news(&mut client).await?;
            }
        }
        let audit = self.audit.as_mut().ok_or_else(|| CheckError::Unusable("no audit has begun".into()))?;
        client.deferred(audit).await?;
        let swept = audit.sweep.finish()?;
        let mut report = Report::of(audit, Ok(swept));
        self.backing.claim(&mut report.claims, None);
        if let Some(fault) = report.claims.fault() {
            return Err(fault.into());
        } else if let Some(shortfall) = report.claims.shortfall() {
            return Err(CheckError::Unusable(shortfall.reason.clone()));
        }
        audit.history.end_round();
        audit.sweep.forget_clock_resets();
        let key_statements = self.check_statements()?;
        let key_entries = key_statements.iter().map(|statement| statement.entry).collect();
        let is_stale = report.doubt_if_stale(asked, transport.now());
        self.await_witnesses(report.size, asked);
        self.passed = self.offered.clone();
        self.is_spoiled = false;
        let Counted { requests, bytes, .. } = client.transport;
        let (requests, bytes_fetched, awaited) = (requests.get(), bytes.get(), self.awaited);
        Ok(Round { from, report, key_entries, key_statements, is_stale, awaited, requests, bytes_fetched, has_erased })
    }

    /// An operator who forks the log can still show old cosignatures. So the monitor notes how long it has waited.
    fn await_witnesses(&mut self, size: u64, now: Option<Time>) {
        let needs_quorum = self.trust.policy.as_ref().is_some_and(|policy| policy.has_quorum());
        let witnessed = self.backing.size_by_given_policy();
        let oldest = self.awaited.into_iter().chain(now.map(|since| Awaited { size, since }));
        self.awaited = oldest.filter(|_| needs_quorum).find(|awaited| awaited.size > witnessed);
    }

    /// Takes the log up to the server's newest checkpoint. Gives whether an erasure took values that were held.
    async fn take_news<T: Transport>(&mut self, client: &mut Client<T>) -> Result<bool, CheckError> {
        let start = self.taken();
        let since = client.trust.size().map(|size| SINCE.is(size));
        let mut bundle = client.range([FROM.is(start), INDEX.is(1)].into_iter().chain(since).collect()).await?;
        let size = self.begin(client, &bundle)?;
        let mut has_erased = false;
        loop {
            let before = self.taken();
            has_erased |= self.prepare_for(client, &bundle, start).await?;
            self.take(&bundle)?;
            self.note_key_records(&bundle);
            if self.taken() >= size || self.taken() == before {
                return Ok(has_erased);
            }
            let index = self.offered.index.as_ref().map(|_| INDEX.is(1));
            bundle = client.range([FROM.is(self.taken()), SIZE.is(size)].into_iter().chain(index).collect()).await?;
        }
    }

    /// Moves the audit on to the checkpoints of a first bundle, and gives the size to reach.
    fn begin<T: Transport>(&mut self, client: &mut Client<T>, first: &Bundle) -> Result<u64, CheckError> {
        let index = first.cover.index.as_ref().map(|index| index.checkpoint.clone());
        let cosigned = first.cover.witnessing.cosigned.iter().map(|cosigned| cosigned.checkpoint.clone()).collect();
        self.offered = Notes { main: Some(first.checkpoint.clone()), index, cosigned };
        let (checkpoint, extends) = client.trust.admit(first)?;
        if self.passed.index.is_some() && self.offered.index.is_none() {
            return Err(CheckError::Unusable("the server no longer sends its index of heads".into()));
        }
        self.confirm_rotation(&mut client.trust);
        self.is_spoiled = true;
        self.trust = client.trust.clone();
        let index = index_of(first, &client.trust)?;
        self.backing = client.trust.backing_of(&checkpoint, &first.cover)?;
        let key = self.trust.key_source();
        let audit = self.audit.get_or_insert_with(|| Audit::new(&self.domain, (checkpoint.clone(), extends), key));
        (audit.extends, audit.key) = (extends, key);
        audit.sweep.derive_index(None);
        audit.sweep.advance(checkpoint.clone(), index);
        audit.history.touched.get_or_insert_default();
        Ok(checkpoint.size)
    }

    fn take(&mut self, bundle: &Bundle) -> Result<(), Fault> {
        let taken = self.audit.as_mut().map_or(Ok(()), |audit| audit.take(bundle));
        taken.inspect_err(|fault| {
            let named = records_of(bundle).find(|(entry, _)| Some(*entry) == fault.entry);
            self.at_fault = named.and_then(|(_, sealed)| sealed.open().ok());
        })
    }
}
