//! Requests under `/api/sealed`. Their replies are bundles.

use lineage_rules::engine::{Key, Side};
use serde::{Deserialize, Serialize};

/// Asks for the records on one side of some keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Needs))]
#[serde(deny_unknown_fields)]
pub struct NeedsBody {
    pub side: Side,
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<KeySchema>))]
    pub keys: Vec<Key>,
}

/// What records wrote or read.
// It stands in for `Key`, since utoipa cannot describe a variant with two fields of different types.
#[cfg(feature = "openapi")]
#[derive(utoipa::ToSchema)]
#[schema(as = Key)]
#[serde(rename_all = "lowercase")]
#[allow(dead_code, reason = "only its schema is used")]
enum KeySchema {
    Row(lineage_proof::value::RowKey),
    /// An entity, and the bytes that name a group of one of its indexes.
    Group((String, Vec<u8>)),
    Entity(String),
    /// An effect id.
    Effect(String),
}
