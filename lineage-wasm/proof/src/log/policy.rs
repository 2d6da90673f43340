//! Witnesses and their quorum, in the format of c2sp.org/tlog-policy.

use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};

use super::note::{key_id, time_of};
use super::{Checkpoint, LogKey, Note, NoteError, VerifierKey};

const ML_DSA_44: u8 = 0x06;
const ML_DSA_44_KEY_BYTES: usize = 1312;
/// Of logs, and of witnesses and groups together. A server may hand a page its policy.
const MAX_LINES: usize = 128;

/// Whether an ML-DSA-44 signature holds: key, message, signature. It is passed in, to stay out of a customer's download.
pub type MlDsa = fn(&[u8], &[u8], &[u8]) -> bool;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WitnessKey {
    /// Of either type.
    Ed25519(VerifierKey),
    MlDsa44 {
        name: String,
        public: Vec<u8>,
    },
}

#[derive(Clone, Debug)]
pub struct Witness {
    pub key: WitnessKey,
    /// What comes before `/add-checkpoint`.
    pub url: Option<String>,
}

/// A witness or a group, under the name that the file gives it.
#[derive(Clone, Debug)]
struct Named {
    name: String,
    member: Member,
    is_in_group: bool,
}

#[derive(Clone, Debug)]
enum Member {
    /// By its place among the witnesses.
    Witness(usize),
    /// Of earlier names, by their places.
    Group { needed: usize, of: Vec<usize> },
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// The logs that it accepts, as it writes their keys. With none, any.
    pub logs: Vec<String>,
    pub witnesses: Vec<Witness>,
    names: Vec<Named>,
    /// `None` for `quorum none`.
    quorum: Option<usize>,
}

impl WitnessKey {
    pub fn name(&self) -> &str {
        match self {
            Self::Ed25519(key) => key.name(),
            Self::MlDsa44 { name, .. } => name,
        }
    }

    pub fn public(&self) -> &[u8] {
        match self {
            Self::Ed25519(key) => key.public(),
            Self::MlDsa44 { public, .. } => public,
        }
    }

    /// The Unix time of its cosignature on a checkpoint. `None` if there is none, or none that this reader can check.
    pub fn cosigned_at(&self, checkpoint: &Checkpoint, ml_dsa: Option<MlDsa>) -> Result<Option<u64>, NoteError> {
        let note = Note::parse(&checkpoint.note)?;
        let (name, public, holds) = match (self, ml_dsa) {
            (Self::MlDsa44 { name, public }, Some(holds)) => (name, public, holds),
            (Self::MlDsa44 { .. }, None) => return Ok(None),
            (Self::Ed25519(key), _) => {
                return match note.cosigned_at(key) {
                    Err(NoteError::Unsigned(_)) => Ok(None),
                    time => time.map(Some),
                };
            }
        };
        let mut latest = None;
        for line in note.signatures_by(name, key_id(name, ML_DSA_44, public)) {
            let is_signed = |time: &u64| {
                subtree_message(name, *time, checkpoint).is_some_and(|message| holds(public, &message, &line[8..]))
            };
            let time = time_of(line).filter(is_signed).ok_or_else(|| NoteError::BadSignature(name.clone()))?;
            latest = latest.max(Some(time));
        }
        Ok(latest)
    }
}

/// c2sp.org/tlog-cosignature, "ML-DSA-44 signed message", for a whole tree.
fn subtree_message(name: &str, time: u64, checkpoint: &Checkpoint) -> Option<Vec<u8>> {
    let length = |text: &str| u8::try_from(text.len()).ok();
    let pieces: [&[u8]; 9] = [
        b"subtree/v1\n\0",
        &[length(name)?],
        name.as_bytes(),
        &time.to_be_bytes(),
        &[length(&checkpoint.origin)?],
        checkpoint.origin.as_bytes(),
        &0u64.to_be_bytes(),
        &checkpoint.size.to_be_bytes(),
        &checkpoint.root.0,
    ];
    Some(pieces.concat())
}

/// The name, type and bytes of a verifier key of any type.
fn any_key(text: &str) -> Result<(&str, u8, Vec<u8>), String> {
    let fields = || {
        let (name, rest) = text.split_once('+').filter(|(name, _)| !name.is_empty())?;
        let (id, body) = rest.split_once('+')?;
        let body = BASE64.decode(body).ok()?;
        let (algorithm, public) = body.split_first()?;
        Some((name, id, *algorithm, public.to_vec()))
    };
    let (name, id, algorithm, public) = fields().ok_or("a key reads name+id+base64")?;
    let is_own_id = hex::encode(key_id(name, algorithm, &public)) == id;
    if is_own_id { Ok((name, algorithm, public)) } else { Err("the key does not match its own id".into()) }
}

impl FromStr for WitnessKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match any_key(text)? {
            (name, ML_DSA_44, public) if public.len() == ML_DSA_44_KEY_BYTES => {
                Ok(Self::MlDsa44 { name: name.into(), public })
            }
            _ => text.parse().map(Self::Ed25519).map_err(|_| "a witness's key is Ed25519 or ML-DSA-44".into()),
        }
    }
}

impl Policy {
    /// Whether its `log` lines allow a log, under today's key or an earlier one.
    pub fn accepts_log(&self, log: &LogKey) -> bool {
        self.logs.is_empty() || log.all().any(|key| self.logs.contains(&key.to_string()))
    }

    /// A log cosigns its own checkpoints, and must not pass for a witness by that.
    pub fn witness_with_key_of(&self, log: &LogKey) -> Option<&Witness> {
        self.witnesses.iter().find(|witness| log.all().any(|key| key.public() == witness.key.public()))
    }

    /// Whether it needs any witness at all.
    pub fn has_quorum(&self) -> bool {
        self.quorum.is_some()
    }

    /// Whether the witnesses for whose places `has_cosigned` is true make a quorum. `quorum none` is never met, since
    /// it vouches for nothing.
    pub fn is_met(&self, has_cosigned: &dyn Fn(usize) -> bool) -> bool {
        let mut met: Vec<bool> = Vec::new();
        for named in &self.names {
            met.push(match &named.member {
                Member::Witness(place) => has_cosigned(*place),
                Member::Group { needed, of } => of.iter().filter(|member| met[**member]).count() >= *needed,
            });
        }
        self.quorum.is_some_and(|quorum| met[quorum])
    }

    fn place_of(&self, name: &str) -> Result<usize, String> {
        let place = self.names.iter().position(|named| named.name == name);
        place.ok_or_else(|| format!("no earlier line defines {name:?}"))
    }

    fn define(&mut self, name: &str, member: Member) -> Result<(), String> {
        if name == "none" || self.place_of(name).is_ok() {
            return Err(format!("the name {name:?} is taken"));
        }
        self.names.push(Named { name: name.into(), member, is_in_group: false });
        Ok(())
    }

    fn add_witness(&mut self, name: &str, key: &str, url: Option<&str>) -> Result<(), String> {
        let key: WitnessKey = key.parse()?;
        if self.witnesses.iter().any(|witness| witness.key.public() == key.public()) {
            return Err("an earlier witness has the same key, and would count twice".into());
        }
        self.define(name, Member::Witness(self.witnesses.len()))?;
        self.witnesses.push(Witness { key, url: url.map(Into::into) });
        Ok(())
    }

    fn add_group(&mut self, name: &str, threshold: &str, members: &[&str]) -> Result<(), String> {
        let needed = match threshold {
            "any" => Some(1),
            "all" => Some(members.len()),
            number => number.parse().ok(),
        };
        let needed = needed.filter(|needed| (1..=members.len()).contains(needed));
        let needed = needed.ok_or("a group needs `any`, `all`, or a number from 1 to that of its members")?;
        let mut of = Vec::new();
        for member in members {
            let place = self.place_of(member)?;
            if std::mem::replace(&mut self.names[place].is_in_group, true) {
                return Err(format!("{member:?} is in a group already, and would count twice"));
            }
            of.push(place);
        }
        self.define(name, Member::Group { needed, of })
    }

    /// True if it is the quorum's.
    fn add_line(&mut self, words: &[&str]) -> Result<bool, String> {
        match *words {
            ["log", key] | ["log", key, _] => any_key(key).map(|_| self.logs.push(key.into()))?,
            ["witness", name, key] => self.add_witness(name, key, None)?,
            ["witness", name, key, url] => self.add_witness(name, key, Some(url))?,
            ["group", name, threshold, ref members @ ..] => self.add_group(name, threshold, members)?,
            ["quorum", "none"] => {}
            ["quorum", name] => self.quorum = Some(self.place_of(name)?),
            _ => {
                return Err(
                    "a line reads `log KEY [URL]`, `witness NAME KEY [URL]`, `group NAME any|all|NUMBER NAME…` \
                    or `quorum NAME`"
                        .into(),
                );
            }
        }
        if self.logs.len().max(self.names.len()) > MAX_LINES {
            return Err(format!("a policy has at most {MAX_LINES} logs, and as many witnesses and groups"));
        }
        Ok(words[0] == "quorum")
    }
}

impl FromStr for Policy {
    type Err = String;

    /// A byte order mark and carriage returns, which editors add, are passed over.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut policy = Self::default();
        let mut has_quorum_line = false;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (line, number) in text.split(['\n', '\r']).zip(1usize..) {
            let words: Vec<_> = line.split_ascii_whitespace().collect();
            if words.first().is_none_or(|first| first.starts_with('#')) {
                continue;
            }
            let is_quorum = policy.add_line(&words).map_err(|problem| format!("line {number}: {problem}"))?;
            if is_quorum && std::mem::replace(&mut has_quorum_line, true) {
                return Err(format!("line {number}: a policy has only one `quorum`"));
            }
        }
        if has_quorum_line { Ok(policy) } else { Err("it has no line `quorum NAME`".into()) }
    }
}
