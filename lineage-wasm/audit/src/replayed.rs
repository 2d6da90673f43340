//! The claim Replayed, for a reader who holds some records and perhaps not all their parts.

use lineage_proof::log::Kind;
use lineage_proof::record::{Part, Record, Tag};
use lineage_proof::value::{Gap, Row, Value};
use lineage_proof::verify::{Claim, Claims, Fault};
use lineage_rules::domain::Versions;
use lineage_rules::engine::Reading;

#[derive(Default)]
pub(super) struct Replayed {
    decided: usize,
    /// Of those, how many had a check that needed a value which the reader lacks.
    partly: usize,
    recorded: usize,
    reversals: usize,
    compared_row: bool,
}

impl Replayed {
    /// `row` is the reader's own fold of the page's row, up to this record.
    pub fn check(&mut self, versions: &Versions, record: &Record, row: Option<&Row>) -> Result<(), Fault> {
        let fails = |reason: String| Claim::Replayed.fails(record.index, reason);
        if record.envelope.rules.is_some()
            && versions.at(record.index).map(|version| version.digest) != record.envelope.rules
        {
            return Err(fails("it used a domain version that was not the newest".into()));
        }
        match record.kind() {
            Kind::Decision => {
                let reading = Reading::of(versions, record)
                    .ok_or_else(|| fails("its domain version has no such intent".into()))?;
                reading.contradiction(record).map(fails).map_or(Ok(()), Err)?;
                self.decided += 1;
                self.partly += usize::from(reading.judgement.as_stated().next().is_some());
            }
            Kind::Recorded => self.recorded += 1,
            Kind::Reversal => self.reversals += 1,
            _ => {}
        }
        let Some(row) = row else { return Ok(()) };
        self.compared_row = true;
        check_reads(record, row)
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
        }
        notes.extend(
            (self.partly > 0)
                .then(|| format!("In {}, checks on values that are withheld or erased are as stated.", self.partly)),
        );
        notes.extend(
            (self.recorded > 0).then(|| format!("{} recorded from another system cannot be replayed.", self.recorded)),
        );
        notes.extend((self.reversals > 0).then(|| "Reversals are as stated; a full audit replays them.".into()));
        match self.decided {
            0 if notes.is_empty() => claims.leave(Claim::Replayed, "Nothing here was decided by rules."),
            0 => claims.leave(Claim::Replayed, notes.join(" ")),
            _ => claims.hold(Claim::Replayed, notes.join(" ")),
        }
    }
}

/// Checks each value that a record read of `row` against the reader's own fold of it.
pub(super) fn check_reads(record: &Record, row: &Row) -> Result<(), Fault> {
    let names_it = |part: &&Part| part.label.tag.is_identity() && part.row().as_ref() == Some(&row.key);
    let slots: Vec<_> = record.parts.iter().filter(names_it).map(|part| part.label.slot).collect();
    let reads = record
        .parts
        .iter()
        .filter(|part| matches!(part.label.tag, Tag::Read | Tag::OpenRead) && slots.contains(&part.label.slot));
    for (field, read) in reads.filter_map(Part::field) {
        let own = if row.is_live() { row.get(field) } else { &Value::Null };
        let is_absent = !row.is_live() && *read == Value::Gap(Gap::MissingRow);
        // An undeclared field loses its name with its value, so a reader who lacks one cannot tell that it was set.
        let is_nameless = own.is_null() && record.tagged(Tag::OpenRead).next().is_some();
        if own != read && !own.is_hidden() && !read.is_hidden() && !is_absent && !is_nameless {
            let reason = format!("it read a value of {field} that the earlier records of {} do not give", row.key);
            return Err(Claim::Replayed.fails(record.index, reason));
        }
    }
    Ok(())
}
