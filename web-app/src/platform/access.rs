//! One reader's way to one server.

use lineage_audit::{CheckError, Client, Fetch, Reply, Transport, Trust};
use lineage_proof::value::Time;
use serde::{Deserialize, Serialize};

use super::{base, tamper, trust};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    /// With no final slash; a path alone, or empty, for the page's own server.
    pub server: String,
    pub token: Option<String>,
    /// The log's key, if the reader was given it.
    pub key: Option<String>,
    /// The text of a witness policy, if the reader was given one.
    pub policy: Option<String>,
    /// `as` and `viewer`.
    pub role: Option<String>,
    pub viewer: Option<String>,
    /// In the demo: alter a record as it arrives.
    pub tamper: bool,
}

#[derive(Clone, Debug)]
pub struct Wire {
    fetch: Fetch,
    tamper: bool,
}

impl Transport for Wire {
    fn now(&self) -> Option<Time> {
        self.fetch.now()
    }

    async fn send(&self, path: &str, body: Option<String>) -> Result<Reply, String> {
        let reply = self.fetch.send(path, body).await?;
        let altered = self.tamper.then(|| tamper::altered(&reply.body)).flatten();
        Ok(Reply { body: altered.unwrap_or(reply.body), ..reply })
    }
}

impl Access {
    /// To the server that served this page, with no token.
    pub fn own() -> Self {
        Self { server: base::path(), ..Self::default() }
    }

    pub fn fetch(&self) -> Fetch {
        Fetch { server: self.server.clone(), token: self.token.clone() }
    }

    pub fn wire(&self) -> Wire {
        Wire { fetch: self.fetch(), tamper: self.tamper }
    }

    /// What this browser remembers of the server. A given key replaces a remembered one.
    pub fn trust(&self) -> Result<Trust, CheckError> {
        let mut trust = trust::recall(&self.server);
        if let Some(key) = &self.key {
            let unreadable = |error| CheckError::Unusable(format!("the given key cannot be read: {error}"));
            trust.key = Some(key.parse().map_err(unreadable)?);
            trust.key_given = true;
        }
        self.policy.iter().try_fold(trust, |trust, policy| trust.with_policy(policy))
    }

    /// `as` and `viewer`, for a query.
    pub fn reading_as(&self) -> Vec<(&'static str, String)> {
        let pairs = [("as", &self.role), ("viewer", &self.viewer)];
        pairs.into_iter().filter_map(|(name, value)| Some((name, value.clone()?))).collect()
    }

    pub fn client(&self, domain: &str, trust: Trust) -> Client<Wire> {
        self.client_over(self.wire(), domain, trust)
    }

    pub fn client_over<T: Transport>(&self, transport: T, domain: &str, trust: Trust) -> Client<T> {
        let mut client = Client::new(transport, domain, trust);
        client.reading_as = self.reading_as();
        client.spares_versions = true;
        client
    }

    /// Runs `work` with a client, and remembers the checkpoint that it reaches.
    pub async fn read<A>(
        &self,
        domain: &str,
        work: impl AsyncFnOnce(&mut Client<Wire>) -> Result<A, CheckError>,
    ) -> Result<A, CheckError> {
        let mut client = self.client(domain, self.trust()?);
        let answer = work(&mut client).await;
        trust::remember(&self.server, &client.trust);
        answer
    }
}
