//! All that followed a decision, in order. The page, the widget and each document list these events.

use lineage_proof::log::{Digest, Kind};
use lineage_proof::record::{Disclosed, Record, Status, in_log_order};
use lineage_proof::value::{Map, Name, Time, Value};
use lineage_rules::review::{Case, Outcome};
use serde::Serialize;

use super::casework::{self, AttachmentView, Fate};
use super::{Item, Proposer, Shown};
use crate::words::Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = CaseEventKind))]
#[serde(rename_all = "camelCase")]
pub enum EventKind {
    Decided,
    Referred,
    Appealed,
    /// From a reviewer to those whose case it is, or from one of them to the reviewers.
    Message,
    /// A reviewer gave new values for its parameters.
    Corrected,
    Reviewed,
    /// The decision that a review logged.
    DecidedAgain,
    /// The reversal of either decision.
    Reversed,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CaseEvent {
    pub kind: EventKind,
    pub at: Time,
    /// The person who acted. Null where rules did.
    pub by: Option<Proposer>,
    /// Whether that person is the reader.
    pub own: bool,
    /// What happened, in one sentence.
    pub title: String,
    /// That person's own words, or null.
    pub said: Value,
    /// Further sentences, such as the reasons for a refusal that no longer holds.
    pub notes: Vec<String>,
    /// The files of a message, in the order in which the `attachments` route counts them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<AttachmentView>,
    /// Of a decision, its verdict when it was made.
    pub status: Option<Status>,
    /// Of a review.
    pub outcome: Option<Outcome>,
    pub effect_id: Name,
    pub entry_index: u64,
    pub record: Digest,
    /// Of `DecidedAgain`.
    #[serde(skip)]
    pub decision: Option<Box<Item>>,
}

/// The records held, by the decision that they name or undo.
pub(super) struct Cases<'a> {
    pub shown: &'a Shown,
    concerning: Map<&'a Name, Vec<&'a Record>>,
}

pub(super) fn sender(record: &Record) -> Proposer {
    Proposer { id: record.proposer().into(), role: record.envelope.role.clone().into() }
}

impl<'a> Cases<'a> {
    pub fn new(shown: &'a Shown) -> Self {
        let mut concerning = Map::<_, Vec<&Record>>::default();
        for record in shown.records() {
            let named = match record.target() {
                _ if record.kind() == Kind::Reversal => record.undone().named,
                Disclosed::Open(target) => vec![target],
                _ if record.kind() == Kind::Assignment => match record.case() {
                    Disclosed::Open(case) => vec![case],
                    _ => Vec::new(),
                },
                _ => Vec::new(),
            };
            for effect_id in named {
                concerning.entry(effect_id).or_default().push(record);
            }
        }
        Self { shown, concerning }
    }

    /// Only later records count, so that no case can hold itself.
    fn following(&self, decision: &Record) -> Vec<&'a Record> {
        let mut records = self.concerning.get(&decision.effect_id()).cloned().unwrap_or_default();
        records.retain(|record| record.index > decision.index);
        records
    }

    pub fn case<'b>(&'b self, decision: &'b Record) -> Case<'b> {
        Case::new(decision, self.following(decision))
    }

    /// Whether a review had its request decided again, only for the rules to refuse it.
    pub fn ended_in_refusal(&self, review: &Record) -> bool {
        let Disclosed::Open(target) = review.target() else { return false };
        self.concerning.get(target).into_iter().flatten().any(|record| {
            let is_its_decision = record.kind() == Kind::Decision && record.index == review.index + 1;
            is_its_decision && !record.stands()
        })
    }

    /// The decision, then each record about it or about a review's decision. Empty if there is no such record.
    pub fn events(&self, decision: &Record, words: Words, item: &dyn Fn(&Record) -> Item) -> Vec<CaseEvent> {
        let mut records = self.following(decision);
        records.retain(|record| record.kind() != Kind::Assignment);
        if records.is_empty() {
            return Vec::new();
        }
        for again in records.clone().into_iter().filter(|record| record.kind() == Kind::Decision) {
            records.extend(self.following(again));
        }
        in_log_order(&mut records);
        let later = records.into_iter().filter_map(|record| self.event(decision, record, words, item));
        let mut events: Vec<_> = std::iter::once(self.first_event(decision, words)).chain(later).collect();
        // A reviewer who corrects and settles at once gives one reason, which both records hold.
        for at in 1..events.len() {
            let kinds = (events[at - 1].kind, events[at].kind);
            if kinds == (EventKind::Corrected, EventKind::Reviewed) && events[at - 1].said == events[at].said {
                events[at].said = Value::Null;
            }
        }
        events
    }

    fn first_event(&self, decision: &Record, words: Words) -> CaseEvent {
        let status = decision.envelope.status.unwrap_or(Status::Noted);
        let kind = if status == Status::Referred { EventKind::Referred } else { EventKind::Decided };
        let title = words.say("case-decided", &[("status", status.name())]);
        CaseEvent { status: Some(status), ..by_rules(kind, decision, title) }
    }

    fn event(
        &self,
        decision: &Record,
        record: &Record,
        words: Words,
        item: &dyn Fn(&Record) -> Item,
    ) -> Option<CaseEvent> {
        let own = record.proposer().is(&self.shown.reader.user);
        let by_person = |kind, title| CaseEvent {
            by: Some(sender(record)),
            own,
            said: record.statement().into(),
            ..by_rules(kind, record, title)
        };
        Some(match record.kind() {
            Kind::Message => {
                let writer = match record.appellants().next() {
                    _ if own => "you",
                    Some(_) => "reviewer",
                    None => "party",
                };
                let title = words.say("case-message", &[("writer", writer)]);
                let attachments = casework::attachments(record);
                let notes = attachments.iter().map(|file| file.in_words(words)).collect();
                CaseEvent { attachments, notes, ..by_person(EventKind::Message, title) }
            }
            Kind::Correction => {
                let case = self.case(decision);
                let notes = casework::corrected(&self.shown.versions, &case, record, words);
                CaseEvent { notes, ..by_person(EventKind::Corrected, Fate::of(&case, record).title(words)) }
            }
            Kind::Appeal if !record.caller().is_absent() => {
                by_person(EventKind::Appealed, words.say("case-lodged", &[("for", if own { "you" } else { "" })]))
            }
            Kind::Appeal => {
                by_person(EventKind::Appealed, words.text(if own { "case-appealed-own" } else { "case-appealed" }))
            }
            Kind::Review => {
                let outcome = Outcome::of(record);
                let found = if self.ended_in_refusal(record) { "again" } else { outcome.map_or("", Outcome::name) };
                let title = words.say("case-reviewed", &[("found", found)]);
                CaseEvent { outcome, ..by_person(EventKind::Reviewed, title) }
            }
            Kind::Decision => {
                let status = record.envelope.status.unwrap_or(Status::Noted);
                let title = words.say("case-decided-again", &[("status", status.name())]);
                let decision = Some(item(record).into());
                CaseEvent { status: Some(status), decision, ..by_rules(EventKind::DecidedAgain, record, title) }
            }
            Kind::Reversal => by_person(EventKind::Reversed, words.text("case-reversed")),
            _ => return None,
        })
    }
}

fn by_rules(kind: EventKind, record: &Record, title: String) -> CaseEvent {
    CaseEvent {
        kind,
        at: record.envelope.at,
        by: None,
        own: false,
        title,
        said: Value::Null,
        notes: Vec::new(),
        attachments: Vec::new(),
        status: None,
        outcome: None,
        effect_id: record.effect_id(),
        entry_index: record.index,
        record: record.digest,
        decision: None,
    }
}

impl Item {
    /// Gives each decision of the case its reasons, except the one whose reasons are told with how it stands now.
    pub(super) fn note_earlier_reasons(&mut self) {
        let told = self.deciding().map(|deciding| deciding.entry_index);
        for event in self.case.iter_mut().filter(|event| event.status.is_some() && Some(event.entry_index) != told) {
            let account = event.decision.as_ref().map_or(&self.account, |decision| &decision.account);
            event.notes = account.grounds().into_iter().map(|ground| ground.in_full()).collect();
        }
    }
}
