//! Evidence files: bundles under one signature, to be checked with no server. `docs/evidence.md` has the layout.

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::bytes::{Cursor, Malformed, put_bytes, put_number};
use crate::log::{Digest, Note, SigningKey, VerifierKey};
use crate::value::{Name, read_json};

const MAGIC: &[u8] = b"lineage-evidence\n";
const VERSION: u8 = 1;
/// The magic, the version, the file's length and a check of those three. Every version starts so.
const HEADER: usize = MAGIC.len() + 1 + 8 + 8;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EvidenceError {
    #[error("this is not a Lineage evidence file")]
    Foreign,
    #[error("the evidence file has format {0}, which is newer than this reader; use a newer Lineage")]
    Newer(u8),
    #[error("the evidence file is cut off after {0} bytes; fetch or copy it again")]
    CutOff(usize),
    #[error("the evidence file was altered: {0}")]
    Altered(#[from] Malformed),
}

/// What the records of a file are, taken together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Every record of the domain, and the leaves of all else.
    Domain,
    /// The whole lineage of the cover's subject.
    Row,
    Decision,
    /// Those that the server chose for the query.
    List,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub domain: Name,
    pub key: String,
    pub scope: Scope,
    /// The question that the file answers, as a query string.
    pub query: String,
    /// The answer is as of the log's first entries, this many.
    pub size: u64,
}

/// A file whose every byte is as the key that it names signed it. Its records are not yet checked.
#[derive(Clone, Debug)]
pub struct Evidence<'a> {
    pub manifest: Manifest,
    pub key: VerifierKey,
    /// The signed note that ends it. While a log signs with two keys, it has a line by each.
    pub seal: &'a str,
    pub bundles: Vec<&'a [u8]>,
}

fn header(version: u8, length: u64) -> Vec<u8> {
    let start = [MAGIC, &[version], &length.to_be_bytes()].concat();
    [&start, &Digest::of(&start).0[..8]].concat()
}

/// Two lines, so that it can never be read as a checkpoint, which has three.
fn statement(body: Digest) -> String {
    format!("lineage-evidence/v{VERSION}\n{body}\n")
}

/// The header's own check tells a changed version or length from a newer or a cut-off file.
fn after_header(bytes: &[u8]) -> Result<&[u8], EvidenceError> {
    let Some((head, rest)) = bytes.split_at_checked(HEADER) else {
        let has_begun = bytes.iter().zip(MAGIC).all(|(byte, expected)| byte == expected);
        return Err(if has_begun { EvidenceError::CutOff(bytes.len()) } else { EvidenceError::Foreign });
    };
    let mut fields = Cursor(&head[MAGIC.len()..]);
    let (version, length) = (fields.byte()?, u64::from_be_bytes(fields.array()?));
    let expected = header(version, length);
    match version {
        _ if !head.starts_with(MAGIC.trim_ascii_end()) && !expected.ends_with(fields.0) => Err(EvidenceError::Foreign),
        _ if head != expected || version == 0 => Err(Malformed("its header does not match its own check").into()),
        VERSION if length > bytes.len() as u64 => Err(EvidenceError::CutOff(bytes.len())),
        VERSION if length < bytes.len() as u64 => Err(Malformed("bytes were added to it").into()),
        VERSION => Ok(rest),
        newer => Err(EvidenceError::Newer(newer)),
    }
}

/// Writes a file a piece at a time: the start, each bundle, and the end.
pub struct EvidenceWriter {
    body: Sha256,
}

impl EvidenceWriter {
    /// Also gives the file's first bytes. They hold its length, so they need that of each bundle.
    pub fn start(manifest: &Manifest, lengths: &[usize], key: &SigningKey) -> (Self, Vec<u8>) {
        let mut opening = Vec::new();
        put_bytes(&mut opening, serde_json::to_vec(manifest).unwrap_or_default());
        put_number(&mut opening, lengths.len() as u64);
        let mut prefixes = Vec::new();
        lengths.iter().for_each(|length| put_number(&mut prefixes, *length as u64));
        // Every statement and every signature is as long as any other.
        let seal = key.sign(&statement(Digest::default())).len();
        let length = HEADER + opening.len() + prefixes.len() + lengths.iter().sum::<usize>() + seal;
        let writer = Self { body: Sha256::new_with_prefix(&opening) };
        (writer, [header(VERSION, length as u64), opening].concat())
    }

    pub fn add(&mut self, out: &mut Vec<u8>, bundle: &[u8]) {
        let start = out.len();
        put_bytes(out, bundle);
        self.body.update(&out[start..]);
    }

    pub fn finish(&self, out: &mut Vec<u8>, key: &SigningKey) {
        out.extend(key.sign(&statement(Digest(self.body.clone().finalize().into()))).bytes());
    }
}

impl<'a> Evidence<'a> {
    pub fn write(manifest: &Manifest, bundles: Vec<Vec<u8>>, key: &SigningKey) -> Vec<u8> {
        let lengths: Vec<_> = bundles.iter().map(Vec::len).collect();
        let (mut writer, mut out) = EvidenceWriter::start(manifest, &lengths, key);
        bundles.into_iter().for_each(|bundle| writer.add(&mut out, &bundle));
        writer.finish(&mut out, key);
        out
    }

    pub fn read(bytes: &'a [u8]) -> Result<Self, EvidenceError> {
        let rest = after_header(bytes)?;
        let changed = Malformed("its bytes are not those that the log signed");
        let mut cursor = Cursor(rest);
        let mut sections = || {
            let manifest = cursor.bytes()?;
            Ok((manifest, (0..cursor.number::<u32>()?).map(|_| cursor.bytes()).collect::<Result<Vec<_>, _>>()?))
        };
        let (manifest, bundles) = sections().map_err(|_: Malformed| changed)?;
        let (body, seal) = rest.split_at(rest.len() - cursor.0.len());
        let seal = str::from_utf8(seal).map_err(|_| changed)?;
        let note = Note::parse(seal).ok().filter(|note| note.text == statement(Digest::of(body))).ok_or(changed)?;
        let manifest: Manifest = read_json(manifest).ok_or(changed)?;
        let key = manifest.key.parse().ok().filter(|key| note.verify(key).is_ok()).ok_or(changed)?;
        Ok(Self { manifest, key, seal, bundles })
    }
}
