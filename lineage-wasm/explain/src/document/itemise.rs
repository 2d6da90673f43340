//! Makes an [`Item`], or its [`Gist`], from a record.

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Part, Record, Status, Tag};
use lineage_proof::value::{Map, Name, Value};
use lineage_proof::verify::Doubt;
use lineage_rules::domain::{Effect, Intent};
use lineage_rules::language::Edition;
use lineage_rules::review::Outcome;
use lineage_rules::whatif::Recourse;
use serde_json::Value as Json;

use super::{Account, Cascade, CostView, Explainer, FieldChange, Gist, Item, Now, Options, Proposer, ScoreView, Shown};
use crate::words::Words;

impl Shown {
    /// Of the last item, as it was logged.
    pub fn gist(&self) -> Option<Gist> {
        let record: &Record = self.items.last()?;
        let has_values = self.versions.of(record).is_some_and(|version| version.edition == Edition::Two);
        let reading = has_values.then(|| Explainer::of(&self.versions, record)).flatten();
        Some(Gist {
            effect_id: record.effect_id(),
            status: record.envelope.status.unwrap_or(Status::Noted),
            failed_check: self.versions.failed_check(record),
            values: reading.as_ref().map(values),
        })
    }
}

pub(super) struct Context<'a> {
    shown: &'a Shown,
    options: Options<'a>,
    /// For each decision that no longer stands, its reversal.
    reversed_by: Map<Name, Name>,
    doubts: Map<u64, Vec<Doubt>>,
    cases: super::case::Cases<'a>,
}

impl<'a> Context<'a> {
    pub fn new(shown: &'a Shown, options: Options<'a>) -> Self {
        let undone = shown.records().flat_map(|record| {
            record.undone().named.into_iter().map(|effect_id| (effect_id.clone(), record.effect_id()))
        });
        let mut doubts = Map::<u64, Vec<Doubt>>::default();
        for (entry, doubt) in &shown.doubts {
            doubts.entry(*entry).or_default().push(*doubt);
        }
        Self { shown, options, doubts, reversed_by: undone.collect(), cases: super::case::Cases::new(shown) }
    }

    pub fn item(&self, record: &Record) -> Item {
        let (versions, language, envelope) = (&self.shown.versions, self.options.language, &record.envelope);
        let (reading, effect_id) = (Explainer::of(versions, record), record.effect_id());
        let declared = |name: &Name| versions.of(record).and_then(|version| version.intent(name));
        let intent = envelope
            .intent
            .as_ref()
            .filter(|_| matches!(record.kind(), Kind::Decision | Kind::Recorded))
            .and_then(declared);
        let reversal = record.reversal();
        let blocked_by = reversal.as_ref().map_or(Disclosed::Absent, |reversal| reversal.blocker);
        let blocker = if let Disclosed::Open(blocker) = blocked_by { blocker.intent.and_then(declared) } else { None };
        let reversed_by = self.reversed_by.get(&effect_id).cloned();
        let (alpha, target) = self.effect_on_subject(record, reading.as_ref());
        let person = |id: Value, role: Value| (!id.is_null() || !role.is_null()).then_some(Proposer { id, role });
        let caller = record.caller();
        let doubts = self.doubts.get(&record.index).into_iter().flatten();
        let doubts = doubts.filter(|doubt| reversed_by.is_none() || !matches!(doubt, Doubt::MayBeReversed { .. }));
        let doubts: Vec<_> = doubts.collect();
        let of_edition_two = reading.as_ref().filter(|reading| reading.domain.edition == Edition::Two);
        let mut item = Item {
            may_be_reversed_by: doubts.iter().find_map(|doubt| match doubt {
                Doubt::MayBeReversed { by } => Some(*by),
                _ => None,
            }),
            explanation: Vec::new(),
            account: Account::default(),
            intent_id: envelope.intent.clone(),
            status: if reversed_by.is_some() { Status::Reversed } else { envelope.status.unwrap_or(Status::Noted) },
            origin: if record.kind() == Kind::Recorded { "recorded" } else { "decided" },
            kind: record.kind(),
            title: intent.and_then(|intent| intent.title.get(language)).cloned(),
            alpha,
            target,
            at: envelope.at,
            logged_at: envelope.logged,
            proposer: person(record.proposer().into(), envelope.role.clone().into()),
            caller: person(caller.map(|caller| caller.user).into(), caller.map(|caller| caller.role).into()),
            parent: record.parent().into(),
            params: params(record, intent, reading.as_ref()),
            values: of_edition_two.map(values),
            conditions: reading.as_ref().map(|reading| reading.conditions(language)).unwrap_or_default(),
            failed_check: versions.failed_check(record),
            failed_condition: reading.as_ref().and_then(Explainer::failed_condition),
            invariants_checked: reading.as_ref().map(|reading| reading.invariants(language)).unwrap_or_default(),
            preapproval: reading.as_ref().and_then(|reading| reading.preapproval(language)),
            irreversibility: intent.or(blocker).and_then(|intent| intent.irreversible.clone()),
            changes: changes(record),
            rows: record.links().map(|link| link.row).collect::<std::collections::BTreeSet<_>>().into_iter().collect(),
            cost: cost(record, reading.as_ref()),
            recourse: reading.as_ref().and_then(|reading| self.recourse(record, reading)),
            reasons: match of_edition_two {
                Some(reading) => Some(reading.reasons_in_words(Words::new(language))),
                None => Some(super::grounds::reasons(record, language)).filter(|reasons| !reasons.is_empty()),
            },
            score: ScoreView::of(record),
            source: if let Json::Object(source) = Value::from(record.part(Tag::Source)).to_json() {
                source
            } else {
                Default::default()
            },
            concerns: record.target().into(),
            reason: record.statement().into(),
            invariant: match reversal.map(|reversal| reversal.cause) {
                Some(Disclosed::Open(cause)) => Some(cause.clone()),
                _ => None,
            },
            blocked_by: blocked_by.map(|blocker| blocker.effect_id).into(),
            cascade: (record.kind() == Kind::Reversal).then(|| Cascade::of(record)),
            reversed_by,
            review: self.cases.review(record, &|outcome| self.item(outcome)),
            now: Now::default(),
            case: self.cases.events(record, Words::new(language), &|outcome| self.item(outcome)),
            outcome: Outcome::of(record),
            domain: envelope.domain.clone(),
            entry_index: record.index,
            record: record.digest,
            rules: envelope.rules,
            effect_id,
        };
        let domain = versions.of(record).unwrap_or(versions.newest());
        item.account = Account::of(&item, record, reading.as_ref(), domain, Words::new(language));
        item.account.doubts = doubts.iter().map(|doubt| in_words(doubt, Words::new(language))).collect();
        item.now = Now::of(&item, record, &self.cases, Words::new(language));
        if matches!(item.kind, Kind::Appeal | Kind::Review) {
            (item.account.status, item.account.outcome) = (item.now.word.clone(), item.now.line.clone());
        }
        item.note_earlier_reasons();
        item.explanation = item.in_sentences(Words::new(language));
        item
    }

    fn recourse(&self, record: &Record, reading: &Explainer) -> Option<Recourse> {
        match self.shown.server_recourses.iter().find(|(of, _)| *of == record.digest) {
            _ if !self.options.recourse => None,
            Some((_, stated)) => Some(stated.clone()),
            None => Recourse::of(reading),
        }
    }

    /// What it did, or would have done, to the subject. With no subject, to anything.
    fn effect_on_subject(
        &self,
        record: &Record,
        reading: Option<&Explainer>,
    ) -> (Option<&'static str>, Option<String>) {
        let identities = record.identities();
        let row_in = |slot: usize| identities.get(&(slot as u32)).and_then(|identity| identity.row());
        let concerns = |slot: usize| self.shown.subject.is_none() || row_in(slot) == self.shown.subject;
        let effects: Vec<(&str, &Name, Option<&Name>)> = match reading {
            Some(reading) => {
                let effects = reading.intent.effects.iter().zip(&reading.plan.targets);
                let own: Vec<_> = effects.clone().filter(|(_, slot)| concerns(**slot)).collect();
                let described =
                    if own.is_empty() { effects.collect() } else { own }.into_iter().map(|(effect, _)| match effect {
                        Effect::Add { entity, .. } => ("add", entity, None),
                        Effect::Replace { entity, field, .. } => ("replace", entity, Some(&field.name)),
                        Effect::Remove { entity, .. } => ("remove", entity, None),
                    });
                described.collect()
            }
            None => {
                let parts = record.parts.iter().filter(|part| concerns(part.label.slot as usize));
                let described = parts.filter_map(|part| {
                    let identity = identities.get(&part.label.slot)?;
                    let is_new = identity.label.tag == Tag::Put
                        && (identity.previous().is_absent() || record.kind() == Kind::Reversal);
                    match part.label.tag {
                        Tag::Put if is_new => Some(("add", &identity.label.name, None)),
                        Tag::After | Tag::OpenAfter if !is_new => {
                            Some(("replace", &identity.label.name, part.field().map(|(name, _)| name)))
                        }
                        Tag::Remove => Some(("remove", &identity.label.name, None)),
                        _ => None,
                    }
                });
                described.collect()
            }
        };
        match &effects[..] {
            [] => (None, None),
            [(alpha, entity, field)] => {
                (Some(*alpha), Some(field.map_or(entity.to_string(), |field| format!("{entity}.{field}"))))
            }
            [(_, entity, _), rest @ ..] => {
                (Some("batch"), rest.iter().all(|other| other.1 == *entity).then(|| entity.to_string()))
            }
        }
    }
}

fn in_words(doubt: &Doubt, words: Words) -> String {
    words.text(match doubt {
        Doubt::MayBeReversed { .. } => "doubt-reversal",
        Doubt::UnprovedErasure => "doubt-erasure",
        Doubt::HiddenChange => "doubt-change",
    })
}

fn values(reading: &Explainer) -> serde_json::Map<String, Json> {
    let reported = |computed: &Value| match computed {
        Value::Gap(gap) if !gap.is_hidden() => Json::Null,
        _ => computed.to_json(),
    };
    reading.values().map(|(value, computed)| (value.name.to_string(), reported(computed))).collect()
}

fn params(record: &Record, intent: Option<&Intent>, reading: Option<&Explainer>) -> Json {
    let Some(intent) = intent else {
        return match record.part(Tag::Params) {
            Disclosed::Absent => Json::Object(Default::default()),
            params => Value::from(params).to_json(),
        };
    };
    let (mut rows, mut others) = (record.tagged(Tag::Seen), record.tagged(Tag::Param));
    let given = intent.params.iter().enumerate().filter_map(|(position, param)| {
        let value = match (reading, param.field.kind.entity()) {
            (Some(reading), _) => &reading.sheet.inputs.params[position],
            (None, Some(_)) => rows.next()?.id(),
            (None, None) => &others.next()?.value,
        };
        (!value.is_null()).then(|| (param.field.name.to_string(), value.to_json()))
    });
    Json::Object(given.collect())
}

/// A reversal lists only the rows that the reader sees. Any other record's rows follow from its intent.
fn changes(record: &Record) -> Vec<FieldChange> {
    let (identities, mut changes, mut open_before) = (record.identities(), Vec::new(), &Value::Null);
    // Two slots may hold one row, which only a reader of its id can tell.
    let place = |part: &Part| {
        (
            identities.get(&part.label.slot).and_then(|identity| identity.row()).ok_or(part.label.slot),
            part.label.name.clone(),
        )
    };
    let mut latest: Map<_, _> = record.tagged(Tag::Read).map(|read| (place(read), &read.value)).collect();
    for part in &record.parts {
        let (field, before, after) = match part.label.tag {
            Tag::OpenRead => {
                (_, open_before) = part.open_field();
                continue;
            }
            Tag::OpenAfter => {
                let (field, after) = part.open_field();
                (field.clone(), open_before.clone(), after.clone())
            }
            Tag::Remove => (Value::Null, Value::Null, Value::Null),
            Tag::After => {
                let unread = if part.value == Value::WITHHELD { Value::WITHHELD } else { Value::Null };
                let before = latest.insert(place(part), &part.value).cloned().unwrap_or(unread);
                (part.label.name.clone().into(), before, part.value.clone())
            }
            _ => continue,
        };
        let Some(identity) = identities.get(&part.label.slot) else { continue };
        let (entity, id) = (identity.label.name.clone(), identity.id().clone());
        if record.kind() != Kind::Reversal || !id.is_hidden() {
            changes.push(FieldChange { entity, id, field, before, after });
        }
    }
    changes
}

pub(super) fn cost(record: &Record, reading: Option<&Explainer>) -> Option<CostView> {
    let Some(reading) = reading else {
        let stated = Some(record.stated_cost()).filter(|cost| !cost.is_absent())?;
        return Some(CostView {
            amount: stated.map(|cost| cost.amount).into(),
            unit: stated.map(|cost| cost.unit).into(),
        });
    };
    let cost = reading.intent.cost.as_ref().filter(|_| reading.sheet.was_read(reading.plan))?;
    Some(CostView { amount: reading.facts(None).value(&cost.amount.expr).into(), unit: cost.unit.clone().into() })
}
