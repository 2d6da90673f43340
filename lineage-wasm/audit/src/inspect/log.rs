//! The check of a whole log, on a server or in an export: its tree and, side by side with that, each domain.

use std::cell::{Cell, RefCell};
use std::pin::pin;

use futures_util::future::{self, Either};
use lineage_api::LogInfo;
use lineage_proof::log::{Checkpoint, VerifierKey};
use lineage_proof::record::bundle::Witnessing;
use lineage_proof::value::Name;
use lineage_proof::verify::{Claim, Claims, Fault};

use super::section::SectionDetail;
use super::{EXPORT_VERSION, Inspection, Phase, Section, check_key_records, witnesses};
use crate::tile_host::is_gone;
use crate::{Backing, CheckError, Client, Signed, TileHost, Transport, TreeReport, Trust, check_tree, escape};

/// A log's checkpoint, with what stands behind it. Its leaves have yet to be read.
struct Opened {
    signed: Signed,
    witnessing: Witnessing,
    backing: Result<Backing, Fault>,
}

impl Inspection {
    /// The tree's section, then each domain's. `progress` is told how many entries of how many a phase has done.
    ///
    /// Nothing that is found of a domain counts unless the tree passes, and what stops the tree is reported first.
    pub async fn log(
        mut self,
        transport: impl Transport + Clone,
        progress: impl FnMut(Phase, u64, u64),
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
        let opened = match self.open(&host, &note, &info).await {
            Err(CheckError::Fault(fault)) => return Ok(self.failed(fault, Some(note))),
            opened => opened?,
        };
        let tied = self.tied_to(&opened, &info);

        // The records take longer, so theirs is the progress that is shown while both go on.
        let (progress, shows_records) = (RefCell::new(progress), Cell::new(false));
        let tree = pin!(self.tree(&host, &note, &info, &opened, |done, size| {
            if !shows_records.get() {
                progress.borrow_mut()(Phase::Tree, done, size);
            }
        }));
        let domains = pin!(async {
            let progress = |done, size| {
                shows_records.set(true);
                progress.borrow_mut()(Phase::Records, done, size);
            };
            let sections = self.domains(&transport, &info, &opened.signed.checkpoint, &tied, progress).await;
            shows_records.set(false);
            sections
        });
        let both = async {
            // An export's file is checked in one long step, during which nothing could be heard of the tree.
            if info.export.is_some() {
                return Ok((tree.await?, domains.await));
            }
            match future::select(tree, domains).await {
                Either::Left((tree, domains)) => Ok((tree?, domains.await)),
                Either::Right((domains, tree)) => Ok((tree.await?, domains)),
            }
        };
        let (tree, mut domains) = match both.await {
            Err(CheckError::Fault(fault)) => return Ok(self.failed(fault, Some(note.clone()))),
            Err(error) => return Err(error),
            Ok((tree, domains)) => (tree, domains?),
        };
        let lacks_policy = tied.policy.is_none() && self.trust.policy.is_some();
        domains.iter_mut().for_each(|domain| lend(&tree.claims, &mut domain.claims, &info, lacks_policy));
        let log = section_of(tree, &opened.signed.key, &domains);
        Ok([log].into_iter().chain(domains).collect())
    }

    /// Checks the signature and the witnesses, and follows any change of key.
    async fn open(
        &mut self,
        host: &TileHost<'_, impl Transport>,
        note: &str,
        info: &LogInfo,
    ) -> Result<Opened, CheckError> {
        let signed = self.trust.open(note, &info.key)?;
        self.check_witness_keys(&signed.key)?;
        let given = self.size_vouched_for(&signed);
        self.trust.key = Some(signed.key.clone());
        self.trust.statements = signed.statements.clone();
        let witnessing = self.tie_cosigned(host, &signed, &info.witnessing).await?;
        let backing = self.trust.backing(&signed.checkpoint, &witnessing);
        if witnesses::has_seen_commitment(&signed, given, backing.as_ref().ok())
            && host.first_served(signed.checkpoint.size).await? == 0
        {
            self.trust.key = Some(signed.key.clone().confirmed());
        }
        Ok(Opened { signed, witnessing, backing })
    }

    /// The tree, with its witnesses and its changes of key.
    async fn tree(
        &self,
        host: &TileHost<'_, impl Transport>,
        note: &str,
        info: &LogInfo,
        Opened { signed, witnessing, backing }: &Opened,
        progress: impl FnMut(u64, u64),
    ) -> Result<TreeReport, CheckError> {
        let mut tree = check_tree(host, note, &self.trust, progress).await?;
        // A mirror, which names no key, may have dropped the line that carries the statements.
        let is_mirror = info.key.is_empty() && signed.statements.is_empty();
        if !is_mirror {
            check_key_records(&signed.statements, &tree.key_records, tree.first)?;
        }
        match backing {
            Ok(backing) => backing.claim(&mut tree.claims, None),
            Err(fault) => tree.claims.fail(fault.clone()),
        }
        self.witness(&tree.checkpoint, &witnessing.cosigned, &mut tree.claims);
        Ok(tree)
    }

    /// Each domain is proved against the tree's checkpoint, so that it cannot come from a fork.
    fn tied_to(&self, opened: &Opened, info: &LogInfo) -> Trust {
        let checkpoint = Some(opened.signed.checkpoint.note.clone());
        let mut tied = Trust { checkpoint, is_remembered: false, ..self.trust.clone() };
        // A domain's bundles cannot bring a quorum that the reader's own file brought, or that the log lacks.
        if info.witnessing.is_empty() || !opened.backing.as_ref().is_ok_and(Backing::has_quorum) {
            tied.policy = None;
        }
        tied
    }

    /// The section of each domain that is wanted, with no claim of the tree's in it yet.
    async fn domains(
        &self,
        transport: &(impl Transport + Clone),
        info: &LogInfo,
        checkpoint: &Checkpoint,
        tied: &Trust,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Vec<Section>, CheckError> {
        let mut readable: Vec<_> = info.domains.iter().map(|domain| &domain.name).collect();
        if let Some(missing) = self.domains.iter().find(|wanted| !readable.contains(wanted)) {
            return Err(CheckError::Unusable(match info.export {
                None => format!("this reader has no domain {missing:?}; give a token for it"),
                Some(_) => format!("this export holds no records of the domain {missing:?}"),
            }));
        }
        readable.retain(|name| self.domains.is_empty() || self.domains.contains(name));
        let mut sections = Vec::new();
        for domain in readable {
            let checked = match info.export {
                None => check_domain(Client::new(transport.clone(), domain, tied.clone()), &mut progress).await,
                Some(_) => {
                    let path = format!("/{}.evidence", escape(domain));
                    let file = transport.get(&path).await;
                    let checked = file.and_then(|file| Self::exported(tied, &file, domain, checkpoint, &mut progress));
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
            section.detail.domain = Some(domain.clone());
            sections.push(section);
        }
        Ok(sections)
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

/// Gives a domain the claims that only the tree can make.
fn lend(tree: &Claims, domain: &mut Claims, info: &LogInfo, lacks_policy: bool) {
    if domain.holds(if info.export.is_some() { Claim::Logged } else { Claim::NotRewritten }) {
        domain.copy(Claim::NotRewritten, tree);
    }
    let lacks_witnesses = domain.get(Claim::Witnessed).vouched.is_none();
    if domain.holds(Claim::Logged) && (lacks_policy || lacks_witnesses) {
        domain.copy(Claim::Witnessed, tree);
    }
}

/// `key` is today's.
fn section_of(tree: TreeReport, key: &VerifierKey, domains: &[Section]) -> Section {
    let is_read = |name: &Name| domains.iter().any(|section| section.detail.domain.as_deref() == Some(name));
    let unread = tree.domains.iter().filter(|name| !is_read(name)).map(ToString::to_string);
    let detail = SectionDetail { domains_not_read: Some(unread.collect()), ..SectionDetail::default() };
    let title = format!("The log {}, {} entries", tree.checkpoint.origin, tree.checkpoint.size);
    Section { title, claims: tree.claims, detail }.of_log(key, &tree.checkpoint)
}
