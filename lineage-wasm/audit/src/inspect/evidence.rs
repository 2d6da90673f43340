//! Checking an evidence file, with no server to ask.

use lineage_proof::log::{Checkpoint, Digest, Note, merkle};
use lineage_proof::record::bundle::{Bundle, Cosigned};
use lineage_proof::record::evidence::{Evidence, EvidenceError, Manifest, Scope};
use lineage_proof::verify::{Claim, KeySource, leaf_hashes};
use lineage_rules::access::Reader;

use super::{FaultFile, Inspection, Section};
use crate::keys::{not_logged, open_earlier};
use crate::{Audit, CheckError, Page, Trust};

impl From<EvidenceError> for CheckError {
    fn from(error: EvidenceError) -> Self {
        match error {
            EvidenceError::Altered(_) => Claim::Intact.fails(None, error.to_string()).into(),
            _ => Self::Unusable(error.to_string()),
        }
    }
}

/// A file's first bundle, and the trust that it is to be proved under.
struct Opened<'a> {
    file: Evidence<'a>,
    first: Bundle,
    checkpoint: Checkpoint,
    trust: Trust,
    key: KeySource,
}

impl<'a> Opened<'a> {
    fn new(bytes: &'a [u8], mut trust: Trust) -> Result<Self, CheckError> {
        let file = Evidence::read(bytes)?;
        let mut first = Bundle::from_bytes(file.bundles.first().copied().unwrap_or_default())?;
        let (known, _) = trust.follow(&first.checkpoint, &file.manifest.key)?;
        if known.all().all(|key| *key != file.key) {
            let reason = format!(
                "the file is signed by another key: {}. If the log had that key before, give the key of that time, or \
                 today's as `lineage key --full` prints it",
                file.key
            );
            return Err(Claim::Logged.fails(None, reason).into());
        }
        let checkpoint = Checkpoint::clone(&*open_earlier(&first.checkpoint, &known).map_err(not_logged)?);
        let signer = Note::parse(&checkpoint.note).and_then(|note| known.signer_of(&note, checkpoint.size).cloned());
        let signer = signer.map_err(not_logged)?;
        // Or the thief of an old key could choose which of today's records a file holds.
        if Note::parse(file.seal).and_then(|seal| seal.verify(&signer)).is_err() {
            return Err(Claim::Logged.fails(None, "the file and its checkpoint are signed by different keys").into());
        }
        // One of another log is left for `admit` to fail.
        let earlier = trust.checkpoint.as_ref().and_then(|note| open_earlier(note, &known).ok());
        if let Some(earlier) = earlier.filter(|earlier| earlier.size > 0) {
            if earlier.size != checkpoint.size {
                first.consistency = consistency(&file, earlier.size, checkpoint.size)?;
            }
            let proof = first.consistency.clone();
            first.cover.witnessing.cosigned.push(Cosigned { checkpoint: earlier.note.clone(), proof });
        }
        let is_retired = signer != *known;
        trust.key = Some(if is_retired { signer.into() } else { known });
        let key = match trust.key_source() {
            KeySource::Server => KeySource::File,
            _ if is_retired => KeySource::Retired,
            source => source,
        };
        Ok(Self { file, first, checkpoint, trust, key })
    }

    fn page(mut self) -> Result<Page, CheckError> {
        let Manifest { domain, scope, size, .. } = &self.file.manifest;
        let mut proved = self.trust.prove(&self.first, domain, None)?;
        // A file has no further pages, so a row that starts late has lost records.
        proved.cover.next = None;
        let subject = proved.cover.subject.clone().filter(|_| *scope == Scope::Row);
        let mut page = Page::of(proved, subject, self.key)?;
        page.shown.size = page.shown.size.min(*size);
        if *scope == Scope::Decision {
            page.stand_alone("The file holds one decision and not its rows");
        }
        if *scope != Scope::List {
            page.check_nothing_newer(None)?;
        }
        Ok(page)
    }

    fn audit(mut self, mut progress: impl FnMut(u64, u64)) -> Result<Section, CheckError> {
        let admitted = self.trust.admit(&self.first)?;
        let backing = self.trust.backing_of(&admitted.0, &self.first.cover)?;
        let audit = Audit::new(&self.file.manifest.domain, admitted, self.key);
        let mut audit = audit.with_index(&self.first, self.trust.key.as_deref())?;
        let taken = self.file.bundles.iter().try_for_each(|bundle| {
            audit.take(&Bundle::from_bytes(bundle)?)?;
            let (done, size) = audit.progress();
            progress(done, size);
            Ok(())
        });
        let mut section = Section::from(audit.finish(taken.err()));
        backing.claim(&mut section.claims, None);
        Ok(section)
    }

    fn section(self, progress: impl FnMut(u64, u64)) -> Result<Section, CheckError> {
        let Manifest { domain, scope, query, size, .. } = self.file.manifest.clone();
        let size = size.min(self.checkpoint.size);
        let mut section = if scope == Scope::Domain {
            self.audit(progress)?
        } else {
            let Page { shown, claims, .. } = self.page()?;
            let what = match (&shown.subject, &shown.items[..]) {
                (Some(row), _) => row.to_string(),
                (_, [only]) if scope == Scope::Decision => format!("The decision {}", only.effect_id()),
                _ => "Decisions".into(),
            };
            let reader = match shown.reader == Reader::operator() {
                true => "the operator".into(),
                false => format!("{} {}", shown.reader.role, shown.reader.user),
            };
            let title = format!("{what} in {domain}, as shown to {}", reader.trim());
            let records = Some(shown.items.len() as u64);
            Section { title, claims, detail: super::SectionDetail { records, ..Default::default() } }
        };
        section.title += &format!(", as of entry {}", size.saturating_sub(1));
        section.detail.domain = Some(domain.to_string());
        section.detail.scope = Some(scope);
        section.detail.query = Some(query);
        Ok(section)
    }
}

/// A whole domain's file holds every leaf, so the proof from an earlier size can be worked out from it.
fn consistency(file: &Evidence, earlier: u64, size: u64) -> Result<Vec<Digest>, CheckError> {
    if file.manifest.scope != Scope::Domain || earlier > size {
        return Err(CheckError::Unusable(format!(
            "this file, of {size} entries, holds no proof from a checkpoint of {earlier}; check each against the live log"
        )));
    }
    let mut leaves = Vec::new();
    for bundle in &file.bundles {
        leaves.extend(Bundle::from_bytes(bundle)?.runs.iter().flat_map(leaf_hashes));
    }
    let root = |span: std::ops::Range<u64>| Some(merkle::root(leaves.get(span.start as usize..span.end as usize)?));
    Ok(merkle::consistency_path(earlier, size).into_iter().filter_map(root).collect())
}

impl Inspection {
    /// `progress` is told how many entries of how many the audit of a whole domain has done.
    pub fn evidence(&self, file: &[u8], progress: impl FnMut(u64, u64)) -> Result<Section, CheckError> {
        if let Some(fault) = FaultFile::read(file) {
            return self.fault_file(&fault);
        }
        let checked = Opened::new(file, self.trust.clone()).and_then(|opened| {
            let domain = &opened.file.manifest.domain;
            if let Some(other) = self.domains.iter().find(|wanted| domain != *wanted) {
                return Err(CheckError::Unusable(format!("this file is of the domain {domain}, not of {other:?}")));
            }
            let key = opened.trust.key.clone().unwrap_or(opened.file.key.clone().into());
            self.check_witness_keys(&key)?;
            let checkpoint = opened.checkpoint.clone();
            let cosigned = opened.first.cover.witnessing.cosigned.clone();
            let mut section = opened.section(progress)?.of_log(&key, &checkpoint);
            self.witness(&checkpoint, &cosigned, &mut section.claims);
            Ok(section)
        });
        let mut section = match checked {
            Err(CheckError::Fault(fault)) => {
                let read = Evidence::read(file).ok();
                let first = read.as_ref().and_then(|read| Bundle::from_bytes(read.bundles.first()?).ok());
                let key = self.trust.key.as_deref().or(read.as_ref().map(|read| &read.key));
                Section::failed("The evidence file".into(), fault).of_failed_log(key, first.map(|it| it.checkpoint))
            }
            checked => checked?,
        };
        section.detail.file = Some(Digest::of(file));
        Ok(section)
    }

    /// The records of a file that is not of a whole domain, to be shown.
    pub fn evidence_page(&self, file: &[u8]) -> Result<Page, CheckError> {
        Opened::new(file, self.trust.clone())?.page()
    }

    /// An export's file must be of the export's own tree, which has been proved against any earlier checkpoint.
    pub(super) fn exported(
        trust: &Trust,
        file: &[u8],
        domain: &str,
        tree: &Checkpoint,
        progress: impl FnMut(u64, u64),
    ) -> Result<Section, CheckError> {
        let opened = Opened::new(file, Trust { checkpoint: None, ..trust.clone() })?;
        // The tree's checkpoint is signed by today's key, which covers a file of the same root.
        let opened = Opened { key: trust.key_source(), ..opened };
        if (opened.checkpoint.size, opened.checkpoint.root, &*opened.file.manifest.domain)
            != (tree.size, tree.root, domain)
        {
            return Err(Claim::Logged.fails(None, "its evidence file is of another checkpoint or domain").into());
        }
        if !opened.file.manifest.query.is_empty() || opened.file.manifest.size < tree.size {
            return Err(Claim::NoGaps.fails(None, "its evidence file holds only a selection of the domain").into());
        }
        let mut section = opened.section(progress)?;
        section.detail.file = Some(Digest::of(file));
        Ok(section)
    }
}
