//! The handle through which a replayed decision is put into words.

use lineage_proof::record::Draft;
use lineage_rules::domain::{Domain, Intent, Step, Test, Versions};
use lineage_rules::engine::Reading;

/// A decision that was judged again from the reader's parts. Its methods, beside the views that they build, describe it.
pub(crate) struct Explainer<'a>(Reading<'a>);

impl<'a> Explainer<'a> {
    /// `None` unless it was decided here, under a version and an intent that `versions` hold.
    pub fn of(versions: &'a Versions, draft: &Draft) -> Option<Self> {
        Reading::of(versions, draft).map(Self)
    }

    /// Of no decision: it has the intent's names and labels, and no values.
    pub fn blank(domain: &'a Domain, intent: &'a Intent) -> Self {
        Self(Reading::blank(domain, intent))
    }

    /// Whether people get only what the author wrote of a step.
    pub fn gives_reasons_only(&self, step: &Step) -> bool {
        match &step.test {
            Test::Check(check) => check.reasons_only,
            Test::Invariant(_) => self.domain.reasons_only,
            _ => false,
        }
    }
}

impl<'a> std::ops::Deref for Explainer<'a> {
    type Target = Reading<'a>;

    fn deref(&self) -> &Reading<'a> {
        &self.0
    }
}
