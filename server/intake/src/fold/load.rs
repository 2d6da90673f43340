//! Logs a translation.

use lineage_ledger::error::{Class, Result, bad_request};
use lineage_ledger::{Ledger, Sender};
use lineage_proof::value::{RowKey, Set};
use lineage_rules::domain::Domain;
use lineage_rules::engine::Recording;

use super::Translation;
use super::ontology::TITLE;
use crate::{Import, Importable, Tally};

impl Importable for Recording {
    /// The whole translation is in memory already.
    fn bytes(&self) -> usize {
        0
    }
}

impl Translation {
    /// Adds the domain, and the effects that an earlier import did not.
    pub fn load(self, ledger: &Ledger, tally: &mut Tally, warn: impl Fn(String)) -> Result<()> {
        let unfit = |problem| bad_request(problem).at("the ontology");
        let domain = Domain::from_definition(self.definition).map_err(unfit)?;
        ledger.write_alone(|batch| {
            // A new version would replace that domain's roles and rules.
            if batch.book(&domain.name).is_ok_and(|book| book.domain().definition["title"] != TITLE) {
                return Err(bad_request(format!("the domain {} did not come from Fold; name a new one", domain.name)));
            }
            batch.add_version(&domain, None, None)?.map_err(unfit)
        })?;
        self.notes.into_iter().for_each(&warn);
        let mut changed_now = Set::<RowKey>::default();
        let effects = (1..).zip(self.recordings.into_iter().map(Ok));
        Import { unit: "effect", ..Import::new(ledger) }.run(effects, tally, |batch, recording: Recording| {
            let (origin, subjects) = (recording.origin.clone(), recording.subjects.iter());
            let changed = subjects.filter(|subject| subject.creates || subject.removes || !subject.set.is_empty());
            let changed: Vec<_> = changed.map(|subject| subject.row.clone()).collect();
            let (id, user, parent) = (origin.effect_id, origin.user, origin.parent);
            let sender = Sender { effect_id: Some(id.clone()), user, at: Some(origin.at), parent, ..Sender::default() };
            let appended = batch.record(&domain.name, &sender, recording).map_err(|error| match error.class {
                Class::KeyReused => bad_request(format!(
                    "{id:?} differs from what was imported before. Fold changes effects in place and this log \
                     cannot, so import into a new domain"
                )),
                _ => error.at(format!("{id:?}")),
            })?;
            if !appended.repeated {
                changed_now.extend(changed);
            } else if let Some(row) = changed.iter().find(|row| changed_now.remove(row)) {
                warn(format!("{row} may differ from Fold's, which applies a new effect before the older {id:?}"));
            }
            Ok(appended)
        })
    }
}
