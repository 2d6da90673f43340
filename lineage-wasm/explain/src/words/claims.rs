//! What a claim's result means, for a reader who has no English.

use lineage_proof::verify::{Finding, KeySource, Standing};

use super::{ENGLISH, Words};

impl Words {
    /// `proof` knows no language, so its finding is in English. In any other, each result has one sentence, which
    /// carries every reservation that the finding might.
    pub fn finding(self, finding: &Finding) -> String {
        let reason = if self.is_english() { finding.reason.clone() } else { self.meaning(finding) };
        match finding.entry {
            Some(entry) => self.say("claim-at-entry", &[("entry", &entry.to_string()), ("reason", &reason)]),
            None => reason,
        }
    }

    fn is_english(self) -> bool {
        self.language().split('-').next() == Some(ENGLISH)
    }

    fn meaning(self, finding: &Finding) -> String {
        let id = match finding.standing {
            Standing::Holds => "claim-holds",
            Standing::Fails => "claim-fails",
            Standing::NotChecked => "claim-not-checked",
        };
        let mut sentences = vec![self.say(id, &[("a", &format!("{:?}", finding.claim))])];
        sentences.extend(finding.key.map(|key| match key {
            KeySource::Given | KeySource::Successor => self.say("claim-key", &[("a", "given")]),
            KeySource::Server | KeySource::File => self.say("claim-key", &[("a", "other")]),
            KeySource::Unconfirmed => self.text("key-unconfirmed"),
            KeySource::Retired => self.text("key-retired"),
            KeySource::FormerOrigin => self.text("key-former-origin"),
        }));
        sentences.extend(finding.as_of.map(|time| self.say("claim-as-of", &[("a", &self.time(time))])));
        sentences.join(" ")
    }
}
