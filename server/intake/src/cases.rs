//! Who may write in a case, assign it, and correct its decision.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use lineage_api::{AssignBody, AttachmentBody, CorrectBody, MessageBody};
use lineage_ledger::auth::{ActingAs, Caller};
use lineage_ledger::error::{Class, Result, bad_request, forbidden};
use lineage_ledger::{Batch, Correcting, Handover, Snapshot};
use lineage_proof::log::Digest;
use lineage_proof::record::Record;
use lineage_proof::value::Name;
use lineage_proof::verify::Verified;
use lineage_rules::access::Reader;
use lineage_rules::engine::check_id;
use lineage_rules::review::{
    Correction, MAX_FILE, MAX_FILES, MAX_FILES_TOGETHER, Message, Refusal, Upload, check_statement,
};

use super::bodies::{Id, name};
use super::people::{in_person, refuse_link};
use super::requests::sender;

const MAX_FILE_NAME: usize = 255;

fn user(what: &str, id: Option<Id>) -> Result<Option<Name>> {
    let user = name(id);
    user.iter().try_for_each(|user| check_id(what, user)).map_err(bad_request)?;
    Ok(user)
}

fn upload(file: AttachmentBody) -> Result<Upload> {
    // A mark that reorders text can make `exe.pdf` of `fdp.exe`.
    let misleads =
        |c: char| c.is_control() || matches!(c, '/' | '\\' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let name = file.name;
    if name.trim().is_empty() || name.len() > MAX_FILE_NAME || name.contains(misleads) {
        let form = format!("1 to {MAX_FILE_NAME} bytes, with no slash and no control character");
        return Err(bad_request(format!("the `name` of an attachment must be {form}")));
    }
    // The `base64` command breaks its lines.
    let base64: String = file.content.split_ascii_whitespace().collect();
    let bytes = BASE64_STANDARD.decode(&base64);
    let bytes = bytes.map_err(|error| bad_request(format!("the `content` of {name:?} is not base64: {error}")))?;
    match bytes.len() {
        0 => Err(bad_request(format!("{name:?} is empty"))),
        size if size > MAX_FILE => {
            Err(Class::PayloadTooLarge.because(format!("{name:?} has {size} bytes, and the limit is {MAX_FILE}")))
        }
        size => {
            let sha256 = hex::encode(Digest::of(&bytes).0).into();
            Ok(Upload { name, size: size as u64, sha256, base64: base64.into() })
        }
    }
}

/// Gives the decision that it is about, and the message. It decodes and hashes, so it runs outside the write lock.
pub fn read_message(body: MessageBody) -> Result<(Name, Message)> {
    if body.attachments.len() > MAX_FILES {
        return Err(bad_request(format!("a message holds at most {MAX_FILES} attachments")));
    }
    let text = check_statement("text", &body.text).map_err(bad_request)?;
    let uploads = body.attachments.into_iter().map(upload).collect::<Result<Vec<_>>>()?;
    if uploads.iter().map(|upload| upload.size).sum::<u64>() > MAX_FILES_TOGETHER as u64 {
        let limit = format!("the attachments of one message hold at most {MAX_FILES_TOGETHER} bytes together");
        return Err(Class::PayloadTooLarge.because(limit));
    }
    Ok((body.effect_id.0, Message { text, to: user("`to`", body.to)?, uploads }))
}

/// A link may write in its reader's own case, as it may appeal, but never as a reviewer.
pub fn message(
    batch: &mut Batch,
    caller: &Caller,
    domain: &str,
    acting_as: &ActingAs,
    (target, message): (Name, Message),
) -> Result<(Verified<Record>, Reader)> {
    let view = in_person(batch, caller, domain, acting_as)?;
    if view.book.domain().role(&view.reader.role).is_some_and(|role| role.reviews) {
        refuse_link(&view, caller)?;
    }
    view.decision(&target)?;
    let reader = view.reader;
    Ok((batch.message(domain, &sender(&reader), &target, &message)?, reader))
}

pub fn assign(
    batch: &mut Batch,
    caller: &Caller,
    domain: &str,
    acting_as: &ActingAs,
    body: AssignBody,
) -> Result<(Verified<Record>, Reader)> {
    let view = in_person(batch, caller, domain, acting_as)?;
    refuse_link(&view, caller)?;
    let handover = match (user("`to`", body.to)?, body.release) {
        (Some(_), true) => return Err(bad_request("give `to` or `release`, not both")),
        (Some(user), false) => Handover::To(user),
        (None, true) => Handover::Release,
        (None, false) => Handover::Claim,
    };
    let note = body.note.map(|note| check_statement("note", &note)).transpose().map_err(bad_request)?;
    view.decision(&body.effect_id.0)?;
    let reader = view.reader;
    Ok((batch.assign(domain, &sender(&reader), &body.effect_id.0, handover, note)?, reader))
}

/// A reviewer corrects only what they are shown.
pub fn correcting(
    snapshot: &Snapshot,
    caller: &Caller,
    domain: &str,
    acting_as: &ActingAs,
    body: CorrectBody,
) -> Result<(Correcting, Reader)> {
    let view = in_person(snapshot, caller, domain, acting_as)?;
    refuse_link(&view, caller)?;
    let reason = check_statement("reason", &body.reason).map_err(bad_request)?;
    let (target, role) = (body.effect_id.0, &view.reader.role);
    let decision = view.decision(&target)?.record;
    if !view.book.domain().role(role).is_some_and(|role| role.reviews) {
        return Err(Refusal::Role.into());
    }
    let versions = view.book.versions;
    let intent =
        view.book.with_case(&target, |case| Ok(case.correctable(versions).ok_or(Refusal::NothingToCorrect)?))?;
    let params = intent.read_corrected(&body.params).map_err(bad_request)?;
    if let Some((name, _)) = params.iter().find(|(name, _)| !view.sight().shows_param(&decision, name)) {
        return Err(forbidden(format!(
            "the role {role} is not shown `{name}`, so it cannot correct it; see `shownTo`"
        )));
    }
    let correction = Correction { params, waives: body.waive, reason };
    Ok((Correcting { sender: sender(&view.reader), target, correction }, view.reader))
}
