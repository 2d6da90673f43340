//! What an agent is told of a decision. All of it comes from the decision as the agent's role sees it.

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::bodies::CallVerdict;
use super::message::tool_result;

/// Where a result's `_meta` names the decision about its call.
pub(super) const DECISION_KEY: &str = "lineage/decision";

/// As much of a `CallReply` as a proxy reads.
#[derive(Deserialize)]
pub(super) struct Verdict {
    pub verdict: CallVerdict,
    pub problem: Option<String>,
    pub decision: Option<Decision>,
    pub started: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Decision {
    pub effect_id: String,
    intent_id: Option<String>,
    at: String,
    params: Json,
    now: Now,
    explanation: Vec<String>,
    failed_check: Option<String>,
    recourse: Option<Recourse>,
    review: Option<Review>,
    receipt: Option<Json>,
}

#[derive(Deserialize)]
struct Now {
    status: String,
    line: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Recourse {
    changes: Vec<Change>,
    unresolved: Vec<String>,
    not_rerun: Vec<String>,
    needs_scoring: Vec<String>,
}

#[derive(Deserialize)]
struct Change {
    param: String,
    value: Json,
}

#[derive(Deserialize)]
struct Review {
    reason: Json,
    decision: Option<Box<Decision>>,
}

impl Decision {
    fn decided_again(&self) -> Option<&Self> {
        self.review.as_ref()?.decision.as_deref()
    }

    /// The arguments to change so that no check that failed still does, and whether every other check is known to pass.
    fn better_arguments(&self) -> Option<(Json, bool)> {
        let recourse = self.recourse.as_ref().filter(|_| self.now.status == "rejected")?;
        let changes: Map<_, _> =
            recourse.changes.iter().map(|change| (change.param.clone(), change.value.clone())).collect();
        let is_certain = recourse.not_rerun.is_empty() && recourse.needs_scoring.is_empty();
        (!changes.is_empty() && recourse.unresolved.is_empty()).then(|| (changes.into(), is_certain))
    }

    /// One sentence a line.
    pub fn in_full(&self) -> String {
        let mut lines = self.explanation.clone();
        if let Some(reason) = self.review.as_ref().and_then(|review| review.reason.as_str()) {
            lines.push(format!("The reviewer wrote: {reason}"));
        }
        if let Some(again) = self.decided_again().filter(|again| again.now.status != "confirmed") {
            lines.push("When it was decided again:".into());
            lines.extend(again.explanation.iter().cloned());
        }
        lines.extend(self.better_arguments().map(|(changes, is_certain)| match is_certain {
            true => format!("It would have passed with these arguments changed: {changes}"),
            false => format!("It might have passed with these arguments changed: {changes}"),
        }));
        lines.push(format!("The decision is {}.", self.effect_id));
        // These marks isolate a value from the sentence around it on a screen.
        lines.join("\n").replace(['\u{2068}', '\u{2069}'], "")
    }

    pub fn in_brief(&self) -> Json {
        json!({
            "effectId": self.effect_id,
            "at": self.at,
            "tool": self.intent_id,
            "arguments": self.params,
            "status": self.now.status,
            "failedCheck": self.failed_check,
            "summary": self.now.line,
        })
    }
}

impl Verdict {
    /// The result of a call that was not made. It has no `structuredContent`, which clients hold to the tool's own schema.
    pub fn refusal(&self) -> Json {
        let Some(decision) = &self.decision else {
            let problem = self.problem.as_deref().unwrap_or("it was not decided");
            return tool_result(&format!("The tool was not called: {problem}."), true);
        };
        let corrected = decision.decided_again().filter(|_| self.verdict == CallVerdict::Corrected);
        let opening = match (self.verdict, corrected) {
            (CallVerdict::Waiting, _) if self.problem.is_some() => {
                "The tool was not called yet: a person will look at this call.".to_owned()
            }
            (CallVerdict::Waiting, _) => "The tool was not called yet: a person will look at this call. \
                Once they confirm it, make the same call with the same arguments, and it will run once."
                .to_owned(),
            (_, Some(again)) => format!(
                "The tool was not called: a reviewer confirmed the call with other arguments. It will run once with these: {}",
                again.params
            ),
            _ => "The tool was not called: the call was refused.".to_owned(),
        };
        let try_with = corrected.map(|again| again.params.clone());
        let caveat = self.problem.as_ref().map(|problem| format!("\nNote that {problem}.")).unwrap_or_default();
        let mut result = tool_result(&format!("{opening}{caveat}\n{}", decision.in_full()), true);
        result["_meta"] = json!({DECISION_KEY: {
            "effectId": decision.effect_id,
            "verdict": self.verdict,
            "failedCheck": decision.failed_check,
            "tryWith": try_with.or(decision.better_arguments().map(|(changes, _)| changes)),
            "receipt": decision.receipt,
        }});
        result
    }
}
