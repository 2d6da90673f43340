//! Reading a checked file's decisions a page at a time. A worker picks out the records, and the page proves them again.

use std::collections::{BTreeSet, VecDeque};

use lineage_proof::log::{Checkpoint, Digest, Entry, Kind, Leaf};
use lineage_proof::record::bundle::{Bundle, Run, RunItem};
use lineage_proof::record::evidence::{Evidence, Scope};
use lineage_proof::record::{Disclosed, Record};
use lineage_proof::value::{Map, Name, Set};
use lineage_proof::verify::{Checked, Verified, check_run};
use serde::{Deserialize, Serialize};

use crate::{CheckError, Page, Trust, spellings};

const PAGE: usize = 25;

/// Which decisions of a file to read, newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// An effect id, an entry's number, a row such as `Deal 42`, a user, an intent or a status. Empty for all.
    pub search: String,
    /// The entry before which the page starts.
    pub before: Option<u64>,
}

/// What one pass over a file notes.
#[derive(Default)]
struct Picked {
    /// The newest matches, and one more if there are older ones.
    items: VecDeque<(u64, Name)>,
    versions: Vec<u64>,
    /// By effect id, the records that reverse, appeal against or review it.
    concerning: Map<Name, Vec<(u64, Name)>>,
    /// By entry, the erasures that took parts of it.
    erasures: Map<u64, BTreeSet<u64>>,
}

impl Picked {
    fn note(&mut self, record: &Record, is_match: bool) {
        if record.kind() == Kind::Domain {
            self.versions.push(record.index);
        }
        if is_match {
            self.items.push_front((record.index, record.effect_id()));
            self.items.truncate(PAGE + 1);
        }
        for decision in record.concerns() {
            if let Disclosed::Open(effect_id) = decision {
                self.concerning.entry(effect_id.clone()).or_default().push((record.index, record.effect_id()));
            }
        }
        for (entry, _) in record.erases() {
            self.erasures.entry(entry).or_default().insert(record.index);
        }
    }

    /// The items, with all that bears on how they read.
    fn entries(&self) -> BTreeSet<u64> {
        let mut entries: BTreeSet<_> = self.versions.iter().copied().collect();
        let mut waiting: Vec<_> = self.items.iter().collect();
        while let Some((entry, effect_id)) = waiting.pop() {
            if entries.insert(*entry) {
                waiting.extend(self.concerning.get(effect_id).into_iter().flatten());
            }
        }
        let mut waiting: Vec<_> = entries.iter().copied().collect();
        while let Some(entry) = waiting.pop() {
            let erasures = self.erasures.get(&entry).into_iter().flatten().copied();
            waiting.extend(erasures.filter(|erasure| entries.insert(*erasure)));
        }
        entries
    }
}

impl Excerpt {
    /// A bundle of one page of `file`, which must be the very file that was checked: the one whose hash is `checked`.
    /// `progress` is told how many of how many of its bundles have been searched.
    pub fn pick(
        &self,
        file: &[u8],
        checked: Digest,
        mut trust: Trust,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Bundle, CheckError> {
        if Digest::of(file) != checked {
            return Err(CheckError::Unusable("the file has changed since it was checked; check it again".into()));
        }
        let file = Evidence::read(file)?;
        let mut page = Bundle::from_bytes(file.bundles.first().copied().unwrap_or_default())?;
        let (checkpoint, _) = trust.admit(&page)?;
        let listed: Set<_> = page.cover.items.iter().copied().collect();
        let is_listed = |record: &Record| match file.manifest.scope {
            Scope::Domain => record.kind().is_listed() && record.envelope.domain == file.manifest.domain,
            _ => listed.contains(&record.index),
        };
        let mut picked = Picked::default();
        let mut ends = Vec::new();
        for bundle in &file.bundles {
            let runs = Bundle::from_bytes(bundle)?.runs;
            for run in &runs {
                for entry in check_run(run, &checkpoint)? {
                    if let Checked::Record(record) = entry {
                        picked.note(&record, is_listed(&record) && self.matches(&record));
                    }
                }
            }
            ends.push(runs.iter().map(|run| run.start + run.items.len() as u64).max().unwrap_or(0));
            progress(ends.len() as u64, file.bundles.len() as u64);
        }
        let has_older = picked.items.len() > PAGE;
        picked.items.truncate(PAGE);
        let entries = picked.entries();
        page.runs.clear();
        let mut start = 0;
        for (bundle, end) in file.bundles.iter().zip(ends) {
            if entries.iter().any(|entry| (start..end).contains(entry)) {
                for run in Bundle::from_bytes(bundle)?.runs {
                    page.runs.extend(keeping(&entries, run, &checkpoint)?);
                }
            }
            start = end;
        }
        page.cover.items = picked.items.iter().rev().map(|(entry, _)| *entry).collect();
        page.cover.next = page.cover.items.first().copied().filter(|_| has_older);
        page.cover.subject = None;
        page.cover.index = None;
        Ok(page)
    }

    /// The page of what [`Self::pick`] gave.
    pub fn open(bundle: &Bundle, domain: &str, mut trust: Trust) -> Result<Page, CheckError> {
        let proved = crate::Proved::of(&mut trust, bundle, domain, None)?;
        Ok(Page::of(proved, None, trust.key_source())?)
    }

    fn matches(&self, record: &Record) -> bool {
        if self.before.is_some_and(|before| record.index >= before) {
            return false;
        }
        let search = self.search.trim();
        if search.is_empty() {
            return true;
        }
        let mut names = vec![record.effect_id().to_string(), record.index.to_string()];
        names.extend(record.envelope.intent.as_ref().map(ToString::to_string));
        names.extend(record.envelope.status.map(|status| status.name().to_owned()));
        if let Disclosed::Open(user) = record.proposer() {
            names.push(user.to_string());
        }
        let typed_id = search.split_once(' ').map_or(search, |(_, id)| id.trim());
        for row in record.links().map(|link| link.row) {
            names.push(row.id.to_string());
            if spellings(&lineage_proof::value::RowKey::new(&row.entity, typed_id)).contains(&row) {
                names.push(format!("{} {typed_id}", row.entity));
            }
        }
        names.iter().any(|name| name.eq_ignore_ascii_case(search))
    }
}

/// The run with a leaf in place of each record but those of `entries`, so that its proof still holds. `None` if it has
/// none of them.
fn keeping(
    entries: &BTreeSet<u64>,
    mut run: Run,
    checkpoint: &Verified<Checkpoint>,
) -> Result<Option<Run>, CheckError> {
    if entries.range(run.start..run.start + run.items.len() as u64).next().is_none() {
        return Ok(None);
    }
    let mut previous = run.previous;
    let checked = check_run(&run, checkpoint)?;
    for (item, entry) in run.items.iter_mut().zip(checked) {
        match entry {
            Checked::Leaf(_, leaf) => previous = leaf.entry,
            Checked::Unknown(index) => return Err(CheckError::unknown(index)),
            Checked::Record(record) => {
                let rules = record.envelope.rules.unwrap_or(record.digest);
                previous = Entry::hash_of_record(record.index, previous, record.digest, rules);
                if !entries.contains(&record.index) {
                    let domain = record.envelope.domain.clone();
                    *item = RunItem::Leaf(Leaf::new(record.kind(), domain, record.digest, previous));
                }
            }
        }
    }
    Ok(Some(run))
}
