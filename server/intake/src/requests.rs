//! What a token's holder may write, and in whose name.

use lineage_explain::document::{Item, Options};
use lineage_ledger::auth::{ActingAs, Caller, check_acts_for};
use lineage_ledger::error::{Result, bad_request, forbidden};
use lineage_ledger::read::View;
use lineage_ledger::{Appended, Batch, CALL_KEY, Sender, Snapshot, Undo};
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
    let proposer = proposer(&writer.0, &body)?;
    check_acts_for(&writer, &proposer)?;
    let sender = proposing(&View { book, reader: proposer.clone() }, writer.0, &body)?;
    Ok((batch.propose(domain, &sender, intent, &body.params)?, proposer))
}

/// What [`exec`] would answer now. It leaves no trace, so it takes a right of its own.
pub fn dry_run(
    snapshot: &Snapshot,
    caller: &Caller,
    domain: &str,
    intent: &str,
    body: &ExecBody,
    options: Options,
) -> Result<Item> {
    let book = caller.book(snapshot, domain)?;
    let own = match caller {
        Caller::Visitor(_) => caller.reader(&book, &ActingAs::default())?,
        _ => caller.writer(&book)?.0,
    };
    let Some(role) = book.domain().role(&own.role).filter(|role| role.dry_runs) else {
        return Err(forbidden(format!("the role {} may not make a dry run; it needs `dryRuns: true`", own.role)));
    };
    let proposer = proposer(&own, body)?;
    if !role.tries_for(&proposer.role) {
        check_acts_for(&(own.clone(), role), &proposer)?;
    }
    let view = View { book, reader: proposer };
    view.dry_run(&proposing(&view, own, body)?, intent, &body.params, options)
}

fn proposer(own: &Reader, body: &ExecBody) -> Result<Reader> {
    let Some(person) = body.proposer.clone() else { return Ok(own.clone()) };
    let (user, role) =
        name(person.id).zip(person.role).ok_or_else(|| bad_request("`proposer` needs `id` and `role`"))?;
    Ok(Reader::new(role, user))
}

/// `view` is the proposer's, who must see the parent. `own` holds the token.
fn proposing(view: &View, own: Reader, body: &ExecBody) -> Result<Sender> {
    if body.id.as_ref().is_some_and(|id| id.0.starts_with(CALL_KEY)) {
        return Err(bad_request(format!("an `id` that starts with {CALL_KEY:?} is reserved for tool calls")));
    }
    let parent = name(body.parent.clone());
    parent.iter().try_for_each(|parent| view.decision(parent).map(drop))?;
    let caller = (view.reader != own).then_some((own.user, own.role));
    Ok(Sender { key: name(body.id.clone()), parent, caller, ..sender(&view.reader) })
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
