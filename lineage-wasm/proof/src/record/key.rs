//! The record that logs a key statement. It holds nothing secret, so it has a fixed seed and follows from the statement
//! alone. A reader of the public leaves can thus tell that the statements in a checkpoint are those in the log.

use super::{Draft, Envelope, Sealed, Seed, Tag};
use crate::log::{Digest, KeyStatement};
use crate::value::Name;

impl KeyStatement {
    pub const SEED: Seed = [0; 16];

    pub fn draft(&self) -> Draft {
        let mut draft = Draft::new(Envelope::new(self.kind(), Name::default(), None, self.time));
        draft.note(Tag::Statement, Name::new(&self.note));
        draft
    }

    pub fn record_digest(&self) -> Digest {
        Sealed::seal(&mut self.draft(), Self::SEED, self.time).digest()
    }
}
