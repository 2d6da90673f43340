//! The verdict: one quiet line that opens to the claims. Only a failure is loud.

use leptos::prelude::*;
use lineage_core::audit::Trouble;
use lineage_core::document::Document;
use lineage_core::log::Kind;
use lineage_core::verify::GIVEN_KEY;
use lineage_core::verify::{Claim, Claims, Finding, Standing, Verdict};

use super::checks::all_checks;
use super::{Icon, Tone, counted, icon};

pub fn checking() -> AnyView {
    view! {
        <div class="verdict" data-verdict="checking" role="status">
            <p>{icon(Icon::Clock)}<span>"Fetching the records and checking them in this browser…"</span></p>
        </div>
    }
    .into_any()
}

/// The claims about the records of `document`.
pub fn verdict(claims: &Claims, document: &Document) -> AnyView {
    let holds = |claim| claims.get(claim).standing == Standing::Holds;
    let records = counted(document.lineage.len(), "record");
    let checked = format!("{records} checked in this browser, as of entry {}.", document.size.saturating_sub(1));
    let has = |kind| document.lineage.iter().any(|item| item.kind == kind);
    let is_partial = document.lineage.iter().flat_map(all_checks).any(|check| check.as_stated);
    // A decision's claims are those of its row, so they may hold for other records than the one shown.
    let manner = match (holds(Claim::Replayed) && has(Kind::Decision), has(Kind::Recorded)) {
        (true, false) if is_partial => " Rules replayed on what you were shown.",
        (true, false) => " Rules replayed.",
        (true, true) => " Rules replayed, except for what another system decided.",
        (false, true) => " Decided by another system, and only recorded.",
        (false, false) => "",
    };
    let key = if claims.get(Claim::Logged).reason.contains(GIVEN_KEY) { "Key given." } else { "Key first seen here." };
    match (claims.fault(), claims.verdict()) {
        (Some(fault), _) => trouble(&fault.into()),
        (_, Verdict::Verified) => line(claims, "Record checks out.", format!("{checked}{manner} {key}")),
        _ if holds(Claim::Intact) && holds(Claim::Logged) => line(
            claims,
            "Each record checks out.",
            format!("{checked} Which records make up a list is the server's word. {key}"),
        ),
        _ => line(claims, "Not checked.", claims.get(Claim::Intact).reason.clone()),
    }
}

/// Why there is no document, and what to do next.
pub fn trouble(trouble: &Trouble) -> AnyView {
    let (lead, rest) = match trouble {
        Trouble::Fault(fault) => (
            "This record does not check out.",
            format!("{fault}. Nothing of it is shown as fact. Keep this address, and tell whoever runs the log."),
        ),
        Trouble::Unreachable(_) => {
            ("Not checked.", "The server could not be reached. Check your connection, then try again.".into())
        }
        _ if trouble.is_expired() => ("This link has expired.", "Ask whoever sent it for a new one.".into()),
        Trouble::Refused { status: 401, .. } => {
            ("Not checked.", "This needs a valid token. Open the link that you were sent, or sign in.".into())
        }
        Trouble::Refused { status: 404, .. } => {
            ("Nothing to show.", "This does not exist, or it is not yours to see. Check the address.".into())
        }
        _ => ("Not checked.", format!("The reason: {trouble}.")),
    };
    line(&trouble.claims(), lead, rest)
}

fn line(claims: &Claims, lead: &'static str, rest: String) -> AnyView {
    let (shape, role) = match claims.verdict() {
        Verdict::Verified => (Icon::Tick, "status"),
        Verdict::Failed => (Icon::Alert, "alert"),
        Verdict::Unchecked => (Icon::Dash, "status"),
    };
    view! {
        <div class="verdict" data-verdict=claims.verdict().name() role=role>
            <details>
                <summary>{icon(shape)}<span><strong>{lead}</strong>" "{rest}</span></summary>
                <ul class="claims">{claims.all().iter().map(finding).collect_view()}</ul>
                <p class="muted">
                    "Who proposed a decision, and when, is the operator's word, and that nothing newer exists is not \
                    checked. This page is the operator's code unless you got the app and the key from elsewhere."
                </p>
            </details>
        </div>
    }
    .into_any()
}

fn finding(finding: &Finding) -> AnyView {
    let (tone, shape, word) = match finding.standing {
        Standing::Holds => (Tone::Good, Icon::Tick, "Holds"),
        Standing::Fails => (Tone::Bad, Icon::Cross, "Fails"),
        Standing::NotChecked => (Tone::Calm, Icon::Dash, "Not checked"),
    };
    let entry = finding.entry.map(|entry| format!("Entry {entry}: ")).unwrap_or_default();
    view! {
        <li data-claim=finding.claim.title()>
            <strong>{finding.claim.title()}</strong>
            {tone.badge(shape, word)}
            <span>{format!("{entry}{}", finding.reason)}</span>
        </li>
    }
    .into_any()
}
