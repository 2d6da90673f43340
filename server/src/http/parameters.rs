//! The query parameters that each route of a domain takes. To pass over another would be to answer another question.

use lineage_ledger::error::{Result, bad_request};
use lineage_rules::language::suggest;

const GUISE: &str = "as viewer";
const SELECTION: &str = "entity id effectId attempts where sample seed size after limit order";
/// Any route takes these, though not every route has a use for them.
const ALWAYS: [&str; 4] = ["access_token", "lang", "as", "viewer"];

pub fn of(route: &str) -> impl Iterator<Item = &'static str> + Clone {
    let groups: &[&str] = match route.split_once("{domain}").unwrap_or_default() {
        (_, "/decisions") => &[GUISE, SELECTION, "withoutEffect mode format profile lang"],
        (_, "/decisions/stream") => &[GUISE, "entity id effectId attempts where after limit lang"],
        (_, "/world") => &[GUISE, "entity after limit"],
        ("/api/sealed/", "") => &[GUISE, SELECTION, "since rules"],
        ("/api/sealed/", "/range") => &["from size since rules"],
        ("/api/sealed/", "/needs") => &["size since rules"],
        ("/api/sealed/", "/reviews") => &[GUISE, "after limit since rules"],
        (_, "/reviews") => &[GUISE, "after limit lang"],
        (_, "/exec/{intent}" | "/record" | "/reverse" | "/appeal" | "/review") => &["lang"],
        _ => &[],
    };
    groups.iter().flat_map(|names| names.split(' '))
}

pub fn check(route: &str, pairs: &[(String, String)]) -> Result<()> {
    for (name, value) in pairs {
        if !of(route).chain(ALWAYS).any(|known| known == name) {
            let advice = match of(route).any(|known| known != "lang") {
                true => suggest(name, of(route)).unwrap_or_default(),
                false => "this route reads its body".into(),
            };
            let name: String = name.chars().take(80).collect();
            return Err(bad_request(format!("there is no parameter {name:?} here ({advice})")));
        }
        if name != "withoutEffect" && pairs.iter().find(|pair| pair.0 == *name).is_some_and(|first| first.1 != *value) {
            return Err(bad_request(format!("`{name}` is given twice, with different values")));
        }
    }
    Ok(())
}
