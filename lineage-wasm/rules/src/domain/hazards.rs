//! The rules that one person's erasure makes fail for others.
//!
//! A rule that meets an erased value cannot be evaluated, and refuses. That is as it should be where the value is the
//! proposer's own. It is not where the rule reads everybody's rows, or a total that everybody feeds.

use lineage_proof::value::{Name, Set, Type};
use serde::{Deserialize, Serialize};

use super::flow::{verdict_rules, writes};
use super::{Domain, Effect, Intent, Problem};
use crate::language::{Expr, Hop, Node, Operator, Root};

/// The fields in which some live row will hold an erased value.
#[derive(Clone, Debug, Default)]
pub struct ErasedFields {
    /// In the rows of whoever is erased.
    pub own: Set<Hop>,
    /// In other rows, to which a value was copied or added.
    pub shared: Set<Hop>,
}

/// It names no field, since the rule may be a secret one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct FailingRule {
    pub intent_id: Name,
    /// As `failedCheck` would give it.
    pub check: Name,
}

/// Where a rule meets an erased value of somebody else's.
#[derive(Clone, Copy)]
enum Meeting<'a> {
    /// In the `where` of an aggregate or a grant.
    Test(&'a Hop),
    /// In the term of an aggregate.
    Term(&'a Hop),
    /// In a field that others fed.
    Shared(&'a Hop),
}

impl Domain {
    /// The rules that will refuse other people once `erased` are.
    pub fn failing_rules(&self, erased: &ErasedFields) -> Vec<FailingRule> {
        let mut failing = Vec::new();
        for intent in &self.intents {
            let grants = intent.plans().filter_map(|plan| plan.grant.as_ref());
            let grants = grants.filter(|grant| self.meets_in_where(&grant.filter.expr, 0, erased).is_some());
            let steps = intent.plans().flat_map(|plan| &plan.steps);
            let checks = steps.filter_map(|step| Some((step.name.clone(), step.rule()?)));
            let effects = intent.effects.iter().flat_map(Effect::rules).map(|rule| (Name::new("effect"), rule));
            let meets = |expr: &Expr| self.meets(expr, erased).is_some();
            let met = checks.chain(effects).filter(|(_, rule)| intent.with_formulas(&rule.expr).into_iter().any(meets));
            for check in grants.map(|_| Name::new("grant")).chain(met.map(|(name, _)| name)) {
                let rule = FailingRule { intent_id: intent.name.clone(), check };
                if !failing.contains(&rule) {
                    failing.push(rule);
                }
            }
        }
        failing
    }

    fn meets<'a>(&self, expr: &'a Expr, erased: &ErasedFields) -> Option<Meeting<'a>> {
        match &expr.node {
            Node::Path(path) => path.hops.last().filter(|hop| self.is_shared(hop, erased)).map(Meeting::Shared),
            Node::Aggregate(aggregate) => {
                let filter = aggregate.filter.as_ref();
                let is_open = filter.is_none_or(|filter| !self.keeps_to_one_person(filter, aggregate.depth));
                let term = own_field(&aggregate.term, aggregate.depth, erased).filter(|_| is_open).map(Meeting::Term);
                filter
                    .and_then(|filter| self.meets_in_where(filter, aggregate.depth, erased))
                    .or(term)
                    .or_else(|| self.meets(&aggregate.term, erased))
            }
            _ => expr.children().into_iter().find_map(|child| self.meets(child, erased)),
        }
    }

    fn meets_in_where<'a>(&self, filter: &'a Expr, depth: usize, erased: &ErasedFields) -> Option<Meeting<'a>> {
        if self.edition.skips_erased_rows() {
            return None;
        }
        // `and` stops at the first false side, so other people's rows get no further than a test of whose they are.
        let mut open = filter.conjuncts().into_iter().take_while(|test| !self.keeps_to_one_person(test, depth));
        open.find_map(|test| own_field(test, depth, erased)).map(Meeting::Test).or_else(|| self.meets(filter, erased))
    }

    fn is_shared(&self, hop: &Hop, erased: &ErasedFields) -> bool {
        erased.shared.contains(hop) || (erased.own.contains(hop) && !self.belongs_to_people(&hop.entity))
    }

    /// Whether it holds only for rows that are one person's: it fixes their owner, or their reference to an owned row.
    fn keeps_to_one_person(&self, test: &Expr, depth: usize) -> bool {
        let fixes_person = |own: &Expr, other: &Expr| {
            let Some(hop) =
                own.path().filter(|path| path.root == Root::Variable(depth)).and_then(|path| path.hops.last())
            else {
                return false;
            };
            matches!(other.node, Node::MeId)
                || self.entity(&hop.entity).is_some_and(|entity| entity.owners.contains(&hop.field))
                || own.kind.entity().is_some_and(|entity| self.belongs_to_people(entity))
        };
        match &test.node {
            Node::Binary(Operator::And, a, b) => {
                self.keeps_to_one_person(a, depth) || self.keeps_to_one_person(b, depth)
            }
            Node::Binary(Operator::Equal, a, b) => fixes_person(a, b) || fixes_person(b, a),
            _ => false,
        }
    }

    /// Whether an entity has an owner, or its references lead to one that has.
    fn belongs_to_people(&self, entity: &Name) -> bool {
        let (mut open, mut seen) = (vec![entity], Set::default());
        while let Some(name) = open.pop() {
            let Some(entity) = self.entity(name).filter(|_| seen.insert(name)) else { continue };
            if !entity.owners.is_empty() {
                return true;
            }
            open.extend(entity.fields.iter().filter_map(|field| field.kind.entity()));
        }
        false
    }

    /// What erasing a user could leave, as far as the file tells.
    fn erasable_fields(&self) -> ErasedFields {
        let mut erased = ErasedFields::default();
        for (intent, target, rule, _) in writes(self).filter(|(_, hop, ..)| self.is_erasable(&hop.entity, &hop.field)) {
            let is_itself = |expr: &Expr| expr.path().is_some_and(|path| path.hops.last() == Some(&target));
            let read: Vec<_> = rule.expr.all().into_iter().filter(|expr| expr.path().is_some()).collect();
            let accumulates = read.iter().any(|expr| is_itself(expr))
                && read.iter().any(|expr| !is_itself(expr) && self.reads_erasable(Some(intent), expr));
            if !self.belongs_to_people(&target.entity) {
                erased.shared.extend((accumulates && self.people_named(intent) > 0).then_some(target));
            } else if accumulates && self.people_named(intent) > 1 {
                erased.shared.insert(target);
            } else {
                erased.own.insert(target);
            }
        }
        erased
    }

    /// How many of the rows that an intent names may each be another person's.
    fn people_named(&self, intent: &Intent) -> usize {
        let named = intent.params.iter().filter_map(|param| param.field.kind.entity());
        let added = intent.effects.iter().filter(|effect| matches!(effect, Effect::Add { .. })).map(Effect::entity);
        let is_personal = |entity: &&Name| self.belongs_to_people(entity);
        named.filter(is_personal).count().max(added.filter(is_personal).count().min(1))
    }
}

/// A field that `expr` reads from the variable at `depth`, and that the erased person's rows will lack.
fn own_field<'a>(expr: &'a Expr, depth: usize, erased: &ErasedFields) -> Option<&'a Hop> {
    let paths = expr.paths().filter(|path| path.root == Root::Variable(depth));
    paths.filter_map(|path| path.hops.last()).find(|hop| erased.own.contains(hop))
}

pub(super) fn warnings(domain: &Domain) -> Vec<Problem> {
    let erased = domain.erasable_fields();
    let verdicts = verdict_rules(domain).into_iter().map(|(_, rule, pointer)| (rule, pointer));
    let mut warnings = Vec::new();
    let values = domain.intents.iter().flat_map(|intent| &intent.values);
    let formulas =
        values.flat_map(|value| value.rules().into_iter().zip(0..).map(|(rule, at)| (rule, value.pointer_of(at))));
    for (rule, pointer) in verdicts.chain(formulas).chain(writes(domain).map(|(.., rule, pointer)| (rule, pointer))) {
        let meeting = match pointer.ends_with("/grant/where") {
            true => domain.meets_in_where(&rule.expr, 0, &erased),
            false => domain.meets(&rule.expr, &erased),
        };
        let (hop, advice) = match meeting {
            None => continue,
            Some(Meeting::Test(hop)) => (hop, "with `edition: 2`, a row with an erased value does not match"),
            Some(Meeting::Term(hop)) => (hop, "with `edition: 2`, keep the total in a field with `personal: false`"),
            Some(Meeting::Shared(hop)) => (hop, "with `edition: 2`, `personal: false` on that field keeps its value"),
        };
        let message = format!(
            "erasing one person can erase {}.{}, and this rule then refuses other people for good",
            hop.entity, hop.field
        );
        warnings.push(Problem::warning("erasure-refuses-others", pointer, message).advising(advice));
    }
    warnings.extend(copies_that_stay(domain));
    warnings
}

/// `personal: false` is for totals. A plain copy would outlive its erasure whole.
fn copies_that_stay(domain: &Domain) -> impl Iterator<Item = Problem> {
    writes(domain).filter_map(|(intent, target, rule, pointer)| {
        let field = domain.field_of(&target).filter(|field| field.never_personal)?;
        let is_copy = field.kind != Type::Number || rule.expr.path().is_some();
        let message =
            format!("this keeps a personal value in {}.{}, where no erasure reaches", target.entity, field.name);
        let warning = Problem::warning("outlives-erasure", pointer, message).advising("remove its `personal: false`");
        (is_copy && field.kind != Type::Bool && domain.reads_erasable(Some(intent), &rule.expr)).then_some(warning)
    })
}
