//! What an erasure takes, as its sender is told: names and counts, and never a value.

use lineage_proof::log::Kind;
use lineage_proof::record::{Label, Record, Tag};
use lineage_proof::value::{Name, RowKey};
use lineage_rules::domain::FailingRule;
use lineage_rules::erasure::Erasure;
use serde::{Deserialize, Serialize};

use super::View;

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
        Tag::Source => "the source's model and rule version".into(),
        Tag::Score => "the model's score".into(),
        Tag::Reasons => "the source's reasons".into(),
        _ => label.to_string(),
    }
}

impl View<'_> {
    pub fn erasure_report(&self, erasure: &Erasure, logged: Option<&Record>, dry_run: bool) -> ErasureReport {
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
        ErasureReport {
            dry_run,
            effect_id: logged.map(|record| record.effect_id()),
            part_count: erasure.parts.values().map(|(_, positions)| positions.len()).sum(),
            record_count: erasure.parts.len(),
            records: records.collect(),
            failing_rules: erasure.failing_rules.clone(),
            rows: erasure.rows.iter().filter(|row| sight.sees_row(row)).cloned().collect(),
            journal_clean: None,
        }
    }
}
