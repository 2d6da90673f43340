//! Translates a Fold effect log into a domain and recorded decisions.

mod changes;
mod load;
mod names;
mod ontology;
mod order;
mod roles;
mod source;

use std::path::{Path, PathBuf};

use lineage_proof::record::Status;
use lineage_proof::value::{Map, Time};
use lineage_rules::engine::{Origin, RecordedRow, Recording};
use lineage_rules::grounds::GivenReason;
use serde_json::{Value as Json, json};

use self::changes::Folder;
use self::ontology::Ontology;
use self::source::{Effect, Shape, id_of};
use super::text;

/// Whose fold to follow where upstream's two disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Dialect {
    /// Fold's server
    Host,
    /// Fold's SDK
    Core,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The ontology as JSON, which gives the entities and the roles
    #[arg(long, value_name = "FILE")]
    ontology: PathBuf,
    /// The intents as JSON, which give the titles
    #[arg(long, value_name = "FILE")]
    intents: Option<PathBuf>,
    /// An array of Fold's `effect:rejected` messages, which give the reasons
    #[arg(long, value_name = "FILE")]
    rejections: Option<PathBuf>,
    /// Whose fold to follow, for a log from an `effects` table
    #[arg(long, default_value = "host")]
    dialect: Dialect,
    /// Do not fold effects whose `ttl` had run out by this time
    #[arg(long, value_name = "TIME")]
    as_of: Option<Time>,
}

pub struct Translation {
    definition: Json,
    /// In the order of upstream's fold.
    recordings: Vec<Recording>,
    notes: Vec<String>,
}

fn read_json(path: Option<&Path>) -> Result<Json, String> {
    let Some(path) = path else { return Ok(Json::Null) };
    let parse = |source: String| serde_json::from_str(&source).map_err(|error| text::json_problem(&error));
    text::read(path).and_then(parse).map_err(|message| format!("{}: {message}", path.display()))
}

impl Options {
    pub fn translate(&self, log: &Path, domain: &str) -> Result<Translation, String> {
        let ontology =
            Ontology { json: read_json(Some(&self.ontology))?, intents: read_json(self.intents.as_deref())? };
        if !ontology.json["entities"].is_object() {
            return Err(format!("{}: there are no `entities`; is this a Fold ontology?", self.ontology.display()));
        }
        let in_log = |message: String| format!("{}: {message}", log.display());
        let (shape, mut effects) = source::read(log).map_err(in_log)?;
        let rejections = read_json(self.rejections.as_deref())?;
        let messages = rejections.as_array().into_iter().flatten();
        let reasons: Map<_, _> = messages.filter_map(|item| id_of(&item["id"]).zip(id_of(&item["reason"]))).collect();
        for effect in &mut effects {
            if effect.status == "rejected" && effect.reason.is_none() {
                effect.reason = reasons.get(&effect.id).cloned();
            } else if effect.is_confirmed() && self.has_expired(effect) {
                effect.status = "expired".into();
            }
        }
        let mut folder = Folder::new(shape, self.dialect, ontology.entities().map(|(name, _)| name).collect());
        let mut recordings = Vec::with_capacity(effects.len());
        for effect in order::causal(effects) {
            let subjects = folder.subjects(&effect).map_err(|cause| in_log(format!("{:?}: {cause}", effect.id)))?;
            recordings.push(recording(effect, subjects));
        }
        let (definition, mut notes) = ontology.definition(domain, shape, &recordings);
        if let (Shape::Effects, Some(first)) = (shape, folder.lost.first()) {
            let (count, dialect) = (folder.lost.len(), format!("{:?}", self.dialect).to_lowercase());
            notes.push(format!(
                "the {dialect} fold loses {count} confirmed change(s) to a misspelled collection, and so does this \
                 import; the first is {first:?} (see --dialect)"
            ));
        }
        Ok(Translation { definition, recordings, notes })
    }

    fn has_expired(&self, effect: &Effect) -> bool {
        let limit = self.as_of.zip(effect.raw["ttl"].as_i64());
        limit.is_some_and(|(now, ttl)| now.nanos() - effect.at.nanos() > i128::from(ttl) * 1_000_000)
    }
}

fn recording(effect: Effect, subjects: Vec<RecordedRow>) -> Recording {
    let mut source = serde_json::Map::from_iter([("importedFrom".into(), "fold".into())]);
    let status = match effect.status.as_str() {
        "confirmed" => Status::Confirmed,
        "rejected" => Status::Rejected,
        other => {
            source.insert("sourceStatus".into(), other.into());
            Status::Noted
        }
    };
    // The database and the HTTP route give the same effect with keys in another order, or left out.
    let mut raw = effect.raw;
    if let Some(keys) = raw.as_object_mut() {
        keys.retain(|_, value| !value.is_null());
        keys.sort_keys();
    }
    let Effect { id, user, at, parent, .. } = effect;
    Recording {
        origin: Origin { effect_id: id, user, at, parent, ..Origin::default() },
        intent: effect.intent,
        status,
        subjects,
        params: json!({"effect": raw}),
        shown_to: Vec::new(),
        reasons: effect.reason.iter().map(|text| GivenReason::plain(None, text)).collect(),
        score: None,
        source,
        cost: None,
    }
}
