//! How values look in OpenAPI. Only the server builds this, and no check depends on it.

use std::collections::BTreeMap;

use utoipa::openapi::{KnownFormat, ObjectBuilder, RefOr, Schema, SchemaFormat, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::log::Digest;
use crate::value::Time;

/// Any JSON value, of the type that the domain or the sender gave it. Numbers are exact decimals.
///
/// In a reply, a value that is missing is an object with one key: `withheld` if the reader may not see it, `erased`,
/// `unknown` if it was not read, or `error`.
#[derive(ToSchema)]
pub struct FieldValue(pub serde_json::Value);

/// Values by name, such as a decision's parameters or a row's fields. The domain says which names there are.
#[derive(ToSchema)]
pub struct Fields(pub BTreeMap<String, FieldValue>);

fn text(description: &str) -> ObjectBuilder {
    ObjectBuilder::new().schema_type(Type::String).description(Some(description))
}

impl ToSchema for Digest {}

impl PartialSchema for Digest {
    fn schema() -> RefOr<Schema> {
        text("A SHA-256 hash.").pattern(Some("^sha256:[0-9a-f]{64}$")).into()
    }
}

impl ToSchema for Time {}

impl PartialSchema for Time {
    fn schema() -> RefOr<Schema> {
        text("An instant, as in RFC 3339.").format(Some(SchemaFormat::KnownFormat(KnownFormat::DateTime))).into()
    }
}
