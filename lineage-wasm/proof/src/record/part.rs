//! Parts and their labels. Whoever sees a record sees all its labels, so a label holds only names from the domain.

use super::Closing;
use crate::value::{Name, RowKey, Value};

macro_rules! tags {
    ($($(#[$doc:meta])* $name:ident = $byte:literal,)*) => {
        /// What a part holds. The numbers are stored.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Tag { $($(#[$doc])* $name = $byte,)* }

        impl Tag {
            pub fn from_byte(byte: u8) -> Option<Self> {
                match byte { $($byte => Some(Self::$name),)* _ => None }
            }
        }
    };
}

tags! {
    /// `[effect id, marks, today]` when decided here, else `[effect id, failed check]`.
    Head = 1,
    /// The caller's idempotency key.
    Key = 2,
    Proposer = 3,
    /// `[user, role]` of whoever sent it in the proposer's name.
    Caller = 4,
    /// An effect id.
    Parent = 5,
    /// A declared parameter, by name. One that names a row is that row's identity instead.
    Param = 6,
    /// All the parameters of an undeclared intent, as one JSON object.
    Params = 7,
    /// `[id, previous entry]` of a row whose lineage this joins. The name is the entity.
    Row = 8,
    /// As `Row`, and the row is created if it is not live.
    Put = 9,
    /// `[id]` of a row that was only read or named.
    Seen = 10,
    /// A field of the row in the slot, as it stood before this record.
    Read = 11,
    /// A field's new value.
    After = 12,
    Remove = 13,
    /// `[name, value]`: as `Read`, for a field that is not declared.
    OpenRead = 14,
    /// `[name, value]`: as `After`, for a field that is not declared.
    OpenAfter = 15,
    /// The user who owns a row of an undeclared entity.
    Owner = 16,
    /// `[value, matches, [[id, term, adding decision or null if it is the id]…]]` of an aggregate.
    Total = 17,
    /// All that one secret check reads.
    Secret = 18,
    /// For a refusal: per effect whether its id is taken, then whether a reference would dangle.
    Obstacles = 19,
    /// A row that a refusal would have added. The name is the entity.
    Attempt = 20,
    /// A field of an attempted row.
    Tried = 21,
    /// The effect id that a reversal, an appeal, a review or a review's decision concerns.
    Target = 22,
    /// The names of the conditions that a review waives.
    Waiver = 23,
    /// `[effect id, failed check]` of a decision that fell in a reversal.
    Fallen = 24,
    /// The effect id under which the `Fallen` in the same slot fell.
    Under = 25,
    /// The invariant that a reversal names as its cause.
    Cause = 26,
    /// Words typed by a person: a statement, or the reason for a review, reversal, erasure or domain version.
    Statement = 27,
    /// `[[name, text]…]` as another system gave them.
    Reasons = 28,
    /// JSON that says how another system decided: `automated`, `model`, `ruleVersion`.
    Source = 29,
    /// `[amount, unit]` as another system gave it.
    Cost = 30,
    /// The roles that may see a recorded decision's parameters.
    ShownTo = 31,
    /// The user whose appeal a review settles.
    Appellant = 32,
    /// `[entry, [position…]]` of the parts that an erasure destroyed.
    Erases = 33,
    /// The text of a secret check. The name is its JSON pointer in the definition.
    Rule = 34,
    /// `[ref, source, finding, result]` of a check made outside the log.
    Finding = 35,
    /// `[effect id, intent]` of the irreversible decision that stopped a reversal.
    Blocker = 36,
    /// A named value, or the error that computing it met. The slot is its position in the intent.
    Computed = 40,
    /// For each named value that is secret, all that it read of the state. Every decision under rules with a secret has one.
    Workings = 41,
    /// `[[scorecard, factor]…]` that stand for the false check whose step is the slot, most costly first.
    Factors = 42,
    /// `[score, [[factor, weight]…], [role…]]` of another system's model, with the roles that may see it.
    Score = 46,
    /// `[name, size in bytes, SHA-256 in hex, effect id of its record]` of a file that came with a message.
    Attachment = 50,
    /// A file's bytes, in base64.
    Content = 51,
    /// The new value of a parameter, by name.
    Corrected = 52,
    /// The effect id of the decision that an assignment or a file belongs to. It is no `Target`, so no page is owed its record.
    Case = 53,
    /// The user who has a case from here on. Without it, nobody has.
    Assignee = 54,
    /// `["user", id]`, `["row", entity, id]`, `["decision", effect id]` or `["expired"]`: what is held, or is to be erased.
    Covers = 55,
    /// The effect id of the hold, or of the waiting erasure, that is over.
    Ends = 56,
    /// `[entry, [position…], whether the record itself is in the scope]` of the parts that an erasure must wait for.
    Waits = 57,
}

impl Tag {
    pub fn is_identity(self) -> bool {
        matches!(self, Self::Row | Self::Put | Self::Seen)
    }

    /// Whether it ties its record into a row's lineage.
    pub fn is_link(self) -> bool {
        matches!(self, Self::Row | Self::Put)
    }

    /// Whether it changes the row in its slot. `Put`, which creates one, counts as a link.
    pub fn is_change(self) -> bool {
        matches!(self, Self::After | Self::OpenAfter | Self::Remove | Self::Owner)
    }

    /// Only values can be erased. The verdict, the people and the rows stay, or a decision could be made to vanish.
    pub fn is_erasable(self) -> bool {
        use Tag::*;
        matches!(self, Param | Params | Read | After | OpenRead | OpenAfter | Total | Secret | Tried)
            || matches!(self, Statement | Reasons | Source | Score | Computed | Workings | Factors)
            || matches!(self, Attachment | Content | Corrected)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub tag: Tag,
    pub slot: u32,
    pub name: Name,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub label: Label,
    /// A closed part holds the gap that stands for it, so that rules which meet it give no answer.
    pub value: Value,
    /// Set if the reader has only its digest.
    pub closed: Option<Closing>,
}

impl Part {
    pub fn is_withheld(&self) -> bool {
        self.closed == Some(Closing::Withheld)
    }

    /// The row that an identity part names.
    pub fn row(&self) -> Option<RowKey> {
        Some(RowKey { entity: self.label.name.clone(), id: self.id().as_text()?.clone() })
    }

    /// The field that a part reads or writes, and its value. An undeclared field's name is hidden with its value.
    pub fn field(&self) -> Option<(&Name, &Value)> {
        match self.label.tag {
            Tag::Read | Tag::After | Tag::Tried => Some((&self.label.name, &self.value)),
            Tag::OpenRead | Tag::OpenAfter => {
                let (name, value) = self.open_field();
                Some((name.as_text()?, value))
            }
            _ => None,
        }
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.tag {
            Tag::Head => out.write_str("the verdict"),
            Tag::Param => write!(out, "the parameter {}", self.name),
            Tag::Row | Tag::Put | Tag::Seen => write!(out, "the identity of a {} row", self.name),
            Tag::Read => write!(out, "the value read of {}", self.name),
            Tag::After => write!(out, "the change to {}", self.name),
            Tag::Total => out.write_str("the value of an aggregate"),
            Tag::Computed => write!(out, "the value {}", self.name),
            Tag::Workings => out.write_str("what the secret values read"),
            Tag::Factors => out.write_str("the ranking of a scorecard's factors"),
            tag => write!(out, "the {} part", format!("{tag:?}").to_ascii_lowercase()),
        }
    }
}
