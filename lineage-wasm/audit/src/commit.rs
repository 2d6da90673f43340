//! A World commit: an entry, the world after it, and the objects that it carries.

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use lineage_proof::log::{Digest, Entry, Header, Leaf, Object, World};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// The longest label or receipt id, in bytes. Both are keys of an index.
const MAX_LABEL: usize = 1024;

/// An object with its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredObject {
    pub object: Object,
    pub payload: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    /// `rest:<id>`, under which a resend changes nothing.
    pub invocation_id: Option<String>,
    /// `None` for the first entry of a log.
    pub observed_head: Option<Digest>,
    pub objects: Vec<StoredObject>,
    pub world: World,
    pub entry: Entry,
}

/// [`Leaf::manifest`], read back.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct CommitManifest {
    pub entry: Entry,
    pub world: World,
    pub objects: Vec<Object>,
}

impl StoredObject {
    /// Labelled as World's own writers do.
    pub fn new(semantic_id: &str, provenance: &str, payload: Vec<u8>) -> Self {
        let (hash, interface_hash) = (Digest::of(&payload), Digest::of(semantic_id));
        let object = Object { hash, interface_hash, semantic_id: semantic_id.into(), provenance: provenance.into() };
        Self { object, payload }
    }
}

impl Serialize for StoredObject {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Wire<'a> {
            #[serde(flatten)]
            object: &'a Object,
            payload: String,
        }
        Wire { object: &self.object, payload: BASE64.encode(&self.payload) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for StoredObject {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(deserializer)?;
        let payload = BASE64.decode(json["payload"].as_str().unwrap_or_default()).map_err(serde::de::Error::custom)?;
        Ok(Self { object: Object::deserialize(json).map_err(serde::de::Error::custom)?, payload })
    }
}

/// One JSON object, read as Go reads it: keys in any case, and a missing value as zero or empty.
struct Fields {
    path: String,
    rest: Vec<(String, Json)>,
}

impl Fields {
    /// Reads `json` with `read`, and refuses any key that it did not take.
    fn read<T>(path: String, json: Json, read: impl FnOnce(&mut Self) -> Result<T, String>) -> Result<T, String> {
        let rest = match json {
            Json::Object(fields) => fields.into_iter().collect(),
            Json::Null => Vec::new(),
            _ => return Err(format!("{}: must be an object", path.strip_suffix('.').unwrap_or("the commit"))),
        };
        let mut fields = Self { path, rest };
        let value = read(&mut fields)?;
        match fields.rest.first() {
            Some((key, _)) => Err(format!("unknown field \"{}{key:.100}\"", fields.path)),
            None => Ok(value),
        }
    }

    fn take(&mut self, name: &str) -> Json {
        let taken = self.rest.extract_if(.., |(key, _)| key.eq_ignore_ascii_case(name));
        taken.last().map_or(Json::Null, |(_, value)| value)
    }

    fn refuse(&self, name: &str, reason: impl std::fmt::Display) -> String {
        format!("{}{name}: {reason}", self.path)
    }

    fn inner<T>(&mut self, name: &str, read: impl FnOnce(&mut Self) -> Result<T, String>) -> Result<T, String> {
        Self::read(format!("{}{name}.", self.path), self.take(name), read)
    }

    fn text(&mut self, name: &str) -> Result<String, String> {
        match self.take(name) {
            Json::String(text) => Ok(text),
            Json::Null => Ok(String::new()),
            _ => Err(self.refuse(name, "must be a string")),
        }
    }

    fn label(&mut self, name: &str) -> Result<String, String> {
        let label = Some(self.text(name)?).filter(|label| label.len() <= MAX_LABEL);
        label.ok_or_else(|| self.refuse(name, format_args!("must be at most {MAX_LABEL} bytes")))
    }

    fn digest(&mut self, name: &str) -> Result<Digest, String> {
        self.text(name)?.parse().map_err(|reason| self.refuse(name, reason))
    }

    fn number<N: TryFrom<i64>>(&mut self, name: &str) -> Result<N, String> {
        let json = self.take(name);
        let number = if json.is_null() { Some(0) } else { json.as_i64() };
        let number = number.ok_or_else(|| self.refuse(name, "must be an integer"))?;
        N::try_from(number).map_err(|_| self.refuse(name, "must not be negative"))
    }

    fn object(&mut self) -> Result<StoredObject, String> {
        let object = Object {
            hash: self.digest("hash")?,
            interface_hash: self.digest("interfaceHash")?,
            semantic_id: self.label("semanticId")?,
            provenance: self.label("provenance")?,
        };
        let payload = BASE64.decode(self.text("payload")?.replace(['\r', '\n'], ""));
        let payload = payload.map_err(|_| self.refuse("payload", "must be padded base64"))?;
        match Digest::of(&payload) {
            actual if actual == object.hash => Ok(StoredObject { object, payload }),
            actual => Err(self.refuse("hash", format_args!("does not match the payload, whose hash is {actual}"))),
        }
    }

    fn world(&mut self) -> Result<World, String> {
        Ok(World {
            reference: self.digest("ref")?,
            revision: self.number("revision")?,
            state_root: self.digest("stateRoot")?,
            log_head: self.digest("logHead")?,
        })
    }

    fn entry(&mut self) -> Result<Entry, String> {
        let header = self.inner("header", |header| {
            Ok(Header {
                entry_index: header.number("entryIndex")?,
                semantics_epoch: header.number("semanticsEpoch")?,
                transition_fn: header.digest("transitionFn")?,
                interpreter: header.digest("interpreter")?,
                prev_entry_hash: header.digest("prevEntryHash")?,
                written_by: header.label("writtenBy")?,
            })
        })?;
        Ok(Entry { header, entry_hash: self.digest("entryHash")?, transition_ref: self.digest("transitionRef")? })
    }

    fn commit(&mut self) -> Result<Commit, String> {
        let invocation_id = Some(self.label("invocationId")?).filter(|id| !id.is_empty());
        if invocation_id.as_deref().is_some_and(|id| !Commit::is_receipt_id(id)) {
            return Err(self.refuse("invocationId", "must be rest:<id>"));
        }
        let head = Some(self.text("observedHead")?).filter(|head| !head.is_empty());
        let head = head.map(|head| head.parse::<Digest>()).transpose();
        let objects = match self.take("objects") {
            Json::Array(objects) => objects,
            Json::Null => Vec::new(),
            _ => return Err(self.refuse("objects", "must be an array")),
        };
        let object = |(position, json)| Self::read(format!("objects[{position}]."), json, Self::object);
        Ok(Commit {
            invocation_id,
            observed_head: head.map_err(|reason| self.refuse("observedHead", reason))?,
            objects: objects.into_iter().enumerate().map(object).collect::<Result<_, _>>()?,
            world: self.inner("nextWorld", Self::world)?,
            entry: self.inner("entry", Self::entry)?,
        })
    }
}

impl Commit {
    /// Reads the body of `POST /v1/commit`, and checks each payload against its hash.
    pub fn parse(body: &[u8]) -> Result<Self, String> {
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        let json = serde_json::from_slice(body).map_err(|error| format!("the commit is not valid JSON: {error}"))?;
        Fields::read(String::new(), json, Fields::commit)
    }

    pub fn is_receipt_id(id: &str) -> bool {
        id.strip_prefix("rest:").is_some_and(|rest| !rest.is_empty())
    }

    /// The bytes that its leaf binds.
    pub fn manifest(&self) -> String {
        let objects: Vec<_> = self.objects.iter().map(|stored| stored.object.clone()).collect();
        Leaf::manifest(&self.entry, &self.world, &objects)
    }
}

impl From<StoredObject> for Object {
    fn from(stored: StoredObject) -> Self {
        stored.object
    }
}
