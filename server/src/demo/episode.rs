//! The demo's opening: an invented agent episode in World's shapes, and the incident that followed.

use lineage_audit::commit::{Commit, StoredObject};
use lineage_proof::log::{Digest, Entry, Header, World, go_json};
use serde_json::{Value as Json, json};

const WRITER: &str = "coordinator:mcp";
const BROKER: &str = "host/broker";
const EPISODE: &str = "bump-markdown";
/// 2026-04-13T09:12:00Z.
const START: i64 = 1_776_071_520;

/// What a tool's plan came to.
enum Course {
    Pure(Json),
    Refused(&'static str),
    /// The effect, its scope, its cost, and the handler's result or the broker's denial.
    Effect(&'static str, &'static str, i64, Result<Json, &'static str>),
}

struct Episode {
    commits: Vec<Commit>,
    /// The objects of the commit being made.
    objects: Vec<StoredObject>,
    budget: i64,
}

fn sorted(mut json: Json) -> String {
    json.sort_all_objects();
    go_json(&json)
}

impl Episode {
    fn put(&mut self, name: &str, provenance: &str, payload: impl Into<Vec<u8>>) -> Digest {
        let stored = StoredObject::new(&format!("world/{name}"), provenance, payload.into());
        let hash = stored.object.hash;
        self.objects.push(stored);
        hash
    }

    fn interpreter() -> Digest {
        Digest::of("the demo's interpreter")
    }

    fn commit(&mut self, writer: &str, source: Digest, record: Digest, state: Digest) {
        let (index, head) = (self.commits.len(), self.commits.last().map(|commit| &commit.world));
        let header = Header {
            entry_index: index as u64,
            semantics_epoch: 1,
            transition_fn: source,
            interpreter: Self::interpreter(),
            prev_entry_hash: head.map_or(Digest::of("genesis"), |head| head.log_head),
            written_by: writer.into(),
        };
        let entry = Entry { entry_hash: header.flat_hash(record), header, transition_ref: record };
        self.commits.push(Commit {
            invocation_id: (writer != WRITER).then(|| format!("rest:demo-{index}")),
            observed_head: head.map(|head| head.reference),
            objects: std::mem::take(&mut self.objects),
            world: World::derived(index as i64, state, entry.entry_hash),
            entry,
        });
    }

    /// The broker's part of a call. Gives the effect's record.
    fn broker(&mut self, planned: &Json, cost: i64, outcome: &Result<Json, &str>) -> Digest {
        let [effect, scope] = ["effect", "scope"].map(|field| planned[field].as_str().unwrap_or_default());
        let (time, payload) = (START + 20 * self.commits.len() as i64, sorted(planned["payload"].clone()));
        let request = format!("{}:{effect}{}:{scope}{cost}:{time}:{payload}", effect.len(), scope.len());
        let (before, mut result) = (self.budget, String::new());
        if let Ok(returned) = outcome {
            self.budget -= cost;
            self.put("effect-request/v1", BROKER, request.clone());
            result = self.put("effect-result/v1", BROKER, sorted(returned.clone())).to_string();
        }
        let record = json!({
            "effect": effect, "scope": scope, "cost": cost, "budgetBefore": before, "budgetAfter": self.budget,
            "allowed": outcome.is_ok(), "failed": false, "denial": outcome.as_ref().err().unwrap_or(&""),
            "requestRef": Digest::of(request), "resultRef": result,
        });
        self.put("effect-record/v1", BROKER, go_json(&record))
    }

    /// Commits one tool call. Gives its effects' records.
    fn call(&mut self, skill: &str, code: &str, arguments: Json, course: Course) -> Vec<Digest> {
        let source = self.put("transition-source/v1", WRITER, format!("module tools/{skill}\n\n{code}\n"));
        let input = self.put("invocation-input/v1", WRITER, sorted(arguments.clone()));
        let plan = |episode: &mut Self, effects: Json, result: &Json| {
            let plan = json!({"effects": effects, "finish": true, "plan": "world/effect-plan/v1", "result": result});
            Some(episode.put("effect-plan/v1", WRITER, sorted(plan)))
        };
        let (mut output, plan, effects) = match course {
            Course::Pure(output) => (output, None, Vec::new()),
            Course::Refused(reason) => {
                let mut output = json!({"ok": false, "refused": reason});
                let plan = plan(self, json!([]), &output);
                output["world"]["effects"] = json!([]);
                (output, plan, Vec::new())
            }
            Course::Effect(effect, scope, cost, outcome) => {
                let planned = json!({"cost": cost, "effect": effect, "id": "e1", "payload": arguments, "scope": scope});
                let (plan, record) = (plan(self, json!([planned]), &Json::Null), self.broker(&planned, cost, &outcome));
                let status = if outcome.is_ok() { "ok" } else { "denied" };
                let mut output = outcome.unwrap_or_default();
                output["world"]["effects"] = json!([{"id": "e1", "record": record, "status": status}]);
                (output, plan, vec![record])
            }
        };
        plan.iter().for_each(|plan| output["world"]["plan"] = json!(plan));
        let output = self.put("invocation-output/v1", WRITER, sorted(output));
        let mut record = json!({
            "invocationId": format!("mcp:{EPISODE}:{}", self.commits.len()), "episodeId": EPISODE, "skillId": skill,
            "transitionFn": source, "interpreter": Self::interpreter(), "semanticsEpoch": 1,
            "input": input, "output": output,
        });
        if plan.is_some() {
            (record["plan"], record["effects"]) = (json!(plan), json!(effects));
        }
        let name = if plan.is_some() { "invocation-record/v2" } else { "invocation-record/v1" };
        let record = self.put(name, WRITER, go_json(&record));
        self.commit(WRITER, source, record, output);
        effects
    }

    /// Commits a named fact that a person wrote.
    fn note(&mut self, name: &str, fact: &Json) {
        let record = self.put(name, "demo", go_json(fact));
        self.commit("demo", record, record, record);
    }
}

/// The first seven entries of the demo's log.
pub fn commits() -> Vec<Commit> {
    let mut episode = Episode { commits: Vec::new(), objects: Vec::new(), budget: 52 };
    let task = "Upgrade the markdown package to 2.5.0";
    episode.note("mission/task/bump-markdown", &json!({"episodeId": EPISODE, "task": task, "budget": episode.budget}));

    let compare = "export func run(a, b) = { newer: later(a, b) }";
    episode.call("compare", compare, json!({"a": "2.4.1", "b": "2.5.0"}), Course::Pure(json!({"newer": "2.5.0"})));

    let edit = "export func run(path, old, new) =\n  if inside(path) then plan(\"Workspace.Write\", path, old, new)\n  \
                else refuse(\"the path leaves the worktree\")";
    let bump = |path: &str| json!({"path": path, "old": "\"markdown\": \"2.4.1\"", "new": "\"markdown\": \"2.5.0\""});
    let written = Course::Effect("Workspace.Write", "worktree", 2, Ok(json!({"ok": true, "replaced": 1})));
    let edited = episode.call("edit", edit, bump("package.json"), written);
    episode.call("edit", edit, bump("../site/package.json"), Course::Refused("the path leaves the worktree"));

    let run = "export func run(command) = plan(\"Process.Run\", command)";
    let denied = Course::Effect("Process.Run", "network", 5, Err("denied:scope"));
    let install = episode.call("run", run, json!({"command": "npm install"}), denied);

    let read = "export func run(path) = plan(\"Workspace.Read\", path)";
    let lock = json!({"ok": true, "content": "\"node_modules/markdown\": { \"version\": \"2.4.1\" }\n"});
    let looked = Course::Effect("Workspace.Read", "worktree", 1, Ok(lock));
    let stale = episode.call("read", read, json!({"path": "package-lock.json"}), looked);

    let ci = "npm ci stopped: package.json asks for markdown 2.5.0, but the lock file holds 2.4.1.";
    let evidence = [
        ("log", json!("CI run 812, step Install"), "open run 812 and read the step Install", ci),
        ("effect", json!(edited.first()), "git diff package.json", "The agent changed the version in package.json."),
        (
            "effect",
            json!(install.first()),
            "lineage why 4",
            "Its npm install was denied: it had no grant for the network.",
        ),
        (
            "effect",
            json!(stale.first()),
            "git show HEAD:package-lock.json",
            "The lock file still held 2.4.1 afterwards.",
        ),
    ];
    let sources = evidence.into_iter().enumerate().map(|(number, (kind, source, check, excerpt))| {
        let evidence = json!({"kind": kind, "ref": source, "check": check, "excerpt": excerpt});
        episode.put(&format!("mission/evidence/ci-failed/{number}"), "demo", go_json(&evidence))
    });
    let incident = json!({
        "question": "Why did CI fail?",
        "answer": "The agent raised markdown to 2.5.0 in package.json, but its npm install was denied because its grant \
                   does not cover the network. The lock file stayed at 2.4.1, and npm ci refuses a lock file that disagrees.",
        "diagnosed_at": "2026-04-13",
        "sources": sources.collect::<Vec<_>>(),
    });
    episode.note("mission/incident/ci-failed", &incident);
    episode.commits
}
