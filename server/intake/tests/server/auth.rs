//! Tokens, and whom a caller may read and write as.

use lineage_ledger::auth::{ActingAs, Caller, Terms};
use lineage_ledger::error::{Class, Result};
use lineage_rules::access::Reader;

use crate::broker::{Broker, caller, refusal, terms};

fn reader(broker: &Broker, caller: &Caller, role: Option<&str>, viewer: Option<&str>) -> Result<Reader> {
    let acting_as = ActingAs { role: role.map(Into::into), viewer: viewer.map(Into::into) };
    broker.ledger.read(|snapshot| caller.reader(&caller.book(snapshot, "invest")?, &acting_as))
}

#[test]
fn a_token_gives_its_terms_until_it_is_revoked() {
    let broker = Broker::new();
    let token = broker.issue(terms("investor", "anna")).unwrap();
    let found = broker.terms_of(&token.to_uppercase()).unwrap();
    assert_eq!((found.role.as_str(), found.user.as_str()), ("investor", "anna"));
    broker.ledger.write_alone(|batch| Terms { revoked: true, ..found }.save(batch)).unwrap();
    assert_eq!(refusal(broker.terms_of(&token)), Class::SessionUnknown);
}

#[test]
fn each_kind_of_bad_token_has_its_own_class() {
    let broker = Broker::new();
    let expires = Some("2020-01-01T00:00:00Z".parse().unwrap());
    let expired = broker.issue(Terms { expires, ..terms("investor", "anna") }).unwrap();
    assert_eq!(refusal(broker.terms_of(&expired)), Class::SessionExpired);
    assert_eq!(refusal(broker.terms_of(&"0".repeat(64))), Class::SessionUnknown);
    assert_eq!(refusal(broker.terms_of("short")), Class::InvalidSession);
}

#[test]
fn no_token_is_issued_for_a_role_or_a_domain_that_does_not_exist() {
    let broker = Broker::new();
    let misspelt = broker.issue(terms("invester", "anna")).unwrap_err();
    assert!(misspelt.message.contains("investor"), "{misspelt}");
    let elsewhere = Terms { domains: vec!["shop".into()], ..terms("investor", "anna") };
    assert_eq!(refusal(broker.issue(elsewhere)), Class::NotFound);
}

#[test]
fn only_an_auditor_reads_as_another() {
    let broker = Broker::new();
    let anna = caller("investor", "anna");
    assert_eq!(reader(&broker, &anna, Some("investor"), Some("anna")).unwrap(), Reader::new("investor", "anna"));
    assert_eq!(refusal(reader(&broker, &anna, Some("auditor"), None)), Class::Forbidden);
    assert_eq!(refusal(reader(&broker, &anna, Some("investor"), Some("ben"))), Class::Forbidden);

    let auditor = caller("auditor", "audrey");
    assert_eq!(reader(&broker, &auditor, Some("investor"), Some("ben")).unwrap(), Reader::new("investor", "ben"));
    assert_eq!(refusal(reader(&broker, &auditor, None, Some("ben"))), Class::BadRequest);
}

#[test]
fn a_domain_that_a_token_does_not_cover_reads_as_absent() {
    let broker = Broker::new();
    let stranger = Caller::Token(Terms { domains: vec!["shop".into()], ..terms("auditor", "sam") }.into());
    assert_eq!(refusal(reader(&broker, &stranger, None, None)), Class::NotFound);
    assert_eq!(refusal(reader(&broker, &Caller::Anonymous, None, None)), Class::SessionAbsent);
}

#[test]
fn a_link_does_not_write() {
    let broker = Broker::new();
    let writes = |caller: Caller| broker.ledger.read(|snapshot| caller.writer(&snapshot.book("invest")?).map(drop));
    assert!(writes(caller("investor", "anna")).is_ok());
    let link = Caller::Token(Terms { link: true, ..terms("investor", "anna") }.into());
    assert_eq!(refusal(writes(link)), Class::Forbidden);
}
