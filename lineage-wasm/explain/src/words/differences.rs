//! The values that a back-test changes, in words.

use lineage_rules::domain::{Domain, Field, Intent};
use lineage_rules::whatif::{Difference, ValueChange, ValueName};

use super::{Words, capitalised};

impl Words {
    /// `domain` holds the tested rules.
    pub fn value_name(self, domain: &Domain, name: &ValueName) -> String {
        capitalised(&match name {
            ValueName::Named { .. } => match domain.intents.iter().find_map(|intent| declared(intent, name)) {
                Some(field) => self.label(field),
                None => name.to_string(),
            },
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
                ValueName::Named { .. } => intent.and_then(|intent| declared(intent, &change.name)?.unit.clone()),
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

/// The label and unit of a named value, or of its member.
fn declared<'a>(intent: &'a Intent, name: &ValueName) -> Option<&'a Field> {
    let ValueName::Named { value, member } = name else { return None };
    let value = intent.value(value)?;
    member.as_ref().map_or(Some(&value.field), |member| value.members.iter().find(|own| own.name == *member))
}
