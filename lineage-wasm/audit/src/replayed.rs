//! The claim Replayed, for a reader who holds some records and perhaps not all their parts.

use lineage_proof::log::Kind;
use lineage_proof::record::Record;
use lineage_proof::value::Row;
use lineage_proof::verify::{Agreement, Claim, Claims, Fault, Passed, Verified, check_reads, check_replay};
use lineage_rules::domain::Versions;
use lineage_rules::engine::Reading;

#[derive(Default)]
pub(super) struct Replayed {
    decided: usize,
    /// Of those, how many had a check that needed a value which the reader lacks.
    partly: usize,
    /// And how many had a named value that the reader could not compute.
    stating_values: usize,
    recorded: usize,
    reversals: usize,
    compared_row: bool,
    passed: Option<Passed>,
    /// The first record that says that a value was erased, with no proof in hand.
    unproved_erasure: Option<u64>,
}

impl Replayed {
    /// `row` is the reader's own fold of the page's row, up to this record.
    pub fn check(&mut self, versions: &Versions, record: &Verified<Record>, row: Option<&Row>) -> Result<(), Fault> {
        let fails = |reason: String| Claim::Replayed.fails(record.index, reason);
        if record.envelope.rules.is_some()
            && versions.in_force_for(record).map(|version| version.digest) != record.envelope.rules
        {
            return Err(fails("it used a domain version that was not in force".into()));
        }
        match record.kind() {
            Kind::Decision => {
                let reading = Reading::of(versions, record)
                    .ok_or_else(|| fails("its domain version has no such intent".into()))?;
                if reading.sheet.omits_readings(reading.plan) {
                    return Err(fails("it leaves out a value that its rules read".into()));
                }
                let name_step = |fault: Fault| match reading.disputed_step() {
                    Some(step) => fails(format!("its rules do not give the verdict that it states for `{step}`")),
                    None => fault,
                };
                match check_replay(record, &reading.replayed(record), false).map_err(name_step)? {
                    Agreement::Same(passed) | Agreement::InPart(passed) => self.passed = Some(passed),
                    Agreement::Unknown => {}
                }
                self.decided += 1;
                self.partly += usize::from(reading.judgement.as_stated().next().is_some());
                self.stating_values += usize::from(!reading.values_as_stated.is_empty());
            }
            Kind::Recorded => self.recorded += 1,
            Kind::Reversal => self.reversals += 1,
            _ => {}
        }
        let Some(row) = row else { return Ok(()) };
        self.compared_row = true;
        check_reads(record, std::slice::from_ref(row))
    }

    pub fn doubt_erasure(&mut self, entry: u64) {
        self.unproved_erasure.get_or_insert(entry);
    }

    pub fn claim(&self, claims: &mut Claims) {
        let mut notes = Vec::new();
        if self.decided > 0 {
            notes.push(format!(
                "The logged rules, run again, give the logged verdict and changes for {} decided here.",
                self.decided
            ));
            notes.push(match self.compared_row {
                true => "Values read from this row match its history; those from other rows, and who may see a row, are as stated.".into(),
                false => "The values that they read are as stated.".into(),
            });
            notes.push("That no other version of the rules was in force is the server's word.".into());
        }
        notes.extend(
            (self.partly > 0)
                .then(|| format!("In {}, checks on values that are withheld or erased are as stated.", self.partly)),
        );
        notes.extend((self.stating_values > 0).then(|| {
            format!(
                "In {}, values with a secret formula, or a withheld or erased input, are as stated.",
                self.stating_values
            )
        }));
        notes.extend(
            (self.recorded > 0).then(|| format!("{} recorded from another system cannot be replayed.", self.recorded)),
        );
        notes.extend((self.reversals > 0).then(|| "Reversals are as stated; a full audit replays them.".into()));
        match (self.passed, self.unproved_erasure) {
            (_, Some(entry)) => {
                let reason = format!(
                    "Entry {entry} says that a value had been erased, which the records here do not prove. A full audit checks that."
                );
                claims.leave(Claim::Replayed, reason)
            }
            (Some(passed), None) => claims.hold(passed, notes.join(" ")),
            (None, None) if notes.is_empty() => claims.leave(Claim::Replayed, "Nothing here was decided by rules."),
            (None, None) => claims.leave(Claim::Replayed, notes.join(" ")),
        }
    }
}
