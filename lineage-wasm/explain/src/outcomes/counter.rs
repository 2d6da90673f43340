//! Counts decisions one at a time, in any order, and keeps none of them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Record, Status};
use lineage_proof::value::{Day, Map, Name, Set};
use lineage_proof::verify::Verified;
use lineage_rules::domain::Versions;
use lineage_rules::review::Case;

use super::groups::GroupCounts;
use super::{AnswerTimes, Breakdown, DayCounts, OutcomeCounts, Outcomes, ReviewCounts, Share, rounded};
use crate::document::facets::{self, Attribute, Circumstances, ReviewResult, RowThen};
use crate::document::{Filter, literal};
use crate::words::{Words, capitalised, humanised};

/// A source may give each decision a reason of its own. Names that come after this many are not told apart.
const MAX_NAMES: usize = 20_000;
const LISTED: usize = 200;

/// Give it each record that [`facets::follows_up`] a decision with [`Self::note`], before the decision itself.
pub struct Counter {
    versions: Versions,
    /// With its source.
    filter: Option<(String, Filter)>,
    undone: Set<Name>,
    /// By decision: its appeals and reviews, until it is counted.
    cases: Map<Name, Vec<Verified<Record>>>,
    days: BTreeMap<Day, OutcomeCounts>,
    standing: OutcomeCounts,
    reasons: CountsByName,
    intents: CountsByName,
    rules: CountsByName,
    models: CountsByName,
    rule_versions: CountsByName,
    appeals: Reviews,
    referrals: Reviews,
    reviewed_unasked: u64,
    groups: Option<Vec<GroupCounts>>,
}

#[derive(Default)]
struct CountsByName {
    named: Map<Name, OutcomeCounts>,
    unlisted: u64,
    erased: u64,
}

#[derive(Default)]
struct Reviews {
    counts: ReviewCounts,
    seconds: Vec<u64>,
}

impl Counter {
    /// Protected groups are counted only for a reader who `audits`.
    pub fn new(versions: &Versions, filter: Option<(String, Filter)>, audits: bool) -> Self {
        Self {
            versions: versions.clone(),
            filter,
            undone: Set::default(),
            cases: Map::default(),
            days: BTreeMap::new(),
            standing: OutcomeCounts::default(),
            reasons: CountsByName::default(),
            intents: CountsByName::default(),
            rules: CountsByName::default(),
            models: CountsByName::default(),
            rule_versions: CountsByName::default(),
            appeals: Reviews::default(),
            referrals: Reviews::default(),
            reviewed_unasked: 0,
            groups: audits.then(|| Attribute::all(versions).into_iter().map(GroupCounts::new).collect()),
        }
    }

    /// Any other record is passed over.
    pub fn note(&mut self, record: &Verified<Record>) {
        match (record.kind(), record.target()) {
            (Kind::Reversal, _) => self.undone.extend(record.undone().named.into_iter().cloned()),
            (_, Disclosed::Open(target)) if facets::follows_up(record) => {
                self.cases.entry(target.clone()).or_default().push(record.clone());
            }
            _ => {}
        }
    }

    /// Whether it was counted. `record` is as the reader is shown it. One that is no request is passed over.
    pub fn count(&mut self, record: &Record, row_then: RowThen) -> bool {
        if !facets::is_request(record) {
            return false;
        }
        let effect_id = record.effect_id();
        let later = self.cases.remove(&effect_id).unwrap_or_default();
        let case = Case::new(record, later.iter().map(|record| -> &Record { record }));
        let memberships = |groups: &Vec<GroupCounts>| {
            groups.iter().filter_map(|groups| groups.attribute.of(record, &mut *row_then)).collect()
        };
        let last = facets::last_decision(&case);
        let standing = facets::standing(&case, last.stands() && self.undone.contains(&last.effect_id()));
        let circumstances = Circumstances {
            standing: Some(standing),
            is_reversed: record.stands() && self.undone.remove(&effect_id),
            review: ReviewResult::of(&case),
            groups: self.groups.as_ref().map(memberships),
        };
        let matches = self.filter.as_ref().is_none_or(|(_, filter)| filter.matches(record, &circumstances));
        if matches {
            self.standing.add_one(standing);
            self.add(&case, &circumstances);
        }
        matches
    }

    fn add(&mut self, case: &Case, circumstances: &Circumstances) {
        let record = case.decision;
        let (envelope, status) = (&record.envelope, circumstances.status(record));
        self.days.entry(envelope.at.day()).or_default().add_one(status);
        self.reasons.add(facets::reasons(&self.versions, record), status);
        self.intents.add(Disclosed::Open(envelope.intent.clone()), status);
        if record.kind() == Kind::Recorded {
            self.models.add(facets::source(record, "model").map(Some), status);
            self.rule_versions.add(facets::source(record, "ruleVersion").map(Some), status);
        } else {
            self.rules.add(Disclosed::Open(envelope.rules.map(|digest| Name::from(digest.to_string()))), status);
        }
        let reviews = if status == Status::Referred { &mut self.referrals } else { &mut self.appeals };
        match circumstances.review {
            None => {}
            Some(ReviewResult::Unasked) => self.reviewed_unasked += 1,
            Some(ReviewResult::Open) => reviews.counts.open += 1,
            Some(result) => reviews.settle(case, result == ReviewResult::Overturned),
        }
        for membership in circumstances.groups.iter().flatten().filter(|_| status != Status::Noted) {
            let mut all = self.groups.iter_mut().flatten();
            if let Some(groups) = all.find(|groups| groups.attribute.name == membership.attribute) {
                groups.add(membership, status == Status::Confirmed);
            }
        }
    }

    pub fn finish(self, size: u64, words: Words) -> Outcomes {
        let mut counts = OutcomeCounts::default();
        self.days.values().for_each(|within| counts.absorb(*within));
        let filter = match &self.filter {
            Some((source, _)) => format!("row.isRequest and ({source})"),
            None => "row.isRequest".into(),
        };
        let (versions, domain) = (&self.versions, self.versions.newest());
        let equals = |field: &str, name: &str| format!("{filter} and row.{field} = {}", literal(name));
        Outcomes {
            domain: domain.name.to_string(),
            size,
            counts,
            standing: self.standing,
            days: self.days.into_iter().map(|(day, counts)| DayCounts { day: day.to_string(), counts }).collect(),
            reasons: self.reasons.finish(&|name| reason_label(versions, name, words), &|name| {
                format!("{filter} and {} in row.reasons", literal(name))
            }),
            intents: self.intents.finish(&|name| words.title(domain, name), &|name| equals("intentId", name)),
            rules: self.rules.finish(&|name| version_label(versions, name), &|name| {
                equals("rules", name) + " and row.origin = 'decided'"
            }),
            models: self.models.finish(&str::to_owned, &|name| equals("model", name)),
            rule_versions: self.rule_versions.finish(&str::to_owned, &|name| equals("ruleVersion", name)),
            appeals: self.appeals.finish(),
            referrals: self.referrals.finish(),
            reviewed_unasked: self.reviewed_unasked,
            groups: self.groups.map(|all| all.into_iter().map(|groups| groups.finish(&filter, words)).collect()),
            filter,
        }
    }
}

fn reason_label(versions: &Versions, name: &str, words: Words) -> String {
    let intents = versions.all().iter().rev().flat_map(|version| &version.public().intents);
    let mut steps = intents.flat_map(|intent| intent.plans()).flat_map(|plan| &plan.steps);
    match steps.find(|step| step.name == name) {
        // Its name alone, such as "Affordable", would say the opposite.
        Some(step) => words.say("check-not-met", &[("name", &words.step(step))]).trim_end_matches('.').into(),
        // It is a sentence already.
        None if name.contains(' ') => name.into(),
        None => capitalised(&humanised(name)),
    }
}

fn version_label(versions: &Versions, digest: &str) -> String {
    let version = versions.all().iter().find(|version| version.digest.to_string() == digest);
    version.map_or(digest.into(), |version| format!("{} (#{})", version.logged.day(), version.index))
}

impl CountsByName {
    fn add(&mut self, names: Disclosed<impl IntoIterator<Item = Name>>, status: Status) {
        let names = match names {
            Disclosed::Open(names) => names,
            Disclosed::Absent => return,
            Disclosed::Erased => return self.erased += 1,
            Disclosed::Withheld | Disclosed::Gap(_) => return self.unlisted += 1,
        };
        for name in names {
            if self.named.len() < MAX_NAMES || self.named.contains_key(&name) {
                self.named.entry(name).or_default().add_one(status);
            } else {
                self.unlisted += 1;
            }
        }
    }

    fn finish(self, label: &dyn Fn(&str) -> String, filter: &dyn Fn(&str) -> String) -> Breakdown {
        let mut named: Vec<_> = self.named.into_iter().collect();
        named.sort_by_cached_key(|(name, counts)| (Reverse(counts.total()), name.clone()));
        let rare: u64 = named.iter().skip(LISTED).map(|(_, counts)| counts.total()).sum();
        let shares = named.iter().take(LISTED).map(|(name, counts)| Share {
            name: name.to_string(),
            label: label(name),
            counts: *counts,
            filter: filter(name),
        });
        Breakdown { shares: shares.collect(), unlisted: self.unlisted + rare, erased: self.erased }
    }
}

impl Reviews {
    fn settle(&mut self, case: &Case, is_overturned: bool) {
        self.counts.overturned += u64::from(is_overturned);
        self.counts.upheld += u64::from(!is_overturned);
        if let Some((asked, answered)) = case.opening().zip(case.review()) {
            let seconds = answered.envelope.at.seconds() - asked.envelope.at.seconds();
            self.seconds.push(seconds.try_into().unwrap_or(0));
        }
    }

    fn finish(mut self) -> ReviewCounts {
        self.seconds.sort_unstable();
        let rank = |percent: usize| self.seconds[(self.seconds.len() * percent).div_ceil(100) - 1];
        let times =
            self.seconds.last().map(|longest| AnswerTimes { median: rank(50), p90: rank(90), longest: *longest });
        let settled = self.counts.overturned + self.counts.upheld;
        let overturn_rate = (settled > 0).then(|| rounded(self.counts.overturned as f64 / settled as f64));
        ReviewCounts { overturn_rate, seconds_to_answer: times, ..self.counts }
    }
}
