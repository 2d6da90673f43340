//! Where values flow in a domain: what is erasable, what is misused, what needs an index and what deserves a warning.

use std::sync::Arc;

use lineage_proof::value::Set;

use super::{Domain, Effect, Field, Intent, Problem, Rows};
use crate::language::index::Index;
use crate::language::running::RunningTotal;
use crate::language::{Expr, Hop, Root, Rule};

/// The fields, parameters and named values that an expression reads.
fn sources<'a>(
    domain: &'a Domain,
    intent: Option<&'a Intent>,
    expr: &'a Expr,
) -> impl Iterator<Item = (Option<&'a Hop>, &'a Field)> {
    expr.paths().flat_map(move |path| {
        let root = intent.and_then(|intent| match path.root {
            Root::Param(position) => Some(&intent.params.get(position)?.field),
            Root::Value(position) => Some(&intent.values.get(position)?.field),
            Root::Variable(_) => None,
        });
        let fields = path.hops.iter().filter_map(|hop| Some((Some(hop), domain.field_of(hop)?)));
        root.map(|field| (None, field)).into_iter().chain(fields)
    })
}

/// Each field that an effect writes, with the rule for its value and its place in the file.
pub(super) fn writes(domain: &Domain) -> impl Iterator<Item = (&Intent, Hop, &Rule, String)> {
    domain.intents.iter().flat_map(|intent| {
        intent.effects.iter().zip(0..).flat_map(move |(effect, at): (&Effect, usize)| {
            effect.writes().into_iter().map(move |(field, rule)| {
                let key =
                    if matches!(effect, Effect::Add { .. }) { format!("set/{}", field.name) } else { "with".into() };
                let hop = Hop { entity: effect.entity().clone(), field: field.name.clone() };
                (intent, hop, rule, format!("/intents/{}/effects/{at}/{key}", intent.name))
            })
        })
    })
}

/// Whether an expression reads, itself or through named values, what is `marked` or one of the fields in `reached`.
fn is_filled(domain: &Domain, intent: &Intent, expr: &Expr, marked: fn(&Field) -> bool, reached: &Set<Hop>) -> bool {
    let mut read = intent.with_formulas(expr).into_iter().flat_map(|expr| sources(domain, Some(intent), expr));
    read.any(|(hop, field)| marked(field) || hop.is_some_and(|hop| reached.contains(hop)))
}

/// A value is personal, or protected, if one of its inputs is. Fields are marked already.
fn mark_values(domain: &mut Domain) {
    let copies = reached(domain, |field| field.protected, |_| false);
    for at in 0..domain.intents.len() {
        for position in 0..domain.intents[at].values.len() {
            let intent = &domain.intents[at];
            let rules = intent.values[position].rules();
            let read: Vec<_> = rules.iter().flat_map(|rule| sources(domain, Some(intent), &rule.expr)).collect();
            let erasable = read.iter().any(|(_, field)| field.erasable);
            let protected =
                read.iter().any(|(hop, field)| field.protected || hop.is_some_and(|hop| copies.contains(hop)));
            let field = &mut domain.intents[at].values[position].field;
            field.erasable = erasable;
            field.protected = protected;
        }
    }
}

/// The fields that effects fill, directly or not, from a field or parameter that is `marked`. A field that `stops` it is not.
fn reached(domain: &Domain, marked: fn(&Field) -> bool, stops: fn(&Field) -> bool) -> Set<Hop> {
    let mut reached = Set::default();
    loop {
        let known = reached.len();
        for (intent, target, rule, _) in writes(domain).filter(|(_, hop, ..)| !domain.field_of(hop).is_some_and(stops))
        {
            if is_filled(domain, intent, &rule.expr, marked, &reached) {
                reached.insert(target);
            }
        }
        if reached.len() == known {
            return reached;
        }
    }
}

impl Domain {
    /// Whether an expression of `intent` reads an erasable value.
    pub fn reads_erasable(&self, intent: Option<&Intent>, expr: &Expr) -> bool {
        sources(self, intent, expr).any(|(_, field)| field.erasable)
    }
}

pub(super) fn mark_erasable(domain: &mut Domain) {
    // A parameter that becomes a personal field is the same value, so it goes too.
    let copied: Vec<_> = writes(domain)
        .filter(|(_, target, ..)| domain.field_of(target).is_some_and(|field| field.personal))
        .filter_map(|(intent, _, rule, _)| Some((intent.name.clone(), intent.copied_param(&rule.expr)?)))
        .collect();
    for intent in &mut domain.intents {
        let personal: Vec<_> =
            intent.params.iter().filter(|param| param.field.personal).map(|param| param.field.name.clone()).collect();
        for (position, param) in intent.params.iter_mut().enumerate() {
            let derived = param.from.iter().any(|input| personal.contains(input));
            let copied = copied.contains(&(intent.name.clone(), position));
            param.field.erasable |= (derived || copied) && param.field.kind.entity().is_none();
        }
    }
    let reached = reached(domain, |field| field.erasable, |field| field.never_personal);
    for entity in &mut domain.entities {
        for field in &mut entity.fields {
            field.erasable |= reached.contains(&Hop { entity: entity.name.clone(), field: field.name.clone() });
        }
    }
    mark_values(domain);
}

/// Every rule that gives a verdict, with its place in the file.
pub(super) fn verdict_rules(domain: &Domain) -> Vec<(Option<&Intent>, &Rule, String)> {
    let invariants = domain.invariants.iter().zip(0..);
    let mut rules: Vec<_> = invariants
        .filter_map(|(invariant, at)| Some((None, invariant.rule()?, format!("/invariants/{at}/check"))))
        .collect();
    for intent in &domain.intents {
        let grants = intent.preapproved.iter().filter_map(|(role, plan)| Some((role, plan.grant.as_ref()?)));
        rules.extend(
            grants
                .clone()
                .map(|(role, grant)| (Some(intent), &grant.filter, format!("/roles/{role}/preapproval/grant/where"))),
        );
        let checks = grants.flat_map(|(_, grant)| &grant.checks).chain(&intent.conditions);
        rules.extend(
            checks.filter_map(|check| Some((Some(intent), check.rule.as_ref()?, format!("{}/check", check.pointer)))),
        );
    }
    rules
}

fn row_rules(domain: &Domain) -> impl Iterator<Item = (&Rule, String)> {
    domain.roles.iter().flat_map(|role| {
        role.sees.iter().filter_map(|sees| match &sees.rows {
            Rows::Where(rule) => Some((rule, format!("/roles/{}/sees/{}/rows", role.name, sees.entity))),
            _ => None,
        })
    })
}

/// Every rule that may hold an aggregate, with its place in the file.
fn all_rules(domain: &Domain) -> impl Iterator<Item = (&Rule, String)> {
    let verdicts = verdict_rules(domain).into_iter().map(|(_, rule, pointer)| (rule, pointer));
    let values = domain.intents.iter().flat_map(|intent| &intent.values);
    let formulas =
        values.flat_map(|value| value.rules().into_iter().zip(0..).map(|(rule, at)| (rule, value.pointer_of(at))));
    verdicts.chain(formulas).chain(writes(domain).map(|(.., rule, pointer)| (rule, pointer))).chain(row_rules(domain))
}

pub(super) fn refuse_misuse(domain: &Domain) -> Result<(), Problem> {
    const PSEUDONYM: &str = "ids, owners and references are never erased, so use a pseudonym for them";
    for entity in &domain.entities {
        let permanent = |field: &&Field| field.kind.entity().is_some() || entity.owners.contains(&field.name);
        if let Some(field) = entity.fields.iter().filter(permanent).find(|field| field.erasable) {
            let message =
                format!("{}.{} is an owner or a reference, and cannot hold a personal value", entity.name, field.name);
            return Err(Problem::at(format!("/entities/{}/fields/{}", entity.name, field.name), message)
                .on_key()
                .advising(PSEUDONYM));
        }
    }
    for intent in &domain.intents {
        for (effect, at) in intent.effects.iter().zip(0..) {
            if matches!(effect, Effect::Add { id: Some(id), .. } if domain.reads_erasable(Some(intent), &id.expr)) {
                let pointer = format!("/intents/{}/effects/{at}/id", intent.name);
                return Err(Problem::at(pointer, "an id cannot be made from a personal value").advising(PSEUDONYM));
            }
        }
        for param in &intent.params {
            let at = |key| format!("/intents/{}/params/{}/{key}", intent.name, param.field.name);
            if param.field.personal && param.field.kind.entity().is_some() {
                return Err(Problem::at(at("personal"), "a reference cannot be personal").advising(PSEUDONYM));
            } else if param.adjustable && param.field.protected {
                return Err(Problem::at(at("adjustable"), "a protected value cannot be adjustable")
                    .advising("remove `adjustable`"));
            } else if let Some(input) =
                param.from.iter().find(|input| intent.param(input).is_some_and(|input| input.field.protected))
            {
                return Err(Problem::at(at("from"), format!("`{input}` is protected"))
                    .advising("a model that decides may not use it"));
            }
        }
    }
    let copies = reached(domain, |field| field.protected, |_| false);
    for (intent, rule, pointer) in verdict_rules(domain) {
        let is_protected =
            |(hop, field): &(Option<&Hop>, &Field)| field.protected || hop.is_some_and(|hop| copies.contains(hop));
        for node in rule.expr.all().into_iter().filter(|node| node.path().is_some()) {
            if let Some((_, field)) = sources(domain, intent, node).find(is_protected) {
                let problem = Problem::at(
                    pointer,
                    format!("`{}` holds a protected value, which a check may not use", field.name),
                );
                return Err(problem.advising("it may be stored and audited only").at_byte(node.span.start));
            }
        }
    }
    Ok(())
}

pub(super) fn indexes(domain: &Domain) -> Vec<Index> {
    let mut found = Vec::new();
    for entity in &domain.entities {
        let keys =
            entity.fields.iter().filter(|field| field.kind.entity().is_some() || entity.owners.contains(&field.name));
        found.extend(keys.map(|field| Index::on(&entity.name, &field.name)));
    }
    for rows in domain.roles.iter().flat_map(|role| &role.sees).map(|sees| &sees.rows) {
        found.extend(domain.ways_to_user(rows).iter().flatten().filter_map(|way| way.index()));
    }
    let plans = domain.intents.iter().flat_map(Intent::plans);
    let totals = plans.clone().flat_map(|plan| &plan.totals).map(|total| &total.aggregate);
    let aggregates = all_rules(domain).flat_map(|(rule, _)| rule.expr.aggregates()).chain(totals);
    let lookups = aggregates
        .map(|aggregate| &aggregate.lookup)
        .chain(plans.flat_map(|plan| &plan.grant).map(|grant| &grant.lookup));
    found.extend(lookups.flatten().map(|plan| plan.index.clone()));
    let mut seen = Set::default();
    found.retain(|index| domain.may_index(index) && seen.insert(index.clone()));
    found
}

pub(super) fn running_totals(domain: &Domain) -> Vec<Arc<RunningTotal>> {
    let totals = domain.intents.iter().flat_map(Intent::plans).flat_map(|plan| &plan.totals);
    let aggregates = all_rules(domain).flat_map(|(rule, _)| rule.expr.aggregates());
    let running =
        aggregates.chain(totals.map(|total| &total.aggregate)).filter_map(|aggregate| aggregate.running.clone());
    let mut seen = Set::default();
    running.filter(|total| domain.indexes.contains(&total.index) && seen.insert(total.id.clone())).collect()
}

impl Domain {
    /// An index would keep a fingerprint of an erased value.
    pub fn may_index(&self, index: &Index) -> bool {
        index.fields().all(|field| !self.is_erasable(&index.entity, field))
    }
}

pub(super) fn warnings(domain: &Domain) -> Vec<Problem> {
    const INDEXED: &str =
        "start its `where` with an equality on a field that is not personal, and test no personal field for equality";
    let scans = |lookup: &Option<crate::language::index::Plan>| {
        lookup.as_ref().is_none_or(|plan| !domain.may_index(&plan.index))
    };
    let mut warnings = Vec::new();
    for (rule, pointer) in all_rules(domain) {
        for node in rule.expr.all() {
            if let Some(aggregate) = node.aggregate().filter(|aggregate| scans(&aggregate.lookup)) {
                let problem = Problem::warning("scan", &pointer, format!("this must scan every {}", aggregate.entity))
                    .advising(INDEXED);
                warnings.push(problem.at_byte(node.span.start));
            }
        }
    }
    for (role, plan) in domain.intents.iter().flat_map(|intent| &intent.preapproved) {
        warnings.extend(plan.grant.iter().filter(|grant| scans(&grant.lookup)).map(|grant| {
            Problem::warning(
                "scan",
                format!("/roles/{role}/preapproval/grant/where"),
                format!("this must scan every {}", grant.entity),
            )
            .advising(INDEXED)
        }));
    }
    for (intent, target, rule, pointer) in writes(domain) {
        let shown = domain.roles.iter().filter(|role| domain.shows_field(role, &target.entity, &target.field));
        for role in shown {
            let paths = intent.with_formulas(&rule.expr).into_iter().flat_map(Expr::paths);
            let mut read = paths.filter_map(|path| path.hops.last());
            if let Some(hidden) = read.find(|hop| !domain.shows_field(role, &hop.entity, &hop.field)) {
                let (from, to) =
                    (format!("{}.{}", hidden.entity, hidden.field), format!("{}.{}", target.entity, target.field));
                let message =
                    format!("{from} is hidden from `{}`, but flows into {to}, which that role sees", role.name);
                warnings.push(Problem::warning("leak", &pointer, message).advising("hide both, or show both"));
            }
        }
    }
    warnings.dedup();
    warnings
}
