//! The documents that take one decision after another.

use lineage_proof::record::Status;
use lineage_proof::value::{RowKey, Value};
use lineage_rules::domain::Domain;
use lineage_rules::whatif::Mode;
use serde_json::Value as Json;

use super::{Block, Writer};
use crate::document::{CaseEvent, CheckInWords, Document, Fact, Item, Proposer};
use crate::words::{humanised, isolated};

/// More reasons than this are seldom of help to an applicant (Regulation B, 12 CFR 1002.9).
const PRINCIPAL_REASONS: usize = 4;

pub(super) fn pairs(facts: &[Fact]) -> Block {
    let pair = |fact: &Fact| match &fact.note {
        Some(note) => (fact.label.clone(), format!("{} ({note})", fact.value)),
        None => (fact.label.clone(), fact.value.clone()),
    };
    Block::Pairs(facts.iter().map(pair).collect())
}

fn in_full<'a>(findings: impl IntoIterator<Item = &'a CheckInWords>) -> Block {
    Block::List(
        findings.into_iter().map(|finding| finding.sentences().cloned().collect::<Vec<_>>().join(" ")).collect(),
    )
}

fn paragraph<'a>(sentences: impl IntoIterator<Item = &'a String>) -> Block {
    Block::Paragraph(sentences.into_iter().cloned().collect::<Vec<_>>().join(" "))
}

/// Whether a document should speak of the form. Staff make one to send on, so it does unless a case has begun.
pub(super) fn has_form(item: &Item) -> bool {
    let is_untouched_request = item.concerns.is_null() && item.case.is_empty();
    item.now.may_appeal || (is_untouched_request && item.now.status != Status::Confirmed)
}

impl Writer<'_> {
    pub(super) fn person(&self, person: Option<&Proposer>) -> String {
        let known = person.into_iter().flat_map(|person| [&person.id, &person.role]).filter(|value| !value.is_null());
        match &known.map(|value| self.words.value(value, None)).collect::<Vec<_>>()[..] {
            [id, role] if person.is_some_and(|person| person.id.is_hidden()) => format!("{role} ({id})"),
            [id, role] => format!("{id} ({role})"),
            [] => self.words.text("unstated"),
            one => one.concat(),
        }
    }

    fn open(&mut self, item: &Item) {
        let by = item.proposer.as_ref().map(|person| self.words.say("by", &[("who", &self.person(Some(person)))]));
        let place = [("id", &*isolated(&item.effect_id)), ("entry", &item.entry_index.to_string())];
        let facts = [self.words.time(item.at), self.words.say("place", &place)].into_iter().chain(by);
        self.blocks.push(Block::Heading(format!("{}: {}", item.account.title, item.now.word)));
        self.blocks.push(Block::Note(facts.collect::<Vec<_>>().join(" · ")));
    }

    fn close(&mut self, item: &Item) {
        self.blocks.push(Block::Note(self.words.say("print-record", &[("digest", &item.record.to_string())])));
    }

    fn state(&mut self, id: &str, row: &RowKey, state: Option<&Json>) {
        match state.zip(self.domains.first()) {
            Some((state, domain)) => self.section(id, pairs(&Fact::of_state(state, domain, &row.entity, self.words))),
            None => self.section(id, Block::Paragraph(self.words.text("print-no-row"))),
        }
    }

    /// The row's state, and any what-if.
    pub(super) fn subject(&mut self, document: &Document) {
        document.subject.iter().for_each(|row| self.state("print-state", row, document.current_state.as_ref()));
        if let Some(other) = &document.counterfactual {
            let words = self.words;
            let without = words.all_of(&other.without.iter().map(|id| isolated(id)).collect::<Vec<_>>());
            let id = if other.mode == Mode::Replay { "what-if-replay" } else { "what-if-refold" };
            self.heading("print-what-if");
            self.blocks.push(Block::Paragraph(words.say(id, &[("without", &without)])));
            self.blocks.extend(other.masked.then(|| Block::Paragraph(words.text("what-if-masked"))));
            document.subject.iter().for_each(|row| self.state("state-otherwise", row, other.state.as_ref()));
            let status = |status: Status| words.say("status", &[("status", status.name())]);
            let flips = other.flipped.iter().map(|flip| {
                let check = flip.failed_check.iter().map(|name| format!(" ({})", humanised(name))).collect::<String>();
                (isolated(&flip.effect_id), format!("{} → {}{check}", status(flip.from), status(flip.to)))
            });
            self.section("flipped", Block::Pairs(flips.collect()));
            let undecided = other.undecided.iter().map(|one| isolated(&one.effect_id)).collect::<Vec<_>>();
            self.section("undecided", Block::Paragraph(undecided.join(", ")));
        }
    }

    pub(super) fn lineage(&mut self, items: &[&Item]) {
        for item in items {
            self.open(item);
            let rest = item.explanation.iter().skip(1).filter(|sentence| !item.account.review.contains(sentence));
            self.blocks.push(paragraph([&item.now.line].into_iter().chain(rest)));
            self.case(item);
            self.section("print-used", pairs(&item.account.used));
            self.section("print-computed", pairs(&item.account.computed));
            self.section("print-changed", pairs(&item.account.changed));
            self.section("noted-with-it", pairs(&item.account.noted));
            self.close(item);
        }
    }

    /// Every appeal, review and reversal, with what was written.
    fn case(&mut self, item: &Item) {
        let told = |event: &CaseEvent| {
            let who = event.by.as_ref().filter(|by| !event.own && by.id.as_text().is_some());
            let who = who.map(|by| format!(", {}", self.person(Some(by)))).unwrap_or_default();
            let said = match &event.said {
                Value::Null => None,
                Value::Text(text) => Some(self.words.quoted(text)),
                gap => Some(
                    self.words.say("case-words-lacking", &[("gap", if *gap == Value::ERASED { "erased" } else { "" })]),
                ),
            };
            let start = format!("{}{who}: {}", self.words.time(event.at), event.title);
            [start].into_iter().chain(said).chain(event.notes.iter().cloned()).collect::<Vec<_>>().join(" ")
        };
        let events = item.case.iter().map(told).collect();
        self.section("case", Block::List(events));
    }

    pub(super) fn access_reply(&mut self, items: &[&Item]) {
        for item in items {
            self.open(item);
            let deciding = item.deciding().map(|deciding| &deciding.account);
            let more = deciding.into_iter().flat_map(|account| account.involvement.iter().chain(&account.notes));
            self.blocks.push(paragraph([&item.now.line].into_iter().chain(more)));
            if let Some(account) = deciding {
                self.section("logic-failed", in_full(&account.failed));
                self.section("recourse", paragraph(&account.recourse));
            }
            self.case(item);
            let account = deciding.unwrap_or(&item.account);
            self.section("logic-passed", in_full(&account.passed));
            self.section("print-used", pairs(&account.used));
            self.section("print-computed", pairs(&account.computed));
            self.section("tables", paragraph(&account.tables));
            self.section("print-withheld", paragraph(&account.withheld));
            self.consequences(item);
            self.close(item);
        }
    }

    pub(super) fn how_to_contest(&mut self, has_form: bool) {
        self.heading("contest");
        self.blocks.push(Block::Paragraph(self.words.text(if has_form {
            "contest-by-form"
        } else {
            "contest-in-writing"
        })));
        self.domains.iter().for_each(|domain| self.controller(domain));
        self.note("gdpr-22-limits");
    }

    /// Nothing is said where a person's finding is all that the reader is shown.
    fn consequences(&mut self, item: &Item) {
        let Some(deciding) = item.deciding() else { return };
        if !deciding.account.noted.is_empty() {
            return self.section("noted-with-it", pairs(&deciding.account.noted));
        }
        let changed = &deciding.account.changed;
        if changed.is_empty() {
            let id = if deciding.origin == "recorded" { "no-change-stated" } else { "no-change" };
            return self.section("consequences", Block::Paragraph(self.words.text(id)));
        }
        let is_undone = item.now.status == Status::Reversed;
        self.section(if is_undone { "changed-and-undone" } else { "consequences" }, pairs(changed));
    }

    pub(super) fn adverse_action(&mut self, items: &[&Item]) {
        for item in items {
            let account = &item.deciding().unwrap_or(item).account;
            self.open(item);
            self.blocks.push(paragraph([&item.now.line].into_iter().chain(&account.notes)));
            let grounds = account.grounds();
            let (principal, others) = grounds.split_at(grounds.len().min(PRINCIPAL_REASONS));
            self.section("principal-reasons", in_full(principal.iter().copied()));
            let others: Vec<_> = others.iter().map(|finding| self.words.quoted(&finding.title)).collect();
            self.section("other-reasons", Block::Paragraph(others.join(", ")));
            self.section("recourse", paragraph(&account.recourse));
            self.case(item);
            self.close(item);
        }
    }

    pub(super) fn creditor(&mut self) {
        self.heading("creditor");
        self.domains.iter().for_each(|domain| self.controller(domain));
        self.note("adverse-action-limits");
    }

    fn controller(&mut self, domain: &Domain) {
        let Some(controller) = &domain.controller else {
            return self.blocks.push(Block::Paragraph(self.words.text("no-controller")));
        };
        let given = [
            ("name", Some(&controller.name)),
            ("contact", controller.contact.as_ref()),
            ("address", controller.address.as_ref()),
        ];
        let given = given.into_iter().filter_map(|(id, value)| Some((self.words.text(id), value?.clone())));
        self.blocks.push(Block::Pairs(given.collect()));
    }
}
