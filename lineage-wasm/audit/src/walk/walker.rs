//! From a target to its entry, and from the entry to a checked walk.

use std::collections::VecDeque;

use lineage_explain::document::Shown;
use lineage_proof::log::{Digest, Kind, World};
use lineage_proof::verify::Claim;
use serde_json::Value as Json;

use super::entry::{Binding, entry_link, world_link};
use super::follow::follow;
use super::references::as_ref;
use super::shapes::{ObjectRole, Story};
use super::source::present;
use super::target::inner_text;
use super::tie::Log;
use super::wire::{EntryContent, Found, Match};
use super::{Answer, Receipt, ShortHash, Target, Via, Walk, WalkLink, WalkSource, decision, outside, pasted};
use crate::commit::CommitManifest;
use crate::{CheckError, Transport, Trust};

/// How many objects a walk fetches, unless told otherwise.
pub const DEFAULT_LIMIT: usize = 200;
/// How many entries are tried for one that leads to the target.
const MAX_TRIES: usize = 6;

pub struct Walker<T> {
    pub source: WalkSource<T>,
    pub trust: Trust,
    pub limit: usize,
}

/// A walk of one entry, with what is needed to tie a target to it.
struct Walked {
    walk: Walk,
    manifest: Option<CommitManifest>,
    invocation: Option<String>,
    output: Option<Json>,
    /// The page of a decision that the reader sees.
    page: Option<Shown>,
}

fn not_found(target: &Target) -> CheckError {
    let what = match target {
        Target::Words(words) => format!("{words:?}"),
        Target::Ref(hash) => hash.to_string(),
        _ => "this result".into(),
    };
    let hint = match target {
        Target::Words(words) if ShortHash::parse(words).is_some() => {
            "; an older record is found only by its whole hash"
        }
        _ => "",
    };
    let message = format!("nothing that you may read in this log matches {what}{hint}");
    CheckError::Refused { status: 404, class: "NotFound".into(), message }
}

/// The whole hash, if the target is the start of one and names nothing as it stands.
fn completed(target: &Target, found: &Found) -> Result<Option<Target>, CheckError> {
    let Target::Words(words) = target else { return Ok(None) };
    let Some(short) = ShortHash::parse(words).filter(|_| found.matches.is_empty()) else { return Ok(None) };
    let hashes: Vec<_> = found.completions.iter().copied().filter(|hash| short.matches(*hash)).collect();
    match hashes[..] {
        [] => Ok(None),
        [hash] => Ok(Some(Target::Ref(hash))),
        _ => {
            let all: Vec<_> = hashes.iter().map(ToString::to_string).collect();
            Err(CheckError::Unusable(format!("several hashes start with {words}; give one of {}", all.join(", "))))
        }
    }
}

impl<T: Transport> Walker<T> {
    pub fn new(transport: T, trust: Trust) -> Self {
        Self { source: WalkSource::new(transport), trust, limit: DEFAULT_LIMIT }
    }

    async fn find(&self, words: impl ToString) -> Result<Found, CheckError> {
        self.source.json("/api/walk/find", &[("q", words.to_string())]).await
    }

    /// The matches of a target, and the ref by which they were found.
    async fn locate(&self, target: &Target) -> Result<(Found, Option<Digest>), CheckError> {
        let leads = match target {
            Target::Words(words) => return Ok((self.find(words).await?, None)),
            Target::Receipt(receipt) => {
                let matches = vec![Match { entry: receipt.entry_index, via: Via::Receipt, object: None, name: None }];
                return Ok((Found { matches, ..self.find(receipt.entry_index).await? }, Some(receipt.record)));
            }
            Target::Ref(hash) => std::slice::from_ref(hash),
            Target::Result { leads, .. } => leads,
        };
        for lead in leads {
            let found = self.find(lead).await?;
            if !found.matches.is_empty() {
                return Ok((found, Some(*lead)));
            }
        }
        Err(not_found(target))
    }

    /// A mismatch inside the entry is a failed link. One that leaves no entry to walk is a `CheckError::Fault`.
    pub async fn walk(&mut self, target: &Target) -> Result<Walk, CheckError> {
        let (mut found, mut lead) = self.locate(target).await?;
        let completed = completed(target, &found)?;
        if let Some(whole) = &completed {
            (found, lead) = self.locate(whole).await?;
        }
        let target = completed.as_ref().unwrap_or(target);
        let Found { key, matches, .. } = found;
        let best = matches.first().ok_or_else(|| not_found(target))?;
        let mut log = Log::open(&self.source.transport, &mut self.trust, &key).await?;
        if let Target::Receipt(Receipt { checkpoint: Some(earlier), .. }) = target {
            log.extends(earlier).await?;
        }
        let start = lead.or(best.object);
        let mut walked = self.walk_entry(&mut log, best.entry).await?;
        if let Some(start) = start.filter(|start| !walked.walk.reaches(*start) && best.via == Via::Carried) {
            walked = self.climb(&mut log, start, &matches).await?.unwrap_or(walked);
        }
        let tie = self.tie(target, best, start, &mut walked).await?;
        let mut walk = walked.walk;
        walk.links.extend(tie);
        outside::gather(&self.source, &mut log, &mut walk).await?;
        let mut listed = lineage_proof::value::Set::from_iter([walk.entry]);
        walk.also = matches.iter().filter(|other| listed.insert(other.entry)).cloned().collect();
        (walk.matched_by, walk.start) = (best.via.words(), start);
        walk.conclude(log.size());
        Ok(walk)
    }

    /// Looks again for the confirmations of a walk. It stays with its entry, though its target may by now name another.
    pub async fn refresh(&mut self, walk: &mut Walk) -> Result<(), CheckError> {
        let key = self.find(walk.entry).await?.key;
        let mut log = Log::open(&self.source.transport, &mut self.trust, &key).await?;
        outside::gather(&self.source, &mut log, walk).await?;
        walk.conclude(log.size());
        Ok(())
    }

    /// For an object that was committed ahead of the entry that uses it: goes up through what mentions it.
    async fn climb(
        &self,
        log: &mut Log<'_, T>,
        start: Digest,
        matches: &[Match],
    ) -> Result<Option<Walked>, CheckError> {
        let mut waiting: VecDeque<_> = matches.iter().filter(|other| other.via != Via::Carried).cloned().collect();
        for _ in 0..MAX_TRIES {
            let Some(next) = waiting.pop_front().filter(|next| next.entry < log.size()) else { break };
            let walked = self.walk_entry(log, next.entry).await?;
            if walked.walk.reaches(start) {
                return Ok(Some(walked));
            }
            if let Some(holder) = next.object {
                waiting.extend(self.find(holder).await?.matches.into_iter().filter(|up| up.via != Via::Carried));
            }
        }
        Ok(None)
    }

    async fn walk_entry(&self, log: &mut Log<'_, T>, index: u64) -> Result<Walked, CheckError> {
        let leaf = log.leaf(index).await?;
        let entry = self.source.entry(index).await?;
        let behind = self.source.json(&format!("/api/walk/entries/{index}"), &[]).await;
        let behind: EntryContent = present(behind)?.unwrap_or_default();
        let binding = Binding::of(&leaf, index, &entry, behind.manifest.as_deref());
        let binding = binding.map_err(|reason| Claim::Logged.fails(index, reason))?;
        let world = match &binding {
            Binding::Sealed => Some(World::of_record(&entry)),
            Binding::Commit(_, manifest) => Some(manifest.world.clone()),
            Binding::HashOnly | Binding::Unknown => None,
        };
        let (mut walk, mut story) = (Walk::new(index, entry.transition_ref), Story::new(&entry, world.as_ref()));
        walk.links.extend(world.iter().map(|world| world_link(world, &entry)).chain([entry_link(&entry)]));
        let mut page = None;
        match &binding {
            Binding::Sealed => {
                page = decision::follow(&self.source, &self.trust, &mut walk, &entry, behind.effect_id).await?;
                if leaf.known_kind() == Some(Kind::Confirmation) {
                    outside::tell(log, &mut walk, behind.check).await?;
                }
            }
            Binding::Commit(_, manifest) => {
                let mut roots =
                    vec![(ObjectRole::Record, entry.transition_ref), (ObjectRole::Source, entry.header.transition_fn)];
                roots.dedup_by_key(|(_, hash)| *hash);
                follow(&self.source, &mut story, &mut walk, roots, self.limit).await?;
                walk.demand(manifest.objects.iter().map(|object| object.hash));
                let headline =
                    format!("Entry {index} is a commit that names {} as its writer.", entry.header.written_by);
                walk.answer = story.answer.take().or(Some(Answer { headline, lines: Vec::new() }));
            }
            Binding::HashOnly | Binding::Unknown => {}
        }
        let key = self.trust.key_source().in_words();
        let proved = format!("Entry {index} is proved into the checkpoint of {} entries, signed by {key}.", log.size());
        walk.links.push(binding.link(log.checkpoint.root, &proved));
        walk.checks_withheld = behind.checks_withheld;
        walk.coordinator = story.call.is_some();
        let manifest = if let Binding::Commit(_, manifest) = binding { Some(*manifest) } else { None };
        Ok(Walked { walk, manifest, invocation: story.call.map(|call| call.invocation_id), output: story.output, page })
    }

    /// Checks that the entry to which the server pointed is really about the target.
    async fn tie(
        &self,
        target: &Target,
        best: &Match,
        start: Option<Digest>,
        walked: &mut Walked,
    ) -> Result<Vec<WalkLink>, CheckError> {
        let Walked { walk, manifest, invocation, output, page } = walked;
        let carried = start.and_then(|start| manifest.as_ref()?.objects.iter().find(|object| object.hash == start));
        if let Some((start, manifest)) = start.zip(manifest.as_ref()).filter(|(start, _)| !walk.reaches(*start)) {
            if carried.is_some() {
                let root = ObjectRole::Mention { path: "Carried by this commit".into(), loose: true };
                follow(&self.source, &mut Story::new(&manifest.entry, None), walk, vec![(root, start)], self.limit)
                    .await?;
            } else if let Some(field) = header_field(manifest, start) {
                walk.links.push(WalkLink::noted("reference", start, format!("The commit names it as its {field}.")));
            }
        }
        let (subject, hash) = (walk.subject, start.unwrap_or(walk.subject));
        let judge = |name, holds: bool, yes: &str, no: &str| {
            Some(if holds { WalkLink::holds(name, hash, yes) } else { WalkLink::fails(name, hash, no) })
        };
        let unproved =
            |what| Some(WalkLink::open("target", hash, format!("That this entry {what} is the server's word.")));
        let pasted = match target {
            Target::Receipt(receipt) if receipt.record == subject => {
                pasted::with_receipt(receipt, page.as_ref(), subject)
            }
            _ => None,
        };
        let more =
            || Some(WalkLink::open("your result", hash, "You pasted more than this, and the rest was not compared."));
        let link = match (target, best.via) {
            (Target::Receipt(receipt), _) => judge(
                "receipt",
                receipt.record == subject,
                "The log holds the record that your receipt names.",
                "The log holds another record in the entry that your receipt names.",
            ),
            (Target::Result { json: Some(held), pasted, .. }, _) if as_ref(&held["world"]["plan"]).is_some() => {
                match output {
                    Some(output) if output == held && pasted.iter().any(|content| content != held) => more(),
                    Some(output) => judge(
                        "your result",
                        output == held,
                        "The result that you hold is the output that was logged.",
                        "The result that you hold differs from the output that was logged.",
                    ),
                    None => unproved("produced your result"),
                }
            }
            (Target::Result { .. }, Via::World) => unproved("produced your result"),
            (Target::Result { json: Some(held), pasted, .. }, _) if !is_all_of(hash, held, pasted) => more(),
            (Target::Words(words), _) if words.parse::<u64>().is_ok_and(|index| index == walk.entry) => None,
            (Target::Words(words), Via::Index) if words == "head" => None,
            (Target::Words(words), Via::Name) => match carried {
                Some(object) => judge(
                    "name",
                    super::target::spellings(words).contains(&object.semantic_id),
                    &format!("The commit gives it the name {}.", object.semantic_id),
                    "The commit gives it another name than the one that you asked for.",
                ),
                None => unproved("holds that name"),
            },
            (Target::Words(words), Via::Invocation) if invocation.as_ref() == Some(words) => None,
            (Target::Words(words), Via::Receipt) if words.starts_with("rest:") => Some(WalkLink::noted(
                "receipt",
                hash,
                "No hash binds a commit's receipt id, so it is the server's word.",
            )),
            (Target::Words(words), Via::EffectId)
                if walk
                    .decision
                    .as_ref()
                    .is_some_and(|(domain, id)| id == words || format!("{domain}/{id}") == *words) =>
            {
                None
            }
            (Target::Ref(_) | Target::Result { .. }, _) if walk.reaches(hash) => None,
            _ => unproved("concerns what you asked for"),
        };
        Ok(pasted.into_iter().chain(link).collect())
    }
}

/// False if `hash` was found by one text within the paste, beside which it says other things.
fn is_all_of(hash: Digest, whole: &Json, contents: &[Json]) -> bool {
    inner_text(whole).is_none_or(|text| {
        Digest::of(&text) != hash
            || contents.iter().all(|content| pasted::contents(&text.as_str().into()).contains(content))
    })
}

/// The field of a commit that holds a ref, among those that a walk does not follow.
fn header_field(manifest: &CommitManifest, hash: Digest) -> Option<&'static str> {
    let header = &manifest.entry.header;
    let fields = [
        (manifest.world.state_root, Via::StateRoot),
        (header.interpreter, Via::Interpreter),
        (header.prev_entry_hash, Via::PrevEntryHash),
    ];
    fields.into_iter().find(|(field, _)| *field == hash).map(|(_, via)| via.words())
}
