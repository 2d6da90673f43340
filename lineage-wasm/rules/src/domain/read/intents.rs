//! Reads intents: parameters, checks and effects.

use std::sync::Arc;

use lineage_proof::value::{Name, Type};

use super::node::{Node, Read};
use super::{ADD_EDITION, Context, FIELD_KEYS, check_name, field, reasons_only, retention};
use crate::domain::{Calendar, Check, Cost, Effect, Intent, Invariant, Irreversible, Param, Plan};
use crate::language::{Edition, Root, Schema, Scope, suggest};

const KEYS: [&str; 8] = ["title", "params", "subject", "shownTo", "conditions", "effects", "irreversible", "cost"];
const CHECK_KEYS: [&str; 8] = ["name", "label", "check", "reason", "remedy", "otherwise", "waivable", "secret"];

impl Context<'_> {
    pub(super) fn intents(&self, invariants: &[Arc<Invariant>]) -> Read<Vec<Intent>> {
        // An intent may be named after an MCP tool, and those can have dots.
        let marks = if self.domain.edition == crate::language::Edition::Two { "_-." } else { "_-" };
        self.root
            .get("intents")
            .named_with(marks)?
            .into_iter()
            .map(|(name, node)| self.intent(name, &node, invariants))
            .collect()
    }

    fn intent(&self, name: Name, node: &Node, invariants: &[Arc<Invariant>]) -> Read<Intent> {
        let params = self.params(self.only(node, &KEYS, &["values", "recourseThroughSecrets", "retention"])?)?;
        let typed = params.iter().map(|param| (param.field.name.clone(), param.field.kind.clone()));
        let mut scope = Scope { params: typed.collect(), ..self.scope.clone() };
        let values = self.values(&node.get("values"), &mut scope)?;
        let mut taken: Vec<_> = invariants.iter().map(|invariant| &invariant.name).collect();
        let conditions = self.checks(&node.get("conditions"), &scope, &taken)?;
        taken.extend(conditions.iter().map(|check| &check.name));
        let grants = self.grants(&name, &scope, &taken)?;
        let cost = |node: &Node| {
            let amount = node.only(&["amount", "unit"])?.need("amount")?.rule(&scope, &Type::Number)?;
            Ok(Cost { amount, unit: node.get("unit").optional(Node::name)? })
        };
        let mut intent = Intent {
            name,
            title: node.get("title").text()?,
            params,
            values,
            conditions,
            effects: node.get("effects").items()?.iter().map(|node| self.effect(node, &scope)).collect::<Read<_>>()?,
            always_count: 0,
            irreversible: node.get("irreversible").optional(irreversible)?,
            cost: node.get("cost").optional(cost)?,
            recourse_through_secrets: node.flag("recourseThroughSecrets")?,
            retention: retention(&node.get("retention"), self.domain.retention)?,
            calendar: Calendar::of(&self.domain.timezone),
            plan: Plan::default(),
            preapproved: Vec::new(),
        };
        intent.always_count = super::always::count(self.domain, &node.get("effects"), &intent.effects)?;
        intent.plan = Plan::compile(&intent, None, invariants);
        intent.preapproved =
            grants.into_iter().map(|(role, grant)| (role, Plan::compile(&intent, Some(grant), invariants))).collect();
        Ok(intent)
    }

    /// Refuses any key but `keys` and, in edition 2, `later`.
    fn only<'n, 'j>(&self, node: &'n Node<'j>, keys: &[&str], later: &[&str]) -> Read<&'n Node<'j>> {
        match later.iter().find(|key| self.domain.edition == Edition::One && node.json.get(key).is_some()) {
            Some(key) => Err(node.get(key).problem(format!("edition 1 has no `{key}`")).on_key().advising(ADD_EDITION)),
            None if self.domain.edition == Edition::One => node.only(keys),
            None => node.only(&[keys, later].concat()),
        }
    }

    fn params(&self, intent: &Node) -> Read<Vec<Param>> {
        let keys = [&FIELD_KEYS[..], &["optional", "shownTo", "adjustable", "places", "from"]].concat();
        let (nodes, mut params) = (self.value_names(&intent.get("params"))?, Vec::new());
        let names: Vec<_> = nodes.iter().map(|(name, _)| name.as_str()).collect();
        let shown_to = intent.get("shownTo").some_of("role", &self.roles)?;
        for (name, node) in &nodes {
            let field = field(name.clone(), node, &keys, &self.domain.entity_names(), self.domain.edition)?;
            let adjustable = node.flag("adjustable")?;
            if adjustable && !matches!(field.kind, Type::Number | Type::Bool | Type::Time | Type::Date | Type::Text) {
                let problem = node.get("adjustable").problem(format!("a {} cannot be adjusted", field.kind));
                return Err(problem.advising("only a number, a time, a date, a bool or a text can"));
            }
            let places = node.get("places").optional(|node| {
                let places = node.json.as_u64().filter(|places| *places <= 12);
                places.ok_or_else(|| {
                    node.problem("`places` is out of range").advising("write a whole number from 0 to 12")
                })
            })?;
            params.push(Param {
                optional: node.flag("optional")?,
                subject: field.kind.entity().is_some(),
                shown_to: node
                    .get("shownTo")
                    .optional(|node| node.some_of("role", &self.roles))?
                    .unwrap_or(shown_to.clone()),
                adjustable,
                places: places.unwrap_or(2) as u32,
                from: node.get("from").some_of("parameter", &names)?,
                field,
            });
        }
        let rows: Vec<_> = params.iter().filter(|param| param.subject).map(|param| param.field.name.as_str()).collect();
        if let Some(subjects) = intent.get("subject").optional(|node| node.some_of("row parameter", &rows))? {
            params.iter_mut().for_each(|param| param.subject = subjects.contains(&param.field.name));
        }
        Ok(params)
    }

    pub(super) fn checks(&self, list: &Node, scope: &Scope, taken: &[&Name]) -> Read<Vec<Arc<Check>>> {
        let mut checks: Vec<Arc<Check>> = Vec::new();
        for node in list.items()? {
            self.only(&node, &CHECK_KEYS, &["code", "onError", "explain"])?;
            let name = check_name(&node, checks.iter().map(|check| &check.name).chain(taken.iter().copied()))?;
            let secret = node.flag("secret")?;
            let withheld = secret && self.logged && node.get("check").is_absent();
            let otherwise = node.get("otherwise").optional(|node| node.one_of("outcome", &["refer", "reject"]))?;
            let on_error = node.get("onError").optional(|node| node.one_of("outcome", &["refer", "reject"]))?;
            checks.push(Arc::new(Check {
                name,
                label: node.get("label").text()?,
                rule: if withheld { None } else { Some(node.need("check")?.rule(scope, &Type::Bool)?) },
                reason: node.get("reason").template(scope)?,
                remedy: node.get("remedy").template(scope)?,
                code: node.get("code").optional(Node::name)?,
                reasons_only: node.get("explain").optional(reasons_only)?.unwrap_or(self.domain.reasons_only),
                refers: otherwise.as_deref() == Some("refer"),
                refers_on_error: on_error.as_deref() == Some("refer"),
                waivable: node.flag("waivable")?,
                secret,
                pointer: node.pointer,
            }));
        }
        Ok(checks)
    }

    fn effect(&self, node: &Node, scope: &Scope) -> Read<Effect> {
        self.only(node, &["add", "id", "set", "replace", "with", "remove"], &["always"])?;
        if !node.get("add").is_absent() {
            return self.addition(node.only(&["add", "id", "set", "always"])?, scope);
        }
        let replaces = !node.get("replace").is_absent();
        if !replaces && node.get("remove").is_absent() {
            return Err(node.problem("this effect does nothing").advising("start it with add, replace or remove"));
        }
        let target = if replaces {
            node.only(&["replace", "with"])?.get("replace")
        } else {
            node.only(&["remove"])?.get("remove")
        };
        let named = target.rule(scope, &Type::Open)?;
        let path =
            named.expr.path().filter(|path| matches!(path.root, Root::Param(_)) && !named.source.ends_with(".id"));
        let Some(mut row) = path.cloned() else {
            return Err(target
                .problem("this is not a row or a field of one")
                .advising("start from a row parameter: deal.status"));
        };
        if !replaces {
            let no_row = || target.problem("only a row can be removed").advising("name a row parameter");
            return Ok(Effect::Remove { row, entity: named.expr.kind.entity().ok_or_else(no_row)?.clone() });
        }
        let last = row.hops.pop().and_then(|hop| Some((self.domain.field_of(&hop)?.clone(), hop.entity)));
        let (field, entity) =
            last.ok_or_else(|| target.problem("this names no field").advising("write parameter.field"))?;
        let with = if node.json.get("with").is_some() { node.get("with") } else { node.need("with")? };
        Ok(Effect::Replace { row, entity, with: with.rule(scope, &field.kind)?, field })
    }

    fn addition(&self, node: &Node, scope: &Scope) -> Read<Effect> {
        let entity = self.entity_named(&node.get("add"))?;
        let set = node.get("set").entries()?.into_iter().map(|(name, node)| {
            let unknown = || node.problem(format!("{entity} has no field `{name}`")).on_key();
            let field = self
                .domain
                .field(&entity, name)
                .ok_or_else(|| unknown().suggesting(suggest(name, self.field_names(&entity))))?;
            Ok((field.clone(), node.rule(scope, &field.kind)?))
        });
        let set = set.collect::<Read<_>>()?;
        Ok(Effect::Add { id: node.get("id").optional(|node| node.rule(scope, &Type::Text))?, entity, set })
    }
}

fn irreversible(node: &Node) -> Read<Irreversible> {
    let optional = |key| node.get(key).optional(Node::string);
    node.only(&["point", "at", "reason"])?;
    Ok(Irreversible { point: optional("point")?, at: optional("at")?, reason: node.get("reason").text()? })
}
