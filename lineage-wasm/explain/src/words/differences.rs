//! The values that a back-test changes, in words.

use lineage_rules::domain::Domain;
use lineage_rules::whatif::{Difference, ValueChange, ValueName};

use super::{Words, capitalised};

impl Words {
    /// `domain` holds the tested rules.
    pub fn value_name(self, domain: &Domain, name: &ValueName) -> String {
        capitalised(&match name {
            ValueName::Field { entity, field } => {
                format!("{}: {}", self.entity(domain, entity), self.field(domain, entity, field))
            }
            ValueName::Cost => self.text("cost"),
        })
    }

    /// A sentence for each value that differs.
    pub fn value_changes(self, domain: &Domain, difference: &Difference) -> Vec<String> {
        let intent = difference.intent_id.as_ref().and_then(|intent| domain.intent(intent));
        let sentence = |change: &ValueChange| {
            let unit = match &change.name {
                ValueName::Field { entity, field } => domain.field(entity, field).and_then(|field| field.unit.clone()),
                ValueName::Cost => intent.and_then(|intent| intent.cost.as_ref()?.unit.clone()),
            };
            let [from, to] = [&change.from, &change.to].map(|value| self.mention(value, unit.as_deref()));
            self.say(
                "value-changed",
                &[("label", &self.value_name(domain, &change.name)), ("from", &from), ("to", &to)],
            )
        };
        difference.values.iter().map(sentence).collect()
    }
}
