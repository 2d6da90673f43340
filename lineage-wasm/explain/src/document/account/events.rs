//! Records that no rule decided here: those of other systems, reversals, appeals, reviews and erasures.

use lineage_proof::record::{Record, Status};
use lineage_proof::value::{Name, Value};
use lineage_rules::domain::Domain;
use lineage_rules::review::Outcome;

use super::{Account, CheckInWords};
use crate::document::{Cascade, EventKind, Item, ReviewState};
use crate::words::{Words, capitalised, humanised, isolated};

fn finding(name: &str, reason: String) -> CheckInWords {
    CheckInWords { name: name.into(), title: capitalised(&humanised(name)), reason, ..CheckInWords::default() }
}

fn decision(effect_id: &Value, words: Words) -> String {
    match effect_id.as_text() {
        Some(id) => words.say("decision-named", &[("id", &isolated(id))]),
        None => words.text("decision-unnamed"),
    }
}

/// Someone's own words, whole.
fn statement(id: &str, said: &Value, words: Words) -> Option<String> {
    let text = match said {
        Value::Null => return None,
        Value::Text(text) => words.quoted(text),
        other => format!("{}.", words.value(other, None)),
    };
    Some(words.say(id, &[("text", &text)]))
}

fn fallen<'a>(cascade: &'a [Cascade], domain: &Domain, words: Words) -> Vec<String> {
    let (mut sentences, mut open): (_, Vec<&'a Cascade>) = (Vec::new(), cascade.iter().rev().collect());
    while let Some(fallen) = open.pop() {
        let check = fallen.failed_check.as_text().map_or("", Name::as_str);
        let id = match check {
            "parent" => "fell-parent",
            "row_access" | "grant" => "fell-row",
            _ => "fell-check",
        };
        sentences.push(words.say(id, &[("id", &isolated(&fallen.effect_id)), ("name", &words.check(domain, check))]));
        open.extend(fallen.cascade.iter().rev());
    }
    sentences
}

impl Account {
    /// Only what the source gave.
    pub(super) fn tell_recorded(&mut self, item: &Item, record: &Record, words: Words) {
        let status = record.envelope.status.unwrap_or(Status::Noted);
        let reasons = item.reasons.iter().flatten().filter_map(|reason| {
            let name = reason.name.as_text().map_or("", Name::as_str);
            let factor = |text: &str| {
                let rank = reason.rank.unwrap_or_default().to_string();
                words.say("source-factor", &[("rank", &rank), ("text", text)])
            };
            let text = match &reason.text {
                Value::Text(text) if reason.rank.is_some() => factor(&isolated(text)),
                Value::Null if reason.rank.is_some() => factor(&format!("{}.", capitalised(&humanised(name)))),
                Value::Text(text) => isolated(text),
                Value::Null if name.is_empty() => return None,
                Value::Null => words.say("source-code", &[("name", &isolated(name))]),
                gap => words.say("source-lacking", &[("text", &words.value(gap, None))]),
            };
            Some(finding(name, text))
        });
        match status {
            Status::Rejected | Status::Referred => {
                self.failed.extend(reasons);
                self.noted = std::mem::take(&mut self.changed);
            }
            _ => self.notes.extend(reasons.map(|finding| finding.reason)),
        }
        self.notes.extend((item.reasons.is_none() && status != Status::Noted).then(|| words.text("source-silent")));
        let is_ranked = item.reasons.iter().flatten().any(|reason| reason.rank.is_some());
        self.notes.extend(is_ranked.then(|| words.text("source-ranked")));
        self.used.extend(item.score.iter().flat_map(|score| super::facts::scored(score, words)));
        self.notes.push(words.text("source-recorded"));
        let stated = |key: &str| item.source.get(key).and_then(|value| value.as_str());
        for (key, id) in [("model", "source-model"), ("ruleVersion", "source-rules")] {
            self.notes.extend(stated(key).map(|name| words.say(id, &[("name", &words.quoted(name))])));
        }
        let how = if item.source.contains_key("erased") { Some("erased") } else { stated("automated") };
        let involvement = words.say("source-automated", &[("how", how.unwrap_or_default())]);
        self.involvement.extend((status != Status::Noted || how.is_some()).then_some(involvement));
    }

    pub(super) fn tell_reversal(&mut self, item: &Item, domain: &Domain, words: Words) {
        let target = decision(&item.concerns, words);
        let id = if item.status == Status::Confirmed { "reversal-confirmed" } else { "reversal-rejected" };
        self.outcome = capitalised(&words.say(id, &[("target", &target)]));
        if let Some(check) = item.failed_check.as_deref() {
            let id = match check {
                "irreversible" if item.blocked_by == item.concerns && !item.concerns.is_hidden() => "cannot-be-undone",
                "irreversible" => "reversal-blocked",
                "not_standing" => "reversal-not-standing",
                "erased" => "reversal-erased",
                _ => "reversal-role",
            };
            let reason = words.say(id, &[("blocker", &decision(&item.blocked_by, words))]);
            self.failed.push(finding(check, because(reason, item, words)));
        }
        self.notes.extend(statement("reason-given", &item.reason, words));
        if let Some(name) = &item.invariant {
            let invariant = domain.invariants.iter().find(|invariant| invariant.name == *name);
            // Its holes have no values here: the invariant did not run on this record.
            let reason = invariant.and_then(|invariant| match &words.pick(&invariant.reason)?[..] {
                [lineage_rules::domain::Piece::Words(text)] => Some(text.clone()),
                _ => None,
            });
            self.notes.push(words.say("reversal-invariant", &[("name", &words.check(domain, name))]));
            self.notes.extend(reason);
        }
        self.notes.extend(fallen(item.cascade.as_deref().unwrap_or_default(), domain, words));
    }

    pub(super) fn tell_appeal(&mut self, item: &Item, words: Words) {
        self.outcome = words.say("appeal-made", &[("target", &decision(&item.concerns, words))]);
        self.notes.extend(statement("statement-given", &item.reason, words));
    }

    pub(super) fn tell_review(&mut self, item: &Item, words: Words) {
        let target = decision(&item.concerns, words);
        self.outcome = words.say("review-made", &[("target", &target), ("status", verdict(item.outcome))]);
        self.notes.extend(statement("reason-given", &item.reason, words));
    }

    pub(super) fn tell_casework(&mut self, item: &Item, words: Words) {
        let target = decision(&item.concerns, words);
        self.outcome = words.say("casework", &[("kind", &item.kind.name()), ("target", &target)]);
        self.notes.extend(statement("statement-given", &item.reason, words));
    }

    pub(super) fn tell_erasure(&mut self, item: &Item, record: &Record, words: Words) {
        let is_listed = record.erased_parts().all(|erased| !erased.is_hidden());
        let count = record.erases().count() as u64;
        self.outcome = words.count("erasure", if is_listed { count } else { 0 }, &[]);
        self.notes.extend(statement("reason-given", &item.reason, words));
    }
}

/// Adds the author's reason why an intent cannot be undone.
pub fn because(sentence: String, item: &Item, words: Words) -> String {
    match item.irreversibility.as_ref().and_then(|irreversible| words.pick(&irreversible.reason)) {
        Some(reason) => format!("{sentence} {reason}{}", if reason.ends_with(['.', '!', '?']) { "" } else { "." }),
        None => sentence,
    }
}

/// Each review of its case with what came of it, then the one that is awaited.
pub fn reviews(item: &Item, words: Words) -> Vec<String> {
    let mut sentences = Vec::new();
    for (position, event) in item.case.iter().enumerate().filter(|(_, event)| event.kind == EventKind::Reviewed) {
        let decision = item.case.get(position + 1).and_then(|next| next.decision.as_deref());
        let is_refused = decision.is_some_and(|decision| decision.status == Status::Rejected);
        let id = if is_refused { "review-settled-again" } else { "review-settled" };
        sentences.push(words.say(id, &[("date", &words.date(event.at)), ("status", verdict(event.outcome))]));
        sentences.extend(statement("reason-given", &event.said, words));
        if let Some(decision) = decision {
            sentences.push(words.say("review-decision", &[("status", decision.status.name())]));
            sentences.extend(decision.account.failed.iter().map(|finding| finding.reason.clone()));
        }
    }
    if let Some(open) = item.review.as_ref().filter(|review| review.state == ReviewState::Open) {
        let due = open.due.parse().map_or(open.due.clone(), |day| words.day(day));
        sentences.push(words.say("review-open", &[("date", &due)]));
    }
    sentences
}

fn verdict(outcome: Option<Outcome>) -> &'static str {
    outcome.map_or("", |outcome| if outcome == Outcome::Confirm { "confirmed" } else { "rejected" })
}
