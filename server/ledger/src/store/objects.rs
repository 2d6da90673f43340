//! The objects that World commits carry, and those commits' receipts.

use lineage_audit::commit::StoredObject;
use lineage_proof::log::{Digest, Object};

use super::Db;
use super::sql::Cells;
use crate::error::{Result, internal};

fn object(row: &Cells) -> Result<Object> {
    serde_json::from_slice(row.bytes(0)?).map_err(internal)
}

impl Db {
    /// False if it was there already, in which case it keeps its first labels.
    pub fn insert_object(&self, StoredObject { object, payload }: &StoredObject) -> Result<bool> {
        let (name, labels) = (Digest::of(&object.semantic_id), serde_json::to_vec(object).map_err(internal)?);
        let params = [object.hash.0[..].into(), name.0[..].into(), labels[..].into(), payload[..].into()];
        Ok(self.sql.run("INSERT INTO objects VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", &params)? > 0)
    }

    pub fn object(&self, hash: Digest) -> Result<Option<Object>> {
        self.sql
            .query("SELECT labels FROM objects WHERE hash = $1", &[hash.0[..].into()])?
            .first()
            .map(object)
            .transpose()
    }

    pub fn object_with_payload(&self, hash: Digest) -> Result<Option<StoredObject>> {
        let found = self.sql.query("SELECT labels, payload FROM objects WHERE hash = $1", &[hash.0[..].into()])?;
        found.first().map(|row| Ok(StoredObject { object: object(row)?, payload: row.bytes(1)?.into() })).transpose()
    }

    pub fn payload(&self, hash: Digest) -> Result<Option<Vec<u8>>> {
        let found = self.sql.query("SELECT payload FROM objects WHERE hash = $1", &[hash.0[..].into()])?;
        found.first().map(|row| row.bytes(0).map(Into::into)).transpose()
    }

    /// Ascending by hash.
    pub fn objects_named(&self, name: &str, after: Option<Digest>, limit: u64) -> Result<Vec<Object>> {
        let statement = "SELECT labels FROM objects WHERE name = $1 AND hash > $2 ORDER BY hash LIMIT $3";
        let (name, after) = (Digest::of(name), after.as_ref().map_or(&[][..], |after| &after.0));
        self.sql.query(statement, &[name.0[..].into(), after.into(), limit.into()])?.iter().map(object).collect()
    }

    pub fn insert_receipt(&self, id: &str, entry: u64) -> Result<()> {
        self.sql.run("INSERT INTO receipts VALUES ($1, $2)", &[id.into(), entry.into()]).map(drop)
    }

    /// The entry that was committed under a `rest:` id.
    pub fn receipt(&self, id: &str) -> Result<Option<u64>> {
        self.sql
            .query("SELECT entry FROM receipts WHERE id = $1", &[id.into()])?
            .first()
            .map(|row| row.index(0))
            .transpose()
    }
}
