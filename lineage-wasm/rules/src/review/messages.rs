//! Messages in an open case, and their files. A reviewer's names those who read it; one that names nobody is to reviewers.

use std::collections::BTreeSet;

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Draft, Record, Status, Tag};
use lineage_proof::value::{Name, Value};

use super::records::{address, later, reviewer};
use super::{Case, Refusal};
use crate::domain::Version;
use crate::engine::Origin;
use crate::language::State;

/// Of one message.
pub const MAX_FILES: usize = 3;
/// In bytes.
pub const MAX_FILE: usize = 2 << 20;
/// The files of one message, in bytes.
pub const MAX_FILES_TOGETHER: usize = 4 << 20;

// What one person may send in one case. Every page of the case carries its words, and a link may be in anyone's hands.
const MESSAGES_EACH: usize = 50;
const TEXT_EACH: usize = 100_000;
const FILES_EACH: usize = 10;

#[derive(Clone, Debug)]
pub struct Upload {
    pub name: Name,
    pub size: u64,
    /// In hex.
    pub sha256: Name,
    pub base64: Name,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub text: Name,
    /// The one user that a reviewer writes to. Otherwise all whose case it is read it.
    pub to: Option<Name>,
    pub uploads: Vec<Upload>,
}

impl<'a> Case<'a> {
    /// The message that a retry repeats: the last step, if it is the same from the same sender.
    pub fn repeated(&self, origin: &Origin, message: &Message) -> Option<&'a Record> {
        let last = self.later.iter().copied().rfind(|record| record.kind().is_case_step())?;
        let files = last.attachments().map(|file| file.map(|file| (file.name, file.sha256)));
        let is_same = last.kind() == Kind::Message
            && origin.is_proposer_of(last)
            && last.statement().is(&message.text)
            && message.to.iter().all(|to| last.appellants().eq([Disclosed::Open(to)]))
            && files.eq(message.uploads.iter().map(|upload| Disclosed::Open((&upload.name, &upload.sha256))));
        is_same.then_some(last)
    }

    /// The records to log: one for each file, under the ids in `file_ids`, and then the message.
    pub fn message(
        &self,
        version: &Version,
        state: &dyn State,
        origin: &Origin,
        message: &Message,
        file_ids: &[Name],
    ) -> Result<Vec<Draft>, Refusal> {
        let readers = self.readers(version, origin, message)?;
        self.must_be_open()?;
        self.has_room(origin, message)?;
        let mut draft = origin.draft(Kind::Message, version, Status::Noted, Vec::new());
        address(&mut draft, readers.clone());
        let mut drafts = Vec::new();
        for (slot, (upload, file_id)) in message.uploads.iter().zip(file_ids).enumerate() {
            let described = vec![(&upload.name).into(), upload.size.into(), (&upload.sha256).into(), file_id.into()];
            draft.push(Tag::Attachment, slot, "", Value::List(described));
            let people = readers.iter().chain(&origin.user).cloned().collect();
            let unsigned = Origin { effect_id: file_id.clone(), at: origin.at, ..Origin::default() };
            drafts.push(self.file(version, &unsigned, upload, people));
        }
        drafts.push(later(self.concern(draft, state, message.text.clone())));
        Ok(drafts)
    }

    /// Empty for a message to the reviewers.
    fn readers(&self, version: &Version, origin: &Origin, message: &Message) -> Result<BTreeSet<Name>, Refusal> {
        let user = origin.user.as_ref().ok_or(Refusal::NoParty)?;
        if reviewer(version, origin).is_ok() && !self.is_own(user) {
            let readers = message.to.clone().map_or_else(|| self.parties(), |to| BTreeSet::from([to]));
            return if readers.is_empty() { Err(Refusal::NoAddressee) } else { Ok(readers) };
        }
        let is_party = self.is_own(user) || self.appeals().any(|appeal| appeal.is_from(user));
        match message.to {
            _ if !is_party && !self.parties().contains(user) => Err(Refusal::NoParty),
            Some(_) => Err(Refusal::MayNotAddress),
            None => Ok(BTreeSet::new()),
        }
    }

    fn has_room(&self, origin: &Origin, message: &Message) -> Result<(), Refusal> {
        let sent = || self.of_kind(Kind::Message).filter(|earlier| origin.is_proposer_of(earlier));
        let length = |earlier: &Record| if let Disclosed::Open(text) = earlier.statement() { text.len() } else { 0 };
        if sent().count() >= MESSAGES_EACH {
            Err(Refusal::TooMuchSent("50 messages"))
        } else if sent().map(length).sum::<usize>() + message.text.len() > TEXT_EACH {
            Err(Refusal::TooMuchSent("100 kB of text"))
        } else if sent().flat_map(|earlier| earlier.attachments()).count() + message.uploads.len() > FILES_EACH {
            Err(Refusal::TooMuchSent("10 files"))
        } else {
            Ok(())
        }
    }

    /// It names its people and rows without joining them, so that a hold on any of them covers it.
    fn file(&self, version: &Version, origin: &Origin, upload: &Upload, people: BTreeSet<Name>) -> Draft {
        let mut draft = origin.draft(Kind::File, version, Status::Noted, Vec::new());
        draft.envelope.intent = Some("attach".into());
        draft.note(Tag::Case, self.decision.effect_id());
        address(&mut draft, people);
        for (slot, link) in self.decision.links().enumerate() {
            draft.push(Tag::Seen, slot, &link.row.entity, Value::List(vec![link.row.id.clone().into()]));
        }
        draft.note(Tag::Content, upload.base64.clone());
        later(draft)
    }
}
