//! The function behind `lineage-wasm/verifier`. `npm/src/verifier.ts` does the fetching.

use lineage_proof::log::Checkpoint;
use lineage_proof::value::Time;
use lineage_proof::verify::{Finding, Verdict};
use lineage_reader::{Answer, CheckError, Expected, Subject, Trust, check_file, receipt_of};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Request {
    log_key: Option<String>,
    policy: Option<String>,
    since: Option<String>,
    domain: Option<String>,
    role: Option<String>,
    entity: String,
    row: String,
    effect: String,
    receipt: Option<String>,
    /// In Unix seconds, for a file that has just been fetched.
    now: Option<i64>,
}

#[derive(Serialize)]
struct CheckResult<'a> {
    verdict: Verdict,
    claims: &'a [Finding],
    reason: Option<String>,
    checkpoint: Option<&'a str>,
}

impl Request {
    fn trust(&self) -> Result<Trust, CheckError> {
        let key = self.log_key.as_deref().map(str::parse).transpose().map_err(CheckError::Unusable)?;
        let unreadable = |error| CheckError::Unusable(format!("`since` cannot be read: {error}"));
        let since = self.since.as_deref().map(Checkpoint::parse_saved).transpose().map_err(unreadable)?;
        let trust =
            Trust { key_given: key.is_some(), key, checkpoint: since.map(|since| since.note), ..Trust::default() };
        self.policy.iter().try_fold(trust, |trust, policy| trust.with_policy(policy))
    }

    fn check(self, file: &[u8]) -> Result<Answer, CheckError> {
        let trust = self.trust()?;
        let names_subject = [&self.entity, &self.row, &self.effect].iter().any(|name| !name.is_empty());
        let expected = Expected {
            subject: names_subject.then(|| Subject::named(&self.entity, &self.row, &self.effect)).transpose()?,
            receipt: receipt_of(self.receipt.as_deref())?,
            now: self.now.and_then(|seconds| Time::new(seconds, 0)),
            domain: self.domain,
            role: self.role,
        };
        check_file(file, trust, &expected)
    }
}

/// A failed or an unfinished check is an answer. Only options that cannot be read throw.
#[wasm_bindgen]
pub fn check(file: &[u8], request: &str) -> Result<String, JsError> {
    let request: Request =
        serde_json::from_str(request).map_err(|error| JsError::new(&format!("the options cannot be read: {error}")))?;
    let answer = request.check(file);
    let claims = answer.as_ref().map_or_else(CheckError::claims, |answer| answer.claims.clone());
    let result = CheckResult {
        verdict: claims.verdict(),
        claims: claims.all(),
        reason: answer.as_ref().err().map(ToString::to_string).or(claims.shortfall().map(|short| short.reason.clone())),
        checkpoint: answer.as_ref().ok().map(|answer| answer.checkpoint.as_str()),
    };
    Ok(serde_json::to_string(&result).unwrap_or_default())
}
