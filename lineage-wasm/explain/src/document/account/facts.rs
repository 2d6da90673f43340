//! What a decision used and changed, with labels and units.

use lineage_proof::log::Kind;
use lineage_proof::value::{Gap, Type, Value};
use lineage_rules::domain::{Domain, Intent, Source};
use serde_json::Value as Json;

use super::Fact;
use crate::document::Explainer;
use crate::document::{FieldChange, Item, ScoreView};
use crate::words::{Words, capitalised, humanised, isolated};

pub(super) fn fact(label: &str, value: &Value, unit: Option<&str>, words: Words) -> Fact {
    let hidden = if let Value::Gap(gap) = value { Some(*gap).filter(|gap| gap.is_hidden()) } else { None };
    Fact { label: capitalised(label), value: words.value(value, unit), note: None, hidden }
}

fn from_json(json: &Json, kind: Option<&Type>) -> Value {
    match json {
        _ if *json == Value::WITHHELD.to_json() => Value::WITHHELD,
        _ if *json == Value::ERASED.to_json() => Value::ERASED,
        Json::String(text) if kind.is_none() => Value::text(text),
        _ => {
            let guess = if json.is_boolean() { &Type::Bool } else { &Type::Json };
            Value::from_json(json, kind.unwrap_or(guess)).unwrap_or_else(|_| Value::Json(json.to_string().into()))
        }
    }
}

impl Fact {
    /// The fields of a row's state, as a document gives it.
    pub fn of_state(state: &Json, domain: &Domain, entity: &str, words: Words) -> Vec<Self> {
        let fields = state.as_object().into_iter().flatten().filter(|(name, _)| *name != "id").map(|(name, json)| {
            let field = domain.field(entity, name);
            let value = from_json(json, field.map(|field| &field.kind));
            fact(&words.field(domain, entity, name), &value, field.and_then(|field| field.unit.as_deref()), words)
        });
        fields.collect()
    }
}

/// The parameters, as they were given.
pub fn given(item: &Item, intent: Option<&Intent>, words: Words) -> Vec<Fact> {
    let whole = from_json(&item.params, None);
    if whole.is_hidden() {
        let note = (whole == Value::WITHHELD && item.kind == Kind::Recorded).then(|| words.text("inputs-not-shared"));
        return vec![Fact { note, ..fact(&words.text("inputs"), &whole, None, words) }];
    }
    let facts = item.params.as_object().into_iter().flatten().map(|(name, json)| {
        let Some((intent, param)) = intent.and_then(|intent| Some((intent, intent.param(name)?))) else {
            return fact(&humanised(name), &from_json(json, None), None, words);
        };
        let inputs = param.from.iter().filter_map(|input| Some(words.label(&intent.param(input)?.field)));
        let note = match words.all_of(&inputs.collect::<Vec<_>>()) {
            inputs if !inputs.is_empty() => Some(words.say("computed-from", &[("inputs", &inputs)])),
            _ => param.field.protected.then(|| words.text("protected")),
        };
        let (value, unit) = (from_json(json, Some(&param.field.kind)), param.field.unit.as_deref());
        Fact { note, ..fact(&words.label(&param.field), &value, unit, words) }
    });
    facts.collect()
}

/// A model's score, and each factor's weight.
pub fn scored(score: &ScoreView, words: Words) -> Vec<Fact> {
    let (value, factors) = match score {
        ScoreView::Open { value, factors } => (value, &factors[..]),
        ScoreView::Hidden(gap) => (gap, &[][..]),
    };
    let weights = factors.iter().map(|factor| {
        fact(&words.say("source-weight", &[("name", &humanised(&factor.name))]), &factor.weight, None, words)
    });
    [fact(&words.text("source-score"), value, None, words)].into_iter().chain(weights).collect()
}

/// The stored values that the checks which ran could read.
pub fn read(reading: &Explainer, words: Words) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (position, step) in reading.ran() {
        let paths = reading.shown_rule(position).into_iter().flat_map(|rule| rule.expr.probes());
        for (expr, hop) in paths.filter_map(|expr| Some((expr, expr.path()?.hops.last()?))) {
            let is_new = step.root.is_some_and(|slot| matches!(reading.plan.slots[slot].source, Source::Added(_)));
            let Some(field) = reading.domain.field_of(hop).filter(|_| !is_new) else { continue };
            let label =
                words.say("named", &[("a", &words.entity(reading.domain, &hop.entity)), ("b", &words.label(field))]);
            let before =
                lineage_rules::engine::Facts { writes: &[], ..reading.facts(Some(position)) }.value(expr).into();
            let found = fact(&label, &before, field.unit.as_deref(), words);
            facts.extend((!facts.contains(&found)).then_some(found));
        }
    }
    facts
}

pub fn changed(change: &FieldChange, domain: &Domain, words: Words) -> Fact {
    let id = change.id.as_text().map(|id| format!(" {}", isolated(id))).unwrap_or_default();
    let row = words.entity(domain, &change.entity) + &id;
    let Some(field) = change.field.as_text() else {
        let value = if change.field.is_null() { Value::text(words.text("removed")) } else { change.field.clone() };
        return fact(&row, &value, None, words);
    };
    let unit = domain.field(&change.entity, field).and_then(|field| field.unit.as_deref());
    let plain =
        |value: &Value| if let Value::Json(_) = value { from_json(&value.to_json(), None) } else { value.clone() };
    let was = !change.before.is_null() && !change.before.is_hidden();
    let note = was.then(|| words.say("was", &[("a", &words.value(&plain(&change.before), unit))]));
    let label = words.say("named", &[("a", &row), ("b", &words.field(domain, &change.entity, field))]);
    Fact { note, ..fact(&label, &plain(&change.after), unit, words) }
}

/// Names the facts that this reader lacks.
pub fn lacking<'a>(facts: impl Iterator<Item = &'a Fact> + Clone, words: Words) -> Vec<String> {
    let sentence = |(id, is_erased): (&str, bool)| {
        let hidden = facts.clone().filter(|fact| fact.hidden.is_some_and(|gap| (gap == Gap::Erased) == is_erased));
        let labels: Vec<_> = hidden.map(|fact| words.quoted(&fact.label)).collect();
        (!labels.is_empty()).then(|| words.say(id, &[("labels", &words.all_of(&labels))]))
    };
    [("lacks-withheld", false), ("lacks-erased", true)].into_iter().filter_map(sentence).collect()
}
