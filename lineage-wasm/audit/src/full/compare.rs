//! A logged record beside the auditor's own.

use lineage_proof::record::{Draft, Part, Tag};
use lineage_proof::value::Value;

pub(super) enum Agreement {
    Same,
    /// They differ only where a value was erased, or the verdict rests on one.
    Erased,
    Differs(String),
}

/// A lost value is compared with nothing.
fn agree(logged: &Value, own: &Value) -> bool {
    match (logged, own) {
        (Value::List(logged), Value::List(own)) => {
            logged.len() == own.len() && logged.iter().zip(own).all(|(a, b)| agree(a, b))
        }
        _ => logged == own || *logged == Value::ERASED || *own == Value::ERASED,
    }
}

/// `needs_erased` says that the auditor's own verdict met an erased value.
pub(super) fn compare(logged: &Draft, own: &Draft, needs_erased: bool) -> Agreement {
    let (stated, found) = (logged.envelope.status, own.envelope.status);
    if logged.parts == own.parts && stated == found {
        return Agreement::Same;
    }
    // An attempted row keeps null for what cannot be computed, an erased value included.
    let has_lost = |draft: &Draft| draft.parts.iter().any(|part| part.value == Value::ERASED);
    let excused = |part: &Part| part.label.tag == Tag::Tried && (has_lost(logged) || has_lost(own));
    let differs = |(a, b): &(&Part, &Part)| a.label != b.label || !(agree(&a.value, &b.value) || excused(a));
    let mut differing = logged.parts.iter().zip(&own.parts).filter(differs);
    // A false reading is the cause of a false verdict, so it is the one to name.
    let misread = differing
        .clone()
        .find(|(a, b)| a.label == b.label && matches!(a.label.tag, Tag::Read | Tag::Total | Tag::Secret));
    let name = |status: Option<lineage_proof::record::Status>| status.map_or("nothing", |status| status.name());
    Agreement::Differs(match (misread, differing.next()) {
        (Some((part, _)), _) => format!("{} is not what the earlier records give", part.label),
        _ if needs_erased => return Agreement::Erased,
        _ if stated != found => format!("it states the verdict {}, but its rules give {}", name(stated), name(found)),
        (_, Some((part, _))) => format!("{} is not what its rules give", part.label),
        _ if logged.parts.len() != own.parts.len() => "it states more or fewer changes than its rules make".into(),
        _ => return Agreement::Erased,
    })
}
