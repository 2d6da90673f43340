//! Finds the review of a call that an agent makes again.

use lineage_ledger::error::Result;
use lineage_ledger::{Book, call_id};
use lineage_proof::record::Record;
use lineage_proof::value::{Name, Value};
use lineage_rules::access::Reader;
use lineage_rules::domain::Intent;
use lineage_rules::engine::Proposal;
use lineage_rules::language::State;
use lineage_rules::review::Case;

use super::gate::Arguments;

pub(super) enum Reviewed {
    /// The review's own decision stands, has these arguments, and has not been acted on.
    Confirmed {
        outcome: Name,
    },
    Waiting {
        decision: Name,
    },
    /// As `Confirmed`, but the reviewer changed the arguments, or the call has some that no reviewer is shown.
    Corrected {
        decision: Name,
    },
    /// `answer` is the review, or its decision if that was refused or has been reversed.
    Refused {
        decision: Name,
        answer: Name,
    },
}

struct Call<'a> {
    book: &'a Book<'a>,
    agent: &'a Reader,
    intent: &'a Intent,
    arguments: &'a Arguments,
}

/// A confirmation comes before any other answer, and otherwise the oldest.
pub(super) fn find(book: &Book, agent: &Reader, intent: &Intent, arguments: &Arguments) -> Result<Option<Reviewed>> {
    let call = Call { book, agent, intent, arguments };
    let mut oldest = None;
    for decision in book.calls_with_a_person(&agent.user, &intent.name)? {
        match book.with_case(&decision, |case| call.answer_in(case))? {
            found @ Some(Reviewed::Confirmed { .. }) => return Ok(found),
            found => oldest = oldest.or(found),
        }
    }
    Ok(oldest)
}

impl Call<'_> {
    fn answer_in(&self, case: &Case) -> Result<Option<Reviewed>> {
        let (decision, was_asked) = (case.decision.effect_id(), self.is_proposed_in(case.decision));
        if case.is_open() {
            return Ok(was_asked.then_some(Reviewed::Waiting { decision }));
        }
        let Some(last) = case.outcome().or(case.review()) else { return Ok(None) };
        let answer = last.effect_id();
        let stands = State::stands(self.book, &answer);
        let was_confirmed = stands && self.is_proposed_in(last);
        if !was_asked && !was_confirmed {
            return Ok(None);
        }
        if self.book.effect(&call_id(&answer))?.is_some() {
            return Ok(None);
        }
        Ok(Some(match (was_confirmed && self.arguments.undeclared.is_empty(), stands) {
            (true, _) => Reviewed::Confirmed { outcome: answer },
            (false, true) => Reviewed::Corrected { decision },
            (false, false) => Reviewed::Refused { decision, answer },
        }))
    }

    /// An erased value equals nothing, so an erasure cannot widen what was confirmed.
    fn is_proposed_in(&self, record: &Record) -> bool {
        let Some((_, logged, plan)) = self.book.versions.plan_of(record) else { return false };
        let is_agents =
            record.proposer().is(&self.agent.user) && record.envelope.role.as_ref() == Some(&self.agent.role);
        let values = self.intent.carry_params(logged, &Proposal::params_of(record, logged, plan));
        // JSON is held as text, in which the order of keys would matter.
        let is_same = |(logged, given): (&Value, &Value)| {
            !logged.is_hidden() && (logged == given || logged.to_json() == given.to_json())
        };
        is_agents && logged.name == self.intent.name && values.iter().zip(&self.arguments.values).all(is_same)
    }
}
