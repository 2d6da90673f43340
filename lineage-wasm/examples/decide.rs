//! The core's entry in `tests/bench/tables.ts`: decides the first intent of a domain file for each set of parameters
//! in the JSON list on stdin, and prints each decision's last named value and the time that all took.

#[cfg(target_arch = "wasm32")]
fn main() {}

#[cfg(not(target_arch = "wasm32"))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use lineage_proof::record::Tag;
    use lineage_rules::domain::DomainFile;
    use lineage_rules::engine::{MemoryState, Origin, Proposal, decide};
    use lineage_rules::trial::Sandbox;
    use serde_json::Value as Json;

    #[derive(serde::Serialize)]
    struct Run {
        seconds: f64,
        answers: Vec<Json>,
    }

    let path = std::env::args().nth(1).ok_or("name a domain file")?;
    let sandbox = Sandbox::new(&DomainFile::parse(&std::fs::read_to_string(path)?)?.domain)?;
    let version = sandbox.domain();
    let (intent, role) = version.intents.first().zip(version.roles.first()).ok_or("it needs an intent and a role")?;
    let inputs: Vec<Json> = serde_json::from_reader(std::io::stdin().lock())?;
    let origin = Origin { effect_id: "bench".into(), role: Some(role.name.clone()), ..Origin::default() };
    let state = MemoryState::default();

    let start = std::time::Instant::now();
    let mut answers = Vec::with_capacity(inputs.len());
    for input in &inputs {
        let params = intent.read_params(input)?;
        let proposal = Proposal { origin: origin.clone(), params, today: origin.at, waiver: None };
        let (draft, _) = decide(version, intent, &state, &proposal);
        answers.push(draft.tagged(Tag::Computed).last().ok_or("it has no value")?.value.to_json());
    }
    let seconds = start.elapsed().as_secs_f64();
    println!("{}", serde_json::to_string(&Run { seconds, answers })?);
    Ok(())
}
