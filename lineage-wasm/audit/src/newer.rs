//! Nothing newer: holding a page to the index of heads.

use lineage_proof::log::Kind;
use lineage_proof::record::{Record, in_log_order};
use lineage_proof::value::Time;
use lineage_proof::verify::{Claim, Fault, Heads, Passed};

use super::Page;

/// A server dates its proof as it answers. This many seconds allow for a slow reply, and for clocks that differ.
pub(crate) const FRESH: i64 = 300;

impl Page {
    /// For the newest records of a row, or for one decision. `now` is the reader's time, if the page is to be of now.
    pub(super) fn check_nothing_newer(&mut self, now: Option<Time>) -> Result<(), Fault> {
        let Some(heads) = self.heads.as_ref().filter(|_| self.claims.holds(Claim::Intact)) else { return Ok(()) };
        heads.check_rules(self.shown.versions.newest().index)?;
        let Some(passed) = self.check_cells(heads)? else { return Ok(()) };
        let as_of = heads.as_of();
        if let Some(now) = now.filter(|now| (now.seconds() - as_of.seconds()).abs() > FRESH) {
            let reason = format!(
                "The proof is stale, or this device's clock is wrong: it is dated {as_of}, and it is now {now}."
            );
            self.claims.leave(Claim::NothingNewer, reason);
            return Ok(());
        }
        let what = match self.shown.subject {
            Some(_) => "No later record of this row",
            None => "No reversal, appeal, review or message about this decision",
        };
        self.claims.hold_as_of(passed, as_of, format!("{what} was left out, as of {as_of}, by the log's index."));
        Ok(())
    }

    fn check_cells(&self, heads: &Heads) -> Result<Option<Passed>, Fault> {
        let decision = match (&self.shown.subject, &self.shown.items[..]) {
            (Some(row), [.., newest]) => return heads.check_row(row, newest.verified()).map(Some),
            (None, [decision]) => decision,
            _ => return Ok(None),
        };
        let mut held: Vec<&Record> = self.shown.records().map(|record| &**record).collect();
        in_log_order(&mut held);
        let passed = heads.check_decision(decision, &held)?;
        let effect_id = decision.effect_id();
        for outcome in held.iter().filter(|record| record.kind() == Kind::Decision && record.target().is(&effect_id)) {
            heads.check_decision(outcome, &held)?;
        }
        Ok(Some(passed))
    }
}
