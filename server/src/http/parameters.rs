//! The query parameters that each route of a domain takes. Any other is refused, since a misspelt filter that
//! was ignored would give a wrong answer.

use lineage_api::parameter::*;
use lineage_ledger::error::{Result, bad_request};
use lineage_rules::language::suggest;

const READER: &[Parameter] = &[AS, VIEWER];
const SUBJECT: &[Parameter] = &[ENTITY, ID, EFFECT_ID, ATTEMPTS, WHERE];
const SELECTION: &[Parameter] = &[SAMPLE, SEED, SIZE, AFTER, LIMIT, ORDER];
/// What the reader of a bundle already holds.
const HELD: &[Parameter] = &[SINCE, RULES, VERSIONS];
/// Any route takes these, though not every route has a use for them.
const ALWAYS: [Parameter; 4] = [ACCESS_TOKEN, LANG, AS, VIEWER];

pub fn of(route: &str) -> impl Iterator<Item = Parameter> + Clone + use<> {
    let groups: &[&[Parameter]] = match route.split_once("{domain}").unwrap_or_default() {
        (_, "/decisions") => &[READER, SUBJECT, SELECTION, &[PERSON, WITHOUT_EFFECT, MODE, FORMAT, PROFILE, LANG]],
        (_, "/decisions/stream") => &[READER, SUBJECT, &[AFTER, LIMIT, LANG]],
        (_, "/outcomes" | "/outcomes/stream") => &[READER, &[WHERE, SIZE, LANG]],
        (_, "/world") => &[READER, &[ENTITY, AFTER_ROW, LIMIT]],
        ("/api/sealed/", "") => &[READER, SUBJECT, SELECTION, HELD, &[PERSON, INDEX]],
        ("/api/sealed/", "/range") => &[&[FROM, SIZE, INDEX], HELD],
        ("/api/sealed/", "/needs") => &[&[SIZE], HELD],
        ("/api/sealed/", "/reads") => &[&[FROM]],
        (_, "/reads") => &[&[lineage_api::parameter::READER, PERSON, ENTITY, ID, AFTER, LIMIT]],
        ("/api/sealed/", "/reviews") => &[READER, &[AFTER, LIMIT, ASSIGNED], HELD],
        (_, "/reviews") => &[READER, &[AFTER, LIMIT, ASSIGNED, LANG]],
        (_, "/holds") => &[&[HELD_USER]],
        (_, "/message" | "/assign" | "/correct") => &[&[LANG]],
        (_, "/exec/{intent}" | "/record" | "/reverse" | "/appeal" | "/review") => &[&[LANG]],
        _ if route == "/api/people/{user}/copy" => &[READER, &[COPY_FORMAT, LANG]],
        _ if route == "/api/people/{user}" || route == "/api/search" => &[READER, &[LANG]],
        _ => &[],
    };
    groups.iter().flat_map(|group| group.iter().copied())
}

pub fn check(route: &str, pairs: &[(String, String)]) -> Result<()> {
    for (name, value) in pairs {
        let Some(parameter) = of(route).chain(ALWAYS).find(|known| known.name == name) else {
            let advice = match of(route).any(|known| known != LANG) {
                true => suggest(name, of(route).map(|known| known.name)).unwrap_or_default(),
                false => "this route reads its body".into(),
            };
            let name: String = name.chars().take(80).collect();
            return Err(bad_request(format!("there is no parameter {name:?} here ({advice})")));
        };
        let first = pairs.iter().find(|(other, _)| other == name).map(|(_, first)| first);
        if parameter.form != Form::Texts && first != Some(value) {
            return Err(bad_request(format!("`{name}` is given twice, with different values")));
        }
    }
    Ok(())
}
