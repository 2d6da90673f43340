//! Builds a `record` body, or a line of `import proposals`, from one row.

use lineage_proof::value::{Type, Value};
use lineage_rules::domain::Domain;
use lineage_rules::language::suggest;
use serde_json::{Value as Json, json};

use super::cell::CellReader;
use super::{ColumnPath, Formula};
use crate::import::is_rounded;
use crate::read_json;

/// A final `NAME` stands for any name.
const RECORD: [&str; 20] = [
    "intent",
    "status",
    "subject.entity",
    "subject.id",
    "subject.owner",
    "subject.set",
    "subject.set.NAME",
    "proposer.id",
    "proposer.role",
    "params",
    "params.NAME",
    "shownTo",
    "reasons.NAME",
    "automated",
    "model",
    "ruleVersion",
    "cost.amount",
    "cost.unit",
    "at",
    "id",
];
const PROPOSAL: [&str; 9] = ["intent", "user", "role", "params", "params.NAME", "reverse", "reason", "at", "id"];

/// One `--map FIELD=EXPR`.
#[derive(Clone, Debug)]
pub struct Assignment {
    field: String,
    formula: Formula,
}

impl std::str::FromStr for Assignment {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let (field, source) = typed.split_once('=').ok_or("write FIELD=EXPR, as in subject.id=order_id")?;
        Ok(Self { field: field.trim().into(), formula: source.parse()? })
    }
}

pub struct Mapping {
    assignments: Vec<Assignment>,
    filter: Option<Formula>,
}

/// The keys that lead to a field. Its last name may hold dots.
fn keys(field: &str) -> Vec<&str> {
    field.splitn(if field.starts_with("subject.") { 3 } else { 2 }, '.').collect()
}

/// The type that a field needs, given the intent and the entity in `body`. An undeclared one takes what it is given.
fn kind_of(field: &str, body: &Json, domain: &Domain) -> Type {
    let named = |json: &Json| json.as_str().unwrap_or_default().to_owned();
    let declared = match keys(field)[..] {
        ["at"] => return Type::Time,
        ["shownTo"] => return Type::List,
        ["cost", "amount"] => return Type::Number,
        ["params"] | ["subject", "set"] => return Type::Json,
        ["params", name] => domain.intent(&named(&body["intent"])).and_then(|intent| Some(&intent.param(name)?.field)),
        ["subject", "set", name] => domain.field(&named(&body["subject"]["entity"]), name),
        _ => return Type::Text,
    };
    declared.map_or(Type::Open, |field| field.kind.clone())
}

/// A database exports an object or an array as its text, which a field of type `json` takes as that object or array.
fn as_json(value: &Value, kind: &Type, reader: &CellReader) -> Json {
    let text = value.as_text().filter(|text| *kind == Type::Json && text.starts_with(['{', '[']));
    let parsed = text.and_then(|text| read_json::<Json>(text.as_bytes()).ok());
    parsed.filter(|_| reader.corrects()).unwrap_or_else(|| value.to_json())
}

impl Mapping {
    pub fn new(mut assignments: Vec<Assignment>, mut filter: Option<Formula>, decides: bool) -> Result<Self, String> {
        let (known, needed) = match decides {
            true => (&PROPOSAL[..], &["intent", "user", "role"][..]),
            false => (&RECORD[..], &["intent", "status", "subject.entity", "subject.id"][..]),
        };
        let known = || known.iter().copied().chain(["parent"]);
        let fields: Vec<_> = assignments.iter().map(|assignment| assignment.field.clone()).collect();
        for (position, Assignment { field, formula }) in assignments.iter_mut().enumerate() {
            let fits = |known: &str| match known.strip_suffix("NAME") {
                Some(prefix) => field.len() > prefix.len() && field.starts_with(prefix),
                None => field == known,
            };
            if !known().any(fits) {
                return Err(format!(
                    "--map: there is no field `{field}` ({})",
                    suggest(field, known()).unwrap_or_default()
                ));
            }
            let overlaps = |other: &&String| keys(other).iter().zip(keys(field)).all(|(a, b)| *a == b);
            if let Some(other) = fields[..position].iter().find(overlaps) {
                return Err(format!("--map: `{other}` and `{field}` set the same thing"));
            }
            let kind = kind_of(field, &Json::Null, &Domain::default());
            formula.prepare(&kind).map_err(|message| format!("--map {field}: {message}"))?;
        }
        if let Some(missing) = needed.iter().find(|field| !fields.iter().any(|given| given == *field)) {
            return Err(format!("add --map {missing}=COLUMN, or --map \"{missing}='some text'\""));
        }
        if let Some(filter) = &mut filter {
            filter.prepare(&Type::Bool).map_err(|message| format!("--where: {message}"))?;
        }
        // These two give the others their types.
        assignments.sort_by_key(|assignment| !matches!(assignment.field.as_str(), "intent" | "subject.entity"));
        Ok(Self { assignments, filter })
    }

    pub fn columns(&self) -> Vec<ColumnPath> {
        let formulas = self.assignments.iter().map(|assignment| &assignment.formula).chain(&self.filter);
        formulas.flat_map(|formula| formula.columns.clone()).collect()
    }

    /// `None` if `--where` leaves the row out.
    pub fn body(&mut self, row: &Json, domain: &Domain, reader: &CellReader) -> Result<Option<Json>, String> {
        if let Some(filter) = &mut self.filter
            && filter.typed(row, &Type::Bool, reader).map_err(|message| format!("--where: {message}"))?
                != Value::Bool(true)
        {
            return Ok(None);
        }
        let mut body = json!({});
        for Assignment { field, formula } in &mut self.assignments {
            let kind = kind_of(field, &body, domain);
            let value = formula.typed(row, &kind, reader).map(|value| as_json(&value, &kind, reader));
            let value = value.map_err(|message| format!("--map {field}: {message}"))?;
            // The members of a whole object meet their declared types only in the ledger.
            for (name, member) in value.as_object().into_iter().flatten().filter(|(_, member)| is_rounded(member)) {
                if kind_of(&format!("{field}.{name}"), &body, domain) == Type::Number {
                    reader.note(&formula.columns, "rounded", || format!("{member} is rounded to 28 places"));
                }
            }
            match (&keys(field)[..], value) {
                // An empty cell clears a field of the row, and leaves out anything else.
                (["subject", "set", name], value) => body["subject"]["set"][name] = value,
                (["at"], Json::Null) => return Err("--map at: the time is empty".into()),
                (_, Json::Null) => {}
                (["reasons", name], text) => {
                    let earlier = body["reasons"].as_array().into_iter().flatten().cloned();
                    body["reasons"] = earlier.chain([json!({"name": name, "text": text})]).collect();
                }
                (keys, value) => *keys.iter().fold(&mut body, |json, key| &mut json[key]) = value,
            }
        }
        Ok(Some(body))
    }
}
