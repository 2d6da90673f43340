//! Runs upstream's fold to learn what each effect did, and says that as subjects of a record.

use lineage_proof::value::{Map, Name, RowKey};
use lineage_rules::engine::RecordedRow;
use serde_json::Value as Json;

use super::Dialect;
use super::names::{declarable, entity_of, lower_first, plural};
use super::source::{Effect, Shape, id_of};

type JsonFields = serde_json::Map<String, Json>;

enum RowChange {
    /// Replaces the whole row.
    Put(JsonFields),
    Merge {
        fields: JsonFields,
        creates: bool,
    },
    Remove,
    /// Names the row, and changes nothing.
    Mention,
}

struct KnownRow {
    collection: Name,
    live: bool,
    fields: Vec<String>,
}

pub struct Folder<'a> {
    shape: Shape,
    dialect: Dialect,
    entities: Vec<&'a String>,
    rows: Map<RowKey, KnownRow>,
    /// The confirmed effects that named a row and that upstream's fold loses.
    pub lost: Vec<Name>,
}

fn fields_of(object: &Json) -> JsonFields {
    let fields = object.as_object().into_iter().flatten().filter(|(name, _)| *name != "id");
    fields.map(|(name, value)| (declarable(name).into(), value.clone())).collect()
}

impl<'a> Folder<'a> {
    pub fn new(shape: Shape, dialect: Dialect, entities: Vec<&'a String>) -> Self {
        Self { shape, dialect, entities, rows: Map::default(), lost: Vec::new() }
    }

    /// One subject for each row named, with the effect's net change to it.
    pub fn subjects(&mut self, effect: &Effect) -> Result<Vec<RecordedRow>, String> {
        let (mut subjects, mut parts) = (Vec::<RecordedRow>::new(), vec![&effect.raw]);
        while let Some(part) = parts.pop() {
            if part["target"].as_str().is_some_and(|target| target.starts_with("drafts")) {
                continue;
            }
            if self.shape == Shape::Effects && part["alpha"] == "batch" && part["scope"] != "presentation" {
                parts.extend(part["value"].as_array().into_iter().flatten().rev());
                continue;
            }
            let step = if self.shape == Shape::Effects { self.targeted(effect, part) } else { self.keyed(part)? };
            let Some((collection, id, action)) = step else { continue };
            let action =
                if effect.is_confirmed() && part["scope"] != "presentation" { action } else { RowChange::Mention };
            let row = self.row_for(&collection, &id, &action);
            let position = subjects.iter().position(|subject| subject.row == row).unwrap_or_else(|| {
                subjects.push(RecordedRow { row, owner: None, set: JsonFields::new(), creates: false, removes: false });
                subjects.len() - 1
            });
            self.apply(effect, &mut subjects[position], collection, action)?;
        }
        Ok(subjects)
    }

    /// An effect with an `alpha` and a `target`.
    fn targeted(&self, effect: &Effect, part: &Json) -> Option<(Name, Name, RowChange)> {
        let (target, context, is_host) = (part["target"].as_str()?, &part["context"], self.dialect == Dialect::Host);
        let (base, last) = (target.split('.').next()?, target.rsplit('.').next()?);
        let entity = self.entities.iter().find(|entity| match self.dialect {
            Dialect::Host => entity.to_lowercase() == base.to_lowercase(),
            Dialect::Core => entity.to_lowercase() == base,
        });
        let collection =
            entity.map_or(base.into(), |entity| plural(&if is_host { lower_first(entity) } else { base.into() }));
        let action = match part["alpha"].as_str()? {
            "add" => RowChange::Put(fields_of(context)),
            "create" if is_host => RowChange::Put(fields_of(context)),
            "replace" if is_host && !target.contains('.') => {
                RowChange::Merge { fields: fields_of(context), creates: false }
            }
            "replace" => {
                let value = if is_host && part["value"].is_null() { &context[last] } else { &part["value"] };
                RowChange::Merge {
                    fields: JsonFields::from_iter([(declarable(last).into(), value.clone())]),
                    creates: !is_host,
                }
            }
            "remove" => RowChange::Remove,
            _ => RowChange::Mention,
        };
        let fallback = || matches!(action, RowChange::Put(_)).then(|| id_of(&part["id"]).unwrap_or(effect.id.clone()));
        Some((collection.into(), id_of(&context["id"]).or_else(fallback)?, action))
    }

    /// An effect with an `entity` and its `fields`.
    fn keyed(&self, part: &Json) -> Result<Option<(Name, Name, RowChange)>, String> {
        let is_spec = self.shape == Shape::Spec;
        let fields = fields_of(&part["fields"]);
        let action = match part[if is_spec { "kind" } else { "alpha" }].as_str().unwrap_or_default() {
            "create" => RowChange::Put(fields),
            "replace" => RowChange::Merge { fields, creates: !is_spec },
            "transition" if is_spec => RowChange::Merge { fields, creates: false },
            "remove" => RowChange::Remove,
            _ => RowChange::Mention,
        };
        match id_of(&part["entity"]).zip(id_of(&part["fields"]["id"])) {
            None if is_spec && !matches!(action, RowChange::Mention) => Err("`fields.id` is missing".into()),
            named => Ok(named.map(|(entity, id)| (entity, id, action))),
        }
    }

    /// Upstream may hold one entity's id in two collections. The second row is then an entity of its own here.
    fn row_for(&self, collection: &Name, id: &Name, action: &RowChange) -> RowKey {
        let known = self.entities.iter().copied();
        let entity = match self.shape {
            Shape::Effects => entity_of(known, collection),
            _ => known.into_iter().find(|entity| *entity == collection),
        };
        let key = RowKey::new(entity.map_or(collection.clone(), |entity| declarable(entity)), id);
        let apart = RowKey::new(format!("{collection} (second collection)"), id);
        let creates = matches!(action, RowChange::Put(_) | RowChange::Merge { creates: true, .. });
        let is_taken = self.rows.get(&key).is_some_and(|held| held.collection != *collection);
        if is_taken && (creates || self.rows.contains_key(&apart)) { apart } else { key }
    }

    fn apply(
        &mut self,
        effect: &Effect,
        subject: &mut RecordedRow,
        collection: Name,
        action: RowChange,
    ) -> Result<(), String> {
        let held = self.rows.get(&subject.row).filter(|held| held.live);
        let live = held.is_some_and(|held| held.collection == collection);
        let (fields, whole) = match action {
            RowChange::Put(_) if live && self.shape == Shape::Spec => {
                return Err(format!("{} exists already", subject.row));
            }
            RowChange::Merge { .. } if !live && self.shape == Shape::Spec => {
                return Err(format!("{} does not exist", subject.row));
            }
            RowChange::Put(fields) => (fields, true),
            RowChange::Merge { fields, creates } if live || creates => (fields, !live),
            RowChange::Remove if live => {
                subject.removes = true;
                self.rows.entry(subject.row.clone()).and_modify(|held| held.live = false);
                return Ok(());
            }
            RowChange::Mention => return Ok(()),
            RowChange::Merge { .. } | RowChange::Remove => {
                self.lost.extend(held.map(|_| effect.id.clone()));
                return Ok(());
            }
        };
        let held = self.rows.entry(subject.row.clone()).or_insert(KnownRow { collection, live, fields: Vec::new() });
        if whole {
            // A record only sets fields, so those of a row that it overwrites are set to null.
            let stale = std::mem::take(&mut held.fields).into_iter().filter(|_| live || subject.removes);
            subject.set.extend(stale.map(|name| (name, Json::Null)).collect::<Vec<_>>());
            (held.live, subject.creates, subject.removes) = (true, true, false);
        }
        let new: Vec<_> = fields.keys().filter(|name| !held.fields.contains(name)).cloned().collect();
        held.fields.extend(new);
        subject.set.extend(fields);
        Ok(())
    }
}
