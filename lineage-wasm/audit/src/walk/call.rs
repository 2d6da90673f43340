//! The objects of a tool call, and what each must agree with.

use lineage_proof::log::{Digest, Entry};
use serde::Deserialize;
use serde_json::Value as Json;

use super::references::as_ref;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Invocation {
    pub invocation_id: String,
    pub episode_id: String,
    pub skill_id: String,
    transition_fn: Digest,
    interpreter: Digest,
    semantics_epoch: i64,
    pub input: Digest,
    pub output: Digest,
    pub plan: Option<Digest>,
    #[serde(default)]
    pub effects: Vec<Digest>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CallEffect {
    pub effect: String,
    scope: String,
    cost: i64,
    budget_before: i64,
    budget_after: i64,
    pub allowed: bool,
    failed: bool,
    denial: String,
    pub request_ref: Digest,
    /// A ref, or empty.
    pub result_ref: Json,
}

/// `Err` with `problem` unless `holds`.
fn require(holds: bool, problem: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.into()) }
}

impl Invocation {
    pub fn check_entry(&self, entry: &Entry) -> Result<(), String> {
        let header = &entry.header;
        require(self.transition_fn == header.transition_fn, "It names another source than its entry does.")?;
        require(self.interpreter == header.interpreter, "It names another interpreter than its entry does.")?;
        require(self.semantics_epoch == header.semantics_epoch, "It names another epoch than its entry does.")
    }

    /// The `world` block of an output names the call's plan and effects. `status` gives that of an effect already read.
    pub fn check_output(&self, output: &Json, status: impl Fn(&Digest) -> Option<&'static str>) -> Result<(), String> {
        if self.plan.is_none() {
            return Ok(());
        }
        require(as_ref(&output["world"]["plan"]) == self.plan, "It names another plan than the call's record does.")?;
        let stated = output["world"]["effects"].as_array().map_or(&[][..], Vec::as_slice);
        let stated: Vec<_> =
            stated.iter().filter_map(|item| Some((as_ref(&item["record"])?, &item["status"]))).collect();
        let is_same = stated.iter().map(|(record, _)| record).eq(&self.effects);
        require(is_same, "It names other effects than the call's record does.")?;
        let agrees = stated.iter().all(|(record, stated)| status(record).is_none_or(|status| **stated == status));
        require(agrees, "It gives an effect another status than the effect's record does.")
    }
}

impl CallEffect {
    pub fn status(&self) -> &'static str {
        match (self.allowed, self.failed) {
            (false, _) => "denied",
            (true, true) => "failed",
            (true, false) => "ok",
        }
    }

    pub fn sentence(&self) -> String {
        let Self { effect, scope, cost, budget_before: before, budget_after: after, denial, .. } = self;
        if !self.allowed {
            let reason = match denial.as_str() {
                "denied:effect-name" => "no grant names this effect",
                "denied:scope" => "the grant does not cover this scope",
                "denied:expired" => "the grant had expired",
                "denied:budget" => "the budget did not cover its cost",
                _ => "no reason is known",
            };
            return format!(
                "{effect} was denied in the scope {scope}: {reason} ({denial}). \
                 It would have cost {cost}; the budget stayed at {before}."
            );
        }
        let end = if self.failed { " It then failed." } else { "" };
        format!(
            "{effect} was authorised in the scope {scope}, at a cost of {cost}: \
             the budget went from {before} to {after}.{end}"
        )
    }

    /// The budget's arithmetic, and that its fields describe one outcome.
    pub fn check(&self) -> Result<(), String> {
        let (before, after, spent) = (self.budget_before, self.budget_after, if self.allowed { self.cost } else { 0 });
        require(self.cost >= 0, "Its cost is negative.")?;
        let sum = format!("The budget does not add up: {before} less {spent} is not {after}.");
        require(before.checked_sub(spent) == Some(after), sum)?;
        require(!self.allowed || after >= 0, format!("It was allowed to spend {spent} from a budget of {before}."))?;
        require(self.allowed == self.denial.is_empty(), "Whether it was allowed disagrees with its denial.")?;
        require(self.allowed || !self.failed, "It was denied, yet is said to have run and failed.")?;
        let has_result = as_ref(&self.result_ref).is_some();
        require(has_result == (self.status() == "ok"), "Only an effect that ran to its end has a result, and it must.")
    }

    pub fn check_plan(&self, plan: &Json) -> Result<(), String> {
        let is_this =
            |item: &Json| item["effect"] == self.effect && item["scope"] == self.scope && item["cost"] == self.cost;
        let is_planned = plan["effects"].as_array().is_some_and(|effects| effects.iter().any(is_this));
        require(is_planned, "The plan holds no effect of this name, scope and cost.")
    }

    /// Describes a request, which must be for this effect and, if the plan is known, for what it planned.
    pub fn check_request(&self, bytes: &[u8], plan: Option<&Json>) -> Result<String, String> {
        let Some(Request { effect, scope, cost, time, payload }) = Request::parse(bytes) else {
            return Ok("What was asked. It is not in the broker's form, so only its hash was checked.".into());
        };
        let is_same = effect == self.effect && scope == self.scope && cost == self.cost;
        require(is_same, "It asks for another effect, scope or cost than the effect's record states.")?;
        let asked = serde_json::from_str::<Json>(payload).unwrap_or_default();
        let planned = plan.and_then(|plan| plan["effects"].as_array());
        let is_planned = planned.is_none_or(|planned| planned.iter().any(|item| item["payload"] == asked));
        require(is_planned, "It asks for something other than what was planned.")?;
        Ok(format!("Asked at {time}: {}", super::payload::excerpt(payload)))
    }
}

/// `<len>:<effect><len>:<scope><cost>:<time>:<payload>`
struct Request<'a> {
    effect: &'a str,
    scope: &'a str,
    cost: i64,
    time: lineage_proof::value::Time,
    payload: &'a str,
}

impl<'a> Request<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let counted = |text: &'a str| {
            let (length, rest) = text.split_once(':')?;
            rest.split_at_checked(length.parse().ok()?)
        };
        let (effect, rest) = counted(str::from_utf8(bytes).ok()?)?;
        let (scope, rest) = counted(rest)?;
        let (cost, rest) = rest.split_once(':')?;
        let (time, payload) = rest.split_once(':')?;
        let time = lineage_proof::value::Time::new(time.parse().ok()?, 0)?;
        Some(Self { effect, scope, cost: cost.parse().ok()?, time, payload })
    }
}
