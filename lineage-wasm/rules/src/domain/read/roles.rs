//! Reads roles, and the grants that they need.

use lineage_proof::value::{Name, Type};

use super::Context;
use super::node::{Node, Read};
use crate::domain::{Grant, Role, Rows, Sees};
use crate::language::{Edition, Schema, Scope, index, suggest};

const KEYS: [&str; 13] = [
    "can",
    "sees",
    "audits",
    "seesProposers",
    "reverses",
    "records",
    "reviews",
    "overturns",
    "erases",
    "addsRules",
    "dryRuns",
    "actsFor",
    "preapproval",
];

impl Context<'_> {
    pub(super) fn roles(&self) -> Read<Vec<Role>> {
        let roles = self.root.get("roles").named()?.into_iter().map(|(name, node)| {
            let sees = node.only(&KEYS)?.get("sees").entries()?;
            node.get("preapproval").optional(|node| node.only(&["for", "grant", "checks"])?.need("for"))?;
            Ok(Role {
                name,
                can: node.get("can").some_of("intent", &self.intents)?,
                sees: sees.iter().map(|(entity, node)| self.sees(entity, node)).collect::<Read<_>>()?,
                audits: node.flag("audits")?,
                sees_proposers: node.flag("seesProposers")?,
                reverses: node.flag("reverses")?,
                records: node.flag("records")?,
                reviews: node.flag("reviews")?,
                overturns: self.overturns(&node)?,
                erases: node.flag("erases")?,
                adds_rules: self.later_flag(&node, "addsRules")?,
                dry_runs: node.flag("dryRuns")?,
                acts_for: node.get("actsFor").some_of("role", &self.roles)?,
            })
        });
        roles.collect()
    }

    /// A reader of release 0.1.0 could not check a domain that had this key, so it takes the edition that says so.
    fn later_flag(&self, role: &Node, key: &str) -> Read<bool> {
        if self.domain.edition == Edition::One && role.json.get(key).is_some() {
            let problem = role.get(key).problem(format!("edition 1 has no `{key}`"));
            return Err(problem.on_key().advising(super::ADD_EDITION));
        }
        role.flag(key)
    }

    fn overturns(&self, role: &Node) -> Read<bool> {
        let overturns = self.later_flag(role, "overturns")?;
        if overturns && !role.flag("reviews")? {
            let problem = role.get("overturns").problem("only a role that reviews can overturn");
            return Err(problem.on_key().advising("add `reviews: true`"));
        }
        Ok(overturns)
    }

    fn sees(&self, entity: &str, node: &Node) -> Read<Sees> {
        let declared = self.domain.entity(entity);
        if declared.is_none() && !(entity == "*" && self.domain.open) {
            let nearest = suggest(entity, self.domain.entity_names());
            let suggestion = if entity == "*" { Some("`*` needs `open: true`".into()) } else { nearest };
            return Err(node.problem(format!("there is no entity `{entity}`")).on_key().suggesting(suggestion));
        }
        let (rows, fields) = (node.only(&["rows", "fields"])?.need("rows")?, node.need("fields")?);
        let rows = match (rows.json.as_str(), declared) {
            (Some("all"), _) => Rows::All,
            (Some("own"), Some(entity)) if entity.owners.is_empty() => {
                return Err(rows
                    .problem(format!("{} has no owner", entity.name))
                    .advising("add `owner: [field]` to the entity"));
            }
            (Some("own"), _) => Rows::Own,
            _ => Rows::Where(rows.rule(&Scope { timed: false, ..self.scope.binding("row", entity) }, &Type::Bool)?),
        };
        let fields = match declared {
            _ if fields.json == "all" => None,
            Some(_) => Some(fields.some_of("field", &[self.field_names(entity), vec!["id"]].concat())?),
            None => Some(fields.items()?.iter().map(Node::name).collect::<Read<_>>()?),
        };
        Ok(Sees { entity: entity.into(), rows, fields })
    }

    /// The grant that each role needs for an intent, checked against that intent's parameters.
    pub(super) fn grants(&self, intent: &Name, scope: &Scope, taken: &[&Name]) -> Read<Vec<(Name, Grant)>> {
        let mut grants = Vec::new();
        for (role, node) in self.root.get("roles").named()? {
            let node = node.get("preapproval");
            if !node.get("for").some_of("intent", &self.intents)?.contains(intent) {
                continue;
            }
            let grant = node.need("grant")?;
            let entity = self.entity_named(&grant.only(&["entity", "where"])?.need("entity")?)?;
            let scope = scope.binding("grant", &entity);
            let filter = grant.need("where")?.rule(&scope, &Type::Bool)?;
            let lookup = index::Plan::of(&entity, &filter.expr, 0);
            grants.push((
                role,
                Grant { entity, filter, lookup, checks: self.checks(&node.get("checks"), &scope, taken)? },
            ));
        }
        Ok(grants)
    }
}
