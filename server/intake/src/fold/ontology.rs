//! Makes a domain definition from a Fold ontology, its intents, and the fields that the log uses.

use std::collections::BTreeMap;

use lineage_proof::value::{Name, Set};
use lineage_rules::engine::Recording;
use serde_json::{Map, Value as Json, json};

use super::names::declarable;
use super::roles::{EntityField, Roles};
use super::source::Shape;

/// Marks a domain that a later import may give a new version.
pub const TITLE: &str = "Imported from Fold";

pub struct Ontology {
    pub json: Json,
    pub intents: Json,
}

pub fn entries(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

pub fn strings(list: &Json) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Json::as_str).collect()
}

pub fn owners(entity: &Json) -> Vec<&str> {
    let listed = strings(&entity["owners"]);
    if listed.is_empty() { entity["ownerField"].as_str().into_iter().collect() } else { listed }
}

impl Ontology {
    pub fn entities(&self) -> impl Iterator<Item = (&String, &Json)> {
        entries(&self.json["entities"])
    }

    /// Specification 0.1 knows only `ownerField`.
    pub fn owners(&self, entity: &str, shape: Shape) -> Vec<&str> {
        let entity = &self.json["entities"][entity];
        if shape == Shape::Spec { entity["ownerField"].as_str().into_iter().collect() } else { owners(entity) }
    }

    /// The fields that an entity declares or that a role lists, each with its label.
    pub fn fields(&self, entity: &str) -> BTreeMap<&str, Option<&str>> {
        let declared = &self.json["entities"][entity]["fields"];
        let listed = entries(&self.json["roles"]).flat_map(|(_, role)| strings(&role["visibleFields"][entity]));
        let bare = listed.chain(strings(declared)).map(|name| (name, None));
        let labelled = entries(declared).map(|(name, field)| (name.as_str(), field["label"].as_str()));
        bare.chain(labelled).filter(|(name, _)| *name != "id").collect()
    }

    /// The definition, and notes on what it could not say.
    pub fn definition(&self, domain: &str, shape: Shape, recordings: &[Recording]) -> (Json, Vec<String>) {
        let (mut written, mut untextual) = (BTreeMap::<&Name, Map<String, Json>>::new(), Set::<EntityField>::default());
        for subject in recordings.iter().flat_map(|recording| &recording.subjects) {
            for (field, value) in &subject.set {
                written.entry(&subject.row.entity).or_default().insert(field.clone(), Json::Null);
                if !value.is_string() && !value.is_null() {
                    untextual.insert((subject.row.entity.clone(), field.into()));
                }
            }
        }
        let mut filter =
            Roles { ontology: self, shape, untextual: &untextual, compared: Set::default(), notes: vec![] };
        let (roles, mut entities) = (filter.translate(), Map::new());
        for (original, _) in self.entities() {
            let name = declarable(original);
            let column = |field: &str| (name.clone(), Name::new(field));
            let owners = self.owners(original, shape).into_iter().filter(|owner| *owner != "id").map(declarable);
            let owners: Vec<_> = owners.filter(|owner| !untextual.contains(&column(owner))).collect();
            let compared = filter.compared.iter().filter(|(entity, _)| *entity == name).map(|(_, field)| field);
            let mut texts: Vec<_> = compared.chain(&owners).collect();
            texts.sort();
            // Values stay as the source wrote them. Only what says who sees a row is text, and outlives an erasure.
            let mut fields = written.remove(&name).unwrap_or_default();
            let labels: BTreeMap<_, _> =
                self.fields(original).into_iter().map(|(field, label)| (declarable(field), label)).collect();
            fields.extend(labels.keys().chain(texts.iter().copied()).map(|field| (field.to_string(), Json::Null)));
            for (field, declaration) in &mut fields {
                let is_text = texts.iter().any(|text| *text == field);
                *declaration =
                    if is_text { json!({"type": "text"}) } else { json!({"type": "json", "personal": true}) };
                if let Some(Some(label)) = labels.get(field.as_str()) {
                    declaration["label"] = (*label).into();
                }
            }
            entities.insert(name.into(), json!({"owner": owners, "fields": fields}));
        }
        let definition = json!({"domain": domain, "title": TITLE, "open": true,
 "entities": entities, "roles": roles, "intents": self.intents()});
        (definition, filter.notes)
    }

    /// Titles and marks only. The log does not say which conditions ran, so none is declared.
    fn intents(&self) -> Map<String, Json> {
        let intents = entries(&self.intents).filter(|(id, _)| declarable(id) == *id).map(|(id, intent)| {
            let mut declared = json!({"params": {"effect": {"type": "json", "personal": true}}});
            if let Some(title) = intent["name"].as_str() {
                declared["title"] = title.into();
            }
            if intent["irreversibility"] == "high" {
                declared["irreversible"] = json!({"point": "high"});
            }
            (id.clone(), declared)
        });
        intents.collect()
    }
}
