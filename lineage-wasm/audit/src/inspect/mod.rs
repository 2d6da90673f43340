//! All that can be checked of a server, a static export or an evidence file. `verify` and the Audit page both run it.

mod evidence;
mod excerpt;
mod fault_file;
mod section;
mod witnesses;

pub use excerpt::Excerpt;
pub(crate) use fault_file::{FaultFile, Fork};
use lineage_api::LogInfo;
use lineage_proof::log::{Checkpoint, VerifierKey};
use lineage_proof::record::bundle::{Bundle, Witnessing};
use lineage_proof::record::evidence::{Evidence, EvidenceError};
use lineage_proof::verify::{Claim, Fault};
pub use section::Section;
use section::{SavedCheckpoint, SectionDetail};
use serde::{Deserialize, Serialize};
pub(crate) use witnesses::check_key_records;

use super::tile_host::is_gone;
use super::{CheckError, Client, TileHost, Transport, TreeReport, Trust, check_tree, escape};

/// The layout of a static export, as its `api/session` file states it.
pub const EXPORT_VERSION: u32 = 1;

/// What the check of a log is going through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Tree,
    #[default]
    Records,
}

#[derive(Clone, Debug, Default)]
pub struct Inspection {
    pub trust: Trust,
    /// Each must have cosigned the log's checkpoint or the earlier one.
    pub witnesses: Vec<VerifierKey>,
    /// With none, every domain that the reader has.
    pub domains: Vec<String>,
}

impl Inspection {
    /// Takes the checkpoint that the log must extend from an evidence file, a saved report or a signed note.
    pub fn since(&mut self, file: &[u8]) -> Result<(), CheckError> {
        let note = match Evidence::read(file) {
            Ok(evidence) => {
                self.trust.key.get_or_insert(evidence.key.into());
                let first = Bundle::from_bytes(evidence.bundles.first().copied().unwrap_or_default())?;
                self.trust.index_checkpoint = first.cover.index.map(|index| index.checkpoint);
                first.checkpoint
            }
            Err(EvidenceError::Foreign | EvidenceError::CutOff(0)) => {
                let text = String::from_utf8_lossy(file);
                let text = text.trim_start_matches('\u{feff}');
                let report: Vec<SavedCheckpoint> = serde_json::from_str(text).unwrap_or_default();
                let version = report.first().and_then(|first| first.version);
                if let Some(newer) = version.filter(|version| *version > section::REPORT_VERSION) {
                    return Err(CheckError::Unusable(format!(
                        "this report has format {newer}, which is newer than this reader"
                    )));
                }
                report.first().and_then(|first| first.checkpoint.as_deref()).unwrap_or(text).to_owned()
            }
            Err(error) => return Err(error.into()),
        };
        let unusable = |_| CheckError::Unusable("this is not an evidence file, a saved report or a checkpoint".into());
        self.trust.checkpoint = Some(Checkpoint::parse_saved(&note).map_err(unusable)?.note);
        self.trust.is_remembered = false;
        Ok(())
    }

    /// The tree, then each domain. `progress` is told how many entries of how many each has done.
    pub async fn log(
        mut self,
        transport: impl Transport + Clone,
        mut progress: impl FnMut(Phase, u64, u64),
    ) -> Result<Vec<Section>, CheckError> {
        self.trust = self.trust_in_witnesses()?;
        let mut host = TileHost::of_server(&transport);
        let info = match transport.get("/api/session").await.map(|info| serde_json::from_slice::<LogInfo>(&info)) {
            Ok(Ok(info)) => info,
            Err(CheckError::Fault(fault)) => return Ok(self.failed(fault, host.checkpoint().await.ok())),
            Err(error) if !(error.is_not_found() || (error.is_from_gateway() && is_gone(&error))) => return Err(error),
            _ => {
                host = self.plain_host(&transport).await?;
                LogInfo {
                    export: None,
                    key: String::new(),
                    origin: String::new(),
                    domains: Vec::new(),
                    witnessing: Witnessing::default(),
                }
            }
        };
        if let Some(newer) = info.export.filter(|version| *version > EXPORT_VERSION) {
            return Err(CheckError::Unusable(format!(
                "this export has format {newer}, which is newer than this reader"
            )));
        }
        let key = self.trust.key.clone().map_or_else(|| info.key.parse().map_err(CheckError::Unusable), Ok)?;
        self.check_witness_keys(&key)?;
        self.trust.key = Some(key);
        let note = host.checkpoint().await?;
        let tree = self.tree(&host, &note, &info, |done, size| progress(Phase::Tree, done, size));
        let (tree, key) = match tree.await {
            Err(CheckError::Fault(fault)) => return Ok(self.failed(fault, Some(note))),
            tree => tree?,
        };
        let mut progress = |done, size| progress(Phase::Records, done, size);
        let checkpoint = &tree.checkpoint;
        let mut readable: Vec<_> = info.domains.into_iter().map(|domain| domain.name).collect();
        if let Some(missing) = self.domains.iter().find(|wanted| !readable.contains(wanted)) {
            return Err(CheckError::Unusable(match info.export {
                None => format!("this reader has no domain {missing:?}; give a token for it"),
                Some(_) => format!("this export holds no records of the domain {missing:?}"),
            }));
        }
        readable.retain(|name| self.domains.is_empty() || self.domains.contains(name));
        let unread: Vec<_> = tree.domains.iter().filter(|name| !readable.iter().any(|read| read == *name)).collect();
        let title = format!("The log {}, {} entries", checkpoint.origin, checkpoint.size);
        // Each domain is proved against the tree's checkpoint, so that it cannot come from a fork.
        let mut tied = Trust { checkpoint: Some(checkpoint.note.clone()), is_remembered: false, ..self.trust.clone() };
        // A domain's bundles cannot bring a quorum that the reader's own file brought, or that the log lacks.
        let has_quorum = tree.claims.get(Claim::Witnessed).vouched.as_ref().is_some_and(|vouched| vouched.size > 0);
        if info.witnessing.is_empty() || !has_quorum {
            tied.policy = None;
        }
        let of_tree = tree.claims.clone();
        let domains_not_read = Some(unread.into_iter().map(ToString::to_string).collect());
        let detail = SectionDetail { domains_not_read, ..SectionDetail::default() };
        let section = Section { title, claims: tree.claims, detail };
        let mut sections = vec![section.of_log(&key, checkpoint)];
        for domain in readable {
            let checked = match info.export {
                None => check_domain(Client::new(transport.clone(), &domain, tied.clone()), &mut progress).await,
                Some(_) => {
                    let path = format!("/{}.evidence", escape(&domain));
                    let file = transport.get(&path).await;
                    let checked =
                        file.and_then(|file| Self::exported(&tied, &file, &domain, checkpoint, &mut progress));
                    checked.map_err(|error| match error {
                        _ if error.is_not_found() => CheckError::Unusable(format!("the export lacks {}", &path[1..])),
                        CheckError::Unusable(why) => CheckError::Unusable(format!("{}: {why}", &path[1..])),
                        other => other,
                    })
                }
            };
            let mut section = match checked {
                Err(CheckError::Fault(fault)) => Section::failed(format!("The domain {domain}"), fault),
                checked => checked?,
            };
            if section.claims.holds(if info.export.is_some() { Claim::Logged } else { Claim::NotRewritten }) {
                section.claims.copy(Claim::NotRewritten, &of_tree);
            }
            let lacks_policy = tied.policy.is_none() && self.trust.policy.is_some();
            let lacks_witnesses = section.claims.get(Claim::Witnessed).vouched.is_none();
            if section.claims.holds(Claim::Logged) && (lacks_policy || lacks_witnesses) {
                section.claims.copy(Claim::Witnessed, &of_tree);
            }
            section.detail.domain = Some(domain);
            sections.push(section);
        }
        Ok(sections)
    }

    /// The tree, with its witnesses and its changes of key. Also gives today's key.
    async fn tree(
        &mut self,
        host: &TileHost<'_, impl Transport>,
        note: &str,
        info: &LogInfo,
        progress: impl FnMut(u64, u64),
    ) -> Result<(TreeReport, VerifierKey), CheckError> {
        let signed = self.trust.open(note, &info.key)?;
        self.check_witness_keys(&signed.key)?;
        let given = self.size_vouched_for(&signed);
        self.trust.key = Some(signed.key.clone());
        self.trust.statements = signed.statements.clone();
        let witnessing = self.tie_cosigned(host, &signed, &info.witnessing).await?;
        let backing = self.trust.backing(&signed.checkpoint, &witnessing);
        // A mirror, which names no key, may have dropped the line that carries the statements.
        let is_mirror = info.key.is_empty() && signed.statements.is_empty();
        if witnesses::has_seen_commitment(&signed, given, backing.as_ref().ok())
            && host.first_served(signed.checkpoint.size).await? == 0
        {
            self.trust.key = Some(signed.key.clone().confirmed());
        }
        let mut tree = check_tree(host, note, &self.trust, progress).await?;
        if !is_mirror {
            check_key_records(&signed.statements, &tree.key_records, tree.first)?;
        }
        match backing {
            Ok(backing) => backing.claim(&mut tree.claims, None),
            Err(fault) => tree.claims.fail(fault),
        }
        self.witness(&tree.checkpoint, &witnessing.cosigned, &mut tree.claims);
        Ok((tree, VerifierKey::clone(&signed.key)))
    }

    /// A host of tiles alone, such as a mirror. It does not say what the log's key is.
    async fn plain_host<'a, T: Transport>(&self, transport: &'a T) -> Result<TileHost<'a, T>, CheckError> {
        for host in [TileHost::at_prefix(transport), TileHost::of_server(transport)] {
            if host.checkpoint().await.is_ok_and(|note| Checkpoint::parse(&note).is_ok()) {
                let no_key = || CheckError::Unusable("this address serves only a log's tiles; give its key".into());
                return self.trust.key.as_ref().map(|_| host).ok_or_else(no_key);
            }
        }
        Err(CheckError::Unusable("no Lineage log is at this address; give it without a page's path".into()))
    }

    /// The answer when the log itself fails. `note` is the checkpoint that was served.
    fn failed(&self, fault: Fault, note: Option<String>) -> Vec<Section> {
        vec![Section::failed("The log".into(), fault).of_failed_log(self.trust.key.as_deref(), note)]
    }
}

/// The full audit for an auditor, and for anyone else all that they see.
async fn check_domain(
    mut client: Client<impl Transport>,
    progress: impl FnMut(u64, u64),
) -> Result<Section, CheckError> {
    match client.audit(progress).await {
        Err(CheckError::Refused { status: 403, .. }) => Ok(Section {
            title: format!("The domain {}", client.domain),
            claims: client.survey().await?,
            detail: SectionDetail::default(),
        }),
        report => Ok(report?.into()),
    }
}
