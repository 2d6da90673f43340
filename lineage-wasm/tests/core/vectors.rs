//! The core gives each of `tests/vectors` its stated result, as the TypeScript verifier does.

use base64::prelude::*;
use lineage_audit::{Audit, CheckError, Trust};
use lineage_proof::record::bundle::Bundle;
use lineage_proof::value::{Gap, Life, Value};
use lineage_proof::verify::{Checked, Claim, Claims, KeySource, check_run};
use lineage_rules::engine::{MemoryState, fold};
use lineage_rules::language::State;
use serde::Deserialize;
use serde_json::{Value as Json, json};

#[derive(Deserialize)]
struct Vector {
    key: String,
    domain: String,
    expect: Json,
    state: Option<Json>,
    bundles: Vec<String>,
}

impl Vector {
    fn bundles(&self) -> impl Iterator<Item = Result<Bundle, CheckError>> {
        self.bundles.iter().map(|text| Ok(Bundle::from_bytes(&BASE64_STANDARD.decode(text).unwrap())?))
    }

    fn trust(&self) -> Trust {
        Trust::given(self.key.parse::<lineage_proof::log::LogKey>().unwrap())
    }

    fn audit(&self) -> Result<Claims, CheckError> {
        let mut audit =
            Audit::new(&self.domain, self.trust().admit(&self.bundles().next().unwrap()?)?, KeySource::Given);
        let stopped = self.bundles().try_for_each(|bundle| Ok(audit.take(&bundle?)?)).err();
        Ok(audit.finish(stopped).claims)
    }

    fn fold(&self) -> MemoryState {
        let (bundles, mut state) = (self.bundles().map(Result::unwrap).collect::<Vec<_>>(), MemoryState::default());
        let (checkpoint, _) = self.trust().admit(&bundles[0]).unwrap();
        for checked in
            bundles.iter().flat_map(|bundle| &bundle.runs).flat_map(|run| check_run(run, &checkpoint).unwrap())
        {
            match checked {
                Checked::Record(record) if record.envelope.domain == self.domain => fold(&mut state, &record),
                _ => {}
            }
        }
        state
    }
}

fn vectors() -> Vec<(String, Vector)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/vectors")).unwrap();
    let paths =
        folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "json"));
    paths
        .map(|path| (path.display().to_string(), serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()))
        .collect()
}

fn spelled(value: &Value) -> Json {
    match value {
        Value::Number(number) => json!({"number": number.to_string()}),
        Value::Time(time) => json!({"seconds": time.seconds(), "nanos": time.nanos().rem_euclid(1_000_000_000)}),
        Value::Json(text) => json!({"json": text}),
        Value::List(items) => items.iter().map(spelled).collect(),
        Value::Gap(Gap::Erased) => json!({"gap": 1}),
        plain => plain.to_json(),
    }
}

#[test]
fn each_vector_has_its_stated_result() {
    let vectors = vectors();
    assert!(vectors.len() > 20);
    let differences = vectors.iter().filter_map(|(name, vector)| {
        let claims = vector.audit().unwrap_or_else(|error| error.claims());
        let mut found = json!({"verdict": claims.verdict()});
        if let Some(fault) = claims.fault() {
            found["claim"] = if fault.claim == Claim::Complete { "nothingOwed".into() } else { json!(fault.claim) };
            found["entry"] = fault.entry.into();
        }
        (found != vector.expect).then(|| format!("{name}: {found}, {:?}", claims.fault()))
    });
    assert_eq!(differences.collect::<Vec<_>>(), Vec::<String>::new());
}

#[test]
fn each_good_vector_folds_to_its_stated_state() {
    let good: Vec<_> = vectors().into_iter().filter(|(_, vector)| vector.expect["verdict"] == "verified").collect();
    assert!(!good.is_empty());
    for (name, vector) in good {
        let (state, mut rows) = (vector.fold(), json!({}));
        for row in state.rows() {
            let life = match row.life {
                Life::Ghost => "absent",
                Life::Live => "live",
                Life::Removed => "removed",
            };
            let fields: Json = row.fields.iter().map(|(name, value)| (name.as_str(), spelled(value))).collect();
            rows[row.key.entity.as_str()][row.key.id.as_str()] =
                json!({"life": life, "last": row.last, "owner": row.owner, "fields": fields});
        }
        let expected = vector.state.unwrap();
        assert_eq!(rows, expected["rows"], "{name}");
        for (effect_id, stands) in expected["stands"].as_object().unwrap() {
            assert_eq!(state.stands(&effect_id.into()), *stands, "{name}: {effect_id}");
        }
    }
}
