//! The functions behind the npm package. Requests and answers are JSON text, which keeps every digit of a number.
#![cfg(target_arch = "wasm32")]

use std::sync::Once;

use lineage_audit::{CheckError, Client, Fetch, Page, Subject, Trust, receipt_of};
use lineage_explain::document::{Document, Options};
use lineage_explain::words::files::Files;
use lineage_proof::log::Checkpoint;
use lineage_proof::value::Name;
use lineage_proof::verify::{Finding, Verdict};
use lineage_rules::whatif::{Mode, Question};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Request {
    server: String,
    domain: String,
    entity: String,
    row: String,
    effect: String,
    token: Option<String>,
    log_key: Option<String>,
    /// The text of a witness policy.
    policy: Option<String>,
    /// A checkpoint seen before, which the log must extend.
    since: Option<String>,
    receipt: Option<String>,
    #[serde(rename = "as")]
    role: Option<String>,
    viewer: Option<String>,
    lang: Option<String>,
    without: Vec<Name>,
    mode: Option<Mode>,
}

impl Request {
    fn parse(text: &str, is_what_if: bool) -> Result<Self, JsError> {
        let request: Self = serde_json::from_str(text)
            .map_err(|error| JsError::new(&format!("the options cannot be read: {error}")))?;
        if !is_what_if && (request.mode.is_some() || !request.without.is_empty()) {
            return Err(JsError::new("only `whatIf` takes `without` and `mode`"));
        }
        if is_what_if && request.without.is_empty() {
            return Err(JsError::new("`whatIf` needs a decision in `without`"));
        }
        if request.domain.is_empty() {
            return Err(JsError::new("the options name no `domain`"));
        }
        Ok(request)
    }

    fn trust(&self) -> Result<Trust, CheckError> {
        let key = self.log_key.as_deref().map(str::parse).transpose().map_err(CheckError::Unusable)?;
        let checkpoint = self.since.as_deref().map(Checkpoint::parse_saved).transpose();
        let checkpoint =
            checkpoint.map_err(|error| CheckError::Unusable(format!("`since` cannot be read: {error}")))?;
        let checkpoint = checkpoint.map(|checkpoint| checkpoint.note);
        let trust = Trust { key_given: key.is_some(), key, checkpoint, ..Trust::default() };
        self.policy.iter().try_fold(trust, |trust, policy| trust.with_policy(policy))
    }

    fn options(&self) -> Options<'_> {
        static SHIPPED: Once = Once::new();
        SHIPPED.call_once(|| Files::shipped().install());
        Options { language: self.lang.as_deref().unwrap_or("en"), ..Options::default() }
    }

    /// The whole of the row, or the decision.
    async fn open(&self) -> Result<(Client<Fetch>, Page), CheckError> {
        let fetch = Fetch { server: self.server.trim_end_matches('/').into(), token: self.token.clone() };
        let mut client = Client::new(fetch, &self.domain, self.trust()?);
        let acting_as = [("as", &self.role), ("viewer", &self.viewer)];
        client.reading_as = acting_as.into_iter().filter_map(|(name, value)| Some((name, value.clone()?))).collect();
        let subject = Subject::named(&self.entity, &self.row, &self.effect)?;
        let mut page = client.open(&subject, receipt_of(self.receipt.as_deref())?).await?;
        while client.older(&mut page).await? {}
        Ok((client, page))
    }

    async fn what_if(&self) -> Result<(Page, Option<Document>), CheckError> {
        let (mut client, mut page) = self.open().await?;
        let (subject, mode) = (page.shown.subject.clone(), self.mode.unwrap_or(Mode::Replay));
        let question = Question { subject, without: self.without.clone(), mode };
        client.confirm_left_out(&mut page, &question).await?;
        let answer = client.what_if(&mut page, &question, drop).await?;
        let counterfactual = Some(page.shown.counterfactual(&question, answer));
        let document = Document { counterfactual, ..page.shown.document(self.options()) };
        Ok((page, Some(document)))
    }
}

/// What each function gives.
#[derive(Serialize)]
struct CheckResult<'a> {
    verdict: Verdict,
    claims: &'a [Finding],
    /// Why the verdict is not `verified`.
    reason: Option<String>,
    checkpoint: Option<String>,
    document: Option<Document>,
}

/// A failed or an unfinished check is an answer, not an exception.
fn told(answer: Result<(Page, Option<Document>), CheckError>) -> String {
    let claims = answer.as_ref().map_or_else(CheckError::claims, |(page, _)| page.claims.clone());
    let (checkpoint, document, reason) = match answer {
        Ok((page, document)) => {
            let reason = claims.shortfall().map(|finding| finding.reason.clone());
            (Some(page.checkpoint.note.clone()), document.filter(|_| reason.is_none()), reason)
        }
        Err(error) => (None, None, Some(error.to_string())),
    };
    lineage_api::to_json(&CheckResult { verdict: claims.verdict(), claims: claims.all(), reason, checkpoint, document })
}

#[wasm_bindgen]
pub async fn verify(request: String) -> Result<String, JsError> {
    Ok(told(Request::parse(&request, false)?.open().await.map(|(_, page)| (page, None))))
}

#[wasm_bindgen]
pub async fn view(request: String) -> Result<String, JsError> {
    let request = Request::parse(&request, false)?;
    Ok(told(request.open().await.map(|(_, page)| {
        let document = page.shown.document(request.options());
        (page, Some(document))
    })))
}

#[wasm_bindgen(js_name = whatIf)]
pub async fn what_if(request: String) -> Result<String, JsError> {
    Ok(told(Request::parse(&request, true)?.what_if().await))
}
