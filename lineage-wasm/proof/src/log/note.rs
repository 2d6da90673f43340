//! C2SP signed notes, with Ed25519 signatures and cosignatures.

use std::fmt;
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use ed25519_dalek::{Signature, Signer};

use super::Digest;

const SIGNATURE: u8 = 0x01;
const COSIGNATURE: u8 = 0x04;
const MAX_SIGNATURES: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoteError {
    #[error("the checkpoint is malformed: {0}")]
    Malformed(&'static str),
    #[error("the checkpoint is not signed by the key {0}")]
    Unsigned(String),
    #[error("the checkpoint's signature by {0} is wrong")]
    BadSignature(String),
    #[error("the checkpoint is of the log {found}, but the key is of {expected}")]
    OtherOrigin { found: String, expected: String },
    #[error("a forged succession: {0}")]
    Forged(&'static str),
    #[error("the checkpoint is signed only by a key that the log retired at {0} entries")]
    Retired(u64),
}

/// `name+id+base64`, of a log or of a witness.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifierKey {
    name: String,
    algorithm: u8,
    public: ed25519_dalek::VerifyingKey,
}

impl VerifierKey {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a witness's, whose signatures bear a time.
    pub fn cosigns(&self) -> bool {
        self.algorithm == COSIGNATURE
    }

    /// The same key, as the maker of dated cosignatures.
    pub fn as_cosigner(&self) -> Self {
        Self { algorithm: COSIGNATURE, ..self.clone() }
    }

    /// The same key, under the name of a further log of the same server: `ORIGIN/name`.
    pub fn for_log(&self, name: &str) -> Self {
        Self { name: format!("{}/{name}", self.name), ..self.clone() }
    }

    /// The same key, for a log that goes on under another origin.
    pub fn named(&self, name: &str) -> Result<Self, String> {
        Ok(Self { name: log_name(name)?, ..self.clone() })
    }

    pub fn public(&self) -> &[u8; 32] {
        self.public.as_bytes()
    }

    /// What a log publishes of its next key. It leaves out the name, and so outlasts a change of origin.
    pub fn commitment(&self) -> Digest {
        Digest::of(self.public())
    }

    fn id(&self) -> [u8; 4] {
        key_id(&self.name, self.algorithm, self.public.as_bytes())
    }

    fn label(&self) -> String {
        format!("{}+{}", self.name, hex::encode(self.id()))
    }

    fn accepts(&self, text: &str, signature: &[u8]) -> bool {
        let (message, signature) = match signature.split_first_chunk() {
            Some((time, rest)) if self.cosigns() => (cosigned_message(text, u64::from_be_bytes(*time)), rest),
            _ => (text.to_owned(), signature),
        };
        Signature::from_slice(signature)
            .is_ok_and(|signature| self.public.verify_strict(message.as_bytes(), &signature).is_ok())
    }
}

pub(super) fn key_id(name: &str, algorithm: u8, public: &[u8]) -> [u8; 4] {
    let [a, b, c, d, ..] = Digest::of_all(&[name.as_bytes(), &[b'\n', algorithm], public]).0;
    [a, b, c, d]
}

/// c2sp.org/tlog-cosignature.
fn cosigned_message(text: &str, seconds: u64) -> String {
    format!("cosignature/v1\ntime {seconds}\n{text}")
}

pub(super) fn signature_line(name: &str, body: &[&[u8]]) -> String {
    format!("— {name} {}\n", BASE64.encode(body.concat()))
}

fn is_key_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || c.is_control() || c == '+')
}

fn log_name(name: &str) -> Result<String, String> {
    match is_key_name(name) {
        true => Ok(name.into()),
        false => Err(format!("{name:?} cannot name a log: it must not be empty or hold a space or a plus sign")),
    }
}

/// The name, id, algorithm and bytes of a key of either kind.
fn key_fields(text: &str) -> Option<(&str, &str, u8, [u8; 32])> {
    let (name, rest) = text.split_once('+').filter(|(name, _)| is_key_name(name))?;
    let (id, body) = rest.split_once('+')?;
    let body = BASE64.decode(body).ok()?;
    let (algorithm, bytes) = body.split_first()?;
    Some((name, id, *algorithm, bytes.try_into().ok()?))
}

impl FromStr for VerifierKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, id, algorithm, bytes) =
            key_fields(text.trim()).ok_or("a verifier key reads name+id+base64, as `lineage key` prints it")?;
        let public = ed25519_dalek::VerifyingKey::from_bytes(&bytes)
            .ok()
            .filter(|_| [SIGNATURE, COSIGNATURE].contains(&algorithm))
            .ok_or("the verifier key is not an Ed25519 key")?;
        let key = Self { name: name.into(), algorithm, public };
        if hex::encode(key.id()) == id { Ok(key) } else { Err("the verifier key does not match its own id".into()) }
    }
}

impl fmt::Display for VerifierKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}+{}", self.label(), BASE64.encode([&[self.algorithm][..], self.public.as_bytes()].concat()))
    }
}

#[derive(Clone)]
pub struct SigningKey {
    name: String,
    secret: ed25519_dalek::SigningKey,
    /// The key before it, while that signs too.
    earlier: Option<ed25519_dalek::SigningKey>,
}

impl SigningKey {
    pub fn new(name: &str, seed: &[u8; 32]) -> Result<Self, String> {
        Ok(Self { name: log_name(name)?, secret: ed25519_dalek::SigningKey::from_bytes(seed), earlier: None })
    }

    /// The same key, for a log that goes on under another origin.
    pub fn named(&self, name: &str) -> Result<Self, String> {
        Ok(Self { name: log_name(name)?, ..self.clone() })
    }

    /// A key whose notes also have a line by `earlier`, for readers who know only that one.
    pub fn along_with(self, earlier: &Self) -> Self {
        Self { earlier: Some(earlier.secret.clone()), ..self }
    }

    pub fn verifier(&self) -> VerifierKey {
        self.verifier_of(&self.secret)
    }

    /// The oldest key that signs.
    pub fn first_verifier(&self) -> VerifierKey {
        self.verifier_of(self.earlier.as_ref().unwrap_or(&self.secret))
    }

    fn verifier_of(&self, secret: &ed25519_dalek::SigningKey) -> VerifierKey {
        VerifierKey { name: self.name.clone(), algorithm: SIGNATURE, public: secret.verifying_key() }
    }

    /// `PRIVATE+KEY+name+id+base64`. Not `Display`, so that it is never printed by accident.
    pub fn reveal(&self) -> String {
        let body = BASE64.encode([&[SIGNATURE][..], self.secret.as_bytes()].concat());
        format!("PRIVATE+KEY+{}+{body}", self.verifier().label())
    }

    /// The whole note for `text`, which ends in a newline.
    pub fn sign(&self, text: &str) -> String {
        let mut note = format!("{text}\n");
        for secret in std::iter::once(&self.secret).chain(&self.earlier) {
            let signature = secret.sign(text.as_bytes()).to_bytes();
            note += &signature_line(&self.name, &[&self.verifier_of(secret).id(), &signature]);
        }
        note
    }

    /// One more line for a checkpoint's note, which says that `text` was the newest at that Unix time.
    pub fn cosign(&self, text: &str, seconds: u64) -> String {
        let signature = self.secret.sign(cosigned_message(text, seconds).as_bytes()).to_bytes();
        signature_line(&self.name, &[&self.verifier().as_cosigner().id(), &seconds.to_be_bytes(), &signature])
    }

    /// The same key, under the name of a further log of the same server: `ORIGIN/name`.
    pub fn for_log(&self, name: &str) -> Self {
        Self { name: format!("{}/{name}", self.name), ..self.clone() }
    }
}

impl FromStr for SigningKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fields = text.trim().strip_prefix("PRIVATE+KEY+").and_then(key_fields);
        let (name, id, _, seed) =
            fields.filter(|fields| fields.2 == SIGNATURE).ok_or("a signing key reads PRIVATE+KEY+name+id+base64")?;
        let key = Self::new(name, &seed)?;
        if hex::encode(key.verifier().id()) == id {
            Ok(key)
        } else {
            Err("the signing key does not match its id".into())
        }
    }
}

/// A note whose signatures have been read, but not checked.
pub struct Note<'a> {
    pub text: &'a str,
    signatures: Vec<(&'a str, Vec<u8>)>,
}

impl<'a> Note<'a> {
    pub fn parse(note: &'a str) -> Result<Self, NoteError> {
        if note.bytes().any(|byte| byte < 0x20 && byte != b'\n') {
            return Err(NoteError::Malformed("it holds a control character"));
        }
        let blank = note.rfind("\n\n").filter(|_| note.ends_with('\n'));
        let (text, lines) = note.split_at(blank.ok_or(NoteError::Malformed("it has no signatures"))? + 1);
        let line = |line: &'a str| {
            let (name, body) = line.strip_prefix("— ")?.split_once(' ').filter(|(name, _)| is_key_name(name))?;
            Some((name, BASE64.decode(body).ok().filter(|body| body.len() > 4)?))
        };
        let signatures: Vec<_> = (lines.lines().skip(1).take(MAX_SIGNATURES + 1).map(line).collect::<Option<_>>())
            .ok_or(NoteError::Malformed("a signature line cannot be read"))?;
        if signatures.len() > MAX_SIGNATURES {
            return Err(NoteError::Malformed("it has over 100 signatures"));
        }
        Ok(Self { text, signatures })
    }

    /// What follows the key's id in each of its lines.
    pub(super) fn signatures_by(&self, name: &str, id: [u8; 4]) -> Vec<&[u8]> {
        let named = self.signatures.iter().filter(|(signer, _)| *signer == name);
        named.filter_map(|(_, body)| body.strip_prefix(&id)).collect()
    }

    /// Lines by other keys are passed over. One bad line by this key sinks the note.
    pub fn verify(&self, key: &VerifierKey) -> Result<(), NoteError> {
        let own = self.signatures_by(&key.name, key.id());
        if own.is_empty() {
            Err(NoteError::Unsigned(key.label()))
        } else if own.iter().all(|signature| key.accepts(self.text, signature)) {
            Ok(())
        } else {
            Err(NoteError::BadSignature(key.label()))
        }
    }

    /// The Unix time of the key's latest cosignature, once all of them are checked. The key may be of either type.
    pub fn cosigned_at(&self, key: &VerifierKey) -> Result<u64, NoteError> {
        let key = key.as_cosigner();
        self.verify(&key)?;
        let latest = self.signatures_by(&key.name, key.id()).into_iter().filter_map(time_of).max();
        latest.ok_or(NoteError::Malformed("a cosignature's time is out of range"))
    }
}

/// The time with which a cosignature starts, which must be below 2^63.
pub(super) fn time_of(cosignature: &[u8]) -> Option<u64> {
    i64::from_be_bytes(*cosignature.first_chunk()?).try_into().ok()
}
