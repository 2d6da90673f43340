//! Parts as typed values. This is the only place that knows which item of a sealed list means what.

use super::{Disclosed, Draft, Part, Status, Tag};
use crate::log::Kind;
use crate::value::{Name, Time, Value};

/// The verdict. It is open in every verified record, since [`crate::verify::check_run`] refuses one without it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Head<'a> {
    /// Of a decision made here: one letter for each step of its plan.
    pub marks: &'a str,
    /// Of any other kind of record.
    pub failed_check: Option<&'a Name>,
    /// Of a decision or an appeal: the start of its day in the domain's zone.
    pub today: Option<Time>,
    /// Of a review: `confirm` or `reject`.
    pub outcome: Option<&'a Name>,
}

/// Whoever sent a record in its proposer's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SentBy<'a> {
    pub user: &'a Name,
    pub role: &'a Name,
}

#[derive(Clone, Debug)]
pub struct Reversal<'a> {
    pub target: Disclosed<&'a Name>,
    pub fallen: Vec<Disclosed<Fallen<'a>>>,
    /// The invariant that it names as its cause.
    pub cause: Disclosed<&'a Name>,
    pub blocker: Disclosed<Blocker<'a>>,
}

/// A decision that fell with a reversal's target.
#[derive(Clone, Copy, Debug)]
pub struct Fallen<'a> {
    pub effect_id: &'a Name,
    pub failed_check: Option<&'a Name>,
    /// The fallen decision that it rested on; absent if that is the target.
    pub under: Disclosed<&'a Name>,
}

/// The irreversible decision that stopped a reversal.
#[derive(Clone, Copy, Debug)]
pub struct Blocker<'a> {
    pub effect_id: &'a Name,
    pub intent: Option<&'a Name>,
}

/// The decisions that stop standing with a record.
#[derive(Clone, Debug, Default)]
pub struct Undone<'a> {
    pub named: Vec<&'a Name>,
    /// How many more there are, whose ids the reader lacks.
    pub hidden: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct StatedCost<'a> {
    pub amount: &'a Value,
    pub unit: &'a Value,
}

/// The parts of one entry that an erasure destroyed.
#[derive(Clone, Debug)]
pub struct ErasedParts {
    pub entry: u64,
    pub positions: Vec<u64>,
}

/// A file that came with a message.
#[derive(Clone, Copy, Debug)]
pub struct Attachment<'a> {
    pub name: &'a Name,
    /// In bytes.
    pub size: u64,
    /// In hex.
    pub sha256: &'a Name,
    /// The effect id of the record that holds its bytes.
    pub file: &'a Name,
}

/// A check that someone made outside the log.
#[derive(Clone, Copy, Debug)]
pub struct OutsideFinding<'a> {
    pub reference: &'a Name,
    pub source: &'a Name,
    pub finding: &'a Name,
    pub result: &'a Name,
}

/// An aggregate as a decision read it. If its part is hidden, so are `value` and `matches`.
#[derive(Clone, Copy, Debug)]
pub struct SealedTotal<'a> {
    pub value: &'a Value,
    /// How many rows matched.
    pub matches: &'a Value,
    listed: &'a [Value],
}

/// One of the rows that a total lists.
#[derive(Clone, Copy, Debug)]
pub struct Contribution<'a> {
    pub id: &'a Value,
    pub term: &'a Value,
    /// The decision that added the row.
    pub added_by: &'a Value,
}

impl Draft {
    /// The first part with this tag.
    pub fn part(&self, tag: Tag) -> Disclosed<&Value> {
        self.tagged(tag).next().map_or(Disclosed::Absent, Part::disclosed)
    }

    fn name(&self, tag: Tag) -> Disclosed<&Name> {
        self.part(tag).decode(Value::as_text)
    }

    fn names(&self, tag: Tag) -> Disclosed<Vec<&Name>> {
        self.part(tag).decode(|list| list.items().iter().map(Value::as_text).collect())
    }

    fn each_name(&self, tag: Tag) -> impl Iterator<Item = Disclosed<&Name>> {
        self.tagged(tag).map(|part| part.disclosed().decode(Value::as_text))
    }

    /// Empty for a record that has no head, such as a domain version.
    pub fn effect_id(&self) -> Name {
        match self.part(Tag::Head).decode(|head| head.item(0).as_text()) {
            Disclosed::Open(effect_id) => effect_id.clone(),
            _ => Name::default(),
        }
    }

    pub fn head(&self) -> Head<'_> {
        let Disclosed::Open(head) = self.part(Tag::Head) else { return Head::default() };
        let verdict = head.item(1).as_text();
        let today = if let Value::Time(today) = head.item(2) { Some(*today) } else { None };
        match self.kind() {
            Kind::Decision => Head { marks: verdict.map_or("", Name::as_str), today, ..Head::default() },
            _ => Head { marks: "", failed_check: verdict, today, outcome: head.item(2).as_text() },
        }
    }

    /// Whether it is a decision that failed at stage 1 or 2, before any row was read.
    pub fn was_turned_away(&self) -> bool {
        const PASSED: u8 = b'p';
        self.head().marks.bytes().take(2).any(|mark| mark != PASSED)
    }

    pub fn proposer(&self) -> Disclosed<&Name> {
        self.name(Tag::Proposer)
    }

    pub fn caller(&self) -> Disclosed<SentBy<'_>> {
        self.part(Tag::Caller)
            .decode(|caller| Some(SentBy { user: caller.item(0).as_text()?, role: caller.item(1).as_text()? }))
    }

    /// Whether the record shows that `user` proposed it, or sent it in another's name.
    pub fn is_from(&self, user: &Name) -> bool {
        self.proposer().is(user) || self.caller().map(|caller| caller.user).is(user)
    }

    pub fn idempotency_key(&self) -> Disclosed<&Name> {
        self.name(Tag::Key)
    }

    pub fn parent(&self) -> Disclosed<&Name> {
        self.name(Tag::Parent)
    }

    /// The decision that a reversal, an appeal, a review or a review's decision concerns.
    pub fn target(&self) -> Disclosed<&Name> {
        self.name(Tag::Target)
    }

    /// The decision whose case an assignment or a file belongs to.
    pub fn case(&self) -> Disclosed<&Name> {
        self.name(Tag::Case)
    }

    pub fn assignee(&self) -> Disclosed<&Name> {
        self.name(Tag::Assignee)
    }

    /// The hold, or the waiting erasure, that this record ends.
    pub fn ends(&self) -> Disclosed<&Name> {
        self.name(Tag::Ends)
    }

    pub fn attachments(&self) -> impl Iterator<Item = Disclosed<Attachment<'_>>> {
        self.tagged(Tag::Attachment).map(|part| {
            part.disclosed().decode(|file| {
                let text = |position| file.item(position).as_text();
                Some(Attachment { name: text(0)?, size: file.item(1).as_index()?, sha256: text(2)?, file: text(3)? })
            })
        })
    }

    pub fn statement(&self) -> Disclosed<&Name> {
        self.name(Tag::Statement)
    }

    /// The conditions that a review waived for this decision.
    pub fn waiver(&self) -> Disclosed<Vec<&Name>> {
        self.names(Tag::Waiver)
    }

    /// The roles that may see a recorded decision's parameters.
    pub fn shown_to(&self) -> Disclosed<Vec<&Name>> {
        self.names(Tag::ShownTo)
    }

    pub fn appellants(&self) -> impl Iterator<Item = Disclosed<&Name>> {
        self.each_name(Tag::Appellant)
    }

    pub fn owners(&self) -> impl Iterator<Item = Disclosed<&Name>> {
        self.each_name(Tag::Owner)
    }

    pub fn stated_cost(&self) -> Disclosed<StatedCost<'_>> {
        self.part(Tag::Cost).map(|cost| StatedCost { amount: cost.item(0), unit: cost.item(1) })
    }

    pub fn outside_finding(&self) -> Disclosed<OutsideFinding<'_>> {
        self.part(Tag::Finding).decode(|list| {
            let [reference, source, finding, result] = [0, 1, 2, 3].map(|position| list.item(position).as_text());
            Some(OutsideFinding { reference: reference?, source: source?, finding: finding?, result: result? })
        })
    }

    /// `None` for any other kind of record.
    pub fn reversal(&self) -> Option<Reversal<'_>> {
        if self.kind() != Kind::Reversal {
            return None;
        }
        let mut causes = self.each_name(Tag::Under);
        let fallen = self.tagged(Tag::Fallen).map(|part| {
            let under = causes.next().unwrap_or(Disclosed::Absent);
            part.disclosed().decode(|fallen| {
                Some(Fallen { effect_id: fallen.item(0).as_text()?, failed_check: fallen.item(1).as_text(), under })
            })
        });
        let blocker = self.part(Tag::Blocker).decode(|blocker| {
            Some(Blocker { effect_id: blocker.item(0).as_text()?, intent: blocker.item(1).as_text() })
        });
        Some(Reversal { target: self.target(), fallen: fallen.collect(), cause: self.name(Tag::Cause), blocker })
    }

    /// Every decision that the record concerns: its target or its case, then those that fell with it.
    pub fn concerns(&self) -> Vec<Disclosed<&Name>> {
        let target = if self.kind() == Kind::Assignment { self.case() } else { self.target() };
        let target = Some(target).filter(|target| !target.is_absent());
        let fallen = self.reversal().into_iter().flat_map(|reversal| reversal.fallen);
        target.into_iter().chain(fallen.map(|fallen| fallen.map(|fallen| fallen.effect_id))).collect()
    }

    pub fn undone(&self) -> Undone<'_> {
        let mut undone = Undone::default();
        if self.kind() == Kind::Reversal && self.envelope.status == Some(Status::Confirmed) {
            for decision in self.concerns() {
                match decision {
                    Disclosed::Open(effect_id) => undone.named.push(effect_id),
                    _ => undone.hidden += 1,
                }
            }
        }
        undone
    }

    /// What an erasure destroyed. Nothing for any other kind of record, whatever parts it has.
    pub fn erased_parts(&self) -> impl Iterator<Item = Disclosed<ErasedParts>> {
        self.tagged(Tag::Erases).filter(|_| self.kind() == Kind::Erasure).map(|part| {
            part.disclosed().decode(|erased| {
                let positions = erased.item(1).items().iter().map(Value::as_index).collect::<Option<_>>()?;
                Some(ErasedParts { entry: erased.item(0).as_index()?, positions })
            })
        })
    }

    /// Each `(entry, position)` that the record is proved to erase. A hidden list excuses no missing part.
    pub fn erases(&self) -> impl Iterator<Item = (u64, u64)> {
        self.erased_parts().flat_map(|erased| match erased {
            Disclosed::Open(ErasedParts { entry, positions }) => positions.iter().map(|at| (entry, *at)).collect(),
            _ => Vec::new(),
        })
    }
}

impl Part {
    /// The id that an identity part, a `Fallen` or a `Blocker` names, or the gap that hides it.
    pub fn id(&self) -> &Value {
        self.value.item(0)
    }

    /// Of a `Row` or a `Put`: the entry of the row's previous record, absent if this is its first.
    pub fn previous(&self) -> Disclosed<u64> {
        match self.disclosed().map(|link| link.item(1)) {
            Disclosed::Open(Value::Null) => Disclosed::Absent,
            previous => previous.decode(Value::as_index),
        }
    }

    /// Of an `OpenRead` or an `OpenAfter`: the field's name and its value. A gap hides both.
    pub fn open_field(&self) -> (&Value, &Value) {
        (self.value.item(0), self.value.item(1))
    }
}

impl<'a> SealedTotal<'a> {
    /// From the value of a `Total` part.
    pub fn of(sealed: &'a Value) -> Self {
        Self { value: sealed.item(0), matches: sealed.item(1), listed: sealed.item(2).items() }
    }

    /// The first rows that matched.
    pub fn contributions(&self) -> impl Iterator<Item = Contribution<'a>> + use<'a> {
        self.listed.iter().map(|row| {
            let added_by = if row.item(2).is_null() { row.item(0) } else { row.item(2) };
            Contribution { id: row.item(0), term: row.item(1), added_by }
        })
    }

    /// Whether [`Self::contributions`] is every row that matched.
    pub fn lists_all(&self) -> bool {
        self.matches.as_index() == Some(self.listed.len() as u64)
    }
}
