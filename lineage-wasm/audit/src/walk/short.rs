//! Hashes as pages and the terminal print them: their first digits.

use std::ops::RangeInclusive;

use lineage_proof::log::Digest;

/// As many digits as [`Digest::short`] gives, or more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShortHash(RangeInclusive<Digest>);

impl ShortHash {
    /// Reads `1a2b3c4d`, with or without `sha256:` before it and an ellipsis after it.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let digits = text.strip_prefix("sha256:").unwrap_or(&text).trim_end_matches(['…', '.']);
        let missing = 64usize.checked_sub(digits.len()).filter(|missing| (1..=56).contains(missing))?;
        let filled = |digit: &str| format!("sha256:{digits}{}", digit.repeat(missing)).parse().ok();
        Some(Self(filled("0")?..=filled("f")?))
    }

    /// The hashes that start so.
    pub fn range(&self) -> &RangeInclusive<Digest> {
        &self.0
    }

    pub fn matches(&self, hash: Digest) -> bool {
        self.0.contains(&hash)
    }
}
