//! What a token's holder may write, and in whose name.

use lineage_ledger::auth::{Caller, check_acts_for};
use lineage_ledger::error::{Result, bad_request, forbidden};
use lineage_ledger::read::View;
use lineage_ledger::{Appended, Batch, Sender, Snapshot, Undo};
use lineage_proof::value::Name;
use lineage_rules::access::Reader;

use super::bodies::name;
use super::{ExecBody, RecordBody, ReverseBody};

pub(super) fn sender(reader: &Reader) -> Sender {
    Sender { user: Some(reader.user.clone()), role: Some(reader.role.clone()), ..Sender::default() }
}

/// Gives the decision, and the reader as whom it is answered: the proposer.
pub fn exec(
    batch: &mut Batch,
    caller: &Caller,
    domain: &str,
    intent: &str,
    body: ExecBody,
) -> Result<(Appended, Reader)> {
    let book = caller.book(batch, domain)?;
    let writer = caller.writer(&book)?;
    let own = writer.0.clone();
    let proposer = match body.proposer {
        None => own.clone(),
        Some(person) => {
            let (user, named) =
                name(person.id).zip(person.role).ok_or_else(|| bad_request("`proposer` needs `id` and `role`"))?;
            Reader::new(named, user)
        }
    };
    check_acts_for(&writer, &proposer)?;
    let parent = name(body.parent);
    parent
        .iter()
        .try_for_each(|parent| View { book: book.clone(), reader: proposer.clone() }.decision(parent).map(drop))?;
    let caller = (proposer != own).then_some((own.user, own.role));
    let sender = Sender { key: name(body.id), parent, caller, ..sender(&proposer) };
    Ok((batch.propose(domain, &sender, intent, &body.params)?, proposer))
}

/// Fails unless the caller may record in the domain.
pub fn recorder(snapshot: &Snapshot, caller: &Caller, domain: &str) -> Result<Reader> {
    let (reader, role) = caller.writer(&caller.book(snapshot, domain)?)?;
    if role.records { Ok(reader) } else { Err(forbidden(format!("the role {} may not record decisions", role.name))) }
}

/// The proposer is whoever the source names, so the recorder is sealed as the caller.
pub(super) fn record(batch: &mut Batch, recorder: &Reader, domain: &str, body: RecordBody) -> Result<Appended> {
    let (sender, recording) = body.split()?;
    let view = View { book: batch.book(domain)?, reader: recorder.clone() };
    sender.parent.iter().try_for_each(|parent| view.decision(parent).map(drop))?;
    batch.record(domain, &Sender { caller: Some((recorder.user.clone(), recorder.role.clone())), ..sender }, recording)
}

/// A body that is refused has its own error, and the rest are kept. Any other failure fails them all.
pub fn record_all(
    batch: &mut Batch,
    recorder: &Reader,
    domain: &str,
    bodies: Vec<Result<RecordBody>>,
) -> Result<Vec<Result<Appended>>> {
    let results = bodies.into_iter().map(|body| match body.and_then(|body| record(batch, recorder, domain, body)) {
        Err(error) if !error.is_refusal() => Err(error),
        result => Ok(result),
    });
    results.collect()
}

/// A role that may not reverse is refused by the rules, so that the attempt is logged.
pub fn undo(snapshot: &Snapshot, caller: &Caller, domain: &str, body: ReverseBody) -> Result<(Undo, Reader)> {
    let book = caller.book(snapshot, domain)?;
    let view = View { reader: caller.writer(&book)?.0, book };
    view.decision(&body.effect_id.0)?;
    let sender = Sender { key: name(body.id), ..sender(&view.reader) };
    Ok((
        Undo { sender, target: body.effect_id.0, reason: body.reason, invariant: body.invariant.map(Name::from) },
        view.reader,
    ))
}
