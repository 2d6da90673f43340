//! What of a domain file only auditors get in edition 2, and where a policy gives a secret away.
//!
//! A version's envelope holds the *public* definition, and one part holds the whole. An auditor derives the first from
//! the second and compares, so what [`public_definition`] leaves out is part of the format (docs/format.md).

use std::sync::Arc;

use lineage_proof::value::{Name, Set, Type};
use serde_json::Value as Json;

use super::values::values_named;
use super::{Domain, Intent, NamedValue, Problem, Role, Rows};
use crate::language::{Edition, Expr};

/// The keys that are kept. One that is added to the language later is secret until it is listed here.
const OF_A_VALUE: [&str; 5] = ["label", "unit", "secret", "shownTo", "factors"];
const OF_A_FACTOR: [&str; 3] = ["name", "code", "reason"];
const OF_A_TABLE: [&str; 5] = ["label", "hit", "inputs", "outputs", "secret"];

impl Domain {
    /// The same version as anyone but an auditor is sent it.
    pub fn public(&self) -> &Self {
        self.without_secrets.as_deref().unwrap_or(self)
    }

    /// Derives [`Self::public`], for a definition that holds all its secrets.
    pub(super) fn with_public(mut self) -> Result<Self, Problem> {
        if self.edition == Edition::Two {
            let public = public_definition(&self);
            if public != self.definition {
                self.without_secrets = Some(Box::new(Self::read(public, true)?));
            }
        }
        Ok(self)
    }

    /// Reads a logged version that may lack nothing. Everyone else is held to `public`, so it must be the same rules.
    pub(super) fn read_whole(whole: Json, public: &Json) -> Result<Self, Problem> {
        let domain = Self::read(whole, false)?.with_public()?;
        // As text, since the order of keys has a meaning.
        let [derived, logged] = [&domain.public().definition, public].map(Json::to_string);
        if derived != logged {
            return Err(Problem::at("", "the rules that auditors are sent are not those that other readers are"));
        }
        Ok(domain)
    }

    /// Whether it holds something that [`Self::public`] lacks.
    pub fn has_secrets(&self) -> bool {
        self.without_secrets.is_some()
    }
}

/// Every expression that is not secret.
fn public_exprs(domain: &Domain) -> Vec<&Expr> {
    let mut exprs = Vec::new();
    for sees in domain.roles.iter().flat_map(|role| &role.sees) {
        if let Rows::Where(rule) = &sees.rows {
            exprs.push(&rule.expr);
        }
    }
    for invariant in &domain.invariants {
        exprs.extend(invariant.rule().map(|rule| &rule.expr));
        exprs.extend(invariant.reason.holes());
    }
    for intent in &domain.intents {
        for value in &intent.values {
            exprs.extend(value.rules().into_iter().filter(|_| !value.secret).map(|rule| &rule.expr));
            exprs.extend(value.holes());
        }
        let grants = intent.plans().flat_map(|plan| &plan.grant);
        exprs.extend(grants.clone().map(|grant| &grant.filter.expr));
        for check in grants.flat_map(|grant| &grant.checks).chain(&intent.conditions) {
            exprs.extend(check.rule.iter().filter(|_| !check.secret).map(|rule| &rule.expr));
            exprs.extend(check.reason.holes().chain(check.remedy.holes()));
        }
        exprs.extend(intent.effects.iter().flat_map(|effect| effect.rules()).map(|rule| &rule.expr));
        exprs.extend(intent.cost.iter().map(|cost| &cost.amount.expr));
    }
    exprs
}

/// The items of a list, or the values of a mapping.
fn within(json: Option<&mut Json>) -> Vec<&mut Json> {
    match json {
        Some(Json::Array(items)) => items.iter_mut().collect(),
        Some(Json::Object(map)) => map.values_mut().collect(),
        _ => Vec::new(),
    }
}

fn keep(json: Option<&mut Json>, is_kept: impl Fn(&str) -> bool) {
    if let Some(Json::Object(map)) = json {
        map.retain(|key, _| is_kept(key));
    }
}

fn is_secret(json: &Json) -> bool {
    json.get("secret") == Some(&Json::Bool(true))
}

fn withhold_rules(checks: Option<&mut Json>) {
    for check in within(checks).into_iter().filter(|check| is_secret(check)) {
        check.get_mut("check").map(Json::take);
    }
}

/// The definition less the formulas of secret checks, values and tables, and less every constant and table that no
/// other rule uses. A secret value states its type instead, so that the rules which use it can still be read.
pub(super) fn public_definition(domain: &Domain) -> Json {
    let mut definition = domain.definition.clone();
    for intent in within(definition.get_mut("intents")) {
        withhold_rules(intent.get_mut("conditions"));
    }
    for role in within(definition.get_mut("roles")) {
        withhold_rules(role.pointer_mut("/preapproval/checks"));
    }
    for value in domain.intents.iter().flat_map(|intent| &intent.values).filter(|value| value.secret) {
        let Some(json) = definition.pointer_mut(&value.pointer) else { continue };
        keep(Some(json), |key| OF_A_VALUE.contains(&key));
        for factor in within(json.get_mut("factors")) {
            keep(Some(factor), |key| OF_A_FACTOR.contains(&key));
        }
        json["type"] = type_to_json(&value.kind);
    }
    let exprs = public_exprs(domain);
    let constants: Set<&str> = exprs.iter().flat_map(|expr| expr.constants()).map(|it| it.name.as_str()).collect();
    let tables: Set<&str> = exprs.iter().flat_map(|expr| expr.tables()).map(|it| it.name.as_str()).collect();
    keep(definition.get_mut("constants"), |name| constants.contains(name));
    keep(definition.get_mut("tables"), |name| tables.contains(name));
    for table in within(definition.get_mut("tables")).into_iter().filter(|table| is_secret(table)) {
        keep(Some(table), |key| OF_A_TABLE.contains(&key));
        for output in within(table.get_mut("outputs")) {
            keep(Some(output), |key| key != "values");
        }
    }
    definition
}

const PLAIN_TYPES: [(&str, Type); 11] = [
    ("text", Type::Text),
    ("number", Type::Number),
    ("bool", Type::Bool),
    ("time", Type::Time),
    ("date", Type::Date),
    ("list", Type::List),
    ("json", Type::Json),
    ("duration", Type::Duration),
    ("period", Type::Period),
    ("null", Type::Null),
    ("open", Type::Open),
];

/// A word, `["row", ENTITY]`, `["list", TYPE]`, or a mapping for a record.
fn type_to_json(kind: &Type) -> Json {
    match kind {
        Type::Reference(entity) => Json::Array(vec!["row".into(), entity.as_str().into()]),
        Type::ListOf(item) => Json::Array(vec!["list".into(), type_to_json(item)]),
        Type::Record(fields) => fields.iter().map(|(name, kind)| (name.as_str(), type_to_json(kind))).collect(),
        _ => PLAIN_TYPES.iter().find(|(_, plain)| plain == kind).map(|(word, _)| *word).into(),
    }
}

pub(super) fn type_from_json(json: &Json) -> Option<Type> {
    match json {
        Json::String(word) => PLAIN_TYPES.iter().find(|(plain, _)| plain == word).map(|(_, kind)| kind.clone()),
        Json::Array(pair) => match &pair[..] {
            [form, entity] if form == "row" => Some(Type::Reference(entity.as_str()?.into())),
            [form, item] if form == "list" => Some(Type::ListOf(Arc::new(type_from_json(item)?))),
            _ => None,
        },
        Json::Object(fields) => {
            let fields = fields.iter().map(|(name, kind)| Some((Name::new(name), type_from_json(kind)?)));
            fields.collect::<Option<_>>().map(Type::Record)
        }
        _ => None,
    }
}

/// Warns of each value and field that a role is shown, and that is computed from a secret which it is not.
pub(super) fn warnings(domain: &Domain) -> Vec<Problem> {
    const ADVICE: &str = "it tells that role something of the secret; show it only if that is intended";
    let mut warnings = Vec::new();
    let mut warn = |pointer: &str, shown: &str, found: Option<(&Role, &Name)>| {
        let Some((role, secret)) = found else { return };
        let message = format!("`{shown}` is shown to `{}`, but is computed from the secret `{secret}`", role.name);
        warnings.push(Problem::warning("shows-secret", pointer, message).advising(ADVICE));
    };
    let roles = || domain.roles.iter().filter(|role| !role.audits);
    for intent in &domain.intents {
        let secrets: Vec<_> = roles().map(|role| (role, Secrets::behind(intent, role))).collect();
        for value in &intent.values {
            let mut shown = secrets.iter().filter(|(role, _)| value.shown_to.contains(&role.name));
            let found = shown.find_map(|(role, secrets)| Some((*role, secrets.in_formula(value)?)));
            warn(&value.pointer, &value.name, found);
        }
        for (position, effect) in intent.effects.iter().enumerate() {
            for (field, rule) in effect.writes() {
                let mut shown =
                    secrets.iter().filter(|(role, _)| domain.shows_field(role, effect.entity(), &field.name));
                let found = shown.find_map(|(role, secrets)| Some((*role, secrets.in_expr(&rule.expr)?)));
                let pointer = format!("/intents/{}/effects/{position}", intent.name);
                warn(&pointer, &format!("{}.{}", effect.entity(), field.name), found);
            }
        }
    }
    warnings.extend(domain.intents.iter().flat_map(told_by_texts));
    warnings
}

/// A check's texts go to everyone, and take along each constant and open table that they name.
fn told_by_texts(intent: &Intent) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for (position, check) in intent.conditions.iter().enumerate().filter(|(_, check)| check.secret) {
        let of_rule: Vec<_> = check.rule.iter().flat_map(|rule| public_names(&rule.expr)).collect();
        let mut of_texts = check.reason.holes().chain(check.remedy.holes()).flat_map(public_names);
        if let Some(name) = of_texts.find(|name| of_rule.contains(name)) {
            let message = format!("a text of the secret check `{}` names `{name}`, so everyone is sent it", check.name);
            let pointer = format!("/intents/{}/conditions/{position}", intent.name);
            warnings.push(Problem::warning("shows-secret", pointer, message).advising("leave it out of the text"));
        }
    }
    warnings
}

/// The constants and tables that become public if `expr` is.
fn public_names(expr: &Expr) -> Vec<Name> {
    let tables = expr.tables().filter(|table| !table.secret).map(|table| table.name.clone());
    expr.constants().map(|constant| constant.name.clone()).chain(tables).collect()
}

/// For each value of an intent, a secret that it would tell one role of. One that the role is shown tells nothing more.
struct Secrets<'a>(Vec<Option<&'a Name>>);

impl<'a> Secrets<'a> {
    fn behind(intent: &'a Intent, role: &Role) -> Self {
        let mut secrets = Self(Vec::new());
        for value in &intent.values {
            let secret = if value.secret { Some(&value.field.name) } else { secrets.in_formula(value) };
            secrets.0.push(secret.filter(|_| !value.shown_to.contains(&role.name)));
        }
        secrets
    }

    fn in_formula(&self, value: &'a NamedValue) -> Option<&'a Name> {
        value.rules().into_iter().find_map(|rule| self.in_expr(&rule.expr))
    }

    fn in_expr(&self, expr: &'a Expr) -> Option<&'a Name> {
        let table = || expr.tables().find(|table| table.secret).map(|table| &table.name);
        values_named(expr).into_iter().find_map(|position| self.0[position]).or_else(table)
    }
}
