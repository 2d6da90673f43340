//! Checking an evidence file, with no server to ask.

use lineage_proof::log::{Checkpoint, Digest};
use lineage_proof::record::bundle::Bundle;
use lineage_proof::record::evidence::{Evidence, Manifest, Scope};
use lineage_proof::verify::Claim;
use lineage_reader::OpenedFile;
use lineage_rules::access::Reader;

use super::section::SectionDetail;
use super::{FaultFile, Inspection, Section};
use crate::{Audit, CheckError, Page, Proved, Trust};

fn page(mut opened: OpenedFile) -> Result<Page, CheckError> {
    let Manifest { domain, scope, size, .. } = &opened.file.manifest;
    let mut proved = Proved::of(&mut opened.trust, &opened.first, domain, None)?;
    // A file has no further pages, so a row that starts late has lost records.
    proved.cover.next = None;
    let subject = proved.cover.subject.clone().filter(|_| *scope == Scope::Row);
    let mut page = Page::of(proved, subject, opened.key)?;
    page.size = page.size.min(*size);
    if *scope == Scope::Decision {
        page.stand_alone("The file holds one decision and not its rows");
    }
    if *scope != Scope::List {
        page.check_nothing_newer(None)?;
    }
    Ok(page)
}

fn audit(mut opened: OpenedFile, mut progress: impl FnMut(u64, u64)) -> Result<Section, CheckError> {
    let admitted = opened.trust.admit(&opened.first)?;
    let backing = opened.trust.backing_of(&admitted.0, &opened.first.cover)?;
    let audit = Audit::new(&opened.file.manifest.domain, admitted, opened.key);
    let mut audit = audit.with_index(&opened.first, &opened.trust)?;
    let taken = opened.file.bundles.iter().try_for_each(|bundle| {
        audit.take(&Bundle::from_bytes(bundle)?)?;
        let (done, size) = audit.progress();
        progress(done, size);
        Ok(())
    });
    let mut section = Section::from(audit.finish(taken.err()));
    backing.claim(&mut section.claims, None);
    Ok(section)
}

fn section(opened: OpenedFile, progress: impl FnMut(u64, u64)) -> Result<Section, CheckError> {
    let Manifest { domain, scope, query, size, .. } = opened.file.manifest.clone();
    let mut size = size.min(opened.checkpoint.size);
    let mut section = if scope == Scope::Domain {
        audit(opened, progress)?
    } else {
        let Page { shown, claims, .. } = page(opened)?;
        size = shown.size;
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
        Section { title, claims, detail: SectionDetail { records, ..Default::default() } }
    };
    section.title += &format!(", as of entry {}", size.saturating_sub(1));
    section.detail.domain = Some(domain.to_string());
    section.detail.scope = Some(scope);
    section.detail.query = Some(query);
    Ok(section)
}

fn saved_checkpoint(file: &[u8]) -> Option<Checkpoint> {
    Checkpoint::parse_saved(str::from_utf8(file).ok()?.trim_start_matches('\u{feff}')).ok()
}

impl Inspection {
    /// `progress` is told how many entries of how many the audit of a whole domain has done.
    pub fn evidence(&self, file: &[u8], progress: impl FnMut(u64, u64)) -> Result<Section, CheckError> {
        if let Some(fault) = FaultFile::read(file) {
            return self.fault_file(&fault);
        }
        if let Some(checkpoint) = saved_checkpoint(file) {
            return self.two_checkpoints(checkpoint);
        }
        let checked = OpenedFile::new(file, self.trust_in_witnesses()?).and_then(|opened| {
            let domain = &opened.file.manifest.domain;
            if let Some(other) = self.domains.iter().find(|wanted| domain != *wanted) {
                return Err(CheckError::Unusable(format!("this file is of the domain {domain}, not of {other:?}")));
            }
            let key = opened.trust.key.clone().unwrap_or(opened.file.key.clone().into());
            self.check_witness_keys(&key)?;
            let checkpoint = opened.checkpoint.clone();
            let cosigned = opened.first.cover.witnessing.cosigned.clone();
            let mut section = section(opened, progress)?.of_log(&key, &checkpoint);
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
        page(OpenedFile::new(file, self.trust.clone())?)
    }

    /// An export's file must be of the export's own tree, which has been proved against any earlier checkpoint.
    pub(super) fn exported(
        trust: &Trust,
        file: &[u8],
        domain: &str,
        tree: &Checkpoint,
        progress: impl FnMut(u64, u64),
    ) -> Result<Section, CheckError> {
        let opened = OpenedFile::new(file, Trust { checkpoint: None, ..trust.clone() })?;
        // The tree's checkpoint is signed by today's key, which covers a file of the same root.
        let opened = OpenedFile { key: trust.key_source(), ..opened };
        if (opened.checkpoint.size, opened.checkpoint.root, &*opened.file.manifest.domain)
            != (tree.size, tree.root, domain)
        {
            return Err(Claim::Logged.fails(None, "its evidence file is of another checkpoint or domain").into());
        }
        if !opened.file.manifest.query.is_empty() || opened.file.manifest.size < tree.size {
            return Err(Claim::NoGaps.fails(None, "its evidence file holds only a selection of the domain").into());
        }
        let mut section = section(opened, progress)?;
        section.detail.file = Some(Digest::of(file));
        Ok(section)
    }
}
