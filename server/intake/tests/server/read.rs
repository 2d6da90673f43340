//! Queries, and what each reader is given for them.

use lineage_api::to_json;
use lineage_explain::document::{Document, Options};
use lineage_ledger::auth::Caller;
use lineage_ledger::error::{Class, Result};
use lineage_ledger::read::{self, MAX_LIMIT, Query};
use lineage_proof::record::Status;

use crate::broker::{Broker, caller, refusal};

fn decisions(broker: &Broker, caller: &Caller, query: &str) -> Result<Document> {
    let query = Query::parse(query)?;
    broker.ledger.read(|snapshot| read::decisions(snapshot, caller, "invest", &query, Options::default()))
}

fn ids(document: &Document) -> Vec<&str> {
    document.lineage.iter().map(|item| item.effect_id.as_str()).collect()
}

#[test]
fn a_query_has_defaults_and_a_bounded_page() {
    let limit = |text| Query::parse(text).unwrap().limit;
    assert_eq!([limit(""), limit("limit=0"), limit("limit=7"), limit("limit=9999")], [100, 100, 7, MAX_LIMIT]);
    let attempts = |text| Query::parse(text).unwrap().attempts;
    assert_eq!(["", "attempts", "attempts=TRUE", "attempts=0"].map(attempts), [false, true, true, false]);
    assert_eq!(Query::parse("withoutEffect=a&withoutEffect=b%20c").unwrap().without, ["a", "b c"]);
}

#[test]
fn a_query_that_makes_no_sense_names_its_parameter() {
    for (text, words) in [
        ("effectId=", "`effectId` is empty"),
        ("limit=-1", "`limit` must be a whole number"),
        ("after=x", "`after` must be a whole number"),
        ("mode=redo", "`mode` must be one of: refold, replay"),
        ("entity=Account", "`entity` and `id` go together"),
        ("seed=1", "`seed` needs `sample`"),
    ] {
        let error = Query::parse(text).and_then(|query| query.check()).unwrap_err();
        assert!(error.message.contains(words), "{text}: {error}");
    }
}

#[test]
fn a_reader_lists_their_own_decisions_and_anothers_read_as_absent() {
    let broker = Broker::new();
    let ben = caller("investor", "ben");
    assert_eq!(ids(&decisions(&broker, &ben, "").unwrap()), ["ben-opens"]);
    for (hidden, absent) in [("effectId=deposit", "effectId=none"), ("entity=Account&id=a", "entity=Account&id=z")] {
        let [hidden, absent] = [hidden, absent].map(|query| decisions(&broker, &ben, query).unwrap_err());
        assert_eq!(hidden.class, Class::NotFound);
        assert_eq!(hidden.envelope(), absent.envelope());
    }
}

#[test]
fn a_field_that_a_role_may_not_see_is_nowhere_in_its_document() {
    let broker = Broker::new();
    let text = |role, user| to_json(&decisions(&broker, &caller(role, user), "entity=Account&id=a").unwrap());
    assert!(text("investor", "anna").contains("Anna Keller"));
    assert!(!text("operations", "olga").contains("Anna Keller"));
}

#[test]
fn pages_hold_each_decision_once() {
    let broker = Broker::new();
    let auditor = caller("auditor", "audrey");
    let first = decisions(&broker, &auditor, "limit=3").unwrap();
    let second = decisions(&broker, &auditor, &format!("limit=3&after={}", first.next.unwrap())).unwrap();
    assert_eq!(ids(&first), ["anna-opens", "ben-opens", "deposit"]);
    assert_eq!((ids(&second), second.next), (vec!["withdrawal", "refused"], None));
}

#[test]
fn a_replay_flips_what_a_refold_leaves() {
    let broker = Broker::new();
    for reader in [caller("auditor", "audrey"), caller("investor", "anna")] {
        let flips = |mode: &str| -> Vec<_> {
            let query = format!("entity=Account&id=a&withoutEffect=withdrawal&mode={mode}");
            let answer = decisions(&broker, &reader, &query).unwrap().counterfactual.unwrap();
            answer.flipped.into_iter().map(|flip| (flip.effect_id, flip.to)).collect()
        };
        assert_eq!(flips("refold"), []);
        assert_eq!(flips("replay"), [("refused".into(), Status::Confirmed)]);
    }
    assert_eq!(refusal(decisions(&broker, &caller("investor", "ben"), "withoutEffect=deposit")), Class::NotFound);
}

#[test]
fn a_session_names_only_the_roles_that_its_caller_may_read_as() {
    let broker = Broker::new();
    let roles = |caller: Caller| -> Vec<String> {
        let session = broker.ledger.read(|snapshot| Ok(read::session(snapshot, &caller))).unwrap();
        session.domains.into_iter().flat_map(|domain| domain.roles).map(|role| role.name).collect()
    };
    assert_eq!(roles(caller("investor", "anna")), ["investor"]);
    assert_eq!(roles(caller("auditor", "audrey")), ["investor", "agent", "operations", "backend", "auditor"]);
    assert!(roles(Caller::Anonymous).is_empty());
}
