//! Deciding and recording, once for each idempotency key or source id.

use lineage_proof::record::{Draft, Record};
use lineage_proof::value::{Name, Set, Time};
use lineage_proof::verify::Verified;
use lineage_rules::engine::{Key, Origin, Proposal, Recording, check_id};
use lineage_rules::language::suggest;

use super::deferral::Deferred;
use super::{Batch, Book, LongWrite, posting, random, start_of_day};
use crate::error::{Class, Result, bad_request};
use crate::store::Posting;

/// An [`Origin`] before the ledger has given it an effect id and a time.
#[derive(Clone, Debug, Default)]
pub struct Sender {
    /// An import keeps its source's id.
    pub effect_id: Option<Name>,
    pub user: Option<Name>,
    pub role: Option<Name>,
    /// The source's claim.
    pub at: Option<Time>,
    pub key: Option<Name>,
    pub caller: Option<(Name, Name)>,
    pub parent: Option<Name>,
}

pub struct Appended {
    pub record: Verified<Record>,
    /// It was logged before, and nothing new was.
    pub repeated: bool,
}

/// A proposal whose rules take too many steps to be run under the write lock.
pub struct Deciding {
    domain: Name,
    pub(super) sender: Sender,
    intent: Name,
    params: serde_json::Value,
}

impl Sender {
    /// The random tail keeps an assigned id from being guessed, and from meeting a source's.
    pub fn origin(&self, size: u64, now: Time) -> Result<Origin> {
        let ids =
            [("`id`", &self.effect_id), ("`id`", &self.key), ("the user", &self.user), ("`parent`", &self.parent)];
        ids.iter().try_for_each(|(what, id)| id.iter().try_for_each(|id| check_id(what, id))).map_err(bad_request)?;
        let Self { effect_id, user, role, at, key, caller, parent } = self.clone();
        let effect_id = effect_id.unwrap_or(format!("e{size}_{}", hex::encode(random::<4>()?)).into());
        Ok(Origin { effect_id, user, role, at: at.unwrap_or(now), key, caller, parent })
    }
}

impl Book<'_> {
    /// Decides a proposal as the entry after `size` others. Gives the decision, and what deciding it read.
    pub fn draft_decision(
        &self,
        sender: &Sender,
        intent: &str,
        params: &serde_json::Value,
        size: u64,
        now: Time,
    ) -> Result<(Draft, Set<Key>)> {
        let (domain, version) = (&self.name, self.domain());
        let Some(intent) = version.intent(intent) else {
            let suggestion = suggest(intent, version.intents.iter().map(|intent| intent.name.as_str()))
                .unwrap_or("it has none".into());
            return Err(bad_request(format!(
                "{domain} has no intent {:?} ({suggestion})",
                intent.chars().take(80).collect::<String>()
            )));
        };
        let params = intent.read_params(params).map_err(bad_request)?;
        let origin = sender.origin(size, now)?;
        let role = origin.role.as_deref().unwrap_or_default();
        if version.role(role).is_none() {
            let suggestion =
                suggest(role, version.roles.iter().map(|role| role.name.as_str())).unwrap_or("it has none".into());
            return Err(bad_request(format!("{domain} has no role {role:?} ({suggestion})")));
        }
        let proposal = Proposal { today: start_of_day(version, origin.at)?, origin, params, waiver: None };
        self.decide(intent, &proposal, self.snapshot.at_most_brief(self.max_steps())).or_else(|out| {
            // It may have been logged when there were fewer rows, and a retry is owed that answer.
            let earlier = self.earlier(sender, &self.as_asked(intent, &proposal))?.ok_or(out)?;
            Ok((earlier.record.draft.clone(), Set::default()))
        })
    }

    /// What was logged under the same source id or key, if `draft` asks for the same again.
    pub fn earlier(&self, sender: &Sender, draft: &Draft) -> Result<Option<Appended>> {
        let found = match (&sender.effect_id, &sender.key) {
            (Some(effect_id), _) => self.effect(effect_id)?.map(|stored| (effect_id, stored)),
            (None, Some(key)) => {
                let user = posting::sender(draft);
                let mut keyed =
                    self.load(self.snapshot.db.posted(Posting::Idempotency(&self.name, user, key))?)?.into_iter();
                keyed
                    .find(|stored| stored.record.idempotency_key().is(key) && posting::sender(&stored.record) == user)
                    .map(|stored| (key, stored))
            }
            (None, None) => None,
        };
        let Some((id, stored)) = found else { return Ok(None) };
        if self.versions.repeats(&stored.record, draft) && sender.at.is_none_or(|at| at == stored.record.envelope.at) {
            return Ok(Some(Appended { record: stored.record, repeated: true }));
        }
        Err(Class::KeyReused.because(format!("the id {id:?} was already used for something else")))
    }
}

impl Batch<'_> {
    pub fn origin(&self, sender: &Sender) -> Result<Origin> {
        sender.origin(self.size(), self.now)
    }

    /// Appends a draft, unless its sender has sent the same before.
    pub fn append_once(&mut self, sender: &Sender, draft: Draft, reads: Set<Key>) -> Result<Appended> {
        let earlier = self.book(&draft.envelope.domain)?.earlier(sender, &draft)?;
        earlier.map_or_else(|| self.append(draft, reads).map(|record| Appended { record, repeated: false }), Ok)
    }

    /// A malformed proposal is an error, and is not logged.
    pub fn propose(
        &mut self,
        domain: &str,
        sender: &Sender,
        intent: &str,
        params: &serde_json::Value,
    ) -> Result<Appended> {
        let book = self.book(domain)?;
        let decided = self.briefly(|| book.draft_decision(sender, intent, params, self.size(), self.now))?;
        let Some((draft, reads)) = decided else {
            let (domain, sender, intent, params) = (domain.into(), sender.clone(), intent.into(), params.clone());
            return Err(self.put_off(Deferred::Decision(Deciding { domain, sender, intent, params })));
        };
        self.append_once(sender, draft, reads)
    }

    /// `sender` takes the place of the recording's own origin.
    pub fn record(&mut self, domain: &str, sender: &Sender, recording: Recording) -> Result<Appended> {
        let book = self.book(domain)?;
        let draft =
            Recording { origin: self.origin(sender)?, ..recording }.draft(book.domain(), &book).map_err(bad_request)?;
        self.append_once(sender, draft, Set::default())
    }
}

impl LongWrite for Deciding {
    type Plan = (Draft, Set<Key>);
    type Outcome = Appended;

    fn domain(&self) -> &str {
        &self.domain
    }

    fn plan(&self, book: &Book, size: u64, now: Time) -> Result<Self::Plan> {
        book.draft_decision(&self.sender, &self.intent, &self.params, size, now)
    }

    fn apply(&self, batch: &mut Batch, (draft, reads): Self::Plan) -> Result<Appended> {
        batch.append_once(&self.sender, draft, reads)
    }
}
