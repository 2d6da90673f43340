//! Stand-ins for the types whose derived OpenAPI schema would say too little.
#![allow(dead_code, reason = "only their schemas are used")]

use lineage_proof::schema::Fields;

use super::Contributor;

/// The rows that an aggregate counted. If the reader is not shown them, an object such as `{"withheld": true}`.
#[derive(utoipa::ToSchema)]
#[serde(untagged)]
pub enum Contributors {
    Rows(Vec<Contributor>),
    Hidden(Fields),
}
