//! What an erasure takes, as its sender is told: names and counts, and never a value.

use std::collections::BTreeSet;

use lineage_api::Wait;
use lineage_proof::log::Kind;
use lineage_proof::record::{Disclosed, Label, Record, Tag};
use lineage_proof::value::{Map, Name, RowKey, Set};
use lineage_rules::domain::FailingRule;
use lineage_rules::engine::{Key, Side};
use lineage_rules::erasure::{Erasure, Waiting};
use serde::{Deserialize, Serialize};

use super::View;
use crate::error::Result;
use crate::store::Posting;

/// The counts cover everything, and the lists what the reader sees.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ErasureReport {
    pub dry_run: bool,
    /// Of the erasure's own record, if one was logged.
    #[schema(value_type = Option<String>)]
    pub effect_id: Option<Name>,
    pub part_count: usize,
    pub record_count: usize,
    pub records: Vec<ErasedRecord>,
    pub rows: Vec<RowKey>,
    /// The rules that meet the erased values on other people's behalf, and so refuse them.
    #[serde(default)]
    pub failing_rules: Vec<FailingRule>,
    /// What it must leave for now. It finishes by itself once the cause is gone.
    #[serde(default)]
    pub waits: Vec<Wait>,
    /// What else it costs, in English.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// False while a long read keeps copies of the values in SQLite's journal. A server empties it once that read ends.
    /// Absent from a dry run, and on PostgreSQL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub journal_clean: Option<bool>,
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ErasedRecord {
    pub entry_index: u64,
    #[schema(value_type = String)]
    pub effect_id: Name,
    pub kind: Kind,
    #[schema(value_type = Option<String>)]
    pub intent_id: Option<Name>,
    pub parts: Vec<String>,
}

fn describe(label: &Label) -> String {
    match label.tag {
        Tag::Params => "the parameters".into(),
        Tag::Tried => format!("the attempted {}", label.name),
        Tag::OpenRead => "a field's earlier value".into(),
        Tag::OpenAfter => "a field's new value".into(),
        Tag::Secret => "what a secret check read".into(),
        Tag::Statement => "the statement or reason".into(),
        Tag::Attachment => "an attachment's name".into(),
        Tag::Content => "an attached file".into(),
        Tag::Corrected => format!("the corrected {}", label.name),
        Tag::Source => "the source's model and rule version".into(),
        Tag::Score => "the model's score".into(),
        Tag::Reasons => "the source's reasons".into(),
        _ => label.to_string(),
    }
}

impl View<'_> {
    pub fn erasure_report(
        &self,
        erasure: &Erasure,
        waiting: &Waiting,
        logged: Option<&Record>,
        dry_run: bool,
    ) -> Result<ErasureReport> {
        let sight = self.sight();
        // The report lists someone's records, so they are noted as shown.
        for (record, _) in erasure.parts.values().filter(|(record, _)| sight.sees(record)) {
            sight.shown_parts(record);
        }
        let records =
            erasure.parts.values().filter(|(record, _)| sight.sees(record)).map(|(record, positions)| ErasedRecord {
                entry_index: record.index,
                effect_id: record.effect_id(),
                kind: record.kind(),
                intent_id: record.envelope.intent.clone(),
                parts: positions.iter().map(|position| describe(&record.parts[*position].label)).collect(),
            });
        Ok(ErasureReport {
            dry_run,
            effect_id: logged.map(|record| record.effect_id()),
            part_count: erasure.part_count(),
            record_count: erasure.parts.len(),
            records: records.collect(),
            failing_rules: erasure.failing_rules.clone(),
            rows: erasure.rows.iter().filter(|row| sight.sees_row(row)).cloned().collect(),
            waits: self.waits(waiting),
            warnings: self.reversal_warning(erasure)?.into_iter().collect(),
            journal_clean: None,
        })
    }

    /// The rows on which a standing decision loses a value, after an earlier decision there was reversed.
    fn rows_past_reversing(&self, erasure: &Erasure) -> Result<BTreeSet<RowKey>> {
        let (book, db) = (&self.book, self.book.snapshot.db);
        let reversals = BTreeSet::from_iter(db.posted(Posting::Reversals(&book.name))?);
        let decisions = erasure.parts.values().map(|(record, _)| record).filter(|_| !reversals.is_empty());
        let decisions: Vec<_> = decisions.filter(|record| record.kind() == Kind::Decision && record.stands()).collect();
        let rows_of = |decision: &Record| -> Vec<RowKey> {
            decision.parts.iter().filter(|part| part.label.tag.is_identity()).filter_map(|part| part.row()).collect()
        };
        // One reversal may join thousands of the rows, so each is read once.
        let mut targets = Map::<u64, u64>::default();
        let mut undone = Set::<Name>::default();
        let mut first_reversed = Map::<RowKey, u64>::default();
        for row in BTreeSet::from_iter(decisions.iter().flat_map(|decision| rows_of(decision))) {
            let lineage = db.posted(Posting::Need(&book.name, Side::Writers, &Key::Row(row.clone())))?;
            let met: Vec<_> = lineage.into_iter().filter(|entry| reversals.contains(entry)).collect();
            for reversal in book.load(met.iter().copied().filter(|entry| !targets.contains_key(entry)))? {
                let Disclosed::Open(target) = reversal.record.target() else { continue };
                undone.extend(reversal.record.undone().named.into_iter().cloned());
                targets.extend(book.effect(target)?.map(|target| (reversal.record.index, target.record.index)));
            }
            first_reversed.extend(met.iter().filter_map(|entry| targets.get(entry)).min().map(|first| (row, *first)));
        }
        let standing = decisions.into_iter().filter(|decision| !undone.contains(&decision.effect_id()));
        let blocked = standing.flat_map(|decision| {
            let follows_one = |row: &RowKey| first_reversed.get(row).is_some_and(|first| *first < decision.index);
            rows_of(decision).into_iter().filter(follows_one).collect::<Vec<_>>()
        });
        Ok(blocked.collect())
    }

    /// Every reversal decides again all that followed the earlier ones, and is refused if that needs an erased value.
    fn reversal_warning(&self, erasure: &Erasure) -> Result<Option<String>> {
        let blocked = self.rows_past_reversing(erasure)?;
        let sight = self.sight();
        let seen: Vec<_> = blocked.iter().filter(|row| sight.sees_row(row)).take(5).map(RowKey::to_string).collect();
        let rows = match (seen.join(", "), blocked.len() - seen.len()) {
            (_, 0) if seen.is_empty() => return Ok(None),
            (seen, 0) => seen,
            (seen, more) if seen.is_empty() => format!("{more} of the rows"),
            (seen, more) => format!("{seen} and {more} more"),
        };
        Ok(Some(format!(
            "This can block every further reversal on {rows}: an earlier decision there was reversed, and each \
             reversal decides the later ones again, from values that this erases. Make any reversal that you need first."
        )))
    }
}
