//! The build script of each crate that derives OpenAPI schemas.
//!
//! utoipa knows a field's type only by how it is spelled. This tells it what our commonest types look like as JSON.

pub fn main() {
    println!("cargo::rerun-if-changed=../schema_aliases.rs");
    #[cfg(feature = "openapi")]
    utoipa_config::Config::new()
        .alias_for("Name", "String")
        .alias_for("Value", "lineage_proof::schema::FieldValue")
        .alias_for("Json", "lineage_proof::schema::FieldValue")
        .write_to_file();
}
