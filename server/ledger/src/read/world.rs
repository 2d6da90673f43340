//! The state that a reader sees.

use lineage_explain::document::state_of;
use lineage_proof::value::{Name, Row, RowKey};
use lineage_rules::access::Confinement;
use lineage_rules::language::State;
use serde_json::Value as Json;

use super::View;
use crate::error::{Result, not_found};
use crate::ledger::json_bytes;

/// A row may take megabytes.
const BATCH: usize = 32;
/// A page ends once its values are past this many bytes.
const PAGE_BYTES: usize = 4 << 20;

/// Some rows of one entity, by id.
pub struct WorldPage {
    pub rows: serde_json::Map<String, Json>,
    /// The id after which more follow.
    pub next: Option<String>,
}

impl View<'_> {
    /// Each declared entity that the role sees, empty or not, then each undeclared one of which the reader sees a row.
    pub fn entities(&self) -> Result<Vec<Name>> {
        let (domain, sight) = (self.book.domain(), self.sight());
        let is_seen = |name: &Name| {
            sight.audits() || domain.role(&self.reader.role).is_some_and(|role| domain.sees(role, name).is_some())
        };
        let mut names: Vec<Name> = domain.entities.iter().map(|entity| entity.name.clone()).filter(is_seen).collect();
        for name in self.book.snapshot.db.entities(&self.book.name)?.into_iter().map(Name::from) {
            if domain.entity(&name).is_none() && is_seen(&name) && !self.rows(&name, "", 1)?.rows.is_empty() {
                names.push(name);
            }
        }
        Ok(names)
    }

    pub fn named_entity(&self, name: &str) -> Result<Name> {
        self.entities()?.into_iter().find(|known| known == name).ok_or_else(|| not_found("entity not found"))
    }

    pub fn rows(&self, entity: &Name, after: &str, limit: usize) -> Result<WorldPage> {
        let (domain, sight) = (self.book.domain(), self.sight());
        let role = domain.role(&self.reader.role).filter(|role| !role.audits);
        let reach: Option<Vec<RowKey>> = match (&self.reader.within, role.and_then(|role| domain.sees(role, entity))) {
            (Some(Confinement::Row(row)), _) => Some(vec![row.clone()]),
            (Some(Confinement::Decision(_)), _) => Some(Vec::new()),
            (None, Some(sees)) => self.reach(sees)?.map(|reach| reach.rows.into_iter().collect()),
            (None, None) => None,
        };
        let (mut page, mut after) = (WorldPage { rows: serde_json::Map::new(), next: None }, after.to_owned());
        let mut bytes = 0;
        loop {
            let batch: Vec<Row> = match &reach {
                None => self.book.snapshot.db.rows(&self.book.name, entity, &after, BATCH)?,
                Some(keys) => {
                    let first = keys.partition_point(|key| (&key.entity, &*key.id) <= (entity, &*after));
                    let later = keys[first..].iter().take_while(|key| key.entity == *entity);
                    later.filter_map(|key| self.book.row(key)).take(BATCH).map(|row| (*row).clone()).collect()
                }
            };
            for row in batch.iter().filter(|row| row.is_live() && (sight.is_unlimited() || sight.sees_row(&row.key))) {
                if page.rows.len() == limit || bytes > PAGE_BYTES {
                    page.next = page.rows.keys().next_back().cloned();
                    return Ok(page);
                }
                let state = Json::from(state_of(domain, None, &sight.masked_row(row)));
                bytes += json_bytes(&state);
                page.rows.insert(row.key.id.to_string(), state);
            }
            let Some(last) = batch.get(BATCH - 1) else { return Ok(page) };
            after = last.key.id.to_string();
        }
    }
}
