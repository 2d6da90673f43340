//! The plain reads that a walk is made of.

use lineage_proof::log::{Digest, Entry, World};
use serde::de::DeserializeOwned;

use super::wire::Items;
use crate::commit::StoredObject;
use crate::{CheckError, Reply, Transport, query};

/// One server, read as one reader.
#[derive(Clone, Debug)]
pub struct WalkSource<T> {
    pub transport: T,
    /// Sent with every request that depends on the reader: `as` and `viewer`.
    pub reading_as: Vec<(&'static str, String)>,
}

impl<T: Transport> Transport for &WalkSource<T> {
    fn send(&self, path: &str, body: Option<String>) -> impl Future<Output = Result<Reply, String>> {
        self.transport.send(path, body)
    }
}

/// `None` for what does not exist, or may not be seen.
pub(super) fn present<A>(result: Result<A, CheckError>) -> Result<Option<A>, CheckError> {
    match result {
        Err(error) if error.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}

impl<T: Transport> WalkSource<T> {
    pub fn new(transport: T) -> Self {
        Self { transport, reading_as: Vec::new() }
    }

    pub(super) async fn json<A: DeserializeOwned>(
        &self,
        path: &str,
        pairs: &[(&str, String)],
    ) -> Result<A, CheckError> {
        let pairs = query(pairs.iter().cloned().chain(self.reading_as.clone()));
        let body = self.transport.get(&format!("{path}?{pairs}")).await?;
        serde_json::from_slice(&body)
            .map_err(|error| CheckError::Unusable(format!("the reply to {path} cannot be read: {error}")))
    }

    pub async fn entry(&self, index: u64) -> Result<Entry, CheckError> {
        self.json(&format!("/v1/log/{index}"), &[]).await
    }

    pub async fn entries(&self, from: u64, limit: u64) -> Result<Vec<Entry>, CheckError> {
        let pairs = [("from", from.to_string()), ("limit", limit.to_string())];
        Ok(self.json::<Items<Entry>>("/v1/log", &pairs).await?.items)
    }

    pub async fn world(&self, reference: Digest) -> Result<Option<World>, CheckError> {
        present(self.json(&format!("/v1/worlds/{reference}"), &[]).await)
    }

    /// The world at the head; `None` for an empty log.
    pub async fn head(&self) -> Result<Option<World>, CheckError> {
        let Some(head) = present(self.transport.get("/v1/head").await)? else { return Ok(None) };
        self.world(String::from_utf8_lossy(&head).trim().parse().map_err(CheckError::Unusable)?).await
    }

    /// An object as it is served. Its bytes are not yet checked.
    pub(super) async fn served(&self, hash: Digest) -> Result<Option<StoredObject>, CheckError> {
        present(self.json(&format!("/v1/objects/{hash}"), &[("payload", "true".into())]).await)
    }

    /// An object whose bytes match `hash`.
    pub async fn object(&self, hash: Digest) -> Result<Option<StoredObject>, CheckError> {
        match self.served(hash).await? {
            Some(stored) if Digest::of(&stored.payload) != hash || stored.object.hash != hash => {
                Err(lineage_proof::verify::Claim::Intact
                    .fails(None, format!("the bytes of {hash} do not match it"))
                    .into())
            }
            stored => Ok(stored),
        }
    }
}
