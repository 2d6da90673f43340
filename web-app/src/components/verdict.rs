//! The verdict: one quiet line that opens to the claims. Only a failure is loud.

use leptos::prelude::*;
use lineage_audit::{CheckError, Page};
use lineage_explain::document::{Document, Options};
use lineage_explain::words::Words;
use lineage_proof::log::Kind;
use lineage_proof::verify::{Claim, Claims, Finding, Standing, Verdict};

use super::backing;
use super::checks::all_checks;
use super::{Icon, Setting, Tone, icon};
use crate::platform::words::{about, text, words};

pub fn checking() -> AnyView {
    view! {
        <div class="verdict" data-verdict="checking" role="status" lang=words().language()>
            <p>{icon(Icon::Clock)}<span>{text("checking")}</span></p>
        </div>
    }
    .into_any()
}

/// A page's content with its verdict. Above a refusal a green tick reads as an approval, so under a decision, and under
/// any page of a customer's, a verdict that holds is a plain line. One that does not hold comes first.
pub fn with_verdict(setting: &Setting, page: &Page, content: AnyView) -> AnyView {
    let (shown, claims) = (&page.shown, &page.claims);
    let document = shown.document(Options { recourse: false, ..setting.options() });
    let is_staff = shown.versions.newest().role(&shown.reader.role).is_some_and(|role| role.is_staff());
    match claims.verdict() {
        Verdict::Failed => verdict(claims, &document),
        Verdict::Verified if shown.subject.is_none() || !is_staff => {
            view! { {content}{quiet(setting.words(), claims, &document)} }.into_any()
        }
        _ => view! { {verdict(claims, &document)}{content} }.into_any(),
    }
}

/// It uses no word of ours until it is opened.
fn quiet(words: Words, claims: &Claims, document: &Document) -> AnyView {
    view! {
        <div class="verdict quiet" data-verdict=claims.verdict().name() role="status">
            <details>
                <summary><span>{backing::quiet_line(words, claims)}</span></summary>
                <p>{what_was_checked(claims, document)}</p>
                {findings(claims.all().iter())}
                <p>{words.text("verdict-limits")}</p>
            </details>
        </div>
    }
    .into_any()
}

/// The claims about the records of `document`.
pub fn verdict(claims: &Claims, document: &Document) -> AnyView {
    match (claims.fault(), claims.verdict()) {
        (Some(fault), _) => error(&fault.into()),
        (_, Verdict::Verified) => line(claims, "verified", what_was_checked(claims, document)),
        _ if claims.holds(Claim::Intact) && claims.holds(Claim::Logged) => {
            line(claims, "each-verified", what_was_checked(claims, document))
        }
        _ => line(claims, "unchecked", words().finding(claims.get(Claim::Intact))),
    }
}

fn what_was_checked(claims: &Claims, document: &Document) -> String {
    let holds = |claim| claims.holds(claim);
    let entry = document.size.saturating_sub(1).to_string();
    let checked = words().count("checked", document.record_count() as u64, &[("a", &entry)]);
    let has = |kind| document.lineage.iter().any(|item| item.kind == kind);
    let is_partial = document.lineage.iter().flat_map(all_checks).any(|check| check.as_stated);
    // A decision's claims are those of its row, so they may hold for other records than the one shown.
    let manner = match (holds(Claim::Replayed) && has(Kind::Decision), has(Kind::Recorded)) {
        (true, false) if is_partial => Some("replayed-shown"),
        (true, false) => Some("replayed"),
        (true, true) => Some("replayed-partly"),
        (false, true) => Some("recorded"),
        (false, false) => None,
    };
    let key = backing::key_message(claims);
    let rest = |more: Option<&str>| more.into_iter().chain([key]).fold(checked, |rest, id| rest + " " + &text(id));
    if claims.verdict() != Verdict::Verified {
        return rest(Some("list-is-said")) + &backing::all_of(words(), claims);
    }
    let newer =
        claims.as_of().map_or_else(|| text("newer-unchecked"), |time| about("nothing-newer", &words().time(time)));
    format!("{} {newer}{}", rest(manner), backing::all_of(words(), claims))
}

/// Why there is no document, and what to do next.
pub fn error(error: &CheckError) -> AnyView {
    let (lead, rest) = match error {
        CheckError::Fault(_) => ("failed", "failed-next"),
        CheckError::Unreachable(_) => ("unchecked", "offline"),
        _ if error.is_from_gateway() => ("unchecked", "offline"),
        _ if error.is_expired() => ("expired", "expired-next"),
        CheckError::Refused { status: 401, .. } => ("unchecked", "needs-token"),
        CheckError::Refused { status: 404, .. } => ("not-found", "not-found-next"),
        CheckError::Refused { status: 403, .. } => ("unchecked", "not-allowed"),
        _ if error.may_pass() => ("unchecked", "server-busy"),
        _ => ("unchecked", "other-trouble"),
    };
    let rest = about(rest, &error.to_string());
    line(&error.claims(), lead, rest)
}

/// Its icon, and its role for a screen reader.
fn manner(verdict: Verdict) -> (Icon, &'static str) {
    match verdict {
        Verdict::Verified => (Icon::Tick, "status"),
        Verdict::Failed => (Icon::Alert, "alert"),
        Verdict::Unchecked => (Icon::Dash, "status"),
    }
}

/// For a page that lists the claims itself.
pub fn verdict_line(verdict: Verdict, lead: &'static str, rest: String) -> AnyView {
    let (shape, role) = manner(verdict);
    view! { <div class="verdict" data-verdict=verdict.name() role=role><p>{icon(shape)}<span><strong>{lead}</strong>" "{rest}</span></p></div> }
        .into_any()
}

pub fn findings<'a>(findings: impl Iterator<Item = &'a Finding>) -> AnyView {
    view! { <ul class="claims">{findings.map(finding).collect_view()}</ul> }.into_any()
}

fn line(claims: &Claims, lead: &str, rest: String) -> AnyView {
    let (shape, role) = manner(claims.verdict());
    view! {
        <div class="verdict" data-verdict=claims.verdict().name() role=role lang=words().language()>
            <details>
                <summary>{icon(shape)}<span><strong>{text(lead)}</strong>" "{rest}</span></summary>
                {findings(claims.all().iter())}
                <p class="muted">{text("verdict-limits")}</p>
            </details>
        </div>
    }
    .into_any()
}

fn finding(finding: &Finding) -> AnyView {
    let (tone, shape, word) = match finding.standing {
        Standing::Holds => (Tone::Good, Icon::Tick, "holds"),
        Standing::Fails => (Tone::Bad, Icon::Cross, "fails"),
        Standing::NotChecked => (Tone::Calm, Icon::Dash, "not-checked"),
    };
    view! {
        <li data-claim=finding.claim.title()>
            <strong>{about("claim", &format!("{:?}", finding.claim))}</strong>
            {tone.badge(shape, text(word))}
            <span title=finding.reason.clone()>{words().finding(finding)}</span>
        </li>
    }
    .into_any()
}
