//! How a matter stands after every appeal, review and reversal. Every view takes that from here, so none can disagree.

use lineage_proof::log::Kind;
use lineage_proof::record::{Record, Status};
use lineage_rules::review::{Case, Outcome};
use serde::Serialize;

use super::case::Cases;
use super::{EventKind, Item, Shown};
use crate::words::{Words, isolated};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum NowState {
    /// No review or reversal has touched it.
    #[default]
    AsDecided,
    UnderReview,
    /// A review found against the request, which is refused.
    Upheld,
    /// A review had it decided again, and it passed.
    Overturned,
    /// A review had it decided again, and it was refused.
    RefusedAgain,
    /// A review found for the request, and no decision that the reader sees followed.
    FoundFor,
    /// A review left it as it was.
    Reviewed,
    /// It was confirmed, at first or after a review, and then undone.
    Reversed,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Now {
    pub state: NowState,
    /// What it amounts to. Under review, what holds meanwhile.
    pub status: Status,
    /// For a badge or a heading: "Confirmed after review".
    pub word: String,
    /// "A person reviewed this request, and it is now confirmed."
    pub line: String,
    /// Whether this reader is offered an appeal. The server decides who may make one.
    pub may_appeal: bool,
}

impl Default for Now {
    fn default() -> Self {
        let state = NowState::AsDecided;
        Self { state, status: Status::Noted, word: String::new(), line: String::new(), may_appeal: false }
    }
}

impl NowState {
    /// As in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::AsDecided => "asDecided",
            Self::UnderReview => "underReview",
            Self::Upheld => "upheld",
            Self::Overturned => "overturned",
            Self::RefusedAgain => "refusedAgain",
            Self::FoundFor => "foundFor",
            Self::Reviewed => "reviewed",
            Self::Reversed => "reversed",
        }
    }
}

impl Now {
    /// `item` is that of `record`, with its account and its case.
    pub(super) fn of(item: &Item, record: &Record, cases: &Cases, words: Words) -> Self {
        if matches!(item.kind, Kind::Appeal | Kind::Review) {
            return Self::of_step(item, cases.ended_in_refusal(record), words);
        }
        let case = cases.case(record);
        let (settled, status) = settled(item);
        let due = case.due(&cases.shown.versions).filter(|_| case.is_open());
        let state = if due.is_some() { NowState::UnderReview } else { settled };
        let first = &item.account.outcome;
        let line = match state {
            NowState::UnderReview => {
                let date = due.map(|due| words.day(due)).unwrap_or_default();
                let meanwhile = if item.kind == Kind::Reversal { "" } else { status.name() };
                words.say("now-under-review", &[("status", meanwhile), ("date", &date)])
            }
            NowState::Upheld => words.say("now-upheld", &[("status", item.status.name())]),
            NowState::Overturned => words.text("now-overturned"),
            NowState::RefusedAgain => words.text("now-refused-again"),
            NowState::FoundFor if item.kind == Kind::Recorded => words.text("now-found-for"),
            NowState::FoundFor => words.text("now-found-for-unseen"),
            NowState::Reviewed => format!("{first} {}", words.text("now-reviewed")),
            NowState::Reversed if item.decided_again().is_some() => words.text("now-reversed-after-review"),
            NowState::AsDecided | NowState::Reversed => first.clone(),
        };
        let word = match state {
            NowState::AsDecided | NowState::Reviewed | NowState::Reversed => {
                words.say("status", &[("status", status.name())])
            }
            _ => words.say("now-word", &[("state", state.name())]),
        };
        let is_won = matches!(settled, NowState::Overturned | NowState::FoundFor);
        // What another system confirmed may be a ban or a charge.
        let is_adverse = item.kind == Kind::Recorded || !matches!(status, Status::Confirmed | Status::Noted);
        Self { state, status, word, line, may_appeal: is_adverse && !is_won && is_open_to_reader(&case, cases.shown) }
    }

    /// An appeal's or a review's own record, which has no verdict but has a meaning.
    fn of_step(item: &Item, ended_in_refusal: bool, words: Words) -> Self {
        let (step, status) = match item.outcome {
            _ if item.kind == Kind::Appeal => ("appeal", Status::Referred),
            _ if ended_in_refusal => ("again", Status::Noted),
            Some(Outcome::Confirm) => ("confirm", Status::Confirmed),
            Some(Outcome::Reject) => ("reject", Status::Rejected),
            None => ("", Status::Noted),
        };
        let line = match item.concerns.as_text().filter(|_| step == "again") {
            Some(target) => words.say("now-step-again", &[("id", &isolated(target))]),
            None => item.account.outcome.clone(),
        };
        Self { status, word: words.say("now-step", &[("step", step)]), line, ..Self::default() }
    }
}

/// Where the events of its case have left it, whether or not a further review is open.
fn settled(item: &Item) -> (NowState, Status) {
    let mut state = NowState::AsDecided;
    let mut status = item.case.first().and_then(|first| first.status).unwrap_or(item.status);
    for event in &item.case {
        let is_refused = matches!(status, Status::Rejected | Status::Referred);
        (state, status) = match (event.kind, event.outcome) {
            (EventKind::Reviewed, _) if item.kind == Kind::Reversal => (NowState::Reviewed, status),
            (EventKind::Reviewed, Some(Outcome::Confirm)) if item.kind == Kind::Recorded => {
                (NowState::FoundFor, Status::Confirmed)
            }
            // The rules ran again. If the reader is not shown what they found, nothing is known to have changed.
            (EventKind::Reviewed, Some(Outcome::Confirm)) if status != Status::Confirmed => {
                (NowState::FoundFor, Status::Noted)
            }
            (EventKind::Reviewed, Some(Outcome::Reject)) if is_refused || state == NowState::FoundFor => {
                (NowState::Upheld, Status::Rejected)
            }
            (EventKind::Reviewed, _) if state == NowState::AsDecided => (NowState::Reviewed, status),
            (EventKind::DecidedAgain, _) if event.status == Some(Status::Confirmed) => {
                (NowState::Overturned, Status::Confirmed)
            }
            (EventKind::DecidedAgain, _) => (NowState::RefusedAgain, Status::Rejected),
            (EventKind::Reversed, _) => (NowState::Reversed, Status::Reversed),
            _ => (state, status),
        };
    }
    (state, status)
}

/// Each reader appeals once. Those who audit or review are offered it only for their own requests.
fn is_open_to_reader(case: &Case, shown: &Shown) -> bool {
    let user = &shown.reader.user;
    let Some(role) = shown.versions.newest().role(&shown.reader.role) else { return false };
    let is_party = case.decision.proposer().is(user) || !(role.audits || role.reviews);
    // One that was lodged for them counts while it is open, since they can then write in the case.
    let has_appealed = |appeal: &Record| appeal.proposer().is(user) && (appeal.caller().is_absent() || case.is_open());
    let was_written_to = |message: &Record| message.appellants().any(|reader| reader.is(user));
    let is_heard =
        case.appeals().any(has_appealed) || (case.is_open() && case.of_kind(Kind::Message).any(was_written_to));
    is_party && case.admits_appeal().is_ok() && !is_heard
}

impl Item {
    /// The newest decision that a review of it logged.
    pub fn decided_again(&self) -> Option<&Item> {
        self.case.iter().rev().find_map(|event| event.decision.as_deref())
    }

    /// The decision whose reasons and changes explain how it stands now. `None` if only a person's finding does.
    pub fn deciding(&self) -> Option<&Item> {
        (settled(self).0 != NowState::FoundFor).then(|| self.decided_again().unwrap_or(self))
    }

    /// The decision whose reasons stand under the line. Why an undone one once passed is no longer the point.
    pub fn grounds(&self) -> Option<&Item> {
        self.deciding().filter(|_| self.now.state != NowState::Reversed)
    }

    /// "At first it was refused", if its own reasons no longer explain how it stands.
    pub fn at_first(&self, words: Words) -> Option<String> {
        let is_outdated = self.deciding().is_none_or(|deciding| deciding.entry_index != self.entry_index);
        let first = self.case.first()?.status.filter(|_| is_outdated)?;
        Some(words.say("now-at-first", &[("status", first.name())]))
    }

    /// The account as one short text, which starts with how it stands now.
    pub(super) fn in_sentences(&self, words: Words) -> Vec<String> {
        let mut sentences = self.account.sentences();
        let at_first = self.at_first(words);
        if at_first.is_some() || !matches!(self.now.state, NowState::AsDecided | NowState::UnderReview) {
            sentences.splice(..1, std::iter::once(self.now.line.clone()).chain(at_first));
        }
        sentences
    }
}
