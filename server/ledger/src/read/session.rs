//! What a caller is, and which domains they can read.

use lineage_api::{Session, SessionDomain, SessionReader, SessionRole};

use crate::auth::{ActingAs, Caller, Terms};
use crate::ledger::{Book, PublicLog, Snapshot};

pub fn session(snapshot: &Snapshot, caller: &Caller) -> Session {
    let books = snapshot.domains().filter_map(|versions| caller.book(snapshot, &versions.newest().name).ok());
    Session {
        demo: matches!(caller, Caller::Visitor(_)),
        key: snapshot.key().to_string(),
        origin: snapshot.checkpoint.origin.clone(),
        witnessing: snapshot.or_note(snapshot.witnessing(PublicLog::Main, snapshot.checkpoint.size)),
        reader: caller.terms().filter(|terms| !terms.domains.is_empty()).map(|terms| reader(snapshot, terms)),
        admin: caller.terms().is_some_and(|terms| terms.admin),
        domains: books.map(|book| domain(&book, caller)).collect(),
        ..Session::default()
    }
}

fn reader(snapshot: &Snapshot, terms: &Terms) -> SessionReader {
    SessionReader {
        domain: terms.domains.first().map(ToString::to_string).unwrap_or_default(),
        role: terms.role.to_string(),
        user: terms.user.to_string(),
        within: terms.within.clone(),
        link: terms.link,
        expires: terms.end(snapshot).unwrap_or(terms.expires),
    }
}

fn domain(book: &Book, caller: &Caller) -> SessionDomain {
    let roles = book.domain().roles.iter().filter_map(|role| {
        let reader = caller.reader(book, &ActingAs { role: Some(role.name.clone()), viewer: None }).ok()?;
        Some(SessionRole { name: reader.role.into(), user: Some(reader.user.into()), staff: role.is_staff() })
    });
    SessionDomain { name: book.name.to_string(), title: book.domain().title.get("en").cloned(), roles: roles.collect() }
}
