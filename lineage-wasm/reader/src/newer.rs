//! Nothing newer: holding a page to the index of heads.

use lineage_proof::log::Kind;
use lineage_proof::record::{Record, in_log_order};
use lineage_proof::value::Time;
use lineage_proof::verify::{Claim, Claims, Fault, Heads, Passed};

use super::Records;

/// A server dates its proof as it answers. This many seconds allow for a slow reply, and for clocks that differ.
pub const FRESH: i64 = 300;

/// Why an index that is `as_of` a time says nothing of the present. The reader asked at `asked`, and it is `now`.
pub fn staleness(as_of: Time, asked: Time, now: Time) -> Option<String> {
    let is_fresh = (asked.seconds() - FRESH..=now.seconds() + FRESH).contains(&as_of.seconds());
    (!is_fresh).then(|| {
        format!("The proof is stale, or this device's clock is wrong: it is dated {as_of}, and it is now {now}.")
    })
}

impl Records<'_> {
    /// For the newest records of a row, or for one decision. `rules` is the entry of the newest domain version held.
    /// `now` is the reader's time, if the page is to be of now.
    pub fn claim_nothing_newer(
        self,
        heads: &Heads,
        rules: u64,
        now: Option<Time>,
        claims: &mut Claims,
    ) -> Result<(), Fault> {
        if !claims.holds(Claim::Intact) {
            return Ok(());
        }
        heads.check_rules(rules)?;
        let Some(passed) = self.check_cells(heads)? else { return Ok(()) };
        let as_of = heads.as_of();
        if let Some(reason) = now.and_then(|now| staleness(as_of, now, now)) {
            claims.leave(Claim::NothingNewer, reason);
            return Ok(());
        }
        let what = match self.subject {
            Some(_) => "No later record of this row",
            None => "No reversal, appeal, review or message about this decision",
        };
        claims.hold_as_of(passed, as_of, format!("{what} was left out, as of {as_of}, by the log's index."));
        Ok(())
    }

    fn check_cells(self, heads: &Heads) -> Result<Option<Passed>, Fault> {
        let decision = match (self.subject, self.items) {
            (Some(row), [.., newest]) => return heads.check_row(row, newest.verified()).map(Some),
            (None, [decision]) => decision,
            _ => return Ok(None),
        };
        let mut held: Vec<&Record> = self.all().map(|record| &**record).collect();
        in_log_order(&mut held);
        let passed = heads.check_decision(decision, &held)?;
        let effect_id = decision.effect_id();
        for outcome in held.iter().filter(|record| record.kind() == Kind::Decision && record.target().is(&effect_id)) {
            heads.check_decision(outcome, &held)?;
        }
        Ok(Some(passed))
    }
}
