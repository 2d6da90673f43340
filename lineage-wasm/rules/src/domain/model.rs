//! A checked domain file.

use std::sync::Arc;

use lineage_proof::value::{Name, Type, Value};
use serde::Serialize;

use super::{Calendar, NamedValue, Plan, Problem, Retention, Template, Term, Text};
use crate::language::index::{self, Index};
use crate::language::running::RunningTotal;
use crate::language::{Constant, Edition, Hop, Path, Rule, Schema, Table};

#[derive(Debug, Default)]
pub struct Domain {
    pub name: Name,
    pub edition: Edition,
    /// Before this time it is not in force.
    pub effective: Option<lineage_proof::value::Time>,
    pub title: Text,
    pub timezone: Name,
    pub controller: Option<Controller>,
    pub open: bool,
    pub constants: Vec<Arc<Constant>>,
    pub tables: Vec<Arc<Table>>,
    pub entities: Vec<Entity>,
    pub roles: Vec<Role>,
    pub intents: Vec<Intent>,
    pub invariants: Vec<Arc<Invariant>>,
    /// Every index that its rules, owners and references use.
    pub indexes: Vec<Index>,
    /// The sums and counts that a store keeps for its rules.
    pub running_totals: Vec<Arc<RunningTotal>>,
    pub warnings: Vec<Problem>,
    /// Its `tests`, which are no part of the definition.
    pub cases: Vec<super::TestCase>,
    /// `explain: reasons`: people get what the author wrote, and no generated sentence.
    pub reasons_only: bool,
    pub review_within: Term,
    /// Whoever corrects an input may not also settle the case.
    pub second_reviewer: bool,
    pub retention: Retention,
    /// The file as JSON, with all the secrets that its reader holds.
    pub definition: serde_json::Value,
    /// See [`Self::public`].
    pub without_secrets: Option<Box<Domain>>,
}

/// Who answers for the decisions.
#[derive(Clone, Debug, Serialize)]
pub struct Controller {
    pub name: String,
    pub contact: Option<String>,
    pub address: Option<String>,
}

#[derive(Debug)]
pub struct Entity {
    pub name: Name,
    pub label: Text,
    pub fields: Vec<Field>,
    pub owners: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub kind: Type,
    pub label: Text,
    pub unit: Option<Name>,
    pub personal: bool,
    pub protected: bool,
    /// Personal, or copied or computed from what is.
    pub erasable: bool,
    /// `personal: false` in edition 2: what is computed into it stops being personal.
    pub never_personal: bool,
}

#[derive(Debug, Default)]
pub struct Role {
    pub name: Name,
    pub can: Vec<Name>,
    pub sees: Vec<Sees>,
    pub audits: bool,
    pub sees_proposers: bool,
    pub reverses: bool,
    pub records: bool,
    pub reviews: bool,
    /// It may overturn or correct a decision that nobody appealed.
    pub overturns: bool,
    pub erases: bool,
    /// It may have a proposal decided with nothing logged, and so probe a limit unseen.
    pub dry_runs: bool,
    pub adds_rules: bool,
    pub acts_for: Vec<Name>,
}

#[derive(Debug)]
pub struct Sees {
    /// `*` stands for every entity that is not declared.
    pub entity: Name,
    pub rows: Rows,
    /// `None` for all.
    pub fields: Option<Vec<Name>>,
}

#[derive(Debug)]
pub enum Rows {
    All,
    Own,
    Where(Rule),
}

#[derive(Debug)]
pub struct Intent {
    pub name: Name,
    pub title: Text,
    pub params: Vec<Param>,
    pub values: Vec<NamedValue>,
    pub conditions: Vec<Arc<Check>>,
    pub effects: Vec<Effect>,
    /// How many of the first effects have `always: true`.
    pub always_count: usize,
    pub irreversible: Option<Irreversible>,
    pub cost: Option<Cost>,
    /// Whether the server tells of a recourse that only its secrets can find.
    pub recourse_through_secrets: bool,
    /// Its own terms, and its domain's where it has none.
    pub retention: Retention,
    /// Its domain's.
    pub calendar: Calendar,
    /// How it is decided for most roles.
    pub plan: Plan,
    /// How it is decided for each role that needs a grant.
    pub preapproved: Vec<(Name, Plan)>,
}

#[derive(Debug)]
pub struct Param {
    pub field: Field,
    pub optional: bool,
    pub subject: bool,
    pub shown_to: Vec<Name>,
    pub adjustable: bool,
    pub places: u32,
    /// The parameters from which an outside model computed it.
    pub from: Vec<Name>,
}

#[derive(Debug)]
pub struct Check {
    pub name: Name,
    pub label: Text,
    /// `None` for a secret rule that this reader was not given.
    pub rule: Option<Rule>,
    pub reason: Template,
    pub remedy: Template,
    /// The operator's reason code.
    pub code: Option<Name>,
    /// `explain: reasons`, its own or its domain's.
    pub reasons_only: bool,
    pub refers: bool,
    /// `onError: refer`.
    pub refers_on_error: bool,
    pub waivable: bool,
    pub secret: bool,
    /// Where it stands in the file, as a JSON pointer.
    pub pointer: String,
}

#[derive(Debug)]
pub struct Grant {
    pub entity: Name,
    pub filter: Rule,
    pub lookup: Option<index::Plan>,
    pub checks: Vec<Arc<Check>>,
}

#[derive(Debug)]
pub enum Effect {
    Add {
        entity: Name,
        id: Option<Rule>,
        set: Vec<(Field, Rule)>,
    },
    /// `row` is the path without its last dot.
    Replace {
        row: Path,
        entity: Name,
        field: Field,
        with: Rule,
    },
    Remove {
        row: Path,
        entity: Name,
    },
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Irreversible {
    pub point: Option<String>,
    pub at: Option<String>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub reason: Text,
}

#[derive(Debug)]
pub struct Cost {
    pub amount: Rule,
    pub unit: Option<Name>,
}

#[derive(Debug)]
pub struct Invariant {
    pub name: Name,
    pub label: Text,
    pub entity: Name,
    pub test: InvariantTest,
    pub reason: Template,
}

#[derive(Debug)]
pub enum InvariantTest {
    Check(Rule),
    Transitions { field: Name, allowed: Vec<(Value, Value)> },
}

impl Domain {
    pub fn entity(&self, name: &str) -> Option<&Entity> {
        self.entities.iter().find(|entity| entity.name == name)
    }

    pub fn field(&self, entity: &str, field: &str) -> Option<&Field> {
        self.entity(entity)?.field(field)
    }

    pub fn field_of(&self, hop: &Hop) -> Option<&Field> {
        self.field(&hop.entity, &hop.field)
    }

    pub fn role(&self, name: &str) -> Option<&Role> {
        self.roles.iter().find(|role| role.name == name)
    }

    pub fn intent(&self, name: &str) -> Option<&Intent> {
        self.intents.iter().find(|intent| intent.name == name)
    }

    /// The terms for the decisions of an intent, declared or not.
    pub fn retention_of(&self, intent: Option<&Name>) -> Retention {
        intent.and_then(|name| self.intent(name)).map_or(self.retention, |intent| intent.retention)
    }

    /// Its own terms, then each intent's.
    pub fn retentions(&self) -> impl Iterator<Item = Retention> {
        std::iter::once(self.retention).chain(self.intents.iter().map(|intent| intent.retention))
    }

    /// A field of an undeclared entity is always erasable.
    pub fn is_erasable(&self, entity: &str, field: &str) -> bool {
        self.entity(entity).is_none_or(|entity| entity.field(field).is_some_and(|field| field.erasable))
    }

    /// What a role sees of an entity. An auditor sees everything without such a rule.
    pub fn sees<'a>(&self, role: &'a Role, entity: &str) -> Option<&'a Sees> {
        let name = if self.open && self.entity(entity).is_none() { "*" } else { entity };
        role.sees.iter().find(|sees| sees.entity == name)
    }

    /// Whether a role sees a field of the rows that it sees.
    pub fn shows_field(&self, role: &Role, entity: &str, field: &str) -> bool {
        let listed = |sees: &Sees| sees.fields.as_ref().is_none_or(|fields| fields.iter().any(|name| name == field));
        role.audits || self.sees(role, entity).is_some_and(listed)
    }

    pub fn shows_every_row(&self, role: &Role, entity: &str) -> bool {
        role.audits || self.sees(role, entity).is_some_and(|sees| matches!(sees.rows, Rows::All))
    }

    /// The fields that refer to rows of `entity`.
    pub fn referrers<'a>(&'a self, entity: &'a str) -> impl Iterator<Item = Hop> + 'a {
        self.entities.iter().flat_map(move |owner| {
            let fields = owner.fields.iter().filter(move |field| field.kind.entity().is_some_and(|to| to == entity));
            fields.map(|field| Hop { entity: owner.name.clone(), field: field.name.clone() })
        })
    }
}

impl Schema for Domain {
    fn entity_names(&self) -> Vec<&str> {
        self.entities.iter().map(|entity| entity.name.as_str()).collect()
    }

    fn fields_of(&self, entity: &str) -> Vec<(&str, &Type)> {
        let fields = self.entity(entity).into_iter().flat_map(|entity| &entity.fields);
        fields.map(|field| (field.name.as_str(), &field.kind)).collect()
    }

    fn edition(&self) -> Edition {
        self.edition
    }

    fn constants(&self) -> &[Arc<Constant>] {
        &self.constants
    }

    fn tables(&self) -> &[Arc<Table>] {
        &self.tables
    }
}

impl Role {
    /// Whether its dry runs may be in the name of any user of another role. An auditor can already read as anyone.
    pub fn tries_for(&self, role: &Name) -> bool {
        self.audits || self.acts_for.contains(role)
    }
}

impl Entity {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl Intent {
    pub fn plan_for(&self, role: &str) -> &Plan {
        self.preapproved.iter().find(|(name, _)| name == role).map_or(&self.plan, |(_, plan)| plan)
    }

    pub fn plans(&self) -> impl Iterator<Item = &Plan> + Clone {
        std::iter::once(&self.plan).chain(self.preapproved.iter().map(|(_, plan)| plan))
    }

    pub fn param(&self, name: &str) -> Option<&Param> {
        self.params.iter().find(|param| param.field.name == name)
    }
}

impl Effect {
    pub fn entity(&self) -> &Name {
        let (Self::Add { entity, .. } | Self::Replace { entity, .. } | Self::Remove { entity, .. }) = self;
        entity
    }

    /// The fields that it writes, each with the rule for its value.
    pub fn writes(&self) -> Vec<(&Field, &Rule)> {
        match self {
            Self::Add { set, .. } => set.iter().map(|(field, rule)| (field, rule)).collect(),
            Self::Replace { field, with, .. } => vec![(field, with)],
            Self::Remove { .. } => Vec::new(),
        }
    }

    /// The id's rule, if there is one, and each value's.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        let id = if let Self::Add { id, .. } = self { id.as_ref() } else { None };
        id.into_iter().chain(self.writes().into_iter().map(|(_, rule)| rule))
    }
}

impl Invariant {
    pub fn rule(&self) -> Option<&Rule> {
        if let InvariantTest::Check(rule) = &self.test { Some(rule) } else { None }
    }
}
