//! Why a link or a token opens nothing, in plain words.

use leptos::prelude::*;
use lineage_audit::CheckError;
use lineage_explain::words::Words;

use crate::platform::Given;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkTrouble {
    /// The address came with no token.
    Missing,
    CutShort,
    Expired,
    /// Revoked, or never issued. The server does not tell those apart.
    Dead,
    /// A token that was typed in.
    UnknownToken,
    /// A sign-in through the provider, which was left, revoked or has expired.
    SessionEnded,
}

impl LinkTrouble {
    /// `None` if `error` is not about what the reader was `given`.
    pub fn of(error: &CheckError, given: &Given) -> Option<Self> {
        // A token of the wrong form is a bad request.
        let is_refused =
            matches!(error, CheckError::Refused { status, class, .. } if *status == 401 || class == "InvalidSession");
        Some(match &given.token {
            _ if matches!(error, CheckError::Fault(_)) => return None,
            Some(_) if given.is_link && given.is_cut_short() => Self::CutShort,
            Some(_) if given.is_link && error.is_expired() => Self::Expired,
            Some(_) if given.is_link && is_refused => Self::Dead,
            Some(_) if is_refused => Self::UnknownToken,
            None if is_refused => Self::Missing,
            _ => return None,
        })
    }

    pub fn view(self, words: Words) -> AnyView {
        let id = match self {
            Self::Missing => "link-needed",
            Self::CutShort => "link-cut-short",
            Self::Expired => "expired",
            Self::Dead => "link-dead",
            Self::UnknownToken => "token-unknown",
            Self::SessionEnded => "session-ended",
        };
        view! {
            <p class="card" data-verdict="unchecked" role="status">
                <strong>{words.text(id)}</strong>" "{words.text(&format!("{id}-next"))}
            </p>
        }
        .into_any()
    }
}
