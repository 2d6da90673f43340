//! Records as one reader may have them. Views and replies take only these, so a whole record cannot slip into one.

use super::{Passed, Verified};
use crate::record::{Closing, Record};
use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Masked(Verified<Record>);

impl Masked {
    /// On the server: withholds each part unless `shown` is true at its position.
    pub fn showing(whole: &Verified<Record>, shown: &[bool]) -> Self {
        if shown.len() == whole.parts.len() && !shown.contains(&false) {
            return Self(whole.clone());
        }
        let mut record = Record::clone(whole);
        for (position, part) in record.draft.parts.iter_mut().enumerate() {
            if shown.get(position) != Some(&true) {
                part.value = Value::WITHHELD;
                part.closed = Some(Closing::Withheld);
            }
        }
        Self(Verified(record.into()))
    }

    /// In a reader: a record that came in a bundle, whose opening gave the token.
    pub fn received(record: Verified<Record>, _: Passed) -> Self {
        Self(record)
    }

    /// For the checks and the what-ifs, which take any verified record.
    pub fn verified(&self) -> &Verified<Record> {
        &self.0
    }
}

impl std::ops::Deref for Masked {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.0
    }
}
