//! For each tag: who is shown it, and who is owed it.
//!
//! The server withholds by `shown`, and the reader demands by `owed`. Less is owed than is shown, because a reader can
//! demand only what they can tell is theirs from the records in hand.

use super::Tag;

/// Who is sent a part, among those who see its record. An auditor is sent every part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SentTo {
    Everyone,
    Auditors,
    /// Whoever sent the record, and roles that see proposers.
    Senders,
    /// The user whom it names, and roles that see proposers.
    NamedUser,
    /// As `NamedUser`, but such a role must see the row too.
    RowOwner,
    /// Whoever sees the decision that it names.
    ReadersOfDecision,
    /// As `ReadersOfDecision`, and whoever sent the record.
    SendersAndReadersOfDecision,
    /// Whoever sent the record, and the roles that the parameter names.
    ReadersOfParam,
    /// Whoever sent the record, and the roles that its `ShownTo` part names.
    ReadersOfRecordedParams,
    /// Whoever sees an adjustable parameter, and so can ask what would have passed.
    ReadersOfRecourse,
    ReadersOfRow,
    ReadersOfField,
    /// Whoever sees all that it was computed from.
    ReadersOfTotal,
    /// As `ReadersOfTotal` unless it is secret, and the roles that the value names.
    ReadersOfValue,
    /// Whoever recorded it, and the roles that the score names. Not its proposer, who may be the one scored.
    ReadersOfScore,
    /// The people whom the words concern, and the roles that act on them.
    Parties,
    /// Whoever sent the record, and whoever sees that parameter in the decision that it names.
    ReadersOfCorrected,
    /// Roles that review.
    Reviewers,
    /// Roles that erase.
    Erasers,
}

/// Whose page fails without a part. An auditor is owed every part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OwedTo {
    Everyone,
    Auditors,
    /// A role that sees every row of the part's entity.
    ReadersOfEntity,
    /// The reader of the row in the part's slot.
    ReadersOfRow,
    /// As `ReadersOfRow`, if the role sees the field and it is no reference, which may lead to a hidden row.
    ReadersOfField,
    /// As `ReadersOfRow`, if the role sees every field. The name of an undeclared field is hidden with its value.
    ReadersOfEveryField,
    /// In a step of a case, the reader of a row that it joins: the decision that it names joined that row too.
    ReadersOfCase,
}

#[derive(Clone, Copy, Debug)]
pub struct Audience {
    pub shown: SentTo,
    pub owed: OwedTo,
}

impl Tag {
    pub fn audience(self) -> Audience {
        use Tag::*;
        let (shown, owed) = match self {
            Head | Waiver | Cause | Reasons | Source | ShownTo | Erases => (SentTo::Everyone, OwedTo::Everyone),
            Key | Secret | Attempt | Tried | Rule | Finding => (SentTo::Auditors, OwedTo::Auditors),
            Proposer | Caller => (SentTo::Senders, OwedTo::Auditors),
            Appellant => (SentTo::NamedUser, OwedTo::Auditors),
            Owner => (SentTo::RowOwner, OwedTo::Auditors),
            Parent | Under | Fallen | Blocker => (SentTo::ReadersOfDecision, OwedTo::Auditors),
            Target => (SentTo::SendersAndReadersOfDecision, OwedTo::ReadersOfCase),
            Param => (SentTo::ReadersOfParam, OwedTo::Auditors),
            Params | Cost => (SentTo::ReadersOfRecordedParams, OwedTo::Auditors),
            Obstacles => (SentTo::ReadersOfRecourse, OwedTo::Auditors),
            Row | Put => (SentTo::ReadersOfRow, OwedTo::ReadersOfEntity),
            Seen => (SentTo::ReadersOfRow, OwedTo::Auditors),
            Remove => (SentTo::ReadersOfRow, OwedTo::ReadersOfRow),
            Read | After => (SentTo::ReadersOfField, OwedTo::ReadersOfField),
            OpenRead | OpenAfter => (SentTo::ReadersOfField, OwedTo::ReadersOfEveryField),
            Total => (SentTo::ReadersOfTotal, OwedTo::Auditors),
            Computed => (SentTo::ReadersOfValue, OwedTo::Auditors),
            Workings => (SentTo::Auditors, OwedTo::Auditors),
            Factors => (SentTo::Everyone, OwedTo::Everyone),
            Score => (SentTo::ReadersOfScore, OwedTo::Auditors),
            Statement | Attachment => (SentTo::Parties, OwedTo::Auditors),
            // A party to the message fetches the file by itself.
            Content => (SentTo::Auditors, OwedTo::Auditors),
            Corrected => (SentTo::ReadersOfCorrected, OwedTo::Auditors),
            Case | Assignee => (SentTo::Reviewers, OwedTo::Auditors),
            Covers | Ends | Waits => (SentTo::Erasers, OwedTo::Auditors),
        };
        Audience { shown, owed }
    }
}
