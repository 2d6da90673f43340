//! Reads the cases under `tests`.

use lineage_proof::record::Status;
use lineage_proof::value::{Name, Time};
use serde_json::Value as Json;

use super::STAGE_NAMES;
use super::node::{Node, Read};
use crate::domain::{CaseProposal, Domain, Expectation, Intent, TestCase};

const KEYS: [&str; 7] = ["intent", "params", "role", "user", "at", "id", "parent"];
const STATUSES: [Status; 3] = [Status::Confirmed, Status::Rejected, Status::Referred];
/// A fixed time, so that a test gives the same result on every day.
const FIRST_TIME: &str = "2026-01-01T12:00:00Z";

pub(super) fn cases(domain: &Domain, tests: &Json) -> Read<Vec<TestCase>> {
    let list = Node { json: tests, pointer: "/tests".into() };
    list.items()?.iter().zip(1..).map(|(node, number)| case(domain, node, number)).collect()
}

fn case(domain: &Domain, node: &Node, number: usize) -> Read<TestCase> {
    node.only(&["name", "given", "propose", "expect"])?;
    let mut proposals: Vec<CaseProposal> = Vec::new();
    for earlier in node.get("given").items()? {
        let (mut proposal, _) = proposal(domain, earlier.only(&[&KEYS[..], &["status"]].concat())?, &proposals)?;
        let status = earlier.get("status").optional(status)?.unwrap_or(Status::Confirmed);
        proposal.expects.push((Expectation::Status(status), earlier.pointer));
        proposals.push(proposal);
    }
    let (mut last, intent) = proposal(domain, node.need("propose")?.only(&KEYS)?, &proposals)?;
    last.expects = expectations(intent, &node.need("expect")?)?;
    proposals.push(last);
    let name = node.get("name").optional(Node::string)?.unwrap_or_else(|| format!("test {number}"));
    Ok(TestCase { name, proposals, pointer: node.pointer.clone() })
}

fn proposal<'a>(domain: &'a Domain, node: &Node, earlier: &[CaseProposal]) -> Read<(CaseProposal, &'a Intent)> {
    let intents: Vec<_> = domain.intents.iter().map(|intent| intent.name.as_str()).collect();
    let name = node.need("intent")?.one_of("intent", &intents)?;
    let intent = domain.intent(&name).ok_or_else(|| node.problem("there is no such intent"))?;
    let roles: Vec<_> = domain.roles.iter().map(|role| role.name.as_str()).collect();
    let role = match domain.roles.iter().find(|role| role.can.contains(&name)) {
        Some(first) if node.get("role").is_absent() => first.name.clone(),
        _ => node.need("role")?.one_of("role", &roles)?,
    };
    let previous = earlier.last().map(|proposal| proposal.at);
    let at = node.get("at").optional(time)?.or(previous).or(FIRST_TIME.parse().ok()).unwrap_or_default();
    if previous.is_some_and(|previous| at < previous) {
        let problem = node.get("at").problem("this is earlier than the proposal before it");
        return Err(problem.advising("put them in the order of time, and give the first an `at`"));
    }
    let id = node.get("id").optional(Node::name)?.unwrap_or_else(|| format!("proposal-{}", earlier.len() + 1).into());
    if earlier.iter().any(|other| other.id == id) {
        return Err(node.get("id").problem(format!("another proposal has the id `{id}`")).advising("rename one"));
    }
    let proposal = CaseProposal {
        id,
        intent: name,
        role,
        user: node.get("user").optional(Node::name)?.unwrap_or("someone".into()),
        at,
        parent: node.get("parent").optional(Node::name)?,
        params: node.get("params").json.clone(),
        expects: Vec::new(),
        pointer: node.pointer.clone(),
    };
    Ok((proposal, intent))
}

fn time(node: &Node) -> Read<Time> {
    node.string()?.parse().map_err(|message: String| node.problem(message).advising(&format!("write {FIRST_TIME}")))
}

fn status(node: &Node) -> Read<Status> {
    let name = node.one_of("status", &STATUSES.map(Status::name))?;
    Ok(STATUSES.into_iter().find(|status| name == status.name()).unwrap_or(Status::Confirmed))
}

fn expectations(intent: &Intent, node: &Node) -> Read<Vec<(Expectation, String)>> {
    node.only(&["status", "failedCheck", "values", "reasons"])?;
    let steps = intent.plans().flat_map(|plan| &plan.steps).map(|step| step.name.as_str());
    let checks: Vec<_> = steps.chain(STAGE_NAMES).collect();
    let values: Vec<_> = intent.values.iter().map(|value| value.name.as_str()).collect();
    let mut expects = Vec::new();
    for (key, node) in node.entries()? {
        let expectation = match key {
            "status" => Expectation::Status(status(&node)?),
            "failedCheck" => Expectation::FailedCheck(node.optional(|node| node.one_of("check", &checks))?),
            "reasons" => Expectation::Reasons(node.items()?.iter().map(Node::name).collect::<Read<Vec<Name>>>()?),
            _ => {
                let named = node.only(&values)?.entries()?.into_iter();
                expects.extend(
                    named.map(|(name, node)| (Expectation::Value(name.into(), node.json.clone()), node.pointer)),
                );
                continue;
            }
        };
        expects.push((expectation, node.pointer));
    }
    if expects.is_empty() {
        return Err(node
            .problem("this test expects nothing")
            .advising("add `status`, `failedCheck`, `values` or `reasons`"));
    }
    Ok(expects)
}
