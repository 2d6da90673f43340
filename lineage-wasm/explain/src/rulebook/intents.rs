//! An intent in words: what it asks for, works out, checks and changes. Invariants are told as its checks are.

use lineage_proof::value::Name;
use lineage_rules::domain::{Check, Effect, Formula, Intent, Invariant, InvariantTest, NamedValue, Param, Term, Test};
use lineage_rules::language::Rule;

use super::{Chapter, Entry, Topic, Writer};
use crate::document::General;
use crate::words::{capitalised, humanised};

impl Writer<'_> {
    pub(super) fn intent(self, intent: &Intent) -> Chapter {
        let general = General::new(self.domain, intent, self.words);
        let mut checks = self.grants(intent, &general);
        checks.extend(intent.conditions.iter().map(|check| self.check(check, &general)));
        let topics = [
            (Topic::Checks, checks),
            (Topic::Values, intent.values.iter().map(|value| self.value(value, &general)).collect()),
            (Topic::Effects, self.effects(intent, &general)),
            (Topic::Parameters, intent.params.iter().map(|param| self.param(param)).collect()),
        ];
        let roles = self.domain.roles.iter().filter(|role| role.can.contains(&intent.name));
        let roles = self.names(roles.map(|role| &role.name));
        let mut sentences =
            vec![if roles.is_empty() { self.text("asked-by-nobody") } else { self.say("asked-by", &roles) }];
        sentences.extend(self.flagged([(intent.irreversible.is_some(), "irreversible")]));
        sentences.extend(intent.cost.iter().map(|cost| self.say("cost", &general.phrase(&cost.amount.expr))));
        sentences.extend(self.flagged([(self.domain.second_reviewer, "second-reviewer")]));
        sentences.extend(intent.retention.keep.map(|term| self.say("keep", &self.term(term))));
        sentences.extend(intent.retention.erase.map(|term| self.say("erase", &self.term(term))));
        let title = self.words.title(self.domain, &intent.name);
        Chapter { intent: Some(intent.name.clone()), title, sentences, parts: self.parts(topics) }
    }

    fn term(self, term: Term) -> String {
        match term {
            Term::Days(days) => self.words.count("days", days.into(), &[]),
            Term::Months(months) => self.words.period(months.into()),
        }
    }

    pub(super) fn names<'n>(self, names: impl IntoIterator<Item = &'n Name>) -> String {
        self.words.all_of(&names.into_iter().map(|name| humanised(name)).collect::<Vec<_>>())
    }

    /// For each role that needs a grant: the grant, and then its checks.
    fn grants(self, intent: &Intent, general: &General) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (role, plan) in &intent.preapproved {
            let Some(grant) = &plan.grant else { continue };
            let entity = self.words.entity(self.domain, &grant.entity);
            entries.push(Entry {
                name: format!("{role}/grant").into(),
                title: capitalised(&self.say_both("grant-title", &entity, &humanised(role))),
                sentences: vec![self.say_both("grant", &entity, &general.clause(&grant.filter.expr))],
                sources: vec![grant.filter.source.clone()],
                ..Entry::default()
            });
            for check in &grant.checks {
                let mut entry = self.check(check, general);
                entry.sentences.push(self.say("only-for", &humanised(role)));
                entries.push(Entry { name: format!("{role}/{}", check.name).into(), ..entry });
            }
        }
        entries
    }

    fn check(self, check: &Check, general: &General) -> Entry {
        let rule = check.rule.as_ref().filter(|_| self.shows_secrets || !check.secret);
        let mut sentences = vec![match rule {
            Some(rule) => self.say("passes-if", &general.clause(&rule.expr)),
            None => self.text("secret-rule"),
        }];
        sentences.extend(self.flagged([
            (check.refers, "refers"),
            (check.refers_on_error, "refers-on-error"),
            (check.waivable, "waivable"),
        ]));
        sentences.extend(self.template(&check.reason).map(|reason| self.say("reason", &reason)));
        // A remedy says how to pass, which gives a secret rule away.
        sentences.extend(rule.and(self.template(&check.remedy)).map(|remedy| self.say("remedy", &remedy)));
        let title = capitalised(&self.words.named(Some(&check.label), &check.name));
        Entry {
            name: check.name.clone(),
            title: check.code.as_ref().map_or(title.clone(), |code| format!("{title} ({code})")),
            secret: check.secret,
            sentences,
            sources: rule.iter().map(|rule| rule.source.clone()).collect(),
            grid: None,
        }
    }

    fn value(self, value: &NamedValue, general: &General) -> Entry {
        let mut entry =
            Entry { name: value.name.clone(), title: self.title(value), secret: value.secret, ..Entry::default() };
        match &value.formula {
            Formula::Expr(rule) => {
                let phrase = general.phrase(&rule.expr);
                // Words within three pairs of brackets are harder to follow than the formula.
                let is_long = phrase.matches('[').count() > 2;
                entry.sentences.push(if is_long {
                    self.say("formula", &rule.source)
                } else {
                    self.say("value-is", &phrase)
                });
                entry.sources.push(rule.source.clone());
            }
            Formula::Scorecard(card) => {
                entry.sentences.push(self.say("scorecard", &self.words.number(card.base)));
                entry.grid = Some(self.scorecard(card, general));
            }
            Formula::Withheld => entry.sentences.push(self.text("secret-formula")),
        }
        for factor in &value.factors {
            let name = capitalised(&humanised(&factor.name));
            let name = factor.code.as_ref().map_or(name.clone(), |code| format!("{name} ({code})"));
            entry.sentences.extend(self.template(&factor.reason).map(|reason| format!("{name}: {reason}")));
        }
        entry.sentences.extend(self.shown_to(&value.shown_to));
        entry
    }

    fn shown_to(self, roles: &[Name]) -> Option<String> {
        (!roles.is_empty()).then(|| self.say("shown-to", &self.names(roles)))
    }

    fn param(self, param: &Param) -> Entry {
        let field = &param.field;
        let mut traits = vec![capitalised(&field.kind.to_string())];
        traits.extend(field.unit.iter().map(ToString::to_string));
        traits.extend(self.flagged([
            (param.optional, "optional"),
            (field.personal, "personal"),
            (field.protected, "protected"),
            (param.adjustable, "adjustable"),
        ]));
        let shown_to = self.shown_to(&param.shown_to).map(|roles| format!(" {roles}")).unwrap_or_default();
        let sentences = vec![format!("{}.{shown_to}", traits.join(", "))];
        Entry { name: field.name.clone(), title: self.title(field), sentences, ..Entry::default() }
    }

    fn effects(self, intent: &Intent, general: &General) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        for (position, effect) in intent.effects.iter().enumerate() {
            let id = match effect {
                Effect::Add { .. } => "adds",
                Effect::Replace { .. } => "replaces",
                Effect::Remove { .. } => "removes",
            };
            let title = self.say(id, &self.words.entity(self.domain, effect.entity()));
            let writes = effect.writes();
            let sentences = writes.iter().map(|(field, rule)| {
                capitalised(&self.say_both("sets", &self.words.label(field), &general.phrase(&rule.expr)))
            });
            let sources = writes.iter().map(|(field, rule)| format!("{}: {}", field.name, rule.source));
            let earlier = entries.iter().filter(|entry| entry.title == title).count();
            entries.push(Entry {
                name: format!("{id}/{}/{earlier}", effect.entity()).into(),
                sentences: self.flagged([(position < intent.always_count, "always")]).chain(sentences).collect(),
                sources: sources.collect(),
                title,
                ..Entry::default()
            });
        }
        entries
    }

    pub(super) fn invariant(self, invariant: &Invariant) -> Entry {
        let entity = self.words.entity(self.domain, &invariant.entity);
        let mut sentences = vec![match &invariant.test {
            InvariantTest::Check(rule) => self.say_both("invariant", &entity, &self.invariant_clause(invariant, rule)),
            InvariantTest::Transitions { field, allowed } => {
                let step = |(from, to): &(_, _)| {
                    self.say_both("transition", &self.words.mention(from, None), &self.words.mention(to, None))
                };
                let field = format!("{entity}: {}", self.words.field(self.domain, &invariant.entity, field));
                let steps = self.words.any_of(&allowed.iter().map(step).collect::<Vec<_>>());
                capitalised(&self.say_both("transitions", &field, &steps))
            }
        }];
        sentences.extend(self.template(&invariant.reason).map(|reason| self.say("reason", &reason)));
        Entry {
            name: invariant.name.clone(),
            title: capitalised(&self.words.named(Some(&invariant.label), &invariant.name)),
            sentences,
            sources: invariant.rule().iter().map(|rule| rule.source.clone()).collect(),
            ..Entry::default()
        }
    }

    /// As it is written, if no intent runs it.
    fn invariant_clause(self, invariant: &Invariant, rule: &Rule) -> String {
        let runs_it = |intent: &&Intent| {
            let mut tests = intent.plan.steps.iter().map(|step| &step.test);
            tests.any(|test| matches!(test, Test::Invariant(own) if own.name == invariant.name))
        };
        let intent = self.domain.intents.iter().find(runs_it);
        intent.map_or(rule.source.clone(), |intent| General::new(self.domain, intent, self.words).clause(&rule.expr))
    }
}
