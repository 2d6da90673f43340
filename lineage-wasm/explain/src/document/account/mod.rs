//! A record explained in plain sentences, from the evaluation that gave its verdict and only what this reader holds.

mod events;
mod facts;
mod findings;
mod general;
mod recourse;
mod rule;
mod values;

pub(crate) use general::General;
use lineage_proof::log::Kind;
use lineage_proof::record::{Record, Status};
use lineage_proof::value::{Gap, Name, Value};
use lineage_rules::domain::Domain;
use lineage_rules::engine::Mark;
use serde::Serialize;

use super::Item;
use crate::document::Explainer;
use crate::words::{Words, isolated};

/// Each list holds whole sentences, and may be empty.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Account {
    /// What was asked for: "Ask for a refund".
    pub title: String,
    /// One word: "Refused".
    pub status: String,
    /// "This request was refused."
    pub outcome: String,
    /// In the order checked, so the first is `failedCheck`.
    pub failed: Vec<CheckInWords>,
    /// The checks that failed, and that a reviewer set aside.
    pub waived: Vec<CheckInWords>,
    pub passed: Vec<CheckInWords>,
    /// What would have passed, and what that leaves open.
    pub recourse: Vec<String>,
    /// Anything else: a reversal's cascade, a person's statement, what a source said.
    pub notes: Vec<String>,
    /// What the reader's own check could not rule out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<String>,
    /// Whether a person took part.
    pub involvement: Vec<String>,
    /// Where its review stands, if it was referred or appealed.
    pub review: Vec<String>,
    /// Who answers for it.
    pub controller: Option<String>,
    /// What is withheld from this reader, or was erased.
    pub withheld: Vec<String>,
    /// The parameters, then the stored values that the checks read.
    pub used: Vec<Fact>,
    /// The named values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub computed: Vec<Fact>,
    /// Which rows of tables gave them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<String>,
    pub changed: Vec<Fact>,
    /// The fields that another system set with a request that it did not confirm. They are not what the request brought about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub noted: Vec<Fact>,
}

/// One check in words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CheckInWords {
    pub name: Name,
    pub title: String,
    /// The author's reason for a failure, or else what the rule found.
    pub reason: String,
    /// What the rule found, if `reason` is the author's.
    pub detail: Option<String>,
    pub remedy: Option<String>,
    /// If it was false and names a scorecard: the factors that cost points, most first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "openapi", schema(no_recursion))]
    pub factors: Vec<CheckInWords>,
    /// It could not be evaluated, and says `onError: refer`. So it is no ground for a refusal.
    #[serde(skip)]
    pub is_referable: bool,
}

impl CheckInWords {
    /// In the author's words, and then in its own numbers.
    pub fn in_full(&self) -> String {
        self.detail.as_ref().map_or(self.reason.clone(), |detail| format!("{} {detail}", self.reason))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Fact {
    pub label: String,
    pub value: String,
    pub note: Option<String>,
    #[serde(skip)]
    pub hidden: Option<Gap>,
}

impl CheckInWords {
    pub fn sentences(&self) -> impl Iterator<Item = &String> {
        let factors = self.factors.iter().map(|factor| &factor.reason);
        [&self.reason].into_iter().chain(&self.detail).chain(factors).chain(&self.remedy)
    }
}

impl Account {
    /// `domain` is the version in force for the record.
    pub(super) fn of(item: &Item, record: &Record, reading: Option<&Explainer>, domain: &Domain, words: Words) -> Self {
        let status = [("status", item.status.name())];
        // A row that is named after the decision that added it needs no id here.
        let changed = item.changes.iter().map(|change| match change.id.as_text() == Some(&item.effect_id) {
            true => facts::changed(&super::FieldChange { id: Value::Null, ..change.clone() }, domain, words),
            false => facts::changed(change, domain, words),
        });
        let changed = changed.collect();
        let mut account = Self { status: words.say("status", &status), changed, ..Self::default() };
        account.title = words.say("kind", &[("kind", &format!("{:?}", item.kind))]);
        if let (Kind::Decision | Kind::Recorded, Some(intent)) = (item.kind, &item.intent_id) {
            account.title = words.title(domain, intent);
            account.outcome = words.say("outcome", &status);
            account.used = facts::given(item, domain.intent(intent), words);
        }
        match (item.kind, reading) {
            (_, Some(reading)) => account.tell_decided(item, reading, words),
            (Kind::Recorded, _) => account.tell_recorded(item, record, words),
            (Kind::Reversal, _) => account.tell_reversal(item, domain, words),
            (Kind::Appeal, _) => account.tell_appeal(item, words),
            (Kind::Review, _) => account.tell_review(item, words),
            (Kind::Message | Kind::Correction, _) => account.tell_casework(item, words),
            (Kind::Erasure, _) => account.tell_erasure(item, record, words),
            (Kind::Decision, _) => account.notes.push(words.text("rules-missing")),
            _ => account.outcome = words.say("outcome", &status),
        }
        account.notes.extend(item.reversed_by.iter().map(|id| words.say("reversed-by", &[("id", &isolated(id))])));
        account.review = events::reviews(item, words);
        account.withheld.splice(..0, facts::lacking(account.used.iter().chain(&account.computed), words));
        account.controller = domain.controller.as_ref().map(|controller| {
            let ways: Vec<_> = controller.contact.iter().chain(&controller.address).cloned().collect();
            let id = if ways.is_empty() { "controller" } else { "controller-contact" };
            words.say(id, &[("name", &controller.name), ("contact", &ways.join(", "))])
        });
        account
    }

    fn tell_decided(&mut self, item: &Item, reading: &Explainer, words: Words) {
        self.failed = reading.findings(words, Mark::fails);
        self.waived = reading.findings(words, |mark| mark == Mark::Waived);
        self.passed = reading.findings(words, |mark| mark == Mark::Passed);
        self.recourse = item.recourse.iter().flat_map(|recourse| reading.recourse_in_words(recourse, words)).collect();
        self.used.extend(facts::read(reading, words));
        self.computed = reading.computed(words);
        if !reading.domain.reasons_only {
            self.tables = reading.tables_applied(words);
        }
        let waivers = self.waived.iter().map(|finding| [("name", &*finding.title), ("reason", &*finding.reason)]);
        self.notes.extend(waivers.map(|values| words.say("waived", &values)));
        if item.status == Status::Confirmed && item.irreversibility.is_some() {
            self.notes.push(events::because(words.text("cannot-be-undone"), item, words));
        }
        self.involvement.push(words.text(match (&item.concerns, item.status) {
            (Value::Null, Status::Referred) => "automated-referred",
            (Value::Null, _) => "automated",
            _ => "automated-after-review",
        }));
        let checks = || item.conditions.iter().chain(item.preapproval.iter().flat_map(|grant| &grant.checks));
        let secrets = checks().filter(|check| check.expression.is_hidden()).count() as u64;
        self.withheld.extend((secrets > 0).then(|| words.count("lacks-rules", secrets, &[])));
        self.withheld.extend(reading.values_lacking(words));
        let lacks_total = checks().any(|check| matches!(check.contributors, Some(super::Contributors::Hidden(_))));
        self.withheld.extend(lacks_total.then(|| words.text("lacks-total")));
    }

    /// The grounds for a refusal, most important first. A scorecard's factors stand in place of the check that names it.
    pub fn grounds(&self) -> Vec<&CheckInWords> {
        let has_ground = self.failed.iter().any(|failed| !failed.is_referable);
        let mut grounds: Vec<&CheckInWords> = Vec::new();
        for failed in self.failed.iter().filter(|failed| !(has_ground && failed.is_referable)) {
            for ground in if failed.factors.is_empty() { std::slice::from_ref(failed) } else { &failed.factors } {
                grounds.extend((!grounds.contains(&ground)).then_some(ground));
            }
        }
        grounds
    }

    /// The account as one short text. Checks that passed, and tables, are left out.
    pub fn sentences(&self) -> Vec<String> {
        let reasons = self.failed.iter().flat_map(CheckInWords::sentences);
        let rest = self
            .recourse
            .iter()
            .chain(&self.tables)
            .chain(&self.notes)
            .chain(&self.involvement)
            .chain(&self.review)
            .chain(&self.withheld);
        [&self.outcome]
            .into_iter()
            .chain(&self.doubts)
            .chain(reasons)
            .chain(rest)
            .chain(&self.controller)
            .cloned()
            .collect()
    }
}
