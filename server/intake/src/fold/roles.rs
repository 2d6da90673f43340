//! Translates Fold's role filter. What cannot be translated is hidden, with a note.

use lineage_proof::value::{Name, Set};
use serde_json::{Map, Value as Json, json};

use super::names::{declarable, entity_of};
use super::ontology::{Ontology, entries, owners, strings};
use super::source::Shape;

/// Entity and field.
pub type EntityField = (Name, Name);

pub struct Roles<'a> {
    pub ontology: &'a Ontology,
    pub shape: Shape,
    /// The fields in which the log holds something other than text. Rules compare text.
    pub untextual: &'a Set<EntityField>,
    /// The fields that the translated rules read.
    pub compared: Set<EntityField>,
    pub notes: Vec<String>,
}

impl Roles<'_> {
    pub fn translate(&mut self) -> Map<String, Json> {
        let (ontology, mut roles) = (self.ontology, Map::new());
        for (name, role) in entries(&ontology.json["roles"]) {
            let mut sees = Map::new();
            for (entity, listed) in entries(&role["visibleFields"]) {
                match self.sees(role, entity, listed) {
                    Ok(Some(rule)) => _ = sees.insert(declarable(entity).into(), rule),
                    Ok(None) => {}
                    Err(cause) => self.notes.push(format!("the role {name:?} sees no {entity:?} rows: {cause}")),
                }
            }
            if role.get("statusMapping").is_some() {
                let renamed = "its `statusMapping` renames values, and a verified value cannot be renamed";
                self.notes.push(format!("the role {name:?} sees no `status` field: {renamed}"));
            }
            let everything = json!({"rows": "all", "fields": "all"});
            let sees_all = ontology.entities().all(|(entity, _)| sees.get(&*declarable(entity)) == Some(&everything));
            let oversees = role["base"] == "admin" || role["base"] == "observer";
            let translated =
                if sees_all && oversees && !sees.is_empty() { json!({"audits": true}) } else { json!({"sees": sees}) };
            roles.insert(declarable(name).into(), translated);
        }
        if !roles.values().any(|role| role["audits"] == true) {
            let name = if roles.contains_key("auditor") { "lineage_auditor" } else { "auditor" };
            self.notes.push(format!("no role of the ontology sees everything, so `{name}` was added"));
            roles.insert(name.into(), json!({"audits": true}));
        }
        roles
    }

    fn sees(&mut self, role: &Json, name: &str, listed: &Json) -> Result<Option<Json>, String> {
        let entity = self.ontology.json["entities"].get(name).ok_or("the ontology has no such entity")?;
        let renames = role.get("statusMapping").is_some();
        let list = |names: Vec<&str>| -> Json {
            let shown = names.into_iter().filter(|field| *field != "id" && !(renames && *field == "status"));
            shown.map(|field| declarable(field).to_string()).collect()
        };
        let fields = match listed.as_str() {
            None if listed.is_array() => list(strings(listed)),
            Some("*" | "all" | "own") if renames => list(self.ontology.fields(name).into_keys().collect()),
            Some("*" | "all" | "own") => "all".into(),
            _ => return Err(format!("`visibleFields` says {listed}, which has no defined meaning")),
        };
        let (owners, is_spec) = (owners(entity), self.shape == Shape::Spec);
        let inherits =
            entity.get("permissionInheritance").is_some() && role["base"] != "owner" && role["base"] != "admin";
        let rows = match &role["scope"][name] {
            _ if is_spec && role["base"] == "admin" => "all".into(),
            bridge if !is_spec && bridge.get("via").is_some() => self.bridge(name, entity, bridge)?,
            _ if entity["kind"] == "reference" => "all".into(),
            _ if !is_spec && inherits => return Err("`permissionInheritance` walks a chain of rows".into()),
            _ if is_spec => match entity["ownerField"].as_str() {
                Some(owner) => self.owned(name, &[owner])?,
                None => return Ok(None),
            },
            _ if owners.is_empty() && listed == "own" => return Err("they are \"own\", but have no owner".into()),
            _ if owners.is_empty() => "all".into(),
            _ => self.owned(name, &owners)?,
        };
        Ok(Some(json!({"rows": rows, "fields": fields})))
    }

    /// A field as a rule names it.
    fn compare(&mut self, entity: &str, field: &str) -> Result<String, String> {
        if field == "id" {
            return Ok("id".into());
        }
        let column = (declarable(entity), declarable(field));
        if self.untextual.contains(&column) {
            return Err(format!("the rule compares {entity:?}.{field:?}, which holds values that are not text"));
        }
        let name = quoted(&column.1);
        self.compared.insert(column);
        Ok(name)
    }

    fn owned(&mut self, entity: &str, owners: &[&str]) -> Result<String, String> {
        let tests = owners.iter().map(|owner| self.compare(entity, owner).map(|field| format!("row.{field} = me.id")));
        let tests = tests.collect::<Result<Vec<_>, _>>()?;
        let is_declared = !owners.contains(&"id") && self.ontology.owners(entity, self.shape) == owners;
        Ok(if is_declared { "own".into() } else { tests.join(" or ") })
    }

    fn bridge(&mut self, name: &str, entity: &Json, bridge: &Json) -> Result<String, String> {
        let key = |key: &str| bridge[key].as_str().ok_or(format!("its `scope` has no `{key}`"));
        let entities: Vec<_> = self.ontology.entities().map(|(name, _)| name).collect();
        let via = entity_of(entities.into_iter(), key("via")?).ok_or("its `scope` goes through no known entity")?;
        let local = key("localField").or_else(|missing| entity["ownerField"].as_str().ok_or(missing))?;
        let (viewer, join) = (self.compare(via, key("viewerField")?)?, self.compare(via, key("joinField")?)?);
        let local = self.compare(name, local)?;
        let mut test = format!("b.{viewer} = me.id and b.{join} = row.{local} and b.{join} != null");
        if let Some(allowed) = bridge.get("statusAllowed") {
            let status = self.compare(via, key("statusField")?)?;
            let allowed: Vec<_> =
                strings(allowed).iter().map(|word| format!("'{}'", word.replace('\'', "''"))).collect();
            test += &format!(" and b.{status} != null and b.{status} in ({})", allowed.join(", "));
        }
        Ok(format!("exists(b for b in {} where {test})", quoted(&declarable(via))))
    }
}

fn quoted(name: &str) -> String {
    if name.contains('-') { format!("`{name}`") } else { name.into() }
}
