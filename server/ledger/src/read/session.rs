//! What a caller is, and which domains they can read.

use serde_json::{Value as Json, json};

use crate::auth::{ActingAs, Caller};
use crate::ledger::Snapshot;

pub fn session(snapshot: &Snapshot, caller: &Caller) -> Json {
    let books = snapshot.domains().filter_map(|versions| caller.book(snapshot, &versions.newest().name).ok());
    let domains = books.map(|book| {
        let readers =
            book.domain().roles.iter().filter_map(|role| {
                caller.reader(&book, &ActingAs { role: Some(role.name.clone()), viewer: None }).ok()
            });
        let roles: Vec<_> = readers.map(|reader| json!({"name": reader.role, "user": reader.user})).collect();
        json!({"name": book.name, "title": book.domain().title, "roles": roles})
    });
    let reader = caller.terms().filter(|terms| !terms.admin).map(|terms| {
        json!({"domain": terms.domains.first(), "role": terms.role, "user": terms.user, "within": terms.within, "link": terms.link, "expires": terms.expires})
    });
    json!({
        "demo": matches!(caller, Caller::Visitor(_)),
        "key": snapshot.key().to_string(),
        "origin": snapshot.checkpoint.origin,
        "reader": reader,
        "admin": caller.terms().is_some_and(|terms| terms.admin),
        "domains": domains.collect::<Vec<_>>(),
    })
}
