//! What an audit found.

use lineage_proof::record::ClockReset;
use lineage_proof::value::{Name, Time};
use lineage_proof::verify::{Claim, Claims, Derived, Swept, Verdict};
use lineage_reader::{staleness, swept_claims};
use serde::{Deserialize, Serialize};

use super::Audit;
use crate::CheckError;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub domain: Name,
    pub verdict: Verdict,
    pub claims: Claims,
    /// The signed note, which a later audit can be proved against.
    pub checkpoint: String,
    pub origin: String,
    pub size: u64,
    pub key_given: bool,
    pub counts: Counts,
    /// The first 100 that were not replayed.
    pub skipped: Vec<Skipped>,
    #[serde(default)]
    pub clock_resets: Vec<ClockReset>,
    /// The entries of the reviews whose reviewer had appealed that decision themselves.
    #[serde(default)]
    pub self_settled: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    /// Of the domain, of every kind.
    pub records: u64,
    pub decided: u64,
    pub reversals: u64,
    /// Decided elsewhere, so not replayed.
    pub recorded: u64,
    /// Decisions and reversals that came out as logged.
    pub replayed: u64,
    pub not_checked: u64,
    /// Reversals for which the server said which earlier records matter.
    pub guided: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skipped {
    pub entry: u64,
    pub reason: String,
}

impl Report {
    /// For a live log, since a relay can go on serving one that was true once. Gives whether it is stale.
    pub(super) fn doubt_if_stale(&mut self, asked: Option<Time>, now: Option<Time>) -> bool {
        let (Some(as_of), Some(asked), Some(now)) = (self.claims.as_of(), asked, now) else { return false };
        let Some(reason) = staleness(as_of, asked, now) else { return false };
        self.claims.leave(Claim::NothingNewer, reason);
        true
    }

    pub(super) fn of(audit: &mut Audit, ended: Result<Swept, CheckError>) -> Self {
        for deferred in std::mem::take(&mut audit.history.deferred) {
            audit.history.skip(
                deferred.record.index,
                "A reversal or a review this late in a log is checked only with a server to ask.",
            );
        }
        let claims = match ended {
            Err(error) => error.claims(),
            Ok(swept) => audit.claims(swept),
        };
        let Audit { domain, key, history, sweep, .. } = audit;
        let checkpoint = sweep.checkpoint();
        Self {
            domain: domain.clone(),
            verdict: claims.verdict(),
            claims,
            checkpoint: checkpoint.note.clone(),
            origin: checkpoint.origin.clone(),
            size: checkpoint.size,
            key_given: key.is_given(),
            counts: history.counts,
            skipped: std::mem::take(&mut history.skipped),
            self_settled: std::mem::take(&mut history.cases.self_settled),
            clock_resets: sweep.clock_resets().to_vec(),
        }
    }
}

fn tell_of(resets: &[ClockReset]) -> String {
    const LISTED: usize = 10;
    let told = resets.iter().take(LISTED).map(|ClockReset { entry, from, to, by, reason }| {
        let who = by.as_ref().map_or("the operator".into(), |by| format!("{by:?}"));
        format!(" Entry {entry} set the log's clock back from {from} to {to}; {who} gave the reason {reason:?}.")
    });
    let more = resets.len().checked_sub(LISTED).filter(|more| *more > 0);
    told.chain(more.map(|more| format!(" The saved report lists {more} more."))).collect()
}

fn tell_of_self_settled(reviews: &[u64]) -> Option<String> {
    const LISTED: usize = 10;
    let entries: Vec<_> = reviews.iter().take(LISTED).map(u64::to_string).collect();
    let more = if reviews.len() > LISTED { format!(" and {} more", reviews.len() - LISTED) } else { String::new() };
    let noun = if reviews.len() == 1 { "entry" } else { "entries" };
    (!reviews.is_empty()).then(|| {
        let entries = entries.join(", ");
        format!("Note: in {noun} {entries}{more}, a reviewer settled their own appeal, as release 0.1.0 allowed.")
    })
}

impl Audit {
    fn claims(&self, swept: Swept) -> Claims {
        let Counts { records, recorded, replayed, not_checked, guided, .. } = self.history.counts;
        let mut claims = swept_claims(&swept, records, self.sweep.checkpoint(), self.key, self.extends);
        let Swept::Whole { no_gaps, index, .. } = swept else { return claims };
        let linked = &claims.get(Claim::NoGaps).reason;
        claims.hold(no_gaps, format!("{linked}{}", tell_of(self.sweep.clock_resets())));
        if let Some(Derived { passed, revisions, size, as_of }) = index {
            let reason = format!(
                "Every revision of the index of heads ({revisions} in all) is what the records give. The last covers \
                 {size} entries, as of {as_of}."
            );
            claims.hold_as_of(passed, as_of, reason);
        }
        let notes = [
            (
                replayed,
                "decided again on this reader's own state came out as logged, each under the version then in force.",
            ),
            (guided, "of them are reversals for which the server said which earlier records to replay."),
            (not_checked, "could not be decided again."),
            (recorded, "recorded from another system cannot be replayed."),
        ];
        let mut notes: Vec<_> =
            notes.iter().filter(|(count, _)| *count > 0).map(|(count, note)| format!("{count} {note}")).collect();
        notes.extend(tell_of_self_settled(&self.history.cases.self_settled));
        match (self.history.replayed, notes.join(" ")) {
            (None, notes) if notes.is_empty() => claims.leave(Claim::Replayed, "Nothing was decided by rules."),
            (None, notes) => claims.leave(Claim::Replayed, notes),
            (Some(passed), notes) => claims.hold(passed, notes),
        }
        claims
    }
}
