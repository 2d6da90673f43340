//! The document for an auditor of controls.

use std::collections::BTreeMap;

use lineage_proof::log::{Digest, Kind};
use lineage_proof::record::Tag;
use lineage_proof::value::Name;
use lineage_proof::verify::Masked;
use serde_json::Value as Json;

use super::{Block, Writer};
use crate::document::{Item, sample_rank};
use crate::outcomes::OutcomeCounts;
use crate::words::isolated;

const SAMPLE: usize = 25;

/// The names in two definitions whose content differs, as `intents.withdraw`.
fn differences(old: &Json, new: &Json) -> Vec<String> {
    let differing = |old: &Json, new: &Json| {
        let keys = [old, new].into_iter().filter_map(Json::as_object).flat_map(|map| map.keys());
        keys.filter(|key| old[key] != new[key]).cloned().collect::<std::collections::BTreeSet<_>>()
    };
    let named = |key: String| match differing(&old[&key], &new[&key]) {
        inner if inner.is_empty() => vec![key],
        inner => inner.iter().map(|name| format!("{key}.{name}")).collect(),
    };
    differing(old, new).into_iter().flat_map(named).collect()
}

/// What the first pass learns of the whole selection.
#[derive(Default)]
pub(super) struct Totals {
    /// Of the requests, as a count of outcomes has them.
    counts: OutcomeCounts,
    records: u64,
    pub has_overrides: bool,
    /// The draw that `sample` makes with no seed, by rank.
    drawn: BTreeMap<Digest, Drawn>,
}

struct Drawn {
    effect_id: Name,
    entry: u64,
    record: Digest,
}

impl Totals {
    pub fn add(&mut self, item: &Item) {
        if matches!(item.kind, Kind::Decision | Kind::Recorded) && item.concerns.is_null() {
            self.counts.add_one(item.status);
        }
        self.records += 1;
        self.has_overrides |=
            item.kind == Kind::Reversal || item.review.as_ref().is_some_and(|review| review.reviewed_at.is_some());
        let drawn = Drawn { effect_id: item.effect_id.clone(), entry: item.entry_index, record: item.record };
        self.drawn.insert(sample_rank("", item.record), drawn);
        if self.drawn.len() > SAMPLE {
            self.drawn.pop_last();
        }
    }
}

impl Writer<'_> {
    /// Up to the heading of the overrides.
    pub(super) fn totals(&mut self, totals: &Totals) {
        let words = self.words;
        let met = OutcomeCounts::STATUSES.into_iter().filter(|status| totals.counts.of(*status) > 0);
        let tally = met.map(|status| {
            (words.say("status", &[("status", status.name())]), words.number(totals.counts.of(status).into()))
        });
        if totals.counts.total() > 0 {
            self.heading("outcomes");
            self.blocks.push(Block::Pairs(tally.collect()));
        }
        self.heading("overrides");
        self.blocks.extend((!totals.has_overrides).then(|| Block::Paragraph(words.text("nothing"))));
    }

    pub(super) fn overrides(&mut self, items: &[&Item]) {
        let overrides = items.iter().filter_map(|item| self.overriding(item)).collect();
        self.table(&[("id", 2), ("print-time", 3), ("who", 3), ("what", 8)], overrides);
    }

    pub(super) fn before_approvals(&mut self, totals: &Totals, versions: &[Masked]) {
        self.heading("rule-changes");
        self.table(&[("print-entry", 2), ("print-time", 3), ("who", 3), ("what", 8)], self.rule_changes(versions));
        self.heading("sample");
        self.sample(totals);
        self.heading("approvals");
    }

    pub(super) fn approvals(&mut self, items: &[&Item]) {
        let words = self.words;
        let approvals = items.iter().map(|item| {
            let (id, account) = (isolated(&item.effect_id), &item.account);
            let proposer = self.person(item.proposer.as_ref());
            vec![id, words.time(item.at), account.title.clone(), account.status.clone(), proposer, self.approver(item)]
        });
        let columns = [
            ("id", 3),
            ("print-time", 4),
            ("request", 5),
            ("print-outcome", 4),
            ("print-proposer", 4),
            ("approver", 5),
        ];
        self.table(&columns, approvals.collect());
    }

    fn approver(&self, item: &Item) -> String {
        let grant = item.preapproval.as_ref().map(|preapproval| &preapproval.grant).filter(|grant| !grant.is_null());
        let first = match (item.kind, grant) {
            (Kind::Recorded, _) => self.words.text("approver-source"),
            (Kind::Decision, _) if !item.concerns.is_null() => {
                self.words.say("approver-review", &[("id", &self.words.value(&item.concerns, None))])
            }
            (Kind::Decision, Some(grant)) => {
                self.words.say("approver-grant", &[("id", &self.words.value(grant, None))])
            }
            (Kind::Decision, None) => self.words.text("approver-rules"),
            _ => self.words.text("approver-none"),
        };
        match item.review.as_ref().and_then(|review| review.reviewer.as_ref()) {
            Some(reviewer) => {
                self.words.say("approver-then", &[("first", &first), ("who", &self.person(Some(reviewer)))])
            }
            None => first,
        }
    }

    /// A reversal, or a review with what it waived.
    fn overriding(&self, item: &Item) -> Option<Vec<String>> {
        let (at, who, sentences) = match &item.review {
            _ if item.kind == Kind::Reversal => {
                let failed = item.account.failed.iter().map(|finding| &finding.reason);
                (
                    item.at,
                    item.proposer.as_ref(),
                    [&item.account.outcome].into_iter().chain(failed).chain(&item.account.notes).collect(),
                )
            }
            Some(review) => {
                let waivers = review.decision.iter().flat_map(|decision| &decision.account.notes);
                (
                    review.reviewed_at?,
                    review.reviewer.as_ref(),
                    item.account.review.iter().chain(waivers).collect::<Vec<_>>(),
                )
            }
            None => return None,
        };
        let sentences = sentences.into_iter().cloned().collect::<Vec<_>>().join(" ");
        Some(vec![isolated(&item.effect_id), self.words.time(at), self.person(who), sentences])
    }

    fn rule_changes(&self, versions: &[Masked]) -> Vec<Vec<String>> {
        let (words, mut earlier) = (self.words, None::<(Name, Json)>);
        let row = |record: &Masked| {
            let logged = record.envelope.definition.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok());
            let (domain, definition): (_, Json) = (&record.envelope.domain, logged.unwrap_or_default());
            let what =
                match earlier.take().filter(|(of, _)| of == domain).map(|(_, old)| differences(&old, &definition)) {
                    None => words.say("rules-first", &[("domain", domain)]),
                    Some(names) if names.is_empty() => words.text("rules-same"),
                    Some(names) => words.say("rules-changed", &[("names", &names.join(", "))]),
                };
            earlier = Some((domain.clone(), definition));
            let given = |tag| {
                Some(record.part(tag)).filter(|part| !part.is_absent()).map(|part| words.value(&part.into(), None))
            };
            let reason = given(Tag::Statement).map(|reason| words.say("rules-reason", &[("reason", &reason)]));
            let what = [what].into_iter().chain(reason).collect::<Vec<_>>().join(" ");
            let who = given(Tag::Proposer).unwrap_or_else(|| words.text("unstated"));
            vec![record.index.to_string(), words.time(record.envelope.at), who, what]
        };
        versions.iter().map(row).collect()
    }

    fn sample(&mut self, totals: &Totals) {
        let mut drawn: Vec<_> = totals.drawn.values().collect();
        drawn.sort_by_key(|drawn| drawn.entry);
        let of = self.words.number(totals.records.into());
        self.blocks.push(Block::Paragraph(self.words.count("sample-how", drawn.len() as u64, &[("of", &of)])));
        let rows = drawn.iter().map(|it| vec![isolated(&it.effect_id), it.entry.to_string(), it.record.to_string()]);
        self.table(&[("id", 2), ("print-entry", 2), ("digest", 14)], rows.collect());
    }
}
